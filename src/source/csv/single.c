#include "source/csv/single.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "source/csv/reader.h"
#include "source/write.h"
#include "types/datetime/zone.h"

bool table_is_in_files(const Table *table) { return table->partitioning != NULL || source_is_files(table->source); }

static uint64_t hash_more(uint64_t hash, const char *text) {
    return hash_combine(hash, hash_text(text_of(text != NULL ? text : "")));
}

static uint64_t hash_reading(const Table *table, const CsvTable *columns, const Environment *environment) {
    uint64_t hash = environment->date_order;
    LIST_EACH (const SourceOption, option, table->source->options)
        hash = hash_more(hash_more(hash, option->name), option->value);
    for (size_t i = 0; i < columns->column_count; i++) {
        const CsvColumn *column = &columns->columns[i];
        TypeId element = type_element(column->type.id);
        hash = hash_combine(hash_more(hash, column->name), type_info(column->type.id)->oid);
        hash = hash_combine(hash, (uint32_t)column->type.modifier);
        if ((element == TYPE_TIMESTAMPTZ || element == TYPE_TIMETZ) && environment->zone != NULL &&
            !zone_is_utc(environment->zone))
            hash = hash_more(hash, zone_name(environment->zone));
        if (element == TYPE_INTERVAL) hash = hash_combine(hash, environment->interval_style);
    }
    return hash;
}

/* Any program can set a file's time of modification back, but not that of its last change of status. */
bool csv_single_stamp(const Table *table, ScannedFile file, const Environment *environment, Arena *arena,
                      struct stat *status, const char **out, Error *error) {
    bool is_in_place;
    *out = NULL;
    TRY(file_view_status(file.view, file.path, status, &is_in_place, error));
    if (!is_in_place) return true;
    *out = arena_printf(arena, error, "%jx-%jx-%jx.%lx-%jx.%lx-%" PRIx64, (uintmax_t)status->st_ino,
                        (uintmax_t)status->st_size, (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                        (uintmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
                        hash_reading(table, file.columns, environment));
    return *out != NULL;
}

bool csv_single_keep(ScannedFile *file, Arena *arena, Error *error) {
    CsvTable *table = arena_copy(arena, file->columns, sizeof *table, error);
    TRY(table &&
        (table->columns = arena_copy(arena, table->columns, table->column_count * sizeof *table->columns, error)));
    file->columns = table;
    return (file->path = arena_strdup(arena, file->path, error)) != NULL &&
           file_view_hold(file_view_retain(file->view), arena, error) != NULL;
}

/* ---- As a table ---- */

typedef struct SingleStream {
    SourceStream base;
    CsvReader *reader;
    size_t positions[];
} SingleStream;

static SourceStream *single_scan(SourceConnection *connection, const Plan *scan, EvalContext *context, Error *error) {
    const ScannedFile *file = connection->source->context;
    SingleStream *stream = memory_alloc(1, sizeof *stream + scan->columns.count * sizeof(size_t), error);
    TRY(stream);
    stream->base.connection = connection;
    LIST_EACH (const Column, column, scan->columns) stream->positions[column_at] = column->position;
    Environment *environment = connection->environment;
    CsvRequest request = {file->view,          file->path,  file->columns,       stream->positions,
                          scan->columns.count, environment, environment->workers};
    if ((stream->reader = csv_reader_open(&request, error)) != NULL) return &stream->base;
    free(stream);
    return NULL;
}

static bool single_fetch(SourceStream *stream, RowSink *sink, Error *error) {
    return csv_reader_fetch(((SingleStream *)stream)->reader, sink, error);
}

static void single_close(SourceStream *stream) {
    csv_reader_close(((SingleStream *)stream)->reader);
    free(stream);
}

static void release_source(void *source) { source_release(source); }

const Table *csv_single_table(const Table *table, const ScannedFile *file, Arena *arena, Error *error) {
    static const SourceOps ops = {"csv", .interleaves = true, .scan = single_scan, .fetch = single_fetch,
                                  .close = single_close};
    Table single = {source_create_builtin(table->source->name, &ops, (void *)file, error),
                    table->oid,
                    table->schema,
                    .name = table->name,
                    .kind = 'r',
                    .columns = table->columns,
                    .column_count = file->columns->column_count,
                    .rows = -1};
    TRY(single.source && arena_defer(arena, release_source, single.source, error));
    return arena_copy(arena, &single, sizeof single, error);
}
