#include "recorder/scene.h"

#define MOST_BYTES (4 << 20)

struct scene *scene_begin(void)
{
    struct scene *scene = calloc(1, sizeof *scene);
    assert_non_null(scene);
    scene->trace.data = malloc(MOST_BYTES);
    scene->goroutines = 1;
    assert_int_equal(gotrace_writer_create(&scene->writer, NULL), GOTRACE_OK);
    gotrace_writer_to_memory(scene->writer, scene->trace.data, MOST_BYTES);
    AT(scene, 0, PROC_STATUS, GOTRACE_NUMBER(PROC, 0), GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
    AT(scene, 0, GO_STATUS, GOTRACE_NUMBER(TARGET, 1), GOTRACE_NUMBER(THREAD, 1),
       GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    AT(scene, 0, PROCS_CHANGE, GOTRACE_NUMBER(PROCS, 4));
    return scene;
}

void scene_emit(struct scene *scene, uint64_t time)
{
    gotrace_event *event = &scene->builder.event;
    scene->now = time;
    event->time = SCENE_START + time * MS;
    event->thread = event->flags & GOTRACE_KNOWS_THREAD ? event->thread : 1;
    event->flags |= GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD;
    if (gotrace_writer_emit(scene->writer, event) != GOTRACE_OK)
        fail_msg("%s %s", scene->builder.message, gotrace_writer_error(scene->writer)->message);
}

void scene_turn(struct scene *scene, uint64_t time)
{
    AT(scene, time, HEAP_GOAL, NOTHING);
    AT(scene, time, END_OF_GENERATION, NOTHING);
    AT(scene, time, HEAP_GOAL, NOTHING);
}

struct bytes scene_end(struct scene *scene)
{
    assert_int_equal(gotrace_writer_finish(scene->writer), GOTRACE_OK);
    struct bytes trace = {scene->trace.data, (size_t)gotrace_writer_offset(scene->writer)};
    gotrace_writer_destroy(scene->writer);
    free(scene);
    return trace;
}
