/* The generator's public functions, and its streams of random records. */
#include "synth/generate.h"

#include "common/options.h"

#define DEFAULT_EVENTS 1000

static gotrace_status generate_records(gt_generator *generator)
{
    gt_rng *rng = &generator->rng;
    const gt_format *format = generator->format;
    gotrace_encoder_options options = {.size = sizeof options, .version = format->format.version};
    size_t encoder_size = gotrace_encoder_size(&options);
    gotrace_builder *builder = gt_allocate(&generator->memory, sizeof *builder + encoder_size);
    if (!builder)
        return generator->memory.failure->error.status;
    gotrace_encoder *encoder;
    gotrace_encoder_init(&encoder, builder + 1, encoder_size, &options);
    gotrace_encoder_to_callback(encoder, generator->write, generator->context);
    gotrace_status status = GOTRACE_OK;
    for (uint64_t strings = 0; status == GOTRACE_OK && !gt_generator_is_done(generator);) {
        gt_random_record(rng, format, gt_random_row(rng, format), builder);
        if (builder->event.type == GOTRACE_EV_STRING)
            builder->event.args[0] = ++strings;
        status = gotrace_encoder_emit(encoder, &builder->event);
        generator->events_left--;
    }
    return status == GOTRACE_OK ? gotrace_encoder_finish(encoder) : status;
}

static gotrace_status generate(gt_rng rng, const gotrace_generate_options *given, gotrace_write_fn write,
                               void *context)
{
    gotrace_generate_options options;
    gotrace_status status = gt_options_copy(&options, sizeof options, given);
    if (status != GOTRACE_OK)
        return status;
    const gotrace_format *format = gotrace_format_find(options.version);
    if (!format || (options.flags & ~GOTRACE_GENERATE_RECORDS))
        return GOTRACE_E_UNSUPPORTED;
    gt_generator generator = {
        .rng = rng,
        .format = gt_format_of(format),
        .events_left = options.events ? options.events : DEFAULT_EVENTS,
        .corners = gt_corners_of(format) & ~options.avoid,
        .write = write,
        .context = context,
    };
    gt_failure failure;
    const uint64_t offset = 0;
    if (!write ||
        !gt_memory_init(&generator.memory, options.allocator, options.max_memory, &failure, &offset))
        return GOTRACE_E_MISUSE;
    status = options.flags ? generate_records(&generator) : gt_generate_run(&generator);
    gt_memory_end(generator.memory);
    return status;
}

gotrace_status gotrace_generate(uint64_t seed, const gotrace_generate_options *options,
                                gotrace_write_fn write, void *context)
{
    return generate(gt_rng_from_seed(seed), options, write, context);
}

gotrace_status gotrace_generate_from_bytes(const void *data, size_t size,
                                           const gotrace_generate_options *options, gotrace_write_fn write,
                                           void *context)
{
    if (!data && size)
        return GOTRACE_E_MISUSE;
    return generate((gt_rng){.bytes = size ? data : (const void *)"", .left = size}, options, write, context);
}
