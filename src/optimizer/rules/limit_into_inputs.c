/* optimizer/rules/limit_into_inputs.c: cap each branch of a UNION ALL, or the left input of a left join, so that each
 * source stops early. A sort in between goes along, if it names only that input.
 *
 *     Limit 10 offset 5            Limit 10 offset 5
 *       UnionAll(A, B)      =>       UnionAll(Limit 15 (A), Limit 15 (B))
 *
 * The outer limit stays, as the result may have more rows. Unsound for a join that can drop a left row. */
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"

static bool names_any(const Expr *expr, const void *columns) { return expr_names_any(expr, *(const Bitset *)columns); }

static bool cap_input(Builder *builder, Plan *plan, size_t index, const Plan *sort, int64_t cap) {
    Plan *input = plan_input(plan, index);
    if (sort != NULL) TRY(input = plan_sort(builder, input, sort->order));
    if (sort != NULL && plan->kind == PLAN_UNION_ALL) {
        Substitution branch = {0};
        TRY(columns_substitution(builder, plan->columns, *(const List *)plan->branches.items[index], &branch));
        TRY(plan_substitute(builder, input, &branch));
    }
    const Expr *count = expr_int(builder, TYPE_INT8, cap);
    return count != NULL && (*plan_slot(plan, index) = plan_limit(builder, input, count, NULL)) != NULL;
}

static Plan *apply(Optimizer *optimizer, Plan *limit) {
    Builder *builder = optimizer->builder;
    Plan *sort = plan_input(limit, 0)->kind == PLAN_SORT ? plan_input(limit, 0) : NULL;
    Plan *below = plan_input(sort != NULL ? sort : limit, 0);
    int64_t cap;
    if (!plan_limit_cap(limit, &cap) || (sort != NULL && plan_is_volatile_itself(sort))) return rule_declined();
    size_t capped_inputs = below->kind == PLAN_UNION_ALL ? below->inputs.count : 0;
    if (below->kind == PLAN_JOIN && (below->join.kind == JOIN_LEFT || below->join.kind == JOIN_MARK)) {
        Bitset added = {0};
        TRY(columns_to_set(builder, below->columns, &added));
        LIST_EACH (const Column, column, plan_input(below, 0)->columns) bitset_remove(&added, column->id);
        if (plan_sole_source(below) == NULL && (sort == NULL || !plan_any_expr(sort, names_any, &added)))
            capped_inputs = 1;
    }
    bool changed = false;
    for (size_t i = 0; i < capped_inputs; i++) {
        if (plan_has_at_most(plan_input(below, i), cap)) continue; /* also keeps the rule from firing forever */
        TRY(cap_input(builder, below, i, sort, cap));
        changed = true;
    }
    return changed ? limit : rule_declined();
}

const Rule rule_limit_into_inputs = {"limit_into_inputs", RULE_ON(PLAN_LIMIT), apply};
