/* engine/partitions/replace.c: locks and empties the partitions that an overwrite or a TRUNCATE replaces. */
#include "engine/partitions/destination.h"
#include "engine/partitions/keyed.h"
#include "engine/write/run.h"

bool partition_keys_only(const Table *table, List columns) {
    LIST_EACH (const ColumnValue, column, columns) {
        if (column->position < table->partitioning->first_key) return false;
    }
    return true;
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

static bool find_all_keyed(PartitionTarget *target, List columns, List keys, List *out, Error *error) {
    LIST_EACH (const Value, key, keys) {
        Arena scratch = {0};
        bool is_found = find_keyed(target, columns, key, &scratch, out, error);
        arena_free(&scratch);
        TRY(is_found);
    }
    return true;
}

/* Folders have one lock for all, which beginning on them takes. With no partitions, the rows can go only to new ones.
 */
static bool lock_partitions(PartitionTarget *target, List partitions, Error *error) {
    if (partitions.count == 0 && target->source == NULL && target->table->partitioning->location != NULL)
        return destinations_begin_files(target, error);
    LIST_EACH (const Partition, partition, partitions) {
        Destination *destination = destination_of(target, partition, error);
        TRY(destination);
        if (destination->is_locked || partition->folder != NULL) continue;
        TRY(target_switch(&target->members, destination->member.table, error) && target_lock(&target->members, error));
        destination->is_locked = true;
        target->locked_count++;
    }
    return true;
}

bool replace_reserve(PartitionTarget *target, const Overwrite *overwrite, Error *error) {
    const Table *table = target->table;
    Portal *portal = target->owner->portal;
    bool takes_whole = partition_keys_only(table, overwrite->fixed) && partition_keys_only(table, overwrite->varying);
    if (takes_whole && overwrite->varying.count > 0) return true; /* left to partition_target_lock */
    List keys = {0}, partitions = {0};
    LIST_EACH (const ColumnValue, value, overwrite->fixed) {
        if (value->position >= table->partitioning->first_key) TRY(list_push(&portal->arena, &keys, value, error));
    }
    TRY(partitions_with_keys(portal, table, keys, &partitions, error));
    if (takes_whole || partitions_share_source(partitions)) return lock_partitions(target, partitions, error);
    target->candidates = partitions; /* the rows that other columns pick may yet all be in one source */
    return true;
}

static bool lock_candidates(PartitionTarget *target, List columns, List keys, Error *error) {
    TRY(write_clear_reserve(target->owner, columns, keys, error));
    if (target->source == NULL) return true;
    const Destination *found = target->destinations.items[0];
    List neighbours = {0};
    LIST_EACH (Partition, partition, target->candidates) {
        if (partitions_share_source((List){(void *[]){found->partition, partition}, 2, 2}))
            TRY(list_push(&target->arena, &neighbours, partition, error));
    }
    return lock_partitions(target, neighbours, error);
}

bool partition_target_lock(Target *owner, List columns, List keys, bool *has_more, Error *error) {
    PartitionTarget *target = owner->partitions;
    const Source *source = target->source;
    size_t locked_count = target->locked_count;
    List partitions = {0};
    if (keys.count > 0 && partition_keys_only(target->table, columns))
        TRY(find_all_keyed(target, columns, keys, &partitions, error) && lock_partitions(target, partitions, error));
    else if (keys.count > 0 && source == NULL && target->candidates.count > 0)
        TRY(lock_candidates(target, columns, keys, error));
    *has_more = target->source != source || target->locked_count > locked_count;
    return true;
}

/* Any table of the source may be a view of a partition, and any folder of files may hold one. */
bool partition_target_is_read_by(const Plan *plan, const void *owner) {
    const Source *written = ((const Target *)owner)->partitions->source;
    if (plan->kind == PLAN_REMOTE) return plan->remote.query.source == written;
    if (plan->kind != PLAN_SCAN) return false;
    const Table *table = plan->scan.table;
    return table->partitioning != NULL || table->source == written ||
           (source_is_files(table->source) && source_is_files(written));
}

static bool clear_partition(PartitionTarget *target, const Partition *partition, Error *error) {
    Destination *destination = destination_of(target, partition, error);
    TRY(destination);
    if (destination->is_cleared) return true;
    destination->is_cleared = true;
    if (partition->folder != NULL) return csv_edit_clear(target->edit, destination->partition->folder, error);
    Value none = value_null();
    return target_switch(&target->members, destination->member.table, error) &&
           write_clear(&target->members, (List){0}, (List){(void *[]){&none}, 1, 1}, error);
}

bool partition_target_clear(Target *owner, List columns, List keys, Error *error) {
    PartitionTarget *target = owner->partitions;
    List partitions = {0};
    target->replaces_partitions = true;
    TRY(find_all_keyed(target, columns, keys, &partitions, error));
    if (partitions.count > 0) TRY(lock_partitions(target, partitions, error));
    LIST_EACH (const Partition, partition, partitions) TRY(clear_partition(target, partition, error));
    return true;
}
