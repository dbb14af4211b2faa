/* The text of rules, and the limit that one may take from a cgroup. */
#include "recorder/rule.h"
#include "recorder/scene.h"

#include <stdio.h>
#include <sys/stat.h>

static void quantities(void **state)
{
    (void)state;
    static const struct {
        const char *rule;
        double above;
    } cases[] = {
        {"stw>5ms", 5e6},
        {"stw > 1.5 s", 1.5e9},
        {"task>1m30s", 90e9},
        {"sched>.5\xc2\xb5s", 500},
        {"stw>0", 0},
        {"heap>1.5GiB", 0x3p29},
        {"heap>2mb", 2e6},
        {"heap>7", 7},
        {"cpu>87.5%", 87.5},
        {"cpu>87.3%", 87.3},
        {"stw>1.5ns", 1.5},
        {"threads>500", 500},
        {"gcheap>50%,limit=1K", 512},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gt_rule rule;
        gt_failure failure;
        if (gt_rule_parse(&rule, cases[i].rule, &failure) != GOTRACE_OK)
            fail_msg("%s", failure.text);
        assert_near(rule.above, cases[i].above, 0);
    }
}

static void mistakes_are_named_and_placed(void **state)
{
    (void)state;
    static const struct {
        const char *rule;
        uint64_t offset;
        const char *message;
    } cases[] = {
        {"", 0, "empty"},
        {"memory>1", 0, "\"memory\" is not one of"},
        {"assist:mark>1s", 6, "assist takes no name"},
        {"block:sync", 10, "as in 'block:sync>100ms'"},
        {"stw", 3, "quote it in a shell"},
        {"stw<5ms", 3, "needs '>'"},
        {"stw>5", 4, "\"5\" is not a duration"},
        {"stw>=5ms", 4, "not a duration"},
        {"stw>+5%", 4, "not a duration"},
        {"stw>5ms region>1s", 4, "not a duration"},
        {"stw>99999999999h", 4, "not a duration"},
        {"stw>5ms,min=1", 8, "not an option of stw, which has cores, cpumax, cooldown"},
        {"stw>5ms,", 8, "not an option"},
        {"stw>5ms,cooldown", 16, "needs '='"},
        {"region:>1s", 7, "nothing follows the ':'"},
        {"sched:main>1s", 5, "takes no name"},
        {"log>5", 3, "no place"},
        {"log~", 4, "nothing follows the '~'"},
        {"cpu>90", 4, "not a percentage"},
        {"cpu>90%,cores=0", 14, "more than 0"},
        {"goroutines>+25", 12, "not a percentage"},
        {"goroutines>-1", 11, "not a number"},
        {"goroutines>1,000", 13, "\"000\" is not an option"},
        {"goroutines>5,abs=6", 13, "given twice"},
        {"goroutines>5,max=5", 17, "never fire"},
        {"heap>80%", 5, "limit=SIZE or limit=cgroup"},
        {"heap>1\033[0m", 5, "\\x1b"},
    };
    struct recording *recording = recording_start(DEFAULTS, NULL);
    const gotrace_error *error = gotrace_recorder_error(recording->recorder);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(gotrace_recorder_set_rules(recording->recorder, &cases[i].rule, 1),
                         GOTRACE_E_MISUSE);
        assert_contains(error->message, cases[i].message);
        assert_int_equal(error->offset, cases[i].offset);
    }
    char longest[GT_RULE_SIZE + 1];
    const char *many[GT_MOST_RULES + 1];
    snprintf(longest, sizeof longest, "log~%0251d", 0);
    for (size_t i = 0; i < COUNT_OF(many); i++)
        many[i] = longest;
    assert_int_equal(gotrace_recorder_set_rules(recording->recorder, many, GT_MOST_RULES), GOTRACE_OK);
    assert_int_equal(gotrace_recorder_set_rules(recording->recorder, many, COUNT_OF(many)), GOTRACE_E_MISUSE);
    snprintf(longest, sizeof longest, "log~%0252d", 0);
    assert_int_equal(gotrace_recorder_set_rules(recording->recorder, many, 1), GOTRACE_E_MISUSE);
    assert_contains(error->message, "longer than 255 bytes");
    recording_free(recording);
}

static void plant(const char *root, const char *name, const char *text)
{
    struct path path = path_join(root, name);
    for (char *slash = path.text + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, 0700);
    }
    save_file(path.text, text, strlen(text));
}

#define MOUNT(group, point, rest) "36 27 0:32 " group " " point " rw,relatime shared:9 - " rest "\n"

static void cgroups_of_version_2(void **state)
{
    (void)state;
    struct path root = make_temp_folder();
    assert_int_equal(gt_cgroup_memory_limit(root.text), 0);
    plant(root.text, "proc/self/cgroup", "0::/shop/web\n");
    plant(root.text, "proc/self/mountinfo", MOUNT("/", "/sys/fs/cgroup", "cgroup2 cgroup2 rw"));
    plant(root.text, "sys/fs/cgroup/shop/web/memory.max", "max\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 0);
    plant(root.text, "sys/fs/cgroup/shop/memory.max", "5000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 5000);
    plant(root.text, "sys/fs/cgroup/shop/web/memory.max", "3000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 3000);

    /* The mount may be anywhere, and show only a part of the tree. Another's part says nothing of us. */
    plant(root.text, "proc/self/mountinfo",
          MOUNT("/sho", "/other", "cgroup2 none rw") MOUNT("/shop", "/my\\040groups", "cgroup2 none rw"));
    plant(root.text, "other/memory.max", "1000\n");
    plant(root.text, "my groups/web/memory.max", "2000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 2000);
    plant(root.text, "proc/self/cgroup", "0::/\n");
    plant(root.text, "proc/self/mountinfo", MOUNT("/../..", "/other", "cgroup2 none rw"));
    assert_int_equal(gt_cgroup_memory_limit(root.text), 1000);
    remove_folder(root.text);
}

static void cgroups_of_version_1(void **state)
{
    (void)state;
    struct path root = make_temp_folder();
    plant(root.text, "proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1f/web\n0::/\n");
    plant(root.text, "proc/self/mountinfo",
          MOUNT("/", "/sys/fs/cgroup/cpu", "cgroup cgroup rw,cpu")
              MOUNT("/docker/1f", "/sys/fs/cgroup/memory", "cgroup cgroup rw,memory"));
    plant(root.text, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 0);
    plant(root.text, "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 7000);
    plant(root.text, "sys/fs/cgroup/memory/web/memory.limit_in_bytes", "4000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 4000);
    plant(root.text, "sys/fs/cgroup/memory/memory.stat", "rss 5\nhierarchical_memory_limit 3000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 3000);
    remove_folder(root.text);
}

static void a_memory_controller_may_share_its_mount(void **state)
{
    (void)state;
    struct path root = make_temp_folder();
    plant(root.text, "proc/self/cgroup", "5:name=memory:/other\n4:cpu,memory,pids:/shop:web\n");
    plant(root.text, "proc/self/mountinfo",
          MOUNT("/", "/sys/fs/cgroup/cpu,memory,pids", "cgroup cgroup rw,cpu,memory,pids"));
    plant(root.text, "sys/fs/cgroup/cpu,memory,pids/other/memory.limit_in_bytes", "1000\n");
    plant(root.text, "sys/fs/cgroup/cpu,memory,pids/shop:web/memory.limit_in_bytes", "6000\n");
    assert_int_equal(gt_cgroup_memory_limit(root.text), 6000);
    remove_folder(root.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities),
        cmocka_unit_test(mistakes_are_named_and_placed),
        cmocka_unit_test(cgroups_of_version_2),
        cmocka_unit_test(cgroups_of_version_1),
        cmocka_unit_test(a_memory_controller_may_share_its_mount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
