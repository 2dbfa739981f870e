/* source/memory/scan.c: reads a table of a MemoryStore. */
#include "base/memory.h"
#include "base/pager.h"
#include "source/describe.h"
#include "source/memory/state.h"

typedef struct MemoryStream {
    SourceStream base;
    MemoryTable *table;
    List columns;
    size_t next, end;
    uint64_t opened; /* on the store's clock */
} MemoryStream;

/* By its OID, as the plan may hold a copy of the Table. */
static MemoryTable *find_table(const MemoryStore *store, const Table *wanted, Error *error) {
    for (MemoryTable *table = store->tables; table != NULL; table = table->next) {
        if (!table->is_dropped && table->table.oid == wanted->oid) return table;
    }
    error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" has been dropped", wanted->name);
    return NULL;
}

static SourceStream *memory_scan(SourceConnection *connection, const Plan *scan, struct EvalContext *context,
                                 Error *error) {
    MemoryStore *store = connection->source->context;
    MemoryTable *table = find_table(store, scan->scan.table, error);
    TRY(table);
    MemoryStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    *stream = (MemoryStream){{connection}, table, scan->columns, 0, table->rows.count, store->clock};
    table->references++;
    table->open_scans++;
    return &stream->base;
}

static bool memory_fetch(SourceStream *base, RowSink *sink, Error *error) {
    MemoryStream *stream = (MemoryStream *)base;
    const MemoryTable *table = stream->table;
    for (; stream->next < stream->end && row_sink_has_room(sink); stream->next++) {
        const MemoryRow *row = &table->rows.all[stream->next];
        if (stream->next % BATCH_CAPACITY == 0) pager_trim(table->rows.values.pager);
        if (row->deleted != 0 && row->deleted <= stream->opened) continue;
        LIST_EACH (const Column, column, stream->columns) {
            bool is_number = column->position == table->table.column_count;
            Value value = is_number ? value_int((int64_t)stream->next) : row->values[column->position];
            if (sink->columns[column_at].storage > STORAGE_FLOAT)
                TRY(value_keep(column->type.id, sink->arena, &value, error));
            vector_set(&sink->columns[column_at], sink->row_count, &value);
        }
        sink->row_count++;
    }
    pager_trim(table->rows.values.pager);
    sink->at_end = stream->next == stream->end;
    return true;
}

static void memory_close(SourceStream *base) {
    MemoryTable *table = ((MemoryStream *)base)->table;
    table->open_scans--;
    memory_table_release(table);
    free(base);
}

/* The row's number. */
static bool memory_row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    return describe_identity(arena, "row", TYPE_INT8, out, error) != NULL;
}

const SourceOps memory_ops = {.kind = "memory",
                              .interleaves = true,
                              .scan = memory_scan,
                              .fetch = memory_fetch,
                              .close = memory_close,
                              .row_identity = memory_row_identity};
