/* The AVX2 kernel, in two stages that have no branch on the data.
 *
 * First it splits a window of input into varints, as if it held nothing else. That is nearly true: a
 * first byte under 0x80 is a varint itself, any other joins the next one as its low seven bits, and
 * what a text gives is passed over.
 * Then it walks the records. Each varint already has the length of a record that would start there, and of
 * two. So a single load leads two records on, and the rest of the work overlaps freely. */
#include "decoder/plain.h"

#ifdef GT_HAVE_VECTORS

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
        /* NOLINTNEXTLINE: the next window, which may be past the end. A burst of reads is not foreseen. */
        __builtin_prefetch((const void *)((uintptr_t)block + GT_WINDOW_BYTES));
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

/* A step leads into the same 16 varints or the next, and a shuffle gives 0 for an index from 0x80. */
TARGET static void find_double_steps(gt_window *window)
{
    const __m256i places =
        load_twice((const uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
    for (size_t i = 0, count = window->count; i < count; i += BLOCK) {
        __m256i steps = load(&window->steps[i]);
        __m256i next = _mm256_add_epi8(places, steps);
        __m256i near = _mm256_shuffle_epi8(steps, _mm256_add_epi8(next, _mm256_set1_epi8(0x80 - 16)));
        __m256i far =
            _mm256_shuffle_epi8(load(&window->steps[i + 16]), _mm256_sub_epi8(next, _mm256_set1_epi8(16)));
        _mm256_storeu_si256((void *)&window->double_steps[i],
                            _mm256_add_epi8(steps, _mm256_or_si256(near, far)));
    }
}

/* The varint that starts at byte `start` of the window, searched from `index` on; `count` if none does. */
GT_HOT_INLINE size_t find_varint(const gt_window *window, size_t index, size_t start)
{
    while (index < window->count && window->starts[index] < start)
        index++;
    return index < window->count && window->starts[index] == start ? index : window->count;
}

/* The varint after a text of `size` bytes, which starts at varint `index` and ends at byte `end`. */
GT_HOT_INLINE size_t pass_text(const gt_window *window, size_t index, size_t size, size_t end)
{
    bool is_ascii = index + size < window->count && window->starts[index + size] == end;
    return is_ascii ? index + size : find_varint(window, index, end);
}

/* Finds the run's start among the window's varints, past any records that went the careful way. */
GT_HOT_INLINE bool rejoin(gt_window *window, const uint8_t *at)
{
    if (!window->bytes)
        return false;
    window->next = find_varint(window, window->next, (size_t)(at - window->bytes));
    return window->next < window->count;
}

TARGET GT_HOT_INLINE bool open_window(gt_kernel *kernel, const gt_run *run)
{
    size_t size = (size_t)(run->end - run->at);
    if (size < GT_RUN_MARGIN + 2 * BLOCK || !kernel->shapes[*run->at].arg_count)
        return false;
    split_varints(kernel, run->at, GT_MIN(size - GT_RUN_MARGIN, GT_WINDOW_BYTES) / BLOCK * BLOCK);
    find_steps(kernel);
    find_double_steps(&kernel->window);
    return true;
}

/* Each gets a copy of the loop, without the others' work. */
typedef enum { DECODE_V2, DECODE_V1, DECODE_1_5, SKIM_V1 } walk_kind;

/* Whether the record of `size` bytes at `record` is only its arguments, and those are short. */
TARGET GT_HOT_INLINE bool is_simple(const uint8_t *record, const gt_shape *shape, __m256i args, size_t size,
                                    walk_kind kind)
{
    uint32_t long_ones = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(args));
    return GT_LIKELY(!((long_ones | GT_ALWAYS_REFUSED) & shape->refusals)) &&
           GT_LIKELY(kind == DECODE_V2 || !((record[1] + 2U - size) & shape->length_check));
}

TARGET GT_HOT_INLINE void store_head_and_args(gotrace_event *event, const gt_shape *shape, __m256i values)
{
    __m256i args =
        _mm256_srlv_epi32(values, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)shape->shifts)));
    _mm256_storeu_si256((void *)event, load(&shape->head));
    _mm256_storeu_si256((void *)&event->args[0], _mm256_cvtepu32_epi64(_mm256_castsi256_si128(args)));
    _mm_storeu_si128((void *)&event->args[4], _mm_cvtepu32_epi64(_mm256_extracti128_si256(args, 1)));
}

/* Moves *events past those that it fills; a skim only uses the first. Returns false if it ran out of window.
 */
TARGET GT_HOT_INLINE bool walk(gt_kernel *kernel, gt_run *run, gotrace_event **events,
                               const gotrace_event *events_end, unsigned stop_type, walk_kind kind)
{
    gt_window *window = &kernel->window;
    gotrace_event *event = *events;
    const size_t count = window->count;
    const size_t dt_index = kind == DECODE_1_5;
    size_t index = window->next;
    size_t next = index + window->steps[index];
    size_t start = window->starts[index];
    const uint64_t base = run->place.offset - start;
    uint64_t ticks = run->place.ticks;
    const __m256i context =
        _mm256_setr_epi64x(0, (long long)run->place.thread, (long long)run->place.proc, -1);
    bool has_stopped = true;
    while (kind == SKIM_V1 || event < events_end) {
        if (GT_UNLIKELY(next >= count)) {
            has_stopped = false;
            break;
        }
        const gt_shape *shape = &kernel->shapes[window->first_bytes[index]];
        if (kind == SKIM_V1 && GT_UNLIKELY(shape->head.type == stop_type))
            break;
        size_t after_next = index + window->double_steps[index];
        size_t end = window->starts[next];
        const uint32_t *args = &window->values[index + shape->first_arg];
        __m256i values = load(args);
        if (GT_LIKELY(is_simple(window->bytes + start, shape, values, end - start, kind))) {
            ticks += args[dt_index] >> shape->shifts[dt_index];
            if (kind != SKIM_V1)
                store_head_and_args(event, shape, values);
        } else {
            const uint8_t *after = gt_plain_event(kernel, window->bytes + start, run->end, event);
            if (!after)
                break;
            ticks += event->args[dt_index];
            end = (size_t)(after - window->bytes);
            if (kind != DECODE_V2 && shape->has_text) {
                next = pass_text(window, next, event->data_size, end);
                after_next = next + window->steps[next];
            }
        }
        if (kind != SKIM_V1) {
            event->offset = base + start;
            event->ticks = ticks;
            _mm256_storeu_si256((void *)&event->time, context);
            event++;
        }
        index = next;
        next = after_next;
        start = end;
    }
    *events = event;
    window->next = index;
    run->at = window->bytes + start;
    run->place.offset = base + start;
    run->place.ticks = ticks;
    return has_stopped;
}

/* Returns the end of the events that it filled. */
TARGET GT_HOT_INLINE gotrace_event *walk_windows(gt_kernel *kernel, gt_run *run, gotrace_event *event,
                                                 const gotrace_event *events_end, unsigned stop_type,
                                                 walk_kind kind)
{
    for (bool is_new = !rejoin(&kernel->window, run->at);; is_new = true) {
        const uint8_t *start = run->at;
        if ((is_new && !open_window(kernel, run)) || walk(kernel, run, &event, events_end, stop_type, kind) ||
            (is_new && run->at == start))
            return event;
    }
}

TARGET size_t gt_decode_avx2(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity)
{
    const gotrace_event *end = events + capacity;
    if (!kernel->has_lengths)
        end = walk_windows(kernel, run, events, end, 0, DECODE_V2);
    else if (kernel->dt_index == 0)
        end = walk_windows(kernel, run, events, end, 0, DECODE_V1);
    else
        end = walk_windows(kernel, run, events, end, 0, DECODE_1_5);
    return end > events ? (size_t)(end - events) : gt_decode_portable(kernel, run, events, capacity);
}

TARGET void gt_skim_avx2(gt_kernel *kernel, gt_run *run, unsigned stop_type)
{
    gotrace_event unused;
    walk_windows(kernel, run, &unused, NULL, stop_type, SKIM_V1);
}

#endif
