/* The encoder's time an event, beside the portable decoder's: bench-encoder TRACE...
 *
 * Events come from the decoder a few at a time, as they would in a real program, so the encoder's time is
 * that of decoding and encoding, less that of decoding alone. */
#include "support/support.h"

#include <gotrace/gotrace.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 9, EVENTS_A_CALL = 64 };

struct job {
    const char *path;
    struct bench_file file;
    gotrace_decoder *decoder;
    gotrace_encoder *encoder; /* NULL to decode alone. */
    uint64_t events;
};

static int discard(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return 0;
}

static void run(void *context)
{
    struct job *job = context;
    gotrace_encoder *encoder = job->encoder;
    gotrace_event events[EVENTS_A_CALL];
    size_t count = 0;
    gotrace_decoder_from_memory(job->decoder, job->file.data, job->file.size);
    if (encoder)
        gotrace_encoder_to_callback(encoder, discard, NULL);
    job->events = 0;
    while (gotrace_decoder_read(job->decoder, events, EVENTS_A_CALL, &count) == GOTRACE_OK) {
        job->events += count;
        for (size_t i = 0; encoder && i < count; i++)
            if (gotrace_encoder_emit(encoder, &events[i]) < 0)
                bench_fail(job->path, gotrace_encoder_error(encoder)->message);
    }
    if (gotrace_decoder_error(job->decoder)->status != GOTRACE_OK)
        bench_fail(job->path, gotrace_decoder_error(job->decoder)->message);
    if (encoder && gotrace_encoder_finish(encoder) != GOTRACE_OK)
        bench_fail(job->path, gotrace_encoder_error(encoder)->message);
}

static double least(double a, double b)
{
    return a < b ? a : b;
}

static void measure_encoding(struct job decoding, unsigned version)
{
    struct job both = decoding;
    gotrace_encoder_options options = {.size = sizeof options, .version = version};
    size_t size = gotrace_encoder_size(&options);
    void *memory = malloc(size);
    if (gotrace_encoder_init(&both.encoder, memory, size, &options) != GOTRACE_OK)
        bench_fail(both.path, "cannot make an encoder");
    /* The two take turns, so that a slow spell of the machine falls on both. */
    double decoder_time = INFINITY;
    double total_time = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        decoder_time = least(decoder_time, bench_best(1, run, &decoding));
        total_time = least(total_time, bench_best(1, run, &both));
    }
    double encoder_time = total_time - decoder_time;
    double scale = 1e9 / (double)both.events;
    printf("  as 1.%-2u  encoder %6.2f ns/event, %4.0f MB/s; portable decoder %6.2f ns/event; ratio %.2f\n",
           version, encoder_time * scale, (double)gotrace_encoder_offset(both.encoder) / encoder_time / 1e6,
           decoder_time * scale, encoder_time / decoder_time);
    free(memory);
}

static void measure(const char *path)
{
    struct job job = {.path = path, .file = bench_load(path)};
    gotrace_decoder_options options = {.size = sizeof options, .path = GOTRACE_PATH_PORTABLE};
    size_t size = gotrace_decoder_size(&options);
    void *memory = malloc(size);
    if (gotrace_decoder_init(&job.decoder, memory, size, &options) != GOTRACE_OK)
        bench_fail(path, "cannot make a decoder");
    gotrace_decoder_from_memory(job.decoder, job.file.data, job.file.size);
    puts(path);
    unsigned version = 0;
    unsigned latest = gotrace_format_find(0)->version;
    (void)gotrace_decoder_version(job.decoder, &version);
    measure_encoding(job, version);
    if (version != latest)
        measure_encoding(job, latest);
    free(memory);
    free(job.file.data);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        bench_fail("usage", "bench-encoder TRACE...");
    for (int i = 1; i < argc; i++)
        measure(argv[i]);
    return 0;
}
