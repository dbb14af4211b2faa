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

/* The ten-byte form, which the runtime uses for lengths that it fills in later. */
static inline uint8_t *gt_varint_put_padded(uint8_t *at, uint64_t value)
{
    for (int i = 1; i < GT_VARINT_MAX; i++, value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

#endif
