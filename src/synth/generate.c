/* The generator's public face, and its v1 streams, which are random records. */
#include "synth/generate.h"

#include "common/options.h"

#define DEFAULT_EVENTS 1000

static gotrace_status write_v1(gt_commission *commission, gotrace_encoder *encoder, gotrace_builder *builder)
{
    gt_dice *dice = &commission->dice;
    const gt_format *format = commission->format;
    gotrace_encoder_to_callback(encoder, commission->write, commission->context);
    gotrace_status status = GOTRACE_OK;
    for (uint64_t strings = 0; status == GOTRACE_OK && !gt_commission_is_done(commission);) {
        gt_random_record(dice, format, gt_random_row(dice, format), builder);
        if (builder->event.type == GOTRACE_EV_STRING)
            builder->event.args[0] = ++strings;
        status = gotrace_encoder_emit(encoder, &builder->event);
        commission->events_left--;
    }
    return status == GOTRACE_OK ? gotrace_encoder_finish(encoder) : status;
}

static gotrace_status generate_v1(gt_commission *commission)
{
    gotrace_encoder_options options = {.size = sizeof options, .version = commission->format->format.version};
    size_t encoder_size = gotrace_encoder_size(&options);
    gotrace_builder *builder = gt_allocate(&commission->memory, sizeof *builder + encoder_size);
    if (!builder)
        return commission->memory.failure->error.status;
    gotrace_encoder *encoder;
    gotrace_encoder_init(&encoder, builder + 1, encoder_size, &options);
    gotrace_status status = write_v1(commission, encoder, builder);
    gt_release(&commission->memory, builder, sizeof *builder + encoder_size);
    return status;
}

static gotrace_status generate(gt_dice dice, const gotrace_generate_options *given, gotrace_write_fn write,
                               void *context)
{
    gotrace_generate_options options;
    gotrace_status status = gt_options_copy(&options, sizeof options, given);
    if (status != GOTRACE_OK)
        return status;
    const gotrace_format *format = gotrace_format_find(options.version);
    if (!format)
        return GOTRACE_E_UNSUPPORTED;
    gt_commission commission = {
        .dice = dice,
        .format = gt_format_of(format),
        .events_left = options.events ? options.events : DEFAULT_EVENTS,
        .write = write,
        .context = context,
    };
    gt_failure failure;
    const uint64_t offset = 0;
    if (!write ||
        !gt_memory_init(&commission.memory, options.allocator, options.max_memory, &failure, &offset))
        return GOTRACE_E_MISUSE;
    return format->family == 1 ? generate_v1(&commission) : gt_generate_v2(&commission);
}

gotrace_status gotrace_generate(uint64_t seed, const gotrace_generate_options *options,
                                gotrace_write_fn write, void *context)
{
    return generate(gt_dice_of_seed(seed), options, write, context);
}

gotrace_status gotrace_generate_from_bytes(const void *data, size_t size,
                                           const gotrace_generate_options *options, gotrace_write_fn write,
                                           void *context)
{
    if (!data && size)
        return GOTRACE_E_MISUSE;
    return generate((gt_dice){.bytes = size ? data : (const void *)"", .left = size}, options, write,
                    context);
}
