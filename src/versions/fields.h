/* Shorthand for the tables of rows. */
#ifndef GT_FIELDS_H
#define GT_FIELDS_H

#include "versions/versions.h"

#define STILL_WRITTEN UINT8_MAX

/* clang-format off */
#define NUMBER(field, wire_name)       {wire_name, GOTRACE_FIELD_##field, GOTRACE_STORAGE_NUMBER, 0}
#define STRING(field, wire_name, slot) {wire_name, GOTRACE_FIELD_##field, GOTRACE_STORAGE_STRING_ID, slot}
#define INLINE_TEXT(field, slot)       {"data", GOTRACE_FIELD_##field, GOTRACE_STORAGE_INLINE_TEXT, slot}
#define IMPLIED(field)                 {NULL, GOTRACE_FIELD_##field, GOTRACE_STORAGE_IMPLIED, 0}
#define STACK_ID                       {"stack", GOTRACE_FIELD_STACK, GOTRACE_STORAGE_STACK_ID, 0}
#define NEW_STACK                      {"new_stack", GOTRACE_FIELD_TARGET_STACK, GOTRACE_STORAGE_STACK_ID, 1}
#define DT                             NUMBER(DT, "dt")
#define G                              NUMBER(TARGET, "g")
#define NEW_G                          NUMBER(TARGET, "new_g")
#define G_SEQ                          NUMBER(SEQ, "g_seq")
#define P                              NUMBER(PROC, "p")
#define M                              NUMBER(THREAD, "m")
#define ID                             NUMBER(ID, "id")
#define TIME                           NUMBER(TICKS, "time")
#define TASK                           NUMBER(TASK, "task")
#define NAME                           STRING(NAME, "name_string", 0)

/* `extra` is how many of the fields are not arguments. */
#define SCHEMA(name, event_type, wire, since, extra, ...)                                \
    .schema = {                                                                          \
        .wire_name = (name), .type = GOTRACE_EV_##event_type, .wire_type = (wire),       \
        .first_version = (since),                                                        \
        .fields = (const gotrace_schema_field[]){__VA_ARGS__},                           \
        .field_count = GT_COUNT(((const gotrace_schema_field[]){__VA_ARGS__})),          \
        .arg_count = GT_COUNT(((const gotrace_schema_field[]){__VA_ARGS__})) - (extra)}
/* clang-format on */

#endif
