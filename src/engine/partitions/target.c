/* engine/partitions/target.c: the beginning and the end of a write to a partitioned table, and emptying partitions. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/partitions/destination.h"
#include "engine/partitions/keyed.h"
#include "engine/write/run.h"
#include "plan/plan_walk.h"

/* A smaller change to a partition's size is not worth a write to the catalog. */
static const double LEAST_NOTED_ROWS = 100, LEAST_NOTED_SHARE = 0.1;

bool partition_target_open(Target *owner, const Plan *input, Error *error) {
    const Partitioning *partitioning = owner->table->partitioning;
    TRY(transaction_start_write(owner->portal->connection, owner->portal->tag, false, error));
    PartitionTarget *target = owner->partitions = memory_alloc(1, sizeof *target, error);
    TRY(target);
    *target = (PartitionTarget){owner, owner->table, input, .members = {owner->portal}};
    target->began_early = partitioning->member_count == 0 && partitioning->home != NULL;
    return !target->began_early || destinations_begin_files(target, error);
}

static bool note_sizes(PartitionTarget *target, Error *error) {
    List resized = {0};
    LIST_EACH (const Destination, destination, target->destinations) {
        Partition *partition = destination->partition;
        double before = partition->rows;
        partition->rows = fmax((destination->is_cleared ? 0 : before) + (double)destination->growth, 0);
        if (!destination->is_draft &&
            fabs(partition->rows - before) >= fmax(LEAST_NOTED_ROWS, before * LEAST_NOTED_SHARE))
            TRY(list_push(&target->arena, &resized, partition, error));
    }
    return partitions_resize(target->table, resized, error);
}

bool partition_target_close(Target *owner, bool is_done, Error *error) {
    PartitionTarget *target = owner->partitions;
    is_done = target_close(&target->members, is_done && note_sizes(target, error), error);
    if (is_done && target->files != NULL)
        is_done = source_write_finish(target->files, error);
    else
        source_write_abort(target->files);
    buffer_free(&target->key_bytes);
    arena_free(&target->arena);
    free(target);
    owner->partitions = NULL;
    return is_done;
}

/* ---- Emptying ---- */

bool partition_keys_only(const Table *table, List columns) {
    LIST_EACH (const ColumnValue, column, columns) {
        if (column->position < table->partitioning->first_key) return false;
    }
    return true;
}

static bool lock_member(PartitionTarget *target, const Destination *destination, Error *error) {
    return target_switch(&target->members, destination->member.table, error) && target_lock(&target->members, error);
}

static bool clear_partition(PartitionTarget *target, const Partition *partition, Error *error) {
    Destination *destination = destination_of(target, partition, error);
    TRY(destination);
    if (destination->is_cleared) return true;
    destination->is_cleared = true;
    if (partition->folder != NULL) return csv_edit_clear(target->edit, destination->partition->folder, error);
    Value none = value_null();
    return lock_member(target, destination, error) &&
           write_clear(&target->members, (List){0}, (List){(void *[]){&none}, 1, 1}, error);
}

static bool find_keyed(PartitionTarget *target, List columns, const Value *key, Arena *scratch, List *out,
                       Error *error) {
    Builder builder = {scratch, NULL, error};
    List values = {0};
    LIST_EACH (const ColumnValue, column, columns) {
        ColumnValue value = {column->position,
                             expr_constant(&builder, target->table->columns[column->position].type, key[column_at])};
        TRY(value.value && builder_push(&builder, &values, arena_copy(scratch, &value, sizeof value, error)));
    }
    return partitions_with_keys(target->owner->portal, target->table, values, out, error);
}

bool partition_target_clear(Target *owner, List columns, List keys, Error *error) {
    PartitionTarget *target = owner->partitions;
    List partitions = {0};
    target->replaces_partitions = true;
    LIST_EACH (const Value, key, keys) {
        Arena scratch = {0};
        bool is_found = find_keyed(target, columns, key, &scratch, &partitions, error);
        arena_free(&scratch);
        TRY(is_found);
    }
    LIST_EACH (const Partition, partition, partitions) TRY(clear_partition(target, partition, error));
    return true;
}

/* ---- Beginning in time ---- */

static bool reserve_overwritten(PartitionTarget *target, const Overwrite *overwrite, Error *error) {
    List partitions = {0};
    if (overwrite->varying.count > 0 || !partition_keys_only(target->table, overwrite->fixed)) return true;
    TRY(partitions_with_keys(target->owner->portal, target->table, overwrite->fixed, &partitions, error));
    LIST_EACH (const Partition, partition, partitions) {
        const Destination *destination = destination_of(target, partition, error);
        TRY(destination && (partition->folder != NULL || lock_member(target, destination, error)));
    }
    return true;
}

static bool is_changed_scan(const Plan *plan, const void *found) {
    const Table *table = plan_scans_partitions(plan) ? plan->scan.table : NULL;
    if (table == NULL || table->column_count == partitioning_width(table->partitioning)) return false;
    *(const Plan **)found = plan;
    return true;
}

static bool share_source(const Partition *a, const Partition *b) {
    if (a->folder != NULL || b->folder != NULL) return a->folder != NULL && b->folder != NULL;
    const char *left = a->member.schema, *right = b->member.schema;
    return text_equal((Text){left, strcspn(left, ".")}, (Text){right, strcspn(right, ".")});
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
    const Partition *first = selection.partitions.items[0];
    LIST_EACH (const Partition, partition, selection.partitions) {
        if (!share_source(first, partition)) return reserve_by_trial(target, plan, error);
    }
    return destination_of(target, first, error) != NULL;
}

bool partition_target_reserve(Target *owner, const WritePlan *plan, Error *error) {
    PartitionTarget *target = owner->partitions;
    const Plan *scan = NULL;
    if (target->source != NULL) return true;
    if (plan->overwrite != NULL) return reserve_overwritten(target, plan->overwrite, error);
    if (plan_any(plan->rows.plan, is_changed_scan, &scan) && scan != NULL)
        TRY(reserve_scanned(target, plan, scan, error));
    target->began_early = target->source != NULL;
    return true;
}
