/* The AVX-512 kernel, in three stages.
 *
 * It splits a window into varints, on the same terms as the AVX2 kernel. Then it judges for 64 of them at a
 * time whether a simple record would start there: one without a text, whose numbers have at most four bytes,
 * and whose length and mode are right. So the walk has nothing to check, and takes four records a step.
 * Each other record goes to the portable kernel. */
#include "decoder/plain.h"

#ifdef GT_HAVE_VECTORS

#include <immintrin.h>

/* These releases of Clang have the vectors' full width as a feature apart, which `zig cc` turns off. */
#if defined(__clang__) && !defined(__apple_build_version__) && __clang_major__ >= 18 && __clang_major__ < 22
#define FOUNDATION "avx512f,evex512"
#else
#define FOUNDATION "avx512f"
#endif
#define AVX512 __attribute__((target(FOUNDATION ",avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

#define LANES 64
#define LONGEST_SIMPLE (4 * (1 + GOTRACE_MAX_ARGS))
#define REGION_END_SLOT 0 /* No v1 record has this type. */

_Static_assert(sizeof(gotrace_event) == 2 * sizeof(gt_mold) && offsetof(gotrace_event, args[4]) == LANES,
               "an event is two vectors");

void gt_prepare_avx512(gt_kernel *kernel)
{
    gt_molds *molds = &kernel->molds;
    memset(molds, 0, sizeof *molds);
    memset(&kernel->wide, 0, sizeof kernel->wide);
    for (size_t byte = 0; byte < GT_COUNT(kernel->shapes); byte++) {
        const gt_shape *shape = &kernel->shapes[byte];
        size_t slot = byte % GT_COUNT(molds->all);
        if (!shape->arg_count || shape->has_text)
            continue;
        molds->all[slot].head = shape->head;
        for (size_t i = 0; i < sizeof shape->shifts; i++)
            molds->all[slot].shifts[i] = shape->shifts[i];
        molds->first_args[slot] = shape->first_arg;
        molds->first_bytes[slot] = (uint8_t)byte;
        molds->steps[slot] = kernel->steps[slot];
        if (shape->mode_index) {
            molds->all[REGION_END_SLOT] = molds->all[slot];
            molds->all[REGION_END_SLOT].head.type = GOTRACE_EV_USER_REGION_END;
            molds->region_byte = (uint8_t)byte;
            molds->mode_place = (uint8_t)(shape->first_arg + shape->mode_index);
        }
    }
}

/* `first`, and one more in each further byte. */
AVX512 GT_HOT_INLINE __m512i bytes_from(char first)
{
    return _mm512_add_epi8(_mm512_set1_epi8(first),
                           _mm512_setr_epi64(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110,
                                             0x1f1e1d1c1b1a1918, 0x2726252423222120, 0x2f2e2d2c2b2a2928,
                                             0x3736353433323130, 0x3f3e3d3c3b3a3938));
}

/* The next bytes, of which `left` may be read, and zeros past those. */
AVX512 GT_HOT_INLINE __m512i load_block(const uint8_t *bytes, size_t left)
{
    return left >= LANES ? _mm512_loadu_si512(bytes)
                         : _mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)left), bytes);
}

/* Adds the varints that start in a block, and returns their new count. `*carry` is 1 if the first byte does.
 */
AVX512 GT_HOT_INLINE size_t split_block(gt_wide_window *window, const uint8_t *bytes, size_t left,
                                        size_t number, size_t count, uint64_t *carry)
{
    /* NOLINTNEXTLINE: the next window, which may be past the end. */
    __builtin_prefetch((const void *)((uintptr_t)bytes + GT_WIDE_BYTES));
    __m512i blocks[4];
    for (size_t i = 0; i < 4; i++)
        blocks[i] = i < left ? load_block(bytes + i, left - i) : _mm512_setzero_si512();
    uint64_t ends = ~(uint64_t)_mm512_movepi8_mask(blocks[0]);
    uint64_t starts = ends << 1 | *carry;
    if (left < LANES)
        starts = _bzhi_u64(starts, (unsigned)left);
    __m512i places = _mm512_maskz_compress_epi8(starts, bytes_from(0));
    for (size_t i = 0; i < 4; i++)
        _mm512_storeu_si512(&window->varints.planes[i][count], _mm512_permutexvar_epi8(places, blocks[i]));
    _mm512_storeu_si512(&window->varints.places[count], places);
    window->starts[number] = starts;
    window->counts[number] = count;
    *carry = ends >> 63;
    return count + (size_t)__builtin_popcountll(starts);
}

/* Returns the number of varints. */
AVX512 GT_HOT_INLINE size_t split_blocks(gt_wide_window *window, const uint8_t *bytes, size_t size)
{
    size_t count = 0;
    size_t at = 0;
    uint64_t carry = 1;
    for (; at + LANES + 3 <= size; at += LANES)
        count = split_block(window, bytes + at, SIZE_MAX, at / LANES, count, &carry);
    for (; at < size; at += LANES)
        count = split_block(window, bytes + at, size - at, at / LANES, count, &carry);
    window->bytes = bytes;
    window->size = size;
    return count;
}

/* planes[n] has byte n of 64 varints, or 0 past the end of one. */
AVX512 GT_HOT_INLINE void store_values(uint32_t *values, const __m512i planes[4])
{
    /* Unpacking works within 16 bytes, and this makes up for it. */
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    const __m512i by_7_bits = _mm512_set1_epi16((short)0x8001);
    const __m512i by_14_bits = _mm512_set1_epi32(0x40000001);
    __m512i groups[4];
    for (size_t i = 0; i < 4; i++)
        groups[i] = _mm512_permutexvar_epi32(order, _mm512_and_si512(planes[i], _mm512_set1_epi8(0x7f)));
    __m512i pairs[2][2];
    for (size_t i = 0; i < 2; i++) {
        pairs[0][i] = _mm512_maddubs_epi16(by_7_bits, _mm512_unpacklo_epi8(groups[2 * i], groups[2 * i + 1]));
        pairs[1][i] = _mm512_maddubs_epi16(by_7_bits, _mm512_unpackhi_epi8(groups[2 * i], groups[2 * i + 1]));
    }
    for (size_t i = 0; i < 2; i++) {
        _mm512_storeu_si512(&values[32 * i],
                            _mm512_madd_epi16(_mm512_unpacklo_epi16(pairs[i][0], pairs[i][1]), by_14_bits));
        _mm512_storeu_si512(&values[32 * i + 16],
                            _mm512_madd_epi16(_mm512_unpackhi_epi16(pairs[i][0], pairs[i][1]), by_14_bits));
    }
}

/* Of the records at 64 varints, those that have none with a bit in `long_ones`, or in the next word. */
AVX512 GT_HOT_INLINE __mmask64 find_short_records(__m512i steps, uint64_t long_ones, uint64_t next_word)
{
    if (GT_LIKELY(!(long_ones | (uint8_t)next_word)))
        return UINT64_MAX;
    /* Each varint gets the eight bits from its own on. */
    __m512i words = _mm512_mask_set1_epi64(_mm512_set1_epi64((long long)long_ones), 0xf0,
                                           (long long)(long_ones >> 32 | next_word << 32));
    __m512i bits = _mm512_multishift_epi64_epi8(_mm512_and_si512(bytes_from(0), _mm512_set1_epi8(31)), words);
    return _mm512_testn_epi8_mask(bits, _mm512_shuffle_epi8(_mm512_set1_epi64(0x7f3f1f0f07030100), steps));
}

/* Adds to each step the one that it leads to, or gives 0 if either is. */
AVX512 GT_HOT_INLINE __m512i step_twice(__m512i steps, __m512i ahead)
{
    __m512i seconds = _mm512_permutex2var_epi8(steps, _mm512_add_epi8(steps, bytes_from(0)), ahead);
    return _mm512_maskz_add_epi8(_mm512_test_epi8_mask(seconds, seconds), steps, seconds);
}

/* What the records of 64 varints need to know of the next 64. */
typedef struct {
    __m512i first_bytes, places, steps, double_steps;
    uint64_t long_ones;
} varints_ahead;

/* Turns 64 varints from `index` into the records that would start there. `limit` is how many are left. */
AVX512 GT_HOT_INLINE void judge_block(gt_wide_window *window, const gt_molds *molds, size_t index,
                                      size_t limit, varints_ahead *ahead, bool is_v1)
{
    __m512i planes[4];
    __mmask64 go_on = UINT64_MAX;
    for (size_t i = 0; i < 4; i++) {
        __m512i plane = _mm512_load_si512(&window->varints.planes[i][index]);
        planes[i] = _mm512_maskz_mov_epi8(go_on, plane);
        go_on = _mm512_movepi8_mask(planes[i]);
    }
    store_values(&window->values[index], planes);

    __m512i places = _mm512_load_si512(&window->varints.places[index]);
    __m512i slots = _mm512_and_si512(planes[0], _mm512_set1_epi8(GT_COUNT(molds->all) - 1));
    __m512i steps = _mm512_permutexvar_epi8(slots, _mm512_load_si512(molds->steps));
    __m512i first_args = _mm512_permutexvar_epi8(slots, _mm512_load_si512(molds->first_args));
    __m512i nexts = _mm512_add_epi8(steps, bytes_from(0));
    __m512i sizes =
        _mm512_and_si512(_mm512_sub_epi8(_mm512_permutex2var_epi8(places, nexts, ahead->places), places),
                         _mm512_set1_epi8(LANES - 1));
    __mmask64 are_simple =
        _mm512_mask_cmpeq_epi8_mask(find_short_records(steps, go_on, ahead->long_ones), planes[0],
                                    _mm512_permutexvar_epi8(slots, _mm512_load_si512(molds->first_bytes)));
    are_simple =
        _mm512_mask_cmplt_epu8_mask(are_simple, nexts, _mm512_set1_epi8((char)GT_MIN(limit, 2 * LANES)));
    if (is_v1) {
        __mmask64 have_lengths = _mm512_cmpge_epu8_mask(
            planes[0], _mm512_set1_epi8((char)(GT_V1_LENGTH_FOLLOWS << GT_V1_COUNT_SHIFT)));
        are_simple &= ~_mm512_mask_cmpneq_epi8_mask(have_lengths, sizes,
                                                    _mm512_add_epi8(planes[1], _mm512_set1_epi8(2)));
        __mmask64 are_regions = _mm512_cmpeq_epi8_mask(planes[0], _mm512_set1_epi8((char)molds->region_byte));
        __m512i modes = _mm512_maskz_permutex2var_epi8(
            are_regions, planes[0], bytes_from((char)molds->mode_place), ahead->first_bytes);
        are_simple = _mm512_mask_cmple_epu8_mask(are_simple, modes, _mm512_set1_epi8(1));
        slots = _mm512_mask_mov_epi8(slots, _mm512_test_epi8_mask(modes, modes),
                                     _mm512_set1_epi8(REGION_END_SLOT));
    }
    steps = _mm512_maskz_mov_epi8(are_simple, steps);
    __m512i double_steps = step_twice(steps, ahead->steps);
    _mm512_store_si512(&window->records.slots[index], slots);
    _mm512_store_si512(&window->records.first_args[index], first_args);
    _mm512_store_si512(&window->records.steps[index], steps);
    _mm512_store_si512(&window->records.double_steps[index], double_steps);
    _mm512_store_si512(&window->records.quad_steps[index], step_twice(double_steps, ahead->double_steps));
    _mm512_store_si512(&window->records.sizes[index], sizes);
    *ahead = (varints_ahead){planes[0], places, steps, double_steps, go_on};
}

/* The last varint may be cut, so it is in no simple record. That also leaves a byte of the input. */
AVX512 GT_NOINLINE static void open_wide_window(gt_kernel *kernel, const gt_run *run)
{
    size_t count = split_blocks(&kernel->wide, run->at, GT_MIN((size_t)(run->end - run->at), GT_WIDE_BYTES));
    const bool is_v1 = kernel->has_lengths;
    varints_ahead ahead = {0};
    for (size_t index = (count + LANES - 1) / LANES * LANES; index > 0;) {
        index -= LANES;
        judge_block(&kernel->wide, &kernel->molds, index, count - index, &ahead, is_v1);
    }
}

/* Whether a simple record is next in a run that has bytes left, and at which varint. */
AVX512 GT_HOT_INLINE bool find_simple_record(gt_kernel *kernel, const gt_run *run, size_t *index)
{
    const gt_wide_window *window = &kernel->wide;
    size_t start = (uintptr_t)run->at - (uintptr_t)window->bytes;
    size_t left = window->size - start;
    if (!window->bytes || start >= window->size ||
        (left <= LONGEST_SIMPLE && left < (size_t)(run->end - run->at))) {
        open_wide_window(kernel, run);
        start = 0;
    }
    uint64_t starts = window->starts[start / LANES];
    *index = window->counts[start / LANES] + (size_t)__builtin_popcountll(_bzhi_u64(starts, start % LANES));
    return (starts >> start % LANES & 1) && window->records.steps[*index]; /* A text may end in mid-varint. */
}

GT_HOT_INLINE void move_run(gt_run *run, uint64_t offset, uint64_t ticks)
{
    run->at += offset - run->place.offset;
    run->place.offset = offset;
    run->place.ticks = ticks;
}

/* What stays the same, or adds up, from one event to the next. */
typedef struct {
    const gt_wide_window *window;
    const gt_mold *molds;
    __m512i tail;       /* the second half of the last event */
    __m512i tail_order; /* where the last two arguments and `dt` go in it */
    uint64_t offset;
} filling;

AVX512 GT_HOT_INLINE void fill_simple(filling *state, size_t index, gotrace_event *event)
{
    /* Lanes 0 to 5 are the arguments, 7 is a zero, and the head starts at 16. */
    const __m512i front_order = _mm512_setr_epi32(16, 17, 18, 19, 20, 21, 22, 23, 0, 7, 1, 7, 2, 7, 3, 7);
    const gt_wide_window *window = state->window;
    const gt_mold *mold = state->molds + window->records.slots[index];
    const uint32_t *values = window->values + index + window->records.first_args[index];
    const size_t size = window->records.sizes[index];
    __m512i args = _mm512_castsi256_si512(_mm256_srlv_epi32(_mm256_loadu_si256((const void *)values),
                                                            _mm256_loadu_si256((const void *)mold->shifts)));
    __m512i tail = _mm512_permutexvar_epi32(state->tail_order, args);
    state->tail = _mm512_mask_add_epi64(tail, 0xfc, tail, state->tail);
    _mm512_storeu_si512(event, _mm512_permutex2var_epi32(args, front_order, _mm512_load_si512(mold)));
    _mm512_storeu_si512(&event->args[4], state->tail);
    event->offset = state->offset;
    state->offset += size;
}

/* Starts at a simple record. Returns the end of the events that it filled. */
AVX512 GT_HOT_INLINE gotrace_event *walk_simple(const gt_kernel *kernel, gt_run *run, size_t index,
                                                gotrace_event *event, const gotrace_event *end)
{
    const gt_wide_window *window = &kernel->wide;
    filling state = {
        window,
        kernel->molds.all,
        _mm512_setr_epi64(0, 0, 0, (long long)run->place.ticks, 0, (long long)run->place.thread,
                          (long long)run->place.proc, -1),
        _mm512_mask_set1_epi32(_mm512_setr_epi32(4, 7, 5, 7, 7, 7, 0, 7, 7, 7, 7, 7, 7, 7, 7, 7), 1 << 6,
                               (int)kernel->dt_index),
        run->place.offset,
    };
    for (size_t step; end - event >= 4 && (step = window->records.quad_steps[index]);
         index += step, event += 4) {
        size_t second = index + window->records.steps[index];
        size_t third = index + window->records.double_steps[index];
        size_t fourth = third + window->records.steps[third];
        fill_simple(&state, index, event);
        fill_simple(&state, second, event + 1);
        fill_simple(&state, third, event + 2);
        fill_simple(&state, fourth, event + 3);
    }
    for (size_t step; event < end && (step = window->records.steps[index]); index += step)
        fill_simple(&state, index, event++);
    move_run(run, state.offset, event[-1].ticks);
    return event;
}

AVX512 size_t gt_decode_avx512(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity)
{
    gotrace_event *event = events;
    const gotrace_event *end = events + capacity;
    for (size_t index; event < end && run->at < run->end && kernel->shapes[*run->at].arg_count;) {
        if (find_simple_record(kernel, run, &index))
            event = walk_simple(kernel, run, index, event, end);
        else if (gt_decode_portable(kernel, run, event, 1))
            event++;
        else
            break;
    }
    return (size_t)(event - events);
}

AVX512 GT_HOT_INLINE void pass_simple(const gt_wide_window *window, size_t index, gt_place *place)
{
    size_t first_arg = window->records.first_args[index];
    place->ticks += window->values[index + first_arg] >> (7 - 7 * first_arg);
    place->offset += window->records.sizes[index];
}

AVX512 GT_HOT_INLINE void skim_simple(const gt_wide_window *window, gt_run *run, size_t index)
{
    gt_place place = run->place;
    for (size_t step; (step = window->records.quad_steps[index]); index += step) {
        size_t third = index + window->records.double_steps[index];
        pass_simple(window, index, &place);
        pass_simple(window, index + window->records.steps[index], &place);
        pass_simple(window, third, &place);
        pass_simple(window, third + window->records.steps[third], &place);
    }
    for (size_t step; (step = window->records.steps[index]); index += step)
        pass_simple(window, index, &place);
    move_run(run, place.offset, place.ticks);
}

/* From now on no record of this type is simple, which spares a skim the look at each. */
static void single_out(gt_kernel *kernel, unsigned type)
{
    gt_molds *molds = &kernel->molds;
    for (size_t slot = 0; slot < GT_COUNT(molds->all); slot++)
        if (molds->all[slot].head.type == type)
            molds->steps[slot] = 0;
    molds->stop_type = type;
    gt_kernel_forget(kernel);
}

AVX512 void gt_skim_avx512(gt_kernel *kernel, gt_run *run, unsigned stop_type)
{
    if (kernel->molds.stop_type != stop_type)
        single_out(kernel, stop_type);
    gotrace_event unused;
    for (size_t index; run->at < run->end && kernel->shapes[*run->at].arg_count;) {
        if (find_simple_record(kernel, run, &index))
            skim_simple(&kernel->wide, run, index);
        else if (kernel->shapes[*run->at].head.type == stop_type ||
                 !gt_decode_portable(kernel, run, &unused, 1))
            break;
    }
}

#endif
