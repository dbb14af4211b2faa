/* What ties the records of a valid v1 trace together. With it they can go without the writer, which would
 * change those that stay. It judges no trace: the reader does that. */
#ifndef CLI_SYNTH_HISTORY_H
#define CLI_SYNTH_HISTORY_H

#include "synth/records.h"

/* The records on the timeline, in the order in which they happened. */
struct history {
    struct step *steps;
    size_t count;
    size_t goroutines, turns;
};

/* It points into `records`. */
struct history history_of(const struct records *records);

/* Does DROP_GOROUTINES or DROP_TURNS. */
void history_drop(const struct history *history, struct edit edit);

/* Closes the gaps that dropped records leave in sequence numbers. */
void history_renumber(const struct history *history);

/* As editor_count_oddities. */
size_t history_count_oddities(const struct history *history);

void history_free(struct history *history);

#endif
