/* The ways to write a finished profile. Each appends the whole file, uncompressed, to `out`. */
#ifndef CLI_PROFILE_FORMATS_H
#define CLI_PROFILE_FORMATS_H

#include "profile/model.h"

struct format_options {
    bool shows_all;     /* top: also the functions with next to no time. */
    const char *binary; /* pprof and OTLP: the name for a mapping, or NULL. */
    uint8_t *trace;     /* OTLP: the original payload, or NULL. */
    size_t trace_size;
};

/* Returns false after saying why. It may add strings to the dictionary. */
typedef bool write_profile_fn(struct text *out, struct profile *profile,
                              const struct format_options *options);

write_profile_fn write_top, write_folded, write_svg, write_pprof, write_otlp;

static inline double percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}

#endif
