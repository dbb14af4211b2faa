/* redact and strings. */
#include "deeds.h"
#include "story.h"

#include <stdio.h>

#define SECRETS "\"$DATA/secrets/paths-1.26.trace\""

static void no_planted_secret_is_left(void **state)
{
    (void)state;
    static const char *const planted[] = {"task       \"s3cr3t task\"",
                                          "region     \"s3cr3t region\"",
                                          "key        \"s3cr3t key\"",
                                          "\"s3cr3t \\xff\\x00\\x1b[2J\"",
                                          "\"main.s3cr3tWorker\"",
                                          "\"billing/s3cr3tledger.(*S3cr3tAccount).",
                                          "/s3cr3tfile.go\"",
                                          "idna.S3cr3tVendored\"",
                                          "\"time.s3cr3tDisguised\"",
                                          "/src/runtime/s3cr3t.go\"",
                                          "s3cr3tInlined.OnceFunc.func",
                                          "_Cfunc_s3cr3t_in_c\"",
                                          "\"main.s3cr3tSpin\""};
    static const char *const left[] = {"\"time.Sleep\"",         "\"runtime/time.go\"",
                                       "\"sync.(*Mutex).Lock\"", "\"slices.SortFunc[...]\"",
                                       "\"chan receive\"",       "\"GC mark termination\""};
    struct paths traces = list_testdata("secrets/*.trace");
    assert_int_equal(traces.count, 4);
    for (size_t i = 0; i < traces.count; i++) {
        const char *texts = shell(0, "gotrace strings '%s'", traces.items[i].text)->out;
        for (size_t j = 0; j < COUNT_OF(planted); j++)
            assert_contains(texts, planted[j]);
        for (size_t j = 0; gotrace_format_at(j); j++)
            shell(0,
                  "gotrace redact '%s' --to 1.%u -o out && ! grep -aiE "
                  "'s3cr3t|billing|main\\.|/tmp|idna' out",
                  traces.items[i].text, gotrace_format_at(j)->version);
        texts = shell(0, "gotrace check --strict out && gotrace strings out")->out;
        for (size_t j = 0; j < COUNT_OF(left); j++)
            assert_contains(texts, left[j]);
    }
    free(traces.items);
}

static void no_planted_number_or_payload_is_left(void **state)
{
    (void)state;
    assert_contains(shell(0, "gotrace strings " SECRETS " | grep '^experiment'")->out, "s3cr3tType");
    assert_contains(shell(0, "gotrace redact " SECRETS " -o out")->err, "experimental");
    shell(1, "gotrace disasm out | grep -E '^(Experimental|Span|HeapObject|GoroutineStack)'");
    /* The line of a //line directive, every address, and every reading of a clock in the batches' headers. */
    shell(0,
          "gotrace disasm " SECRETS " | grep -oE '(line=31337|pc=[1-9][0-9]*|(mono|sec|time)=[0-9]{10,})' | "
          "sort -u >numbers && for kind in line pc mono sec time; do grep -q ^$kind numbers || exit; done");
    shell(1, "gotrace disasm out | grep -wFf numbers");
    shell(1, "gotrace disasm out | grep -E '(mono|sec|time)=[0-9]{10}'");
}

/* Each stack's time, without the names. */
#define SHAPE "--format folded | awk '{ print gsub(/;/, \";\"), $NF }' | sort"

static void profiles_keep_their_totals_and_their_shape(void **state)
{
    (void)state;
    static const char *const types[] = {"wall", "sync", "syscall", "sched", "cpu"};
    struct paths traces = list_testdata("secrets/*.trace");
    for (size_t i = 0; i < traces.count; i++) {
        shell(0,
              "cp '%s' in && gotrace redact in -o out && gotrace convert in -o untied && "
              "gotrace redact untied -o untied-out",
              traces.items[i].text);
        for (size_t type = 0; type < COUNT_OF(types); type++) {
            /* The writer parts tied times by 1 ns, so the original's totals may differ by a few of those. */
            uint64_t totals[2];
            for (size_t j = 0; j < COUNT_OF(totals); j++)
                totals[j] = number_after(shell(0,
                                               "gotrace profile %s --type %s --format folded | "
                                               "awk '{ sum += $NF } END { printf \"=%%.0f\", sum }'",
                                               j ? "out" : "in", types[type])
                                             ->out,
                                         "=");
            assert_true(totals[0] > 100);
            assert_in_range(totals[1], totals[0] - 100, totals[0] + 100);
            shell(0,
                  "for t in untied untied-out; do gotrace profile $t --type %s " SHAPE " >$t.txt; done; "
                  "cmp untied.txt untied-out.txt",
                  types[type]);
        }
    }
    free(traces.items);
}

static void each_kind_can_be_kept_alone(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"logs", "key value "},
                                           {"names", "region task "},
                                           {"functions", "function "},
                                           {"paths", "file "},
                                           {"clock", ""},
                                           {"'Logs, paths' --keep names", "file key region task value "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(0, "gotrace redact " SECRETS " --keep %s -o out", cases[i][0]);
        assert_string_equal(
            shell(0, "gotrace strings out | grep -i s3cr3t | cut -d ' ' -f 1 | sort -u | tr '\\n' ' '")->out,
            cases[i][1]);
        shell(strcmp(cases[i][0], "clock") != 0,
              "for t in " SECRETS
              " out; do gotrace dump --type ClockSnapshot \"$t\" | head -n 1; done | uniq -d | grep sec");
    }
    shell(0, "gotrace redact " SECRETS " --keep logs,names,functions,paths,clock -o out && "
             "gotrace filter " SECRETS " --drop 'Exp*,Span*,HeapObject*,GoroutineStack*' -o - | cmp - out");
    assert_contains(shell(2, "gotrace redact " SECRETS " --keep log -o out")->err, "not 'log'");
}

/* Redacts a trace of one stack, whose first frame shows where the library is. Returns the other's line in a
 * dump. */
static const char *redact_frame(const char *format, const char *root, const char *function, const char *file)
{
    char text[2048];
    int size = snprintf(
        text, sizeof text,
        "Trace Go%s\nEventBatch gen=1 m=7 time=1000\nProcStatus dt=0 p=0 pstatus=1\n"
        "GoStatus dt=1 g=1 m=7 gstatus=2\nGoBlock dt=1 reason_string=0 stack=1\n"
        "EventBatch gen=1 m=7 time=1002\nFrequency freq=1000\nEventBatch gen=1 m=7 time=1002\nStacks\n"
        "Stack id=1 nframes=2\n\tpc=5 func=1 file=2 line=9\n\tpc=6 func=3 file=4 line=1\n"
        "EventBatch gen=1 m=7 time=1002\nStrings\nString id=1\n\tdata=\"%s\"\nString id=2\n\tdata=\"%s\"\n"
        "String id=3\n\tdata=\"runtime.main\"\nString id=4\n\tdata=\"%sruntime/proc.go\"\n",
        format, function, file, root);
    save_file("text", text, (size_t)size);
    return shell(0,
                 "gotrace asm text -o - | gotrace redact - -o - | gotrace dump - --type GoBlock --stacks | "
                 "awk 'NR == 2 { printf \"%%s %%s\", $1, $2 }'")
        ->out;
}

static void a_frame_stays_only_if_all_of_it_is_the_librarys(void **state)
{
    (void)state;
    static const char hidden[] = "function-1 file-2:0";
    static const char *const cases[][4] = {
        {"/go/src/", "net/http.(*conn).serve", "/go/src/net/http/server.go",
         "net/http.(*conn).serve net/http/server.go:9"},
        {"C:/Program Files/Go/src/", "time.Sleep", "C:/Program Files/Go/src/runtime/time.go",
         "time.Sleep runtime/time.go:9"},
        {"", "syscall.Syscall", "syscall/asm_linux_amd64.s", "syscall.Syscall syscall/asm_linux_amd64.s:9"},
        {"", "vendor/golang.org/x/net/idna.ToASCII", "vendor/golang.org/x/net/idna/idna10.0.0.go",
         "vendor/golang.org/x/net/idna.ToASCII vendor/golang.org/x/net/idna/idna10.0.0.go:9"},
        {"", "os.(*File).Read", "<autogenerated>", "os.(*File).Read <autogenerated>:9"},
        {"", "net/http.(*Server).Serve·dwrap·87", "net/http/server.go",
         "net/http.(*Server).Serve·dwrap·87 net/http/server.go:9"},
        {"", "os.Open.OnceFunc.func1.2", "sync/oncefunc.go", "os.Open.OnceFunc.func1.2 sync/oncefunc.go:9"},
        /* Type arguments. */
        {"", "slices.Sort[[]corp.example/x.T,corp.example/x.T]", "slices/sort.go",
         "slices.Sort[...] slices/sort.go:9"},
        {"", "sync/atomic.(*Pointer[go.shape.struct { pin int }]).Load", "sync/atomic/type.go",
         "sync/atomic.(*Pointer[...]).Load sync/atomic/type.go:9"},
        {"", "slices.Sort[x.T", "slices/sort.go", "function-1 slices/sort.go:9"},
        {"", "time.Time,x.T]", "slices/sort.go", "function-1 slices/sort.go:9"},
        /* The program's function, inlined between two of the library's. */
        {"", "sync.(*Once).doSlow.Run.pay.OnceFunc.func1", "sync/oncefunc.go",
         "function-1 sync/oncefunc.go:9"},
        {"", "sync.(*Once).doSlow.pay[...].func1", "sync/oncefunc.go", "function-1 sync/oncefunc.go:9"},
        /* Modules, and packages under GOPATH. */
        {"", "billing.Pay", "billing/pay.go", hidden},
        {"", "net/billing.Pay", "net/billing/pay.go", hidden},
        {"", "corp.example/net/http.Pay", "corp.example/net/http@v1.0.0/pay.go", hidden},
        {"", "golang.org/x/net/idna.ToASCII", "vendor/golang.org/x/net/idna/idna.go", hidden},
        {"", "weak.Pay", "weak/pay.go", hidden}, /* The library has it only from Go 1.24. */
        {"/go/src/", "internal/profile.Pay", "/home/src/internal/profile/pay.go", hidden},
        {"/go/src/", "app/vendor/net/http.Pay", "/go/src/app/vendor/net/http/pay.go", hidden},
        /* Half of it looks standard. */
        {"/go/src/", "time.pay", "/home/app/time/pay.go", hidden},
        {"/go/src/", "time.pay", "/go/src/time/../../../home/pay.go", hidden},
        {"", "time.pay", "app/pay.go", hidden},
        {"", "time.pay", "<autogenerated>", hidden},
        {"", "main.pay", "runtime/pay.go", hidden},
        {"", "main.(*Till).Lock", "<autogenerated>", hidden},
        {"", "type:.eq.main.Till", "<autogenerated>", hidden},
        /* C. */
        {"", "runtime_pay", "runtime/pay.c", hidden},
        {"", "time.part.0", "time/pay.c", hidden},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(redact_frame("1.22", cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
    assert_string_equal(redact_frame("1.23", "", "weak.Make", "weak/pointer.go"),
                        "weak.Make weak/pointer.go:9");
}

static void real_traces_lose_only_the_programs_frames(void **state)
{
    (void)state;
    struct paths traces = list_testdata("go1.*/[tb]*.trace");
    for (size_t i = 0; i < traces.count; i++) {
        shell(0, "gotrace redact '%s' -o out --map map && gotrace check --strict out", traces.items[i].text);
        shell(1, "grep -aE 'main\\.|workload|/src/' out");
        shell(
            1,
            "grep -E '^\"(function|file|reason|label)-' map | grep -vE ':\"(main\\.|(/go/src/)?workload/)'");
    }
    free(traces.items);
}

static void bare_addresses_are_numbered_even_after_a_conversion(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/go1.5/tour.trace\" in && gotrace redact in -o out --map map && "
             "gotrace convert in -o - | gotrace redact - -o later && "
             "gotrace disasm in | grep -oE 'pc=[0-9]{6,}' | sort -u >addresses && test -s addresses");
    shell(1, "for t in out later; do gotrace disasm $t; done | grep -wFf addresses");
    shell(1,
          "for t in out later; do gotrace strings $t; done | grep ^function | grep -vE '\"0x[0-9a-f]{4}\"'");
    shell(0, "gotrace profile in --type sync " SHAPE " | cut -d ' ' -f 1 >want && "
             "gotrace profile out --type sync " SHAPE " | cut -d ' ' -f 1 | cmp - want");
    assert_contains(shell(0, "cat map")->out, "\"0x1000\":{\"pc\":4");
}

static void reasons_that_are_not_the_runtimes_are_replaced(void **state)
{
    (void)state;
    assemble_story();
    const char *dump = shell(0, "gotrace redact story -o - --map map | gotrace dump -")->out;
    assert_contains(dump, "reason=\"reason-4\"");
    assert_contains(dump, "key=\"\" value=\"value-6\"");
    assert_contains(dump, "reason=\"sleep\"");
    const char *map = shell(0, "cat map")->out;
    assert_contains(map, "\"reason-4\":\"short\"");
    assert_contains(map, "\"value-6\":\"\\u001b[2J\\n\\ufffd\",\"value-6_base64\":\"G1sySgr/\"");
    assert_contains(map, "\"0x1000\":{\"pc\":16,\"func\":\"main.main\",\"file\":\"m.go\",\"line\":3}");
}

static void a_text_that_looks_like_a_stand_in_gets_its_own(void **state)
{
    (void)state;
    assemble_story();
    shell(
        0,
        "sed 's/\"short\"/\"reason-5\"/' story.txt | gotrace asm - -o - | gotrace redact - -o out --map map");
    assert_contains(shell(0, "cat map")->out, "\"reason-4\":\"reason-5\",\n\"reason-5\":\"long\"");
    /* The stand-ins depend on nothing but the order. */
    shell(0, "gotrace redact story -o - | cmp - out");
}

static void check_redaction(struct random *random, uint64_t slack)
{
    (void)random;
    shell(0, "gotrace redact in -o out");
    shell(1, "gotrace strings out | grep -vE '^(function|file|reason|label)[a-z,]* ' | grep -vE ' "
             "\"([a-z]+-[0-9]+)?\"$'");
    shell(1, "gotrace strings out | grep -E '^(unused|experiment)'");
    shell(0, "gotrace redact out -o - | gotrace strings - >again && gotrace strings out | cmp - again");
    struct deeds deeds[] = {load_deeds("in"), load_deeds("out")};
    for (size_t i = 0; i < COUNT_OF(deeds); i++)
        for (struct deed *deed = deeds[i].items; deed < deeds[i].items + deeds[i].count; deed++) {
            deed->type = deed->type >= GOTRACE_EV_SPAN ? 0 : deed->type;
            deed->words = 0;
        }
    assert_same_deeds(deeds[0], deeds[1], slack);
    /* Texts are equal just where they were. */
    shell(0, "for t in in out; do gotrace dump $t --type UserLog | sed 's/.* key=//' | "
             "awk '!($0 in seen) { seen[$0] = NR } { print seen[$0] }' | sort | uniq -c | cut -c 1-7 | sort "
             ">$t.txt; "
             "done; cmp in.txt out.txt");
}

static void nothing_but_texts_and_addresses_changes(void **state)
{
    (void)state;
    for_each_trace(check_redaction);
}

static void the_map_is_private_and_comes_only_with_the_trace(void **state)
{
    (void)state;
    assert_contains(shell(0, "umask 0; echo >old; cp " SECRETS " in; for map in new old; do "
                             "gotrace redact in -o out --map $map; done; ls -l new old out | cut -c 1-10")
                        ->out,
                    "-rw-------\n-rw-------\n-rw-rw-rw-\n");
    shell(0, "rm new old out && ln -s out link");
    static const char *const collisions[] = {"-o out --map out", "-o out --map ./link", "-o - --map -",
                                             "-o - --map /dev/stdout"};
    for (size_t i = 0; i < COUNT_OF(collisions); i++)
        assert_int_equal(shell(2, "gotrace redact in %s", collisions[i])->out_size, 0);
    assert_contains(shell(1, "gotrace redact in -o out --map in")->err, "same file as the input");
    shell(1, "gotrace redact in -o out --map nowhere/map");
    shell(1, "gotrace redact in -o out --map /dev/full");
    shell(1, "gotrace redact in -o /dev/full --map map");
    shell(1, "head -c 100 in | gotrace redact - -o out --map map");
    assert_string_equal(shell(0, "cmp in " SECRETS " && ls -A")->out, "in\nlink\n");
    assert_contains(shell(0, "gotrace redact in -o out --map -")->out,
                    "\"root\":\"/tmp/s3cr3t-build/go/src/\"");
    shell(3, "gotrace redact \"$DATA/damaged/cut-1.23.trace\" -o out --map map");
    shell(0, "gotrace check --strict out && grep -q main.main map");
}

static void any_jobs_and_any_source_give_the_same_bytes(void **state)
{
    (void)state;
    static const char *const traces[] = {"go1.26/generations", "go1.21/tour"};
    for (size_t i = 0; i < COUNT_OF(traces); i++)
        shell(0,
              "cat \"$DATA/%s.trace\" >in && gotrace redact in --jobs 1 -o one --map map && "
              "gzip <in | gotrace redact - --jobs 4 -o out.gz --map other && gzip -dc out.gz | cmp - one && "
              "cmp map other",
              traces[i]);
}

static void the_stand_ins_count_against_the_memory_limit(void **state)
{
    (void)state;
    shell(
        0,
        "awk 'BEGIN { print \"Trace Go1.23\"; for (g = 1; g <= 40; g++) { head = \"EventBatch gen=\" g \" "
        "m=7 time=\" g \"000\"; "
        "print head \"\\nProcStatus dt=0 p=0 pstatus=1\\nGoStatus dt=0 g=1 m=7 gstatus=2\"; "
        "for (i = 1; i <= 500; i++) print \"UserLog dt=1 task=0 key_string=0 value_string=\" i \" stack=0\"; "
        "print head \"\\nFrequency freq=1000\\n\" head \"\\nStrings\"; "
        "for (i = 1; i <= 500; i++) print \"String id=\" i \"\\n\\tdata=\\\"\" g \"-\" i \"\\\"\" } }' | "
        "gotrace asm - -o in && gotrace convert in -o /dev/null --max-memory 2M");
    assert_contains(shell(1, "gotrace redact in -o out --max-memory 2M")->err, "--max-memory raises it");
    assert_contains(shell(1, "gotrace strings in -o out --max-memory 2M")->err, "--max-memory raises it");
    assert_false(file_exists("out"));
    shell(0, "gotrace redact in -o - | gotrace strings - | grep -c ^value | grep -x 20000");
}

static void strings_lists_each_text_once_with_its_uses(void **state)
{
    (void)state;
    assemble_story();
    shell(0, "{ sed 's/\"long\"/\"m.go\"/' story.txt; printf 'String id=8\\n\\tdata=\"left over\"\\n'; } | "
             "gotrace asm - -o in");
    assert_string_equal(shell(0, "gotrace strings in")->out, "reason     \"short\"\n"
                                                             "file,reason \"m.go\"\n"
                                                             "value      \"\\x1b[2J\\n\\xff\"\n"
                                                             "reason     \"sleep\"\n"
                                                             "function   \"main.main\"\n"
                                                             "function   \"main.\\awork\"\n"
                                                             "unused     \"left over\"\n");
    const char *json = shell(0, "gzip <in | gotrace strings --json -")->out;
    assert_contains(json, "{\"uses\":[\"file\",\"reason\"],\"text\":\"m.go\"}\n");
    assert_contains(json, "\"text_base64\":\"G1sySgr/\"}\n");
    assert_contains(json, "{\"uses\":[],\"text\":\"left over\"}\n");
    assert_contains(shell(1, "gotrace strings in -o in")->err, "same file as the input");
    assert_contains(shell(3, "gotrace strings \"$DATA/damaged/cut-1.23.trace\"")->out, "main.main");
}

static void strings_misses_no_text_of_any_format(void **state)
{
    (void)state;
    struct paths traces = list_testdata("go1.*/[tga]*.trace");
    for (size_t i = 0; i < traces.count; i++)
        shell(0,
              "export LC_ALL=C; gotrace disasm '%s' | sed -n 's/^\tdata=//p' | sort -u >want && "
              "gotrace strings '%s' >all && sed 's/^[a-z,]* *//' all | sort | cmp - want && "
              "! grep -E '^(function,)?file,|^function,file' all",
              traces.items[i].text, traces.items[i].text);
    free(traces.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(no_planted_secret_is_left),
        SHELL_TEST(no_planted_number_or_payload_is_left),
        SHELL_TEST(profiles_keep_their_totals_and_their_shape),
        SHELL_TEST(each_kind_can_be_kept_alone),
        SHELL_TEST(a_frame_stays_only_if_all_of_it_is_the_librarys),
        SHELL_TEST(real_traces_lose_only_the_programs_frames),
        SHELL_TEST(bare_addresses_are_numbered_even_after_a_conversion),
        SHELL_TEST(reasons_that_are_not_the_runtimes_are_replaced),
        SHELL_TEST(a_text_that_looks_like_a_stand_in_gets_its_own),
        SHELL_TEST(nothing_but_texts_and_addresses_changes),
        SHELL_TEST(the_map_is_private_and_comes_only_with_the_trace),
        SHELL_TEST(any_jobs_and_any_source_give_the_same_bytes),
        SHELL_TEST(the_stand_ins_count_against_the_memory_limit),
        SHELL_TEST(strings_lists_each_text_once_with_its_uses),
        SHELL_TEST(strings_misses_no_text_of_any_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
