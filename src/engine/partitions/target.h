/* engine/partitions/target.h: a partitioned table as the target of a write.
 *
 * Each row goes to its partition, and an update that changes a key is a delete and an insert. The write itself is to
 * the table's files or to the source of its members, whichever the first row needs. A second is refused with 0A000. */
#pragma once

#include "engine/write/target.h"

/* These are for a Target whose table is partitioned; see the functions of engine/write/target.h. */
MUST_CHECK bool partition_target_open(Target *target, const Plan *input, Error *error);
MUST_CHECK bool partition_target_apply(Target *target, const Step *step, const Batch *rows, Error *error);
MUST_CHECK bool partition_target_close(Target *target, bool is_done, Error *error);

/* Before the plan's query runs: begins on the source whose rows it will change, so that it locks them as it reads. */
MUST_CHECK bool partition_target_reserve(Target *target, const WritePlan *plan, Error *error);

/* Whether a List of ColumnValue is of keys alone, so that it picks whole partitions. */
bool partition_keys_only(const Table *table, List columns);

/* Keeps other writers from the partitions that have the keys, and tells whether that took a lock that it lacked. */
MUST_CHECK bool partition_target_lock(Target *target, List columns, List keys, bool *has_more, Error *error);

/* Whether it has begun to write to some source. */
bool partition_target_has_begun(const Target *target);

/* For plan_any, with a Target that has taken a lock: whether the node may read what that guards. */
bool partition_target_is_read_by(const Plan *plan, const void *target);

/* Empties those partitions, as write_clear does. They stay in the table. */
MUST_CHECK bool partition_target_clear(Target *target, List columns, List keys, Error *error);
