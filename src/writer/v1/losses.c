/* The warnings of what a v1 format cannot hold. docs/formats.md has the same list, for users. */
#include "writer/v1/state.h"

#include "common/line.h"

/* clang-format off */
#define LOSS(name, kind, text) [GT_V1_LOSS_##name - GT_V2_TYPE_LIMIT] = {GOTRACE_WARNING_##kind, text}

static const struct {
    gotrace_warning_kind kind;
    const char *text; /* after "format 1.N" */
} losses[] = {
    LOSS(BLOCK_REASON,     REWRITTEN, "lacks some reasons to block, which became \"unspecified\""),
    LOSS(STOP_REASON,      REWRITTEN, "lacks some reasons to yield, which became \"runtime.Gosched\""),
    LOSS(SYSCALL_END,      DROPPED,   "has no end for a system call that keeps its proc; its length was left out"),
    LOSS(STEAL,            REWRITTEN, "has no ProcSteal; it became a stop of the proc"),
    LOSS(SWITCH,           REWRITTEN, "has no coroutine switch; it was spelled out as a wakeup and a start"),
    LOSS(CALLBACK_END,     REWRITTEN, "has no end for a callback from C; its goroutine stays in a system call"),
    LOSS(STATUS_STACK,     SHORTENED, "has no stack in a status; only the outermost frame was kept"),
    LOSS(LABEL,            DROPPED,   "has a label only where a goroutine starts; any other was left out"),
    LOSS(PAUSE,            DROPPED,   "has only some kinds of pause, and one at a time; others were left out"),
    LOSS(PAUSE_REASON,     REWRITTEN, "lacks some reasons for a pause, which became \"unknown\""),
    LOSS(PAUSE_STACK,      SHORTENED, "has no stack for a pause; it was left out"),
    LOSS(PAUSE_END,        REWRITTEN, "ties a pause to its goroutine's run; it was ended with that"),
    LOSS(SWEEP_COUNTS,     SHORTENED, "has no byte counts for a sweep; they were left out"),
    LOSS(SAMPLE_GOROUTINE, SHORTENED, "cannot name a goroutine before it exists; a CPU sample was given none"),
    LOSS(GOROUTINE_ID,     REWRITTEN, "cannot use a goroutine's id again, or id 0; the goroutine was given a new one"),
    LOSS(PROC_ID,          REWRITTEN, "needs small proc ids; a proc was given the lowest that was free"),
    LOSS(NO_PROC,          INVENTED,  "runs a goroutine only on a proc of its own; one that lost that was made to yield"),
    LOSS(OPEN_AT_START,    INVENTED,  "has no range that is open from the start; it was begun as early as possible"),
    LOSS(OPEN_AT_END,      INVENTED,  "ends with nothing running; goroutines and ranges were stopped at the end"),
};
/* clang-format on */

void gt_v1_warn_first(gotrace_writer *writer, unsigned sort, gotrace_text example)
{
    const unsigned version = writer->format->format.version;
    const bool is_type = sort < GT_V2_TYPE_LIMIT;
    gt_warning *warning = writer->v1->warnings[sort] = gt_warning_count(
        &writer->warnings, is_type ? GOTRACE_WARNING_DROPPED : losses[sort - GT_V2_TYPE_LIMIT].kind, sort);
    if (warning->warning.count > 1)
        return;
    if (is_type)
        gt_warning_say(warning, writer->offset, "format 1.%u has no %s; it was left out", version,
                       gotrace_type_name(sort));
    else
        gt_warning_say(warning, writer->offset, "format 1.%u %s%s%s", version,
                       losses[sort - GT_V2_TYPE_LIMIT].text, example.size ? ", such as " : "",
                       example.size ? gt_quote(example).text : "");
}
