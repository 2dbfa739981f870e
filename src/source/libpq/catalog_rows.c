#include "source/libpq/catalog_rows.h"

#include <stdlib.h>

#include "source/settings.h"

const char *row_text_or_null(CatalogRow row, int field) {
    return PQgetisnull(row.result, row.index, field) ? NULL : PQgetvalue(row.result, row.index, field);
}

const char *row_text(CatalogRow row, int field) {
    const char *text = row_text_or_null(row, field);
    return text != NULL ? text : "";
}

static bool row_flag(CatalogRow row, int field) { return *row_text(row, field) == 't'; }

int64_t row_integer(CatalogRow row, int field) { return strtoll(row_text(row, field), NULL, 10); }

/* Neither kind of server gives a backslash a meaning, once it is set up. */
static void write_literal(const char *text, Buffer *out) {
    if (text != NULL) {
        buffer_append_quoted(out, text_of(text), '\'');
    } else {
        buffer_append_string(out, "NULL");
    }
}

/* As link_query. */
static bool query_about(Link *link, const char *template, CatalogTarget target, Arena *arena, const PGresult **results,
                        size_t count, Error *error) {
    Buffer sql = {0};
    for (const char *mark; (mark = strchr(template, '@')) != NULL;) {
        buffer_append(&sql, template, (size_t)(mark - template));
        bool is_name = mark[1] == 'n';
        write_literal(is_name ? target.name : target.schema != NULL ? target.schema : link->base.default_schema, &sql);
        template = mark + strlen(is_name ? "@name" : "@schema");
    }
    buffer_append_string(&sql, template);
    const char *text = buffer_finish_string(&sql, arena, error);
    return text != NULL && link_guard(link, error) && link_query(link, text, arena, results, count, error);
}

/* A name that the database's encoding cannot hold names nothing there. */
static bool is_impossible_name(const Error *error) { return error_is(error, SQLSTATE_UNTRANSLATABLE_CHARACTER); }

static bool copy_strings(const PGresult *result, Arena *arena, List *out, Error *error) {
    CATALOG_ROWS_EACH(row, result) TRY(list_push_made(arena, out, arena_strdup(arena, row_text(row, 0), error), error));
    return true;
}

bool catalog_rows_list_strings(Link *link, const char *sql, Arena *arena, List *out, Error *error) {
    Arena scratch = {0};
    const PGresult *result = NULL;
    bool listed = link_guard(link, error) && link_query(link, sql, &scratch, &result, 1, error) &&
                  copy_strings(result, arena, out, error);
    arena_free(&scratch);
    return listed;
}

static bool copy_names(const PGresult *result, Arena *arena, List *out, Error *error) {
    CATALOG_ROWS_EACH(row, result) {
        RemoteName name = {row_text(row, 0), row_text(row, 1), row_text_or_null(row, 2), *row_text(row, 3),
                           row_text_or_null(row, 4)};
        TRY(describe_name(arena, name, out, error));
    }
    return true;
}

bool catalog_rows_list_names(Link *link, const char *template, NameFilter filter, Arena *arena, List *out,
                             Error *error) {
    Arena scratch = {0};
    const PGresult *result = NULL;
    CatalogTarget target = {filter.schema, filter.name};
    bool listed = query_about(link, template, target, &scratch, &result, 1, error)
                      ? copy_names(result, arena, out, error)
                      : is_impossible_name(error);
    arena_free(&scratch);
    return listed;
}

bool catalog_rows_set_up(Link *link, const char *sql, Error *error) {
    const PGresult *result = NULL;
    TRY(link_query(link, sql, &link->arena, &result, 1, error));
    if (PQntuples(result) != 1) return link_garbled(link, error);
    CatalogRow row = {result, 0};
    link->base.default_schema = row_text(row, 0);
    return describe_words(&link->arena, row_text(row, 1), &link->traits, error);
}

static bool read_table(Description *description, CatalogRow row) {
    Table *table = description->table;
    table->kind = *row_text(row, 2);
    table->rows = (double)row_integer(row, 4);
    table->has_children = row_flag(row, 6);
    return describe_copy(description, row_text(row, 0), &table->remote_schema) &&
           describe_copy(description, row_text(row, 1), &table->name) &&
           describe_copy(description, row_text_or_null(row, 3), &table->comment) &&
           describe_copy(description, row_text_or_null(row, 7), &table->definition) &&
           describe_words(description->arena, row_text(row, 5), &table->traits, description->error);
}

static bool read_column(Description *description, CatalogRow row, Type type, TableColumn *column) {
    column->not_null = row_flag(row, 2);
    column->distinct_values = (double)row_integer(row, 5);
    TRY(describe_copy(description, row_text(row, 0), &column->name));
    TRY(describe_copy(description, row_text(row, 1), &column->remote_type));
    TRY(describe_copy(description, row_text_or_null(row, 3), &column->default_text));
    TRY(describe_copy(description, row_text_or_null(row, 4), &column->comment));
    TRY(describe_words(description->arena, row_text(row, 6), &column->traits, description->error));
    bool is_overridden = settings_column_type(description->source, description->table->name, column->name) != NULL;
    bool is_foreign = type.id == TYPE_NONE || (is_overridden && type.id != TYPE_TEXT);
    column->type = is_foreign ? type_of(TYPE_TEXT) : type;
    return !is_foreign || describe_trait(description, &column->traits, "type=foreign");
}

static bool read_index_part(Description *description, CatalogRow row) {
    TableIndex *index = describe_index(description, row_text(row, 0));
    TRY(index && describe_copy(description, row_text(row, 1), &index->method));
    index->is_unique = row_flag(row, 2);
    index->is_primary = row_flag(row, 3);
    index->is_constraint = row_flag(row, 4);
    TRY(describe_copy(description, row_text_or_null(row, 5), &index->predicate));
    int column = describe_find_column(description->table, row_text_or_null(row, 6));
    return describe_index_part(description, index, (IndexPart){column, row_text_or_null(row, 7), row_flag(row, 8)});
}

static bool read_check(Description *description, CatalogRow row) {
    TableCheck *check = arena_alloc(description->arena, sizeof *check, description->error);
    return list_push_made(description->arena, &description->table->checks, check, description->error) &&
           describe_copy(description, row_text(row, 0), &check->name) &&
           describe_copy(description, row_text(row, 1), &check->expression);
}

static bool read_foreign_key_pair(Description *description, CatalogRow row) {
    ForeignKey *key = describe_foreign_key(description, row_text(row, 0));
    TRY(key);
    key->on_update = describe_key_action(row_text(row, 3));
    key->on_delete = describe_key_action(row_text(row, 4));
    return describe_copy(description, row_text(row, 1), &key->target_schema) &&
           describe_copy(description, row_text(row, 2), &key->target_table) &&
           describe_key_pair(description, key, row_text(row, 5), row_text(row, 6));
}

static bool read_results(const Link *link, const PGresult **results, ColumnReader reader, Description *description) {
    if (PQntuples(results[CATALOG_TABLE]) == 0) return true;
    Table *table = description->table;
    TRY(read_table(description, (CatalogRow){results[CATALOG_TABLE], 0}));
    TRY(describe_traits(description, &table->traits, link->traits));
    table->column_count = (size_t)PQntuples(results[CATALOG_COLUMNS]);
    TRY(table->columns =
            arena_array(description->arena, table->column_count + 1, sizeof *table->columns, description->error));
    CATALOG_ROWS_EACH(row, results[CATALOG_COLUMNS]) {
        TRY(read_column(description, row, reader.type(row), &table->columns[row.index]));
        if (reader.finish != NULL) TRY(reader.finish(description, row, &table->columns[row.index]));
    }
    CATALOG_ROWS_EACH(row, results[CATALOG_INDEXES]) TRY(read_index_part(description, row));
    CATALOG_ROWS_EACH(row, results[CATALOG_CHECKS]) TRY(read_check(description, row));
    CATALOG_ROWS_EACH(row, results[CATALOG_FOREIGN_KEYS]) TRY(read_foreign_key_pair(description, row));
    return true;
}

bool catalog_rows_describe(Link *link, const char *template, CatalogTarget target, ColumnReader reader,
                           Description *description) {
    Arena scratch = {0};
    const PGresult *results[CATALOG_RESULT_COUNT] = {0};
    bool described = query_about(link, template, target, &scratch, results, COUNT_OF(results), description->error)
                         ? read_results(link, results, reader, description)
                         : is_impossible_name(description->error);
    arena_free(&scratch);
    return described;
}
