/* The AVX2 kernel, in two stages that have no branch on the data.
 *
 * First it splits a window of input into varints, as if it held nothing else. That is nearly true: a
 * first byte under 0x80 is a varint itself, and any other joins the next one as its low seven bits.
 * Then it walks the records. Each varint already has the length of a record that would start there, so
 * from one record to the next is a single load, and the rest of the work overlaps freely. */
#include "decoder/plain.h"

#ifdef GT_HAVE_AVX2

#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))

#define BLOCK 32

_Static_assert(sizeof(gotrace_event) == 128 && sizeof(gt_event_head) == 32, "the stores assume this layout");

TARGET GT_HOT_INLINE __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

TARGET GT_HOT_INLINE __m256i load_twice(const void *from)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

/* Each lane holds four bytes from the start of a varint. Gives its value, or all ones if it is longer. */
TARGET GT_HOT_INLINE __m256i varint_values(__m256i bytes)
{
    __m256i last_bytes = _mm256_andnot_si256(bytes, _mm256_set1_epi8(-0x80));
    __m256i own = _mm256_add_epi32(last_bytes, _mm256_set1_epi32(-1));
    __m256i groups = _mm256_and_si256(_mm256_and_si256(bytes, _mm256_set1_epi8(0x7f)), own);
    __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi16((short)0x8001), groups);
    __m256i values = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x40000001));
    return _mm256_or_si256(values, _mm256_cmpeq_epi32(last_bytes, _mm256_setzero_si256()));
}

TARGET static void split_varints(gt_kernel *kernel, const uint8_t *bytes, size_t size)
{
    const __m256i each_four_times = _mm256_setr_epi32(0, 0x01010101, 0x02020202, 0x03030303, 0x04040404,
                                                      0x05050505, 0x06060606, 0x07070707);
    gt_window *window = &kernel->window;
    __m128i base = _mm_setzero_si128();
    size_t count = 0;
    uint32_t carry = 1;
    for (const uint8_t *block = bytes; block < bytes + size; block += BLOCK) {
        uint32_t ends = ~(uint32_t)_mm256_movemask_epi8(load(block));
        uint32_t starts = ends << 1 | carry;
        carry = ends >> 31;
#pragma GCC unroll 4
        for (unsigned i = 0; i < BLOCK; i += 8) {
            unsigned mask = starts >> i & 0xff;
            __m256i input = load_twice(block + i);
            __m256i where = _mm256_set1_epi64x((long long)kernel->set_bits[mask]);
            __m256i gather =
                _mm256_add_epi8(_mm256_shuffle_epi8(where, each_four_times), _mm256_set1_epi32(0x03020100));
            __m128i positions = _mm256_castsi256_si128(where);
            _mm256_storeu_si256((void *)&window->values[count],
                                varint_values(_mm256_shuffle_epi8(input, gather)));
            _mm_storeu_si128((void *)&window->starts[count],
                             _mm_add_epi16(_mm_cvtepu8_epi16(positions), base));
            _mm_storel_epi64((void *)&window->first_bytes[count],
                             _mm_shuffle_epi8(_mm256_castsi256_si128(input), positions));
            base = _mm_add_epi16(base, _mm_set1_epi16(8));
            count += (size_t)__builtin_popcount(mask);
        }
    }
    window->bytes = bytes;
    window->count = count;
    window->next = 0;
}

/* A lookup in 64 entries is four in 16, chosen by bits 4 and 5. */
TARGET static void find_steps(gt_kernel *kernel)
{
    gt_window *window = &kernel->window;
    __m256i tables[4];
    for (size_t i = 0; i < 4; i++)
        tables[i] = load_twice(&kernel->steps[16 * i]);
    for (size_t i = 0, count = window->count; i < count; i += BLOCK) {
        __m256i bytes = load(&window->first_bytes[i]);
        __m256i index = _mm256_and_si256(bytes, _mm256_set1_epi8(0x0f));
        __m256i bit4 = _mm256_slli_epi16(bytes, 3);
        __m256i low = _mm256_blendv_epi8(_mm256_shuffle_epi8(tables[0], index),
                                         _mm256_shuffle_epi8(tables[1], index), bit4);
        __m256i high = _mm256_blendv_epi8(_mm256_shuffle_epi8(tables[2], index),
                                          _mm256_shuffle_epi8(tables[3], index), bit4);
        _mm256_storeu_si256((void *)&window->steps[i],
                            _mm256_blendv_epi8(low, high, _mm256_slli_epi16(bytes, 2)));
    }
}

/* Finds the run's start among the window's varints, past any records that went the careful way. */
TARGET GT_HOT_INLINE bool rejoin(gt_window *window, const uint8_t *at)
{
    if (!window->bytes)
        return false;
    while (window->next < window->count && window->bytes + window->starts[window->next] < at)
        window->next++;
    return window->next < window->count && window->bytes + window->starts[window->next] == at;
}

/* Out of line, it leaves the registers to the common case. */
TARGET GT_NOINLINE static bool decode_alone(const gt_shape *shape, const uint8_t *record,
                                            gotrace_event *event)
{
    return gt_plain_event(shape, record, event);
}

TARGET GT_HOT_INLINE bool open_window(gt_kernel *kernel, const gt_run *run)
{
    size_t size = (size_t)(run->end - run->at);
    if (size < GT_RUN_MARGIN + 2 * BLOCK || !kernel->shapes[*run->at].arg_count)
        return false;
    split_varints(kernel, run->at, GT_MIN(size - GT_RUN_MARGIN, GT_WINDOW_BYTES) / BLOCK * BLOCK);
    find_steps(kernel);
    return true;
}

/* `base` is the offset of the window's first byte. */
TARGET GT_HOT_INLINE void leave_window(gt_window *window, gt_run *run, size_t index, uint64_t base,
                                       uint64_t ticks)
{
    window->next = index;
    run->at = window->bytes + window->starts[index];
    run->place.offset = base + window->starts[index];
    run->place.ticks = ticks;
}

/* Whether the record from varint `index` to `next` is other than plain, with short arguments. */
TARGET GT_HOT_INLINE bool is_refused(const gt_window *window, const gt_shape *shape, size_t index,
                                     size_t next, bool has_lengths)
{
    __m256i values = load(&window->values[index + shape->first_arg]);
    uint32_t refused =
        ((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(values)) | GT_ALWAYS_REFUSED) & shape->refusals;
    if (has_lengths)
        refused |=
            (window->values[index] >> 7 ^ (uint32_t)(window->starts[next] - window->starts[index] - 2)) &
            shape->length_check;
    return refused;
}

/* Returns the end of the events that it filled. Unless it ran out of window, it sets *stopped. */
TARGET GT_HOT_INLINE gotrace_event *walk(gt_kernel *kernel, gt_run *run, gotrace_event *event,
                                         const gotrace_event *events_end, bool *stopped, bool has_lengths)
{
    gt_window *window = &kernel->window;
    const size_t count = window->count;
    const size_t dt_index = kernel->dt_index;
    size_t index = window->next;
    const uint64_t base = run->place.offset - window->starts[index];
    uint64_t ticks = run->place.ticks;
    const __m256i context =
        _mm256_setr_epi64x(0, (long long)run->place.thread, (long long)run->place.proc, -1);
    *stopped = true;
    for (; event < events_end; event++) {
        size_t next = index + window->steps[index];
        if (GT_UNLIKELY(next >= count)) {
            *stopped = false;
            break;
        }
        const gt_shape *shape = &kernel->shapes[window->first_bytes[index]];
        size_t start = window->starts[index];
        __m256i values = load(&window->values[index + shape->first_arg]);
        if (GT_LIKELY(!is_refused(window, shape, index, next, has_lengths))) {
            __m256i args =
                _mm256_srlv_epi32(values, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)shape->shifts)));
            _mm256_storeu_si256((void *)event, load(&shape->head));
            _mm256_storeu_si256((void *)&event->args[0], _mm256_cvtepu32_epi64(_mm256_castsi256_si128(args)));
            _mm_storeu_si128((void *)&event->args[4], _mm_cvtepu32_epi64(_mm256_extracti128_si256(args, 1)));
            /* Reading it back from the event would have to wait for the store. */
            ticks += (uint32_t)((uint64_t)_mm_cvtsi128_si64(_mm256_castsi256_si128(args)) >>
                                (has_lengths ? 32 * dt_index : 0));
        } else if (decode_alone(shape, window->bytes + start, event)) {
            ticks += event->args[dt_index];
        } else {
            break;
        }
        event->offset = base + start;
        event->ticks = ticks;
        _mm256_storeu_si256((void *)&event->time, context);
        index = next;
    }
    leave_window(window, run, index, base, ticks);
    return event;
}

TARGET size_t gt_decode_avx2(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity)
{
    gotrace_event *event = events;
    for (bool stopped = false, in_window = rejoin(&kernel->window, run->at); !stopped; in_window = false) {
        const uint8_t *start = run->at;
        if (!in_window && !open_window(kernel, run))
            break;
        event = kernel->has_lengths ? walk(kernel, run, event, events + capacity, &stopped, true)
                                    : walk(kernel, run, event, events + capacity, &stopped, false);
        if (!in_window && run->at == start)
            break;
    }
    size_t count = (size_t)(event - events);
    return count ? count : gt_decode_portable(kernel, run, events, capacity);
}

/* As walk, but it only checks the records and adds up their `dt`. Returns false if it ran out of window. */
TARGET static bool skim(gt_kernel *kernel, gt_run *run, unsigned stop_type)
{
    gt_window *window = &kernel->window;
    const size_t count = window->count;
    size_t index = window->next;
    const uint64_t base = run->place.offset - window->starts[index];
    uint64_t ticks = run->place.ticks;
    size_t next;
    for (; (next = index + window->steps[index]) < count; index = next) {
        const gt_shape *shape = &kernel->shapes[window->first_bytes[index]];
        gotrace_event event;
        if (GT_UNLIKELY(shape->head.type == stop_type))
            break;
        if (GT_LIKELY(!is_refused(window, shape, index, next, true)))
            ticks += window->values[index + shape->first_arg] >> shape->shifts[0];
        else if (decode_alone(shape, window->bytes + window->starts[index], &event))
            ticks += event.args[0];
        else
            break;
    }
    leave_window(window, run, index, base, ticks);
    return next < count;
}

TARGET void gt_skim_avx2(gt_kernel *kernel, gt_run *run, unsigned stop_type)
{
    for (bool in_window = rejoin(&kernel->window, run->at);; in_window = false) {
        const uint8_t *start = run->at;
        if ((!in_window && !open_window(kernel, run)) || skim(kernel, run, stop_type) ||
            (!in_window && run->at == start))
            return;
    }
}

#endif
