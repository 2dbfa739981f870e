/* engine/write/overwrite.c: the rows that INSERT OVERWRITE replaces.
 *
 * They are deleted, not truncated: the table keeps all else that it has, and its readers see the old rows, without
 * waiting, until the commit. Other writers are kept out from before the read, or their changes would be lost. */
#include "engine/partitions/target.h"
#include "engine/write/run.h"
#include "exec/key_table.h"
#include "plan/plan_walk.h"

struct Replacement {
    Target *target;
    const WritePlan *plan;
    Vector *vectors; /* of the varying columns */
    KeyTable *seen;
    bool replaces_nothing; /* a row that comes after that was found must stay, as the query has not read it */
    RowIndex room[BATCH_CAPACITY];
};

Replacement *replacement_begin(Target *target, const WritePlan *plan, Error *error) {
    Arena *arena = &target->portal->arena;
    Replacement *replacement = arena_alloc(arena, sizeof *replacement, error);
    TRY(replacement && target_lock(target, error));
    replacement->target = target;
    replacement->plan = plan;
    TRY(replacement->vectors = arena_array(arena, plan->overwrite->varying.count, sizeof(Vector), error));
    return replacement;
}

bool replacement_note(Replacement *replacement, const Batch *rows, Error *error) {
    const WritePlan *plan = replacement->plan;
    List varying = plan->overwrite->varying;
    if (varying.count == 0) return true;
    LIST_EACH (const ColumnValue, value, varying)
        replacement->vectors[value_at] = rows->columns[list_find(plan->columns, value->value->column)];
    Arena *arena = &replacement->target->portal->arena;
    if (replacement->seen == NULL)
        TRY(replacement->seen = key_table_create(replacement->vectors, varying.count, 0, arena, error));
    Batch added = *rows;
    return key_table_keep_new(replacement->seen, replacement->vectors, &added, replacement->room, error);
}

/* As write_clear takes them. */
static bool list_keys(const Replacement *replacement, List *columns, List *keys, Error *error) {
    Portal *portal = replacement->target->portal;
    Arena *arena = &portal->arena;
    const Overwrite *overwrite = replacement->plan->overwrite;
    TRY(list_extend(arena, columns, overwrite->fixed, error) && list_extend(arena, columns, overwrite->varying, error));
    Value *key = arena_array(arena, columns->count, sizeof *key, error);
    TRY(key);
    LIST_EACH (const ColumnValue, fixed, overwrite->fixed)
        TRY(eval_constant(&portal->context, fixed->value, arena, &key[fixed_at], error));
    size_t count = overwrite->varying.count == 0 ? 1 : replacement->seen != NULL ? replacement->seen->store->count : 0;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < overwrite->varying.count; i++)
            key[overwrite->fixed.count + i] = row_store_get(replacement->seen->store, row, i);
        TRY(list_push_made(arena, keys, arena_copy(arena, key, columns->count * sizeof *key, error), error));
    }
    return true;
}

bool replacement_lock(Replacement *replacement, bool *is_stale, Error *error) {
    Target *target = replacement->target;
    List columns = {0}, keys = {0};
    *is_stale = false;
    if (target->partitions == NULL) return true;
    TRY(list_keys(replacement, &columns, &keys, error) &&
        partition_target_lock(target, columns, keys, is_stale, error));
    *is_stale = *is_stale && plan_any(replacement->plan->rows.plan, partition_target_is_read_by, target);
    replacement->replaces_nothing = !partition_target_has_begun(target);
    if (*is_stale && replacement->seen != NULL) key_table_clear(replacement->seen);
    return true;
}

bool replacement_clear(Replacement *replacement, Error *error) {
    List columns = {0}, keys = {0};
    if (replacement->replaces_nothing) return true;
    return list_keys(replacement, &columns, &keys, error) && write_clear(replacement->target, columns, keys, error);
}
