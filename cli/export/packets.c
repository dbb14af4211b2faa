#include "export/packets.h"

#include "perfetto.pb-c.h"

#include <stdlib.h>

enum { SEQUENCE = 1, STATE_CLEARED = 1 };
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum { UNIT_COUNT = 2, UNIT_BYTES = 3 };

/* More than a packet takes beside its text or event, and than an event beside its message. */
enum { PACKET_ROOM = 64, EVENT_ROOM = 104 };

static void pack(struct text *out, const ProtobufCMessage *trace, size_t text_size)
{
    uint8_t *room = (uint8_t *)text_reserve(out, PACKET_ROOM + text_size);
    out->size += protobuf_c_message_pack(trace, room);
}

static ProtobufCBinaryData bytes_of(gotrace_text text)
{
    union {
        const char *given;
        uint8_t *taken; /* Packing only reads it. */
    } data = {text.size ? text.data : ""};
    return (ProtobufCBinaryData){text.size, data.taken};
}

static void pack_packet(struct text *out, Perfetto__Packet *packet, size_t text_size)
{
    Perfetto__Trace trace = PERFETTO__TRACE__INIT;
    packet->sequence = SEQUENCE;
    trace.packet = packet;
    pack(out, &trace.base, text_size);
}

/* `table` is a member of `data`. */
static void pack_interned(struct text *out, Perfetto__InternedData *data, Perfetto__Interned **table,
                          uint32_t id, gotrace_text text)
{
    Perfetto__Interned entry = PERFETTO__INTERNED__INIT;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    entry.iid = id;
    entry.text = bytes_of(text);
    *table = &entry;
    packet.interned = data;
    pack_packet(out, &packet, text.size);
    *table = NULL;
}

void pack_name(struct text *out, uint32_t id, gotrace_text name)
{
    Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
    pack_interned(out, &data, &data.name, id, name);
}

void pack_argument_text(struct text *out, uint32_t id, gotrace_text text)
{
    Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
    pack_interned(out, &data, &data.argument_text, id, text);
}

void pack_start(struct text *out)
{
    static const char *const categories[] = {[CATEGORY_PROC] = "proc",    [CATEGORY_GOROUTINE] = "goroutine",
                                             [CATEGORY_STATE] = "state",  [CATEGORY_WAKEUP] = "wakeup",
                                             [CATEGORY_TASK] = "task",    [CATEGORY_REGION] = "region",
                                             [CATEGORY_LOG] = "log",      [CATEGORY_GC] = "gc",
                                             [CATEGORY_ASSIST] = "assist"};
    static const char *const arguments[] = {
        [ARGUMENT_GOROUTINE] = "goroutine", [ARGUMENT_WOKEN_BY] = "woken_by", [ARGUMENT_TASK] = "task",
        [ARGUMENT_PARENT] = "parent",       [ARGUMENT_PARTIAL] = "partial",   [ARGUMENT_LABEL] = "label",
        [ARGUMENT_STACK] = "stack",         [ARGUMENT_MESSAGE] = "message"};
    Perfetto__Packet first = PERFETTO__PACKET__INIT;
    first.has_sequence_flags = true;
    first.sequence_flags = STATE_CLEARED;
    pack_packet(out, &first, 0);
    Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
    for (uint32_t id = 1; id < COUNT(categories); id++)
        pack_interned(out, &data, &data.category, id, text_of_string(categories[id]));
    for (uint32_t id = 1; id < COUNT(arguments); id++)
        pack_interned(out, &data, &data.argument_name, id, text_of_string(arguments[id]));
}

void pack_track(struct text *out, uint32_t track, uint32_t parent, gotrace_text name, enum track_type type)
{
    Perfetto__CounterDescriptor counter = PERFETTO__COUNTER_DESCRIPTOR__INIT;
    Perfetto__TrackDescriptor descriptor = PERFETTO__TRACK_DESCRIPTOR__INIT;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    counter.unit = type == TRACK_OF_BYTES ? UNIT_BYTES : UNIT_COUNT;
    descriptor.uuid = track;
    descriptor.name = bytes_of(name);
    descriptor.has_parent_uuid = parent != 0;
    descriptor.parent_uuid = parent;
    descriptor.counter = type == TRACK_OF_SLICES ? NULL : &counter;
    packet.track = &descriptor;
    pack_packet(out, &packet, name.size);
}

static void fill_argument(Perfetto__Argument *argument, uint8_t name, uint64_t value, gotrace_text message)
{
    *argument = (Perfetto__Argument)PERFETTO__ARGUMENT__INIT;
    argument->name_iid = name;
    argument->has_text = name == ARGUMENT_MESSAGE;
    argument->has_text_iid = name == ARGUMENT_LABEL || name == ARGUMENT_STACK;
    argument->has_number = !argument->has_text && !argument->has_text_iid;
    argument->text = bytes_of(message);
    argument->text_iid = (uint32_t)value;
    argument->number = value;
}

/* Needs room for EVENT_ROOM bytes and the message. Returns the size. */
static size_t pack_event(uint8_t *room, const struct item *item, gotrace_text message)
{
    static const uint32_t types[] = {[ITEM_SLICE] = SLICE_BEGIN,
                                     [ITEM_BEGIN] = SLICE_BEGIN,
                                     [ITEM_END] = SLICE_END,
                                     [ITEM_INSTANT] = INSTANT,
                                     [ITEM_COUNTER] = COUNTER};
    Perfetto__Argument arguments[MOST_ARGUMENTS];
    Perfetto__Argument *pointers[MOST_ARGUMENTS];
    Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
    for (size_t i = 0; i < item->argument_count; i++)
        fill_argument(pointers[i] = &arguments[i], item->arguments[i], item->values[i], message);
    event.has_category_iid = event.has_name_iid = item->name != 0;
    event.category_iid = item->category;
    event.name_iid = item->name;
    event.n_arguments = item->argument_count;
    event.arguments = pointers;
    event.type = types[item->type];
    event.track_uuid = item->track;
    event.has_counter_value = item->type == ITEM_COUNTER;
    event.counter_value = item->value;
    event.has_flow_id = item->flow && item->type == ITEM_INSTANT;
    event.has_terminating_flow_id = item->flow && item->type == ITEM_SLICE;
    event.flow_id = event.terminating_flow_id = item->flow;
    return protobuf_c_message_pack(&event.base, room);
}

static void pack_event_packets(struct text *out, Perfetto__EventPacket **packets, size_t count,
                               size_t event_bytes)
{
    Perfetto__EventTrace trace = PERFETTO__EVENT_TRACE__INIT;
    trace.n_packets = count;
    trace.packets = packets;
    pack(out, &trace.base, count * PACKET_ROOM + event_bytes);
}

void pack_log(struct text *out, const struct item *item, gotrace_text message)
{
    Perfetto__EventPacket packet = PERFETTO__EVENT_PACKET__INIT;
    packet.timestamp = item->time;
    packet.sequence = SEQUENCE;
    packet.event.data = must_resize(NULL, EVENT_ROOM + message.size, 1);
    packet.event.len = pack_event(packet.event.data, item, message);
    pack_event_packets(out, &(Perfetto__EventPacket *){&packet}, 1, packet.event.len);
    free(packet.event.data);
}

enum {
    KEY_START = offsetof(struct item, flow),
    KEY_WORDS = (sizeof(struct item) - KEY_START) / 8,
    KNOWN_BITS = 12,
    ITEMS_AT_ONCE = 32,
    PACKETS_AT_ONCE = 128
};

struct packed_event {
    uint64_t used_in; /* The number of the latest batch. */
    size_t size;
    uint8_t bytes[EVENT_ROOM];
};

struct known_event {
    uint64_t key[KEY_WORDS];
    struct packed_event packed;
};

struct known_end {
    uint32_t track;
    struct packed_event packed;
};

struct packer {
    struct known_event events[1 << KNOWN_BITS];
    struct known_end ends[1 << KNOWN_BITS];
    /* The batch, whose packets point into those. */
    uint64_t batch;
    size_t count;
    Perfetto__EventPacket packets[PACKETS_AT_ONCE];
    Perfetto__EventPacket *pointers[PACKETS_AT_ONCE];
};

struct packer *packer_create(void)
{
    struct packer *packer = must_allocate(1, sizeof *packer);
    packer->batch = 1;
    for (size_t i = 0; i < PACKETS_AT_ONCE; i++) {
        perfetto__event_packet__init(packer->pointers[i] = &packer->packets[i]);
        packer->packets[i].sequence = SEQUENCE;
    }
    return packer;
}

static void pack_batch(struct packer *packer, struct text *out)
{
    pack_event_packets(out, packer->pointers, packer->count, packer->count * EVENT_ROOM);
    packer->count = 0;
    packer->batch++;
}

/* The event's bytes may be replaced, unless they are still to be packed. */
static void replace_event(struct packer *packer, struct text *out, struct packed_event *packed,
                          const struct item *item)
{
    if (packed->used_in == packer->batch)
        pack_batch(packer, out);
    packed->size = pack_event(packed->bytes, item, (gotrace_text){0});
}

static inline void add_packet(struct packer *packer, struct text *out, struct packed_event *packed,
                              uint64_t time)
{
    packed->used_in = packer->batch;
    packer->packets[packer->count].timestamp = time;
    packer->packets[packer->count++].event = (ProtobufCBinaryData){packed->size, packed->bytes};
    if (packer->count == PACKETS_AT_ONCE)
        pack_batch(packer, out);
}

static inline void key_of(const struct item *item, uint64_t key[KEY_WORDS])
{
    memcpy(key, (const char *)item + KEY_START, KEY_WORDS * sizeof *key);
}

static inline struct known_event *place_of(struct packer *packer, const struct item *item)
{
    uint64_t key[KEY_WORDS];
    uint64_t hash = 0;
    key_of(item, key);
    for (size_t i = 0; i < KEY_WORDS; i++)
        hash += key[i] * (UINT64_C(0x9e3779b97f4a7c15) + UINT64_C(0x2545f4914f6cdd1e) * i);
    return &packer->events[hash >> (64 - KNOWN_BITS)];
}

static inline void add_event(struct packer *packer, struct text *out, struct known_event *known,
                             const struct item *item)
{
    uint64_t key[KEY_WORDS];
    uint64_t difference = 0;
    key_of(item, key);
    for (size_t i = 0; i < KEY_WORDS; i++)
        difference |= key[i] ^ known->key[i];
    if (difference) {
        memcpy(known->key, key, sizeof key);
        replace_event(packer, out, &known->packed, item);
    }
    add_packet(packer, out, &known->packed, item->time);
}

static inline void add_end(struct packer *packer, struct text *out, const struct item *item)
{
    struct known_end *known = &packer->ends[item->track % COUNT(packer->ends)];
    if (known->track != item->track) {
        known->track = item->track;
        replace_event(packer, out, &known->packed, &(struct item){.track = item->track, .type = ITEM_END});
    }
    add_packet(packer, out, &known->packed, item->until);
}

/* The table is larger than a cache, so all places are fetched before any is needed. */
static void add_items(struct packer *packer, struct text *out, const struct item *items, size_t count)
{
    struct known_event *places[ITEMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        places[i] = place_of(packer, &items[i]);
        __builtin_prefetch(places[i]->key);
        __builtin_prefetch(places[i]->packed.bytes);
    }
    for (size_t i = 0; i < count; i++) {
        if (items[i].type != ITEM_END)
            add_event(packer, out, places[i], &items[i]);
        if (items[i].type == ITEM_SLICE || items[i].type == ITEM_END)
            add_end(packer, out, &items[i]);
    }
}

void pack_items(struct packer *packer, struct text *out, const struct item *items, size_t count)
{
    for (size_t at = 0; at < count; at += ITEMS_AT_ONCE)
        add_items(packer, out, items + at, MIN(count - at, ITEMS_AT_ONCE));
    pack_batch(packer, out);
}
