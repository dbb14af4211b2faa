#include "timeline/place.h"

#include "common/hash.h"
#include "redact/standard.h"

#include <inttypes.h>

static bool only_waits(gotrace_text function)
{
    static const char *const prefixes[] = {"runtime.", "runtime/", "internal/", "sync.", "syscall.", "time."};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (gt_text_starts_with(function, prefixes[i]))
            return true;
    return false;
}

const gotrace_frame *place_of(const gotrace_stack *stack)
{
    const gotrace_frame *best = NULL;
    for (size_t i = 0; i < stack->count; i++) {
        const gotrace_frame *frame = &stack->frames[i];
        if (!seems_standard(frame->function))
            return frame;
        if (!best && !only_waits(frame->function))
            best = frame;
    }
    for (size_t i = 0; !best && i < stack->count; i++)
        if (i + 1 == stack->count || !gt_text_starts_with(stack->frames[i].function, "runtime.gopark"))
            best = &stack->frames[i];
    return best;
}

void text_place(struct text *text, const gotrace_frame *frame)
{
    if (frame->function.size > 0)
        text_escaped(text, frame->function);
    else
        text_format(text, "0x%" PRIx64, frame->pc);
    if (frame->file.size == 0)
        return;
    size_t folders = frame->file.size;
    while (folders > 0 && frame->file.data[folders - 1] != '/')
        folders--;
    text_string(text, " (");
    text_escaped(text, (gotrace_text){frame->file.data + folders, frame->file.size - folders});
    text_format(text, ":%" PRIu64 ")", frame->line);
}

bool is_system_goroutine(gotrace_text function)
{
    return gt_text_starts_with(function, "runtime.") && !gt_text_is(function, "runtime.main");
}

bool is_runtime_goroutine(gotrace_text function)
{
    return is_system_goroutine(function) || gt_text_starts_with(function, "runtime/trace.");
}
