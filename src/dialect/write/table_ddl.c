#include "dialect/write/table_ddl.h"

#include "dialect/write/parts.h"

typedef struct Creator {
    Writer *writer;
    const TableDefinition *definition;
    List scope; /* of Binding */
    List items; /* of Sql: the columns and constraints */
} Creator;

static bool is_current_time(const Expr *expr) {
    static const char *const names[] = {"now", "transaction_timestamp", "current_timestamp", "localtimestamp",
                                        "current_date"};
    while (expr_is_call_to(expr, "::") || expr_is_call_to(expr, "$assign")) expr = expr_arg(expr, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (expr_is_call_to(expr, names[i])) return true;
    }
    return false;
}

/* The source stores the expression, so it may hold nothing that only Weir's connections can compute. */
static const Sql *write_kept(Creator *creator, const Expr *expr, const char *text) {
    Writer *writer = creator->writer;
    if (dialect_has(writer->dialect, FEATURE_WEIR_EXPRESSIONS)) return write_verbatim(writer, text);
    if (is_current_time(expr)) return term_form(writer, &(Term){expr->type}, "now");
    const Sql *sql = term_value(writer, write_expr(writer, creator->scope, expr));
    if (sql != NULL && sql->parameters > 0) TRY(writer_refuse(writer, "the source cannot compute %s", text));
    return sql;
}

static bool is_whole_key(const Table *table, size_t position) {
    const TableIndex *key = table_primary_key(table);
    return key != NULL && key->parts.count == 1 && ((const IndexPart *)key->parts.items[0])->column == (int)position;
}

/* The column's type, with how its values are made. */
static const Sql *write_declaration(Creator *creator, size_t position) {
    Writer *writer = creator->writer;
    const Table *table = &creator->definition->table;
    const TableColumn *column = &table->columns[position];
    const Sql *declared = term_form(writer, &(Term){column->type}, "declare");
    TRY(declared);
    Sql type = *declared;
    type.is_atom = true;
    if (traits_have(column->traits, "identity=always")) return clause_write(writer, "identity_always", SQLS(&type));
    if (traits_have(column->traits, "identity") || traits_have(column->traits, "serial")) {
        const Sql *key = is_whole_key(table, position) ? clause_write(writer, "identity_key", SQLS(&type)) : NULL;
        if (key != NULL || (is_whole_key(table, position) && !writer_forget(writer))) return key;
        return clause_write(writer, "identity", SQLS(&type));
    }
    const Expr *value = creator->definition->defaults[position];
    if (value == NULL) return declared;
    const char *clause = traits_have(column->traits, "generated") ? "generated_column" : "default_column";
    return clause_write(writer, clause, SQLS(&type, write_kept(creator, value, column->default_text)));
}

static bool add_column(Creator *creator, size_t position) {
    const TableColumn *column = &creator->definition->table.columns[position];
    Composer composer = {creator->writer};
    compose_name(&composer, column->name);
    compose_text(&composer, " ");
    compose_sql(&composer, write_declaration(creator, position));
    if (column->not_null) compose_text(&composer, " NOT NULL");
    return builder_push(creator->writer->builder, &creator->items, compose_finish(&composer, false));
}

static Composer begin_constraint(Writer *writer, const char *name, const char *keywords) {
    Composer composer = {writer};
    if (name != NULL) {
        compose_text(&composer, "CONSTRAINT ");
        compose_name(&composer, name);
        compose_text(&composer, " ");
    }
    compose_text(&composer, keywords);
    return composer;
}

static bool add_key(Creator *creator, const TableIndex *index) {
    Composer composer = begin_constraint(creator->writer, index->name, index->is_primary ? "PRIMARY KEY" : "UNIQUE");
    LIST_EACH (const IndexPart, part, index->parts) {
        compose_text(&composer, part_at == 0 ? " (" : ", ");
        compose_name(&composer, creator->definition->table.columns[part->column].name);
    }
    compose_text(&composer, ")");
    return builder_push(creator->writer->builder, &creator->items, compose_finish(&composer, false));
}

static bool add_check(Creator *creator, const TableCheck *check, const Expr *condition) {
    Composer composer = begin_constraint(creator->writer, check->name, "CHECK (");
    compose_sql(&composer, write_kept(creator, condition, check->expression));
    compose_text(&composer, ")");
    return builder_push(creator->writer->builder, &creator->items, compose_finish(&composer, false));
}

static void compose_names(Composer *composer, List names) {
    LIST_EACH (const char, name, names) {
        compose_text(composer, name_at == 0 ? " (" : ", ");
        compose_name(composer, name);
    }
    compose_text(composer, ")");
}

static void compose_action(Composer *composer, const char *event, char action) {
    if (action == 'a') return;
    compose_text(composer, event);
    compose_text(composer, action == 'r'   ? "RESTRICT"
                           : action == 'c' ? "CASCADE"
                           : action == 'n' ? "SET NULL"
                                           : "SET DEFAULT");
}

static bool add_foreign_key(Creator *creator, const ForeignKey *key) {
    Composer composer = begin_constraint(creator->writer, key->name, "FOREIGN KEY");
    compose_names(&composer, key->columns);
    compose_text(&composer, " REFERENCES ");
    compose_table(&composer, &(Table){.remote_schema = key->target_schema, .name = key->target_table});
    compose_names(&composer, key->target_columns);
    compose_action(&composer, " ON DELETE ", key->on_delete);
    compose_action(&composer, " ON UPDATE ", key->on_update);
    return builder_push(creator->writer->builder, &creator->items, compose_finish(&composer, false));
}

const char *dialect_create_table(Writer *writer, const TableDefinition *definition) {
    const Table *table = writer->table = &definition->table;
    Creator creator = {writer, definition};
    writer->is_for_index = true;
    TRY(bind_stored_columns(writer, NULL, definition->row, &creator.scope));
    for (size_t i = 0; i < table->column_count; i++) TRY(add_column(&creator, i));
    LIST_EACH (const TableIndex, index, table->indexes) TRY(add_key(&creator, index));
    LIST_EACH (const TableCheck, check, table->checks)
        TRY(add_check(&creator, check, definition->conditions.items[check_at]));
    LIST_EACH (const ForeignKey, key, table->foreign_keys) TRY(add_foreign_key(&creator, key));
    Composer items = {writer};
    compose_list(&items, "", creator.items);
    const char *clause = definition->is_unlogged ? "create_unlogged_table" : "create_table";
    const Sql *sql = clause_write(writer, clause, SQLS(write_table(writer, table), compose_finish(&items, true)));
    return sql_finish(writer, sql, &(List){0});
}

static const Sql *write_tables(Writer *writer, List tables) {
    Composer composer = {writer};
    LIST_EACH (const Table, table, tables) {
        if (table_at > 0) compose_text(&composer, ", ");
        compose_table(&composer, writer->table = table);
    }
    return compose_finish(&composer, true);
}

static bool add_drop(Writer *writer, const char *clause, List tables, List *out) {
    const Sql *sql = clause_write(writer, clause, SQLS(write_tables(writer, tables)));
    return builder_push(writer->builder, out, sql_finish(writer, sql, &(List){0}));
}

bool dialect_drop_tables(Writer *writer, List tables, bool cascades, List *out) {
    if (add_drop(writer, cascades ? "drop_tables_cascade" : "drop_tables", tables, out)) return true;
    TRY(writer_forget(writer));
    for (size_t i = 0; i < tables.count; i++) TRY(add_drop(writer, "drop_table", (List){&tables.items[i], 1}, out));
    return true;
}

const char *dialect_truncate(Writer *writer, List tables, bool restarts_identity, bool cascades) {
    Composer composer = {writer};
    compose_sql(&composer, clause_write(writer, "truncate", SQLS(write_tables(writer, tables))));
    if (restarts_identity) compose_text(&composer, " RESTART IDENTITY");
    if (cascades) compose_text(&composer, " CASCADE");
    return sql_finish(writer, compose_finish(&composer, false), &(List){0});
}

const char *dialect_lock_table(Writer *writer, const Table *table) {
    writer->table = table;
    return sql_finish(writer, clause_write(writer, "lock_table", SQLS(write_table(writer, table))), &(List){0});
}
