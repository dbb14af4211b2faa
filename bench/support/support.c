#include "support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

void bench_fail(const char *subject, const char *cause)
{
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(EXIT_FAILURE);
}

struct bench_file bench_load(const char *path)
{
    struct stat info;
    FILE *stream = fopen(path, "rb");
    if (!stream || fstat(fileno(stream), &info) != 0)
        bench_fail(path, strerror(errno));
    struct bench_file file = {malloc((size_t)info.st_size + 1), (size_t)info.st_size};
    if (!file.data || fread(file.data, 1, file.size, stream) != file.size)
        bench_fail(path, "cannot load it");
    fclose(stream);
    return file;
}

double bench_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double bench_best(int rounds, void (*run)(void *context), void *context)
{
    double best = 0;
    for (int round = 0; round < rounds; round++) {
        double start = bench_seconds();
        run(context);
        double seconds = bench_seconds() - start;
        if (round == 0 || seconds < best)
            best = seconds;
    }
    return best;
}

double bench_peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}
