/* The second pass: what happens is kept for as long as an instance lasts, and then its story is
 * told. */
#ifndef CLI_EXPLAIN_TELLING_H
#define CLI_EXPLAIN_TELLING_H

#include "explain/instances.h"

/* Prints the stories, first the slowest. `reading` has been through the first pass, and keeps its warnings
 * and its failure. Returns false after saying why it cannot. */
bool tell_stories(struct text *out, const struct call *call, struct reading *reading,
                  const struct instances *instances);

#endif
