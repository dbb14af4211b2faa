/* Stand-ins for texts and addresses. They are numbered as they come, so they say nothing of what they hide.
 */
#ifndef CLI_REDACT_STAND_INS_H
#define CLI_REDACT_STAND_INS_H

#include "core/text.h"
#include "profile/table.h"
#include "redact/uses.h"

#include <gotrace/event.h>

/* A zeroed one is empty. Once in use it must not move. */
struct stand_ins {
    struct table texts;
    char **names; /* One for each text. */
    struct table frames;
    struct table frame_texts;
    uint64_t held; /* About how many bytes all this takes. */
};

/* Such as "task-3", after the text's first use. It lasts as long as the stand-ins. */
gotrace_text stand_in_for_text(struct stand_ins *stand_ins, gotrace_text text, enum use use);

/* Frames that differ in anything get different addresses. */
uint64_t stand_in_for_address(struct stand_ins *stand_ins, const gotrace_frame *frame);

/* The members "texts" and "frames" of a JSON object. */
void stand_ins_print(const struct stand_ins *stand_ins, struct text *out);

void stand_ins_free(struct stand_ins *stand_ins);

#endif
