#include "catalog/partitions/folder_scan.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/workers.h"
#include "catalog/partitions/folders.h"
#include "source/csv/folder.h"
#include "source/csv/reader.h"
#include "source/file_sieve.h"
#include "types/container/array.h"

enum { FILES_PER_LANE = 4, MOST_OPEN_FILES = 32, FIRST_BLOCK_ROWS = 64 };
enum { MOST_EARLY_BYTES = 4 << 20, BIG_FILE_BYTES = 2 << 20 };

typedef struct FolderScan FolderScan;

/* A file that is being read. */
typedef struct OpenFile {
    Job job;
    bool is_started; /* the job is known to have run */
    const FolderScan *scan;
    const Partition *partition;
    const char *path;
    Environment environment;
    Arena arena;
    bool is_deferred;  /* it is big, so the scan's own thread opens it and shares it out */
    CsvReader *reader; /* NULL once it has given all its rows */
    List early;        /* of RowSink: what the job has read */
    size_t block, row; /* the next of those to hand out */
    bool has_failed;   /* after those rows */
    Error failure;
} OpenFile;

struct FolderScan {
    SourceStream base;
    const Plan *plan;
    EvalContext *context;
    const PartitionFolders *folders;
    Workers *workers;
    Arena arena;

    /* The columns that come from the files. */
    size_t stored_count;
    size_t *positions, *places; /* in the CsvTable, and in the scan */
    Vector *vectors;            /* a sink's, in that order */
    Value no_values;

    size_t next_partition, next_path;
    List paths; /* of the partition before the next */
    Arena listing;
    Sifting sifting;
    bool has_failed; /* to list the files after the open ones */
    Error failure;

    OpenFile *files; /* a ring */
    size_t capacity, first, count;
};

/* ---- One file ---- */

static bool fetch_from(OpenFile *file, RowSink *sink, Error *error) {
    TRY(csv_reader_fetch(file->reader, sink, error));
    if (!sink->at_end) return true;
    csv_reader_close(file->reader);
    file->reader = NULL;
    return true;
}

static bool open_reader(OpenFile *file, Environment *environment, Workers *workers, Error *error) {
    const FolderScan *scan = file->scan;
    CsvRequest request = {scan->folders->view, file->path, scan->folders->columns, scan->positions, scan->stored_count,
                          environment,         workers};
    file->is_deferred = false;
    return (file->reader = csv_reader_open(&request, error)) != NULL;
}

static bool read_early_rows(OpenFile *file, Error *error) {
    const FolderScan *scan = file->scan;
    Arena *arena = &file->arena;
    struct stat status;
    file->is_deferred = !text_ends_with(text_of(file->path), ".gz") && stat(file->path, &status) == 0 &&
                        status.st_size >= BIG_FILE_BYTES;
    if (file->is_deferred) return true;
    TRY(open_reader(file, &file->environment, NULL, error));
    size_t rows = 0;
    while (file->reader != NULL && arena->size + rows < MOST_EARLY_BYTES) {
        RowSink block = {arena_array(arena, scan->stored_count, sizeof(Vector), error), scan->stored_count,
                         rows == 0 ? FIRST_BLOCK_ROWS : BATCH_CAPACITY, arena};
        TRY(block.columns);
        for (size_t i = 0; i < block.column_count; i++) {
            const Column *column = scan->plan->columns.items[scan->places[i]];
            TRY(vector_init(&block.columns[i], column->type.id, block.capacity, arena, error));
        }
        TRY(fetch_from(file, &block, error));
        TRY(list_push_made(arena, &file->early, arena_copy(arena, &block, sizeof block, error), error));
        rows += block.row_count;
    }
    return true;
}

static void start_file(void *context) {
    OpenFile *file = context;
    file->has_failed = !read_early_rows(file, &file->failure);
}

static void close_file(FolderScan *scan) {
    OpenFile *file = &scan->files[scan->first];
    workers_withdraw(scan->workers, &file->job);
    csv_reader_close(file->reader);
    arena_reset(&file->arena);
    scan->first = (scan->first + 1) % scan->capacity;
    scan->count--;
}

/* ---- The files to come ---- */

/* Sets NULL at the end. */
static bool find_next_path(FolderScan *scan, const char **out, Error *error) {
    List partitions = scan->folders->partitions;
    for (*out = NULL; *out == NULL;) {
        TRY(cancel_check(scan->context->environment->cancel, error));
        if (scan->next_path < scan->paths.count) {
            const char *path = scan->paths.items[scan->next_path++];
            bool is_kept;
            ScannedFile file = {scan->folders->view, path, scan->folders->columns};
            TRY(file_sieve_keeps(&scan->sifting, file, &is_kept, error));
            if (is_kept) *out = path;
            continue;
        }
        if (scan->next_partition == partitions.count) break;
        const Partition *partition = partitions.items[scan->next_partition++];
        arena_reset(&scan->listing);
        scan->paths = (List){0};
        scan->next_path = 0;
        TRY(csv_folder_parts(scan->folders->view, partition->folder, &scan->listing, &scan->paths, error) ||
            partition_report_gone(scan->plan->scan.table, partition, error));
    }
    return true;
}

static bool open_more(FolderScan *scan, Error *error) {
    while (scan->count < scan->capacity) {
        const char *path;
        TRY(find_next_path(scan, &path, error));
        if (path == NULL) break;
        OpenFile *file = &scan->files[(scan->first + scan->count) % scan->capacity];
        TRY(file->path = arena_strdup(&file->arena, path, error));
        file->job = (Job){start_file, file};
        file->partition = scan->folders->partitions.items[scan->next_partition - 1];
        file->reader = NULL;
        file->early = (List){0};
        file->block = file->row = 0;
        file->is_started = false;
        if (scan->count++ > 0) workers_offer(scan->workers, &file->job); /* the first is needed at once */
    }
    return true;
}

/* ---- Rows ---- */

static bool take_early_rows(FolderScan *scan, OpenFile *file, RowSink *sink, Error *error) {
    const RowSink *block = file->early.items[file->block];
    size_t count = MIN(block->row_count - file->row, sink->capacity - sink->row_count);
    for (size_t i = 0; i < scan->stored_count; i++) {
        Vector *to = &sink->columns[scan->places[i]];
        const Vector *from = &block->columns[i];
        size_t width = storage_width(to->storage);
        bytes_copy(to->nulls + sink->row_count, from->nulls + file->row, count);
        bytes_copy((char *)to->data + sink->row_count * width, (const char *)from->data + file->row * width,
                   count * width);
        for (size_t row = sink->row_count; width > sizeof(int64_t) && row < sink->row_count + count; row++) {
            Value value = vector_get(to, row);
            TRY(value_keep(to->type, sink->arena, &value, error));
            vector_set(to, row, &value);
        }
    }
    sink->row_count += count;
    file->row += count;
    if (file->row == block->row_count) {
        file->block++;
        file->row = 0;
    }
    return true;
}

static bool take_later_rows(FolderScan *scan, OpenFile *file, RowSink *sink, Error *error) {
    for (size_t i = 0; i < scan->stored_count; i++) scan->vectors[i] = sink->columns[scan->places[i]];
    RowSink part = {scan->vectors, scan->stored_count, sink->capacity, sink->arena, sink->row_count};
    TRY(fetch_from(file, &part, error));
    sink->row_count = part.row_count;
    return true;
}

static bool is_stored(const Partitioning *partitioning, size_t position) {
    return position < partitioning->first_key || position == partitioning_width(partitioning) + IDENTITY_LINE;
}

/* Fills in the columns that are the same for a whole partition, from row `first` on. */
static bool add_constants(const FolderScan *scan, const Partition *partition, RowSink *sink, size_t first,
                          Error *error) {
    const Partitioning *partitioning = scan->plan->scan.table->partitioning;
    size_t width = partitioning_width(partitioning);
    LIST_EACH (const Column, column, scan->plan->columns) {
        size_t position = column->position;
        if (is_stored(partitioning, position)) continue;
        Value value = position < width                         ? partition->keys[position - partitioning->first_key]
                      : position == width + IDENTITY_PARTITION ? value_text(text_of(partition->name))
                                                               : scan->no_values;
        TRY(value_keep(column->type.id, sink->arena, &value, error));
        for (size_t row = first; row < sink->row_count; row++) vector_set(&sink->columns[column_at], row, &value);
    }
    return true;
}

static bool fail_as(const Error *failure, Error *error) {
    *error = *failure;
    return false;
}

bool folder_scan_fetch(SourceStream *stream, RowSink *sink, Error *error) {
    FolderScan *scan = (FolderScan *)stream;
    while (row_sink_has_room(sink)) {
        if (!scan->has_failed) scan->has_failed = !open_more(scan, &scan->failure);
        if (scan->count == 0) return scan->has_failed ? fail_as(&scan->failure, error) : (sink->at_end = true);
        OpenFile *file = &scan->files[scan->first];
        size_t first = sink->row_count;
        if (!file->is_started) workers_finish(scan->workers, &file->job);
        file->is_started = true;
        if (file->block < file->early.count)
            TRY(take_early_rows(scan, file, sink, error));
        else if (file->has_failed)
            return fail_as(&file->failure, error);
        else if (file->is_deferred)
            TRY(open_reader(file, scan->context->environment, scan->workers, error));
        else if (file->reader != NULL)
            TRY(take_later_rows(scan, file, sink, error));
        else
            close_file(scan);
        if (sink->row_count > first) TRY(add_constants(scan, file->partition, sink, first, error));
    }
    return true;
}

static bool prepare(FolderScan *scan, Error *error) {
    const Partitioning *partitioning = scan->plan->scan.table->partitioning;
    Environment *environment = scan->context->environment;
    Arena *arena = &scan->arena;
    size_t width = scan->plan->columns.count, lanes = environment_lanes(environment);
    TRY((scan->positions = arena_array(arena, width, sizeof(size_t), error)) &&
        (scan->places = arena_array(arena, width, sizeof(size_t), error)) &&
        (scan->vectors = arena_array(arena, width, sizeof(Vector), error)));
    LIST_EACH (const Column, column, scan->plan->columns) {
        if (!is_stored(partitioning, column->position)) continue;
        scan->positions[scan->stored_count] =
            column->position < partitioning->first_key ? column->position : CSV_ROW_ID;
        scan->places[scan->stored_count++] = column_at;
    }
    scan->workers = lanes > 1 ? environment->workers : NULL;
    size_t capacity = lanes > 1 ? MIN(lanes * FILES_PER_LANE, MOST_OPEN_FILES) : 1;
    TRY(scan->files = arena_array(arena, capacity, sizeof *scan->files, error));
    for (; scan->capacity < capacity; scan->capacity++) {
        scan->files[scan->capacity].scan = scan;
        scan->files[scan->capacity].environment = environment_fork(environment);
    }
    return array_make(TYPE_TEXT, NULL, NULL, 0, arena, &scan->no_values, error);
}

SourceStream *folder_scan_open(SourceConnection *connection, const Plan *plan, struct EvalContext *context,
                               Error *error) {
    FolderScan *scan = memory_alloc(1, sizeof *scan, error);
    TRY(scan);
    scan->base.connection = connection;
    scan->plan = plan;
    scan->context = context;
    scan->sifting = (Sifting){plan, context, &scan->arena};
    scan->folders = plan->scan.table->partitioning->folders;
    if (prepare(scan, error)) return &scan->base;
    folder_scan_close(&scan->base);
    return NULL;
}

void folder_scan_close(SourceStream *stream) {
    FolderScan *scan = (FolderScan *)stream;
    while (scan->count > 0) close_file(scan);
    for (size_t i = 0; i < scan->capacity; i++) {
        arena_free(&scan->files[i].arena);
        environment_free(&scan->files[i].environment);
    }
    arena_free(&scan->listing);
    arena_free(&scan->arena);
    free(scan);
}
