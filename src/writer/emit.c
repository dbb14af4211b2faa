/* One event's way into the trace: checked and numbered by the model, then put in the format's terms. The
 * functions that take a `type` are compiled once for each common one, and once for all others. */
#include "writer/state.h"

#include "versions/known_rows.h"

#include <inttypes.h>
#include <string.h>

static gotrace_status refuse(gotrace_writer *writer, const gotrace_event *event, const char *why)
{
    const char *name = gotrace_type_name(event->type);
    return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset, "%s %s", name ? name : "the event",
                   why);
}

static gotrace_status outcome(const gotrace_writer *writer)
{
    return gt_writer_is_broken(writer) ? writer->failure.error.status : GOTRACE_OK;
}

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

GT_HOT_INLINE gt_thread *actor_of(gotrace_writer *writer, const gotrace_event *event)
{
    if (!writer->last_actor || writer->last_actor->node.id != event->thread)
        writer->last_actor = gt_model_thread(&writer->model, event->thread);
    return writer->last_actor;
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
                                   unsigned type, uint64_t *args)
{
    gt_goroutine *actor = thread->goroutine;
    const gotrace_text name = gt_event_name(event);
    memcpy(args, event->args, sizeof event->args);
    /* A pause gets a key of its own, since two with one reason may be open on a goroutine. */
    if (type == GOTRACE_EV_STW_BEGIN)
        args[GT_ARG_PAUSE_KIND] = GT_UNWRITTEN_PAUSE | writer->pause_keys++;
    bool keeps_seq = (type == GOTRACE_EV_GC_ACTIVE || type == GOTRACE_EV_GC_BEGIN) && writer->is_part &&
                     gt_model_gc(&writer->model) == GT_GC_UNKNOWN;
    gt_fault fault =
        gt_model_step(&writer->model, thread, type, args, &name, keeps_seq ? GT_CHECK_SEQ : GT_ASSIGN_SEQ);
    if (GT_LIKELY(!fault)) {
        note_for_statuses(writer, actor, event, type);
        return GOTRACE_OK;
    }
    return fault == GT_FAILED ? outcome(writer)
                              : gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset, "%s",
                                        gt_model_explain(&writer->model, thread, event, fault).text);
}

/* Across threads, only a later time says "later". */
GT_HOT_INLINE void separate_from_last_thread(gotrace_writer *writer, gt_thread *thread)
{
    writer->time += thread != writer->author && !(writer->keeps_ties && writer->author);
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

GT_HOT_INLINE gotrace_status write_thread_event(gotrace_writer *writer, const gotrace_event *event,
                                                unsigned type, gt_signature signature)
{
    gt_thread *thread = actor_of(writer, event);
    if (GT_UNLIKELY(!thread || is_left_out(writer, thread, event, type)))
        return outcome(writer);
    const bool fits = writer->rows[type] == &gt_v2_rows[type];
    if (GT_UNLIKELY(!gt_writes_type(writer, type)) && !gt_can_downgrade(thread, event))
        return refuse(writer, event, "cannot be spelled out for this format here");

    separate_from_last_thread(writer, thread);
    if (GT_UNLIKELY(writer->owes_gc_active | gt_model_has_pauses(&writer->model)))
        gt_restate_running(writer, thread);
    gt_goroutine *unstated = unstated_target(writer, event, signature);
    if (GT_UNLIKELY(unstated) && !is_goroutine_status(type) &&
        unstated->status != GOTRACE_GOROUTINE_RUNNING && unstated->status != GOTRACE_GOROUTINE_SYSCALL)
        gt_restate_goroutine(writer, thread, unstated);

    uint64_t args[GOTRACE_MAX_ARGS];
    gotrace_status status = apply(writer, thread, event, type, args);
    if (GT_UNLIKELY(status))
        return status;
    writer->time = GT_MAX(writer->time, event->time);
    if (type == GOTRACE_EV_STW_BEGIN) {
        put_pause(writer, thread, event);
        return outcome(writer);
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
    if (GT_UNLIKELY(writer->owes_procs))
        gt_restate_procs_on(writer, thread);
    return outcome(writer);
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
        return write_thread_event(writer, event, event->type, signature);
    if (event->type != GOTRACE_EV_END_OF_GENERATION)
        write_side_event(writer, event);
    return outcome(writer);
}

/* Checks what needs no model. */
GT_HOT_INLINE gotrace_status admit(gotrace_writer *writer, const gotrace_event *event, unsigned type,
                                   gt_signature signature)
{
    if (GT_UNLIKELY(gt_writer_is_broken(writer)))
        return writer->failure.error.status;
    if (GT_UNLIKELY(type >= GT_V2_TYPE_LIMIT || event->schema != &gt_v2_rows[type].schema))
        return refuse(writer, event, "is not of the latest format; the reader's events are");
    if (GT_UNLIKELY(event->time < writer->stream_time || event->time > INT64_MAX))
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset,
                       "%s has time %" PRIu64 ", which is not from that of the event before, %" PRIu64
                       ", to 2^63",
                       event->schema->wire_name, event->time, writer->stream_time);
    writer->offset = event->offset;
    if (signature.is_of_thread || type == GOTRACE_EV_CPU_SAMPLE || type == GOTRACE_EV_END_OF_GENERATION)
        return GOTRACE_OK;
    if (type == GOTRACE_EV_EXPERIMENTAL_BATCH)
        return event->args[0] > UINT8_MAX || event->data_size > GT_V2_MAX_BATCH
                   ? refuse(writer, event, "has a larger experiment or more data than the format holds")
                   : GOTRACE_OK;
    return type == GOTRACE_EV_CLOCK_SNAPSHOT
               ? GOTRACE_OK
               : refuse(writer, event, "is framing, which the writer makes itself");
}

GT_HOT_INLINE void follow_clocks(gotrace_writer *writer, const gotrace_event *event, unsigned type)
{
    if (type != GOTRACE_EV_CLOCK_SNAPSHOT)
        return;
    memcpy(writer->clocks, event->args, sizeof writer->clocks);
    writer->clocks_time = event->time;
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

GT_HOT_INLINE bool is_full(const gotrace_writer *writer, const gotrace_event *next)
{
    uint64_t size = writer->sink.written + writer->output.size + writer->pending - writer->generation_start;
    if (writer->is_part || GT_LIKELY(size < writer->options.generation_size))
        return false;
    bool may_reveal = (next->flags & GOTRACE_OPENING) && gt_model_is_opening(&writer->model);
    /* Not all of Go's tools expect a pause to span generations. One that never ends has to. */
    bool pausing =
        gt_model_has_pauses(&writer->model) && size / 2 < writer->options.generation_size + (64 << 10);
    return !may_reveal && !pausing && gt_generation_may_end(writer);
}

GT_HOT_INLINE gotrace_status emit_as(gotrace_writer *writer, const gotrace_event *event, unsigned type,
                                     gt_signature signature)
{
    gotrace_status status = admit(writer, event, type, signature);
    if (GT_UNLIKELY(status))
        return status;
    if (GT_UNLIKELY(!writer->in_generation) && writer->sink.kind == GT_SINK_NONE)
        return refuse(writer, event, "has no output to go to");
    const bool ends = type == GOTRACE_EV_END_OF_GENERATION;
    if (GT_UNLIKELY(ends ? gt_generation_may_end(writer) : is_full(writer, event)) && writer->in_generation)
        gt_close_generation(writer);
    follow_clocks(writer, event, type);
    if (GT_UNLIKELY(!writer->in_generation) && !ends)
        status = open_generation_with(writer, event);
    else
        status = signature.is_of_thread ? write_thread_event(writer, event, type, signature)
                                        : write_any_event(writer, event);
    if (GT_UNLIKELY(status))
        return status;
    writer->stream_time = event->time;
    writer->generation_events++;
    writer->flags_seen = ends ? 0 : writer->flags_seen | event->flags;
    return GOTRACE_OK;
}

GT_NOINLINE static gotrace_status emit_rare(gotrace_writer *writer, const gotrace_event *event)
{
    return emit_as(writer, event, event->type, writer->signatures[event->type % GT_V2_TYPE_LIMIT]);
}

GT_HOT_INLINE gotrace_status emit(gotrace_writer *writer, const gotrace_event *event)
{
    switch (event->type) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return emit_as(writer, event, type, gt_known_signature(type));
        GT_COMMON_TYPES(CASE)
#undef CASE
    default:
        return emit_rare(writer, event);
    }
}

gotrace_status gotrace_writer_write(gotrace_writer *writer, const gotrace_event *events, size_t count,
                                    size_t *taken)
{
    gotrace_status status = GOTRACE_OK;
    const gotrace_event *event = events;
    while (event < events + count && (status = emit(writer, event)) == GOTRACE_OK)
        event++;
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
        return refuse(writer, event, "cannot be skipped while a trace is under way");
    gotrace_status status = admit(writer, event, type, signature);
    if (status == GOTRACE_OK && signature.is_of_thread) {
        uint64_t args[GOTRACE_MAX_ARGS];
        gt_thread *thread = actor_of(writer, event);
        if (thread && !is_left_out(writer, thread, event, type))
            status = apply(writer, thread, event, type, args);
    }
    if (status != GOTRACE_OK || gt_writer_is_broken(writer))
        return writer->failure.error.status;
    follow_clocks(writer, event, type);
    writer->stream_time = event->time;
    writer->flags_seen |= event->flags;
    return GOTRACE_OK;
}
