/* A new SQLite database with the schema of schema.sql, to which rows are added in one transaction. libsqlite3
 * is loaded only for this. */
#ifndef CLI_EXPORT_DATABASE_H
#define CLI_EXPORT_DATABASE_H

#include "core/base.h"

#include <string.h>

enum table_name { FILES, GOROUTINES, SPANS, TASKS, REGIONS, LOGS, STACKS, FRAMES, TABLE_COUNT };

/* A zeroed one is NULL. A text must last until its row is inserted. */
struct value {
    enum { VALUE_IS_NULL, VALUE_IS_INTEGER, VALUE_IS_TEXT } type;
    uint32_t size;
    union {
        uint64_t number;
        const char *text;
    };
};

static inline struct value integer(uint64_t number)
{
    return (struct value){VALUE_IS_INTEGER, .number = number};
}

/* NULL for the number that stands for none. */
static inline struct value integer_unless(uint64_t number, uint64_t none)
{
    return number == none ? (struct value){0} : integer(number);
}

static inline struct value text_value(gotrace_text text)
{
    return (struct value){VALUE_IS_TEXT, (uint32_t)text.size, .text = text.size ? text.data : ""};
}

static inline struct value text_unless_empty(gotrace_text text)
{
    return text.size ? text_value(text) : (struct value){0};
}

struct database;

/* `path` is an empty file, and `name` is for messages. Returns NULL after saying why not. */
struct database *database_open(const char *path, const char *name);

/* Rows that wait to be inserted, which any thread can gather. It starts zeroed. */
struct batch {
    struct {
        struct value *values;
        size_t count, capacity;
    } tables[TABLE_COUNT];
};

/* The values are those of the table's columns. */
#define BATCH_ADD(batch, table, ...)                                                                         \
    batch_add(batch, table, (struct value[]){__VA_ARGS__}, COUNT(((struct value[]){__VA_ARGS__})))

static inline void batch_add(struct batch *batch, enum table_name table, const struct value *row,
                             size_t columns)
{
    if (batch->tables[table].capacity - batch->tables[table].count < columns)
        batch->tables[table].values = must_resize(
            batch->tables[table].values,
            batch->tables[table].capacity = 2 * batch->tables[table].capacity + columns, sizeof *row);
    memcpy(&batch->tables[table].values[batch->tables[table].count], row, columns * sizeof *row);
    batch->tables[table].count += columns;
}

void batch_free(struct batch *batch);

/* Empties the batch. Returns false if anything has failed, which is said once. */
bool database_insert(struct database *database, struct batch *batch);

/* Commits, if asked to, and frees it. Returns false if anything has failed. */
bool database_close(struct database *database, bool commits);

#endif
