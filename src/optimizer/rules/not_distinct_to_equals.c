/* optimizer/rules/not_distinct_to_equals.c: in a join's condition, IS NOT DISTINCT FROM is = if either side is never
 * NULL. Sources hash and index only the latter. */
#include "optimizer/rules/rules.h"
#include "plan/join_keys.h"

static bool has_operand_not_null(const Plan *join, const Expr *term) {
    LIST_EACH (const Expr, operand, term->args) {
        const Expr *bare = expr_without_relabel(operand);
        LIST_EACH (const Plan, input, join->inputs) {
            bool is_its_own = bare->kind != EXPR_COLUMN || list_contains(input->columns, bare->column);
            if (is_its_own && plan_proves_not_null(input, bare)) return true;
        }
    }
    return false;
}

static Plan *apply(Optimizer *optimizer, Plan *join) {
    Builder *builder = optimizer->builder;
    if (!expr_has_kind(join->condition, EXPR_NOT_DISTINCT)) return rule_declined();
    List terms = {0};
    bool changed = false;
    TRY(expr_conjuncts(builder, join->condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        if (term->kind != EXPR_NOT_DISTINCT || !has_operand_not_null(join, term)) continue;
        TRY(terms.items[term_at] = (void *)expr_compare(builder, "=", expr_arg(term, 0), expr_arg(term, 1)));
        changed = true;
    }
    if (changed) TRY(join->condition = expr_junction(builder, EXPR_AND, terms));
    return changed ? join : rule_declined();
}

const Rule rule_not_distinct_to_equals = {"not_distinct_to_equals", RULE_ON(PLAN_JOIN), apply};
