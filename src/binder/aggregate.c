/* binder/aggregate.c: calls to aggregates and to GROUPING(), and the level of the query that each belongs to. */
#include "binder/expression.h"

enum { MAX_GROUPING_ARGUMENTS = 31 };

/* The argument that a key repeats. It may since have been converted to its parameter's type. */
static const Expr *find_argument(const Scope *scope, const AstExpr *ast, const Expr *call, const Expr *key) {
    LIST_EACH (const AstExpr, written, ast->args) {
        const Expr *arg = expr_arg(call, written_at);
        bool was_converted = expr_is_call_to(arg, "::") && written->kind != AST_CAST;
        if (expression_is_same(scope, arg, key) || (was_converted && expression_is_same(scope, expr_arg(arg, 0), key)))
            return arg;
    }
    return NULL;
}

static bool add_order_key(Scope *scope, const AstExpr *ast, const Expr *call, size_t index, Expr *aggregate,
                          SortDirection *direction) {
    const AstSortKey *written = ast->call->order_by.items[index];
    if (ast->call->within_group) {
        const Expr *key = expr_arg(call, ast->args.count + index);
        return require_ordering(scope, key->type, written->position) &&
               sort_direction_bind(scope, written, direction) && scope_push(scope, &aggregate->args, key);
    }
    const SortKey *key = sort_key_bind(scope, written);
    TRY(key);
    const Expr *value = ast->call->distinct ? find_argument(scope, ast, call, key->expr) : key->expr;
    if (value == NULL)
        return scope_fail(scope, ast_expr_start(written->expr), SQLSTATE_INVALID_COLUMN_REFERENCE,
                          "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
    *direction = key->direction;
    return scope_push(scope, &aggregate->args, value);
}

static const Expr *bind_filter(Scope *scope, const AstExpr *ast) {
    Clause outer = scope->clause;
    scope->clause = (Clause){"FILTER", ALLOW_SUBQUERIES};
    const Expr *filter = expression_bind_condition(scope, ast, "FILTER");
    scope->clause = outer;
    return filter;
}

const Expr *aggregate_complete(Scope *scope, const AstExpr *ast, const Expr *call) {
    const AstCall *clauses = ast->call;
    size_t order_count = clauses->order_by.count;
    Expr *aggregate = expr_make(scope->builder, EXPR_AGGREGATE, call->type, (List){0});
    SortDirection *directions = builder_alloc(scope->builder, (order_count + 1) * sizeof *directions);
    TRY(aggregate && directions && scope_extend(scope, &aggregate->args, call->args));
    aggregate->function = call->function;
    aggregate->spreads_array = call->spreads_array;
    aggregate->aggregate =
        (AggregateClauses){call->args.count, order_count, directions, clauses->distinct, clauses->filter != NULL};
    for (size_t i = 0; i < order_count; i++) TRY(add_order_key(scope, ast, call, i, aggregate, &directions[i]));
    if (clauses->distinct) {
        LIST_EACH (const Expr, arg, call->args) TRY(require_equality(scope, arg->type, ast->position));
    }
    if (clauses->filter != NULL) TRY(scope_push(scope, &aggregate->args, bind_filter(scope, clauses->filter)));
    return aggregate;
}

/* The innermost level whose columns the arguments name, or this one if they name none. */
static Scope *owning_level(Scope *scope, size_t mark) {
    for (Scope *level = scope; level != NULL; level = level->parent)
        if (references_find(level, mark, REFERENCE_COLUMN | REFERENCE_AGGREGATE) != NULL) return level;
    return scope;
}

static Scope *check_placement(Scope *scope, size_t mark, const char *what, int position) {
    Scope *owner = owning_level(scope, mark);
    const Reference *inner = references_find(owner, mark, REFERENCE_AGGREGATE);
    if (inner != NULL)
        return scope_fail(scope, inner->position, SQLSTATE_GROUPING_ERROR, "aggregate function calls cannot be nested");
    if ((inner = references_find(scope, mark, REFERENCE_WINDOW)) != NULL)
        return scope_fail(scope, inner->position, SQLSTATE_GROUPING_ERROR,
                          "aggregate function calls cannot contain window function calls");
    TRY(set_calls_refuse(scope, mark, "aggregate function calls"));
    if (!(owner->clause.allows & ALLOW_AGGREGATES))
        return scope_fail(scope, position, SQLSTATE_GROUPING_ERROR, "%s are not allowed in %s", what,
                          owner->clause.name);
    return owner;
}

static const Expr *refer_to_aggregate(Scope *owner, const Column *column, int position) {
    const Expr *expr = expr_column(owner->builder, column);
    return references_add(owner, (Reference){REFERENCE_AGGREGATE, owner, .expr = expr, .position = position});
}

const Expr *aggregate_record(Scope *scope, const Expr *aggregate, size_t mark, int position) {
    TRY(aggregate);
    Scope *owner = check_placement(scope, mark, "aggregate functions", position);
    TRY(owner);
    return refer_to_aggregate(owner, calls_intern(owner, &owner->aggregates, aggregate), position);
}

const Expr *grouping_call_bind(Scope *scope, const AstExpr *ast) {
    if (ast->args.count > MAX_GROUPING_ARGUMENTS)
        return scope_fail(scope, ast->position, SQLSTATE_TOO_MANY_ARGUMENTS,
                          "GROUPING must have fewer than %d arguments", MAX_GROUPING_ARGUMENTS + 1);
    size_t mark = references_mark(scope);
    GroupingCall call = {.position = ast->position};
    TRY(expression_bind_all(scope, ast->args, &call.args));
    Scope *owner = check_placement(scope, mark, "grouping operations", ast->position);
    TRY(owner);
    LIST_EACH (const GroupingCall, known, owner->grouping_calls) {
        if (exprs_equal(owner, known->args, call.args)) return refer_to_aggregate(owner, known->column, ast->position);
    }
    TRY(call.column = column_make(scope->builder, "grouping", type_of(TYPE_INT4)));
    TRY(scope_push(scope, &owner->grouping_calls, scope_copy(scope, &call, sizeof call)));
    return refer_to_aggregate(owner, call.column, ast->position);
}
