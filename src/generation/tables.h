/* The strings and stacks that a generation's ids stand for. Id 0 is the empty one of each. */
#ifndef GT_TABLES_H
#define GT_TABLES_H

#include "common/map.h"
#include "versions/versions.h"

typedef struct {
    gt_node node;
    gotrace_text text;
    uint64_t hash;
} gt_string;

/* A Stack record, whose frames are decoded when someone wants them. */
typedef struct {
    gt_node node;
    uint64_t offset;
    const gotrace_schema *schema;
    const uint8_t *data;
    uint32_t data_size;
    uint32_t frame_count;
} gt_stack;

/* A string that frames refer to, and that is not defined. */
typedef struct {
    gt_node node;
    uint64_t uses;
    uint64_t offset; /* of the first */
} gt_missing_name;

typedef struct {
    gt_map strings, stacks;
    uint64_t string_gap, stack_gap; /* The runtime counts ids up, and none below these is missing. */
    gt_map first_frames;            /* by address; empty unless a frame's name is missing */
    gt_map missing_names;
    gt_memory *memory;
} gt_tables;

/* Makes them empty. They are all zeros, or those of the generation before. */
bool gt_tables_begin(gt_tables *tables, gt_memory *memory);
/* Takes a String or Stack record, whose bytes must last as long as the tables. One whose id is taken is left
 * out, with the cause in `refusal`. */
bool gt_tables_define(gt_tables *tables, const gotrace_event *record, const gt_format *format,
                      gt_failure *refusal);
/* Checks the names in the frames, once all strings are in. */
bool gt_tables_close(gt_tables *tables);

/* These return NULL for an id that is missing. */
GT_PURE const gt_string *gt_find_string(const gt_tables *tables, uint64_t id);
GT_PURE const gt_stack *gt_find_stack(const gt_tables *tables, uint64_t id);

GT_HOT_INLINE bool gt_has_id(const gt_tables *tables, bool of_stack, uint64_t id)
{
    return of_stack ? GT_LIKELY(id < tables->stack_gap) || gt_find_stack(tables, id)
                    : GT_LIKELY(id < tables->string_gap) || gt_find_string(tables, id);
}

/* Whether no id among an event's arguments is missing. */
GT_HOT_INLINE bool gt_tables_have(const gt_tables *tables, gt_signature signature, const uint64_t *args)
{
    return (!signature.texts[0] || gt_has_id(tables, false, args[signature.texts[0]])) &&
           (!signature.texts[1] || gt_has_id(tables, false, args[signature.texts[1]])) &&
           (!signature.stacks[0] || gt_has_id(tables, true, args[signature.stacks[0]])) &&
           (!signature.stacks[1] || gt_has_id(tables, true, args[signature.stacks[1]]));
}

/* The first text of such an event, if it has one. */
GT_HOT_INLINE const gotrace_text *gt_first_text(const gt_tables *tables, gt_signature signature,
                                                const uint64_t *args)
{
    return signature.texts[0] ? &gt_find_string(tables, args[signature.texts[0]])->text : NULL;
}

/* Decodes a stack into room for its frames. A name that is missing reads as empty. */
gotrace_stack gt_tables_decode_stack(const gt_tables *tables, const gt_stack *stack, gotrace_frame *frames);
/* The stack's own or, if the caller has built or changed it, the one that it would have from here. */
uint64_t gt_stack_digest(const gotrace_stack *stack);

#endif
