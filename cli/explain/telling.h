/* The second pass: what happens is kept for as long as an instance lasts, and then its story is told. */
#ifndef CLI_EXPLAIN_TELLING_H
#define CLI_EXPLAIN_TELLING_H

#include "explain/story.h"

/* `rank` is the instance's among the slowest. A story may be told twice; the second telling then counts. */
typedef void story_fn(void *context, struct story *story, size_t rank);

/* Makes both passes over a reading that has not begun, which keeps its warnings and its failure. The caller
 * frees `instances`, which are known before the first story. Returns false after saying why it cannot. */
bool tell_stories(struct instances *instances, const struct call *call, struct reading *reading,
                  const struct selector *selector, story_fn *take, void *context);

#endif
