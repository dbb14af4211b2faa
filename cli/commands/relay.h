/* A writer on a thread of its own, so that reading and writing overlap. */
#ifndef CLI_RELAY_H
#define CLI_RELAY_H

#include <gotrace/writer.h>

struct relay;

/* The writer is the relay's until it is closed. */
struct relay *relay_open(gotrace_writer *writer);

/* Takes what one call of the reader gave. Returns false once the writer has failed. */
bool relay_pass(struct relay *relay, const gotrace_event *events, size_t count);

/* Waits until all is written. Returns the writer's first failure, or GOTRACE_OK. */
gotrace_status relay_close(struct relay *relay);

#endif
