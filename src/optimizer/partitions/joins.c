/* optimizer/partitions/joins.c: what a join's keys save a partitioned table. */
#include "optimizer/estimate/join.h"
#include "optimizer/partitions/partitions.h"

/* In the units of optimizer/estimate/cost.h: to list a folder and open its file, and to plan and send a statement. */
static const double FOLDER_COST = 5, MEMBER_COST = 30;

/* So few are always worth holding, for the chance that they rule out partitions. */
static const double FEW_ROWS = 10000;

double partitions_cost(const Plan *scan, double cost_of_rows, const Narrowings *given) {
    const Partitioning *partitioning = scan->scan.table->partitioning;
    if (!scans_whole_table(scan)) return cost_of_rows;
    double members = (double)partitioning->member_count, folders = (double)partitioning->partition_count - members;
    double share = scan->scan.partitions != NULL ? scan->scan.partitions->share : 1;
    double cost = cost_of_rows + share * (folders * FOLDER_COST + members * MEMBER_COST);
    for (size_t i = 0; i < given->count; i++) {
        if (column_is_partition_key(given->items[i].column)) cost *= given->items[i].share;
    }
    return cost;
}

bool join_prunes_input(const Plan *join, size_t side) {
    const JoinEstimate *estimate = join->join_estimate;
    bool has_key = false;
    for (size_t i = 0; estimate != NULL && i < estimate->key_count; i++)
        has_key |= column_is_partition_key(estimate->keys[i].columns[side]);
    return has_key && join_filters_input(join, side) && plan_input(join, 1 - side)->estimated_rows <= FEW_ROWS;
}

static bool is_other_column(const Expr *expr, const void *context) {
    return expr->kind == EXPR_COLUMN && !column_is_partition_key(expr->column);
}

bool expr_is_of_partition_keys(const Expr *expr) { return !expr_any(expr, is_other_column, NULL); }
