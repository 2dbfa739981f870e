#include "source/csv/csv.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/memory.h"
#include "source/csv/folder.h"
#include "source/csv/memo.h"
#include "source/csv/reader.h"
#include "source/csv/transaction.h"
#include "source/describe.h"
#include "source/file_sieve.h"
#include "source/path.h"
#include "source/settings.h"
#include "source/write_state.h"

#define ROW_ID_TRAIT "row_id"

/* A source's `context`. */
typedef struct CsvSource {
    CsvOptions options;
    CsvMemo *memo;
    _Atomic uint64_t just_warned; /* see warn_of_subheader */
} CsvSource;

typedef struct CsvStream {
    SourceStream base;
    CsvReader *reader; /* NULL if the file was ruled out */
    Arena arena;
} CsvStream;

static bool csv_prepare(Source *source, Error *error) {
    CsvSource *own = source->context = arena_alloc(&source->arena, sizeof *own, error);
    return own != NULL && (own->memo = csv_memo_create(&source->arena, error)) != NULL;
}

const CsvOptions *csv_options_of(const Source *source) { return &((const CsvSource *)source->context)->options; }

static CsvMemo *memo_of(const Source *source) { return ((const CsvSource *)source->context)->memo; }

static bool csv_set_option(Source *source, const SourceOption *option, Error *error) {
    return csv_options_set(&((CsvSource *)source->context)->options, option->name, option->value, error);
}

static bool csv_parse_uri(const char *uri, Arena *arena, SourceAddress *out, Error *error) {
    const char *path = text_starts_with(text_of(uri), "csv:") ? uri + strlen("csv:") : uri;
    if (*path == '\0') return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "\"csv:\" needs a file or a folder");
    TRY(path = path_absolute(path, arena, error));
    TRY(out->uri = out->display_uri = arena_printf(arena, error, "csv:%s", path));
    /* "data/" and "." are named after the folder that they mean. */
    char real[PATH_MAX];
    Text stem = path_stem(path);
    if (stem.length == 0 && realpath(path, real) != NULL) stem = path_stem(real);
    out->name = arena_string(arena, stem, error);
    return out->name != NULL;
}

static bool csv_probe(Source *source, Error *error) {
    struct stat status;
    if (stat(csv_path_of(source), &status) != 0) {
        const char *sqlstate = errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR;
        return error_set(error, sqlstate, "could not open \"%s\": %m", csv_path_of(source));
    }
    return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
           error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is neither a regular file nor a folder",
                     csv_path_of(source));
}

/* ---- Tables ---- */

/* What is described may be cached for everyone, so it is not an old snapshot. */
static FileView *metadata_view(SourceConnection *connection, Arena *arena, Error *error) {
    const CsvTransaction *transaction = connection->state;
    if (transaction != NULL && transaction->has_written) return file_store_view(transaction->store);
    return file_view_hold(csv_current_view(connection->source, error), arena, error);
}

static bool list_files(Source *source, FileView *view, Arena *arena, List *out, Error *error) {
    return view != NULL && csv_probe(source, error) && csv_folder_list(view, csv_path_of(source), arena, out, error);
}

static bool csv_list_names(SourceConnection *connection, NameFilter filter, Arena *arena, List *out, Error *error) {
    if (filter.indexes) return true;
    Arena scratch = {0};
    List files = {0};
    bool is_listed = list_files(connection->source, metadata_view(connection, &scratch, error), arena, &files, error);
    arena_free(&scratch);
    TRY(is_listed);
    LIST_EACH (const CsvFile, file, files) {
        if (filter.name != NULL && !string_equal_folded(filter.name, file->table)) continue;
        TRY(describe_name(arena, (RemoteName){.name = file->table, .kind = 'r'}, out, error));
    }
    return true;
}

/* Sets NULL if there is no such table. */
static bool find_path(Source *source, FileView *view, const char *table, Arena *arena, const char **path,
                      Error *error) {
    List files = {0};
    TRY(list_files(source, view, arena, &files, error));
    *path = NULL;
    LIST_EACH (const CsvFile, file, files) {
        if (string_equal(file->table, table)) *path = file->path;
    }
    return true;
}

static bool check_declared_columns(const Source *source, const Table *table, Error *error) {
    LIST_EACH (const ColumnOverride, override, source->settings.column_types) {
        if (!string_equal_folded(override->table, table->name) || describe_find_column(table, override->column) >= 0)
            continue;
        return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" in column_types is not in table \"%s\"",
                         override->column, table->name);
    }
    return true;
}

static bool describe_columns(const Source *source, const CsvDocument *document, Arena *arena, Table *out,
                             Error *error) {
    out->column_count = document->layout.column_count;
    out->rows = document->survey.rows;
    TRY(out->columns = arena_array(arena, out->column_count, sizeof *out->columns, error));
    for (size_t i = 0; i < out->column_count; i++) {
        CsvColumn column = csv_document_column(document, i);
        const Type *declared = settings_column_type(source, out->name, column.name);
        Type type = declared != NULL ? *declared : column.type;
        out->columns[i] = (TableColumn){arena_strdup(arena, column.name, error), type, type_name(type.id)};
        TRY(out->columns[i].name);
    }
    return check_declared_columns(source, out, error);
}

static void warn(const SourceConnection *connection, const char *warning) {
    if (warning != NULL && connection->session->warn != NULL)
        connection->session->warn(connection->environment, warning);
}

/* A query such as sum(weight) fails before its scan, so describing warns too. The scan that follows then does not. */
static void warn_of_subheader(const SourceConnection *connection, const char *table, const CsvDocument *document,
                              bool is_scan) {
    const char *warning = document->subheader.warning;
    if (warning == NULL) return;
    CsvColumn column = csv_document_column(document, document->subheader.field);
    if (!column.is_inferred || settings_column_type(connection->source, table, column.name) != NULL) return;
    CsvSource *own = connection->source->context;
    uint64_t mark = hash_combine((uintptr_t)connection->session, hash_text(text_of(warning)));
    if (atomic_exchange(&own->just_warned, is_scan ? 0 : mark) != mark || !is_scan) warn(connection, warning);
}

static bool describe_file(SourceConnection *connection, const char *name, Arena *scratch, Arena *arena, Table *out,
                          Error *error) {
    Source *source = connection->source;
    FileView *view = metadata_view(connection, scratch, error);
    const char *path;
    TRY(find_path(source, view, name, scratch, &path, error));
    if (path == NULL) return true;
    TRY(out->name = arena_strdup(arena, name, error));
    CsvTable table = {csv_options_of(source), .memo = memo_of(source)};
    CsvDocument document;
    bool is_described = csv_document_open(&document, view, path, &table, connection->environment->cancel, error) &&
                        describe_columns(source, &document, arena, out, error);
    if (is_described) warn_of_subheader(connection, name, &document, false);
    csv_document_close(&document);
    return is_described;
}

static bool csv_describe(SourceConnection *connection, const char *schema, const char *name, Arena *arena, Table *out,
                         Error *error) {
    Arena scratch = {0};
    bool is_described = describe_file(connection, name, &scratch, arena, out, error);
    arena_free(&scratch);
    return is_described;
}

static bool csv_row_identity(const Table *table, Arena *arena, List *out, Error *error) {
    TableColumn *column = describe_identity(arena, "row", TYPE_INT8, out, error);
    return column != NULL && list_push(arena, &column->traits, ROW_ID_TRAIT, error);
}

static CsvPlace *make_place(const Table *table, const char *path, Arena *arena, Error *error) {
    const Source *source = table->source;
    CsvColumn *columns = arena_array(arena, table->column_count + 1, sizeof *columns, error);
    CsvPlace place = {path, {csv_options_of(source), columns, .memo = memo_of(source)}};
    TRY(path && columns);
    for (size_t i = 0; i < table->column_count && !traits_have(table->columns[i].traits, ROW_ID_TRAIT); i++) {
        const TableColumn *column = &table->columns[i];
        bool is_inferred = settings_column_type(source, table->name, column->name) == NULL;
        columns[place.table.column_count++] = (CsvColumn){column->name, column->type, is_inferred};
    }
    return arena_copy(arena, &place, sizeof place, error);
}

static CsvPlace *find_place(FileView *view, const Table *table, Arena *arena, Error *error) {
    const char *path;
    TRY(find_path(table->source, view, table->name, arena, &path, error));
    TRY(path != NULL || error_set(error, SQLSTATE_UNDEFINED_TABLE, "the file of table \"%s\" is no longer in \"%s\"",
                                  table->name, csv_path_of(table->source)));
    return make_place(table, path, arena, error);
}

const CsvPlace *csv_place(SourceWrite *write, const Table *table, Arena *arena, Error *error) {
    return find_place(metadata_view(write->lease->connection, arena, error), table, arena, error);
}

const CsvPlace *csv_place_in_folder(SourceWrite *write, const Table *table, bool is_new, Arena *arena, Error *error) {
    const Source *source = table->source;
    if (!path_is_folder(csv_path_of(source))) {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "cannot %s a table in source \"%s\", which is a single file",
                    is_new ? "create" : "drop", source->name);
        TRY(error_hint(error, "Attach its folder."));
    }
    if (!is_new) return csv_place(write, table, arena, error);
    if (table->name[0] == '.' || strchr(table->name, '/') != NULL) {
        TRY(error_set(error, SQLSTATE_INVALID_NAME,
                      "\"%s\" cannot name a file table: it starts with a dot or holds a slash", table->name));
    }
    CsvPlace *place =
        make_place(table, arena_printf(arena, error, "%s/%s.csv", csv_path_of(source), table->name), arena, error);
    TRY(place);
    place->table.is_declared = true;
    place->table.memo = NULL;
    for (size_t i = 0; i < table->column_count; i++) ((CsvColumn *)place->table.columns)[i].is_inferred = false;
    return place;
}

/* ---- Scans ---- */

static bool open_reader(CsvStream *stream, const Plan *scan, const EvalContext *context, Error *error) {
    SourceConnection *connection = stream->base.connection;
    Arena *arena = &stream->arena;
    FileView *view = file_view_hold(csv_connection_view(connection, error), arena, error);
    const CsvPlace *place = find_place(view, scan->scan.table, arena, error);
    bool is_kept;
    TRY(place && file_sieve_keeps(&(Sifting){scan, context, arena}, (ScannedFile){view, place->path, &place->table},
                                  &is_kept, error));
    if (!is_kept) return true;
    size_t *positions = arena_array(arena, scan->columns.count + 1, sizeof *positions, error);
    TRY(positions);
    LIST_EACH (const Column, column, scan->columns)
        positions[column_at] = column->position < place->table.column_count ? column->position : CSV_ROW_ID;
    Environment *environment = connection->environment;
    CsvRequest request = {view,        place->path,         &place->table, positions, scan->columns.count,
                          environment, environment->workers};
    TRY(stream->reader = csv_reader_open(&request, error));
    const CsvDocument *document = csv_reader_document(stream->reader);
    warn_of_subheader(connection, scan->scan.table->name, document, true);
    warn(connection, document->totals);
    return true;
}

static bool csv_fetch(SourceStream *stream, RowSink *sink, Error *error) {
    CsvReader *reader = ((CsvStream *)stream)->reader;
    sink->at_end = reader == NULL;
    return reader == NULL || csv_reader_fetch(reader, sink, error);
}

static void csv_close(SourceStream *base) {
    CsvStream *stream = (CsvStream *)base;
    csv_reader_close(stream->reader);
    arena_free(&stream->arena);
    free(stream);
}

static SourceStream *csv_scan(SourceConnection *connection, const Plan *scan, EvalContext *context, Error *error) {
    CsvStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    stream->base.connection = connection;
    if (open_reader(stream, scan, context, error)) return &stream->base;
    csv_close(&stream->base);
    return NULL;
}

const SourceOps csv_ops = {
    .kind = "csv",
    .interleaves = true,
    .retypes = true,
    .option_names = csv_option_names,
    .prepare = csv_prepare,
    .set_option = csv_set_option,
    .parse_uri = csv_parse_uri,
    .probe = csv_probe,
    .list_names = csv_list_names,
    .describe = csv_describe,
    .scan = csv_scan,
    .fetch = csv_fetch,
    .close = csv_close,
    .begin = csv_begin,
    .commit = csv_commit,
    .rollback = csv_rollback,
    .stager = &csv_stage_ops,
    .row_identity = csv_row_identity,
};
