/* engine/partitions/reserve.c: finds the source that a write will change, so that it can begin there before it reads.
 */
#include "engine/partitions/destination.h"
#include "exec/exec.h"
#include "plan/plan_walk.h"

static bool is_changed_scan(const Plan *plan, const void *found) {
    const Table *table = plan_scans_partitions(plan) ? plan->scan.table : NULL;
    if (table == NULL || table->column_count == partitioning_width(table->partitioning)) return false;
    *(const Plan **)found = plan;
    return true;
}

static bool begin_at_first_row(PartitionTarget *target, Execution *execution, size_t column, Error *error) {
    for (Batch batch = {.row_count = 1}; batch.row_count > 0;) {
        TRY(exec_next(execution, &batch, error));
        for (size_t i = 0; i < batch.row_count; i++) {
            Value name = vector_get(&batch.columns[column], batch.rows[i]);
            if (!name.is_null) return destination_named(target, name.text, error) != NULL;
        }
    }
    return true;
}

/* The rows to change may be in one of several sources. A trial run of the query, which locks nothing, tells which. */
static bool reserve_by_trial(PartitionTarget *target, const WritePlan *plan, Error *error) {
    Portal *portal = target->owner->portal;
    const Column *name = NULL;
    LIST_EACH (const Change, change, plan->changes) {
        LIST_EACH (const ColumnValue, value, change->identity) {
            if (value->position == target->table->column_count + IDENTITY_PARTITION) name = value->value->column;
        }
    }
    if (name == NULL) return true;
    Execution *execution =
        exec_start(&plan->rows, &(ExecOptions){portal->context, &portal->connection->session}, error);
    bool done = execution && begin_at_first_row(target, execution, (size_t)list_find(plan->columns, name), error);
    exec_close(execution);
    return done;
}

static bool reserve_scanned(PartitionTarget *target, const WritePlan *plan, const Plan *scan, Error *error) {
    Portal *portal = target->owner->portal;
    PartitionFilter filter = {scan->scan.partitions->keys, scan->scan.partitions->condition, &portal->context};
    PartitionSelection selection;
    TRY(partition_drafts_list(&portal->connection->session, target->table, &target->arena, &filter.unpublished, error));
    TRY(partitions_select(target->table, &filter, &target->arena, &selection, error));
    if (selection.partitions.count == 0) return true;
    if (!partitions_share_source(selection.partitions)) return reserve_by_trial(target, plan, error);
    return destination_of(target, selection.partitions.items[0], error) != NULL;
}

bool partition_target_reserve(Target *owner, const WritePlan *plan, Error *error) {
    PartitionTarget *target = owner->partitions;
    const Plan *scan = NULL;
    if (target->source != NULL) return true;
    if (plan->overwrite != NULL)
        TRY(replace_reserve(target, plan->overwrite, error));
    else if (plan_any(plan->rows.plan, is_changed_scan, &scan) && scan != NULL)
        TRY(reserve_scanned(target, plan, scan, error));
    target->began_early = target->source != NULL;
    return true;
}
