/* optimizer/partitions/barrier.c: lets conditions on partition keys through OFFSET 0, which guards the rows that a view
 * hides. One that cannot fail shows nothing of those rows, and without it every partition would be read. */
#include "optimizer/partitions/partitions.h"

bool barrier_open_columns(Builder *builder, const Plan *limit, List *out) {
    const Expr *offset = limit->limit.offset;
    bool skips_rows = offset != NULL && (offset->kind != EXPR_CONSTANT || offset->constant.integer != 0);
    if (limit->limit.count != NULL || skips_rows) return true;
    LIST_EACH (const Column, column, limit->columns) {
        if (column_is_partition_key(column)) TRY(builder_push(builder, out, column));
    }
    return true;
}

/* What names no column, such as current_date - 7, fails alike for every row. */
static bool fails_by_row(const Expr *expr, const void *context) {
    return expr->function != NULL && !(expr->function->flags & FUNCTION_NEVER_FAILS) && !expr_is_fixed(expr);
}

static Plan *apply(Optimizer *optimizer, Plan *filter) {
    Builder *builder = optimizer->builder;
    Plan *limit = plan_input(filter, 0);
    List keys = {0}, on_keys = {0}, moved = {0}, kept = {0};
    if (limit->kind == PLAN_LIMIT) TRY(barrier_open_columns(builder, limit, &keys));
    if (keys.count == 0) return rule_declined();
    TRY(split_condition(builder, filter->condition, keys, &on_keys, &kept));
    LIST_EACH (const Expr, term, on_keys)
        TRY(builder_push(builder, expr_any(term, fails_by_row, NULL) ? &kept : &moved, term));
    if (moved.count == 0) return rule_declined();
    return plan_filter_all(builder, filter_input(builder, limit, 0, moved), kept);
}

const Rule rule_keys_through_barrier = {"keys_through_barrier", RULE_ON(PLAN_FILTER), apply};
