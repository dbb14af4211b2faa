/* What the generator of traces asks of a writer, beyond the public API. */
#ifndef GT_WRITER_H
#define GT_WRITER_H

#include <gotrace/writer.h>

#include "model/model.h"

/* For a stream that ties only events whose order does not matter: their times are written as they are. */
void gt_writer_keep_ties(gotrace_writer *writer);
/* The scheduler, as the events so far have left it. */
const gt_model *gt_writer_model(const gotrace_writer *writer);

#endif
