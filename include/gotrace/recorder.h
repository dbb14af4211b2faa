/* The recorder: a live v2 stream in, and snapshots worth keeping out.
 *
 * It keeps a window of the latest whole generations, and judges each with a lenient reader once it is
 * complete, about once a second. When a rule fires, or on request, the window goes to a callback as a
 * trace that Go's tools open. docs/in-process.md has the rules in full. Some examples:
 *
 *     stw>5ms   sched>50ms   syscall>1s   region:checkout>200ms   task>2s   log:error~timeout
 *     block:sync>100ms   assist>10ms
 *     goroutines>+25%,min=1000   heap>80%,limit=cgroup   gcheap>1GiB   cpu>90%,cores=2   threads>500
 *
 * A generation that is damaged, larger than `max_size` or too much for `max_memory` is dropped: it fires
 * no rule, and a new window starts after it. So does one after a gap in the generations' numbers. One with
 * regions ended out of order, or with strings or stacks missing, is judged, and kept in a form that Go
 * accepts. All others are kept byte for byte.
 *
 * Callbacks run inside feed, finish and reset. They may call every function here but those and destroy. */
#ifndef GOTRACE_RECORDER_H
#define GOTRACE_RECORDER_H

#include <gotrace/event.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gotrace_recorder gotrace_recorder;

/** A log of this category is a request for a snapshot, and its message is the label. */
#define GOTRACE_REQUEST_CATEGORY "gotrace.snapshot"

/** One cause of a snapshot. */
typedef struct gotrace_report {
    const char *rule; /**< As it was given, or "request". */
    const char *unit; /**< Of the next three: "ns", "bytes", "percent" or "count". */
    double reading;   /**< The level, the generation's longest duration, or its number of matching logs. */
    double average;   /**< Of a level's last ten readings before this one; otherwise 0. */
    double threshold; /**< What the reading passed. */
    /** On the clock of gotrace_event.time: the end of the duration, the first matching log, or a request's
     *  cause. For a level, an `open` duration or a request with no cause, the generation's end. */
    uint64_t time;
    uint64_t wall_time; /**< The same on the wall clock, which traces have from Go 1.25; otherwise 0. */
    uint64_t goroutine; /**< The one concerned, or GOTRACE_NONE. */
    /** A region's or task's name, a pause's or wait's reason, a system call's function, a log's message or
     *  a request's label, cut to 1024 bytes. */
    gotrace_text subject;
    bool open; /**< The duration was still running at `time`. */

    /* From release 1.1. */
    uint64_t task; /**< The id of a task, or of the one that a region or log belongs to; otherwise 0. */
    /** On the clock of `time`: where the duration began, or a level's generation. Otherwise it is `time`. It
     *  lies before the snapshot's start if the cap has pushed that out. */
    uint64_t start_time;
} gotrace_report;

/** A valid trace, and why it was taken. All of it is borrowed until the callback returns. */
typedef struct gotrace_snapshot {
    const gotrace_text *parts; /**< The trace is these, one after another. */
    size_t part_count;
    const gotrace_report *const *reports; /**< At least one, and at most one for each rule. */
    size_t report_count;
    uint64_t size; /**< Of all the parts; at most `max_size`. */
    uint64_t generations;
    /** Of its first and last events. `gotrace dump` and `cut` count time from the first. */
    uint64_t start_time, end_time;
} gotrace_snapshot;

typedef struct gotrace_recorder_stats {
    uint64_t generations; /**< Judged and kept. */
    uint64_t dropped;     /**< Generations that began to arrive, and were not kept. */
    uint64_t snapshots;
    uint64_t memory; /**< Bytes allocated now, for the window and all else. */
} gotrace_recorder_stats;

typedef struct gotrace_recorder_options {
    uint32_t size;                      /**< sizeof this struct. */
    uint32_t flags;                     /**< None yet; must be 0. */
    const gotrace_allocator *allocator; /**< Copied; by default malloc and free. */
    /** Bytes held beside the window, for one generation and the live goroutines, tasks and regions; by
     *  default `max_size` and 256 MiB. */
    size_t max_memory;

    /* Each callback may be NULL. What it is given lasts until it returns. */
    void *context;
    void (*on_snapshot)(void *context, const gotrace_snapshot *snapshot);
    /** Every event, as the reader yields it, a few dozen at a time. */
    void (*on_events)(void *context, const gotrace_event *events, size_t count);
    /** Why a generation, or bytes between two, had to be dropped. */
    void (*on_drop)(void *context, const gotrace_error *cause);

    /** The cap on the window with the generation that is arriving, and so on a snapshot; by default 32 MiB.
     *  Holding it takes up to 0.5% and 192 KiB more. */
    uint64_t max_size;
    /** Nanoseconds to look back; by default 10 s. A rule with a longer duration extends it. */
    uint64_t max_age;
    /** Nanoseconds to go on recording after a cause. The wait ends early if the stream ends or breaks, or
     *  if the cap would push out the generation before the cause's start. */
    uint64_t after;

    /** A generation was mended, so that Go's tools accept it. The warning is the reader's, and stands for
     *  all like it since the window's last break. From release 1.1. */
    void (*on_mend)(void *context, const gotrace_warning *flaw);
} gotrace_recorder_options;

/** Make a recorder, with no rules.
 *  @retval GOTRACE_OK             `*recorder` is the caller's to destroy. Otherwise it is NULL.
 *  @retval GOTRACE_E_MISUSE       The allocator is incomplete.
 *  @retval GOTRACE_E_UNSUPPORTED  An option is of a later release.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT */
GOTRACE_API gotrace_status gotrace_recorder_create(gotrace_recorder **recorder,
                                                   const gotrace_recorder_options *options);

/** Free a recorder, and any snapshot that it still owes. NULL is allowed. */
GOTRACE_API void gotrace_recorder_destroy(gotrace_recorder *recorder);

/** Replace the rules, from the next generation that is judged. They are copied: at most 64, each of at
 *  most 255 bytes. Averages carry on, and so does the cooldown of a rule on the same metric and name.
 *  After a failure the old rules stay; the error quotes the rule, and its offset is within that.
 *  @retval GOTRACE_E_MISUSE  A rule is wrong, or there are too many. */
GOTRACE_API gotrace_status gotrace_recorder_set_rules(gotrace_recorder *recorder, const char *const *rules,
                                                      size_t count);

/** Take the next chunk of the stream, split anywhere. Nothing of it is borrowed. Damage is no failure.
 *  A second header starts a new stream, as a reset does, but offsets count on. If the trace before it was cut
 *  short, or its own format is unsupported, that goes to `on_drop`.
 *  @retval GOTRACE_OK
 *  @retval GOTRACE_E_MISUSE       Input is finished, or this is a callback. Nothing changes.
 *  @retval GOTRACE_E_UNSUPPORTED  The format is unknown, or is from before Go 1.22 and has no generations.
 *  @retval <0                     That and any other failure repeat until a reset. */
GOTRACE_API gotrace_status gotrace_recorder_feed(gotrace_recorder *recorder, const void *data, size_t size);

/** Say that the stream has ended: judge its last generation, and deliver any snapshot that is owed.
 *  Results are those of gotrace_recorder_feed, and:
 *  @retval GOTRACE_E_TRUNCATED  It ended inside a generation, which is dropped. The rest is done. */
GOTRACE_API gotrace_status gotrace_recorder_finish(gotrace_recorder *recorder);

/** Ask for a snapshot, as if a rule fired in the generation being judged, or else in the next one. The
 *  label is copied, and may be NULL. So may `cause`, which gives the report its time and goroutine.
 *  Requests that come before the snapshot is delivered share it, and the first one's report. */
GOTRACE_API void gotrace_recorder_request(gotrace_recorder *recorder, const char *label,
                                          const gotrace_event *cause);

/** The rules in force whose name has matched nothing so far, as they were given; NULL past the last. Such a
 *  name may be misspelt. The string lasts until the next call that takes input. From release 1.1. */
GOTRACE_API const char *gotrace_recorder_unmatched_rule(const gotrace_recorder *recorder, size_t index);

/** Counts since the recorder was made; never NULL. They belong to it, and change as it works. */
GOTRACE_API const gotrace_recorder_stats *gotrace_recorder_statistics(const gotrace_recorder *recorder);

/** The latest failure; never NULL. */
GOTRACE_API const gotrace_error *gotrace_recorder_error(const gotrace_recorder *recorder);

/** Deliver any snapshot that is owed, and forget the stream, the window and the error, to be fed a new
 *  stream from its header. The options, rules, averages, cooldowns and counts stay. */
GOTRACE_API void gotrace_recorder_reset(gotrace_recorder *recorder);

/** Let a goroutine of this stream fire no rule and count in no level: the one that runs the recorder, say.
 *  The tracer's own goroutines are ignored already.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT */
GOTRACE_API gotrace_status gotrace_recorder_ignore(gotrace_recorder *recorder, uint64_t goroutine);

#ifdef __cplusplus
}
#endif
#endif
