/* A writer on a thread of its own, so that reading and writing overlap. */
#ifndef CLI_WRITER_THREAD_H
#define CLI_WRITER_THREAD_H

#include <gotrace/writer.h>

struct writer_thread;

/* Only the new thread may use the writer, until writer_thread_finish. */
struct writer_thread *writer_thread_start(gotrace_writer *writer);

/* Takes what one call of the reader gave. Returns false once the writer has failed. */
bool writer_thread_emit(struct writer_thread *thread, const gotrace_event *events, size_t count);

/* Waits until all is written. Returns the writer's first failure, or GOTRACE_OK. */
gotrace_status writer_thread_finish(struct writer_thread *thread);

#endif
