/* --slower-than. How long a task or region takes is known only at its end, so this is a pass of its own. */
#ifndef CLI_PROFILE_SLOW_H
#define CLI_PROFILE_SLOW_H

#include "core/reading.h"
#include "core/text.h"
#include "profile/scope.h"

/* Narrow the scope to the instances that took longer than `limit`, and rewind the reading. They are its
 * tasks, or else its regions; if it names neither, all of the trace's tasks, or else regions. Tells `note`
 * how many they are. Returns false after saying why. */
bool keep_slow_instances(struct scope *scope, struct reading *reading, uint64_t limit, struct text *note);

#endif
