/* The strings and stacks that a generation's ids stand for. Id 0 is the empty one of each. */
#ifndef GT_TABLES_H
#define GT_TABLES_H

#include "generation/id_table.h"
#include "versions/versions.h"

typedef struct {
    gotrace_text text; /* first */
    uint64_t hash;
} gt_string;

/* A Stack record, whose frames are decoded when someone wants them. */
typedef struct gt_stack {
    struct gt_stack *next;
    uint64_t offset;
    const gotrace_schema *schema;
    const uint8_t *data;
    uint32_t data_size;
    uint32_t frame_count;
} gt_stack;

typedef struct {
    gt_id_table strings, stacks;
    gt_stack *first_stack, *last_stack;
    gt_string no_string;
    gt_stack no_stack;
    gt_map first_frames; /* by address; empty unless a frame's name is missing */
    struct {
        uint64_t count;
        uint64_t id, offset; /* of the first */
    } missing_names;
    gt_arena entries;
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

static inline const gt_string *gt_find_string(const gt_tables *tables, uint64_t id)
{
    return gt_id_table_find(&tables->strings, id);
}

static inline const gt_stack *gt_find_stack(const gt_tables *tables, uint64_t id)
{
    return gt_id_table_find(&tables->stacks, id);
}

/* Whether no id among an event's arguments is missing. */
GT_HOT_INLINE bool gt_tables_have(const gt_tables *tables, gt_signature signature, const uint64_t *args)
{
    return (!signature.texts[0] || gt_id_table_has(&tables->strings, args[signature.texts[0]])) &&
           (!signature.texts[1] || gt_id_table_has(&tables->strings, args[signature.texts[1]])) &&
           (!signature.stacks[0] || gt_id_table_has(&tables->stacks, args[signature.stacks[0]])) &&
           (!signature.stacks[1] || gt_id_table_has(&tables->stacks, args[signature.stacks[1]]));
}

/* The first text of such an event, if it has one. */
GT_HOT_INLINE const gotrace_text *gt_first_text(const gt_tables *tables, gt_signature signature,
                                                const uint64_t *args)
{
    return signature.texts[0] ? (const gotrace_text *)gt_find_string(tables, args[signature.texts[0]]) : NULL;
}

/* Decodes a stack into room for its frames. A name that is missing reads as empty. */
gotrace_stack gt_tables_decode_stack(const gt_tables *tables, const gt_stack *stack, gotrace_frame *frames);

#endif
