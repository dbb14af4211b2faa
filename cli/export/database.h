/* A new SQLite database with the schema of schema.sql, to which rows are added in one transaction. libsqlite3
 * is loaded only for this. */
#ifndef CLI_EXPORT_DATABASE_H
#define CLI_EXPORT_DATABASE_H

#include "core/base.h"

enum table_name { FILES, GOROUTINES, SPANS, TASKS, REGIONS, LOGS, STACKS, FRAMES, TABLE_COUNT };

/* A zeroed one is NULL. A text must last until database_flush. */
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

/* `row` has a value for each of the table's columns. After a failure, which is said once, rows are dropped.
 */
void database_add(struct database *database, enum table_name table, const struct value *row);
/* Returns false if anything has failed. */
bool database_flush(struct database *database);

/* Commits, if asked to, and frees it. Returns false if anything has failed. */
bool database_close(struct database *database, bool commits);

#endif
