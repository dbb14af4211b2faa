/* One event's way into the trace: checked and numbered by the model, then spelled for the format. */
#include "writer/writer.h"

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
GT_HOT_INLINE gt_goroutine *unstated_target(const gotrace_writer *writer, const gotrace_event *event)
{
    const gotrace_schema *schema = event->schema;
    if (!writer->unstated || schema->arg_count <= GT_ARG_SUBJECT ||
        schema->fields[GT_ARG_SUBJECT].field != GOTRACE_FIELD_TARGET)
        return NULL;
    gt_goroutine *target = gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]);
    return target && target->counter.generation != writer->model.generation ? target : NULL;
}

/* Events of threads */

GT_HOT_INLINE void intern_references(gotrace_writer *writer, gotrace_event *event, unsigned type)
{
    gt_references references = writer->references[type];
    const gotrace_resolved *resolved = event->resolved;
    for (size_t slot = 0; slot < 2 && references.texts[slot]; slot++)
        event->args[references.texts[slot]] = resolved ? gt_intern_text(writer, resolved->texts[slot]) : 0;
    for (size_t slot = 0; slot < 2 && references.stacks[slot]; slot++)
        event->args[references.stacks[slot]] =
            resolved ? gt_intern_stack(writer, &resolved->stacks[slot]) : 0;
}

GT_HOT_INLINE gt_thread *actor_of(gotrace_writer *writer, const gotrace_event *event)
{
    if (!writer->last_actor || writer->last_actor->node.id != event->thread)
        writer->last_actor = gt_model_thread(&writer->model, event->thread);
    return writer->last_actor;
}

/* Notes what later statuses will need of an event that the model has taken. `actor` performed it. */
GT_HOT_INLINE void remember(gotrace_writer *writer, gt_goroutine *actor, const gotrace_event *event,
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
static bool absorb(gotrace_writer *writer, const gt_thread *thread, const gotrace_event *event)
{
    bool redundant = gt_is_redundant(writer, thread, event);
    if (redundant)
        remember(writer, thread->goroutine, event, event->type);
    return redundant;
}

GT_HOT_INLINE gotrace_status apply(gotrace_writer *writer, gt_thread *thread, gotrace_event *event)
{
    gt_goroutine *actor = thread->goroutine;
    /* A pause gets a key of its own, since two with one reason may be open on a goroutine. */
    if (event->type == GOTRACE_EV_STW_BEGIN)
        event->args[GT_ARG_PAUSE_KIND] = GT_UNWRITTEN_PAUSE | writer->pause_keys++;
    gt_fault fault = gt_model_apply(&writer->model, thread, event, GT_ASSIGN_SEQ);
    if (GT_LIKELY(!fault))
        remember(writer, actor, event, event->type);
    if (GT_LIKELY(!fault) || fault == GT_FAILED)
        return outcome(writer);
    return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset, "%s",
                   gt_model_explain(&writer->model, thread, event, fault).text);
}

/* Across threads, only a later time says "later". */
GT_HOT_INLINE void take_turn(gotrace_writer *writer, gt_thread *thread)
{
    writer->time += thread != writer->speaker && !(writer->keeps_ties && writer->speaker);
    writer->speaker = thread;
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

static gotrace_status write_thread_event(gotrace_writer *writer, const gotrace_event *given)
{
    gt_thread *thread = actor_of(writer, given);
    if (!thread || absorb(writer, thread, given))
        return outcome(writer);
    bool fits = gt_writes_type(writer, given->type);
    if (GT_UNLIKELY(!fits) && !gt_can_spell(thread, given))
        return refuse(writer, given, "cannot be spelled out for this format here");

    take_turn(writer, thread);
    if (GT_UNLIKELY(writer->owes_gc_active | writer->model.open_pauses))
        gt_restate_running(writer, thread);
    gt_goroutine *unstated = unstated_target(writer, given);
    if (GT_UNLIKELY(unstated) && !is_goroutine_status(given->type) &&
        unstated->status != GOTRACE_GOROUTINE_RUNNING && unstated->status != GOTRACE_GOROUTINE_SYSCALL)
        gt_restate_goroutine(writer, thread, unstated);

    gotrace_event event = *given;
    gotrace_status status = apply(writer, thread, &event);
    if (GT_UNLIKELY(status))
        return status;
    writer->time = GT_MAX(writer->time, event.time);
    if (GT_UNLIKELY(event.type == GOTRACE_EV_STW_BEGIN)) {
        put_pause(writer, thread, &event);
        return outcome(writer);
    }
    if (fits || !is_goroutine_status(event.type))
        intern_references(writer, &event, event.type);
    if (GT_LIKELY(fits))
        gt_put_event(writer, thread, event.type, event.args);
    else
        gt_spell_out(writer, thread, &event);
    if (GT_UNLIKELY(unstated) && is_goroutine_status(event.type))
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
    gt_put_record(writer, &writer->samples, GOTRACE_EV_CPU_SAMPLES, GOTRACE_EV_CPU_SAMPLE, args,
                  GT_COUNT(args), (gotrace_text){NULL, 0});
}

static void write_aside(gotrace_writer *writer, const gotrace_event *event)
{
    if (!gt_writes_type(writer, event->type))
        gt_spell_out(writer, NULL, event);
    else if (event->type == GOTRACE_EV_CPU_SAMPLE)
        put_sample(writer, event);
    else if (event->type == GOTRACE_EV_EXPERIMENTAL_BATCH && event->args[0])
        gt_put_experiment(writer, event);
    else if (event->type == GOTRACE_EV_EXPERIMENTAL_BATCH) /* Go's reader would take it for events. */
        GT_WARN(&writer->warnings, GOTRACE_WARNING_DROPPED, 0, event->offset,
                "a batch of experiment 0 was left out");
}

GT_HOT_INLINE gotrace_status write_event(gotrace_writer *writer, const gotrace_event *event)
{
    if (GT_LIKELY(gt_v2_rows[event->type].section == GT_SECTION_EVENTS && !gt_writer_is_broken(writer)))
        return write_thread_event(writer, event);
    if (event->type != GOTRACE_EV_END_OF_GENERATION)
        write_aside(writer, event);
    return outcome(writer);
}

/* Checks what needs no model. */
GT_HOT_INLINE gotrace_status admit(gotrace_writer *writer, const gotrace_event *event)
{
    if (GT_UNLIKELY(gt_writer_is_broken(writer)))
        return writer->failure.error.status;
    unsigned type = event->type;
    if (GT_UNLIKELY(type >= GT_V2_ROW_COUNT || event->schema != &gt_v2_rows[type].schema))
        return refuse(writer, event, "is not of the latest format; the reader's events are");
    if (GT_UNLIKELY(event->time < writer->stream_time || event->time > INT64_MAX))
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset,
                       "%s has time %" PRIu64 ", which is not from that of the event before, %" PRIu64
                       ", to 2^63",
                       event->schema->wire_name, event->time, writer->stream_time);
    writer->offset = event->offset;
    if (GT_LIKELY(gt_v2_rows[type].section == GT_SECTION_EVENTS) || type == GOTRACE_EV_CPU_SAMPLE ||
        type == GOTRACE_EV_END_OF_GENERATION)
        return GOTRACE_OK;
    if (type == GOTRACE_EV_EXPERIMENTAL_BATCH)
        return event->args[0] > UINT8_MAX || event->data_size > GT_V2_MAX_BATCH
                   ? refuse(writer, event, "has a larger experiment or more data than the format holds")
                   : GOTRACE_OK;
    return type == GOTRACE_EV_CLOCK_SNAPSHOT
               ? GOTRACE_OK
               : refuse(writer, event, "is framing, which the writer makes itself");
}

GT_HOT_INLINE void follow_clocks(gotrace_writer *writer, const gotrace_event *event)
{
    if (GT_LIKELY(event->type != GOTRACE_EV_CLOCK_SNAPSHOT))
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
    gotrace_status status = write_event(writer, event);
    if (status == GOTRACE_E_MISUSE && begins_trace && writer->sink.written == 0) {
        gt_leave_trace(writer);
        writer->time = time;
    }
    return status;
}

GT_HOT_INLINE bool is_full(const gotrace_writer *writer, const gotrace_event *next)
{
    uint64_t size = writer->sink.written + writer->output.size + writer->pending - writer->generation_start;
    if (GT_LIKELY(size < writer->options.generation_size))
        return false;
    bool may_reveal = (next->flags & GOTRACE_OPENING) && gt_model_is_opening(&writer->model);
    /* Not all of Go's tools expect a pause to span generations. One that never ends has to. */
    bool pausing = writer->model.open_pauses && size / 2 < writer->options.generation_size + (64 << 10);
    return !may_reveal && !pausing && gt_generation_may_end(writer);
}

GT_NOINLINE static gotrace_status emit_carefully(gotrace_writer *writer, const gotrace_event *event)
{
    gotrace_status status = admit(writer, event);
    if (GT_UNLIKELY(status))
        return status;
    if (GT_UNLIKELY(writer->sink.kind == GT_SINK_NONE))
        return refuse(writer, event, "has no output to go to");
    bool ends = event->type == GOTRACE_EV_END_OF_GENERATION;
    if (writer->in_generation && GT_UNLIKELY(ends ? gt_generation_may_end(writer) : is_full(writer, event)))
        gt_close_generation(writer);
    follow_clocks(writer, event);
    status = GT_LIKELY(writer->in_generation) || ends ? write_event(writer, event)
                                                      : open_generation_with(writer, event);
    if (GT_UNLIKELY(status))
        return status;
    writer->stream_time = event->time;
    writer->generation_events++;
    writer->is_excerpt = !ends && (writer->is_excerpt || (event->flags & GOTRACE_OPENING));
    return GOTRACE_OK;
}

/* A short cut for the common events, amid a generation and with nothing owed. If it does not hold, it
 * returns false and has changed nothing. */
GT_HOT_INLINE bool emit_as(gotrace_writer *writer, const gotrace_event *given, unsigned type)
{
    gt_thread *thread = given->schema == &gt_v2_rows[type].schema ? actor_of(writer, given) : NULL;
    bool has_target = type == GOTRACE_EV_GO_START || type == GOTRACE_EV_GO_UNBLOCK;
    gotrace_event event;
    event.type = (uint16_t)type;
    event.resolved = given->resolved;
    memcpy(event.args, given->args, sizeof event.args);
    gt_goroutine *actor = thread ? thread->goroutine : NULL;
    if (GT_UNLIKELY(!thread || (has_target && unstated_target(writer, given)) ||
                    gt_model_step(&writer->model, thread, &event, type, GT_ASSIGN_SEQ)))
        return false;
    take_turn(writer, thread);
    writer->time = GT_MAX(writer->time, given->time);
    writer->stream_time = given->time;
    writer->offset = given->offset;
    writer->generation_events++;
    remember(writer, actor, &event, type);
    intern_references(writer, &event, type);
    gt_put_event(writer, thread, type, event.args);
    return true;
}

GT_HOT_INLINE bool emit_plainly(gotrace_writer *writer, const gotrace_event *event)
{
#define EMIT(type) emit_as(writer, event, type)
    switch (event->type) {
        GT_COMMON_CASES(EMIT);
    default:
        return false;
    }
#undef EMIT
}

gotrace_status gotrace_writer_emit(gotrace_writer *writer, const gotrace_event *event)
{
    bool plain = writer->in_generation && !writer->owes_gc_active && !writer->owes_procs &&
                 !writer->model.open_pauses && !gt_writer_is_broken(writer) &&
                 event->time >= writer->stream_time && event->time <= INT64_MAX && !is_full(writer, event);
    return GT_LIKELY(plain && emit_plainly(writer, event)) ? outcome(writer) : emit_carefully(writer, event);
}

gotrace_status gotrace_writer_skip(gotrace_writer *writer, const gotrace_event *event)
{
    if (writer->under_way && !gt_writer_is_broken(writer))
        return refuse(writer, event, "cannot be skipped while a trace is under way");
    gotrace_status status = admit(writer, event);
    if (status == GOTRACE_OK && gt_v2_rows[event->type].section == GT_SECTION_EVENTS) {
        gotrace_event copy = *event;
        gt_thread *thread = actor_of(writer, event);
        status = !thread || absorb(writer, thread, event) ? outcome(writer) : apply(writer, thread, &copy);
    }
    if (status != GOTRACE_OK)
        return status;
    follow_clocks(writer, event);
    writer->stream_time = event->time;
    writer->is_excerpt |= (event->flags & GOTRACE_OPENING) != 0;
    return GOTRACE_OK;
}
