/* Edits of what a text or a stack holds. Each returns how many items there were. */
#ifndef CLI_SYNTH_CONTENTS_H
#define CLI_SYNTH_CONTENTS_H

#include "synth/records.h"

/* NAME_TEXTS. */
size_t contents_name_texts(const struct records *records, struct edit edit);

/* CUT_TEXT and CUT_STACK. The items must reach to one end. */
size_t contents_cut_text(const struct records *records, struct edit edit);
size_t contents_cut_stack(const struct records *records, struct edit edit);

#endif
