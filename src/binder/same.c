/* binder/same.c: whether two bound expressions are the same, as ORDER BY, GROUP BY and their like need to know. */
#include "binder/expression.h"

typedef struct Spelled {
    const Expr *expr;
    size_t position;
} Spelled;

static Text address_key(const Expr *const *expr) { return (Text){(const char *)expr, sizeof(const Expr *)}; }

static const AstExpr *find_spelling(const Scope *scope, const Expr *expr) {
    return map_get(&scope->spellings, address_key(&expr));
}

bool expression_spell(Scope *scope, const Expr *expr, const AstExpr *ast) {
    if (find_spelling(scope, expr) != NULL) return true;
    const Expr *const *key = scope_copy(scope, (const void *)&expr, sizeof(const Expr *));
    return key != NULL &&
           map_put(scope->builder->arena, &scope->spellings, address_key(key), ast, scope->builder->error);
}

bool expression_is_same(const Scope *scope, const Expr *a, const Expr *b) {
    if (expr_equal(a, b)) return true;
    const AstExpr *spelling = a->kind == b->kind ? find_spelling(scope, a) : NULL;
    return spelling != NULL && ast_equal(spelling, find_spelling(scope, b));
}

bool exprs_equal(const Scope *scope, List a, List b) {
    if (a.count != b.count) return false;
    LIST_EACH (const Expr, expr, a) TRY(expression_is_same(scope, expr, b.items[expr_at]));
    return true;
}

ptrdiff_t same_exprs_find(const Scope *scope, const SameExprs *exprs, const Expr *wanted) {
    ptrdiff_t position = expr_index_find(&exprs->equal, wanted);
    if (position >= 0 || find_spelling(scope, wanted) == NULL) return position;
    LIST_EACH (const Spelled, spelled, exprs->spelled) {
        if (expression_is_same(scope, spelled->expr, wanted)) return (ptrdiff_t)spelled->position;
    }
    return -1;
}

bool same_exprs_add(const Scope *scope, SameExprs *exprs, const Expr *expr, size_t position) {
    TRY(expr_index_add(scope->builder, &exprs->equal, expr, position));
    return find_spelling(scope, expr) == NULL ||
           scope_push(scope, &exprs->spelled, scope_copy(scope, &(Spelled){expr, position}, sizeof(Spelled)));
}

const Column *calls_intern(const Scope *scope, Calls *calls, const Expr *call) {
    ptrdiff_t known = expr_index_find(&calls->index, call);
    if (known >= 0) return ((const Assignment *)calls->assignments.items[known])->column;
    TRY(expr_index_add(scope->builder, &calls->index, call, calls->assignments.count));
    return assignments_add(scope->builder, &calls->assignments, call->function->name, call);
}
