/* optimizer/simplify_logic.c: AND, OR and NOT. Every step here holds in three-valued logic. */
#include "base/stack.h"
#include "optimizer/properties.h"
#include "optimizer/simplify.h"
#include "plan/expr_index.h"
#include "plan/join_keys.h"

bool exprs_contain(List exprs, const Expr *expr) {
    LIST_EACH (const Expr, held, exprs) {
        if (expr_equal(held, expr)) return true;
    }
    return false;
}

static bool drop_repeats(Builder *builder, List terms, List *out) {
    ExprIndex seen = {0};
    bool is_long = terms.count > 8;
    LIST_EACH (const Expr, term, terms) {
        if ((is_long ? expr_index_find(&seen, term) >= 0 : exprs_contain(*out, term)) && !expr_is_volatile(term))
            continue;
        TRY(builder_push(builder, out, term) && (!is_long || expr_index_add(builder, &seen, term, term_at)));
    }
    return true;
}

/* The operand of `x = constant` or `x IN (...)`, or NULL. */
static const Expr *listed_operand(const Expr *term) {
    bool is_listed = term->kind == EXPR_IN ||
                     (term->kind == EXPR_CALL && expr_is_equality(term) && expr_arg(term, 1)->kind == EXPR_CONSTANT &&
                      type_storage(expr_arg(term, 0)->type.id) != STORAGE_FLOAT);
    return is_listed && !expr_is_volatile(expr_arg(term, 0)) ? expr_arg(term, 0) : NULL;
}

/* x = 1 OR x = 2 is x IN (1, 2). Only neighbours join, which keeps the order of evaluation and linear time. */
static bool join_equalities(Builder *builder, List terms, List *out) {
    for (size_t from = 0, to; from < terms.count; from = to) {
        const Expr *operand = listed_operand(terms.items[from]), *next;
        for (to = from + 1; operand != NULL && to < terms.count; to++) {
            if ((next = listed_operand(terms.items[to])) == NULL || !expr_equal(next, operand)) break;
        }
        List args = {0};
        for (size_t i = from; to > from + 1 && i < to; i++) {
            LIST_EACH (const Expr, arg, ((const Expr *)terms.items[i])->args) {
                if (arg_at > 0 || i == from) TRY(builder_push(builder, &args, arg));
            }
        }
        TRY(builder_push(builder, out,
                         args.count == 0 ? terms.items[from] : expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), args)));
    }
    return true;
}

static bool has_conjunct(const Expr *expr, const Expr *term) {
    return expr->kind == EXPR_AND ? exprs_contain(expr->args, term) : expr_equal(expr, term);
}

/* (a AND b) OR (a AND c) is a AND (b OR c), in which `a` may be a join key. */
static const Expr *factor(Builder *builder, const Expr *either) {
    List candidates = {0}, common = {0}, rests = {0};
    TRY(expr_conjuncts(builder, expr_arg(either, 0), &candidates));
    LIST_EACH (const Expr, candidate, candidates) {
        size_t at = 1;
        while (at < either->args.count && has_conjunct(expr_arg(either, at), candidate)) at++;
        if (at < either->args.count || expr_is_volatile(candidate)) continue;
        if (expr_can_fail(candidate) && candidate_at > common.count) continue; /* an earlier term may guard it */
        TRY(builder_push(builder, &common, candidate));
    }
    if (common.count == 0) return either;
    LIST_EACH (const Expr, branch, either->args) {
        List terms = {0}, rest = {0};
        TRY(expr_conjuncts(builder, branch, &terms));
        LIST_EACH (const Expr, term, terms) {
            if (!exprs_contain(common, term)) TRY(builder_push(builder, &rest, term));
        }
        if (rest.count == 0) return expr_junction(builder, EXPR_AND, common);
        TRY(builder_push(builder, &rests, expr_junction(builder, EXPR_AND, rest)));
    }
    TRY(builder_push(builder, &common, expr_junction(builder, EXPR_OR, rests)));
    return expr_junction(builder, EXPR_AND, common);
}

const Expr *simplify_junction(Builder *builder, const Expr *expr) {
    const Expr *flat = expr_junction(builder, expr->kind, expr->args);
    if (flat == NULL || flat->kind != expr->kind) return flat;
    List distinct = {0}, terms = {0};
    TRY(drop_repeats(builder, flat->args, expr->kind == EXPR_OR ? &distinct : &terms));
    TRY(join_equalities(builder, distinct, &terms));
    if (!lists_equal(terms, expr->args)) TRY(expr = expr_junction(builder, expr->kind, terms));
    return expr->kind == EXPR_OR ? factor(builder, expr) : expr;
}

static const char *opposite_comparison(const char *name) {
    static const char *const pairs[] = {"=", "<>", "<", ">=", ">", "<="};
    size_t at = 0;
    while (!string_equal(pairs[at], name)) at++;
    return pairs[at ^ 1];
}

const Expr *simplify_not(Builder *builder, const Expr *expr) {
    TRY(expr && stack_check(builder->error));
    const Expr *operand = expr_arg(expr, 0);
    if (operand->kind == EXPR_NOT) return expr_arg(operand, 0);
    if (expr_is_comparison(operand)) {
        TypeId types[] = {expr_arg(operand, 0)->type.id, expr_arg(operand, 1)->type.id};
        const Function *opposite =
            registry_find(builder->functions, opposite_comparison(operand->function->name), types, 2);
        return opposite != NULL ? expr_call(builder, opposite, operand->type, operand->args) : expr;
    }
    if (operand->kind != EXPR_AND && operand->kind != EXPR_OR) return expr;
    List terms = {0};
    LIST_EACH (const Expr, term, operand->args)
        TRY(builder_push(builder, &terms, simplify_not(builder, expr_not(builder, term))));
    return expr_junction(builder, operand->kind == EXPR_AND ? EXPR_OR : EXPR_AND, terms);
}
