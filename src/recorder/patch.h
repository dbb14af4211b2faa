/* Writes into a generation what the lenient reader made of its regions and missing ids, so that Go's tools
 * accept it too.
 *
 * Ticks, ids and sequence numbers stay. So a patched generation fits between its untouched neighbours, and
 * its events keep the times that the reports give. */
#ifndef GT_PATCH_H
#define GT_PATCH_H

#include "recorder/window.h"

#include <gotrace/encoder.h>
#include <gotrace/reader.h>

/* What the reader has delivered of one generation's regions. Offsets count from the generation's start. */
typedef struct {
    gt_memory *memory;
    gt_vector ends;       /* a bit for each end that was delivered */
    gt_map crossing_ends; /* by offset */
    gt_map names;         /* of the invented events, by hash */
    gt_arena arena;
} gt_patch_notes;

/* A generation to patch. */
typedef struct {
    gt_window_cursor cursor; /* over all of it */
    gt_patch_notes *notes;
    const gotrace_reader *reader; /* which has just read it */
    bool lacks_ids;
    gt_vector bytes; /* the result, which is the caller's to free */
    unsigned version;
    gotrace_builder *builder; /* while it is made */
    gotrace_encoder *encoder; /* in the memory that follows the builder */
} gt_patch;

/* These two return false if memory is refused. `origin` is the reader's offset of the generation. */
bool gt_patch_notes_begin(gt_patch_notes *notes, uint64_t generation_size);
bool gt_patch_notes_take(gt_patch_notes *notes, const gotrace_event *events, size_t count, uint64_t origin);

/* After false, the cause is the failure of the notes' memory. */
bool gt_patch_make(gt_patch *patch);

#endif
