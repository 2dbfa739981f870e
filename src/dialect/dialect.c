#include "dialect/dialect.h"

#include "dialect/index_ddl.h"
#include "dialect/scan.h"

struct Dialect {
    const char *name, *text;
};

static const Dialect built_in[] = {
#include "dialects.inc"
};

const Dialect *dialect_load(const char *name_or_path, Arena *arena, Error *error) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (string_equal(built_in[i].name, name_or_path)) return &built_in[i];
    }
    error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "dialect \"%s\" does not exist", name_or_path);
    return NULL;
}

const char *dialect_name(const Dialect *dialect) { return dialect->name; }

void dialect_write_name(const Dialect *dialect, const char *name, Buffer *out) {
    buffer_append_quoted(out, text_of(name), '"');
}

const char *dialect_sqlstate(const Dialect *dialect, const char *remote_code) { return NULL; }

static void write_column(const Dialect *dialect, const TableColumn *column, Buffer *out) {
    const char *form = "$1\n";
    LIST_EACH (const char, trait, column->traits) {
        const char *line = strstr(dialect->text, trait);
        if (line != NULL && line[-1] == ' ' && text_starts_with(text_of(trait), "type="))
            form = line + strlen(trait) + 1;
    }
    const char *hole = strchr(form, '$');
    buffer_append(out, form, (size_t)(hole - form));
    buffer_append_string(out, "t.");
    dialect_write_name(dialect, column->name, out);
    buffer_append(out, hole + 2, strcspn(hole + 2, "\n"));
}

const char *dialect_scan(const Dialect *dialect, Builder *builder, const Plan *scan) {
    const Table *table = scan->scan.table;
    Buffer sql = {0};
    buffer_append_string(&sql, scan->columns.count == 0 ? "SELECT 1" : "SELECT ");
    LIST_EACH (const Column, column, scan->columns) {
        if (column_at > 0) buffer_append_string(&sql, ", ");
        write_column(dialect, &table->columns[column->position], &sql);
    }
    buffer_append_string(&sql, " FROM ");
    if (table->remote_schema != NULL) {
        dialect_write_name(dialect, table->remote_schema, &sql);
        buffer_append_char(&sql, '.');
    }
    dialect_write_name(dialect, table->name, &sql);
    buffer_append_string(&sql, " t");
    return buffer_finish_string(&sql, builder->arena, builder->error);
}

const char *dialect_create_index(const Dialect *dialect, Builder *builder, Environment *environment,
                                 const IndexDefinition *index) {
    return dialect_drop_index(dialect, builder, index->table, index->name);
}

const char *dialect_drop_index(const Dialect *dialect, Builder *builder, const Table *table, const char *name) {
    error_write(builder->error, 0, SQLSTATE_NOT_SUPPORTED, "dialect \"%s\" has no index DDL", dialect->name);
    return NULL;
}
