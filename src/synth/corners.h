/* The corners of the generator, as sets of bits. corners.c says what each is. */
#ifndef GT_CORNERS_H
#define GT_CORNERS_H

#include <gotrace/format.h>
#include <gotrace/synth.h>

/* A corner that only narrows another comes after it. */
typedef enum {
    GT_STOLEN_PROCS,
    GT_SELF_STEALS,
    GT_CALLBACKS,
    GT_ABANDONED_PROCS,
    GT_COROUTINES,
    GT_THREADLESS_WAKEUPS,
    GT_SYSCALLS_AT_START,
    GT_NO_GOMAXPROCS,
    GT_LOW_GOMAXPROCS,
    GT_SHORT_GENERATIONS,

    GT_REUSED_THREAD_IDS,
    GT_REUSED_GOROUTINE_IDS,
    GT_HUGE_THREAD_IDS,
    GT_HUGE_PROC_IDS,
    GT_HUGE_GOROUTINE_IDS,
    GT_HUGE_TASK_IDS,
    GT_HUGE_NUMBERS,

    GT_GC_AT_START,
    GT_BUSY_PAUSES,
    GT_PAUSES_ACROSS_GENERATIONS,
    GT_BUSY_SWEEPS,
    GT_STRAY_LABELS,
    GT_WORKERS_IN_SYSCALLS,
    GT_ASSISTS_IN_SYSCALLS,

    GT_REGIONS_AT_START,
    GT_UNENDED_REGIONS,
    GT_UNKNOWN_TASKS,
    GT_TASKS_END_EARLY,

    GT_EMPTY_STACKS,
    GT_DEEP_STACKS,
    GT_EMPTY_TEXTS,
    GT_MARKUP_TEXTS,
    GT_BINARY_TEXTS,
    GT_LONG_TEXTS,
    GT_ODD_REASONS,

    GT_TIED_TIMES,
    GT_LONG_GAPS,
    GT_LATE_CLOCK,

    GT_GOMAXPROCS_ONCE,
    GT_LATE_SYSCALL_EXITS,
    GT_FUTILE_WAKEUPS,
    GT_LOCAL_EVENTS,
    GT_PADDED_STACKS,
    GT_TIMER_GOROUTINES,

    GT_CORNER_COUNT
} gt_corner;

#define GT_CORNER_BIT(corner) (UINT64_C(1) << (corner))

/* Those that a format can show. */
uint64_t gt_corners_of(const gotrace_format *format);

#endif
