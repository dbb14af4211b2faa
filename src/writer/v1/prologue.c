/* The list of goroutines that are older than the trace. v1 opens with it, but a stream may reveal them for as
 * long as its first generation lasts.
 *
 * Only the batches of one proc have to be in order in the file. So the first proc to start hosts the list,
 * and its batches wait for that. If they grow too many, the list goes to a spare proc at the file's end. */
#include "writer/v1/state.h"

void gt_v1_list(gotrace_writer *writer, const gt_goroutine *in_model)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_goroutine *goroutine = gt_v1_add_goroutine(writer, in_model->node.id);
    gt_v1_listing *listing =
        goroutine ? gt_arena_take(&writer->memory, &v1->listings, sizeof *listing) : NULL;
    if (!listing)
        return;
    if (in_model->status == GOTRACE_GOROUTINE_WAITING || in_model->status == GOTRACE_GOROUTINE_SYSCALL) {
        goroutine->status = in_model->status;
        goroutine->seq++;
    }
    goroutine->listing = listing;
    goroutine->owes_ranges = in_model->assisting || in_model->pauses;
    const gotrace_stack *entry = gt_kept_stack(in_model);
    *listing =
        (gt_v1_listing){NULL, goroutine->id, entry ? gt_v1_entry(writer, entry) : 0, goroutine->status};
    *(v1->last_listing ? &v1->last_listing->next : &v1->first_listing) = listing;
    v1->last_listing = listing;
    v1->listing_count++;
}

static void write_held(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1;
    const uint8_t *held = v1->held.data;
    for (size_t done = 0; done < v1->held.size; done += GT_V1_MAX_BATCH)
        gt_output(writer, held + done, GT_MIN(v1->held.size - done, GT_V1_MAX_BATCH));
    writer->pending -= v1->held.size;
    gt_vector_free(&writer->memory, &v1->held);
    v1->host = NULL;
}

void gt_v1_put_prologue(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_proc batch = {.id = v1->host ? v1->host->id : gt_v1_spare_proc_id(writer)};
    uint64_t seq = 0;
#define PUT(form, ...)                                                                                       \
    gt_v1_put_at(writer, &batch, form, (const uint64_t[GOTRACE_MAX_ARGS]){0, __VA_ARGS__}, v1->start_time,   \
                 ++seq)
    for (const gt_v1_listing *listing = v1->first_listing; listing; listing = listing->next) {
        PUT(GT_V1_FORM(writer, GO_CREATE), listing->id,
            listing->entry ? listing->entry : gt_v1_entry(writer, NULL));
        if (listing->status != GOTRACE_GOROUTINE_RUNNABLE)
            PUT(listing->status == GOTRACE_GOROUTINE_WAITING ? &v1->forms.waiting : &v1->forms.in_syscall,
                listing->id);
    }
    /* A prologue ends where its proc starts. */
    if (!v1->host && v1->first_listing) {
        PUT(GT_V1_FORM(writer, PROC_START), GT_FIRST_SPARE_ID);
        PUT(GT_V1_FORM(writer, PROC_STOP), 0);
    }
#undef PUT
    gt_v1_close_batch(writer, &batch);
    write_held(writer);
    v1->has_prologue = true;
    v1->listing_count = 0;
}

void gt_v1_release_host(gotrace_writer *writer, bool may_reveal)
{
    if (may_reveal) {
        write_held(writer);
        return;
    }
    gt_v1_put_prologue(writer);
    gt_model_next_generation(&writer->model);
}
