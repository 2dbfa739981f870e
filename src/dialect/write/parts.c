#include "dialect/write/parts.h"

#include "dialect/select/parts.h"

#define CONFLICT_ALIAS "t0"

/* A name, after `qualifier` and a dot unless that is NULL. */
static const Sql *write_qualified(Writer *writer, const char *qualifier, const char *name) {
    Composer composer = {writer};
    if (qualifier != NULL) {
        compose_text(&composer, qualifier);
        compose_text(&composer, ".");
    }
    compose_name(&composer, name);
    return compose_finish(&composer, true);
}

const Sql *write_table(Writer *writer, const Table *table) {
    Composer composer = {writer};
    compose_table(&composer, table);
    return compose_finish(&composer, true);
}

const Sql *write_verbatim(Writer *writer, const char *text) {
    return arena_copy(writer->builder->arena, &(Sql){text_of(text)}, sizeof(Sql), writer->builder->error);
}

bool bind_stored_columns(Writer *writer, const char *qualifier, List columns, List *scope) {
    Builder *builder = writer->builder;
    LIST_EACH (const Column, column, columns) {
        const char *name = column->table->columns[column->position].name;
        Binding binding = {column, term_stored(writer, write_qualified(writer, qualifier, name), column)};
        TRY(binding.term && builder_push(builder, scope, WRITER_COPY(writer, binding)));
    }
    return true;
}

/* ---- Values ---- */

/* A marker's Expr is a LET whose column says where its value goes; change_sql_finish takes that apart again. */
const Sql *write_marker(Writer *writer, const Table *table, const ColumnValue *value) {
    const TableColumn *stored = &table->columns[value->position];
    Column *column = column_make(writer->builder, stored->name, stored->type);
    Expr *marked = expr_make_of(writer->builder, EXPR_LET, stored->type, EXPRS(value->value));
    TRY(column && marked);
    column->table = table;
    column->position = value->position;
    marked->column = column;
    Composer composer = {writer};
    compose_parameter(&composer, marked);
    Term term = {.type = stored->type, .value = compose_finish(&composer, true), .stored = column};
    TRY(term.bare = term.value);
    const Sql *spelt = term_form(writer, &term, "bind");
    return spelt != NULL || !writer_forget(writer) ? spelt : term.value;
}

bool change_sql_finish(Writer *writer, const Sql *statement, ChangeSql *out) {
    Builder *builder = writer->builder;
    List markers = {0};
    ChangeSql sql = {sql_finish(writer, statement, &markers)};
    TRY(sql.text);
    LIST_EACH (const Expr, marker, markers) {
        ChangeParameter parameter = {marker};
        if (marker->kind == EXPR_LET && marker->args.count == 1)
            parameter =
                (ChangeParameter){expr_arg(marker, 0), &marker->column->table->columns[marker->column->position]};
        TRY(builder_push(builder, &sql.parameters, WRITER_COPY(writer, parameter)));
    }
    *out = sql;
    return true;
}

/* For a source that rounds a stored number as PostgreSQL does, but reports an overflow in another way. */
static const Sql *write_fitted(Writer *writer, const Sql *number, int32_t modifier) {
    int precision = numeric_modifier_precision(modifier), scale = numeric_modifier_scale(modifier);
    if (scale < 0 || scale > precision) TRY(writer_refuse(writer, "a column's scale is outside its precision"));
    Composer too_large = {writer};
    buffer_append_repeated(&too_large.buffer, '9', (size_t)(precision - scale));
    compose_text(&too_large, precision > scale ? "." : "0.");
    buffer_append_repeated(&too_large.buffer, '9', (size_t)scale);
    compose_text(&too_large, "5");
    return clause_write(writer, "fit_numeric", SQLS(number, compose_finish(&too_large, true)));
}

const Sql *write_stored(Writer *writer, List scope, const Table *table, const ColumnValue *value) {
    const TableColumn *column = &table->columns[value->position];
    const Expr *expr = value->value;
    if (expr_has_kind(expr, EXPR_SUBQUERY)) TRY(writer_refuse(writer, "a value holds a subquery"));
    if (expr_is_fixed(expr)) return write_marker(writer, table, value);
    bool is_assigned = expr_is_call_to(expr, "$assign"),
         checks = dialect_has(writer->dialect, FEATURE_ASSIGNMENT_CHECKS);
    bool is_fitted = is_assigned && !checks && expr->type.id == TYPE_NUMERIC;
    const Term *term = write_expr(writer, scope, is_fitted || (is_assigned && checks) ? expr_arg(expr, 0) : expr);
    TRY(term);
    if (term->is_loose && column->type.modifier < 0)
        TRY(writer_refuse(writer, "the source's number may differ in its scale or its sign of zero"));
    const Sql *sql = term_form(writer, term, "store");
    TRY(sql);
    if (is_fitted) return write_fitted(writer, sql, column->type.modifier);
    if (!traits_have(column->traits, "type=foreign")) return sql;
    Sql type = {text_of(column->remote_type), .is_atom = true};
    return clause_write(writer, "convert", SQLS(sql, &type));
}

static const Sql *write_default(Writer *writer, const TableColumn *column) {
    const Sql *keyword = clause_write(writer, "default", NULL, 0);
    if (keyword != NULL || !writer_forget(writer)) return keyword;
    return write_verbatim(writer, column->default_text != NULL ? column->default_text : "NULL");
}

bool add_assignment(Writer *writer, const Table *table, const ColumnValue *column, const Sql *value, List *out) {
    const TableColumn *stored = &table->columns[column->position];
    TRY(column->value == NULL ? (value = write_default(writer, stored)) : value);
    Composer composer = {writer};
    compose_name(&composer, stored->name);
    compose_text(&composer, " = ");
    compose_sql(&composer, value);
    return builder_push(writer->builder, out, compose_finish(&composer, false));
}

const Sql *write_values(Writer *writer, List rows) {
    Composer composer = {writer};
    LIST_EACH (const List, row, rows) {
        compose_list(&composer, row_at == 0 ? "VALUES (" : ", (", *row);
        compose_text(&composer, ")");
    }
    return compose_finish(&composer, false);
}

/* ---- Statements ---- */

static const Sql *add_returning(Writer *writer, const Change *change, const char *qualifier, const Sql *statement) {
    if (statement == NULL || change->returned.count == 0) return statement;
    List scope = {0}, items = {0};
    TRY(bind_stored_columns(writer, qualifier, change->returned, &scope));
    LIST_EACH (const Binding, binding, scope)
        TRY(builder_push(writer->builder, &items, term_form(writer, binding->term, "fetch")));
    Composer list = {writer};
    compose_list(&list, "", items);
    Sql whole = *statement;
    whole.is_atom = true;
    const char *clause = change->kind == CHANGE_DELETE ? "returning_old" : "returning_new";
    return clause_write(writer, clause, SQLS(&whole, compose_finish(&list, true)));
}

static void compose_conflict_index(Composer *composer, const Table *table, const TableIndex *index) {
    LIST_EACH (const IndexPart, part, index->parts) {
        compose_text(composer, part_at == 0 ? " (" : ", ");
        if (part->column >= 0)
            compose_name(composer, table->columns[part->column].name);
        else if (part->expression != NULL)
            compose_operand(composer, write_verbatim(composer->writer, part->expression));
        else
            composer->has_failed =
                !writer_refuse(composer->writer, "the keys of index \"%s\" are not known", index->name);
    }
    compose_text(composer, ")");
    if (index->predicate == NULL) return;
    compose_text(composer, " WHERE ");
    compose_sql(composer, write_verbatim(composer->writer, index->predicate));
}

static const Sql *write_conflict(Writer *writer, const Table *table, const Conflict *conflict) {
    List scope = {0}, assignments = {0}, conditions = {0};
    TRY(writer_require(writer, FEATURE_ON_CONFLICT));
    if (conflict->values.count > 0) {
        TRY(bind_stored_columns(writer, CONFLICT_ALIAS, conflict->existing, &scope));
        TRY(bind_stored_columns(writer, "excluded", conflict->proposed, &scope));
    }
    LIST_EACH (const ColumnValue, value, conflict->values) {
        const Sql *sql = value->value != NULL ? write_stored(writer, scope, table, value) : NULL;
        TRY(add_assignment(writer, table, value, sql, &assignments));
    }
    if (expr_has_kind(conflict->condition, EXPR_SUBQUERY)) TRY(writer_refuse(writer, "a condition holds a subquery"));
    TRY(write_conjuncts(writer, scope, conflict->condition, &conditions, NULL));
    Composer composer = {writer};
    compose_text(&composer, " ON CONFLICT");
    if (conflict->index != NULL) compose_conflict_index(&composer, table, conflict->index);
    if (assignments.count == 0) compose_text(&composer, " DO NOTHING");
    compose_list(&composer, " DO UPDATE SET ", assignments);
    compose_junction(&composer, " WHERE ", conditions, " AND ");
    return compose_finish(&composer, false);
}

const Sql *write_insert(Writer *writer, const Change *change, const Sql *rows) {
    const Table *table = change->table;
    const Sql *conflict = NULL, *overriding = NULL;
    if (change->conflict != NULL) {
        if (rows == NULL) TRY(writer_refuse(writer, "DEFAULT VALUES comes with ON CONFLICT"));
        TRY(conflict = write_conflict(writer, table, change->conflict));
    }
    if (change->overrides_identity && rows != NULL)
        TRY((overriding = clause_write(writer, "overriding", NULL, 0)) || writer_forget(writer));
    Composer composer = {writer};
    compose_text(&composer, "INSERT INTO ");
    compose_table(&composer, table);
    if (conflict != NULL) compose_text(&composer, " AS " CONFLICT_ALIAS);
    LIST_EACH (const ColumnValue, value, change->values) {
        compose_text(&composer, value_at == 0 ? " (" : ", ");
        compose_name(&composer, table->columns[value->position].name);
    }
    compose_text(&composer, rows != NULL ? ") " : " DEFAULT VALUES");
    if (overriding != NULL) {
        compose_sql(&composer, overriding);
        compose_text(&composer, " ");
    }
    if (rows != NULL) compose_sql(&composer, rows);
    if (conflict != NULL) compose_sql(&composer, conflict);
    return add_returning(writer, change, NULL, compose_finish(&composer, false));
}

const Sql *write_update_or_delete(Writer *writer, const Change *change, const RowChoice *choice) {
    bool updates = change->kind == CHANGE_UPDATE, is_joined = choice->others.count > 0;
    if (is_joined) TRY(writer_require(writer, updates ? FEATURE_UPDATE_FROM : FEATURE_DELETE_USING));
    if (is_joined && change->returned.count > 0) TRY(writer_require(writer, FEATURE_QUALIFIED_RETURNING));
    Composer composer = {writer};
    compose_text(&composer, updates ? "UPDATE " : "DELETE ");
    if (!updates && choice->alias != NULL && dialect_has(writer->dialect, FEATURE_DELETE_NAMES_ALIAS)) {
        compose_text(&composer, choice->alias);
        compose_text(&composer, " ");
    }
    if (!updates) compose_text(&composer, "FROM ");
    compose_table(&composer, change->table);
    if (choice->alias != NULL) {
        compose_text(&composer, " AS ");
        compose_text(&composer, choice->alias);
    }
    compose_list(&composer, " SET ", choice->assignments);
    compose_list(&composer, updates ? " FROM " : " USING ", choice->others);
    compose_junction(&composer, " WHERE ", choice->conditions, " AND ");
    return add_returning(writer, change, is_joined ? choice->alias : NULL, compose_finish(&composer, false));
}
