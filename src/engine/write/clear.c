/* engine/write/clear.c: deletes the rows that an overwrite or a TRUNCATE replaces. */
#include "engine/partitions/target.h"
#include "engine/write/run.h"
#include "source/memory/table.h"

typedef struct Clearing {
    PreparedWrite write;
    const Table *table;
    List columns, keys;
} Clearing;

static WritePlan *bind_clearing(const PreparedWrite *write, WriteMode mode) {
    const Clearing *clearing = write->context;
    return binder_bind_clearing(&write->binding->binder, clearing->table, clearing->columns, clearing->keys, mode);
}

static bool bind_first(Portal *portal, Clearing *clearing, Error *error) {
    PreparedWrite *write = &clearing->write;
    *write = (PreparedWrite){write_binding(portal, error), .rebind = bind_clearing, .context = clearing};
    TRY(write->binding);
    return (write->plan = bind_clearing(write, write_first_mode(portal->connection, clearing->table))) != NULL;
}

bool write_clear(Target *target, List columns, List keys, Error *error) {
    const Table *table = target->table;
    if (keys.count == 0) return true;
    if (columns.count == 0 && source_is_memory(table->source))
        return memory_table_truncate(memory_table_of(table), false, error);
    if (columns.count == 0 && source_is_files(table->source)) return file_target_truncate(target, error);
    if (target->partitions != NULL && partition_keys_only(table, columns))
        return partition_target_clear(target, columns, keys, error);
    Clearing clearing = {.table = table, columns, keys};
    uint64_t count = target->count;
    TRY(bind_first(target->portal, &clearing, error) && write_run_once(target, &clearing.write, error));
    target->count = count;
    return true;
}

bool write_clear_reserve(Target *target, List columns, List keys, Error *error) {
    Clearing clearing = {.table = target->table, columns, keys};
    return bind_first(target->portal, &clearing, error) && write_prepare(&clearing.write, error) &&
           partition_target_reserve(target, clearing.write.plan, error);
}
