/* What every layer shares: statuses, errors, warnings, byte views, I/O and memory.
 *
 * Conventions:
 * - The library has no global state. An object belongs to one thread at a time.
 * - An options struct starts with its own size. Zero in any other member, and a NULL struct, mean the
 *   defaults.
 * - A create or init function that fails sets its result to NULL.
 * - Options may grow at their end. So may errors, warnings, formats, schemas, and the recorder's reports,
 *   snapshots and stats, which the library hands out by pointer. All other structs are fixed.
 * - Enums may gain values. */
#ifndef GOTRACE_BASE_H
#define GOTRACE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The release of these headers. */
#define GOTRACE_VERSION_MAJOR 1
#define GOTRACE_VERSION_MINOR 1
#define GOTRACE_VERSION_PATCH 0

#if defined(__GNUC__)
#define GOTRACE_API __attribute__((visibility("default")))
#else
#define GOTRACE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The result of a call. Failures are negative, and say whose fault they are. */
typedef enum gotrace_status {
    GOTRACE_OK = 0,
    GOTRACE_NEED_INPUT = 1, /**< Feed more bytes, or finish. */
    GOTRACE_END = 2,        /**< The input ended cleanly and every event was delivered. */
    GOTRACE_LOSSY = 3,      /**< Done, but the format had no place for a text or for the whole event. */

    GOTRACE_E_TRUNCATED = -1,   /**< The input stops too early. */
    GOTRACE_E_CORRUPT = -2,     /**< The input breaks the rules of its format. */
    GOTRACE_E_UNSUPPORTED = -3, /**< A format, or something in one, that this release does not know. */
    GOTRACE_E_NOT_A_TRACE = -4, /**< The input has no trace header. */
    GOTRACE_E_LIMIT = -5,       /**< A limit of the options or of the format was passed. */
    GOTRACE_E_NO_MEMORY = -6,   /**< The allocator refused. */
    GOTRACE_E_IO = -7,          /**< Reading or writing failed; see gotrace_error.system_error. */
    GOTRACE_E_MISUSE = -8       /**< The caller passed a wrong argument, or called out of order. */
} gotrace_status;

/** Which limit a GOTRACE_E_LIMIT is about. From release 1.1. */
typedef enum gotrace_limit {
    GOTRACE_LIMIT_OTHER = 0, /**< One that has no value here, or the status is another. */
    GOTRACE_LIMIT_MEMORY = 1 /**< The memory that the object may hold. The trace may well be sound. */
} gotrace_limit;

/** An object's latest failure. It belongs to the object, and changes with the next failure or reset. */
typedef struct gotrace_error {
    gotrace_status status; /**< GOTRACE_OK if nothing has failed. */
    int system_error;      /**< The errno value behind GOTRACE_E_IO, otherwise 0. */
    uint64_t offset;       /**< Where in the byte stream the culprit starts. */
    const char *message;   /**< The cause: one line of UTF-8 with no control characters, never NULL. */
    gotrace_limit limit;   /**< The limit behind GOTRACE_E_LIMIT. From release 1.1. */
} gotrace_error;

/** What a reader or writer changed in order to go on. */
typedef enum gotrace_warning_kind {
    GOTRACE_WARNING_REGION = 1,     /**< A region was ended out of order, or twice. */
    GOTRACE_WARNING_MISSING_ID = 2, /**< A stack or string is not in its table, and reads as empty. */
    GOTRACE_WARNING_CLOCK_SKEW = 3, /**< An effect was stamped before its cause, and was moved after it. */
    GOTRACE_WARNING_FREQUENCY = 4,  /**< The clock's frequency was given, borrowed or assumed. */
    GOTRACE_WARNING_SKIPPED = 5,    /**< Bytes were unreadable or missing. */
    GOTRACE_WARNING_DROPPED = 6,    /**< An event was left out. */
    GOTRACE_WARNING_INVENTED = 7,   /**< An event was supplied. */
    GOTRACE_WARNING_SHORTENED = 8,  /**< A text or stack was cut to what the format holds. */
    GOTRACE_WARNING_REWRITTEN = 9,  /**< An event or frame was put another way, for the format or for Go.  */
    GOTRACE_WARNING_BARE_ADDRESS = 10, /**< A frame had no name, and was named by its address. */
    GOTRACE_WARNING_MISFIT = 11,       /**< An event did not fit those before it, as when some are lost. */
    GOTRACE_WARNING_WRONG_CLOCK = 12   /**< A frequency in the trace is wrong. From release 1.1. */
} gotrace_warning_kind;

/** One warning, standing for `count` like it. It belongs to its object, and lasts until a reset. */
typedef struct gotrace_warning {
    gotrace_warning_kind kind;
    uint64_t count;
    uint64_t offset;     /**< Of the case that the message describes. */
    const char *message; /**< As gotrace_error.message. */
} gotrace_warning;

/** Borrowed bytes. They need not be UTF-8, may hold NULs and are not terminated. */
typedef struct gotrace_text {
    const char *data; /**< May be NULL when size is 0. */
    size_t size;
} gotrace_text;

/** Read up to `capacity` bytes and set `*size`, to 0 at the end. Returns 0, or an errno value. */
typedef int (*gotrace_read_fn)(void *context, void *buffer, size_t capacity, size_t *size);

/** Make the next read start `offset` bytes into the trace, which may be past its end. Returns 0, or an errno
 *  value. */
typedef int (*gotrace_seek_fn)(void *context, uint64_t offset);

/** Write all `size` bytes. Returns 0, or an errno value. */
typedef int (*gotrace_write_fn)(void *context, const void *data, size_t size);

/** Memory for the layers that need it. `allocate` aligns as malloc does, and returns NULL to refuse. */
typedef struct gotrace_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} gotrace_allocator;

/** A few words for a status, such as "truncated". The string is static. */
GOTRACE_API const char *gotrace_status_name(gotrace_status status);

/** The release of the library in use, such as "1.0.0". The string is static. */
GOTRACE_API const char *gotrace_library_version(void);

#ifdef __cplusplus
}
#endif
#endif
