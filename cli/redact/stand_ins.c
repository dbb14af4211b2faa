#include "redact/stand_ins.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_ADDRESS = 0x1000, ADDRESS_STEP = 0x10 };

struct place {
    uint64_t pc, line;
    uint32_t function, file; /* In `frame_texts`. */
};

static uint32_t intern(struct stand_ins *stand_ins, struct table *table, const void *data, size_t size)
{
    uint32_t known = table->count;
    uint32_t index = table_intern(table, data, size);
    stand_ins->held += index == known ? size + TABLE_ENTRY_COST : 0;
    return index;
}

gotrace_text stand_in_for_text(struct stand_ins *stand_ins, gotrace_text text, enum use use)
{
    if (text.size == 0)
        return text;
    uint32_t known = stand_ins->texts.count;
    uint32_t index = intern(stand_ins, &stand_ins->texts, text.data, text.size);
    if (index == known) {
        stand_ins->names = room_for_one(stand_ins->names, known, sizeof *stand_ins->names);
        stand_ins->names[index] = must_format("%s-%" PRIu32, use_name(use), index + 1);
    }
    return text_of_string(stand_ins->names[index]);
}

static uint64_t address_at(uint32_t index)
{
    return FIRST_ADDRESS + (uint64_t)index * ADDRESS_STEP;
}

uint64_t stand_in_for_address(struct stand_ins *stand_ins, const gotrace_frame *frame)
{
    struct place place = {frame->pc, frame->line, 0, 0};
    place.function = intern(stand_ins, &stand_ins->frame_texts, frame->function.data, frame->function.size);
    place.file = intern(stand_ins, &stand_ins->frame_texts, frame->file.data, frame->file.size);
    return address_at(intern(stand_ins, &stand_ins->frames, &place, sizeof place));
}

void stand_ins_print(const struct stand_ins *stand_ins, struct text *out)
{
    text_string(out, "\"texts\":{");
    for (uint32_t i = 0; i < stand_ins->texts.count; i++) {
        text_string(out, i > 0 ? ",\n" : "\n");
        text_json_member(out, stand_ins->names[i], table_text(&stand_ins->texts, i));
    }
    text_string(out, "},\n\"frames\":{");
    for (uint32_t i = 0; i < stand_ins->frames.count; i++) {
        const struct place *place = stand_ins->frames.entries[i].data;
        text_format(out, "%s\n\"0x%" PRIx64 "\":{\"pc\":%" PRIu64 ",", i > 0 ? "," : "", address_at(i),
                    place->pc);
        text_json_member(out, "func", table_text(&stand_ins->frame_texts, place->function));
        text_char(out, ',');
        text_json_member(out, "file", table_text(&stand_ins->frame_texts, place->file));
        text_format(out, ",\"line\":%" PRIu64 "}", place->line);
    }
    text_char(out, '}');
}

void stand_ins_free(struct stand_ins *stand_ins)
{
    for (uint32_t i = 0; i < stand_ins->texts.count; i++)
        free(stand_ins->names[i]);
    free((void *)stand_ins->names);
    table_free(&stand_ins->texts);
    table_free(&stand_ins->frames);
    table_free(&stand_ins->frame_texts);
}
