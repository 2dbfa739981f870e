/* source/trino/describe.c: reads a catalog's information_schema. A URI without a catalog has no tables of its own. */
#include "source/trino/describe.h"

#include "source/trino/query.h"
#include "source/trino/values.h"
#include "types/float.h"

/* What a metadata statement is about. */
typedef struct Subject {
    SourceConnection *connection;
    const char *catalog, *schema, *name;
} Subject;

/* @c, @s and @n stand for the catalog, the schema and the name as identifiers, and @S and @N for them as strings. */
static const char *write_statement(const char *pattern, Subject subject, Arena *arena, Error *error) {
    Buffer sql = {0};
    for (; *pattern != '\0'; pattern++) {
        if (*pattern != '@') {
            buffer_append_char(&sql, *pattern);
            continue;
        }
        char letter = ascii_lower(*++pattern);
        const char *name = letter == 'c' ? subject.catalog : letter == 's' ? subject.schema : subject.name;
        buffer_append_quoted(&sql, text_of(name), letter == *pattern ? '"' : '\'');
    }
    return buffer_finish_string(&sql, arena, error);
}

static bool read_rows(TrinoQuery *query, size_t width, Arena *arena, List *out, Error *error) {
    for (bool has_row = false;;) {
        TRY(trino_query_next(query, width, &has_row, error));
        if (!has_row) return true;
        const char **row = arena_array(arena, width, sizeof *row, error);
        TRY(list_push_made(arena, out, row, error));
        for (size_t i = 0; i < width; i++) {
            Value value;
            TRY(trino_read_value(query->connection->base.environment, type_of(TYPE_TEXT), query->cells.items[i].value,
                                 arena, &value, error));
            if (!value.is_null) TRY(row[i] = arena_string(arena, value.text, error));
        }
        if (row[0] == NULL) row[0] = "";
    }
}

/* Each row is an array of `width` strings. All but the first may be NULL. */
static bool ask(const char *pattern, Subject subject, size_t width, Arena *arena, List *out, Error *error) {
    if (subject.catalog == NULL) return true;
    const char *sql = write_statement(pattern, subject, arena, error);
    TrinoQuery query = {(TrinoConnection *)subject.connection};
    bool is_read = sql != NULL && trino_query_start(&query, sql, error) && read_rows(&query, width, arena, out, error);
    trino_query_close(&query);
    return is_read;
}

static Subject own_subject(SourceConnection *base, const char *schema, const char *name) {
    return (Subject){base, ((TrinoConnection *)base)->address.catalog, schema != NULL ? schema : base->default_schema,
                     name};
}

bool trino_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error) {
    List rows = {0};
    TRY(ask("SELECT schema_name FROM @c.information_schema.schemata WHERE schema_name <> 'information_schema'",
            own_subject(base, NULL, NULL), 1, arena, &rows, error));
    LIST_EACH (const char *, row, rows) TRY(list_push(arena, out, row[0], error));
    return true;
}

static bool field_is(const char *field, const char *text) { return field != NULL && string_equal(field, text); }

#define TABLES_SQL "SELECT table_name, table_type, table_schema FROM @c.information_schema.tables"

bool trino_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error) {
    if (filter.indexes) return true;
    List rows = {0};
    TRY(ask(filter.name == NULL ? TABLES_SQL " WHERE table_schema = lower(@S)"
                                : TABLES_SQL " WHERE table_schema = lower(@S) AND table_name = lower(@N)",
            own_subject(base, filter.schema, filter.name), 3, arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        RemoteName name = {row[2], row[0], .kind = field_is(row[1], "VIEW") ? 'v' : 'r'};
        TRY(describe_name(arena, name, out, error));
    }
    return true;
}

bool trino_describe_in(SourceConnection *base, const char *catalog, const char *schema, const char *name, Arena *arena,
                       Table *out, Error *error) {
    enum { NAME, TYPE, IS_NULLABLE, COMMENT, SCHEMA, TABLE, WIDTH };
    Subject subject = own_subject(base, schema, name);
    subject.catalog = catalog;
    List rows = {0};
    TRY(ask("SELECT column_name, data_type, is_nullable, comment, table_schema, table_name"
            " FROM @c.information_schema.columns WHERE table_schema = @S AND table_name = @N ORDER BY ordinal_position",
            subject, WIDTH, arena, &rows, error));
    const char *const *first = rows.count > 0 ? rows.items[0] : NULL;
    if (first == NULL || !field_is(first[SCHEMA], subject.schema) || !field_is(first[TABLE], name)) return true;
    Description description = {base->source, out, arena, error};
    out->name = first[TABLE];
    out->remote_schema = first[SCHEMA];
    out->column_count = rows.count;
    TRY(describe_copy(&description, catalog, &out->remote_catalog));
    TRY(out->columns = arena_array(arena, rows.count, sizeof *out->columns, error));
    LIST_EACH (const char *, row, rows) {
        out->columns[row_at] = (TableColumn){row[NAME], .remote_type = row[TYPE] != NULL ? row[TYPE] : "",
                                             .not_null = field_is(row[IS_NULLABLE], "NO"), .comment = row[COMMENT]};
        TRY(trino_set_type(&description, &out->columns[row_at]));
    }
    return true;
}

static void read_estimate(const char *field, double *out) {
    Error ignored;
    double number = 0;
    if (field != NULL && float_parse(text_of(field), TYPE_FLOAT8, &number, &ignored) && number >= 0) *out = number;
}

/* A table is of use without statistics, which a connector may lack or deny. */
static bool read_statistics(Subject subject, Arena *arena, Table *table, Error *error) {
    enum { COLUMN, DISTINCT_VALUES = 2, ROWS = 4, WIDTH };
    List rows = {0};
    if (!ask("SHOW STATS FOR @c.@s.@n", subject, WIDTH, arena, &rows, error))
        return !error_is(error, "08") && !error_is(error, "57") && !error_is(error, SQLSTATE_OUT_OF_MEMORY);
    LIST_EACH (const char *, row, rows) {
        int position = describe_find_column(table, row[COLUMN]);
        if (position >= 0) read_estimate(row[DISTINCT_VALUES], &table->columns[position].distinct_values);
        read_estimate(row[ROWS], &table->rows);
    }
    return true;
}

bool trino_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                    Error *error) {
    Subject subject = own_subject(base, schema, name);
    TRY(trino_describe_in(base, subject.catalog, schema, name, arena, out, error));
    if (out->name == NULL) return true;
    List names = {0};
    TRY(trino_list_names(base, (NameFilter){.schema = schema, .name = name}, arena, &names, error));
    LIST_EACH (const RemoteName, listed, names) out->kind = listed->kind;
    return out->kind == 'v' || read_statistics(subject, arena, out, error);
}
