#include "synth/corpus.h"

#include "core/path.h"
#include "core/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int write_one(const char *path, uint64_t seed, corpus_maker *make, void *context)
{
    struct output *output = output_open(path, OUTPUT_TRACE);
    return output ? output_close(output, make(context, seed, output)) : EXIT_FAILED;
}

int corpus_write(const struct call *call, const gotrace_format *format, corpus_maker *make, void *context)
{
    const char *out = option_text(call, "output");
    uint64_t seed = option_number(call, "seed", 1);
    uint64_t count = option_number(call, "count", 0);
    if (count == 0)
        return write_one(out, seed, make, context);
    if (strcmp(out, "-") == 0)
        return usage_error(call, "--count writes into a folder, which -o must name");
    if (!make_folder(out))
        return EXIT_FAILED;
    int status = EXIT_DONE;
    for (uint64_t i = 0; i < count && status == EXIT_DONE; i++) {
        char *path = must_format("%s/1.%u-%" PRIu64 ".trace", out, format->version, seed + i);
        status = write_one(path, seed + i, make, context);
        free(path);
        progress_show(i + 1, count);
    }
    progress_erase();
    return status;
}
