#include "export/database.h"

#include "common/line.h"
#include "core/library.h"
#include "core/text.h"
#include "schema.h"

#include <sqlite3.h>
#include <stdlib.h>

/* clang-format off */
#define LIBSQLITE_FUNCTIONS(X)                                                                        \
    X(sqlite3_bind_blob) X(sqlite3_bind_int64) X(sqlite3_bind_null) X(sqlite3_bind_text)              \
    X(sqlite3_close) X(sqlite3_column_count) X(sqlite3_errmsg) X(sqlite3_exec) X(sqlite3_finalize)    \
    X(sqlite3_open_v2) X(sqlite3_prepare_v2) X(sqlite3_reset) X(sqlite3_step)
/* clang-format on */

static struct {
    LIBSQLITE_FUNCTIONS(LIBRARY_MEMBER)
} libsqlite;

#define ENTRY(function) LIBRARY_FUNCTION(libsqlite, function)

/* A statement costs far more than a row. Old releases of SQLite take 999 values in one. */
enum { ROWS_AT_ONCE = 64 };

struct table {
    sqlite3_stmt *one_row, *many_rows;
    size_t columns;
};

struct database {
    sqlite3 *connection;
    const char *name;
    bool has_failed;
    struct table tables[TABLE_COUNT];
};

static bool check(struct database *database, int result)
{
    if (result != SQLITE_OK && result != SQLITE_DONE && !database->has_failed)
        database->has_failed =
            fail("cannot write %s: %s", database->name, libsqlite.sqlite3_errmsg(database->connection));
    return !database->has_failed;
}

static bool execute(struct database *database, const char *sql)
{
    return check(database, libsqlite.sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct database *database, struct text *sql)
{
    sqlite3_stmt *statement = NULL;
    check(database,
          libsqlite.sqlite3_prepare_v2(database->connection, text_terminated(sql), -1, &statement, NULL));
    text_free(sql);
    return statement;
}

static sqlite3_stmt *prepare_insert(struct database *database, const char *table, size_t columns, size_t rows)
{
    struct text sql = {0};
    /* With nothing to undo after a failure, SQLite keeps no journal for the statement. */
    text_format(&sql, "INSERT OR FAIL INTO %s VALUES (", table);
    for (size_t i = 0; i < columns * rows; i++)
        text_string(&sql, i == 0 ? "?" : i % columns ? ",?" : "),(?");
    text_char(&sql, ')');
    return prepare(database, &sql);
}

static void prepare_table(struct database *database, struct table *table, const char *name)
{
    struct text sql = {0};
    text_format(&sql, "SELECT * FROM %s", name);
    sqlite3_stmt *query = prepare(database, &sql);
    table->columns = (size_t)libsqlite.sqlite3_column_count(query);
    libsqlite.sqlite3_finalize(query);
    table->one_row = prepare_insert(database, name, table->columns, 1);
    table->many_rows = prepare_insert(database, name, table->columns, ROWS_AT_ONCE);
}

struct database *database_open(const char *path, const char *name)
{
    static const struct library_function functions[] = {LIBSQLITE_FUNCTIONS(ENTRY)};
    static const char *const table_names[TABLE_COUNT] = {"files",   "goroutines", "spans",  "tasks",
                                                         "regions", "logs",       "stacks", "frames"};
    if (!library_load(LIBRARY_FILE("libsqlite3", 0), "exporting to SQLite", functions, COUNT(functions)))
        return NULL;
    struct database *database = must_allocate(1, sizeof *database);
    database->name = name;
    /* Otherwise a name that starts with "file:" is a URI. */
    char *plain_path = must_format("%s%s", *path == '/' ? "" : "./", path);
    char *schema = must_format("%.*s", (int)sizeof schema_sql, (const char *)schema_sql);
    /* The file takes its place only once it is whole, so it needs no journal. */
    if (check(database, libsqlite.sqlite3_open_v2(plain_path, &database->connection,
                                                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)) &&
        execute(database,
                "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"))
        execute(database, schema);
    free(plain_path);
    free(schema);
    for (size_t i = 0; i < TABLE_COUNT && !database->has_failed; i++)
        prepare_table(database, &database->tables[i], table_names[i]);
    if (!database->has_failed)
        return database;
    database_close(database, false);
    return NULL;
}

static bool is_text(gotrace_text bytes)
{
    for (size_t at = 0, length = 1; at < bytes.size; at += length) {
        uint32_t code = (uint8_t)bytes.data[at];
        length = code < 0x80 ? 1 : gt_utf8_decode((gotrace_text){bytes.data + at, bytes.size - at}, &code);
        if (length == 0 || code == 0)
            return false;
    }
    return true;
}

static int bind(sqlite3_stmt *statement, int index, const struct value *value)
{
    if (value->type == VALUE_IS_INTEGER)
        return libsqlite.sqlite3_bind_int64(statement, index, (sqlite3_int64)value->number);
    if (value->type == VALUE_IS_NULL)
        return libsqlite.sqlite3_bind_null(statement, index);
    return is_text((gotrace_text){value->text, value->size})
               ? libsqlite.sqlite3_bind_text(statement, index, value->text, (int)value->size, SQLITE_STATIC)
               : libsqlite.sqlite3_bind_blob(statement, index, value->text, (int)value->size, SQLITE_STATIC);
}

/* A statement keeps its values, so those of the one `before`, if there was one, need not be bound again. */
static void insert(struct database *database, sqlite3_stmt *statement, const struct value *values,
                   const struct value *before, size_t count)
{
    int result = SQLITE_OK;
    for (size_t i = 0; i < count && result == SQLITE_OK; i++)
        if (!before || before[i].type != values[i].type || before[i].size != values[i].size ||
            (values[i].type == VALUE_IS_TEXT ? before[i].text != values[i].text
                                             : before[i].number != values[i].number))
            result = bind(statement, (int)i + 1, &values[i]);
    if (check(database, result))
        check(database, libsqlite.sqlite3_step(statement));
    libsqlite.sqlite3_reset(statement);
}

bool database_insert(struct database *database, struct batch *batch)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct table *table = &database->tables[i];
        const struct value *values = batch->tables[i].values;
        const size_t many = ROWS_AT_ONCE * table->columns;
        size_t done = 0;
        for (; batch->tables[i].count - done >= many; done += many)
            insert(database, table->many_rows, values + done, done ? values + done - many : NULL, many);
        for (; done < batch->tables[i].count; done += table->columns)
            insert(database, table->one_row, values + done, NULL, table->columns);
        batch->tables[i].count = 0;
    }
    return !database->has_failed;
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        free(batch->tables[i].values);
}

bool database_close(struct database *database, bool commits)
{
    if (commits && !database->has_failed)
        execute(database, "COMMIT");
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        libsqlite.sqlite3_finalize(database->tables[i].one_row);
        libsqlite.sqlite3_finalize(database->tables[i].many_rows);
    }
    libsqlite.sqlite3_close(database->connection);
    const bool has_failed = database->has_failed;
    free(database);
    return !has_failed;
}
