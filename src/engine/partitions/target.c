/* engine/partitions/target.c: the beginning and the end of a write to a partitioned table. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "engine/partitions/destination.h"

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

bool partition_target_has_begun(const Target *owner) { return owner->partitions->source != NULL; }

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
