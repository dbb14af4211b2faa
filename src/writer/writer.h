/* What the generator of traces asks of a writer, beyond the public API. */
#ifndef GT_WRITER_H
#define GT_WRITER_H

#include <gotrace/writer.h>

#include "model/model.h"

/* For a stream that ties only events whose order does not matter: their times are written as they are. */
void gt_writer_keep_ties(gotrace_writer *writer);

/* Ways of the runtimes before 1.22, which change no event. */
enum {
    GT_HABIT_LATE_EXITS = 1 << 0, /* from system calls: recorded just before the goroutine's next start */
    GT_HABIT_LOCAL_EVENTS = 1 << 1,
    GT_HABIT_PADDED_STACKS = 1 << 2
};
void gt_writer_take_habits(gotrace_writer *writer, unsigned habits);
/* For a goroutine that is running, in a v1 trace: that it has woken for nothing, or runs the timers. */
void gt_writer_call_futile(gotrace_writer *writer, uint64_t goroutine);
void gt_writer_name_timer(gotrace_writer *writer, uint64_t goroutine);

/* The scheduler, as the events so far have left it. */
const gt_model *gt_writer_model(const gotrace_writer *writer);

#endif
