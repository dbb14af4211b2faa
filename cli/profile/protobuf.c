#include "profile/protobuf.h"

#include "core/values.h"

#include <stdlib.h>

void *parts_array(struct parts *parts, size_t count, size_t size)
{
    parts->items = room_for_one(parts->items, parts->count, sizeof *parts->items);
    return parts->items[parts->count++] = must_allocate(count, size);
}

void *parts_messages(struct parts *parts, const ProtobufCMessageDescriptor *descriptor, size_t count)
{
    void **pointers = parts_array(parts, count, sizeof *pointers);
    char *messages = parts_array(parts, count, descriptor->sizeof_message);
    for (size_t i = 0; i < count; i++) {
        pointers[i] = messages + i * descriptor->sizeof_message;
        protobuf_c_message_init(descriptor, pointers[i]);
    }
    return pointers;
}

char **parts_strings(struct parts *parts, const struct dictionary *dictionary)
{
    char **strings = parts_array(parts, dictionary->strings.count, sizeof *strings);
    for (uint32_t i = 0; i < dictionary->strings.count; i++)
        strings[i] = string_at(dictionary, i);
    return strings;
}

bool protobuf_pack(struct text *out, const ProtobufCMessage *message, struct parts *parts)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    bool fits = size <= INT32_MAX;
    if (fits) {
        uint8_t *room = (uint8_t *)text_reserve(out, size);
        out->size += protobuf_c_message_pack(message, room);
    } else {
        say("the profile would take %s, and a protocol buffer ends at 2 GiB", show_size(size).text);
    }
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i]);
    free(parts->items);
    return fits;
}
