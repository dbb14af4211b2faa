/* What a goroutine did, in the words of someone who has never read a trace. */
#ifndef CLI_EXPLAIN_PHRASES_H
#define CLI_EXPLAIN_PHRASES_H

#include "core/text.h"
#include "explain/path.h"

/* Such as "asleep in main.refresh (cache.go:42)". It can follow "which was". */
void phrase_step(struct text *out, const struct path *path, const struct step *step);
void phrase_wait(struct text *out, const struct past_span *wait);

/* How a visit's goroutine let the one before go on: such as "released by main.refresh (cache.go:44)". */
void phrase_waking(struct text *out, const struct path *path, const struct visit *visit);

/* Such as "goroutine 7 (main.refresh)". */
void phrase_goroutine(struct text *out, uint64_t id, gotrace_text function);

/* A text from the trace, quoted, and cut if it is long. */
void phrase_quoted(struct text *out, gotrace_text text);

#endif
