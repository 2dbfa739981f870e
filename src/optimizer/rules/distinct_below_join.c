/* optimizer/rules/distinct_below_join.c: a semi, anti or mark join only asks whether its right input has a row, so a
 * source need send each just once.
 *
 *     Semi on o.id = l.order_id              Semi on o.id = l.order_id
 *       crm.orders o                  =>       crm.orders o
 *       shop.lines l                           DISTINCT l.order_id (shop.lines l)
 */
#include "optimizer/estimate.h"
#include "optimizer/rules/rules.h"

/* Below these, grouping costs the source more than it saves. */
static const double WORTHWHILE_SHRINKING = 3, FEWEST_ROWS = 100;

static Plan *apply(Optimizer *optimizer, Plan *join) {
    Builder *builder = optimizer->builder;
    Plan *right = plan_input(join, 1);
    if (join->join.kind <= JOIN_FULL || right->home == NULL || right->home == plan_input(join, 0)->home ||
        right->estimated_rows < FEWEST_ROWS || plan_is_volatile_itself(join))
        return rule_declined();
    Bitset named = {0};
    List columns = {0};
    TRY(plan_named_columns(builder, join, &named));
    LIST_EACH (const Column, column, right->columns) {
        if (!bitset_has(named, column->id)) continue;
        if (!type_equality_is_identity(column->type)) return rule_declined();
        TRY(builder_push(builder, &columns, column));
    }
    if (columns.count == 0 || plan_is_unique_on(right, named)) return rule_declined();
    Plan *distinct = plan_distinct(builder, right, columns);
    TRY(distinct && estimate_node(builder, distinct));
    if (distinct->estimated_rows * WORTHWHILE_SHRINKING > right->estimated_rows) return rule_declined();
    *plan_slot(join, 1) = distinct;
    return join;
}

const Rule rule_distinct_below_join = {"distinct_below_join", RULE_ON(PLAN_JOIN), apply};
