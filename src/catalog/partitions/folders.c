/* catalog/partitions/folders.c: the sources through which folder partitions are read and written. */
#include "catalog/partitions/folders.h"

#include "catalog/partitions/folder_scan.h"
#include "catalog/state.h"
#include "source/csv/csv.h"

static void release_source(void *source) { source_release(source); }

/* With the mutex held. */
static Source *make_file_source(Catalog *catalog, const Table *table, Error *error) {
    Arena *arena = &catalog->arena;
    const char *id = arena_strdup(arena, table->partitioning->id, error);
    const char *uri = arena_printf(arena, error, "csv:%s", table->partitioning->home);
    TRY(id && uri);
    Source *source = source_create(table->name, uri, (List){0}, error);
    TRY(source && arena_defer(arena, release_source, source, error));
    return map_put(arena, &catalog->file_sources, text_of(id), source, error) ? source : NULL;
}

Source *partitions_file_source(const Table *table, Error *error) {
    Catalog *catalog = table->partitioning->catalog;
    pthread_mutex_lock(&catalog->mutex);
    Source *source = map_get(&catalog->file_sources, text_of(table->partitioning->id));
    if (source == NULL) source = make_file_source(catalog, table, error);
    pthread_mutex_unlock(&catalog->mutex);
    return source;
}

const CsvTable *partitions_file_columns(const Table *table, Arena *arena, Error *error) {
    size_t count = table->partitioning->first_key;
    const Source *source = partitions_file_source(table, error);
    CsvColumn *columns = arena_array(arena, count, sizeof *columns, error);
    TRY(source && columns);
    for (size_t i = 0; i < count; i++) columns[i] = (CsvColumn){table->columns[i].name, table->columns[i].type};
    CsvTable made = {csv_options_of(source), columns, count, .is_declared = true};
    return arena_copy(arena, &made, sizeof made, error);
}

bool partition_report_gone(const Table *table, const Partition *partition, Error *error) {
    TRY(error_is(error, SQLSTATE_UNDEFINED_FILE));
    error_write(error, 0, SQLSTATE_UNDEFINED_FILE, "folder \"%s\", which is partition %s of \"%s\", does not exist",
                partition->folder, partition->name, table->name);
    return error_hint(error, "Bring it back, or use ALTER TABLE ... DROP PARTITION.");
}

static bool row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    static const TableColumn columns[IDENTITY_COUNT] = {
        [IDENTITY_PARTITION] = {"partition", {TYPE_TEXT, -1}, ""},
        [IDENTITY_LINE] = {"line", {TYPE_INT8, -1}, ""},
        [IDENTITY_VALUES] = {"identity", {ARRAY_OF(TYPE_TEXT), -1}, ""},
    };
    for (size_t i = 0; i < IDENTITY_COUNT; i++) TRY(list_push(arena, out, &columns[i], error));
    return true;
}

const SourceOps partitioned_ops = {
    .kind = "partitioned",
    .interleaves = true,
    .scan = folder_scan_open,
    .fetch = folder_scan_fetch,
    .close = folder_scan_close,
    .row_identity = row_identity,
};
