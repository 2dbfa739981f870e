/* source/sqlite/sqlite.c: runs statements on a SQLite file. */
#include "source/sqlite/sqlite.h"

#include "base/memory.h"
#include "source/describe.h"
#include "source/path.h"
#include "source/sqlite/connection.h"
#include "source/sqlite/convert.h"
#include "source/sqlite/reuse.h"

typedef struct SqliteStream {
    SourceStream base;
    sqlite3_stmt *statement;
    SqliteTarget *targets;
    Arena arena;
} SqliteStream;

static bool sqlite_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error) {
    const char *path = text_starts_with(text_of(uri), "sqlite:") ? strchr(uri, ':') + 1 : uri;
    if (text_starts_with(text_of(path), "///")) path += 2;
    if (*path == '\0')
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "\"sqlite:\" must be followed by a path");
    TRY(path = path_absolute(path, arena, error));
    TRY(out->uri = out->display_uri = arena_printf(arena, error, "sqlite:%s", path));
    TRY(out->name = arena_string(arena, path_stem(path), error));
    return true;
}

/* A file that was replaced or deleted must be opened anew. */
static bool sqlite_is_alive(SourceConnection *base) {
    int has_moved = 0;
    sqlite3_file_control(((SqliteConnection *)base)->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return !has_moved;
}

static void sqlite_close(SourceStream *base) {
    SqliteStream *stream = (SqliteStream *)base;
    arena_free(&stream->arena);
    free(stream);
}

/* A join jumps about in its tables, and with the default of 2 MB spends most of its time reading pages again. */
static bool enlarge_cache(SqliteConnection *connection, Arena *arena, Error *error) {
    sqlite3_stmt *pragma = sqlite_prepare(connection, "PRAGMA cache_size = -32768", arena, error);
    TRY(pragma && (sqlite3_step(pragma) == SQLITE_DONE || sqlite_failed(connection, error)));
    connection->has_large_cache = true;
    return true;
}

static bool start_stream(SqliteStream *stream, const RemoteQuery *query, Error *error) {
    SqliteConnection *connection = (SqliteConnection *)stream->base.connection;
    if (query->joins && !connection->has_large_cache) TRY(enlarge_cache(connection, &stream->arena, error));
    TRY(stream->statement = sqlite_prepare_reusable(connection, query->sql, &stream->arena, error));
    if (query->columns.count > (size_t)sqlite3_column_count(stream->statement)) {
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned too few columns",
                         query->source->name);
    }
    TRY(stream->targets = arena_array(&stream->arena, query->columns.count + 1, sizeof *stream->targets, error));
    LIST_EACH (const Column, column, query->columns) {
        SqliteTarget *target = &stream->targets[column_at];
        target->type = column->type;
        if (column->table == NULL) continue;
        target->table = column->table->name;
        target->column = column->table->columns[column->position].name;
    }
    return true;
}

static bool bind_query(SqliteStream *stream, const RemoteQuery *query, const Value *values, Error *error) {
    LIST_EACH (const Expr, expr, query->parameters) {
        TRY(sqlite_value_bind(stream->statement, (int)expr_at + 1, expr->type.id, &values[expr_at], error));
    }
    return true;
}

static SourceStream *sqlite_open(SourceConnection *base, const RemoteQuery *query, const Value *parameters,
                                 Error *error) {
    SqliteStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    stream->base.connection = base;
    if (start_stream(stream, query, error) && bind_query(stream, query, parameters, error)) return &stream->base;
    sqlite_close(&stream->base);
    return NULL;
}

static bool read_row(SqliteStream *stream, RowSink *sink, Error *error) {
    size_t row = sink->row_count++;
    for (size_t i = 0; i < sink->column_count; i++) {
        Vector *vector = &sink->columns[i];
        sqlite3_value *stored = sqlite3_column_value(stream->statement, (int)i);
        if (vector->type == TYPE_INT8 && sqlite3_value_type(stored) == SQLITE_INTEGER) {
            vector->nulls[row] = false;
            vector->ints[row] = sqlite3_value_int64(stored);
            continue;
        }
        Value value;
        TRY(sqlite_value_read(&stream->targets[i], stored, sink->arena, &value, error));
        vector_set(vector, row, &value);
    }
    return true;
}

static bool sqlite_fetch(SourceStream *base, RowSink *sink, Error *error) {
    SqliteStream *stream = (SqliteStream *)base;
    while (row_sink_has_room(sink) && !sink->at_end) {
        int code = sqlite3_step(stream->statement);
        if (code == SQLITE_ROW) {
            TRY(read_row(stream, sink, error));
        } else if (code == SQLITE_DONE) {
            sink->at_end = true;
        } else {
            return sqlite_failed((SqliteConnection *)base->connection, error);
        }
    }
    return true;
}

static bool sqlite_execute(SourceConnection *base, const char *sql, Error *error) {
    SqliteConnection *connection = (SqliteConnection *)base;
    connection->has_failure = false;
    return sqlite3_exec(connection->database, sql, NULL, NULL, NULL) == SQLITE_OK || sqlite_failed(connection, error);
}

static bool write_once(SqliteStream *stream, WriteRequest *request, const Value *values, Error *error) {
    SqliteConnection *connection = (SqliteConnection *)stream->base.connection;
    for (size_t i = 0; i < request->parameter_count; i++) {
        if (request->stores_values) TRY(sqlite_value_check_storable(request->types[i], &values[i], error));
        TRY(sqlite_value_bind(stream->statement, (int)i + 1, request->types[i], &values[i], error));
    }
    int code;
    while ((code = sqlite3_step(stream->statement)) == SQLITE_ROW) {
        if (request->columns.count > 0)
            TRY(write_request_make_room(request, error) && read_row(stream, &request->sink, error));
        request->count++;
    }
    if (code != SQLITE_DONE) return sqlite_failed(connection, error);
    if (sqlite3_column_count(stream->statement) == 0)
        request->count += (uint64_t)sqlite3_changes64(connection->database);
    sqlite3_reset(stream->statement);
    return true;
}

static bool sqlite_write(SourceConnection *base, WriteRequest *request, Error *error) {
    SqliteStream stream = {{base}};
    bool written =
        start_stream(&stream, &(RemoteQuery){base->source, request->sql, .columns = request->columns}, error);
    for (size_t run = 0; written && run < request->run_count; run++) {
        written = write_once(&stream, request, request->values + run * request->parameter_count, error);
    }
    arena_free(&stream.arena);
    return written;
}

static void sqlite_write_placeholder(size_t number, const TableColumn *column, Buffer *out) {
    buffer_append_char(out, '?');
}

/* A column can hide each of the rowid's names. */
static bool sqlite_row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    static const char *const names[] = {"_rowid_", "rowid", "oid"};
    for (size_t i = 0; traits_have(table->traits, "rowid") && i < COUNT_OF(names); i++) {
        if (describe_find_column(table, names[i]) >= 0) continue;
        TableColumn *rowid = describe_identity(arena, names[i], TYPE_INT8, out, error);
        return rowid != NULL && list_push(arena, &rowid->traits, "affinity=integer", error) &&
               list_push(arena, &rowid->traits, "checked", error);
    }
    return true;
}

/* Every level is serializable. A writer takes its lock first, as SQLite cannot wait for it once it has read. */
static bool sqlite_begin(SourceConnection *base, SourceTransactionMode mode, bool will_write, Error *error) {
    return sqlite_execute(base, will_write ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

static bool sqlite_commit(SourceConnection *base, Error *error) { return sqlite_execute(base, "COMMIT", error); }

static void sqlite_rollback(SourceConnection *base) {
    Environment *environment = base->environment;
    base->environment = NULL; /* so that it cannot be cancelled */
    sqlite3 *database = ((SqliteConnection *)base)->database;
    if (!sqlite3_get_autocommit(database)) sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    base->environment = environment;
    base->is_broken = !sqlite3_get_autocommit(database);
}

const SourceOps sqlite_ops = {
    .kind = "sqlite",
    .dialect = "sqlite",
    .interleaves = true,
    .retypes = true,
    .parse_uri = sqlite_parse_uri,
    .probe = sqlite_probe,
    .connect = sqlite_connect,
    .disconnect = sqlite_disconnect,
    .is_alive = sqlite_is_alive,
    .list_names = sqlite_list_names,
    .list_referrers = sqlite_list_referrers,
    .describe = sqlite_describe,
    .open = sqlite_open,
    .fetch = sqlite_fetch,
    .close = sqlite_close,
    .execute = sqlite_execute,
    .begin = sqlite_begin,
    .commit = sqlite_commit,
    .rollback = sqlite_rollback,
    .write = sqlite_write,
    .write_placeholder = sqlite_write_placeholder,
    .row_identity = sqlite_row_identity,
};
