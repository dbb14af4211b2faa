/* Records made up at random, valid in their format and otherwise senseless. */
#ifndef GT_RECORDS_H
#define GT_RECORDS_H

#include <gotrace/encoder.h>

#include "synth/corners.h"
#include "synth/rng.h"
#include "versions/versions.h"

/* Makes up a text, which is static or in `room`. Most are short and plain; some are empty, binary, meant to
 * trip a display, or as long as v2 allows. */
gotrace_text gt_random_text(gt_rng *rng, uint64_t corners, char room[GT_V2_MAX_TEXT]);

/* Any row but an experimental one. */
const gt_row *gt_random_row(gt_rng *rng, const gt_format *format);

/* These change `builder->event`, and keep what it points at in the builder. */
void gt_random_record(gt_rng *rng, const gt_format *format, const gt_row *row, gotrace_builder *builder);
/* Gives the event another inline text or other frames. Returns false if it has neither. */
bool gt_random_data(gt_rng *rng, const gt_format *format, gotrace_builder *builder);
/* Leaves alone an argument that is the encoder's to compute. */
void gt_set_argument(gotrace_event *event, size_t index, uint64_t value);

#endif
