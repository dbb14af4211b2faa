/* What every benchmark shares. A failure prints its cause and exits. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

struct bench_file {
    uint8_t *data; /* The caller frees it. */
    size_t size;
};

struct bench_file bench_load(const char *path);

/* The CPU time of this process, which other work on the machine disturbs less than wall time. */
double bench_seconds(void);

/* The least CPU time of several calls of `run`. */
double bench_best(int rounds, void (*run)(void *context), void *context);

/* The most memory that this process has had resident. */
double bench_peak_mib(void);

_Noreturn void bench_fail(const char *subject, const char *cause);

#endif
