/* What a Perfetto file is made of as it grows: names and stacks with their ids, tracks, and the items that
 * wait to be packed. */
#ifndef CLI_EXPORT_SHEET_H
#define CLI_EXPORT_SHEET_H

#include "core/map.h"
#include "export/lanes.h"
#include "export/packets.h"

#include <gotrace/event.h>

/* What one block of events gives. The packets go first. */
struct page {
    struct text packets;
    struct item *items;
    size_t count, capacity;
    struct packer *packer;
};

/* It must not move. */
struct sheet {
    struct page *page; /* The one that is being filled. */
    struct own_memory own;
    gt_map names, argument_texts;
    uint32_t name_count, argument_text_count, track_count;
    struct text scratch;
};

void sheet_init(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

/* The ids of texts, which are escaped. `prefix` is a literal. */
uint32_t sheet_name(struct sheet *sheet, const char *prefix, gotrace_text name);
uint32_t sheet_label(struct sheet *sheet, gotrace_text label);
/* A new id for the name in `scratch`, which is then empty again. */
uint32_t sheet_scratch_name(struct sheet *sheet);

/* Adds the stack as an argument, unless it is empty. */
void sheet_add_stack(struct sheet *sheet, struct item *item, const gotrace_stack *stack);

/* The track for a slice among others that overlap it. A lane's id is its track. */
uint32_t sheet_place(struct sheet *sheet, struct lanes *lanes, uint64_t from, uint64_t until);

/* Describes the tracks of some lanes by the name in `scratch`, as for sheet_scratch_name. Perfetto shows
 * tracks with one name and parent as one. */
void sheet_describe_lanes(struct sheet *sheet, const struct lanes *lanes, uint32_t parent);
void sheet_describe(struct sheet *sheet, uint32_t track, uint32_t parent, enum track_type type);

/* Packs the page's items behind its packets. */
void page_pack(struct page *page);
void page_free(struct page *page);

/* The result lasts until the next is added. */
static inline struct item *sheet_add(struct sheet *sheet, enum item_type type, enum category category,
                                     uint32_t track)
{
    struct page *page = sheet->page;
    if (page->count == page->capacity)
        page->items = must_resize(page->items, page->capacity = 2 * page->capacity + 1, sizeof *page->items);
    struct item *item = &page->items[page->count++];
    *item = (struct item){.track = track, .type = (uint8_t)type, .category = (uint8_t)category};
    return item;
}

#endif
