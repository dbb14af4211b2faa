/* The reader's events as lines, for people or as JSON. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "core/text.h"

#include <gotrace/event.h>

struct print_style {
    bool json;
    bool stacks;
};

struct printer;

struct printer *printer_create(struct text *out, struct print_style style);
void printer_destroy(struct printer *printer);

/* `time` is shown in place of the event's own. */
void printer_print(struct printer *printer, const gotrace_event *event, uint64_t time);

/* Its function, file and line. */
void render_frame(struct text *text, const gotrace_frame *frame);

/* An array of frames. */
void render_json_stack(struct text *text, const gotrace_stack *stack);

#endif
