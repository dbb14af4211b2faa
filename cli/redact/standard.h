/* Which texts in a trace are Go's own. Whatever is in doubt is not. */
#ifndef CLI_REDACT_STANDARD_H
#define CLI_REDACT_STANDARD_H

#include "core/text.h"

#include <gotrace/event.h>

/* The standard library that a trace's program was built with. */
struct library {
    unsigned release; /* The latest Go that may have written the trace. */
    bool has_root;
    struct text root; /* What comes before a package in its files' paths. With -trimpath, nothing. */
};

/* Look for the root in these events' stacks, unless it is known. Until it is, no frame is standard. */
void library_find_root(struct library *library, const gotrace_event *events, size_t count);

/* If both the function and the file of a frame lie in the library, the file's path from the root; otherwise
 * nothing. */
gotrace_text library_file(const struct library *library, const gotrace_frame *frame);

/* Add the name of such a frame's function to `name`, with "..." for any type arguments. Returns false if
 * the rest may still name code from outside the library. */
bool library_function(struct text *name, gotrace_text function);

/* By its name alone, which a program could imitate: good enough to choose a line to show, not to hide one. */
bool seems_standard(gotrace_text function);

/* The same text, for good, if the runtime gives it as a reason or a label; otherwise nothing. */
gotrace_text runtime_word(gotrace_text text);

#endif
