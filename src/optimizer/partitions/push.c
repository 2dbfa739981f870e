/* optimizer/partitions/push.c: partitions_push.
 *
 * A partitioned table is a UNION ALL whose branches are not known yet. An aggregate is split by the rule for those, on
 * one of a single branch that stands for them all. What that leaves in the branch becomes the fragment. */

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/rules/rules.h"

static bool is_row_wise(const Plan *plan) {
    return (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT) && !plan_is_volatile_itself(plan);
}

static bool awaits_fragment(const Plan *plan) {
    return scans_whole_table(plan) && (plan->scan.partitions == NULL || plan->scan.partitions->fragment == NULL);
}

/* The scan below filters and projections, if it is of a table with members; else NULL. Files are read here anyway, so
 * nothing would be gained by doing part of their work twice. */
static Plan *scan_below(Plan *plan) {
    while (is_row_wise(plan)) plan = plan_input(plan, 0);
    return awaits_fragment(plan) && plan->scan.table->partitioning->member_count > 0 ? plan : NULL;
}

/* A scan that gives the fragment's `produced` columns as `columns`. */
static Plan *enclose(Optimizer *optimizer, Plan *fragment, Plan *leaf, List columns, List produced) {
    Builder *builder = optimizer->builder;
    PartitionScan *partitions = partition_scan_of(builder, leaf);
    Plan *scan = plan_make(builder, PLAN_SCAN);
    TRY(partitions && scan && list_copy(builder->arena, columns, &scan->columns, builder->error));
    TRY(columns_substitution(builder, columns, produced, &partitions->outputs) && estimate_plan(builder, fragment));
    partitions->fragment = fragment;
    partitions->column_count = builder->column_count;
    partitions->pushdown = optimizer->pushdown;
    partitions->planner = &partition_planner;
    leaf->scan.partitions = NULL;
    scan->scan.table = leaf->scan.table;
    scan->scan.alias = leaf->scan.alias;
    scan->scan.partitions = partitions;
    return scan_set_rows(builder, scan, fragment->estimated_rows) ? scan : NULL;
}

static Plan *union_of_one(Builder *builder, Plan *input) {
    Plan *all = plan_above(builder, PLAN_UNION_ALL, input);
    List *branch = builder_alloc(builder, sizeof *branch);
    TRY(all && branch && list_copy(builder->arena, input->columns, branch, builder->error));
    TRY(list_copy(builder->arena, input->columns, &all->columns, builder->error));
    all->estimated_rows = input->estimated_rows;
    return builder_push(builder, &all->branches, branch) ? all : NULL;
}

static bool push_aggregate(Optimizer *optimizer, Plan **slot) {
    Plan *aggregate = *slot, *input = plan_input(aggregate, 0), *leaf = scan_below(input);
    if (leaf == NULL) return true;
    Plan *all = *plan_slot(aggregate, 0) = union_of_one(optimizer->builder, input);
    Plan *result = all != NULL ? rule_aggregate_into_union.apply(optimizer, aggregate) : NULL;
    TRY(result);
    if (result == rule_declined()) return (*plan_slot(aggregate, 0) = input) != NULL;
    Plan *scan = enclose(optimizer, plan_input(all, 0), leaf, all->columns, *(const List *)all->branches.items[0]);
    TRY(scan);
    *all = *scan;
    *slot = result;
    return optimizer_note_fired(optimizer, "aggregate_into_partitions");
}

/* The count and the offset together, which may be parameters, NULL or too large to add. */
static const Expr *rows_needed(Builder *builder, const Plan *limit) {
    if (limit->limit.offset == NULL) return limit->limit.count;
    const Expr *offset = expr_make_of(builder, EXPR_COALESCE, type_of(TYPE_INT8),
                                      EXPRS(limit->limit.offset, expr_int(builder, TYPE_INT8, 0)));
    const Expr *sum = expr_named(
        builder, "+",
        EXPRS(expr_cast(builder, limit->limit.count, TYPE_NUMERIC), expr_cast(builder, offset, TYPE_NUMERIC)));
    const Expr *most = expr_cast(builder, expr_int(builder, TYPE_INT8, INT64_MAX), TYPE_NUMERIC);
    return expr_cast(builder, expr_named_as(builder, "least", type_of(TYPE_NUMERIC), EXPRS(sum, most)), TYPE_INT8);
}

/* The first rows of all are among the first rows of each. The limit and its sort stay, to choose from those. */
static bool push_limit(Optimizer *optimizer, Plan *limit) {
    Builder *builder = optimizer->builder;
    Plan *sort = plan_input(limit, 0)->kind == PLAN_SORT ? plan_input(limit, 0) : NULL;
    Plan **slot = plan_slot(sort != NULL ? sort : limit, 0), *leaf = scan_below(*slot);
    if (leaf == NULL || limit->limit.count == NULL || plan_is_volatile_itself(limit) ||
        (sort != NULL ? plan_is_volatile_itself(sort) : limit->order.count > 0))
        return true;
    const Expr *count = rows_needed(builder, limit);
    TRY(count);
    Plan *fragment = plan_limit(builder, sort != NULL ? plan_sort(builder, *slot, sort->order) : *slot, count, NULL);
    TRY(fragment);
    fragment->order = limit->order;
    TRY(*slot = enclose(optimizer, fragment, leaf, fragment->columns, fragment->columns));
    return optimizer_note_fired(optimizer, "limit_into_partitions");
}

static bool push_filter(Optimizer *optimizer, Plan **slot) {
    Plan *top = *slot, *leaf = top->kind == PLAN_FILTER && is_row_wise(top) ? plan_input(top, 0) : top;
    return !awaits_fragment(leaf) || (*slot = enclose(optimizer, top, leaf, top->columns, top->columns)) != NULL;
}

bool partitions_push(Optimizer *optimizer, Plan **root) {
    Plan *plan = *root;
    TRY(stack_check(optimizer->builder->error));
    if (optimizer->pushdown && plan->kind == PLAN_AGGREGATE) TRY(push_aggregate(optimizer, root));
    if (optimizer->pushdown && plan->kind == PLAN_LIMIT) TRY(push_limit(optimizer, plan));
    if (*root != plan) return true;
    TRY(push_filter(optimizer, root));
    for (size_t i = 0; i < (*root)->inputs.count; i++) TRY(partitions_push(optimizer, plan_slot(*root, i)));
    return true;
}
