/* engine/write/copy_from.c: COPY FROM, from the client or from a file. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"
#include "engine/access.h"
#include "engine/relations/upload.h"
#include "engine/write/commands.h"
#include "engine/write/copy_decoder.h"
#include "engine/write/names.h"
#include "engine/write/target.h"

enum { FILE_CHUNK_BYTES = 64 << 10, MOST_BATCH_BYTES = 4 << 20 };

typedef struct FieldRule {
    bool never_null, null_if_quoted; /* FORCE_NOT_NULL and FORCE_NULL */
} FieldRule;

typedef struct Loader {
    Portal *portal;
    const Table *table;
    CopyDecoder decoder;
    Change change;
    List columns;     /* of Column: those given */
    FieldRule *rules; /* for each of them */
    Evaluator *filter;
    Batch batch;
    Arena values; /* the batch's */
} Loader;

static bool add_column(Loader *loader, Builder *builder, const Column *column, Error *error) {
    if (list_contains(loader->columns, column))
        return error_set(error, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" specified more than once", column->name);
    ColumnValue value = {column->position, expr_column(builder, column)};
    loader->change.overrides_identity |=
        traits_have(loader->table->columns[column->position].traits, "identity=always");
    return value.value != NULL && builder_push(builder, &loader->columns, column) &&
           builder_push(builder, &loader->change.values, arena_copy(builder->arena, &value, sizeof value, error));
}

static bool choose_columns(Loader *loader, Builder *builder, const Plan *scan, List names, Error *error) {
    const Table *table = loader->table;
    for (size_t i = 0; i < (names.count > 0 ? names.count : table->column_count); i++) {
        size_t position = i;
        if (names.count > 0) TRY(binder_find_column(table, names.items[i], 0, &position, error));
        if (!traits_have(table->columns[position].traits, "generated"))
            TRY(add_column(loader, builder, scan->columns.items[position], error));
        else if (names.count > 0)
            return error_set(error, SQLSTATE_INVALID_COLUMN_REFERENCE, "column \"%s\" is a generated column",
                             table->columns[position].name);
    }
    return true;
}

static FieldRule *rule_for(Loader *loader, const char *name, const char *option, Error *error) {
    size_t position;
    TRY(binder_find_column(loader->table, name, 0, &position, error));
    LIST_EACH (const Column, column, loader->columns) {
        if (column->position == position) return &loader->rules[column_at];
    }
    error_write(error, 0, SQLSTATE_INVALID_COLUMN_REFERENCE, "%s column \"%s\" not referenced by COPY", option, name);
    return NULL;
}

static bool read_rules(Loader *loader, Error *error) {
    FieldRule *rule;
    TRY(loader->rules = arena_array(&loader->portal->arena, loader->columns.count, sizeof *loader->rules, error));
    LIST_EACH (const char, name, loader->decoder.options.force_not_null) {
        TRY(rule = rule_for(loader, name, "FORCE_NOT_NULL", error));
        rule->never_null = true;
    }
    LIST_EACH (const char, name, loader->decoder.options.force_null) {
        TRY(rule = rule_for(loader, name, "FORCE_NULL", error));
        rule->null_if_quoted = true;
    }
    return true;
}

static bool bind_filter(Loader *loader, Binder *binder, Plan *scan, const AstExpr *ast, Error *error) {
    const Expr *condition = binder_bind_over_scan(binder, ast, scan, type_of(TYPE_BOOL), "COPY FROM WHERE conditions");
    Bitset named = {0};
    TRY(condition && expr_columns(binder->builder, condition, &named));
    LIST_EACH (const Column, column, scan->columns) {
        if (bitset_has(named, column->id) && !list_contains(loader->columns, column))
            return error_set(error, SQLSTATE_NOT_SUPPORTED,
                             "COPY's WHERE cannot name column \"%s\", which it does not copy", column->name);
    }
    loader->filter =
        evaluator_create(&loader->portal->context, condition, loader->columns, &loader->portal->arena, error);
    return loader->filter != NULL;
}

static bool prepare(Loader *loader, const AstCopy *ast, ChangeSql *sql, Error *error) {
    Portal *portal = loader->portal;
    Binder *binder = command_binder(portal, error);
    Plan *scan = binder != NULL ? plan_scan(binder->builder, loader->table, NULL) : NULL;
    loader->change = (Change){CHANGE_INSERT, loader->table};
    TRY(scan && choose_columns(loader, binder->builder, scan, ast->columns, error) && read_rules(loader, error));
    if (ast->where != NULL) TRY(bind_filter(loader, binder, scan, ast->where, error));
    loader->batch =
        (Batch){arena_array(&portal->arena, loader->columns.count, sizeof(Vector), error), loader->columns.count};
    TRY(loader->batch.columns);
    LIST_EACH (const Column, column, loader->columns)
        TRY(vector_init(&loader->batch.columns[column_at], column->type.id, BATCH_CAPACITY, &portal->arena, error));
    const Source *source = loader->table->source;
    Writer writer = target_writer(portal->connection, binder->builder, source);
    return !loader->change.overrides_identity || source->dialect == NULL ||
           dialect_change_row(&writer, &loader->change, sql) || target_refused(&writer, "COPY", source, error);
}

/* ---- Reading rows ---- */

/* Says where in the data the failure is. */
static bool locate(const Loader *loader, const Column *column, Error *error) {
    if (error->detail[0] != '\0' || error_is(error, SQLSTATE_QUERY_CANCELED)) return false;
    return error_detail(error, "COPY %s, line %" PRIu64 "%s%s.", loader->table->name, loader->decoder.line,
                        column != NULL ? ", column " : "", column != NULL ? column->name : "");
}

static bool check_width(const Loader *loader, Error *error) {
    const CopyDecoder *decoder = &loader->decoder;
    size_t count = copy_field_count(decoder), wanted = loader->columns.count;
    if (count == wanted) return true;
    if (decoder->options.format == COPY_BINARY)
        return error_set(error, SQLSTATE_BAD_COPY_FORMAT, "row field count is %zu, expected %zu", count, wanted);
    if (count > wanted)
        return (count == 1 && copy_field(decoder, 0).length == 0) ||
               error_set(error, SQLSTATE_BAD_COPY_FORMAT, "extra data after last expected column");
    return error_set(error, SQLSTATE_BAD_COPY_FORMAT, "missing data for column \"%s\"",
                     ((const Column *)loader->columns.items[count])->name);
}

static bool read_value(Loader *loader, const Column *column, size_t index, Value *out, Error *error) {
    const CopyDecoder *decoder = &loader->decoder;
    Environment *environment = &loader->portal->connection->environment;
    CopyField field = copy_field(decoder, index);
    Text text = copy_field_text(decoder, field);
    FieldRule rule = loader->rules[index];
    *out = value_null();
    if (field.is_null ? !rule.never_null
                      : rule.null_if_quoted && field.is_quoted && text_is(text, decoder->options.null))
        return true;
    out->is_null = false;
    if (decoder->options.format == COPY_BINARY)
        TRY(value_receive(environment, column->type, text, &loader->values, out, error));
    else
        TRY(utf8_validate(text, error) && value_parse(environment, column->type, text, &loader->values, out, error));
    return type_storage(column->type.id) != STORAGE_TEXT || value_keep(column->type.id, &loader->values, out, error);
}

static bool read_header(Loader *loader, bool *at_end, Error *error) {
    CopyDecoder *decoder = &loader->decoder;
    TRY(copy_decode_row(decoder, at_end, error));
    if (*at_end || decoder->options.header != COPY_HEADER_MATCH) return true;
    if (copy_field_count(decoder) != loader->columns.count)
        return error_set(error, SQLSTATE_BAD_COPY_FORMAT,
                         "wrong number of fields in header line: got %zu, expected %zu", copy_field_count(decoder),
                         loader->columns.count);
    LIST_EACH (const Column, column, loader->columns) {
        Text name = copy_field_text(decoder, copy_field(decoder, column_at));
        TRY(utf8_validate(name, error));
        if (!text_is(name, column->name))
            return error_set(error, SQLSTATE_BAD_COPY_FORMAT,
                             "column name mismatch in header line field %zu: got \"%.*s\", expected \"%s\"",
                             column_at + 1, TEXT_ARGS(name), column->name);
    }
    return true;
}

static bool read_batch(Loader *loader, bool *at_end, Error *error) {
    Batch *batch = &loader->batch;
    arena_reset(&loader->values);
    batch->rows = batch_all_rows;
    for (batch->row_count = 0; batch->row_count < BATCH_CAPACITY; batch->row_count++) {
        if (batch->row_count > 0 && loader->values.size >= MOST_BATCH_BYTES) break;
        if (!copy_decode_row(&loader->decoder, at_end, error) || !(*at_end || check_width(loader, error)))
            return locate(loader, NULL, error);
        if (*at_end) break;
        LIST_EACH (const Column, column, loader->columns) {
            Value value;
            if (!read_value(loader, column, column_at, &value, error)) return locate(loader, column, error);
            vector_set(&batch->columns[column_at], batch->row_count, &value);
        }
    }
    return true;
}

static bool load(Loader *loader, Target *target, const ChangeSql *sql, Error *error) {
    const CopyChannel *channel = loader->decoder.channel;
    const CopyOptions *options = &loader->decoder.options;
    Step step = {&loader->change, sql, loader->columns};
    RowIndex kept[BATCH_CAPACITY];
    bool at_end = false;
    TRY(target_open(target, loader->table->source, loader->table, NULL, error));
    if (channel->begin != NULL)
        TRY(channel->begin(channel->context, true, options->format == COPY_BINARY, loader->columns.count, error));
    if (options->header != COPY_NO_HEADER && !read_header(loader, &at_end, error)) return locate(loader, NULL, error);
    while (!at_end) {
        TRY(cancel_check(&loader->portal->connection->cancel, error) && read_batch(loader, &at_end, error));
        Batch batch = loader->batch;
        if (loader->filter != NULL && batch.row_count > 0) {
            TRY(evaluator_select(loader->filter, &loader->batch, kept, &batch.row_count, error));
            batch.rows = kept;
        }
        TRY(target_apply(target, &step, &batch, error));
    }
    return true;
}

static bool copy_from(Portal *portal, const AstCopy *ast, const CopyChannel *channel, Error *error) {
    Connection *connection = portal->connection;
    Loader loader = {
        portal, write_find_table(connection, ast->table, "COPY FROM", &portal->arena, error), {.channel = channel}};
    ChangeSql sql = {0};
    Target target = {portal};
    TRY(loader.table && access_require_on_table(connection, loader.table, PRIVILEGE_INSERT, error));
    TRY(copy_options_read(ast, &loader.decoder.options, error) && prepare(&loader, ast, &sql, error));
    bool done = target_close(&target, load(&loader, &target, &sql, error), error);
    copy_decoder_free(&loader.decoder);
    arena_free(&loader.values);
    if (done) portal_count_in_tag(portal, target.count);
    return done;
}

bool copy_from_to_feed(Portal *portal, const AstCopy *ast, const CopyChannel *channel, RowFeed *feed, uint64_t *count,
                       Error *error) {
    Loader loader = {portal, &feed->table, {.channel = channel}};
    bool ok = copy_options_read(ast, &loader.decoder.options, error) && prepare(&loader, ast, &(ChangeSql){0}, error) &&
              channel->begin(channel->context, true, loader.decoder.options.format == COPY_BINARY, loader.columns.count,
                             error);
    for (bool at_end = false; ok && !at_end; *count += loader.batch.row_count)
        ok = cancel_check(&portal->connection->cancel, error) && read_batch(&loader, &at_end, error) &&
             spool_add_batch(feed->rows, &loader.batch, error);
    copy_decoder_free(&loader.decoder);
    arena_free(&loader.values);
    return ok;
}

/* ---- Files ---- */

typedef struct InputFile {
    const char *path;
    FILE *stream;
    char *chunk;
} InputFile;

static bool fail_file(const InputFile *file, Error *error) {
    const char *sqlstate = errno == ENOENT   ? SQLSTATE_UNDEFINED_FILE
                           : errno == EISDIR ? SQLSTATE_WRONG_OBJECT_TYPE
                           : errno == EACCES ? SQLSTATE_INSUFFICIENT_PRIVILEGE
                                             : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not read file \"%s\": %m", file->path);
}

static bool read_file(void *context, Text *chunk, Error *error) {
    InputFile *file = context;
    *chunk = (Text){file->chunk, fread(file->chunk, 1, FILE_CHUNK_BYTES, file->stream)};
    return !ferror(file->stream) || fail_file(file, error);
}

bool copy_from_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    const AstCopy *copy = &ast->copy;
    if (copy->function != NULL && connection->copy.read != NULL) return relation_upload(portal, copy, error);
    if (copy->table == NULL && (copy->function == NULL || copy->file != NULL))
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "COPY FROM takes only a table");
    if (copy->file == NULL) {
        if (connection->copy.read == NULL)
            return error_set(error, SQLSTATE_NOT_SUPPORTED, "this client cannot send data to COPY FROM STDIN");
        return copy_from(portal, copy, &connection->copy, error);
    }
    TRY(access_require_administrator(connection, "COPY from a file", error));
    InputFile file = {copy->file, .chunk = arena_bytes(&portal->arena, FILE_CHUNK_BYTES, error)};
    TRY(file.chunk && ((file.stream = fopen(file.path, "re")) || fail_file(&file, error)));
    bool done = copy_from(portal, copy, &(CopyChannel){.read = read_file, .context = &file}, error);
    (void)fclose(file.stream);
    return done;
}
