/* Hashes for use within one process: they differ with byte order, so no output may depend on them. */
#ifndef GT_HASH_H
#define GT_HASH_H

#include <gotrace/base.h>

#include <string.h>
#include <xxhash.h>

static inline uint64_t gt_hash(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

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
