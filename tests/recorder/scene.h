/* A trace written event by event, so that its readings are known. Goroutine 1 runs on thread 1, one of four
 * procs, from time SCENE_START. Times are milliseconds after that. */
#ifndef TESTS_SCENE_H
#define TESTS_SCENE_H

#include "recorder/recording.h"

#include <gotrace/encoder.h>
#include <gotrace/writer.h>

#define MS UINT64_C(1000000)
#define SCENE_START (5000 * MS)

struct scene {
    gotrace_writer *writer;
    gotrace_builder builder;
    struct bytes trace;
    uint64_t now;
    uint64_t goroutines;
};

struct scene *scene_begin(void);
void scene_emit(struct scene *scene, uint64_t time);
/* Ends a generation with an event at `time`, and opens the next with another. */
void scene_turn(struct scene *scene, uint64_t time);
/* Frees the scene. The trace is the caller's to free. */
struct bytes scene_end(struct scene *scene);

/* AT(scene, 100, GO_START, GOTRACE_NUMBER(TARGET, 2)) */
#define AT(scene, time, type, ...)                                                                           \
    (GOTRACE_BUILD(&(scene)->builder, 0, GOTRACE_EV_##type, __VA_ARGS__), scene_emit(scene, time))
#define NOTHING GOTRACE_CONTEXT(THREAD, 1)

#define assert_near(value, expected, margin)                                                                 \
    do {                                                                                                     \
        if ((value) < (expected) - (margin) || (value) > (expected) + (margin))                              \
            fail_msg("%f is not %f", (double)(value), (double)(expected));                                   \
    } while (0)

#endif
