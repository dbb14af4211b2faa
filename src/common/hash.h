/* Hashes for use within one process: they differ with byte order, so no output may depend on them. */
#ifndef GT_HASH_H
#define GT_HASH_H

#include <gotrace/base.h>

#include <string.h>

/* One to one, and each bit of the word bears on all of the result. The factor is the fraction of the square
 * root of 3. Unlike the hashes, it is the same on every machine and in every build. */
static inline uint64_t gt_scramble(uint64_t word)
{
    const uint64_t factor = UINT64_C(0xbb67ae8584caa73b);
    word = (word ^ word >> 32) * factor;
    word = (word ^ word >> 29) * factor;
    return word ^ word >> 32;
}

#ifdef GT_WITHOUT_XXHASH

static inline uint64_t gt_hash(const void *data, size_t size, uint64_t seed)
{
    uint64_t hash = gt_scramble(gt_scramble(~seed) + size);
    const uint8_t *bytes = data;
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = gt_scramble(hash ^ word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return gt_scramble(hash ^ word);
}

#else

#include <xxhash.h>

static inline uint64_t gt_hash(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

#endif

/* Adds a frame to a stack's digest, which starts at 0. */
static inline uint64_t gt_digest_frame(uint64_t digest, uint64_t pc, uint64_t line, uint64_t function_hash,
                                       uint64_t file_hash)
{
    const uint64_t facts[] = {pc, line, function_hash, file_hash};
    return gt_hash(facts, sizeof facts, digest);
}

static inline bool gt_same_text(gotrace_text a, gotrace_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool gt_text_is(gotrace_text text, const char *string)
{
    return gt_same_text(text, (gotrace_text){string, strlen(string)});
}

static inline bool gt_text_starts_with(gotrace_text text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

#endif
