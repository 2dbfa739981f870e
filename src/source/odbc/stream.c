/* source/odbc/stream.c: all but bytes arrive as text, since a driver's own conversions turn a misfit into 0.
 *
 * Each column is bound to a row of fixed cells, and a value too long for its cell is read again. A driver that cannot
 * do that is asked for one row at a time, unless every value is sure to fit. */
#include "source/odbc/stream.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "dialect/entry.h"
#include "source/settings.h"

enum { SHORT_CELL_BYTES = 64, LONG_CELL_BYTES = 512, BLOCK_BYTES = 256 << 10, MOST_SHOWN_BYTES = 100 };

typedef struct Cells {
    size_t width;
    char *bytes;
    SQLLEN *lengths;
} Cells;

typedef struct OdbcStream {
    SourceStream base;
    OdbcConnection *connection;
    SQLHSTMT statement;
    List columns; /* of Column */
    Cells *cells; /* for each column; NULL when rows come one at a time */
    SQLULEN block_rows;
    SQLUSMALLINT *statuses;
    size_t next_row;
    Buffer long_value;
    Environment defaults;
    Arena arena;
} OdbcStream;

static bool is_short(TypeId type) { return type_storage(type) != STORAGE_TEXT && type != TYPE_NUMERIC; }
static SQLSMALLINT c_type_of(TypeId type) { return type == TYPE_BYTEA ? SQL_C_BINARY : SQL_C_CHAR; }
static size_t cell_width(TypeId type) { return is_short(type) ? SHORT_CELL_BYTES : LONG_CELL_BYTES; }

static bool always_fits(const OdbcConnection *connection, Type type) {
    enum { MOST_CHARACTERS = (LONG_CELL_BYTES - 1) / UTF8_MAX_BYTES };
    if (is_short(type.id) || type.modifier < 0) return is_short(type.id);
    if (type.id == TYPE_NUMERIC) return numeric_modifier_precision(type.modifier) <= MOST_CHARACTERS;
    return type.id == TYPE_VARCHAR && type.modifier <= length_modifier(MOST_CHARACTERS) &&
           traits_have(connection->traits, "enforces_lengths");
}

static bool check(OdbcStream *stream, SQLRETURN result, Error *error) {
    return odbc_check(stream->connection, stream->statement, result, error);
}

static bool bind_blocks(OdbcStream *stream, Error *error) {
    const Manager *manager = &stream->connection->manager;
    size_t row_bytes = 0;
    LIST_EACH (const Column, column, stream->columns) {
        if (!always_fits(stream->connection, column->type) && !stream->connection->rereads_in_blocks) return true;
        row_bytes += cell_width(column->type.id);
    }
    if (row_bytes == 0) return true;
    size_t rows = MAX(1, MIN(BATCH_CAPACITY, BLOCK_BYTES / row_bytes));
    if (!SQL_SUCCEEDED(manager->SQLSetStmtAttr(stream->statement, SQL_ATTR_ROW_ARRAY_SIZE, manager_number(rows), 0)))
        return true;
    TRY(stream->statuses = arena_array(&stream->arena, rows, sizeof *stream->statuses, error));
    TRY(check(stream, manager->SQLSetStmtAttr(stream->statement, SQL_ATTR_ROW_STATUS_PTR, stream->statuses, 0), error));
    TRY(check(stream, manager->SQLSetStmtAttr(stream->statement, SQL_ATTR_ROWS_FETCHED_PTR, &stream->block_rows, 0),
              error));
    TRY(stream->cells = arena_array(&stream->arena, stream->columns.count, sizeof *stream->cells, error));
    LIST_EACH (const Column, column, stream->columns) {
        Cells *cells = &stream->cells[column_at];
        cells->width = cell_width(column->type.id);
        TRY(cells->bytes = arena_bytes(&stream->arena, rows * cells->width, error));
        TRY(cells->lengths = arena_array(&stream->arena, rows, sizeof *cells->lengths, error));
        TRY(check(stream,
                  manager->SQLBindCol(stream->statement, (SQLUSMALLINT)(column_at + 1), c_type_of(column->type.id),
                                      cells->bytes, (SQLLEN)cells->width, cells->lengths),
                  error));
    }
    return true;
}

SourceStream *odbc_stream_make(OdbcConnection *connection, SQLHSTMT statement, List columns, Error *error) {
    OdbcStream *stream = memory_alloc(1, sizeof *stream, error);
    if (stream == NULL) odbc_statement_free(connection, statement);
    TRY(stream);
    *stream = (OdbcStream){{&connection->base}, connection, statement, columns};
    if (bind_blocks(stream, error)) return &stream->base;
    odbc_stream_close(&stream->base);
    return NULL;
}

SourceStream *odbc_stream_open(SourceConnection *base, const RemoteQuery *query, const Value *parameters,
                               Error *error) {
    const Dialect *dialect = base->source->dialect;
    if (query->parameters.count > 0 && !string_equal(dialect->marker, "?")) {
        TRY(error_set(error, SQLSTATE_NOT_SUPPORTED,
                      "dialect %s cannot send parameters through ODBC, which needs \"marker ?\"", dialect->name));
    }
    TypeId *types = memory_alloc(query->parameters.count + 1, sizeof *types, error);
    TRY(types);
    LIST_EACH (const Expr, parameter, query->parameters) types[parameter_at] = parameter->type.id;
    OdbcConnection *connection = (OdbcConnection *)base;
    SQLHSTMT statement =
        odbc_start(connection, query->sql, (OdbcParameters){types, parameters, query->parameters.count}, error);
    free(types);
    return statement != NULL ? odbc_stream_make(connection, statement, query->columns, error) : NULL;
}

static bool read_cell(OdbcStream *stream, size_t position, TypeId type, Value *out, Error *error) {
    if (stream->cells != NULL) {
        const Cells *cells = &stream->cells[position];
        SQLLEN length = cells->lengths[stream->next_row];
        *out = length == SQL_NULL_DATA
                   ? value_null()
                   : value_text((Text){cells->bytes + stream->next_row * cells->width, (size_t)length});
        if (out->is_null || (length >= 0 && (size_t)length < cells->width)) return true;
        if (!stream->connection->rereads_in_blocks) {
            const Column *column = stream->columns.items[position];
            return error_set(error, SQLSTATE_INVALID_TEXT, "a value in column \"%s\" is too long to be a valid %s",
                             column->name, type_name(type));
        }
        TRY(check(stream,
                  stream->connection->manager.SQLSetPos(stream->statement, stream->next_row + 1, SQL_POSITION,
                                                        SQL_LOCK_NO_CHANGE),
                  error));
    }
    TRY(odbc_read(stream->connection, stream->statement, position + 1, c_type_of(type), &stream->long_value,
                  &out->is_null, error));
    out->text = buffer_text(&stream->long_value);
    return true;
}

static bool report_misfit(const Column *column, Text text, Error *error) {
    if (column->table == NULL || !error_is(error, "22")) return false;
    text.length = utf8_clip(text_slice(text, 0, utf8_valid_length(text)), MOST_SHOWN_BYTES);
    error_write(error, 0, error->sqlstate, "value \"%.*s\" in column \"%s\" of table \"%s\" is not a valid %s",
                TEXT_ARGS(text), column->name, column->table->name, type_name(column->type.id));
    Buffer name = {0};
    settings_write_column(column->table->name, column->name, &name);
    error_write_hint(error, "To read it as text, ATTACH the source WITH (column_types '%.*s text').",
                     TEXT_ARGS(buffer_text(&name)));
    buffer_free(&name);
    return false;
}

static bool decode(OdbcStream *stream, const Column *column, Arena *arena, Value *value, Error *error) {
    Text text = value->text;
    TypeId type = column->type.id;
    if (type_storage(type) == STORAGE_TEXT) TRY(arena_copy_text(arena, text, &text, error));
    value->text = text;
    if (type == TYPE_BYTEA) return true;
    /* MariaDB's driver gives a BIT as its byte, even when asked for text. */
    bool is_bit = type == TYPE_BOOL && text.length == 1 && (unsigned char)text.data[0] <= 1;
    if (is_bit) text = text_of(text.data[0] == 1 ? "t" : "f");
    /* A number gains the zeros that its driver leaves out. Text is never cut or padded to a length that the source
     * ignores. */
    Type wanted = type == TYPE_NUMERIC || type == TYPE_BPCHAR ? column->type : type_of(type);
    return (utf8_validate(text, error) && value_parse(&stream->defaults, wanted, text, arena, value, error)) ||
           report_misfit(column, text, error);
}

static bool next_block(OdbcStream *stream, bool *at_end, Error *error) {
    stream->next_row = 0;
    stream->block_rows = stream->cells == NULL;
    SQLRETURN result = stream->connection->manager.SQLFetch(stream->statement);
    *at_end = result == SQL_NO_DATA;
    for (size_t row = 0; stream->cells != NULL && SQL_SUCCEEDED(result) && row < stream->block_rows; row++) {
        if (stream->statuses[row] == SQL_ROW_ERROR) result = SQL_ERROR;
    }
    return check(stream, result, error);
}

static bool fill(OdbcStream *stream, RowSink *sink, Error *error) {
    while (row_sink_has_room(sink)) {
        if (stream->next_row >= stream->block_rows) TRY(next_block(stream, &sink->at_end, error));
        if (sink->at_end) break;
        LIST_EACH (const Column, column, stream->columns) {
            Value value = {0};
            TRY(read_cell(stream, column_at, column->type.id, &value, error));
            TRY(value.is_null || decode(stream, column, sink->arena, &value, error));
            vector_set(&sink->columns[column_at], sink->row_count, &value);
        }
        stream->next_row++;
        sink->row_count++;
    }
    return true;
}

bool odbc_stream_fetch(SourceStream *base, RowSink *sink, Error *error) {
    OdbcStream *stream = (OdbcStream *)base;
    odbc_watch(stream->connection, stream->statement);
    bool ok = fill(stream, sink, error);
    watch_end(&stream->connection->watch);
    return ok;
}

void odbc_stream_close(SourceStream *base) {
    OdbcStream *stream = (OdbcStream *)base;
    odbc_statement_free(stream->connection, stream->statement);
    buffer_free(&stream->long_value);
    environment_free(&stream->defaults);
    arena_free(&stream->arena);
    free(stream);
}
