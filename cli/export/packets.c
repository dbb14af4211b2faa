#include "export/packets.h"

#include "perfetto.pb-c.h"

enum { SEQUENCE = 1, STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum { UNIT_COUNT = 2, UNIT_BYTES = 3 };

/* More than any packet takes beside its text. */
enum { PACKET_ROOM = 256 };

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
    packet.has_sequence_flags = true;
    packet.sequence_flags = NEEDS_STATE;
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

static void pack_begin(struct text *out, const struct item *item, gotrace_text message)
{
    Perfetto__Argument arguments[MOST_ARGUMENTS];
    Perfetto__Argument *pointers[MOST_ARGUMENTS];
    Perfetto__BeginEvent event = PERFETTO__BEGIN_EVENT__INIT;
    Perfetto__BeginPacket packet = PERFETTO__BEGIN_PACKET__INIT;
    Perfetto__BeginTrace trace = PERFETTO__BEGIN_TRACE__INIT;
    for (size_t i = 0; i < item->argument_count; i++)
        fill_argument(pointers[i] = &arguments[i], item->arguments[i], item->values[i], message);
    event.category_iid = item->category;
    event.n_arguments = item->argument_count;
    event.arguments = pointers;
    event.type = item->type == ITEM_INSTANT ? INSTANT : SLICE_BEGIN;
    event.name_iid = item->name;
    event.track_uuid = item->track;
    event.has_flow_id = item->flow && item->type == ITEM_INSTANT;
    event.has_terminating_flow_id = item->flow && item->type != ITEM_INSTANT;
    event.flow_id = event.terminating_flow_id = item->flow;
    packet.timestamp = item->time;
    packet.sequence = SEQUENCE;
    packet.event = &event;
    packet.sequence_flags = NEEDS_STATE;
    trace.packet = &packet;
    pack(out, &trace.base, message.size);
}

static void pack_end(struct text *out, const struct item *item)
{
    Perfetto__EndEvent event = PERFETTO__END_EVENT__INIT;
    Perfetto__EndPacket packet = PERFETTO__END_PACKET__INIT;
    Perfetto__EndTrace trace = PERFETTO__END_TRACE__INIT;
    event.type = SLICE_END;
    event.track_uuid = item->track;
    packet.timestamp = item->until;
    packet.sequence = SEQUENCE;
    packet.event = &event;
    trace.packet = &packet;
    pack(out, &trace.base, 0);
}

static void pack_counter(struct text *out, const struct item *item)
{
    Perfetto__CounterEvent event = PERFETTO__COUNTER_EVENT__INIT;
    Perfetto__CounterPacket packet = PERFETTO__COUNTER_PACKET__INIT;
    Perfetto__CounterTrace trace = PERFETTO__COUNTER_TRACE__INIT;
    event.type = COUNTER;
    event.track_uuid = item->track;
    event.value = item->value;
    packet.timestamp = item->time;
    packet.sequence = SEQUENCE;
    packet.event = &event;
    trace.packet = &packet;
    pack(out, &trace.base, 0);
}

void pack_item(struct text *out, const struct item *item, gotrace_text message)
{
    if (item->type == ITEM_COUNTER)
        pack_counter(out, item);
    else if (item->type != ITEM_END)
        pack_begin(out, item, message);
    if (item->type == ITEM_SLICE || item->type == ITEM_END)
        pack_end(out, item);
}
