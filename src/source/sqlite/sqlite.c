/* source/sqlite/sqlite.c: runs statements on a SQLite file. */
#include "source/sqlite/sqlite.h"

#include "base/memory.h"
#include "source/path.h"
#include "source/sqlite/connection.h"
#include "source/sqlite/convert.h"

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

static bool start_stream(SqliteStream *stream, const RemoteQuery *query, const Value *parameters, Error *error) {
    SqliteConnection *connection = (SqliteConnection *)stream->base.connection;
    TRY(stream->statement = sqlite_prepare(connection, query->sql, &stream->arena, error));
    if (query->columns.count > (size_t)sqlite3_column_count(stream->statement)) {
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "source \"%s\" returned too few columns",
                         query->source->name);
    }
    LIST_EACH (const Expr, parameter, query->parameters) {
        TRY(sqlite_value_bind(stream->statement, (int)parameter_at + 1, parameter->type.id, &parameters[parameter_at],
                              error));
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

static SourceStream *sqlite_open(SourceConnection *base, const RemoteQuery *query, const Value *parameters,
                                 Error *error) {
    SqliteStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    stream->base.connection = base;
    if (start_stream(stream, query, parameters, error)) return &stream->base;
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

static bool sqlite_begin_snapshot(SourceConnection *base, Error *error) { return sqlite_execute(base, "BEGIN", error); }

static void sqlite_end_snapshot(SourceConnection *base) {
    sqlite3 *database = ((SqliteConnection *)base)->database;
    if (!sqlite3_get_autocommit(database)) sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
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
    .describe = sqlite_describe,
    .open = sqlite_open,
    .fetch = sqlite_fetch,
    .close = sqlite_close,
    .execute = sqlite_execute,
    .begin_snapshot = sqlite_begin_snapshot,
    .end_snapshot = sqlite_end_snapshot,
};
