/* optimizer/rules/aggregate_below_join.c: aggregate in part below a join across sources, where that leaves far fewer
 * rows to ship.
 *
 *     sum(o.total) by c.country              sum(part) by c.country
 *       Join(customers c, orders o)    =>      Join(customers c, sum(o.total) by o.customer_id (orders o))
 *
 * The first step groups by every column that is read above it, so a join treats a group as it would each of its rows.
 * It also sees rows that the join would have dropped, so its arguments must not be able to fail. */
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/partial.h"
#include "optimizer/rules/rules.h"

/* Grouping costs the source more for each row than shipping a third of them would save. */
static const double WORTHWHILE_SHRINKING = 3;

/* Sums and products of numbers with a declared precision stay far below numeric's limit. */
static bool can_fail(const Expr *expr, const void *context) {
    if (expr->kind != EXPR_CALL || (expr->function->flags & FUNCTION_NEVER_FAILS)) return false;
    bool is_exact = expr_is_call_to(expr, "+") || expr_is_call_to(expr, "-") || expr_is_call_to(expr, "*");
    LIST_EACH (const Expr, arg, expr->args) is_exact &= arg->kind != EXPR_COLUMN || arg->type.modifier != -1;
    return !is_exact || expr->type.id != TYPE_NUMERIC;
}

typedef struct Descent {
    Bitset summed;     /* what the aggregates that will be split name */
    Bitset read_above; /* all else that is named above the first step */
    List path;         /* of Plan: the joins down to it */
    bool may_be_missing;
    Plan **slot;
} Descent;

/* Leaves `slot` NULL unless one source holds all that is summed. With nothing summed, it makes for the most rows. */
static bool descend(Builder *builder, Plan *aggregate, Descent *descent) {
    Plan **slot = plan_slot(aggregate, 0);
    while ((*slot)->kind == PLAN_JOIN && plan_sole_source(*slot) == NULL) {
        Plan *join = *slot;
        if (join->join.kind == JOIN_FULL || plan_is_volatile_itself(join)) return true;
        TRY(builder_push(builder, &descent->path, join) && plan_named_columns(builder, join, &descent->read_above));
        slot = NULL;
        for (size_t side = 0; side < (join->join.kind <= JOIN_LEFT ? 2 : 1); side++) {
            Bitset own = {0};
            TRY(columns_to_set(builder, plan_input(join, side)->columns, &own));
            if (!bitset_is_subset(descent->summed, own)) continue;
            bool is_larger = slot != NULL && join->join.kind == JOIN_INNER &&
                             plan_input(join, 1)->estimated_rows > (*slot)->estimated_rows;
            if (slot == NULL || is_larger) slot = plan_slot(join, side);
        }
        if (slot == NULL) return true;
        descent->may_be_missing |= join->join.kind == JOIN_LEFT && slot == plan_slot(join, 1);
    }
    if (descent->path.count > 0 && plan_sole_source(*slot) != NULL) descent->slot = slot;
    return true;
}

static bool is_summed(const Expr *call) { return partial_can_split(call) && !partial_ignores_repeats(call); }

/* Where a left join finds no row, there is no part either, which is right if that row of NULLs would not count. */
static bool skips_missing_rows(const Plan *aggregate, Bitset summed) {
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *call = assignment->expr;
        if (!is_summed(call)) continue;
        if (call->aggregate.argument_count == 0 || !expr_propagates_nulls(expr_arg(call, 0), summed)) return false;
    }
    return true;
}

static bool names_only(Builder *builder, const Expr *expr, const Plan *plan, bool *out) {
    Bitset named = {0}, own = {0};
    TRY(expr_columns(builder, expr, &named) && columns_to_set(builder, plan->columns, &own));
    *out = !bitset_is_empty(named) && bitset_is_subset(named, own);
    return true;
}

static bool split_calls(Partial *partial, const Plan *aggregate, Descent *descent) {
    Builder *builder = partial->builder;
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *call = assignment->expr;
        bool splits = is_summed(call);
        if (!splits && partial_can_split(call) && !descent->may_be_missing && !expr_any(call, can_fail, NULL)) {
            TRY(names_only(builder, call, *descent->slot, &splits));
        }
        TRY(splits ? partial_split(partial, assignment)
                   : partial_keep(partial, assignment, call) && expr_columns(builder, call, &descent->read_above));
    }
    return true;
}

static Plan *apply(Optimizer *optimizer, Plan *aggregate) {
    Builder *builder = optimizer->builder;
    if (aggregate->is_split || plan_input(aggregate, 0)->kind != PLAN_JOIN || plan_is_volatile_itself(aggregate))
        return rule_declined();
    Descent descent = {0};
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *call = assignment->expr;
        if (is_summed(call) ? expr_any(call, can_fail, NULL) : !partial_ignores_repeats(call)) return rule_declined();
        if (is_summed(call)) TRY(expr_columns(builder, call, &descent.summed));
    }
    LIST_EACH (const Assignment, group, aggregate->groups) TRY(expr_columns(builder, group->expr, &descent.read_above));
    TRY(descend(builder, aggregate, &descent));
    if (descent.slot == NULL || (descent.may_be_missing && !skips_missing_rows(aggregate, descent.summed)))
        return rule_declined();

    Partial partial = {builder};
    Plan *input = *descent.slot;
    TRY(split_calls(&partial, aggregate, &descent));
    LIST_EACH (const Column, column, input->columns) {
        if (!bitset_has(descent.read_above, column->id)) continue;
        if (!type_equality_is_identity(column->type)) return rule_declined();
        TRY(partial_add_group(&partial, expr_column(builder, column)));
    }
    Plan *first = plan_aggregate(builder, input, partial.groups, partial.aggregates);
    TRY(first && estimate_node(builder, first));
    /* Without keys it would give a row even for no input. */
    if (partial.groups.count == 0 || first->estimated_rows * WORTHWHILE_SHRINKING > input->estimated_rows)
        return rule_declined();
    *descent.slot = first;
    for (size_t i = descent.path.count; i-- > 0;) TRY(plan_refresh(builder, descent.path.items[i]));
    return partial_finish(&partial, aggregate);
}

const Rule rule_aggregate_below_join = {"aggregate_below_join", RULE_ON(PLAN_AGGREGATE), apply};
