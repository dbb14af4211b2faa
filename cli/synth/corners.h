/* The generator's corners on the command line. */
#ifndef CLI_SYNTH_CORNERS_H
#define CLI_SYNTH_CORNERS_H

#include "core/command.h"
#include "core/text.h"

/* clang-format off */
#define OPTION_AVOID                                                                      \
    {.name = "avoid", .kind = VALUE_TEXT, .placeholder = "A,B", .repeats = true,          \
     .help = "leave out these corners, or all; gen --list-corners names them"}
/* clang-format on */

/* The bits that --avoid names. Returns false after a usage error. */
bool corners_from_option(uint64_t *corners, const struct call *call);

/* Their names, with commas between them. */
void text_corners(struct text *text, uint64_t corners);

/* All, as a table. Returns an exit_status. */
int corners_list(void);

#endif
