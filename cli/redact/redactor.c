#include "redact/redactor.h"

#include "common/hash.h"

/* A redacted stack, in the two forms that nearly every event with that stack can point to. */
struct known_stack {
    gt_node node;
    gotrace_resolved alone;
    gotrace_resolved with_reason; /* The first of the runtime's that came with it. */
};

/* A generation's frames with one address nearly always point to the same names. */
struct known_frame {
    gt_node node;
    gotrace_frame old, redacted;
};

static void *take_memory(struct redactor *redactor, gt_arena *arena, size_t size)
{
    return must_have(gt_arena_take(&redactor->memory.memory, arena, size));
}

/* Frames */

/* As a frame of format 1.5 is, or the name that the writer gives it. */
static bool is_bare_address(const gotrace_frame *frame)
{
    return frame->file.size == 0 &&
           (frame->function.size == 0 ||
            (frame->function.size > 2 && memcmp(frame->function.data, "0x", 2) == 0));
}

static gotrace_text redact_function(struct redactor *redactor, const gotrace_frame *frame, bool is_standard,
                                    gt_arena *arena)
{
    struct text *name = &redactor->name;
    name->size = 0;
    if (is_bare_address(frame))
        return (gotrace_text){0}; /* The writer names it after its new address. */
    if (!is_standard || !library_function(name, frame->function))
        return stand_in_for_text(&redactor->stand_ins, frame->function, USE_FUNCTION);
    if (gt_same_text(text_view(name), frame->function))
        return frame->function;
    return (gotrace_text){memcpy(take_memory(redactor, arena, name->size), name->data, name->size),
                          name->size};
}

static gotrace_frame redact_frame(struct redactor *redactor, const gotrace_frame *frame, gt_arena *arena)
{
    gotrace_frame result = *frame;
    gotrace_text file = library_file(&redactor->library, frame);
    if (!redactor->keeps[KIND_FUNCTIONS]) {
        /* The library's too, since an inlined call has the address of its caller's code. */
        result.pc = frame->pc || frame->function.size ? stand_in_for_address(&redactor->stand_ins, frame) : 0;
        result.function = redact_function(redactor, frame, file.size > 0, arena);
    }
    if (!redactor->keeps[KIND_PATHS]) {
        result.file = file.size > 0 ? file : stand_in_for_text(&redactor->stand_ins, frame->file, USE_FILE);
        result.line = file.size > 0 ? frame->line : 0;
    }
    return result;
}

static bool is_same_view(gotrace_text a, gotrace_text b)
{
    return a.data == b.data && a.size == b.size;
}

/* For a frame whose names last for the generation. */
static gotrace_frame know_frame(struct redactor *redactor, const gotrace_frame *frame)
{
    struct known_frame *known = gt_map_find(&redactor->frames, frame->pc);
    if (known && known->old.line == frame->line && is_same_view(known->old.function, frame->function) &&
        is_same_view(known->old.file, frame->file))
        return known->redacted;
    known =
        known ? known
              : must_have(gt_map_put(&redactor->memory.memory, &redactor->frames, frame->pc, sizeof *known));
    known->old = *frame;
    return known->redacted = redact_frame(redactor, frame, &redactor->generation_memory);
}

static gotrace_stack redact_frames(struct redactor *redactor, const gotrace_stack *stack)
{
    gt_arena *arena = stack->digest ? &redactor->generation_memory : &redactor->block_memory;
    if (stack->count == 0)
        return (gotrace_stack){0};
    gotrace_frame *frames = take_memory(redactor, arena, stack->count * sizeof *frames);
    for (size_t i = 0; i < stack->count; i++)
        frames[i] = stack->digest ? know_frame(redactor, &stack->frames[i])
                                  : redact_frame(redactor, &stack->frames[i], arena);
    /* Equal stacks stay equal, and different ones different, so the digest is as good a key as it was. */
    return (gotrace_stack){frames, stack->count, stack->digest};
}

static bool has_digest(const gotrace_stack *stack)
{
    return stack->digest != 0 || stack->count == 0;
}

static struct known_stack *know_stack(struct redactor *redactor, const gotrace_stack *stack)
{
    struct known_stack *known = gt_map_find(&redactor->stacks, stack->digest);
    if (!known) {
        known =
            must_have(gt_map_put(&redactor->memory.memory, &redactor->stacks, stack->digest, sizeof *known));
        known->alone.stacks[0] = redact_frames(redactor, stack);
        known->with_reason = known->alone;
    }
    return known;
}

/* Format 1.5 never shows a root, and need not be searched again and again. */
static bool has_new_stack(const struct redactor *redactor, const gotrace_event *events, size_t count)
{
    for (const gotrace_event *event = events; event < events + count; event++)
        for (size_t slot = 0; event->resolved && slot < COUNT(event->resolved->stacks); slot++) {
            uint64_t digest = event->resolved->stacks[slot].digest;
            if (digest != 0 && !gt_map_find(&redactor->stacks, digest))
                return true;
        }
    return false;
}

/* Events */

static gotrace_text redact_text(struct redactor *redactor, gotrace_text text, enum use use)
{
    bool is_log = use == USE_KEY || use == USE_VALUE;
    bool stays = text.size == 0 || redactor->keeps[is_log ? KIND_LOGS : KIND_NAMES] ||
                 ((use == USE_REASON || use == USE_LABEL) && runtime_word(text).size > 0);
    return stays ? text : stand_in_for_text(&redactor->stand_ins, text, use);
}

static const gotrace_resolved *redact_each(struct redactor *redactor, const gotrace_resolved *old,
                                           const uint8_t *uses)
{
    gotrace_resolved *new = take_memory(redactor, &redactor->block_memory, sizeof *new);
    for (size_t slot = 0; slot < COUNT(new->texts); slot++) {
        const gotrace_stack *stack = &old->stacks[slot];
        new->texts[slot] = redact_text(redactor, old->texts[slot], uses[slot]);
        new->stacks[slot] =
            has_digest(stack) ? know_stack(redactor, stack)->alone.stacks[0] : redact_frames(redactor, stack);
    }
    return new;
}

static const gotrace_resolved *redact_resolved(struct redactor *redactor, const gotrace_resolved *old,
                                               const uint8_t *uses)
{
    if (old->stacks[1].count > 0 || old->texts[1].size > 0 || !has_digest(&old->stacks[0]))
        return redact_each(redactor, old, uses);
    struct known_stack *known = know_stack(redactor, &old->stacks[0]);
    if (old->texts[0].size == 0)
        return &known->alone;
    if (uses[0] == USE_REASON && known->with_reason.texts[0].size == 0)
        known->with_reason.texts[0] = runtime_word(old->texts[0]);
    return uses[0] == USE_REASON && gt_same_text(known->with_reason.texts[0], old->texts[0])
               ? &known->with_reason
               : redact_each(redactor, old, uses);
}

static void redact_clock(const struct redactor *redactor, gotrace_event *event)
{
    const uint64_t second = 1000000000;
    const uint64_t args[GOTRACE_MAX_ARGS] = {0, event->time, event->time / second, event->time % second};
    if (!redactor->keeps[KIND_CLOCK])
        memcpy(event->args, args, sizeof args);
}

static bool take(struct stage *stage, gotrace_event *events, size_t count)
{
    struct redactor *redactor = (struct redactor *)stage;
    if (!redactor->has_begun) {
        redactor->has_begun = true;
        redactor->first = events[0];
        redactor->shift = redactor->keeps[KIND_CLOCK] ? 0 : events[0].time - REDACTED_START;
    }
    if (!redactor->library.has_root && has_new_stack(redactor, events, count))
        library_find_root(&redactor->library, events, count);
    gt_arena_rewind(&redactor->block_memory);
    const bool ends_generation = events[count - 1].type == GOTRACE_EV_END_OF_GENERATION;
    gotrace_event *kept = events;
    for (gotrace_event *event = events; event < events + count; event++) {
        if (!redactor->passes[event->type])
            continue;
        event->time -= redactor->shift;
        if (event->resolved)
            event->resolved = redact_resolved(redactor, event->resolved, redactor->uses[event->type]);
        else if (event->type == GOTRACE_EV_CLOCK_SNAPSHOT)
            redact_clock(redactor, event);
        if (kept != event)
            *kept = *event;
        kept++;
    }
    redactor->left_out += (size_t)(events + count - kept);
    if (!is_within_limit(redactor->call, redactor->stand_ins.held + redactor->memory.memory.used) ||
        !stage_pass_on(stage, events, (size_t)(kept - events)))
        return false;
    if (ends_generation) {
        gt_map_clear(&redactor->stacks);
        gt_map_clear(&redactor->frames);
        gt_arena_rewind(&redactor->generation_memory);
    }
    return true;
}

/* By the schemas, so that a text or a payload that a later format brings is secret from the start. */
static void study_types(struct redactor *redactor)
{
    const gotrace_schema *schema = NULL;
    for (size_t i = 0; (schema = gotrace_format_schema_at(gotrace_format_find(0), i)); i++) {
        /* An experiment's events have addresses, and its batches the names of types. */
        redactor->passes[schema->type] = schema->type < GOTRACE_EV_SPAN;
        for (size_t at = 0; at < schema->field_count; at++) {
            const gotrace_schema_field *field = &schema->fields[at];
            if (field->storage == GOTRACE_STORAGE_INLINE_TEXT)
                redactor->passes[schema->type] = false;
            else if (field->storage == GOTRACE_STORAGE_STRING_ID)
                redactor->uses[schema->type][field->slot] = (uint8_t)use_of_field(schema->type, field->field);
        }
    }
}

void redactor_init(struct redactor *redactor, const struct call *call, const bool keeps[KIND_COUNT],
                   const gotrace_format *format)
{
    *redactor = (struct redactor){.stage.take = take, .call = call, .library.release = format->last_release};
    memcpy(redactor->keeps, keeps, sizeof redactor->keeps);
    own_memory_init(&redactor->memory);
    study_types(redactor);
}

void redactor_free(struct redactor *redactor)
{
    gt_memory_end(redactor->memory.memory);
    stand_ins_free(&redactor->stand_ins);
    text_free(&redactor->library.root);
    text_free(&redactor->name);
}
