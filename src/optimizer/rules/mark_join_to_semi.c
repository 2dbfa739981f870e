/* optimizer/rules/mark_join_to_semi.c: a filter on a mark join's mark makes it a semi join, and one on NOT mark an
 * anti join. The second is unsound if the test can be NULL, as then NOT IN is NULL too.
 *
 * Any other mark join whose test is never NULL has it as its condition instead, which gives the join keys to ship. */
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"

static bool test_is_never_null(const Plan *join) {
    const Expr *test = join->join.test;
    if (test == NULL) return true;
    if (!expr_is_comparison(test) || expr_arg(test, 0)->type.id == TYPE_RECORD) return false;
    LIST_EACH (const Expr, operand, test->args) {
        const Expr *bare = expr_without_relabel(operand);
        bool on_left = bare->kind == EXPR_COLUMN && list_contains(plan_input(join, 0)->columns, bare->column);
        if (!plan_proves_not_null(plan_input(join, on_left ? 0 : 1), bare)) return false;
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *join = plan_input(filter, 0);
    if (join->kind != PLAN_JOIN || join->join.kind != JOIN_MARK) return rule_declined();
    List terms = {0}, known = {0};
    TRY(expr_conjuncts(builder, filter->condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        bool is_negated = term->kind == EXPR_NOT;
        const Expr *operand = is_negated ? expr_arg(term, 0) : term;
        if (operand->kind != EXPR_COLUMN || operand->column != join->mark) continue;
        if (is_negated && !test_is_never_null(join)) continue;
        TRY(builder_push(builder, &known, assignment_make(builder, join->mark, expr_bool(builder, !is_negated))));
        const Expr *condition = join->join.test ? expr_and(builder, join->condition, join->join.test) : join->condition;
        Plan *plan =
            plan_join(builder, is_negated ? JOIN_ANTI : JOIN_SEMI, plan_input(join, 0), plan_input(join, 1), condition);
        list_remove(&terms, term_at);
        return plan_filter_all(builder, plan_extend(builder, plan, known), terms);
    }
    return rule_declined();
}

static Plan *move_test(Optimizer *optimizer, Plan *join) {
    if (join->join.kind != JOIN_MARK || join->join.test == NULL || !test_is_never_null(join) ||
        plan_sole_source(join) != NULL)
        return rule_declined();
    TRY(join->condition = expr_and(optimizer->builder, join->condition, join->join.test));
    join->join.test = NULL;
    return join;
}

const Rule rule_mark_test_to_condition = {"mark_test_to_condition", RULE_ON(PLAN_JOIN), move_test};
const Rule rule_mark_join_to_semi = {"mark_join_to_semi", RULE_ON(PLAN_FILTER), apply};
