/* `gotrace export` on small traces that can be worked out by hand. oracle/exports loads more into Perfetto
 * itself. */
#include "cli/shell.h"
#include "reader/script.h"

#define START "m1 @0 ProcStatus 0 running; @0 GoStatus 1 none running; @0 HeapGoal 4000;"

/* Goroutine 1 starts 2 for a task, and waits for it. Then it starts 3, which has nothing to do with the task.
 */
#define REQUEST                                                                                              \
    START "@100 UserTaskBegin 7 0 'job' 1; @110 GoCreate 2 1; @120 GoBlock 'select' 1;"                      \
          "@130 GoStart 2 1; @140 UserRegionBegin 7 'work'; @150 UserLog 7 'k' 'v'; @160 GCMarkAssistBegin;" \
          "@170 GCMarkAssistEnd; @180 UserRegionEnd 7 'work'; @190 GoUnblock 1 1; @200 GoDestroy;"           \
          "@210 GoStart 1 2; @220 UserTaskEnd 7; @230 GoCreate 3 1; @240 GCBegin 1; @250 HeapAlloc 300;"     \
          "@260 STWBegin 'GC mark termination'; @270 STWEnd; @280 GCEnd 2; @300 HeapAlloc 100"

static void save_script(const char *script)
{
    struct bytes trace = script_trace(26, script);
    save_file("t", trace.data, trace.size);
    free(trace.data);
}

static const char *slices(const char *options, const char *pattern)
{
    return shell(0, "gotrace export t -o out.pftrace %s && " SLICES " out.pftrace | grep '%s'", options,
                 pattern)
        ->out;
}

static const char *query(const char *sql)
{
    return shell(0, "sqlite3 out.db \"%s\"", sql)->out;
}

static void perfetto_has_each_track(void **state)
{
    (void)state;
    save_script(REQUEST);
#define ONE "Goroutines 1: main.work / goroutine 1 | "
#define TWO "Goroutines 1: main.work / goroutine 2 and 1 more"
    assert_string_equal(slices("", "^Goroutines"),
                        ONE "0-300 g1 main.work\n" ONE "0-120 running\n" ONE "110 creates goroutine=2 >\n" ONE
                            "120-190 blocked: select woken_by=2 stack=main.work  work.go:12\n" ONE
                            "190-210 waiting for a CPU\n" ONE "210-300 running <\n" ONE
                            "230 creates goroutine=3 >\n" TWO " | 110-200 g2 main.work\n" TWO
                            " | 110-130 waiting for a CPU\n" TWO " | 130-200 running <\n" TWO
                            " | 150 log: k message=v task=7\n" TWO " | 190 wakes goroutine=1 >\n" TWO
                            " | 230-300 g3 main.work\n" TWO " | 230-300 waiting for a CPU\n" TWO
                            ": regions | 140-180 work task=7\n" TWO ": regions | 160-170 GC assist task=7\n");
    assert_string_equal(slices("", "^A\\|^CPU [^d]\\|demand: goroutines waiting"),
                        "All tasks / job | 100-220 job task=7 stack=main.work  work.go:12\n"
                        "Assists to the collector / GC assists | 160-170 GC assist goroutine=2\n"
                        "CPU (proc 0) | 0-120 g1 main.work\n"
                        "CPU (proc 0) | 130-200 g2 main.work\n"
                        "CPU (proc 0) | 210-300 g1 main.work\n"
                        "CPU and memory: heap | 250 300\n"
                        "CPU and memory: heap | 300 100\n"
                        "CPU and memory: heap goal | 0 4000\n"
                        "CPU demand: goroutines waiting for a CPU | 0 0\n"
                        "CPU demand: goroutines waiting for a CPU | 110 1\n"
                        "CPU demand: goroutines waiting for a CPU | 130 0\n"
                        "CPU demand: goroutines waiting for a CPU | 190 1\n"
                        "CPU demand: goroutines waiting for a CPU | 210 0\n"
                        "CPU demand: goroutines waiting for a CPU | 230 1\n"
                        "CPU for GC: cycles | 240-280 GC goroutine=1\n"
                        "CPU for GC: pauses | 260-270 pause: GC mark termination goroutine=1\n");
}

static void a_range_cuts_slices_and_keeps_counters(void **state)
{
    (void)state;
    save_script(REQUEST);
    assert_string_equal(slices("--from 150ns --until 175ns", "^All\\|proc\\|heap\\|regions"),
                        "All tasks / job | 150-175 job task=7 partial=1 stack=main.work  work.go:12\n"
                        "CPU (proc 0) | 150-175 g2 main.work\n"
                        "CPU and memory: heap goal | 150 4000\n"
                        "Goroutines 1: main.work / goroutine 2: regions | 150-175 work task=7 partial=1\n"
                        "Goroutines 1: main.work / goroutine 2: regions | 160-170 GC assist task=7\n");
}

/* Over 2^16 ns, a step has 4 ns, and goroutine 2 is runnable for half of one. */
static void counters_of_a_long_trace_are_averages(void **state)
{
    (void)state;
    save_script(START "@1002 GoCreate 2; @1008 GoBlock; @1008 GoStart 2 1; @100000 GoStop; @100004 HeapGoal");
    assert_string_equal(slices("", "demand: goroutines waiting"),
                        "CPU demand: goroutines waiting for a CPU | 0 0\n"
                        "CPU demand: goroutines waiting for a CPU | 1000 0.5\n"
                        "CPU demand: goroutines waiting for a CPU | 1004 1\n"
                        "CPU demand: goroutines waiting for a CPU | 1008 0\n"
                        "CPU demand: goroutines waiting for a CPU | 100000 1\n");
}

/* testdata/README.md: task 24 waits for main.refreshCache. Another goroutine only stands by. */
static void a_task_keeps_only_what_it_waited_for(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/planted/mutex-refreshCache-1.26.trace\" t");
    assert_contains(slices("", "^Goroutines"), "main.bystander");
    static const char *const choices[] = {"--task-id 24", "--task request", "--goroutine 1"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        const char *kept = slices(choices[i], "^Goroutines\\|^All\\|^CPU (");
        assert_null(strstr(kept, "main.bystander |"));
        assert_null(strstr(kept, "main.bystander /"));
        assert_contains(kept, "blocked: sleep stack=time.Sleep");
        assert_contains(kept, "main.refreshCache / goroutine 8");
        assert_int_equal(count_occurrences(kept, "All tasks / request"), i == 0 ? 1 : 40);
    }
    assert_contains(shell(1, "gotrace export t --task none -o none.pftrace")->err, "it has \"request\"");
    assert_false(file_exists("none.pftrace"));
}

static void any_number_of_jobs_gives_the_same(void **state)
{
    (void)state;
    shell(
        0,
        "gotrace gen --events 40000 --seed 3 -o t && for j in 1 2 7; do gotrace export t --jobs $j -o "
        "$j.pftrace && "
        "gotrace export t --jobs $j -o $j.db && cmp 1.pftrace $j.pftrace && cmp 1.db $j.db || exit 1; done");
    shell(0, "gotrace export - -o z.pftrace.gz <t && gzip -dc z.pftrace.gz | cmp - 1.pftrace");
}

static void the_tables_have_each_row(void **state)
{
    (void)state;
    save_script(REQUEST);
    shell(0, "gotrace export t -o out.db");
    assert_string_equal(query("pragma user_version; select * from files"), "1\n1|t|1.26|0|300|\n");
    assert_string_equal(
        query("select g, function, start, duration, created, ended, creator_g from goroutines order by g"),
        "1|main.work|0|300|0|0|\n2|main.work|110|90|1|1|1\n3|main.work|230|70|1|0|1\n");
    assert_string_equal(query("select g, kind, name, s.start, s.duration, proc, task, waker_g from spans s "
                              "left join goroutines on id = goroutine_row order by g, s.start"),
                        "|gc||240|40|0||\n"
                        "1|running||0|120|0||\n1|blocked|select|120|70|0||2\n1|runnable||190|20|0||2\n"
                        "1|running||210|90|0||\n1|pause|GC mark termination|260|10|0||\n"
                        "2|runnable||110|20|0||1\n2|running||130|70|0||\n2|assist||160|10|0|7|\n"
                        "3|runnable||230|70|0||1\n");
    assert_string_equal(query("select * from tasks; select * from stacks; select stack, depth, function, "
                              "path, line from frames"),
                        "1|7||job|100|120|1|1|1|1\n1|main.work|work.go|12\n1|0|main.work|work.go|12\n");
    assert_string_equal(
        query("select g, task, name, r.start, r.duration, whole from regions r join "
              "goroutines on id = goroutine_row;"
              "select g, task, time, key, value from logs join goroutines on id = goroutine_row"),
        "2|7|work|140|40|1\n2|7|150|k|v\n");
    shell(0, "gotrace export t -o out.db --from 150ns --until 175ns");
    assert_string_equal(query("select start, duration from files; select start, duration, whole from tasks"),
                        "150|25\n150|25|0\n");
}

/* What version 1 of the schema promises. */
static void the_schema_keeps_its_columns(void **state)
{
    (void)state;
    shell(0, "gotrace export " TOUR " -o out.db");
    query("select id, path, format, start, duration, error from files;"
          "select id, file, g, function, start, duration, created, ended, creator_g, creator_stack from "
          "goroutines limit 0;"
          "select file, goroutine_row, kind, name, start, duration, proc, task, stack, waker_g, waker_stack "
          "from "
          "spans limit 0;"
          "select file, task, parent, name, start, duration, whole, begin_g, end_g, stack from tasks limit 0;"
          "select file, goroutine_row, task, name, start, duration, whole, stack from regions limit 0;"
          "select file, goroutine_row, task, time, key, value, stack from logs limit 0;"
          "select id, function, path, line from stacks limit 0; select stack, depth, function, path, line, "
          "pc from frames limit 0");
    assert_string_equal(query("pragma foreign_key_check; pragma integrity_check"), "ok\n");
    assert_contains(query(".schema spans"), "-- The states of goroutines");
}

static void odd_texts_and_ids_are_kept(void **state)
{
    (void)state;
    save_script(START "UserTaskBegin 18446744073709551614 0 '\"\x1b)'; UserLog 0 '\xc3\xa9' '\xff'");
    shell(0, "gotrace export t -o out.db");
    assert_string_equal(query("select task, typeof(name), hex(name) from tasks; select typeof(key), "
                              "typeof(value), hex(value) from logs"),
                        "-2|text|221B29\ntext|blob|FF\n");
    assert_contains(slices("", "."), "log: \xc3\xa9 message=\\xff\n");
    shell(0, "gotrace export \"$DATA/reports/binary-logs-1.26.trace\" -o out.db");
    assert_contains(query("select hex(value) from logs where typeof(value) = 'blob'"), "838281FE00FFF180\n");
}

static void a_bad_file_does_not_stop_the_rest(void **state)
{
    (void)state;
    const struct outcome *outcome =
        shell(1, "cp \"$DATA/damaged/cut-1.23.trace\" cut && cp " TOUR " good && echo no >text && "
                 "gotrace export cut text good -o out.db");
    assert_contains(outcome->err, "cut: truncated at byte");
    assert_contains(outcome->err, "text: ");
    assert_string_equal(
        query(
            "select id, path, error not null, exists (select 1 from spans where file = files.id) from files"),
        "1|cut|1|1\n2|good|0|1\n");
    shell(3, "gotrace export cut good -o out.db");
    shell(3, "gotrace export cut -o out.pftrace");
    shell(0, SLICES " out.pftrace | grep -q running");
}

static void a_failure_leaves_the_old_file(void **state)
{
    (void)state;
    static const char *const names[] = {"old.db", "old.pftrace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shell(1, "echo old >%s; gotrace export \"$DATA/not-traces/pprof.out\" -o %s", names[i], names[i]);
        assert_contains(shell(1, "ulimit -f 64; gotrace export " TOUR " -o %s", names[i])->err,
                        "cannot write old.");
        assert_contains(shell(1, "gotrace export " TOUR " --from 1h -o %s", names[i])->err,
                        "--from lies after");
        assert_contains(shell(1, "gotrace export " TOUR " --max-memory 1kB -o %s", names[i])->err,
                        "--max-memory");
        assert_string_equal(shell(0, "cat %s; ls -A | grep -c gotrace || true", names[i])->out, "old\n0\n");
    }
    assert_contains(shell(1, "cp " TOUR " t.db; gotrace export t.db -o t.db")->err, "same file as the input");
    shell(0, "mkdir file:a && gotrace export t.db -o 'file:a/b?mode=ro.db' && test -s 'file:a/b?mode=ro.db'");
}

static void wrong_uses_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"-o out.json", "cannot tell a format"},          {TOUR " -o out.pftrace", "one trace at a time"},
        {"-o out.db --task a", "only with Perfetto"},     {"-o out.db.gz", "must be a plain file"},
        {"-o - --format sqlite", "must be a plain file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell(2, "gotrace export " TOUR " %s", cases[i][0])->err, cases[i][1]);
    assert_string_equal(shell(0, "ls -A")->out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(perfetto_has_each_track),
        SHELL_TEST(a_range_cuts_slices_and_keeps_counters),
        SHELL_TEST(counters_of_a_long_trace_are_averages),
        SHELL_TEST(a_task_keeps_only_what_it_waited_for),
        SHELL_TEST(any_number_of_jobs_gives_the_same),
        SHELL_TEST(the_tables_have_each_row),
        SHELL_TEST(the_schema_keeps_its_columns),
        SHELL_TEST(odd_texts_and_ids_are_kept),
        SHELL_TEST(a_bad_file_does_not_stop_the_rest),
        SHELL_TEST(a_failure_leaves_the_old_file),
        SHELL_TEST(wrong_uses_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
