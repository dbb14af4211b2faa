/* What the two protobuf formats share. */
#ifndef CLI_PROFILE_PROTOBUF_H
#define CLI_PROFILE_PROTOBUF_H

#include "profile/model.h"

#include <protobuf-c/protobuf-c.h>

/* The parts of one message, to be freed together. A zeroed one is empty. */
struct parts {
    void **items;
    size_t count;
};

/* Zeroed memory. */
void *parts_array(struct parts *parts, size_t count, size_t size);

/* An array of pointers to new messages, as a repeated field takes it. */
void *parts_messages(struct parts *parts, const ProtobufCMessageDescriptor *descriptor, size_t count);

/* The dictionary's strings, as a repeated field takes them. Add none afterwards. */
char **parts_strings(struct parts *parts, const struct dictionary *dictionary);

/* Append the message to `out`, and free its parts. Returns false after saying that it is too large. */
bool protobuf_pack(struct text *out, const ProtobufCMessage *message, struct parts *parts);

#endif
