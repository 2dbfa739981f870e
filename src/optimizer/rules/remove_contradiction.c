/* optimizer/rules/remove_contradiction.c: a filter such as year < 2020 AND year = 2024 passes no row. A view that is a
 * UNION ALL of ranges then asks only the sources whose range the query meets. */
#include "optimizer/rules/rules.h"

enum { MOST_TESTS = 32, LONGEST_LIST = 1000 };

/* The orders of the operand against a constant for which a test is true. */
enum { BELOW = 1, AT = 2, ABOVE = 4 };

/* `operand` against one constant, or equal to one of several. */
typedef struct Test {
    const Expr *operand;
    const Expr *const *constants;
    size_t count;
    unsigned orders;
} Test;

static bool read_test(const Expr *term, Test *out) {
    if ((term->kind != EXPR_IN && !expr_is_comparison(term)) || term->args.count > LONGEST_LIST) return false;
    const Expr *const *args = (const Expr *const *)term->args.items;
    bool is_reversed = term->kind == EXPR_CALL && args[0]->kind == EXPR_CONSTANT;
    *out = (Test){args[is_reversed], args + !is_reversed, term->args.count - 1, term->kind == EXPR_IN ? AT : 0};
    for (const char *c = term->kind == EXPR_CALL ? term->function->name : ""; *c != '\0'; c++) {
        out->orders |= *c == '=' ? AT : (*c == '<') != is_reversed ? BELOW : ABOVE;
    }
    for (size_t i = 0; i < out->count; i++) {
        if (out->constants[i]->kind != EXPR_CONSTANT || out->constants[i]->constant.is_null) return false;
    }
    return out->operand->type.id != TYPE_RECORD && !expr_is_volatile(out->operand);
}

static bool can_meet(const Expr *a, unsigned a_orders, const Expr *b, unsigned b_orders) {
    if (a->type.id != b->type.id && !(type_is_integer(a->type.id) && type_is_integer(b->type.id))) return true;
    int order = value_compare(a->type.id, &a->constant, &b->constant);
    if (order == 0) return a_orders & b_orders;
    unsigned lower = order < 0 ? a_orders : b_orders, upper = order < 0 ? b_orders : a_orders;
    return (lower & ABOVE) || (upper & BELOW);
}

static bool contradict(const Test *a, const Test *b) {
    if (!expr_equal(a->operand, b->operand)) return false;
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = 0; j < b->count; j++) {
            if (can_meet(a->constants[i], a->orders, b->constants[j], b->orders)) return false;
        }
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    if (filter->condition->kind != EXPR_AND) return rule_declined();
    Test tests[MOST_TESTS];
    size_t count = 0;
    LIST_EACH (const Expr, term, filter->condition->args) {
        if (count == MOST_TESTS || !read_test(term, &tests[count])) continue;
        for (size_t i = 0; i < count; i++) {
            if (contradict(&tests[i], &tests[count])) return plan_no_rows(optimizer->builder, filter->columns);
        }
        count++;
    }
    return rule_declined();
}

const Rule rule_remove_contradiction = {"remove_contradiction", RULE_ON(PLAN_FILTER), apply};
