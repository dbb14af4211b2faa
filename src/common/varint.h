/* Unsigned LEB128: seven bits a byte, low group first, the top bit set on all bytes but the last. */
#ifndef GT_VARINT_H
#define GT_VARINT_H

#include "common/compiler.h"

#include <stddef.h>
#include <stdint.h>

#define GT_VARINT_MAX 10

typedef enum { GT_VARINT_OK, GT_VARINT_CUT, GT_VARINT_OVERFLOW } gt_varint_result;

/* Advances *at only on success. */
static inline gt_varint_result gt_varint_get(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    uint64_t sum = 0;
    unsigned shift = 0;
    for (const uint8_t *p = *at; p < end; shift += 7) {
        uint64_t byte = *p++;
        if (shift == 63 && byte > 1)
            return GT_VARINT_OVERFLOW;
        sum |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            *at = p;
            *value = sum;
            return GT_VARINT_OK;
        }
    }
    return GT_VARINT_CUT;
}

/* Returns the end of what it wrote. */
static inline uint8_t *gt_varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* The same for a number that likely takes one byte or two. Which cannot be predicted, so that is no branch.
 */
GT_HOT_INLINE uint8_t *gt_varint_put_short(uint8_t *at, uint64_t value)
{
    if (GT_UNLIKELY(value >= 1 << 14))
        return gt_varint_put(at, value);
    uint32_t has_second = ((uint32_t)value + 0x3f80) >> 14;
    uint32_t groups = (uint32_t)value + ((uint32_t)value & 0x3f80) + has_second * 0x80;
    at[0] = (uint8_t)groups;
    at[1] = (uint8_t)(groups >> 8);
    return at + 1 + has_second;
}

/* The same, with no branch on the length of a number below 2^28, which cannot be predicted. It needs room for
 * four bytes in any case. */
GT_HOT_INLINE uint8_t *gt_varint_put_quickly(uint8_t *at, uint64_t value)
{
    static const uint32_t continuations[] = {0, 0x80, 0x8080, 0x808080};
    if (GT_UNLIKELY(value >= 1 << 28))
        return gt_varint_put(at, value);
    uint32_t groups = (uint32_t)value + 3 * ((uint32_t)value & 0xfffc000);
    groups += groups & 0x3f803f80;
    size_t last = GT_HIGHEST_BIT(groups | 1) / 8;
    groups |= continuations[last];
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++)
        at[i] = (uint8_t)(groups >> 8 * i);
    return at + 1 + last;
}

/* The ten-byte form, which the runtime uses for lengths that it fills in later. */
static inline uint8_t *gt_varint_put_padded(uint8_t *at, uint64_t value)
{
    for (int i = 1; i < GT_VARINT_MAX; i++, value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

#endif
