/* Makes a record that is split between chunks look whole, copying nothing else. */
#include "decoder/state.h"

#include <string.h>

/* Copying a little more than is needed spares most records a second try. */
#define TOP_UP 64
#define LEAST_PULL_SIZE 1024

static size_t top_up(gt_input *input, size_t wanted)
{
    size_t have = input->carry_top - input->carry_start;
    size_t copied = input->carry_top - input->carry_end;
    size_t available = input->at ? (size_t)(input->end - input->at) - copied : 0;
    size_t more = wanted > have ? GT_MIN(wanted - have, available) : 0;
    if (more > input->carry_capacity - input->carry_top) {
        memmove(input->carry, input->carry + input->carry_start, have);
        input->carry_end -= input->carry_start;
        input->carry_top = have;
        input->carry_start = 0;
        more = GT_MIN(more, input->carry_capacity - have);
    }
    if (more)
        memcpy(input->carry + input->carry_top, input->at + copied, more);
    input->carry_top += more;
    return have + more;
}

size_t gt_input_peek(gt_input *input, size_t needed, const uint8_t **bytes)
{
    if (input->carry_start == input->carry_end) {
        *bytes = input->at;
        return input->at ? (size_t)(input->end - input->at) : 0;
    }
    size_t size = top_up(input, needed + TOP_UP);
    *bytes = input->carry + input->carry_start;
    return size;
}

void gt_input_consume(gt_input *input, size_t size)
{
    size_t carried = input->carry_end - input->carry_start;
    if (size < carried) {
        input->carry_start += size;
        return;
    }
    if (size > carried)
        input->at += size - carried;
    input->carry_start = input->carry_end = input->carry_top = 0;
}

gotrace_status gt_input_extend(gt_input *input, gt_failure *failure)
{
    top_up(input, input->carry_capacity);
    input->carry_end = input->carry_top;
    input->at = input->end = NULL;
    if (input->finished)
        return GOTRACE_END;
    if (input->source.kind == GT_SOURCE_NONE)
        return GOTRACE_NEED_INPUT;
    size_t size;
    size_t capacity = input->source.kind == GT_SOURCE_MEMORY ? SIZE_MAX : input->pull_size;
    input->pull_size = GT_MIN(4 * input->pull_size, GT_PULL_SIZE);
    int problem = gt_source_borrow(&input->source, input->pull_buffer, capacity, &input->at, &size);
    input->end = input->at + size;
    if (problem)
        return gt_fail_io(failure, problem, input->source.position, "read the trace");
    input->finished = size == 0;
    return GOTRACE_OK;
}

bool gt_input_jump(gt_input *input, uint64_t offset)
{
    /* What comes next is likely a header and another jump. The byte before shows that nothing is missing. */
    size_t size = LEAST_PULL_SIZE;
    uint8_t ahead[LEAST_PULL_SIZE];
    if (offset < input->source.position + LEAST_PULL_SIZE ||
        gt_source_read_at(&input->source, offset - 1, ahead, &size) != 0 || size == 0)
        return false;
    input->at = (const uint8_t *)memcpy(input->pull_buffer, ahead, size) + 1;
    input->end = input->pull_buffer + size;
    input->carry_start = input->carry_end = input->carry_top = 0;
    input->source.position = offset - 1 + size;
    input->pull_size = LEAST_PULL_SIZE;
    return true;
}

bool gt_input_put_back(gt_input *input, const uint8_t *bytes, size_t size)
{
    size_t carried = input->carry_end - input->carry_start;
    if (size > input->carry_capacity - carried)
        return false;
    memmove(input->carry + size, input->carry + input->carry_start, carried);
    memcpy(input->carry, bytes, size);
    input->carry_start = 0;
    input->carry_end = input->carry_top = size + carried;
    return true;
}
