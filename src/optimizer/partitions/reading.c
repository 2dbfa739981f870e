/* optimizer/partitions/reading.c: selects a scan's partitions as it opens, and plans them a few at a time. */
#include "optimizer/estimate.h"
#include "optimizer/partitions/branch.h"
#include "source/csv/csv.h"
#include "source/scope.h"

/* So many can run at once, while the memory for their plans stays small. */
enum { MOST_BRANCHES = 64 };

/* A hint over the scan's columns, as one over the leaf's. Sets NULL if it depends on more than one row. */
static bool restate(Builder *builder, const PartitionScan *partitions, const Expr *hint, const Expr **out) {
    *out = NULL;
    TRY(hint = expr_substitute(builder, hint, &partitions->outputs));
    for (const Plan *plan = partitions->fragment; plan->inputs.count > 0; plan = plan_input(plan, 0)) {
        Substitution below = {0};
        if (plan->kind == PLAN_LIMIT) return true;
        TRY(assignments_substitution(builder, plan->groups, &below) &&
            assignments_substitution(builder, plan->assignments, &below));
        TRY(hint = expr_substitute(builder, hint, &below));
    }
    if (!expr_has_kind(hint, EXPR_AGGREGATE)) *out = hint;
    return true;
}

static bool take_hints(PartitionReading *reading, Builder *builder, List hints, PartitionScan *partitions) {
    List conditions = {0}, rest = {0};
    LIST_EACH (const Expr, hint, hints) {
        const Expr *condition;
        TRY(restate(builder, partitions, hint, &condition));
        if (condition != NULL) TRY(builder_push(builder, &conditions, condition));
    }
    TRY(partitions_take_conditions(builder, reading->leaf, conditions, partitions, &rest));
    LIST_EACH (const Expr, condition, rest) {
        if (partitions->pushdown && !expr_can_fail(condition)) TRY(builder_push(builder, &reading->filters, condition));
    }
    return true;
}

static void release_view(void *view) { file_view_release(view); }

static bool view_files(PartitionReading *reading, SourceScope *scope, Arena *arena, Error *error) {
    const Table *table = reading->leaf->scan.table;
    if (table->partitioning->home == NULL) return true;
    Source *files = partitions_file_source(table, error);
    TRY(files && (reading->folders.view = csv_view(scope, files, error)));
    TRY(arena_defer(arena, release_view, reading->folders.view, error));
    return (reading->folders.columns = partitions_file_columns(table, arena, error)) != NULL;
}

static PartitionReading *select_partitions(const Plan *scan, List hints, SourceScope *scope, const EvalContext *context,
                                           Arena *arena, uint64_t *count, Error *error) {
    PartitionScan partitions = *scan->scan.partitions;
    Builder builder = {arena, context->environment->functions, error, partitions.column_count};
    PartitionReading *reading = builder_alloc(&builder, sizeof *reading);
    TRY(reading);
    *reading = (PartitionReading){scan, partitions.fragment, scope->session, context->environment};
    while (reading->leaf->inputs.count > 0) reading->leaf = plan_input(reading->leaf, 0);
    TRY(take_hints(reading, &builder, hints, &partitions) && view_files(reading, scope, arena, error));
    const Table *table = reading->leaf->scan.table;
    PartitionFilter filter = {partitions.keys, partitions.condition, context};
    PartitionSelection selection;
    TRY(partition_drafts_list(scope->session, table, arena, &filter.unpublished, error));
    TRY(partitions_select(table, &filter, arena, &selection, error));
    if (selection.is_undecided) TRY(expr_conjuncts(&builder, scan->scan.partitions->condition, &reading->filters));
    LIST_EACH (const Partition, partition, selection.partitions) {
        /* Without a view, the table got its first folder after this statement was bound. */
        if (partition->folder != NULL && reading->folders.view == NULL) continue;
        TRY(builder_push(&builder, partition->folder != NULL ? &reading->folders.partitions : &reading->members,
                         partition));
    }
    reading->has_planned_folders = reading->folders.partitions.count == 0;
    reading->column_count = builder.column_count;
    *count = reading->folders.partitions.count + reading->members.count;
    return reading;
}

/* Each branch was cut by itself, so that those of one source stay statements of their own, which can run at once. */
static bool add_branch(const PartitionReading *reading, const Partition *member, Builder *builder, Plan *all,
                       Query *out) {
    List *columns = builder_alloc(builder, sizeof *columns);
    TRY(columns && branch_plan(reading, member, builder, out));
    LIST_EACH (const Output, output, out->outputs) TRY(builder_push(builder, columns, output->column));
    return builder_push(builder, &all->inputs, out->plan) && builder_push(builder, &all->branches, columns);
}

static bool plan_next(PartitionReading *reading, Arena *arena, Query *out, bool *is_last, Error *error) {
    Builder builder = {arena, reading->environment->functions, error, reading->column_count};
    Plan *all = plan_make(&builder, PLAN_UNION_ALL);
    *out = (Query){0};
    TRY(all && (reading->has_planned_folders || add_branch(reading, NULL, &builder, all, out)));
    reading->has_planned_folders = true;
    while (reading->planned_members < reading->members.count && all->inputs.count < MOST_BRANCHES)
        TRY(add_branch(reading, reading->members.items[reading->planned_members++], &builder, all, out));
    *is_last = reading->planned_members == reading->members.count;
    if (all->inputs.count < 2) return true;
    out->plan = all;
    all->columns = reading->scan->columns;
    LIST_EACH (Output, output, out->outputs) output->column = all->columns.items[output_at];
    return estimate_node(&builder, all);
}

const PartitionPlanner partition_planner = {select_partitions, plan_next};
