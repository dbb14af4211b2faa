/* Hints that GCC and Clang understand, and other compilers can do without. */
#ifndef GT_COMPILER_H
#define GT_COMPILER_H

#if defined(__GNUC__)
#define GT_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GT_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GT_NOINLINE __attribute__((noinline))
#define GT_COLD __attribute__((cold, noinline))
#define GT_PURE __attribute__((pure))
#define GT_HIGHEST_BIT(word) (31U ^ (unsigned)__builtin_clz(word))
#if defined(__clang__)
#define GT_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else /* On Windows, plain `printf` would mean Microsoft's. */
#define GT_PRINTF(format_index, first_index) __attribute__((format(gnu_printf, format_index, first_index)))
#endif
#else
#define GT_LIKELY(condition) (condition)
#define GT_UNLIKELY(condition) (condition)
#define GT_NOINLINE
#define GT_COLD
#define GT_PURE
#define GT_HIGHEST_BIT(word)                                                                                 \
    ((word) >> 24 ? 24U : (word) >> 16 ? 16U : (word) >> 8 ? 8U : 0U) /* of its byte */
#define GT_PRINTF(format_index, first_index)
#endif

/* Under a sanitizer, forced inlining buys nothing and takes minutes to compile. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GT_SANITIZED
#endif
#endif
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(GT_SANITIZED)
#define GT_HOT_INLINE static inline __attribute__((always_inline))
#else
#define GT_HOT_INLINE static inline
#endif

#define GT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GT_DISTANCE(a, b) ((a) > (b) ? (a) - (b) : (b) - (a))

/* For read and write, which count in an int on Windows and refuse more than that on macOS. */
#define GT_IO_SIZE(size) ((unsigned)GT_MIN(size, 1U << 30))

#endif
