/* optimizer/rules/semi_join_into_join.c: a semi or anti join only filters, so it can go down to the one input of a join
 * that it names. It does where the join spans sources and that input reads the source of its own right side, which may
 * then do the filtering. */
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"

static Plan *apply(Optimizer *optimizer, Plan *semi) {
    Builder *builder = optimizer->builder;
    Plan *join = plan_input(semi, 0);
    if (semi->join.kind != JOIN_SEMI && semi->join.kind != JOIN_ANTI) return rule_declined();
    if (join->kind != PLAN_JOIN || join->join.kind > JOIN_LEFT || expr_is_volatile(semi->condition))
        return rule_declined();
    const Source *source = plan_sole_source(plan_input(semi, 1));
    if (source == NULL || plan_sole_source(join) != NULL) return rule_declined();
    for (size_t side = 0; side < (join->join.kind == JOIN_INNER ? 2 : 1); side++) {
        Bitset others = {0};
        TRY(columns_to_set(builder, plan_input(join, 1 - side)->columns, &others));
        if (expr_names_any(semi->condition, others) || !plan_reads_source(plan_input(join, side), source)) continue;
        *plan_slot(semi, 0) = plan_input(join, side);
        TRY(*plan_slot(join, side) = plan_refresh(builder, semi));
        return plan_refresh(builder, join);
    }
    return rule_declined();
}

const Rule rule_semi_join_into_join = {"semi_join_into_join", RULE_ON(PLAN_JOIN), apply};
