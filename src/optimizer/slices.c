/* optimizer/slices.c: slice_scans.
 *
 * A source sends rows on one core. It also makes very many groups on one, as its workers' groups would be as costly to
 * merge. If a table is stored in the order of a column that has an index, two ranges of that column can be read side by
 * side; and if it is grouped by that column, no group is in both. */
#include <math.h>

#include "base/stack.h"
#include "dialect/key_list.h"
#include "optimizer/estimate/column.h"
#include "optimizer/passes.h"
#include "plan/summary.h"

static const double FEWEST_GROUPS = 50000, FEWEST_ROWS = 200000, LEAST_SHARE_OF_ROWS = 0.25, LEAST_CORRELATION = 0.95;

static const Plan *below_row_steps(const Plan *plan) {
    while (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    return plan;
}

/* The bound that has half of the others below it. NULL unless ranges of the column are cheap, and hold every row. */
static const Value *find_middle(const Column *column) {
    if (column->table == NULL || !column_leads_an_index(column)) return NULL;
    const TableColumn *stored = &column->table->columns[column->position];
    const ColumnSummary *summary = stored->summary;
    bool is_counted = type_is_integer(stored->type.id) || stored->type.id == TYPE_DATE;
    if (!is_counted || !stored->not_null || summary == NULL || fabs(summary->correlation) < LEAST_CORRELATION)
        return NULL;
    for (size_t i = 0; i < summary->bound_count; i++) {
        size_t below = 0;
        for (size_t j = 0; j < summary->bound_count; j++)
            below += summary->bounds[j].integer < summary->bounds[i].integer;
        if (below == summary->bound_count / 2) return &summary->bounds[i];
    }
    return NULL;
}

static bool slice_at(Optimizer *optimizer, Plan *scan, const Column *column, Value middle) {
    Builder *builder = optimizer->builder;
    List slices = {0};
    for (size_t i = 0; i < 2; i++) {
        const Expr *range = expr_compare(builder, i == 0 ? "<" : ">=", expr_column(builder, column),
                                         expr_constant(builder, column->type, middle));
        RemoteQuery *slice = builder_alloc(builder, sizeof *slice);
        TRY(builder_push(builder, &slices, slice) &&
            remote_restrict(builder, optimizer->environment, scan, range, slice));
        if (slice->sql == NULL) return true;
    }
    scan->remote.slices = slices;
    return optimizer_note_fired(optimizer, "slice_scans");
}

static bool slice_groups(Optimizer *optimizer, Plan *scan, const Plan *aggregate) {
    if (aggregate->grouping_sets.count > 0 || aggregate->estimated_rows < FEWEST_GROUPS) return true;
    LIST_EACH (const Assignment, group, aggregate->groups) {
        bool is_given = group->expr->kind == EXPR_COLUMN && list_contains(scan->columns, group->column);
        const Value *middle = is_given ? find_middle(group->expr->column) : NULL;
        if (middle != NULL) return slice_at(optimizer, scan, group->column, *middle);
    }
    return true;
}

/* For a smaller share of the table, the source's own workers do most of the work. */
static bool slice_rows(Optimizer *optimizer, Plan *scan, const Plan *table) {
    if (scan->estimated_rows < fmax(FEWEST_ROWS, LEAST_SHARE_OF_ROWS * table->estimated_rows)) return true;
    LIST_EACH (const Column, column, scan->columns) {
        const Value *middle = find_middle(column);
        if (middle != NULL) return slice_at(optimizer, scan, column, *middle);
    }
    return true;
}

static bool slice_scan(Optimizer *optimizer, Plan *scan, bool order_shows) {
    const Plan *top = below_row_steps(scan->remote.fragment);
    const Plan *table = top->kind == PLAN_AGGREGATE ? below_row_steps(plan_input(top, 0)) : top;
    if (table->kind != PLAN_SCAN || table->scan.sample != NULL || table->scan.lock.strength != LOCK_NONE ||
        plan_is_volatile(scan->remote.fragment))
        return true;
    return top != table ? slice_groups(optimizer, scan, top) : order_shows || slice_rows(optimizer, scan, table);
}

/* Users expect a table's rows in the order in which they are stored, although SQL does not promise it. */
static bool slice_within(Optimizer *optimizer, Plan *plan, bool order_shows) {
    TRY(stack_check(optimizer->builder->error));
    if (plan->kind == PLAN_SORT || plan->kind == PLAN_JOIN) order_shows = false;
    if (plan->kind == PLAN_AGGREGATE) order_shows = !aggregate_ignores_order(plan);
    LIST_EACH (Plan, input, plan->inputs) TRY(slice_within(optimizer, input, order_shows));
    return plan->kind != PLAN_REMOTE || plan->remote.draft == NULL || slice_scan(optimizer, plan, order_shows);
}

bool slice_scans(Optimizer *optimizer, Plan *plan) { return slice_within(optimizer, plan, true); }
