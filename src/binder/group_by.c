/* binder/group_by.c: the GROUP BY clause, with ROLLUP, CUBE and GROUPING SETS spelt out as sets of keys. */
#include "binder/query.h"

enum { MAX_GROUPING_SETS = 4096, MAX_CUBE_ITEMS = 12 };

typedef struct GroupBy {
    Scope *scope;
    Selection *selection;
    List keys;
    SameExprs index;
} GroupBy;

/* A key that is an item of the select list was bound where more is allowed than here. */
static bool check_key(Scope *scope, const Expr *key, int position) {
    if (scope->aggregates.assignments.count + scope->grouping_calls.count + scope->windows.count == 0) return true;
    Bitset columns = {0};
    TRY(set_calls_columns(scope, (List){(void *[]){(void *)key}, 1}, &columns));
    bool has_aggregate = false;
    LIST_EACH (const Assignment, call, scope->aggregates.assignments)
        has_aggregate |= bitset_has(columns, call->column->id);
    LIST_EACH (const GroupingCall, call, scope->grouping_calls) has_aggregate |= bitset_has(columns, call->column->id);
    if (has_aggregate)
        return scope_fail(scope, position, SQLSTATE_GROUPING_ERROR, "aggregate functions are not allowed in GROUP BY");
    LIST_EACH (const Window, window, scope->windows) {
        LIST_EACH (const Assignment, call, window->calls.assignments) {
            if (bitset_has(columns, call->column->id))
                return scope_fail(scope, position, SQLSTATE_WINDOWING_ERROR,
                                  "window functions are not allowed in GROUP BY");
        }
    }
    return true;
}

/* Adds one key, or a bracketed group of them. */
static bool add_keys(GroupBy *clause, const AstExpr *ast, Bitset *set) {
    Scope *scope = clause->scope;
    TRY(scope_descend(scope));
    if (ast->kind == AST_EMPTY_GROUP || (ast->kind == AST_ROW && !ast->explicit_row)) {
        LIST_EACH (const AstExpr, member, ast->args) TRY(add_keys(clause, member, set));
        return true;
    }
    const Field *target = selection_find(scope, clause->selection, ast, true);
    TRY(target && check_key(scope, target->expr, target->position));
    TRY(require_equality(scope, target->expr->type, ast_expr_start(ast)));
    ptrdiff_t index = same_exprs_find(scope, &clause->index, target->expr);
    if (index < 0) {
        index = (ptrdiff_t)clause->keys.count;
        TRY(same_exprs_add(scope, &clause->index, target->expr, (size_t)index));
        TRY(scope_push(scope, &clause->keys, target->expr) &&
            targets_check_count(scope, clause->keys.count, target->position));
    }
    return bitset_add(scope->builder->arena, set, (size_t)index, scope->builder->error);
}

static bool add_union(Scope *scope, List *sets, Bitset a, Bitset b) {
    if (sets->count == MAX_GROUPING_SETS)
        return scope_fail(scope, 0, SQLSTATE_TOO_COMPLEX, "too many grouping sets present (maximum %d)",
                          MAX_GROUPING_SETS);
    Builder *builder = scope->builder;
    Bitset *set = builder_alloc(builder, sizeof *set);
    return scope_push(scope, sets, set) && bitset_add_all(builder->arena, set, a, builder->error) &&
           bitset_add_all(builder->arena, set, b, builder->error);
}

/* Each item joins the last set so far in a ROLLUP, and every set so far in a CUBE. */
static bool add_subsets(GroupBy *clause, const AstExpr *ast, List *sets) {
    Scope *scope = clause->scope;
    if (ast->kind == AST_CUBE && ast->args.count > MAX_CUBE_ITEMS)
        return scope_fail(scope, ast->position, SQLSTATE_TOO_MANY_COLUMNS, "CUBE is limited to %d elements",
                          MAX_CUBE_ITEMS);
    size_t first = sets->count;
    TRY(add_union(scope, sets, (Bitset){0}, (Bitset){0}));
    LIST_EACH (const AstExpr, item, ast->args) {
        Bitset keys = {0};
        TRY(add_keys(clause, item, &keys));
        size_t end = sets->count;
        for (size_t i = ast->kind == AST_CUBE ? first : end - 1; i < end; i++)
            TRY(add_union(scope, sets, *(const Bitset *)sets->items[i], keys));
    }
    return true;
}

static bool add_sets(GroupBy *clause, const AstExpr *ast, List *sets) {
    TRY(scope_descend(clause->scope));
    if (ast->kind == AST_ROLLUP || ast->kind == AST_CUBE) return add_subsets(clause, ast, sets);
    if (ast->kind == AST_GROUPING_SETS) {
        LIST_EACH (const AstExpr, item, ast->args) TRY(add_sets(clause, item, sets));
        return true;
    }
    Bitset keys = {0};
    return add_keys(clause, ast, &keys) && add_union(clause->scope, sets, keys, (Bitset){0});
}

static void remove_repeats(List *sets) {
    size_t kept = 0;
    LIST_EACH (Bitset, set, *sets) {
        bool is_new = true;
        for (size_t i = 0; i < kept && is_new; i++) {
            const Bitset *earlier = sets->items[i];
            is_new = !bitset_is_subset(*set, *earlier) || !bitset_is_subset(*earlier, *set);
        }
        if (is_new) sets->items[kept++] = set;
    }
    sets->count = kept;
}

bool group_by_bind(Scope *scope, Selection *selection, const AstSelect *ast, Grouping *out) {
    if (ast->group_by.count == 0) return true;
    scope->clause = (Clause){"GROUP BY", ALLOW_SUBQUERIES | ALLOW_SETS};
    GroupBy clause = {scope, selection};
    List sets = {0};
    TRY(add_union(scope, &sets, (Bitset){0}, (Bitset){0}));
    LIST_EACH (const AstExpr, item, ast->group_by) {
        List own = {0}, product = {0};
        TRY(add_sets(&clause, item, &own));
        LIST_EACH (const Bitset, a, sets) {
            LIST_EACH (const Bitset, b, own) TRY(add_union(scope, &product, *a, *b));
        }
        sets = product;
    }
    if (ast->group_distinct) remove_repeats(&sets);
    *out = (Grouping){clause.keys, sets.count > 1 ? sets : (List){0}, clause.index};
    return true;
}
