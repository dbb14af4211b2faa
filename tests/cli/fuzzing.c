/* The fuzz command, and the signatures by which it groups failures. */
#include "shell.h"

#include "fuzz/signature.h"

static void three_bugs_make_three_findings_though_one_hides_the_others(void **state)
{
    (void)state;
    const struct outcome *outcome = shell(0, "gotrace gen --count 100 -o all && for t in all/*; do " PLANTED
                                             " $t 2>&1; done | grep -c ^panic");
    assert_in_range(strtoul(outcome->out, NULL, 10), 70, 99); /* The others come first in some. */

    outcome = shell(1, "$GOTRACE fuzz -o found --runs 150 --jobs 2 -- " PLANTED);
    assert_int_equal(count_occurrences(outcome->out, "\n"), 3);
    assert_contains(outcome->out, "panic: runtime error: index out of range [N]\n");
    assert_contains(outcome->out, "with coroutines: FILE: goroutine N never blocked\n");
    assert_contains(outcome->out, " KeyError: N\n");
    assert_contains(outcome->err, "it needs the corner coroutines\n");
    assert_contains(outcome->err, "it needs the corner huge-");
    assert_contains(outcome->err, "150 runs, ");

    assert_string_equal(shell(0, "ls found | wc -l")->out, "6\n");
    shell(0, "gotrace check --strict found/*.trace && for t in found/*.trace; do test $(wc -c <$t) -lt 300 "
             "|| exit; done");
    outcome = shell(0, "for t in found/*.txt; do grep '^    /' $t | sh 2>&1; done; true");
    assert_contains(outcome->out, "index out of range");
    assert_contains(outcome->out, "never blocked");
    assert_contains(outcome->out, "KeyError");
    assert_contains(shell(0, "cat $(grep -l KeyError found/*.txt)")->out, "It needs no corner");
}

static void a_sound_program_has_no_findings(void **state)
{
    (void)state;
    const struct outcome *outcome = shell(
        0, "$GOTRACE fuzz " TOUR " -o a/b --runs 40 --mutate --to 1.5 --to 1.22 -- $GOTRACE check --strict");
    assert_contains(outcome->err, "40 runs, 0 failing, 0 findings\n");
    assert_string_equal(outcome->out, "");
    assert_string_equal(shell(0, "ls -A a/b")->out, "");
}

static void on_a_mutant_only_a_crash_counts(void **state)
{
    (void)state;
    shell(0, "echo '$GOTRACE check --strict $1 >/dev/null 2>&1 || { echo $WORDS >&2; exit 2; }' >consumer");
    shell(0, "WORDS=refused $GOTRACE fuzz -o found --runs 20 --mutate -- sh consumer");
    shell(0, "WORDS='panic: no' $GOTRACE fuzz -o found --runs 20 -- sh consumer");
    shell(1, "WORDS='panic: no' $GOTRACE fuzz -o found --runs 20 --mutate -- sh consumer");
    assert_contains(shell(0, "cat found/crash-*.txt")->out, "which is not valid");
}

static void seed_traces_are_tried_and_mutated(void **state)
{
    (void)state;
    shell(0, "echo '! grep -aq \"go 1.9 \" $1 || cmp -s $1 \"$2\" || kill -9 $$' >consumer; "
             "cp \"$DATA/go1.9/tour.trace\" seed");
    shell(0, "$GOTRACE fuzz seed -o found --runs 20 -- sh consumer {} seed");
    shell(1, "$GOTRACE fuzz seed -o found --runs 1 -- sh consumer {} other");
    shell(1, "$GOTRACE fuzz seed -o found --runs 20 --mutate -- sh consumer {} seed");
    assert_contains(shell(1, "$GOTRACE fuzz consumer -o found -- true")->err, "consumer");
    assert_contains(shell(0, "head -c 2000 seed >cut; $GOTRACE fuzz cut -o found --runs 1 -- false")->err,
                    "cut: warning: it is not valid");
}

static void a_match_says_what_counts(void **state)
{
    (void)state;
    shell(0, "$GOTRACE fuzz -o found --runs 5 --match wanted -- false");
    shell(1, "$GOTRACE fuzz -o \"it's\" --runs 5 --match wanted -- printf 'wanted\\033[2J %%s'");
    const struct outcome *outcome = shell(0, "cat it?s/*.txt");
    assert_contains(outcome->out, "    printf 'wanted\\033[2J %s' 'it'\\''s/error-");
    assert_contains(outcome->out, "Standard output:\n\nwanted\\x1b[2J");
}

/* The program leaves a process in a session of its own, which notes its id. */
#define ESCAPES "setsid sh -c 'echo $$ >>ids; exec sleep 600' & while ! test -s ids; do sleep 0.01; done; "
#define NONE_LEFT "for id in $(cat ids); do ! kill -0 $id 2>/dev/null || exit; done; test -z \"$(ls -A tmp)\""

static void limits_end_a_run_and_all_that_it_started(void **state)
{
    (void)state;
    shell(0, "mkdir tmp; cat >hangs <<'.'\n" ESCAPES "sleep 600\n.");
    const struct outcome *outcome =
        shell(1, "TMPDIR=tmp $GOTRACE fuzz -o found --runs 1 --timeout 200ms -- sh hangs");
    assert_contains(outcome->err, "sh runs for more than 200.000ms");
    assert_contains(outcome->out, "found/hang-");
    shell(0, NONE_LEFT);
    outcome =
        shell(1, "$GOTRACE fuzz -o found --runs 1 --avoid all --max-memory 100kB -- sh -c 'sleep 600; true'");
    assert_contains(outcome->err, "sh takes more than 100");
    assert_contains(outcome->out, "found/memory-");
}

static void a_slow_program_that_hangs_at_once_is_still_shrunk(void **state)
{
    (void)state;
    shell(0, "echo 'sleep 0.1; ! grep -q needle $1 || exec sleep 600' >slow; gotrace asm - -o seed <<.\n"
             "Trace Go1.21\nBatch p=0 time=1\nGomaxprocs dt=0 procs_value=1 stack=0\nHeapAlloc dt=1 "
             "heapalloc_value=7\n"
             "String id=1\n data=\"needle\"\nFrequency freq=1000000000\n.");
    const struct outcome *outcome =
        shell(1, "$GOTRACE fuzz seed -o found --runs 1 --timeout 1.8s -- sh slow");
    assert_null(strstr(outcome->err, "kept whole"));
    shell(0, "test $(cat found/hang-*.trace | wc -c) -lt $(wc -c <seed)");
}

static void a_crash_is_found_amid_other_output(void **state)
{
    (void)state;
    const struct outcome *outcome = shell(1, "$GOTRACE fuzz -o found --runs 1 -- sh -c '{ echo panic: A; yes "
                                             "idle | head -c 1100000; } >&2; exit 2'");
    assert_contains(outcome->out, ": panic: A\n");
    outcome = shell(1, "$GOTRACE fuzz -o found --runs 1 -- sh -c 'echo reading >&2; echo panic: B; exit 2'");
    assert_contains(outcome->out, ": panic: B\n");
}

static void a_failure_that_needs_only_a_size_is_laid_to_no_corner(void **state)
{
    (void)state;
    shell(0, "echo 'n=$(wc -c <$1); test $n -le 2000 -o $n -gt 8000' >sized");
    assert_contains(shell(1, "$GOTRACE fuzz -o found --runs 1 -- sh sized")->err, "it needs no corner");
}

static void an_interrupt_keeps_the_findings(void **state)
{
    (void)state;
    shell(0,
          "mkdir tmp; cat >once <<'.'\ntest -e failed || { touch failed; exit 3; }; " ESCAPES "sleep 600\n.");
    const struct outcome *outcome =
        shell(1, "TMPDIR=tmp $GOTRACE fuzz -o found --jobs 1 --timeout 10m -- sh once & "
                 "while ! test -s ids; do sleep 0.01; done; kill $!; wait $!");
    assert_contains(outcome->err, "interrupted");
    assert_contains(outcome->out, "found/error-");
    shell(0, "gotrace check found/*.trace && grep -q 'exits with status 3' found/*.txt && " NONE_LEFT);
}

static void a_program_that_cannot_work_is_reported(void **state)
{
    (void)state;
    const struct outcome *outcome = shell(1, "$GOTRACE fuzz -o found --jobs 4 -- ./missing");
    assert_string_equal(outcome->err, "gotrace: cannot run ./missing: No such file or directory\n");
    assert_contains(shell(1, "$GOTRACE fuzz -o found --runs 3 -- false")->err, "every run failed");
    assert_contains(shell(1, "touch file; $GOTRACE fuzz -o file -- true")->err, "Not a directory");
    shell(2, "$GOTRACE fuzz -o - -- true");
    shell(2, "$GOTRACE fuzz -o found");
}

static struct signature signature_for(struct run_result result, const char *errors)
{
    struct text output[RUN_STREAMS] = {0};
    text_string(&output[RUN_STDERR], errors);
    struct signature signature = signature_of(result, output, "/tmp/x7/t");
    text_free(&output[RUN_STDERR]);
    return signature;
}

static void a_signature_has_the_message_and_the_top_frames(void **state)
{
    (void)state;
    static const struct {
        const char *errors, *message, *frames;
        bool is_crash;
    } cases[] = {
        {"reading\npanic: bad id -1 at 0xc000012345 in \"a\\\"b\" [recovered]\n\ngoroutine 1 [running]:\n"
         "panic({0x4, 0x5})\n\t/go/panic.go:1\nruntime.goPanicIndex(0x1)\n\t/go/p.go:2\n"
         "trace.(*R).Next(0xc0)\n\t/r.go:3 +0x1\nmain.main()\n\t/m.go:4\n\ngoroutine 2 "
         "[idle]:\nmain.f()\n\t/m.go:5\n",
         "panic: bad id N at N in \"...\" [recovered]", "trace.(*R).Next, main.main", true},
        {"==41==ERROR: AddressSanitizer: SEGV on 0x00 (pc 0x55d0)\nREAD of size 8\n    #0 0x1 in "
         "__asan_memcpy a.c:1\n"
         "    #1 0x2 in copy a.c:2\n    #2 0x3 in parse a.c:3\n    #3 0x4 in load a.c:4\n    #4 0x5 in main "
         "a.c:5\n",
         "==N==ERROR: AddressSanitizer: SEGV on N (pc N)", "copy, parse, load", true},
        {"Traceback (most recent call last):\r\n  File \"a\", line 1, in one\r\n  File \"a\", line 2, in "
         "two\r\n"
         "  File \"a\", line 3, in three\r\n  File \"a\", line 4, in four\r\nKeyError: 17\r\n",
         "KeyError: N", "four, three, two", true},
        {"Exception in thread \"main\" java.lang.Error: g12\n\tat R.read(R.java:7)\n",
         "Exception in thread \"...\" java.lang.Error: gN", "R.read", true},
        {"2026/01/02 opening\n2026/01/02 failed to parse /tmp/x7/t: offset 9\nthe state was:\n",
         "N/N/N failed to parse FILE: offset N", "", false},
        {"can't find 'it\\'s' or b'x', so I won't\n", "can't find \"...\" or b\"...\", so I won't", "",
         false},
        {"one\na bad face\n  more\n", "a bad face", "", false},
        {"", "", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct signature signature =
            signature_for((struct run_result){ENDED_BY_EXIT, .number = 2}, cases[i].errors);
        assert_string_equal(signature.message, cases[i].message);
        assert_string_equal(signature.frames, cases[i].frames);
        assert_int_equal(signature.is_crash, cases[i].is_crash);
    }
}

static void the_ending_is_part_of_a_signature(void **state)
{
    (void)state;
    const struct run_result endings[] = {
        {ENDED_BY_EXIT, .number = 1},
        {ENDED_BY_EXIT, .number = SIGSEGV},
        {ENDED_BY_EXIT, .number = 128 + SIGSEGV},
        {ENDED_BY_SIGNAL, .number = SIGSEGV},
        {.kind = ENDED_BY_TIMEOUT},
        {.kind = ENDED_BY_MEMORY},
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct signature signature = signature_for(endings[i], "at work");
        assert_int_equal(signature.is_crash, i >= 2);
        assert_int_equal(signature.key == signature_for(endings[i], "at rest").key, i >= 3);
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(signature.name, signature_for(endings[j], "at work").name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(three_bugs_make_three_findings_though_one_hides_the_others),
        SHELL_TEST(a_sound_program_has_no_findings),
        SHELL_TEST(on_a_mutant_only_a_crash_counts),
        SHELL_TEST(seed_traces_are_tried_and_mutated),
        SHELL_TEST(a_match_says_what_counts),
        SHELL_TEST(limits_end_a_run_and_all_that_it_started),
        SHELL_TEST(a_slow_program_that_hangs_at_once_is_still_shrunk),
        SHELL_TEST(a_crash_is_found_amid_other_output),
        SHELL_TEST(a_failure_that_needs_only_a_size_is_laid_to_no_corner),
        SHELL_TEST(an_interrupt_keeps_the_findings),
        SHELL_TEST(a_program_that_cannot_work_is_reported),
        cmocka_unit_test(a_signature_has_the_message_and_the_top_frames),
        cmocka_unit_test(the_ending_is_part_of_a_signature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
