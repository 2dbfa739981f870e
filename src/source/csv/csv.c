#include "source/csv/csv.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "source/csv/folder.h"
#include "source/csv/reader.h"
#include "source/csv/survey.h"
#include "source/describe.h"
#include "source/path.h"
#include "source/settings.h"

typedef struct CsvStream {
    SourceStream base;
    CsvReader *reader;
} CsvStream;

static const CsvOptions *options_of(const Source *source) {
    static const CsvOptions defaults = {0};
    return source->context != NULL ? source->context : &defaults;
}

static const char *path_of(const Source *source) { return source->uri + strlen("csv:"); }

static bool csv_set_option(Source *source, const SourceOption *option, Error *error) {
    if (source->context == NULL) TRY(source->context = arena_alloc(&source->arena, sizeof(CsvOptions), error));
    return csv_options_set(source->context, option->name, option->value, error);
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
    if (stat(path_of(source), &status) != 0) {
        const char *sqlstate = errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR;
        return error_set(error, sqlstate, "could not open \"%s\": %m", path_of(source));
    }
    return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
           error_set(error, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is neither a regular file nor a folder",
                     path_of(source));
}

static bool list_files(Source *source, Arena *arena, List *out, Error *error) {
    return csv_probe(source, error) && csv_folder_list(path_of(source), arena, out, error);
}

static bool csv_list_names(SourceConnection *connection, NameFilter filter, Arena *arena, List *out, Error *error) {
    List files = {0};
    if (!filter.indexes) TRY(list_files(connection->source, arena, &files, error));
    LIST_EACH (const CsvFile, file, files) {
        if (filter.name != NULL && !string_equal_folded(filter.name, file->table)) continue;
        TRY(describe_name(arena, (RemoteName){.name = file->table, .kind = 'r'}, out, error));
    }
    return true;
}

/* Sets NULL if there is no such table. */
static bool find_path(Source *source, const char *table, Arena *arena, const char **path, Error *error) {
    List files = {0};
    TRY(list_files(source, arena, &files, error));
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

static bool describe_file(SourceConnection *connection, const char *name, Arena *scratch, Arena *arena, Table *out,
                          Error *error) {
    Source *source = connection->source;
    CsvLayout layout = {.options = options_of(source), .cancel = connection->environment->cancel};
    TRY(find_path(source, name, scratch, &layout.path, error));
    if (layout.path == NULL) return true;
    CsvSurvey survey;
    TRY(csv_layout_detect(&layout, arena, error) && csv_survey(&layout, scratch, &survey, error));
    TRY(out->name = arena_strdup(arena, name, error));
    TRY(out->columns = arena_array(arena, layout.column_count, sizeof *out->columns, error));
    out->column_count = layout.column_count;
    out->rows = survey.rows;
    for (size_t i = 0; i < layout.column_count; i++) {
        const Type *declared = settings_column_type(source, name, layout.names[i]);
        Type type = declared != NULL ? *declared : type_of(survey.styles[i].type);
        out->columns[i] = (TableColumn){layout.names[i], type, type_name(type.id)};
    }
    return check_declared_columns(source, out, error);
}

static bool csv_describe(SourceConnection *connection, const char *schema, const char *name, Arena *arena, Table *out,
                         Error *error) {
    Arena scratch = {0};
    bool is_described = describe_file(connection, name, &scratch, arena, out, error);
    arena_free(&scratch);
    return is_described;
}

static CsvReader *open_reader(SourceConnection *connection, const Plan *scan, Arena *scratch, Error *error) {
    Source *source = connection->source;
    const Table *table = scan->scan.table;
    const char *path;
    TRY(find_path(source, table->name, scratch, &path, error));
    if (path == NULL) {
        error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "the file of table \"%s\" is no longer in \"%s\"", table->name,
                    path_of(source));
        return NULL;
    }
    List columns = {0};
    LIST_EACH (const Column, column, scan->columns) {
        const char *name = table->columns[column->position].name;
        CsvColumn wanted = {name, column->type, settings_column_type(source, table->name, name) == NULL};
        TRY(list_push_made(scratch, &columns, arena_copy(scratch, &wanted, sizeof wanted, error), error));
    }
    return csv_reader_open(path, options_of(source), columns, connection->environment, error);
}

static SourceStream *csv_scan(SourceConnection *connection, const Plan *scan, struct EvalContext *context,
                              Error *error) {
    CsvStream *stream = memory_alloc(1, sizeof *stream, error);
    TRY(stream);
    Arena scratch = {0};
    *stream = (CsvStream){{connection}, open_reader(connection, scan, &scratch, error)};
    arena_free(&scratch);
    if (stream->reader != NULL) return &stream->base;
    free(stream);
    return NULL;
}

static bool csv_fetch(SourceStream *stream, RowSink *sink, Error *error) {
    return csv_reader_fetch(((CsvStream *)stream)->reader, sink, error);
}

static void csv_close(SourceStream *stream) {
    csv_reader_close(((CsvStream *)stream)->reader);
    free(stream);
}

const SourceOps csv_ops = {
    .kind = "csv",
    .interleaves = true,
    .retypes = true,
    .option_names = csv_option_names,
    .set_option = csv_set_option,
    .parse_uri = csv_parse_uri,
    .probe = csv_probe,
    .list_names = csv_list_names,
    .describe = csv_describe,
    .scan = csv_scan,
    .fetch = csv_fetch,
    .close = csv_close,
};
