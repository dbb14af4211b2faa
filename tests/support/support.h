/* What every test shares. It includes cmocka, and a helper that cannot do its job fails the test. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A failed assertion never returns, which cmocka's declarations do not tell the analyzer. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#undef assert_int_equal
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define fail() abort()
#endif

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("\"%s\" is not in \"%s\"", part, text);                                                 \
    } while (0)

/* Files. The macro TESTDATA is the path of testdata/. */

struct bytes {
    uint8_t *data; /* The caller frees it. A NUL follows the last byte. */
    size_t size;
};

struct bytes load_file(const char *path);
struct bytes load_testdata(const char *name); /* Such as "go1.26/tour.trace". */
void save_file(const char *path, const void *data, size_t size);
bool file_exists(const char *path);

struct path {
    char text[1024];
};

struct path path_join(const char *folder, const char *name);

struct paths {
    struct path *items; /* The caller frees it. */
    size_t count;
};

#define VALID_TRACES "go1.*/*.trace"
#define DAMAGED_TRACES "damaged/*.trace"

/* The whole paths, sorted, of the files of testdata/ that match a pattern. At least one must. */
struct paths list_testdata(const char *pattern);

struct path make_temp_folder(void);
void remove_folder(const char *path); /* With all that it holds. */

/* Seeded random numbers, the same on every machine: struct random random = {seed}. */

struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
uint64_t random_below(struct random *random, uint64_t bound);

/* A copy of some bytes that ends where an unreadable page begins. */

struct guarded {
    uint8_t *data;
    void *mapping;
    size_t mapping_size;
};

struct guarded guard_copy(const void *data, size_t size); /* With `data` NULL, zeros. */
void guard_free(struct guarded *guarded);

/* Running a program, with no shell. */

struct outcome {
    int status; /* The exit status, or 128 plus the number of the signal that ended it. */
    char *out;
    size_t out_size;
    char *err;
};

/* `argv` ends with NULL. Standard input is a pipe that holds `input`, which may be NULL. */
struct outcome run_program(const char *const *argv, const struct bytes *input);
void outcome_free(struct outcome *outcome);

#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL}, NULL)

#endif
