#include "export/sheet.h"

#include "commands/printer.h"
#include "common/hash.h"

#include <stdlib.h>

void sheet_init(struct sheet *sheet)
{
    *sheet = (struct sheet){0};
    own_memory_init(&sheet->own);
}

void sheet_free(struct sheet *sheet)
{
    gt_memory_end(sheet->own.memory);
    text_free(&sheet->scratch);
}

static uint32_t *find_id(struct sheet *sheet, gt_map *map, uint64_t key)
{
    struct id_record *record = must_have(gt_map_find_or_put(&sheet->own.memory, map, key, sizeof *record));
    return &record->value;
}

uint32_t sheet_scratch_name(struct sheet *sheet)
{
    pack_name(&sheet->page->packets, ++sheet->name_count, text_view(&sheet->scratch));
    sheet->scratch.size = 0;
    return sheet->name_count;
}

uint32_t sheet_name(struct sheet *sheet, const char *prefix, gotrace_text name)
{
    uint32_t *id = find_id(sheet, &sheet->names, gt_hash(name.data, name.size, (uintptr_t)prefix));
    if (*id == 0) {
        text_string(&sheet->scratch, prefix);
        text_escaped(&sheet->scratch, name);
        *id = sheet_scratch_name(sheet);
    }
    return *id;
}

static uint32_t add_scratch_text(struct sheet *sheet)
{
    pack_argument_text(&sheet->page->packets, ++sheet->argument_text_count, text_view(&sheet->scratch));
    sheet->scratch.size = 0;
    return sheet->argument_text_count;
}

uint32_t sheet_label(struct sheet *sheet, gotrace_text label)
{
    uint32_t *id = find_id(sheet, &sheet->argument_texts, gt_hash(label.data, label.size, 0));
    if (*id == 0) {
        text_escaped(&sheet->scratch, label);
        *id = add_scratch_text(sheet);
    }
    return *id;
}

void sheet_add_stack(struct sheet *sheet, struct item *item, const gotrace_stack *stack)
{
    if (stack->count == 0)
        return;
    uint32_t *id = find_id(sheet, &sheet->argument_texts, stack->digest);
    if (*id == 0) {
        for (size_t i = 0; i < stack->count; i++) {
            text_string(&sheet->scratch, i ? "\n" : "");
            render_frame(&sheet->scratch, &stack->frames[i]);
        }
        *id = add_scratch_text(sheet);
    }
    add_argument(item, ARGUMENT_STACK, *id);
}

uint32_t sheet_place(struct sheet *sheet, struct lanes *lanes, uint64_t from, uint64_t until)
{
    const uint32_t lane = lanes_find(lanes, from);
    if (lane == lanes->count)
        lanes_add(lanes, ++sheet->track_count);
    lanes_set_free(lanes, lane, until);
    return lanes->ids[lane];
}

void sheet_describe_lanes(struct sheet *sheet, const struct lanes *lanes, uint32_t parent)
{
    for (uint32_t lane = 0; lane < lanes->count; lane++)
        pack_track(&sheet->page->packets, lanes->ids[lane], parent, text_view(&sheet->scratch),
                   TRACK_OF_SLICES);
    sheet->scratch.size = 0;
}

void sheet_describe(struct sheet *sheet, uint32_t track, uint32_t parent, enum track_type type)
{
    pack_track(&sheet->page->packets, track, parent, text_view(&sheet->scratch), type);
    sheet->scratch.size = 0;
}

void page_pack(struct page *page)
{
    page->packer = page->packer ? page->packer : packer_create();
    pack_items(page->packer, &page->packets, page->items, page->count);
    page->count = 0;
}

void page_free(struct page *page)
{
    text_free(&page->packets);
    free(page->items);
    free(page->packer);
}
