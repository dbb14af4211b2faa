/* A file that is written beside its target, and then renamed. Until it is kept, a signal or an exit removes
 * it and leaves the target as it was. Call these only while no other thread runs. */
#ifndef CLI_REPLACEMENT_H
#define CLI_REPLACEMENT_H

#include "core/base.h"

#include <signal.h>
#include <sys/stat.h>

struct replacement;

/* Set up the signals. A file that outgrows its limit then fails to be written, and ends no program. */
void replacement_catch_signals(void);

/* `old` is the file at `path`, or NULL; the new one has no permission beyond `most`. Returns 0 and a
 * descriptor, which the caller closes before it places or closes the replacement; or an errno value. */
int replacement_open(struct replacement **replacement, int *fd, const char *path, const struct stat *old,
                     mode_t most);

/* Until it is placed. */
const char *replacement_path(const struct replacement *replacement);

/* Whether they have the same target. */
bool replacements_collide(const struct replacement *one, const struct replacement *other);

/* Take the target's place, but hold on to the old file, so that this can be undone. Returns 0, or an errno
 * value. */
int replacement_place(struct replacement *replacement);

/* Take the target's place for good, or else undo all; then free it. Close the newest first. Returns 0, or an
 * errno value. */
int replacement_close(struct replacement *replacement, bool keep);

/* Make every signal wait. Returns the mask to go back to. */
sigset_t hold_all_signals(void);

#endif
