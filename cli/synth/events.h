/* Edits of a valid trace's ordered events, on their way from the reader to the writer. */
#ifndef CLI_SYNTH_EVENTS_H
#define CLI_SYNTH_EVENTS_H

#include "synth/edit.h"

/* Gives the events that stay to the editor's writer. */
void events_edit(const struct editor *editor, gotrace_text trace, struct edit edit);

#endif
