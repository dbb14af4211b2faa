/* One event's way into the trace: checked and numbered by the model, then put in the format's terms.
 *
 * Nearly always the writer is calm: a generation is open and has room, and nothing is owed. The functions
 * that take `is_calm` are compiled for that case once for each common type, and once for all else. */
#include "writer/state.h"

#include "versions/known_rows.h"
#include "writer/admit.h"
#include "writer/v1/writer.h"

#include <string.h>

/* An event that is not as simple as it seemed. Nothing has been done that its second try would not do. */
#define TRY_AGAIN GOTRACE_NEED_INPUT

static bool is_goroutine_status(unsigned type)
{
    return type == GOTRACE_EV_GO_STATUS || type == GOTRACE_EV_GO_STATUS_STACK;
}

/* The event's target, if it lives and has had no status in this generation. */
GT_HOT_INLINE gt_goroutine *unstated_target(const gotrace_writer *writer, const gotrace_event *event,
                                            gt_signature signature)
{
    gt_goroutine *target = signature.target && writer->unstated
                               ? gt_model_live(&writer->model, event->args[signature.target])
                               : NULL;
    return target && !gt_model_is_stated(&writer->model, &target->counter) ? target : NULL;
}

/* Events of threads */

GT_HOT_INLINE void intern_references(gotrace_writer *writer, const gotrace_resolved *resolved,
                                     gt_signature signature, uint64_t *args)
{
    static const gotrace_resolved nothing;
    resolved = resolved ? resolved : &nothing;
    if (signature.texts[0])
        args[signature.texts[0]] = gt_intern_text(writer, resolved->texts[0]);
    if (signature.texts[1])
        args[signature.texts[1]] = gt_intern_text(writer, resolved->texts[1]);
    if (signature.stacks[0])
        args[signature.stacks[0]] = gt_intern_stack(writer, &resolved->stacks[0]);
    if (signature.stacks[1])
        args[signature.stacks[1]] = gt_intern_stack(writer, &resolved->stacks[1]);
}

/* Notes what later statuses will need of an event that the model has taken. `actor` performed it. */
GT_HOT_INLINE void note_for_statuses(gotrace_writer *writer, gt_goroutine *actor, const gotrace_event *event,
                                     unsigned type)
{
    const gotrace_stack *stacks = event->resolved ? event->resolved->stacks : NULL;
    switch (type) {
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        gt_set_wait_stack(writer, actor, stacks);
        break;
    case GOTRACE_EV_GO_SWITCH:
        gt_set_wait_stack(writer, actor, NULL);
        break;
    case GOTRACE_EV_GO_CREATE_BLOCKED:
    case GOTRACE_EV_GO_STATUS_STACK:
        if (stacks && (stacks += type == GOTRACE_EV_GO_CREATE_BLOCKED)->count)
            gt_set_wait_stack(writer, gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]), stacks);
        break;
    case GOTRACE_EV_PROCS_CHANGE:
        writer->procs = event->args[GT_ARG_PROCS];
        writer->owes_procs = false;
        break;
    default:
        break;
    }
}

/* Returns whether the event says only what the writer says itself. */
GT_HOT_INLINE bool is_left_out(gotrace_writer *writer, const gt_thread *thread, const gotrace_event *event,
                               unsigned type)
{
    bool redundant = gt_is_status_or_active(type) && gt_is_redundant(writer, thread, event);
    if (redundant)
        note_for_statuses(writer, thread->goroutine, event, type);
    return redundant;
}

/* Takes the event through the model, which numbers it in `args`. */
GT_HOT_INLINE gotrace_status apply(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event,
                                   unsigned type, gt_signature signature, uint64_t *args, bool is_calm)
{
    gt_goroutine *actor = thread->goroutine;
    bool keeps_seq = (type == GOTRACE_EV_GC_ACTIVE || type == GOTRACE_EV_GC_BEGIN) && writer->is_part &&
                     gt_model_gc(&writer->model) == GT_GC_UNKNOWN;
    gt_numbering numbering = is_calm ? GT_ASSIGN_SEQ_IF_STATED : GT_ASSIGN_SEQ;
    gt_fault fault = gt_apply(writer, thread, event, type, is_calm ? signature.count : GOTRACE_MAX_ARGS, args,
                              keeps_seq ? GT_CHECK_SEQ : numbering);
    if (GT_LIKELY(!fault)) {
        note_for_statuses(writer, actor, event, type);
        return GOTRACE_OK;
    }
    return is_calm ? TRY_AGAIN : gt_refuse_for(writer, thread, event, fault);
}

/* Across threads, only a later time says "later". */
GT_HOT_INLINE void separate_from_last_thread(gotrace_writer *writer, gt_thread *thread)
{
    if (thread != writer->author)
        writer->time += !writer->author || !writer->keeps_ties;
    writer->author = thread;
}

static void put_pause(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event)
{
    gt_range *pause = thread->goroutine->pauses;
    while (pause->outer)
        pause = pause->outer;
    pause->key = gt_define_text(writer, gt_event_name(event), 0);
    GT_PUT(writer, thread, STW_BEGIN, pause->key,
           event->resolved ? gt_intern_stack(writer, &event->resolved->stacks[0]) : 0);
}

/* Writes what has to come before a thread's event. */
GT_HOT_INLINE void restate_for(gotrace_writer *writer, gt_thread *thread, gt_goroutine *unstated,
                               unsigned type)
{
    if (writer->owes_gc_active || writer->owes_pauses)
        gt_restate_running(writer, thread);
    if (GT_UNLIKELY(unstated) && !is_goroutine_status(type) &&
        unstated->status != GOTRACE_GOROUTINE_RUNNING && unstated->status != GOTRACE_GOROUTINE_SYSCALL)
        gt_restate_goroutine(writer, thread, unstated);
}

GT_HOT_INLINE gotrace_status write_thread_event(gotrace_writer *writer, const gotrace_event *event,
                                                unsigned type, gt_signature signature, bool is_calm)
{
    gt_thread *thread = writer->author;
    const bool fits = is_calm || writer->rows[type] == &gt_v2_rows[type];
    if (!is_calm || GT_UNLIKELY(thread->node.id != event->thread)) {
        thread = gt_model_thread(&writer->model, event->thread);
        if (GT_UNLIKELY(!thread || is_left_out(writer, thread, event, type)))
            return gt_writer_outcome(writer);
        if (GT_UNLIKELY(!fits) && !gt_writes_type(writer, type) && !gt_can_downgrade(thread, event))
            return gt_refuse(writer, event, "cannot be spelled out for this format here");
        separate_from_last_thread(writer, thread);
    }
    gt_goroutine *unstated = is_calm ? NULL : unstated_target(writer, event, signature);
    if (!is_calm)
        restate_for(writer, thread, unstated, type);

    uint64_t args[GOTRACE_MAX_ARGS];
    gotrace_status status = apply(writer, thread, event, type, signature, args, is_calm);
    if (GT_UNLIKELY(status))
        return status;
    writer->time = GT_MAX(writer->time, event->time);
    if (type == GOTRACE_EV_STW_BEGIN) {
        put_pause(writer, thread, event);
        return gt_writer_outcome(writer);
    }
    if (!is_goroutine_status(type) || gt_writes_type(writer, type))
        intern_references(writer, event->resolved, signature, args);
    if (GT_LIKELY(fits)) {
        gt_put_event(writer, thread, type, args, signature);
    } else {
        gotrace_event numbered = *event;
        memcpy(numbered.args, args, sizeof args);
        gt_downgrade(writer, thread, &numbered);
    }
    if (GT_UNLIKELY(unstated) && is_goroutine_status(type))
        gt_note_stated(writer, thread, unstated);
    if (!is_calm && writer->owes_procs)
        gt_restate_procs_on(writer, thread);
    return gt_writer_outcome(writer);
}

/* Events of no thread */

static void put_sample(gotrace_writer *writer, const gotrace_event *event)
{
    const uint64_t args[] = {
        event->time,
        event->thread,
        event->proc,
        event->goroutine == GOTRACE_NONE ? 0 : event->goroutine,
        event->resolved ? gt_intern_stack(writer, &event->resolved->stacks[0]) : 0,
    };
    gt_put_record(writer, &writer->samples, GOTRACE_EV_CPU_SAMPLE, args, GT_COUNT(args),
                  (gotrace_text){NULL, 0});
}

static void write_side_event(gotrace_writer *writer, const gotrace_event *event)
{
    if (!gt_writes_type(writer, event->type))
        gt_downgrade(writer, NULL, event);
    else if (event->type == GOTRACE_EV_CPU_SAMPLE)
        put_sample(writer, event);
    else if (event->type == GOTRACE_EV_EXPERIMENTAL_BATCH && event->args[0])
        gt_put_experiment(writer, event);
    else if (event->type == GOTRACE_EV_EXPERIMENTAL_BATCH) /* Go's reader would take it for events. */
        GT_WARN(&writer->warnings, GOTRACE_WARNING_DROPPED, 0, event->offset,
                "a batch of experiment 0 was left out");
}

GT_NOINLINE static gotrace_status write_any_event(gotrace_writer *writer, const gotrace_event *event)
{
    gt_signature signature = writer->signatures[event->type];
    if (signature.is_of_thread && !gt_writer_is_broken(writer))
        return write_thread_event(writer, event, event->type, signature, false);
    if (event->type != GOTRACE_EV_END_OF_GENERATION)
        write_side_event(writer, event);
    return gt_writer_outcome(writer);
}

GT_HOT_INLINE void follow_clocks(gotrace_writer *writer, const gotrace_event *event, unsigned type)
{
    if (type != GOTRACE_EV_CLOCK_SNAPSHOT)
        return;
    memcpy(writer->clocks, event->args, sizeof writer->clocks);
    writer->clocks_time = event->time;
    writer->has_clocks = true;
}

/* The event may yet be refused, and must then leave no mark on the times. */
GT_NOINLINE static gotrace_status open_generation_with(gotrace_writer *writer, const gotrace_event *event)
{
    bool of_thread = gt_v2_rows[event->type].section == GT_SECTION_EVENTS;
    bool begins_trace = !writer->under_way;
    uint64_t time = writer->time;
    gt_open_generation(writer, of_thread && !begins_trace ? writer->stream_time : event->time);
    gotrace_status status = write_any_event(writer, event);
    if (status == GOTRACE_E_MISUSE && begins_trace && writer->sink.written == 0) {
        gt_leave_trace(writer);
        writer->time = time;
    }
    return status;
}

static uint64_t generation_size(const gotrace_writer *writer)
{
    return writer->sink.written + writer->output.size + writer->pending - writer->generation_start;
}

GT_NOINLINE static bool is_full(const gotrace_writer *writer, const gotrace_event *next)
{
    uint64_t size = generation_size(writer);
    if (writer->is_part || size < writer->options.generation_size)
        return false;
    bool may_reveal = (next->flags & GOTRACE_OPENING) && gt_model_is_opening(&writer->model);
    /* Not all of Go's tools expect a pause to span generations. One that never ends has to. */
    bool pausing =
        gt_model_has_pauses(&writer->model) && size / 2 < writer->options.generation_size + (64 << 10);
    return !may_reveal && !pausing && gt_generation_may_end(writer);
}

GT_HOT_INLINE void note_taken(gotrace_writer *writer, const gotrace_event *event, unsigned type)
{
    writer->stream_time = event->time;
    writer->generation_events++;
    writer->flags_seen = type == GOTRACE_EV_END_OF_GENERATION ? 0 : writer->flags_seen | event->flags;
}

GT_NOINLINE static gotrace_status emit(gotrace_writer *writer, const gotrace_event *event)
{
    const unsigned type = event->type;
    gotrace_status status = gt_writer_is_broken(writer)
                                ? writer->failure.error.status
                                : gt_admit(writer, event, type, writer->signatures[type % GT_V2_TYPE_LIMIT]);
    if (status)
        return status;
    if (!writer->in_generation && writer->sink.kind == GT_SINK_NONE)
        return gt_refuse(writer, event, "has no output to go to");
    const bool ends = type == GOTRACE_EV_END_OF_GENERATION;
    if ((ends ? gt_generation_may_end(writer) : is_full(writer, event)) && writer->in_generation)
        gt_close_generation(writer);
    follow_clocks(writer, event, type);
    status =
        writer->in_generation || ends ? write_any_event(writer, event) : open_generation_with(writer, event);
    if (status == GOTRACE_OK)
        note_taken(writer, event, type);
    return status;
}

GT_HOT_INLINE gotrace_status emit_calmly(gotrace_writer *writer, const gotrace_event *event, unsigned type)
{
    const gt_signature signature = gt_known_signature(type);
    gotrace_status status = gt_admit(writer, event, type, signature);
    if (GT_LIKELY(!status) && GT_LIKELY(!(status = write_thread_event(writer, event, type, signature, true))))
        note_taken(writer, event, type);
    return status;
}

/* These stay out of the loop, which would run short of registers. */
#define EMITTER(type)                                                                                        \
    GT_NOINLINE static gotrace_status emit_##type(gotrace_writer *writer, const gotrace_event *event)        \
    {                                                                                                        \
        return emit_calmly(writer, event, type);                                                             \
    }
GT_FREQUENT_TYPES(EMITTER)

GT_NOINLINE static void note_calm(gotrace_writer *writer)
{
    writer->owes_pauses &= gt_model_has_pauses(&writer->model);
    writer->is_calm = writer->in_generation && writer->author && writer->has_frequent_rows &&
                      !writer->owes_gc_active && !writer->owes_procs && !writer->owes_pauses &&
                      !gt_writer_is_broken(writer);
    uint64_t size = generation_size(writer);
    uint64_t room = writer->is_part
                        ? INT64_MAX
                        : writer->options.generation_size - GT_MIN(size, writer->options.generation_size);
    writer->calm_until = writer->is_calm ? writer->pending + GT_MIN(room, INT64_MAX) : 0;
}

GT_HOT_INLINE bool is_calm_for(gotrace_writer *writer, const gotrace_event *event)
{
    if (GT_LIKELY(writer->pending < writer->calm_until))
        return true;
    /* Output has cleared the bound, unless the generation is over its size. */
    if (writer->is_calm && !writer->calm_until)
        note_calm(writer);
    return writer->is_calm && !is_full(writer, event);
}

gotrace_status gotrace_writer_write(gotrace_writer *writer, const gotrace_event *events, size_t count,
                                    size_t *taken)
{
    if (gt_writes_v1(writer))
        return gt_v1_write(writer, events, count, taken);
    gotrace_status status = GOTRACE_OK;
    const gotrace_event *event = events;
    for (; event < events + count; event++) {
        switch (is_calm_for(writer, event) ? event->type : 0) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        status = emit_calmly(writer, event, type);                                                           \
        break;
            GT_COMMON_TYPES(CASE)
#undef CASE
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        status = emit_##type(writer, event);                                                                 \
        break;
            GT_FREQUENT_TYPES(CASE)
#undef CASE
        default:
            status = TRY_AGAIN;
        }
        if (GT_LIKELY(status == GOTRACE_OK))
            continue;
        status = status == TRY_AGAIN ? emit(writer, event) : status;
        note_calm(writer);
        if (status != GOTRACE_OK)
            break;
    }
    *taken = (size_t)(event - events);
    return status;
}

gotrace_status gotrace_writer_emit(gotrace_writer *writer, const gotrace_event *event)
{
    size_t taken;
    return gotrace_writer_write(writer, event, 1, &taken);
}

gotrace_status gotrace_writer_skip(gotrace_writer *writer, const gotrace_event *event)
{
    const unsigned type = event->type;
    const gt_signature signature = writer->signatures[type % GT_V2_TYPE_LIMIT];
    if (writer->under_way && !gt_writer_is_broken(writer))
        return gt_refuse(writer, event, "cannot be skipped while a trace is under way");
    gotrace_status status =
        gt_writer_is_broken(writer) ? writer->failure.error.status : gt_admit(writer, event, type, signature);
    if (status == GOTRACE_OK && signature.is_of_thread && gt_writes_v1(writer)) {
        status = gt_v1_skip(writer, event);
    } else if (status == GOTRACE_OK && signature.is_of_thread) {
        uint64_t args[GOTRACE_MAX_ARGS];
        gt_thread *thread = gt_model_thread(&writer->model, event->thread);
        if (thread && !is_left_out(writer, thread, event, type))
            status = apply(writer, thread, event, type, signature, args, false);
    }
    if (status != GOTRACE_OK || gt_writer_is_broken(writer))
        return writer->failure.error.status;
    follow_clocks(writer, event, type);
    writer->stream_time = event->time;
    writer->flags_seen |= event->flags;
    return GOTRACE_OK;
}
