/* The second pass: what happens is kept for as long as an instance lasts, and then its story is told. */
#ifndef CLI_EXPLAIN_TELLING_H
#define CLI_EXPLAIN_TELLING_H

#include "explain/story.h"

/* `rank` is the instance's among the slowest. A story may be told twice; the second telling then counts. */
typedef void story_fn(void *context, struct story *story, size_t rank);

/* `reading` has been through the first pass, and keeps its warnings and its failure. Returns false after
 * saying why it cannot. */
bool tell_stories(const struct call *call, struct reading *reading, const struct instances *instances,
                  story_fn *take, void *context);

#endif
