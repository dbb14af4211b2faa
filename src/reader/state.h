/* The reader: its parts, wired together. A generation is loaded (generation/loader.h, v1/index.h), its
 * streams are merged (order.h, v1/order.h), and each event goes through the model into the queue (deliver.h).
 * At a fault they ask the policy (policy.h). */
#ifndef GT_READER_STATE_H
#define GT_READER_STATE_H

#include "generation/index.h"
#include "reader/order.h"
#include "reader/repair/repair.h"
#include "reader/v1/order.h"

struct gotrace_reader {
    gt_delivery delivery;
    gt_order order;
    gt_streams streams;
    gt_inventor inventor;
    gt_generation generation;
    gt_loader loader;
    gt_v1_index v1_index;
    gt_v1_order v1_order;
    gt_policy policy;
    gt_index index;

    enum { GT_STARTING, GT_BETWEEN_GENERATIONS, GT_LOADING, GT_ORDERING, GT_ENDED } stage;
    uint64_t start;     /* the offset of the generation that it began at; 0 for the first */
    uint64_t delivered; /* bytes in finished generations */

    gotrace_reader_options options;
    gotrace_decoder *decoder;
    gt_context context;
};

/* Forgets all that was read, and any failure, to begin at `start`. The decoder and the index stay. */
void gt_reader_restart(gotrace_reader *reader, uint64_t start);
/* Empties the queue and fills it again. */
gotrace_status gt_reader_refill(gotrace_reader *reader);

#endif
