/* convert, cut and repair. */
#include "story.h"

#include <inttypes.h>
#include <stdio.h>

/* Of a dump: the events that are not statuses or framing, as lines without their times. A cut restates a
 * pause by its STWBegin, and GOMAXPROCS on a made-up thread if it must. Times alone place CPU samples among
 * the others. So those go too. */
#define DEEDS                                                                                                \
    "grep -Ev '(Status|StatusStack|Active|Snapshot|Generation|STWBegin|ProcsChange|CPUSample)( "             \
    "|$)|10000000[0-9][0-9]' | "                                                                             \
    "sed 's/ *(invented)$//' | cut -c 14-200"

static void convert_writes_the_format_asked_for(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"", "go 1.26 trace"},
                                           {"--to 1.22", "go 1.22 trace"},
                                           {"--to go1.24", "go 1.23 trace"},
                                           {"--to 1.25", "go 1.25 trace"}};
    shell(0, "cp \"$DATA/go1.16/busy.trace\" in && gotrace dump in | " DEEDS " >want && test -s want");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(shell(0, "gotrace convert in -o - %s >out && head -c 13 out", cases[i][0])->out,
                            cases[i][1]);
        shell(0, "gotrace check --strict out && gotrace dump out | " DEEDS " | cmp - want");
    }
}

static void convert_says_what_the_target_cannot_hold(void **state)
{
    (void)state;
    assert_contains(shell(0, "gotrace convert \"$DATA/go1.21/long-region.trace\" -o out")->err, "1024");
    assert_contains(shell(0, "gotrace convert \"$DATA/go1.26/tour.trace\" --to 1.22 -o out")->err, "warning");
    const char *said = shell(0, "gotrace convert \"$DATA/go1.5/tour.trace\" -o out")->err;
    assert_int_equal(count_occurrences(said, "address"), 1);
    assert_contains(shell(0, "gotrace dump --json --type GoBlock out")->out, "\"func\":\"0x");
}

static void all_three_write_the_old_formats(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/go1.26/tour.trace\" in");
    assert_contains(shell(0, "gotrace convert in --to 1.6 -o out")->err, "format 1.5 has no UserLog");
    assert_contains(shell(0, "gotrace check --strict out && head -c 12 out")->out, "go 1.5 trace");
    shell(0, "gotrace repair \"$DATA/damaged/cut-1.23.trace\" --to 1.18 -o out");
    assert_contains(shell(0, "gotrace check --strict out && head -c 13 out")->out, "go 1.11 trace");
    shell(0, "gotrace cut in --max-size 20kB --to 1.21 -o part >list && test $(wc -l <list) -gt 2");
    shell(0, "for p in $(cat list); do gotrace check --strict $p && test $(wc -c <$p) -le 20000 && "
             "grep -aq '^go 1.21 trace' $p || exit 1; done");
    shell(0, "for p in $(cat list); do gotrace dump --type UserLog $p; done | wc -l >got && "
             "gotrace dump --type UserLog in | wc -l | cmp - got");
}

static void the_readable_part_of_a_damaged_trace_is_written(void **state)
{
    (void)state;
    static const char *const commands[] = {"convert", "cut --from 1ms"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(shell(3, "gotrace %s \"$DATA/damaged/cut-1.23.trace\" -o out", commands[i])->err,
                        "gotrace repair");
        shell(0, "gotrace check --strict out && rm out");
    }
}

static void a_cut_opens_in_the_true_state(void **state)
{
    (void)state;
    assemble_story();
    const char *json =
        shell(0, "gotrace cut story --from 75us --until 200us -o out && gotrace check --strict out && "
                 "gotrace dump --json out")
            ->out;
    assert_contains(json, "\"target\":1,\"thread\":7,\"status\":2");
    assert_contains(json, "\"target\":2,\"status\":1");
    assert_contains(json, "\"target\":9,\"status\":4");
    assert_contains(json, "\"GCActive\"");
    assert_contains(json, "\"UserLog\"");
    assert_int_equal(count_occurrences(json, "\"GoBlock\"") + count_occurrences(json, "\"STW"), 0);
}

static void a_cut_inside_a_pause_begins_it_again(void **state)
{
    (void)state;
    assemble_story();
    assert_contains(shell(0, "gotrace cut story --from 50us -o - | gotrace check --strict -")->out,
                    "for \"long\"");
}

static void a_cut_with_no_events_says_so(void **state)
{
    (void)state;
    assemble_story();
    assert_contains(shell(1, "gotrace cut story --from 2s -o out")->err, "end at 1.000ms");
    assert_false(file_exists("out"));
    assert_contains(shell(0, "gotrace cut story --from 500us --until 600us -o out")->err, "nothing happens");
    assert_contains(shell(0, "gotrace check --strict out")->out, "goroutines     3\n"); /* One is made up. */
    assert_contains(shell(0, "gotrace dump out")->out, "ProcsChange");
}

static void a_slice_keeps_the_stacks_of_its_longest_waits(void **state)
{
    (void)state;
    /* The lock is held from before 20 ms until after 40 ms, so no GoBlock of its waiters is in the slice. */
    struct paths traces = list_testdata("planted/mutex-*.trace");
    for (size_t i = 0; i < traces.count; i++) {
        shell(0,
              "gotrace cut '%s' --from 20ms --until 40ms -o out && gotrace dump --type GoBlock out | "
              "grep -c reason=.sync. | grep -x 0",
              traces.items[i].text);
        assert_contains(shell(0, "gotrace profile --type sync out")->out, "sync.(*Mutex).Lock");
    }
    free(traces.items);
}

static void random_cuts_hold_the_events_of_their_range(void **state)
{
    (void)state;
    struct random random = {5};
    struct paths traces = list_testdata("go1.*/[tbgf]*.trace");
    for (size_t i = 0; i < traces.count; i++) {
        const char *path = traces.items[i].text;
        uint64_t end = number_after(
            shell(0, "gotrace dump --json --type EndOfGeneration '%s' | tail -n 1", path)->out, "\"time\":");
        uint64_t from = random_below(&random, end);
        uint64_t until = from + 1 + random_below(&random, end - from);
        shell(0,
              "set -- '%s' --from %" PRIu64 "ns --until %" PRIu64 "ns && gotrace cut \"$@\" -o out && "
              "gotrace check --strict out && gotrace dump \"$@\" | " DEEDS " >want && "
              "gotrace dump out | " DEEDS " | cmp - want",
              path, from, until);
    }
    free(traces.items);
}

static void seeking_changes_no_byte_of_a_dump_or_a_cut(void **state)
{
    (void)state;
    static const char *const makers[] = {"cp \"$DATA/go1.22/generations.trace\" in",
                                         "cp \"$DATA/go1.23/generations.trace\" in",
                                         "cp \"$DATA/go1.26/generations.trace\" in",
                                         "gotrace convert \"$DATA/go1.25/generations.trace\" -o in"};
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        uint64_t end =
            number_after(shell(0, "%s && gotrace check --json in", makers[i])->out, "\"duration\":");
        for (uint64_t from = end / 13; from < end; from += end / 13)
            shell(0,
                  "for command in 'dump --json' 'cut -o -'; do set -- --from %" PRIu64 "ns --until %" PRIu64
                  "ns; "
                  "gotrace $command in \"$@\" >sought && cat in | gotrace $command - \"$@\" | cmp - sought "
                  "|| exit; done",
                  from, from + end / 9);
    }
}

static void damage_before_the_range_goes_unseen(void **state)
{
    (void)state;
    uint64_t end =
        number_after(shell(0, "cp \"$DATA/go1.26/generations.trace\" in && gotrace check --json in")->out,
                     "\"duration\":");
    shell(0, "gotrace disasm in | sed '1,/gen=2 /s/g_seq=20$/g_seq=99/' | gotrace asm - -o bad");
    shell(1, "gotrace check bad");
    shell(0,
          "for file in in bad; do gotrace cut $file --from %" PRIu64 "ns -o $file.cut && "
          "gotrace dump $file --from %" PRIu64
          "ns >$file.txt || exit; done; cmp in.cut bad.cut && cmp in.txt bad.txt",
          end * 9 / 10, end * 9 / 10);
}

/* There the next generation has begun already. */
static void a_cut_from_the_end_of_a_generation_seeks_too(void **state)
{
    (void)state;
    shell(0, "gotrace disasm \"$DATA/go1.25/generations.trace\" | sed '1,/gen=2 /s/g_seq=20$/g_seq=99/' | "
             "gotrace asm - -o bad");
    shell(1, "gotrace check bad");
    const char *end =
        shell(0, "gotrace dump --json --type EndOfGeneration \"$DATA/go1.25/generations.trace\" | sed -n 7p")
            ->out;
    shell(0, "gotrace cut bad --from %" PRIu64 "ns -o out", number_after(end, "\"time\":"));
}

static void pieces_fit_their_size_and_make_up_the_whole(void **state)
{
    (void)state;
    static const char *const names[] = {"go1.10/tour", "go1.25/generations"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_contains(
            shell(0, "cat \"$DATA/%s.trace\" >in && gotrace cut in --max-size 30kB -o a.b.trace | tee list",
                  names[i])
                ->out,
            "a.b-0001.trace\na.b-0002.trace\n");
        shell(0, "ls a.b* | cmp - list && for piece in a.b*; do "
                 "test $(wc -c <$piece) -le 30000 && gotrace check --strict $piece || exit; done");
        shell(0,
              "gotrace dump in | " DEEDS " >want && for piece in a.b*; do gotrace dump $piece; done | " DEEDS
              " | cmp - want && rm a.b*");
    }
    assert_contains(shell(1, "gotrace cut in --max-size 900 -o a.b")->err, "too small");
    assert_string_equal(shell(0, "ls -A")->out, "in\nlist\nwant\n");
}

static void pieces_leave_room_to_restate_many_goroutines(void **state)
{
    (void)state;
    FILE *text = fopen("many.txt", "w");
    assert_non_null(text);
    fputs("Trace Go1.23\n", text);
    for (int generation = 1; generation <= 4; generation++) {
        fprintf(text, "EventBatch gen=%d m=1 time=%d0000\nFrequency freq=1000\n", generation, generation);
        fprintf(text, "EventBatch gen=%d m=1 time=%d0000\nProcStatus dt=1 p=0 pstatus=1\n", generation,
                generation);
        for (int goroutine = 1; goroutine <= 1000; goroutine++)
            fprintf(text, "GoStatus dt=1 g=%d m=1 gstatus=4\nHeapAlloc dt=1 heapalloc_value=1\n", goroutine);
    }
    assert_int_equal(fclose(text), 0);
    shell(0, "gotrace asm many.txt -o in && gotrace cut in --max-size 30kB -o part && "
             "for piece in part*; do test $(wc -c <$piece) -le 30000 && gotrace check $piece | grep "
             "'goroutines *1,000' || exit; done");
}

static void every_piece_has_the_goroutines_that_are_stated_late(void **state)
{
    (void)state;
    /* The finalizer, goroutine 5, sleeps through this trace, which names it only at its end. */
    shell(0,
          "cat \"$DATA/go1.26/tour.trace\" | gotrace cut - --max-size 30kB -o part && test -f part-0002 && "
          "for piece in part*; do gotrace dump $piece --goroutine 5 | grep status=waiting || exit; done");
}

static void a_cut_lacks_goroutines_that_are_created_later(void **state)
{
    (void)state;
    assemble_story();
    shell(0, "sed 's/^GoStart .*/GoStatus dt=0 g=2 " NO_THREAD
             " gstatus=1\\n&/' story.txt | gotrace asm - -o in");
    assert_string_equal(shell(0, "gotrace cut in --until 5us -o - | gotrace dump - --goroutine 2")->out, "");
    shell(0, "gotrace cut in --max-size 1M -o part");
}

static void every_damaged_trace_is_repaired(void **state)
{
    (void)state;
    struct paths traces = list_testdata(DAMAGED_TRACES);
    for (size_t i = 0; i < traces.count; i++) {
        const char *said = shell(0, "gotrace repair '%s' -o out", traces.items[i].text)->err;
        assert_null(strstr(said, "gotrace repair"));
        if (!strstr(traces.items[i].text, "killed-1.22")) /* Nothing shows that this one ended early. */
            assert_contains(said, "warning");
        assert_string_equal(shell(0, "gotrace check --strict out")->err, "");
    }
    free(traces.items);
}

static void repair_keeps_more_than_convert(void **state)
{
    (void)state;
    shell(3, "cp \"$DATA/damaged/killed-1.26.trace\" in && gotrace repair in -o more && gotrace convert in "
             "-o less");
    shell(0,
          "test $(gotrace dump more --type GoStart | wc -l) -gt $(gotrace dump less --type GoStart | wc -l)");
}

static void repair_leaves_a_sound_trace_as_it_is(void **state)
{
    (void)state;
    assert_contains(shell(0, "gotrace repair \"$DATA/go1.26/tour.trace\" -o a")->err,
                    "nothing needed repair");
    shell(0, "gotrace convert \"$DATA/go1.26/tour.trace\" -o b && cmp a b");
}

static void repair_takes_a_frequency(void **state)
{
    (void)state;
    uint64_t durations[2];
    for (int i = 0; i < 2; i++) {
        const struct outcome *outcome =
            shell(0,
                  "gotrace repair \"$DATA/damaged/negative-frequency-1.11.trace\" "
                  "--frequency %d000000 -o - | gotrace stats --json -",
                  i + 1);
        durations[i] = number_after(outcome->out, "\"duration\":");
    }
    assert_in_range(durations[0] * 1000 / durations[1], 1995, 2005);
}

static void a_wrong_frequency_is_corrected_or_replaced(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/reports/windows-clock-1.22.trace\" in");
    assert_contains(shell(0, "gotrace check in")->err, "256 times too high");
    assert_contains(shell(0, "gotrace repair in -o out")->err, "over 3.514s");
    const char *said = shell(0, "gotrace repair in --frequency 1000 -o out")->err;
    assert_contains(said, "--frequency was not used");
    assert_contains(said, "over 3.514s");
    assemble_story(); /* It lasts a thousand ticks. */
    assert_contains(shell(0, "gotrace repair story --override-frequency 1000 -o out")->err, "over 1.000s");
    shell(2, "gotrace repair story --frequency 1 --override-frequency 1 -o out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(convert_writes_the_format_asked_for),
        SHELL_TEST(convert_says_what_the_target_cannot_hold),
        SHELL_TEST(all_three_write_the_old_formats),
        SHELL_TEST(the_readable_part_of_a_damaged_trace_is_written),
        SHELL_TEST(a_cut_opens_in_the_true_state),
        SHELL_TEST(a_cut_inside_a_pause_begins_it_again),
        SHELL_TEST(a_cut_with_no_events_says_so),
        SHELL_TEST(a_slice_keeps_the_stacks_of_its_longest_waits),
        SHELL_TEST(a_wrong_frequency_is_corrected_or_replaced),
        SHELL_TEST(random_cuts_hold_the_events_of_their_range),
        SHELL_TEST(seeking_changes_no_byte_of_a_dump_or_a_cut),
        SHELL_TEST(damage_before_the_range_goes_unseen),
        SHELL_TEST(a_cut_from_the_end_of_a_generation_seeks_too),
        SHELL_TEST(pieces_fit_their_size_and_make_up_the_whole),
        SHELL_TEST(pieces_leave_room_to_restate_many_goroutines),
        SHELL_TEST(every_piece_has_the_goroutines_that_are_stated_late),
        SHELL_TEST(a_cut_lacks_goroutines_that_are_created_later),
        SHELL_TEST(every_damaged_trace_is_repaired),
        SHELL_TEST(repair_keeps_more_than_convert),
        SHELL_TEST(repair_leaves_a_sound_trace_as_it_is),
        SHELL_TEST(repair_takes_a_frequency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
