#include "walker.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Go's numbers for the records that frame a v2 trace. */
enum {
    BATCH = 1,
    STACKS = 2,
    STACK = 3,
    STRINGS = 4,
    STRING = 5,
    SAMPLES = 6,
    SAMPLE = 7,
    FREQUENCY = 8,
    EXPERIMENT = 49,
    SYNC = 50,
    SNAPSHOT = 51,
    GENERATION_END = 52
};

enum { V1_STRING = 37, V1_LOG = 48 };

struct walker {
    const uint8_t *data;
    size_t at, end;
    struct walk result;
};

static bool require(struct walker *w, bool condition, const char *problem)
{
    if (!condition && !w->result.problem) {
        w->result.problem = problem;
        w->result.offset = w->at;
    }
    return !w->result.problem;
}

static bool goes_on(const struct walker *w)
{
    return w->at < w->end && !w->result.problem;
}

static unsigned byte(struct walker *w)
{
    return require(w, w->at < w->end, "a record runs past its end") ? w->data[w->at++] : 0;
}

static uint64_t number(struct walker *w)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t next = byte(w);
        if (!require(w, shift < 63 || next <= 1, "a number has more than 64 bits"))
            return 0;
        value |= (next & 127) << shift;
        if (next < 128)
            return value;
    }
}

static void numbers(struct walker *w, uint64_t count)
{
    for (; count > 0 && !w->result.problem; count--)
        number(w);
}

/* Reads a length, and returns it if that many bytes follow. */
static size_t length(struct walker *w, uint64_t most)
{
    uint64_t value = number(w);
    return require(w, value <= most && value <= w->end - w->at, "a length is too large") ? (size_t)value : 0;
}

static void skip_text(struct walker *w, uint64_t most)
{
    size_t size = length(w, most);
    w->at += size;
}

/* The arguments of a thread's event, with `dt`; 0 if the type is not one. */
static unsigned event_arguments(unsigned type, unsigned version)
{
    static const char stable[] = "3314342311334311431232223221222534453345"; /* Types 9 to 48. */
    static const char experimental[] = "442332332";                          /* Types 128 to 136. */
    if (type >= 9 && type <= (version >= 23 ? 48U : 44U))
        return (unsigned)(stable[type - 9] - '0');
    return type >= 128 && type <= 136 && version >= 23 ? (unsigned)(experimental[type - 128] - '0') : 0;
}

static void walk_member(struct walker *w, unsigned section)
{
    unsigned type = byte(w);
    w->result.records++;
    if (section == STACKS && type == STACK) {
        number(w);
        uint64_t frames = number(w);
        require(w, frames <= 128, "a stack has too many frames");
        numbers(w, 4 * frames);
    } else if (section == STRINGS && type == STRING) {
        number(w);
        skip_text(w, 1024);
    } else if (section == SAMPLES && type == SAMPLE) {
        numbers(w, 5);
    } else if ((section == SYNC || section == FREQUENCY) && type == FREQUENCY) {
        number(w);
    } else if (section == SYNC && type == SNAPSHOT) {
        numbers(w, 4);
    } else {
        unsigned count = section == 0 ? event_arguments(type, w->result.version) : 0;
        require(w, count > 0, "a record is not of its batch's section");
        numbers(w, count);
    }
}

static void walk_batch(struct walker *w)
{
    numbers(w, 3);
    size_t size = length(w, 65536);
    size_t trace_end = w->end;
    w->end = w->at + size;
    w->result.batches++;
    if (size > w->result.largest_batch)
        w->result.largest_batch = size;
    unsigned first = size > 0 ? w->data[w->at] : 0;
    bool has_sync = w->result.version >= 25;
    bool is_marker = first == STACKS || first == STRINGS || first == SAMPLES || (first == SYNC && has_sync);
    w->at += is_marker;
    w->result.records += is_marker;
    while (goes_on(w))
        walk_member(w, is_marker || (first == FREQUENCY && !has_sync) ? first : 0);
    w->end = trace_end;
}

static void walk_v2_item(struct walker *w)
{
    unsigned type = byte(w);
    if (type == BATCH) {
        walk_batch(w);
    } else if (type == EXPERIMENT && w->result.version >= 23) {
        byte(w);
        numbers(w, 3);
        skip_text(w, 65536);
    } else {
        require(w, type == GENERATION_END && w->result.version >= 26, "a record stands outside any batch");
        w->result.generation_ends++;
    }
}

static void walk_v1_record(struct walker *w)
{
    unsigned first = byte(w);
    unsigned type = first % 64;
    unsigned count = first / 64;
    w->result.batches += type == BATCH;
    if (type == V1_STRING) {
        number(w);
    } else if (count < 3) {
        numbers(w, count + (w->result.version == 5 ? 2 : 1));
    } else {
        size_t size = length(w, UINT64_MAX);
        size_t trace_end = w->end;
        for (w->end = w->at + size; goes_on(w);)
            number(w);
        w->end = trace_end;
    }
    if (type == V1_STRING || type == V1_LOG)
        skip_text(w, 1000000);
}

struct walk walk_trace(const uint8_t *trace, size_t size)
{
    struct walker w = {.data = trace, .at = 16, .end = size};
    for (unsigned version = 5; version <= 26 && size >= 16; version++) {
        char header[32] = {0};
        snprintf(header, sizeof header, "go 1.%u trace", version);
        if (memcmp(header, trace, 16) == 0)
            w.result.version = version;
    }
    require(&w, w.result.version != 0, "there is no header");
    for (; goes_on(&w); w.result.records++)
        (w.result.version >= 22 ? walk_v2_item : walk_v1_record)(&w);
    return w.result;
}
