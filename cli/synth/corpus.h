/* What gen and mutate share: one trace from a seed, or a folder of them from a run of seeds. */
#ifndef CLI_SYNTH_CORPUS_H
#define CLI_SYNTH_CORPUS_H

#include "core/command.h"
#include "core/output.h"

/* clang-format off */
#define OPTIONS_CORPUS                                                                    \
    {.name = "output", .letter = 'o', .kind = VALUE_FILE, .placeholder = "OUT",           \
     .required = true,                                                                    \
     .help = "the file to write, or - for standard output; with --count, the folder"},    \
    {.name = "seed", .kind = VALUE_NUMBER, .placeholder = "N",                            \
     .help = "the same seed gives the same bytes (default 1)"},                           \
    {.name = "count", .kind = VALUE_NUMBER, .placeholder = "N", .positive = true,         \
     .help = "write N traces, from as many seeds, as OUT/1.VERSION-SEED.trace"}
/* clang-format on */

/* Writes one trace. Returns an exit_status, after saying what failed. */
typedef int corpus_maker(void *context, uint64_t seed, struct output *output);

/* Obeys OPTIONS_CORPUS. Returns an exit_status. */
int corpus_write(const struct call *call, const gotrace_format *format, corpus_maker *make, void *context);

#endif
