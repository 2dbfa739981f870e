/* binder/order.c: ORDER BY, DISTINCT and LIMIT, and the rules by which a clause names the select list's items. */
#include "binder/query.h"

bool sort_direction_bind(Scope *scope, const AstSortKey *ast, SortDirection *out) {
    out->descending = ast->descending;
    if (ast->using_operator.count > 0) {
        const char *symbol = builtin_name(ast->using_operator);
        if (symbol == NULL || (!string_equal(symbol, "<") && !string_equal(symbol, ">")))
            return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                              "operator %s is not a valid ordering operator", dotted_name(scope, ast->using_operator));
        out->descending = symbol[0] == '>';
    }
    out->nulls_first = ast->nulls == AST_NULLS_DEFAULT ? out->descending : ast->nulls == AST_NULLS_FIRST;
    return true;
}

const SortKey *sort_key_bind(Scope *scope, const AstSortKey *ast) {
    const Expr *expr = coerce_untyped(scope, expression_bind(scope, ast->expr));
    SortDirection direction;
    TRY(expr && require_ordering(scope, expr->type, ast->position) && sort_direction_bind(scope, ast, &direction));
    return sort_key_make(scope->builder, expr, direction);
}

static bool find_by_name(Scope *scope, const Selection *selection, const AstExpr *ast, Field **out) {
    const char *name = ast->name.items[0];
    for (int folded = 0; folded <= !ast->is_quoted && *out == NULL; folded++) {
        for (size_t i = 0; i < selection->shown_count; i++) {
            Field *target = NULL;
            if (fields_find((List){&selection->targets.items[i], 1}, name, folded, &target) == 0) continue;
            if (*out == NULL)
                *out = target;
            else if (!expression_is_same(scope, (*out)->expr, target->expr))
                return scope_fail(scope, ast->position, SQLSTATE_AMBIGUOUS_COLUMN, "%s \"%s\" is ambiguous",
                                  scope->clause.name, name);
        }
    }
    return true;
}

static Field *find_by_number(Scope *scope, const Selection *selection, const AstExpr *ast) {
    if (ast->kind != AST_INTEGER || ast->integer > INT32_MAX || ast->integer <= INT32_MIN)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "non-integer constant in %s",
                          scope->clause.name);
    if (ast->integer < 1 || (size_t)ast->integer > selection->shown_count)
        return scope_fail(scope, ast->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                          "%s position %d is not in select list", scope->clause.name, (int)ast->integer);
    return selection->targets.items[ast->integer - 1];
}

static Field *find_by_value(Scope *scope, Selection *selection, const AstExpr *ast) {
    Field field = {.expr = expression_bind(scope, ast), .position = ast_expr_start(ast)};
    TRY(field.expr);
    for (; selection->indexed_count < selection->targets.count; selection->indexed_count++) {
        const Field *target = selection->targets.items[selection->indexed_count];
        TRY(same_exprs_add(scope, &selection->index, target->expr, selection->indexed_count));
    }
    ptrdiff_t known = same_exprs_find(scope, &selection->index, field.expr);
    if (known >= 0) return selection->targets.items[known];
    field.name = target_name(ast, field.expr);
    return scope_copy(scope, &field, sizeof field);
}

Field *selection_find(Scope *scope, Selection *selection, const AstExpr *ast, bool prefers_input) {
    Field *target = NULL;
    if (ast->kind == AST_COLUMN && ast->name.count == 1 && !(prefers_input && column_is_local(scope, ast)))
        TRY(find_by_name(scope, selection, ast, &target));
    bool is_constant = ast->kind <= AST_BITS;
    if (target == NULL)
        TRY(target = is_constant ? find_by_number(scope, selection, ast) : find_by_value(scope, selection, ast));
    if (target->expr->type.id != TYPE_UNKNOWN) return target;
    TRY(target->expr = coerce_untyped(scope, target->expr));
    /* From now on it is the same as that text. */
    ptrdiff_t position = list_find(selection->targets, target);
    return position < 0 || same_exprs_add(scope, &selection->index, target->expr, (size_t)position) ? target : NULL;
}

static Field *find_or_add(Scope *scope, Selection *selection, const AstExpr *ast) {
    Field *target = selection_find(scope, selection, ast, false);
    TRY(target && list_push_unique(scope->builder->arena, &selection->targets, target, scope->builder->error));
    TRY(targets_check_count(scope, selection->targets.count, target->position));
    return target;
}

static bool is_ordered_by(const Selection *selection, const Field *target) {
    LIST_EACH (const OrderItem, item, selection->order) {
        if (item->target == target) return true;
    }
    return false;
}

bool selection_bind_order(Scope *scope, Selection *selection, List keys) {
    scope->clause = (Clause){"ORDER BY", ALLOW_ALL};
    LIST_EACH (const AstSortKey, key, keys) {
        OrderItem item = {find_or_add(scope, selection, key->expr), .position = ast_expr_start(key->expr)};
        TRY(item.target && require_ordering(scope, item.target->expr->type, item.position));
        TRY(sort_direction_bind(scope, key, &item.direction));
        if (!is_ordered_by(selection, item.target))
            TRY(scope_push(scope, &selection->order, scope_copy(scope, &item, sizeof item)));
    }
    return true;
}

static bool bind_distinct_on(Scope *scope, Selection *selection, List keys) {
    scope->clause = (Clause){"DISTINCT ON", ALLOW_ALL};
    LIST_EACH (const AstExpr, key, keys) {
        const Field *target = find_or_add(scope, selection, key);
        TRY(target && require_equality(scope, target->expr->type, key->position));
        TRY(list_push_unique(scope->builder->arena, &selection->distinct_on, target, scope->builder->error));
    }
    LIST_EACH (const OrderItem, item, selection->order) {
        if (item_at < selection->distinct_on.count && !list_contains(selection->distinct_on, item->target))
            return scope_fail(scope, ast_expr_start(keys.items[0]), SQLSTATE_INVALID_COLUMN_REFERENCE,
                              "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
    }
    return true;
}

bool selection_bind_distinct(Scope *scope, Selection *selection, const AstSelect *ast) {
    if (ast->distinct_on.count > 0) return bind_distinct_on(scope, selection, ast->distinct_on);
    if (!ast->distinct) return true;
    selection->is_distinct = true;
    LIST_EACH (Field, target, selection->targets) {
        if (target_at >= selection->shown_count)
            return scope_fail(scope, target->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                              "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
        TRY(target->expr = coerce_untyped(scope, target->expr));
        TRY(require_equality(scope, target->expr->type, target->position));
    }
    return selection->shown_count > 0 ||
           scope_fail(scope, 0, SQLSTATE_SYNTAX_ERROR, "SELECT DISTINCT must have at least one column");
}

static const Expr *projected(const Selection *selection, const BoundQuery *query, const Field *target) {
    return ((const Field *)query->fields.items[list_find(selection->targets, target)])->expr;
}

static bool bind_count(Scope *scope, const AstExpr *ast, const char *clause, const Expr **out) {
    if (ast == NULL) return true;
    const Expr *count = expression_bind_fixed(scope, ast, (Clause){clause, ALLOW_SUBQUERIES});
    return (*out = coerce_argument(scope, count, TYPE_INT8, clause, ast_expr_start(ast))) != NULL;
}

static Plan *plan_limit_clause(Scope *scope, const AstQuery *ast, List order, Plan *input) {
    const Expr *count = NULL, *offset = NULL;
    TRY(input && bind_count(scope, ast->offset, "OFFSET", &offset) && bind_count(scope, ast->limit, "LIMIT", &count));
    if (ast->with_ties && ast->limit != NULL && ast->limit->kind == AST_NULL)
        return scope_fail(scope, ast->limit->position, SQLSTATE_INVALID_LIMIT,
                          "row count cannot be null in FETCH FIRST ... WITH TIES clause");
    if (count == NULL && offset == NULL) return input;
    Plan *limit = plan_limit(scope->builder, input, count, offset);
    TRY(limit);
    if (ast->with_ties) TRY(scope_extend(scope, &limit->order, order));
    return limit;
}

bool selection_plan(Scope *scope, const Selection *selection, const AstQuery *ast, Plan *input, BoundQuery *out) {
    Builder *builder = scope->builder;
    TRY(query_project(scope, input, selection->targets, out));
    Plan *plan = out->plan;
    List columns = {0}, order = {0};
    if (selection->is_distinct)
        TRY(fields_columns(scope, out->fields, &columns) && (plan = plan_distinct(builder, plan, columns)));
    LIST_EACH (const OrderItem, item, selection->order) {
        const Expr *key = projected(selection, out, item->target);
        TRY(scope_push(scope, &order, sort_key_make(builder, key, item->direction)));
    }
    if (order.count > 0) TRY(plan = plan_sort(builder, plan, order));
    if (selection->distinct_on.count > 0) {
        TRY(plan = plan_above(builder, PLAN_DISTINCT_ON, plan));
        LIST_EACH (const Field, key, selection->distinct_on) {
            TRY(scope_push(scope, &plan->partition, projected(selection, out, key)));
        }
        TRY(plan_refresh(builder, plan));
    }
    out->fields.count = selection->shown_count;
    return (out->plan = plan_limit_clause(scope, ast, order, plan)) != NULL;
}
