/* Records into the batches of procs, and batches into the output. */
#include "writer/v1/state.h"

/* An index into args that always finds 0. */
#define NO_ARG (GOTRACE_MAX_ARGS - 1)

/* Forms */

static const gt_row *row_in_last_format(const gt_row *row)
{
    const gt_row *last = row;
    for (const gt_row *other = gt_v1_rows; other < gt_v1_rows + gt_v1_row_count; other++)
        if (other->schema.wire_type == row->schema.wire_type && other->last_version > last->last_version)
            last = other;
    return last;
}

static gt_v1_form form_of(const gt_format *format, const gt_row *row, const gt_row *last)
{
    gt_v1_form form = {row, gt_row_first_byte(format, row),
                       .is_as_in_last = row->schema.arg_count == last->schema.arg_count};
    for (uint8_t i = 0; i < row->schema.arg_count; i++) {
        gotrace_field field = (gotrace_field)row->schema.fields[i].field;
        int source = gt_row_find(last, field == GOTRACE_FIELD_PC ? GOTRACE_FIELD_TARGET_STACK : field);
        form.sources[i] = source >= 0 ? (uint8_t)source : NO_ARG;
        form.is_as_in_last &= source == i;
    }
    return form;
}

static void add_reason(gt_v1_reason *reasons, gt_v1_form form)
{
    gotrace_text text = gt_row_implied_text(form.row, NULL);
    *gt_v1_find_reason(reasons, text) = (gt_v1_reason){text, form};
}

void gt_v1_forms_init(gt_v1_forms *forms, const gt_format *format)
{
    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));) {
        const gt_v1_form form = form_of(format, row, row_in_last_format(row));
        const unsigned type = row->schema.type;
        if (!forms->of_type[type].row)
            forms->of_type[type] = form;
        if (type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK)
            add_reason(type == GOTRACE_EV_GO_STOP ? forms->stops : forms->blocks, form);
        else if (type == GOTRACE_EV_GO_STATUS)
            *(row->implied_number == GOTRACE_GOROUTINE_WAITING ? &forms->waiting : &forms->in_syscall) = form;
        else if (gt_row_find(row, GOTRACE_FIELD_LABEL) >= 0)
            forms->labelled_start = form;
        else if (type < GT_COUNT(forms->local) && row != forms->of_type[type].row)
            forms->local[type] = form_of(format, row, forms->of_type[type].row);
    }
    forms->of_type[GOTRACE_EV_USER_REGION_END] = forms->of_type[GOTRACE_EV_USER_REGION_BEGIN];
    const gotrace_text final = {GT_V1_FINAL_REASON, sizeof GT_V1_FINAL_REASON - 1};
    forms->final_block = &gt_v1_find_reason(forms->blocks, final)->form;
}

/* Batches */

static void append(gotrace_writer *writer, gt_v1_proc *proc, const gt_draft *draft)
{
    uint8_t *start = gt_vector_reserve(&writer->memory, &proc->bytes, GT_MOST_HEAD_SIZE + draft->frames_size);
    if (!start)
        return;
    size_t size = (size_t)(gt_draft_put(start, writer->format, draft) - start);
    proc->last_record = proc->bytes.size;
    proc->bytes.size += size;
    writer->pending += size;
}

static void append_bytes(gotrace_writer *writer, gt_vector *vector, const void *data, size_t size)
{
    void *room = size ? gt_vector_append(&writer->memory, vector, size) : NULL;
    if (room) {
        memcpy(room, data, size);
        writer->pending += size;
    }
}

static void write_out(gotrace_writer *writer, gt_v1_proc *proc)
{
    gt_v1_writer *v1 = writer->v1;
    if (proc == v1->host)
        append_bytes(writer, &v1->held, proc->bytes.data, proc->bytes.size);
    else
        gt_output(writer, proc->bytes.data, proc->bytes.size);
    writer->pending -= proc->bytes.size;
    proc->bytes.size = proc->limit = 0;
    gt_forget_stale_stacks(&writer->interned);
}

void gt_v1_close_batch(gotrace_writer *writer, gt_v1_proc *proc)
{
    write_out(writer, proc);
    gt_vector_free(&writer->memory, &proc->bytes);
}

static void set_field(gt_draft *draft, gotrace_field field, uint64_t value)
{
    int index = gt_row_find(draft->row, field);
    if (index >= 0)
        draft->args[index] = value;
}

static void begin_batch(gotrace_writer *writer, gt_v1_proc *proc, uint64_t time, uint64_t seq)
{
    gt_draft batch = {.row = GT_V1_FORM(writer, EVENT_BATCH)->row};
    set_field(&batch, GOTRACE_FIELD_PROC, proc->id);
    set_field(&batch, GOTRACE_FIELD_TICKS, proc->time = time);
    set_field(&batch, GOTRACE_FIELD_SEQ, proc->seq = seq);
    append(writer, proc, &batch);
}

static gt_draft draft_of(const gt_v1_form *form, const uint64_t *args)
{
    gt_draft draft = {.row = form->row};
    for (size_t i = 0; i < form->row->schema.arg_count; i++)
        draft.args[i] = args[form->sources[i]];
    return draft;
}

void gt_v1_put_at(gotrace_writer *writer, gt_v1_proc *proc, const gt_v1_form *form, const uint64_t *args,
                  uint64_t time, uint64_t seq)
{
    const size_t batch_size = writer->v1->batch_size;
    if (proc->bytes.size >= batch_size)
        write_out(writer, proc);
    if (proc->bytes.size == 0)
        begin_batch(writer, proc, time, seq);
    gt_draft draft = draft_of(form, args);
    if (writer->format->global_sequence)
        draft.args[0] = seq - proc->seq;
    draft.args[writer->format->dt_index] = time - proc->time;
    proc->time = time;
    proc->seq = seq;
    append(writer, proc, &draft);
    if (proc->bytes.capacity >= GT_MOST_HEAD_SIZE)
        proc->limit = GT_MIN(proc->bytes.capacity - GT_MOST_HEAD_SIZE, batch_size);
}

void gt_v1_replace_last(gotrace_writer *writer, gt_v1_proc *proc, const gt_v1_form *form,
                        const uint64_t *args)
{
    gt_draft draft = draft_of(form, args);
    const uint8_t *bytes = proc->bytes.data;
    const uint8_t *dt = bytes + proc->last_record + 1;
    (void)gt_varint_get(&dt, bytes + proc->bytes.size, draft.args);
    writer->pending -= proc->bytes.size - proc->last_record;
    proc->bytes.size = proc->last_record;
    append(writer, proc, &draft);
}

void gt_v1_put_text(gotrace_writer *writer, gt_v1_proc *proc, gotrace_text value)
{
    uint8_t length[GT_VARINT_MAX];
    if (GT_UNLIKELY(value.size > GT_V1_MAX_TEXT))
        value = gt_shorten_text(writer, value, false);
    append_bytes(writer, &proc->bytes, length, (size_t)(gt_varint_put(length, value.size) - length));
    append_bytes(writer, &proc->bytes, value.data, value.size);
}

/* Tables */

static void put_table(gotrace_writer *writer, gt_v1_proc *batch, const gt_map *table, const gt_row *row)
{
    GT_EACH (const gt_entry, entry, table) {
        const bool is_stack = row->layout == GT_LAYOUT_STACK;
        const gt_draft draft = {.row = row,
                                .args = {entry->id, entry->frames},
                                .data = (const uint8_t *)entry->bytes.data,
                                .data_size = entry->bytes.size,
                                .frames_size = is_stack ? entry->bytes.size : 0,
                                .origin = &row->schema,
                                .padded = writer->habits & GT_HABIT_PADDED_STACKS};
        append(writer, batch, &draft);
        if (!is_stack)
            gt_v1_put_text(writer, batch, entry->bytes);
        if (batch->bytes.size >= writer->v1->batch_size)
            write_out(writer, batch);
    }
}

/* In the order and the batch that Go 1.21 gives them. */
void gt_v1_put_tables(gotrace_writer *writer)
{
    gt_v1_proc batch = {0};
    begin_batch(writer, &batch, writer->time, writer->v1->seq);
    append(writer, &batch,
           &(gt_draft){.row = GT_V1_FORM(writer, FREQUENCY)->row, .args = {GT_NS_PER_SECOND}});
    if (writer->v1->timer)
        append(writer, &batch,
               &(gt_draft){.row = GT_V1_FORM(writer, TIMER_GOROUTINE)->row, .args = {writer->v1->timer}});
    put_table(writer, &batch, &writer->interned.strings, GT_V1_FORM(writer, STRING)->row);
    put_table(writer, &batch, &writer->interned.stacks, GT_V1_FORM(writer, STACK)->row);
    gt_v1_close_batch(writer, &batch);
}
