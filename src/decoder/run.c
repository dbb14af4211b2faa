/* Chooses a kernel, and derives its tables from a format's rows. */
#include "decoder/run.h"

#include <string.h>

gotrace_path gt_fastest_path(void)
{
#ifdef GT_HAVE_VECTORS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("popcnt"))
        return GOTRACE_PATH_PORTABLE;
    bool runs_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                       __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
    return runs_avx512 ? GOTRACE_PATH_AVX512 : GOTRACE_PATH_AVX2;
#else
    return GOTRACE_PATH_PORTABLE;
#endif
}

static void add_shape(gt_kernel *kernel, const gt_format *format, const gt_row *row)
{
    uint8_t first_byte = gt_row_first_byte(format, row);
    uint8_t *step = &kernel->steps[first_byte % sizeof kernel->steps];
    if (*step)
        return; /* Two first bytes share their low bits: the later goes the careful way. */
    gt_shape *shape = &kernel->shapes[first_byte];
    shape->head.schema = &row->schema;
    shape->head.type = row->schema.type;
    shape->head.flags = gt_timed_flags(format);
    shape->arg_count = row->schema.arg_count;
    shape->has_length = format->format.family == 1 && first_byte >> GT_V1_COUNT_SHIFT == GT_V1_LENGTH_FOLLOWS;
    shape->length_check = shape->has_length ? UINT32_MAX : 0;
    shape->refusals = (uint16_t)((1U << shape->arg_count) - 1);
    shape->has_text = row->layout == GT_LAYOUT_LOG;
    if (row->layout == GT_LAYOUT_REGION)
        shape->mode_index = (uint8_t)gt_row_find(row, GOTRACE_FIELD_MODE);
    if (row->layout != GT_LAYOUT_TIMED)
        shape->refusals |= GT_ALWAYS_REFUSED;

    bool joins_first_arg = first_byte >= 0x80 && !shape->has_length;
    shape->first_arg = joins_first_arg ? 0 : 1;
    for (size_t i = 0; i < sizeof shape->shifts; i++)
        shape->shifts[i] = i < shape->arg_count ? 0 : 32;
    if (joins_first_arg)
        shape->shifts[0] = 7;
    *step = (uint8_t)(shape->first_arg + shape->arg_count + shape->has_text);
}

static void choose_functions(gt_kernel *kernel, gotrace_path path)
{
    kernel->decode = gt_decode_portable;
    kernel->skim = NULL;
#ifdef GT_HAVE_VECTORS
    if (path == GOTRACE_PATH_AVX2) {
        kernel->decode = gt_decode_avx2;
        kernel->skim = gt_skim_avx2;
    } else if (path == GOTRACE_PATH_AVX512) {
        kernel->decode = gt_decode_avx512;
        kernel->skim = gt_skim_avx512;
        gt_prepare_avx512(kernel);
    }
#else
    (void)path;
#endif
}

void gt_kernel_init(gt_kernel *kernel, const gt_grammar *grammar, gotrace_path path)
{
    const gt_format *format = grammar->format;
    kernel->dt_index = format->dt_index;
    kernel->max_text = GT_MIN(GT_RUN_MAX_TEXT, grammar->max_record_size - GT_RUN_MARGIN);
    kernel->has_lengths = format->format.family == 1;
    memset(&kernel->window, 0, sizeof kernel->window);
    memset(kernel->steps, 0, sizeof kernel->steps);
    for (size_t i = 0; i < GT_COUNT(kernel->shapes); i++)
        kernel->shapes[i] = (gt_shape){.refusals = GT_ALWAYS_REFUSED};

    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));)
        if (gt_row_has_dt(row) && row->layout != GT_LAYOUT_SAMPLE && row->section != GT_SECTION_SYNC)
            add_shape(kernel, format, row);

    for (unsigned mask = 0; mask < GT_COUNT(kernel->set_bits); mask++) {
        kernel->set_bits[mask] = 0;
        for (unsigned bit = 8; bit--;)
            if (mask >> bit & 1)
                kernel->set_bits[mask] = kernel->set_bits[mask] << 8 | bit;
    }
    choose_functions(kernel, path);
}
