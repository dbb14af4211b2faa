#include "generation/loader.h"

#include <string.h>

/* Below this a batch costs less to copy than to come back for. */
#define LEAST_LEFT_IN_SOURCE 2048

gotrace_status gt_loader_read_header(gt_loader *loader)
{
    gotrace_status status = GOTRACE_OK;
    if (loader->stage == GT_NEEDS_HEADER)
        status = gotrace_decoder_next(loader->decoder, &loader->batch.header);
    if (status == GOTRACE_OK)
        loader->stage = GT_HAS_HEADER;
    return status;
}

bool gt_loader_accept_header(gt_loader *loader)
{
    gt_generation *generation = loader->generation;
    gt_context *context = generation->context;
    gt_payload *batch = &loader->batch;
    gotrace_event *header = &batch->header;
    uint64_t size = gt_event_number(header, GOTRACE_FIELD_SIZE);
    context->offset = header->offset;
    *batch = (gt_payload){*header, gotrace_decoder_offset(loader->decoder), (size_t)size, NULL, 0};
    gt_outline_extend(&generation->outline, header, batch->offset + size);
    loader->stage = header->type == GOTRACE_EV_EVENT_BATCH ? GT_IN_PAYLOAD : GT_NEEDS_HEADER;
    header->data = header->data_size
                       ? gt_arena_copy(&context->memory, &generation->memory, header->data, header->data_size)
                       : NULL;
    return !gt_has_failed(context) &&
           gt_generation_add_record(generation, header, batch->offset - header->offset, &context->failure);
}

gotrace_status gt_loader_copy_payload(gt_loader *loader)
{
    gt_payload *batch = &loader->batch;
    if (!batch->bytes &&
        !(batch->bytes = gt_generation_take(loader->generation, batch->claimed_size + GT_RUN_MARGIN)))
        return loader->generation->context->failure.error.status;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    for (; (status = gt_decoder_take_payload(loader->decoder, &bytes, &size)) == GOTRACE_OK;
         batch->size += size)
        memcpy(batch->bytes + batch->size, bytes, size);
    memset(batch->bytes + batch->size, 0, GT_RUN_MARGIN);
    return status;
}

void gt_loader_end_batch(gt_loader *loader, gt_section section)
{
    gt_generation *generation = loader->generation;
    loader->stage = GT_NEEDS_HEADER;
    generation->outline.end = loader->batch.offset + loader->batch.size;
    gt_outline_add_section(&generation->outline, section);
    if (section == GT_SECTION_STACKS)
        generation->stack_table_ticks = GT_MAX(generation->stack_table_ticks, loader->batch.header.ticks);
}

gt_record_cursor gt_loader_records(const gt_loader *loader)
{
    const gt_payload *batch = &loader->batch;
    return (gt_record_cursor){
        gt_decoder_grammar(loader->decoder), batch->bytes, batch->size, batch->offset,
        .place = {.ticks = batch->header.ticks, .thread = batch->header.thread, .proc = GOTRACE_NONE}};
}

bool gt_next_record(gt_record_cursor *cursor)
{
    cursor->record_size = cursor->size - cursor->at;
    cursor->place.offset = cursor->offset + cursor->at;
    if (cursor->record_size == 0 ||
        gt_batch_record_parse(cursor->grammar, &cursor->section, &cursor->place, cursor->bytes + cursor->at,
                              &cursor->record_size, &cursor->record, &cursor->fault) != GOTRACE_OK)
        return false;
    cursor->at += cursor->record_size;
    return true;
}

/* A thread's events are not looked at before their turn. */
static void add_batch(gt_loader *loader, gt_section section)
{
    const gt_payload *batch = &loader->batch;
    gt_failure *failure = &loader->generation->context->failure;
    gt_loader_end_batch(loader, section);
    if (section == GT_SECTION_EVENTS) {
        gt_segment all = {.bytes = batch->bytes,
                          .offset = batch->offset,
                          .size = batch->size,
                          .ticks = batch->header.ticks};
        gt_generation_add_segment(loader->generation, batch->header.thread, all);
        return;
    }
    gt_record_cursor cursor = gt_loader_records(loader);
    while (gt_next_record(&cursor))
        if (!gt_generation_add_record(loader->generation, &cursor.record, cursor.record_size, failure))
            return;
    if (cursor.fault.error.status)
        gt_fail_as(failure, &cursor.fault.error);
}

static gotrace_status take_payload(gt_loader *loader)
{
    const gt_grammar *grammar = gt_decoder_grammar(loader->decoder);
    gt_payload *batch = &loader->batch;
    const uint8_t *first;
    size_t size;
    gotrace_status status = GOTRACE_END;
    if (loader->leaves_events_in_source && batch->claimed_size >= LEAST_LEFT_IN_SOURCE)
        status = gt_decoder_peek(loader->decoder, 1, &first, &size);
    if (status == GOTRACE_OK && gt_batch_section(grammar, *first) == GT_SECTION_EVENTS) {
        status = gt_decoder_skip_payload(loader->decoder);
        batch->size = batch->claimed_size;
    } else if (status >= 0) {
        status = gt_loader_copy_payload(loader);
    }
    if (status != GOTRACE_END)
        return status;
    add_batch(loader,
              batch->bytes && batch->size ? gt_batch_section(grammar, *batch->bytes) : GT_SECTION_EVENTS);
    return GOTRACE_OK;
}

/* A generation that is whole is delivered before the fault that follows it. */
static gotrace_status meet_fault(gt_loader *loader, const gotrace_error *fault)
{
    const gt_generation *generation = loader->generation;
    if (!gt_outline_may_end(&generation->outline, generation->format))
        return gt_fail_as(&generation->context->failure, fault);
    gt_fail_as(&loader->postponed, fault);
    return GOTRACE_OK;
}

gotrace_status gt_load_generation(gt_loader *loader)
{
    gt_generation *generation = loader->generation;
    gt_context *context = generation->context;
    if (loader->postponed.error.status)
        return gt_fail_as(&context->failure, &loader->postponed.error);
    while (!generation->outline.has_end_marker) {
        gotrace_status status = loader->stage == GT_IN_PAYLOAD ? take_payload(loader) : GOTRACE_OK;
        if (gt_has_failed(context))
            return context->failure.error.status;
        if (status == GOTRACE_OK)
            status = gt_loader_read_header(loader);
        if (status != GOTRACE_OK)
            return status > 0 ? status : meet_fault(loader, gotrace_decoder_error(loader->decoder));
        gt_failure fault;
        gt_boundary boundary =
            gt_find_boundary(&generation->outline, generation->format, &loader->batch.header, &fault);
        if (boundary == GT_NEXT_BATCH)
            break;
        if (boundary == GT_STRAY_RECORD)
            return meet_fault(loader, &fault.error);
        gt_loader_accept_header(loader);
    }
    return GOTRACE_OK;
}
