/* optimizer/partitions/narrow.c: partitions_narrow. */
#include <math.h>

#include "base/stack.h"
#include "catalog/partitions/partitions.h"
#include "optimizer/estimate.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/simplify.h"

PartitionScan *partition_scan_of(Builder *builder, const Plan *scan) {
    if (scan->scan.partitions != NULL)
        return arena_copy(builder->arena, scan->scan.partitions, sizeof(PartitionScan), builder->error);
    const Table *table = scan->scan.table;
    PartitionScan *partitions = builder_alloc(builder, sizeof *partitions);
    const Plan *fresh = plan_scan(builder, table, scan->scan.alias);
    TRY(partitions && fresh && (partitions->condition = expr_bool(builder, true)));
    partitions->share = 1;
    for (size_t i = 0; i < table->partitioning->key_count; i++)
        TRY(builder_push(builder, &partitions->keys, fresh->columns.items[table->partitioning->first_key + i]));
    return partitions;
}

bool scan_set_rows(Builder *builder, Plan *scan, double rows) {
    Table *table = arena_copy(builder->arena, scan->scan.table, sizeof *table, builder->error);
    TRY(table);
    table->rows = rows;
    scan->scan.table = table;
    return true;
}

static bool is_no_key(const Expr *expr, const void *keys) {
    return expr->kind == EXPR_COLUMN && substitution_get(keys, expr->column) == NULL;
}

/* A condition on the keys alone that holds wherever `condition` does. `is_exact` is cleared if it may hold elsewhere.
 */
static const Expr *weaken(Builder *builder, const Expr *condition, const Substitution *keys, bool *is_exact) {
    TRY(stack_check(builder->error));
    if (!expr_is_volatile(condition) && !expr_any(condition, is_no_key, keys))
        return expr_substitute(builder, condition, keys);
    *is_exact = false;
    if (condition->kind != EXPR_AND && condition->kind != EXPR_OR) return expr_bool(builder, true);
    List terms = {0};
    LIST_EACH (const Expr, term, condition->args) {
        const Expr *weaker = weaken(builder, term, keys, is_exact);
        TRY(weaker);
        if (expr_is_true(weaker) && condition->kind == EXPR_OR) return weaker;
        if (!expr_is_true(weaker)) TRY(builder_push(builder, &terms, weaker));
    }
    return expr_junction(builder, condition->kind, terms);
}

bool partitions_take_conditions(Builder *builder, const Plan *scan, List conditions, PartitionScan *partitions,
                                List *rest) {
    const Partitioning *partitioning = scan->scan.table->partitioning;
    Substitution keys = {0};
    List terms = {0};
    LIST_EACH (const Column, column, scan->columns) {
        if (!column_is_partition_key(column)) continue;
        const Column *key = partitions->keys.items[column->position - partitioning->first_key];
        TRY(substitution_add(builder, &keys, column, expr_column(builder, key)));
    }
    TRY(expr_conjuncts(builder, partitions->condition, &terms));
    LIST_EACH (const Expr, condition, conditions) {
        bool is_exact = true;
        const Expr *implied = weaken(builder, condition, &keys, &is_exact);
        TRY(implied && (is_exact || builder_push(builder, rest, condition)));
        if (!exprs_contain(terms, implied)) TRY(expr_conjuncts(builder, implied, &terms));
    }
    return (partitions->condition = expr_junction(builder, EXPR_AND, terms)) != NULL;
}

/* ---- Size ---- */

static bool add_up_selected(Optimizer *optimizer, const Plan *scan, Arena *scratch, double *count, double *rows) {
    const PartitionScan *partitions = scan->scan.partitions;
    PartitionFilter filter = {partitions->keys, partitions->condition, &(EvalContext){optimizer->environment}};
    PartitionSelection selection;
    TRY(partitions_select(scan->scan.table, &filter, scratch, &selection, optimizer->builder->error));
    *count = (double)selection.partitions.count;
    LIST_EACH (const Partition, partition, selection.partitions) *rows += partition->rows;
    return true;
}

static bool estimate_size(Optimizer *optimizer, Plan *scan, PartitionScan *partitions) {
    Builder *builder = optimizer->builder;
    double total = fmax((double)scan->scan.table->partitioning->partition_count, 1), count = 0, rows = 0;
    if (expr_is_true(partitions->condition)) return true;
    if (expr_has_kind(partitions->condition, EXPR_PARAMETER)) {
        TRY(estimate_node(builder, scan));
        partitions->share = fmax(estimate_selectivity(scan, partitions->condition), 1 / total);
        return scan_set_rows(builder, scan, scan->scan.table->rows * partitions->share);
    }
    Arena scratch = {0};
    bool done = add_up_selected(optimizer, scan, &scratch, &count, &rows);
    arena_free(&scratch);
    partitions->share = count / total;
    return done && scan_set_rows(builder, scan, rows);
}

bool partitions_narrow(Optimizer *optimizer, Plan **root) {
    Builder *builder = optimizer->builder;
    Plan *filter = *root;
    TRY(stack_check(builder->error));
    for (size_t i = 0; i < filter->inputs.count; i++) TRY(partitions_narrow(optimizer, plan_slot(filter, i)));
    if (filter->kind != PLAN_FILTER || !scans_whole_table(plan_input(filter, 0))) return true;
    Plan *scan = plan_input(filter, 0);
    PartitionScan *partitions = partition_scan_of(builder, scan);
    List terms = {0}, rest = {0};
    TRY(partitions && expr_conjuncts(builder, filter->condition, &terms));
    TRY(partitions_take_conditions(builder, scan, terms, partitions, &rest));
    scan->scan.partitions = partitions;
    if (!expr_is_true(partitions->condition)) TRY(optimizer_note_fired(optimizer, "prune_partitions"));
    return estimate_size(optimizer, scan, partitions) && (*root = plan_filter_all(builder, scan, rest)) != NULL;
}
