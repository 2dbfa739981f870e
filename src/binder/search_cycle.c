/* binder/search_cycle.c: the columns that SEARCH and CYCLE add to a recursive query.
 *
 *     SEARCH DEPTH FIRST      the array of the rows on the way here
 *     SEARCH BREADTH FIRST    a row of the depth and the columns
 *     CYCLE                   a mark, set if the row is already on its path, and that path; marked rows lead nowhere */
#include "binder/query.h"

typedef struct Term {
    Scope *scope;
    BoundQuery *query;
    List own_fields; /* without those added here */
    List carried;
} Term;

/* What the column about to be added held in the row that this one came from; NULL in the first term. */
static const Expr *previous_value(const Term *term, size_t ahead) {
    if (term->carried.count == 0) return NULL;
    return ((const Field *)term->carried.items[term->query->fields.count - term->own_fields.count + ahead])->expr;
}

static bool pick_columns(const Term *term, List names, const char *clause, int position, List *picked) {
    LIST_EACH (const char, name, names) {
        Field *field = NULL;
        if (fields_find(*picked, name, false, &field) > 0)
            return scope_fail(term->scope, position, SQLSTATE_DUPLICATE_COLUMN,
                              "%s column \"%s\" specified more than once", clause, name);
        if (fields_find(term->own_fields, name, false, &field) == 0)
            return scope_fail(term->scope, position, SQLSTATE_SYNTAX_ERROR,
                              "%s column \"%s\" not in WITH query column list", clause, name);
        TRY(scope_push(term->scope, picked, field));
    }
    return true;
}

static bool add_column(const Term *term, const char *name, const Expr *value, int position) {
    Field *existing;
    if (value != NULL && fields_find(term->query->fields, name, false, &existing) > 0)
        return scope_fail(term->scope, position, SQLSTATE_SYNTAX_ERROR,
                          "column name \"%s\" is already used in the WITH query", name);
    return fields_add(term->scope, &term->query->fields, (Field){.name = name}, value);
}

static const Expr *extend_path(const Term *term, const Expr *path, const Expr *row) {
    TRY(row);
    if (path != NULL) return operator_apply(term->scope, "||", path, row, 0);
    Type type = row->type;
    type.id = ARRAY_OF(TYPE_RECORD);
    return expr_named_as(term->scope->builder, "$array", type, EXPRS(row));
}

static bool add_search(const Term *term, const AstSearch *search) {
    Scope *scope = term->scope;
    const Expr *previous = previous_value(term, 0);
    List fields = {0};
    if (search->breadth_first) {
        const Expr *depth = expr_int(scope->builder, TYPE_INT8, previous != NULL);
        if (previous != NULL) depth = operator_apply(scope, "+", row_field(scope, previous, 0), depth, 0);
        TRY(fields_add(scope, &fields, (Field){.name = "*DEPTH*"}, depth));
    }
    TRY(pick_columns(term, search->columns, "search", search->position, &fields));
    const Expr *row = row_of_fields(scope, fields);
    return add_column(term, search->sequence_column, search->breadth_first ? row : extend_path(term, previous, row),
                      search->position);
}

static const Expr *is_on_path(Scope *scope, const Expr *row, const Expr *path) {
    Overload equals;
    TRY(operator_choose(scope, "=", row, row, 0, &equals));
    Expr *test = expr_make_of(scope->builder, EXPR_ANY, type_of(TYPE_BOOL), EXPRS(row, path));
    TRY(test);
    test->function = equals.function;
    return test;
}

static bool add_cycle(const Term *term, const AstCycle *cycle) {
    Scope *scope = term->scope;
    List fields = {0}, marks = {0};
    Type type;
    TRY(pick_columns(term, cycle->columns, "cycle", cycle->position, &fields));
    TRY(scope_push(scope, &marks, expression_bind(scope, cycle->mark_value)));
    TRY(scope_push(scope, &marks, expression_bind(scope, cycle->mark_default)));
    TRY(coerce_to_common(scope, marks, "CYCLE", cycle->position, &type) && require_equality(scope, type, 0));
    const Expr *row = row_of_fields(scope, fields), *path = previous_value(term, 1), *mark = marks.items[1];
    if (path != NULL) {
        const Expr *goes_on = operator_apply(scope, "<>", previous_value(term, 0), marks.items[0], cycle->position);
        TRY(term->query->plan = plan_filter(scope->builder, term->query->plan, goes_on));
        mark = expr_make_of(scope->builder, EXPR_CASE, type, EXPRS(is_on_path(scope, row, path), marks.items[0], mark));
    }
    return add_column(term, cycle->mark_column, mark, cycle->position) &&
           add_column(term, cycle->path_column, extend_path(term, path, row), cycle->position);
}

bool search_cycle_extend(Scope *scope, const AstCte *ast, List carried, BoundQuery *query) {
    Term term = {scope, query, query->fields, carried};
    query->fields = (List){0};
    TRY(scope_extend(scope, &query->fields, term.own_fields));
    return (ast->search == NULL || add_search(&term, ast->search)) &&
           (ast->cycle == NULL || add_cycle(&term, ast->cycle));
}
