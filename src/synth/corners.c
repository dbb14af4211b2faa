#include "synth/corners.h"

#include <string.h>

#define V1_END 21
#define LATEST UINT32_MAX

#define CORNER(corner, name, since, until, description)                                                      \
    [GT_##corner] = {name, description, GT_CORNER_BIT(GT_##corner), since, until}

/* clang-format off */
static const gotrace_corner corners[GT_CORNER_COUNT] = {
    CORNER(STOLEN_PROCS,       "stolen-procs",       22, LATEST, "a thread takes the proc of another that is in a system call"),
    CORNER(SELF_STEALS,        "self-steals",        22, LATEST, "a thread in a system call steals its own proc"),
    CORNER(CALLBACKS,          "callbacks",          5,  LATEST, "goroutines begin and end in system calls, as in calls from C"),
    CORNER(ABANDONED_PROCS,    "abandoned-procs",    22, LATEST, "a proc is left in a system call with no thread"),
    CORNER(COROUTINES,         "coroutines",         23, LATEST, "goroutines are created blocked, and switch to each other"),
    CORNER(THREADLESS_WAKEUPS, "threadless-wakeups", 22, LATEST, "a goroutine is woken from no thread"),
    CORNER(SYSCALLS_AT_START,  "syscalls-at-start",  5,  LATEST, "goroutines are in system calls when the trace begins"),
    CORNER(NO_GOMAXPROCS,      "no-gomaxprocs",      22, LATEST, "GOMAXPROCS is not stated at the start"),
    CORNER(LOW_GOMAXPROCS,     "low-gomaxprocs",     5,  LATEST, "GOMAXPROCS drops below procs that go on working"),
    CORNER(SHORT_GENERATIONS,  "short-generations",  22, LATEST, "generations end after a few events"),

    CORNER(REUSED_THREAD_IDS,    "reused-thread-ids",    5,  LATEST, "the id of a thread that has exited comes back"),
    CORNER(REUSED_GOROUTINE_IDS, "reused-goroutine-ids", 22, LATEST, "a callback has the id of a goroutine that has ended"),
    CORNER(HUGE_THREAD_IDS,      "huge-thread-ids",      5,  LATEST, "thread ids from 2^48 to 2^64, and 0"),
    CORNER(HUGE_PROC_IDS,        "huge-proc-ids",        22, LATEST, "proc ids from 2^48 to 2^64"),
    CORNER(HUGE_GOROUTINE_IDS,   "huge-goroutine-ids",   5,  LATEST, "goroutine ids from 2^48 to 2^64"),
    CORNER(HUGE_TASK_IDS,        "huge-task-ids",        11, LATEST, "task ids from 2^48 to 2^64"),
    CORNER(HUGE_NUMBERS,         "huge-numbers",         5,  LATEST, "heap sizes, addresses and lines at the edges of integer types"),

    CORNER(GC_AT_START,               "gc-at-start",               5,  LATEST, "a collection, sweeps and assists are older than the trace"),
    CORNER(BUSY_PAUSES,               "busy-pauses",               5,  LATEST, "goroutines run while the world is stopped, and collections need no pause"),
    CORNER(PAUSES_ACROSS_GENERATIONS, "pauses-across-generations", 22, LATEST, "a generation ends while the world is stopped"),
    CORNER(BUSY_SWEEPS,               "busy-sweeps",               5,  LATEST, "a proc does other work in the middle of a sweep"),
    CORNER(STRAY_LABELS,              "stray-labels",              8,  LATEST, "goroutines are labelled as the collector's at any time"),
    CORNER(WORKERS_IN_SYSCALLS,       "workers-in-syscalls",       8,  LATEST, "a goroutine that has worked for the collector makes system calls"),
    CORNER(ASSISTS_IN_SYSCALLS,       "assists-in-syscalls",       9,  LATEST, "a goroutine is in a system call during an assist"),

    CORNER(REGIONS_AT_START, "regions-at-start", 11, LATEST, "regions end that began before the trace"),
    CORNER(UNENDED_REGIONS,  "unended-regions",  11, LATEST, "a goroutine ends inside regions"),
    CORNER(UNKNOWN_TASKS,    "unknown-tasks",    11, LATEST, "events name tasks whose beginning the trace lacks"),
    CORNER(TASKS_END_EARLY,  "tasks-end-early",  11, LATEST, "a task ends before its regions do"),

    CORNER(EMPTY_STACKS, "empty-stacks", 5,  LATEST, "stacks with no frames"),
    CORNER(DEEP_STACKS,  "deep-stacks",  5,  LATEST, "stacks of 128 frames"),
    CORNER(EMPTY_TEXTS,  "empty-texts",  7,  LATEST, "empty names, messages and file names"),
    CORNER(MARKUP_TEXTS, "markup-texts", 7,  LATEST, "texts with quotes, tags, line breaks, escapes and letters beyond ASCII"),
    CORNER(BINARY_TEXTS, "binary-texts", 7,  LATEST, "texts that are not UTF-8"),
    CORNER(LONG_TEXTS,   "long-texts",   7,  LATEST, "texts of up to 1024 bytes"),
    CORNER(ODD_REASONS,  "odd-reasons",  22, LATEST, "goroutines stop for reasons that no runtime gives, and wake from \"forever\""),

    CORNER(TIED_TIMES, "tied-times", 5, LATEST, "events share a time"),
    CORNER(LONG_GAPS,  "long-gaps",  5, LATEST, "up to minutes pass between two events"),
    CORNER(LATE_CLOCK, "late-clock", 5, LATEST, "the clock starts at up to 26 days"),

    CORNER(GOMAXPROCS_ONCE,    "gomaxprocs-once",    5, V1_END, "GOMAXPROCS is stated at the start, and perhaps never again"),
    CORNER(LATE_SYSCALL_EXITS, "late-syscall-exits", 5, V1_END, "the end of a system call is recorded when its goroutine next runs"),
    CORNER(FUTILE_WAKEUPS,     "futile-wakeups",     5, V1_END, "a goroutine wakes for nothing, and says so"),
    CORNER(LOCAL_EVENTS,       "local-events",       7, V1_END, "starts and wakeups leave out the sequence number that their proc implies"),
    CORNER(PADDED_STACKS,      "padded-stacks",      5, 19,     "the lengths of stacks are padded to ten bytes, as they always are in 1.21"),
    CORNER(TIMER_GOROUTINES,   "timer-goroutines",   5, V1_END, "a goroutine is named as the one that runs timers"),
};
/* clang-format on */

const gotrace_corner *gotrace_corner_at(size_t index)
{
    return index < GT_CORNER_COUNT ? &corners[index] : NULL;
}

const gotrace_corner *gotrace_corner_find(const char *name)
{
    for (size_t i = 0; name && i < GT_CORNER_COUNT; i++)
        if (strcmp(corners[i].name, name) == 0)
            return &corners[i];
    return NULL;
}

uint64_t gt_corners_of(const gotrace_format *format)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < GT_CORNER_COUNT; i++)
        if (format->version >= corners[i].first_version && format->version <= corners[i].last_version)
            bits |= corners[i].bit;
    return bits;
}
