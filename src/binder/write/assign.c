/* binder/write/assign.c: which value goes into which column. */
#include "base/suggest.h"
#include "binder/write/writing.h"

bool binder_find_column(const Table *table, const char *name, int position, size_t *out, Error *error) {
    bool may_fold = strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == NULL;
    size_t folded_count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const char *stored = table->columns[i].name;
        bool is_exact = string_equal(stored, name);
        if (is_exact || (may_fold && string_equal_folded(stored, name) && folded_count++ == 0)) *out = i;
        if (is_exact) return true;
    }
    if (folded_count == 1) return true;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < table->column_count; i++) suggestion_offer(&suggestion, table->columns[i].name);
    error_write(error, position, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" of relation \"%s\" does not exist", name,
                table->name);
    return suggestion.best != NULL && error_hint(error, "Did you mean \"%s\"?", suggestion.best);
}

bool column_values_add(Writing *writing, List *values, size_t position, const Expr *value) {
    ColumnValue item = {position, value};
    return scope_push(writing->scope, values, scope_copy(writing->scope, &item, sizeof item));
}

ColumnValue *column_values_find(List values, size_t position) {
    LIST_EACH (ColumnValue, value, values) {
        if (value->position == position) return value;
    }
    return NULL;
}

static const TableColumn *column_at(const Writing *writing, size_t position) {
    return &writing->plan->table->columns[position];
}

const Expr *assign_value(Writing *writing, const Expr *value, size_t column, int position) {
    Scope *scope = writing->scope;
    const TableColumn *target = column_at(writing, column);
    TRY(value);
    if (coerce_is_possible(scope, value->type.id, target->type.id, CAST_ASSIGNMENT))
        return coerce(scope, value, target->type, CAST_ASSIGNMENT, position);
    scope_fail(scope, position, SQLSTATE_DATATYPE_MISMATCH, "column \"%s\" is of type %s but expression is of type %s",
               target->name, type_name(target->type.id), type_name(value->type.id));
    return scope_hint(scope, "Rewrite or cast the expression.");
}

static bool find_target(Writing *writing, const AstAssignTarget *target, size_t *out) {
    TRY(binder_find_column(writing->plan->table, target->column, target->position, out, writing->builder->error));
    return target->path == NULL || scope_fail(writing->scope, target->position, SQLSTATE_NOT_SUPPORTED,
                                              "assigning to an element or a field of a column is not supported");
}

static bool is_always_generated(const TableColumn *column) {
    return traits_have(column->traits, "generated") || traits_have(column->traits, "identity=always");
}

/* ---- SET ---- */

/* A NULL value is DEFAULT. */
static bool set_column(Writing *writing, const AstAssignTarget *target, const Expr *value, int position, List *values) {
    size_t column;
    TRY(find_target(writing, target, &column));
    const TableColumn *stored = column_at(writing, column);
    if (value != NULL) TRY(value = assign_value(writing, value, column, position));
    if (column_values_find(*values, column) != NULL)
        return scope_fail(writing->scope, 0, SQLSTATE_SYNTAX_ERROR, "multiple assignments to same column \"%s\"",
                          stored->name);
    if (value != NULL && is_always_generated(stored))
        return scope_fail(writing->scope, 0, SQLSTATE_GENERATED_ALWAYS, "column \"%s\" can only be updated to DEFAULT",
                          stored->name);
    return column_values_add(writing, values, column, value);
}

/* Appends an Expr for each item, with stars expanded, and NULL for each DEFAULT. */
static bool bind_items(Scope *scope, List asts, List *out) {
    LIST_EACH (AstExpr, ast, asts) {
        AstExpr alone = {AST_ROW, ast->position, .args = {(void *[]){ast}, 1, 1}};
        TRY(ast->kind == AST_DEFAULT ? list_push(scope->builder->arena, out, NULL, scope->builder->error)
                                     : row_bind_values(scope, &alone, out));
    }
    return true;
}

static int item_position(List asts, size_t index) { return ast_expr_start(asts.items[MIN(index, asts.count - 1)]); }

/* The subquery runs once for a row, as a record whose fields the columns share. */
static bool bind_subquery_items(Writing *writing, const AstExpr *ast, List *out) {
    Scope *scope = writing->scope;
    Builder *builder = writing->builder;
    BoundQuery query;
    List assignments = {0};
    TRY(query_bind(scope, ast->query, (QueryOptions){0}, &query));
    const Column *row = assignments_add(builder, &assignments, "row", row_of_fields(scope, query.fields));
    TRY(row);
    Expr *subquery = expr_make(builder, EXPR_SUBQUERY, row->type, (List){0});
    TRY(subquery && (subquery->subquery.plan = plan_project(builder, query.plan, assignments)));
    subquery->subquery.kind = SUBQUERY_SCALAR;
    subquery->column = row;
    const Expr *record = expr_column(builder, assignments_add(builder, &writing->shared, "row", subquery));
    for (size_t i = 0; i < query.fields.count; i++) TRY(scope_push(scope, out, row_field(scope, record, i)));
    return true;
}

static bool set_columns(Writing *writing, const AstAssignment *assignment, List *values) {
    Scope *scope = writing->scope;
    const AstExpr *ast = assignment->value;
    List items = {0};
    if (ast->kind != AST_ROW && ast->kind != AST_SCALAR_SUBQUERY)
        return scope_fail(scope, ast_expr_start(ast), SQLSTATE_NOT_SUPPORTED,
                          "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression");
    TRY(ast->kind == AST_ROW ? bind_items(scope, ast->args, &items) : bind_subquery_items(writing, ast, &items));
    if (items.count != assignment->targets.count)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR,
                          "number of columns does not match number of values");
    LIST_EACH (const AstAssignTarget, target, assignment->targets)
        TRY(set_column(writing, target, items.items[target_at], ast->position, values));
    return true;
}

bool assign_all(Writing *writing, List assignments, List *values) {
    LIST_EACH (const AstAssignment, assignment, assignments) {
        writing->scope->clause = (Clause){"UPDATE", ALLOW_SUBQUERIES};
        if (assignment->is_multiple) {
            TRY(set_columns(writing, assignment, values));
            continue;
        }
        const Expr *value = NULL;
        if (assignment->value->kind != AST_DEFAULT) TRY(value = expression_bind(writing->scope, assignment->value));
        TRY(set_column(writing, assignment->targets.items[0], value, ast_expr_start(assignment->value), values));
    }
    return true;
}

/* ---- INSERT ---- */

bool assign_targets(Writing *writing, List targets, List omitted, List *out) {
    LIST_EACH (const AstAssignTarget, target, targets) {
        size_t column;
        TRY(find_target(writing, target, &column));
        if (column_values_find(*out, column) != NULL || column_values_find(omitted, column) != NULL)
            return scope_fail(writing->scope, target->position, SQLSTATE_DUPLICATE_COLUMN,
                              "column \"%s\" specified more than once", target->column);
        TRY(column_values_add(writing, out, column, NULL));
    }
    for (size_t i = 0; targets.count == 0 && i < writing->plan->table->column_count; i++) {
        if (column_values_find(omitted, i) == NULL) TRY(column_values_add(writing, out, i, NULL));
    }
    return true;
}

bool assign_check_count(Writing *writing, List columns, bool are_listed, size_t count, int position) {
    if (count == columns.count || (count < columns.count && !are_listed)) return true;
    return scope_fail(writing->scope, position, SQLSTATE_SYNTAX_ERROR, "INSERT has more %s",
                      count > columns.count ? "expressions than target columns" : "target columns than expressions");
}

bool assign_inserted(Writing *writing, const Expr *value, size_t column, AstOverriding overriding, int position,
                     List *values) {
    const TableColumn *stored = column_at(writing, column);
    bool is_identity = traits_have(stored->traits, "identity");
    TRY(value = assign_value(writing, value, column, position));
    if (is_identity && overriding == AST_OVERRIDING_USER) return true;
    if (!is_always_generated(stored) || (is_identity && overriding == AST_OVERRIDING_SYSTEM))
        return column_values_add(writing, values, column, value);
    scope_fail(writing->scope, 0, SQLSTATE_GENERATED_ALWAYS, "cannot insert a non-DEFAULT value into column \"%s\"",
               stored->name);
    return is_identity && scope_hint(writing->scope, "Use OVERRIDING SYSTEM VALUE to override.");
}

bool assign_row(Writing *writing, List asts, List columns, bool are_listed, AstOverriding overriding, List *values) {
    List items = {0};
    if (asts.count == 0) return true;
    TRY(bind_items(writing->scope, asts, &items));
    TRY(assign_check_count(writing, columns, are_listed, items.count, item_position(asts, columns.count)));
    LIST_EACH (const Expr, item, items) {
        size_t column = ((const ColumnValue *)columns.items[item_at])->position;
        if (item != NULL) TRY(assign_inserted(writing, item, column, overriding, item_position(asts, item_at), values));
    }
    return true;
}
