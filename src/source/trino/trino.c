/* source/trino/trino.c: streams of rows, and the table of operations. */
#include "source/trino/trino.h"

#include "base/memory.h"
#include "source/trino/describe.h"
#include "source/trino/parameters.h"
#include "source/trino/query.h"
#include "source/trino/values.h"

typedef struct TrinoStream {
    SourceStream base;
    TrinoQuery query;
    List columns; /* of Column */
} TrinoStream;

static void trino_close(SourceStream *base) {
    trino_query_close(&((TrinoStream *)base)->query);
    free(base);
}

static SourceStream *trino_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                                Error *error) {
    TrinoStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (TrinoStream){{connection}, {(TrinoConnection *)connection}, query->columns};
    Buffer sql = {0};
    bool is_started =
        trino_write_statement(query, parameters, &sql, error) && trino_query_start(&stream->query, sql.data, error);
    buffer_free(&sql);
    if (is_started) return &stream->base;
    trino_close(&stream->base);
    return NULL;
}

static bool read_row(TrinoStream *stream, RowSink *sink, Error *error) {
    LIST_EACH (const Column, column, stream->columns) {
        Value value;
        if (!trino_read_value(stream->base.connection->environment, column->type,
                              stream->query.cells.items[column_at].value, sink->arena, &value, error)) {
            return column->table != NULL && error_detail(error, "The value is in column \"%s\" of table \"%s\".",
                                                         column->name, column->table->name);
        }
        vector_set(&sink->columns[column_at], sink->row_count, &value);
    }
    sink->row_count++;
    return true;
}

/* Rows that have come are handed on without waiting for the next page. */
static bool trino_fetch(SourceStream *base, RowSink *sink, Error *error) {
    TrinoStream *stream = (TrinoStream *)base;
    do {
        bool has_row = false;
        TRY(trino_query_next(&stream->query, stream->columns.count, &has_row, error));
        sink->at_end = !has_row;
        if (has_row) TRY(read_row(stream, sink, error));
    } while (!sink->at_end && row_sink_has_room(sink) && !trino_query_is_between_pages(&stream->query));
    return true;
}

/* libcurl connects again by itself. */
static bool trino_is_alive(SourceConnection *connection) { return true; }

const SourceOps trino_ops = {
    .kind = "trino",
    .dialect = "trino",
    .interleaves = true,
    .parse_uri = trino_parse_uri,
    .connect = trino_connect,
    .disconnect = trino_disconnect,
    .is_alive = trino_is_alive,
    .list_schemas = trino_list_schemas,
    .list_names = trino_list_names,
    .describe = trino_describe,
    .describe_in = trino_describe_in,
    .open = trino_open,
    .fetch = trino_fetch,
    .close = trino_close,
};
