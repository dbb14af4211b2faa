/* All the processes that this one has started, directly or not, as Linux shows them. Other systems show none.
 */
#ifndef CLI_SYNTH_DESCENDANTS_H
#define CLI_SYNTH_DESCENDANTS_H

#include "core/base.h"

/* From now on they stay ours when their parents end, and we get SIGTERM when our own parent does. */
void descendants_adopt(void);

/* The bytes that they hold in memory. */
uint64_t descendants_memory(void);

/* Kills and reaps them all. */
void descendants_end(void);

#endif
