/* Perfetto's packets. Most are first noted as items, which any thread can then pack. */
#ifndef CLI_EXPORT_PACKETS_H
#define CLI_EXPORT_PACKETS_H

#include "core/text.h"

enum category {
    CATEGORY_PROC = 1,
    CATEGORY_GOROUTINE,
    CATEGORY_STATE,
    CATEGORY_WAKEUP,
    CATEGORY_TASK,
    CATEGORY_REGION,
    CATEGORY_LOG,
    CATEGORY_GC,
    CATEGORY_ASSIST
};

enum item_type { ITEM_SLICE, ITEM_BEGIN, ITEM_END, ITEM_INSTANT, ITEM_COUNTER };

enum argument {
    ARGUMENT_GOROUTINE = 1,
    ARGUMENT_WOKEN_BY,
    ARGUMENT_TASK,
    ARGUMENT_PARENT,
    ARGUMENT_PARTIAL,
    ARGUMENT_LABEL,
    ARGUMENT_STACK,
    ARGUMENT_MESSAGE
};

enum { MOST_ARGUMENTS = 4 };

/* All from `flow` on says which event it is, so what is not used must be zero. */
struct item {
    uint64_t time, until;
    union {
        uint64_t flow; /* An instant starts it, and a slice ends it; or 0. */
        double value;  /* Of a counter. */
    };
    uint32_t track, name;
    uint8_t type, category;
    uint16_t argument_count;
    uint8_t arguments[MOST_ARGUMENTS];
    uint64_t values[MOST_ARGUMENTS]; /* For a label or a stack, the id of a text. */
};

static inline void add_argument(struct item *item, enum argument argument, uint64_t value)
{
    item->arguments[item->argument_count] = (uint8_t)argument;
    item->values[item->argument_count++] = value;
}

/* The packets that a file starts with. */
void pack_start(struct text *out);

/* The same few events come again and again at other times. A packer keeps them packed, for one thread.
 * Release it with free(). */
struct packer;
struct packer *packer_create(void);
void pack_items(struct packer *packer, struct text *out, const struct item *items, size_t count);

/* An instant with an ARGUMENT_MESSAGE. */
void pack_log(struct text *out, const struct item *item, gotrace_text message);

/* Ids count from 1, and must be packed before the items that have them. */
void pack_name(struct text *out, uint32_t id, gotrace_text name);
void pack_argument_text(struct text *out, uint32_t id, gotrace_text text);

enum track_type { TRACK_OF_SLICES, TRACK_OF_COUNTS, TRACK_OF_BYTES };

/* A counter's track comes before its items; any other may come after them. `parent` may be 0. */
void pack_track(struct text *out, uint32_t track, uint32_t parent, gotrace_text name, enum track_type type);

#endif
