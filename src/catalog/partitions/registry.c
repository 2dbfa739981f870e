/* catalog/partitions/registry.c: adds, finds and drops partitions by name. */
#include <stdio.h>
#include <stdlib.h>

#include "catalog/partitions/keys.h"
#include "catalog/partitions/stored.h"
#include "catalog/state.h"

static Partition *partition_named(const Table *table, const char *name, Arena *arena, Error *error) {
    Partition *partition = arena_alloc(arena, sizeof *partition, error);
    Value *keys = arena_array(arena, table->partitioning->key_count, sizeof *keys, error);
    TRY(name && partition && keys && partition_name_read(table, text_of(name), arena, keys, error));
    *partition = (Partition){name, keys};
    return partition;
}

Partition *partition_make(const Table *table, const Value *keys, Arena *arena, Error *error) {
    Buffer name = {0};
    if (partition_name_write(table, keys, &name, error))
        return partition_named(table, buffer_finish_string(&name, arena, error), arena, error);
    buffer_free(&name);
    return NULL;
}

/* A folder under the table's location is stored as its path from there, or as nothing if that is its name. */
static const char *stored_folder(const Table *table, const Partition *partition) {
    const char *location = table->partitioning->location, *folder = partition->folder;
    if (folder == NULL || location == NULL || !text_starts_with(text_of(folder), location)) return folder;
    const char *rest = folder + strlen(location);
    if (rest[0] != '/' || rest[1] == '/') return folder;
    return string_equal(rest + 1, partition->name) ? NULL : rest + 1;
}

Partition *partition_from_row(const Table *table, const char *const *row, Arena *arena, Error *error) {
    Partition *partition = partition_named(table, arena_strdup(arena, row[0], error), arena, error);
    TRY(partition);
    partition->rows = (double)strtoll(row[4], NULL, 10);
    if (row[2] != NULL) {
        TRY((partition->member.schema = arena_strdup(arena, row[2], error)) &&
            (partition->member.name = arena_strdup(arena, row[3], error)));
        return partition;
    }
    const char *folder = row[1] != NULL ? row[1] : row[0];
    partition->folder = folder[0] == '/' ? arena_strdup(arena, folder, error)
                                         : arena_printf(arena, error, "%s/%s", table->partitioning->location, folder);
    return partition->folder != NULL ? partition : NULL;
}

bool partitions_find(const Table *table, const char *name, Arena *arena, Partition **out, Error *error) {
    static const char sql[] = "SELECT " PARTITION_FIELDS " FROM partitions p WHERE table_id = ?1 AND name = ?2";
    List rows = {0};
    TRY(store_select(table->partitioning->catalog->store, sql, STORE_ARGUMENTS(table->partitioning->id, name), arena,
                     &rows, error));
    *out = rows.count > 0 ? partition_from_row(table, rows.items[0], arena, error) : NULL;
    return rows.count == 0 || *out != NULL;
}

/* ---- Changes ---- */

typedef struct Change Change;

struct Change {
    bool (*apply)(Store *store, Change *change, const Partition *partition, Error *error);
    const Table *table;
    List partitions;
    PartitionClash clash;
    Buffer sort_key;
};

/* `sql` takes the table, a rotation, a sort key and the partition's name. */
static bool change_index(Store *store, Change *change, const Partition *partition, const char *sql, Error *error) {
    const Partitioning *partitioning = change->table->partitioning;
    for (size_t first = 0; first < partitioning->key_count; first++) {
        char rotation[24];
        snprintf(rotation, sizeof rotation, "%zu", first);
        buffer_clear(&change->sort_key);
        for (size_t i = 0; i < partitioning->key_count; i++) {
            size_t key = (first + i) % partitioning->key_count;
            TypeId type = partitioning_key(change->table, key)->type.id;
            TRY(sort_key_write(type, &partition->keys[key], &change->sort_key, error));
        }
        const char *sort_key = buffer_string(&change->sort_key, error);
        TRY(sort_key &&
            store_run(store, sql, STORE_ARGUMENTS(partitioning->id, rotation, sort_key, partition->name), error));
    }
    return true;
}

/* Runs a statement that takes the table, the partition's name, size, folder and member, and says if it gave a row. */
static bool run_on(Store *store, Change *change, const Partition *partition, const char *sql, bool *has_row,
                   Error *error) {
    char size[24];
    snprintf(size, sizeof size, "%lld", (long long)MIN(MAX(partition->rows, 0), 1e13));
    return store_has_row(store, sql,
                         STORE_ARGUMENTS(change->table->partitioning->id, partition->name, size,
                                         stored_folder(change->table, partition), partition->member.schema,
                                         partition->member.name),
                         has_row, error);
}

#define IN_SAME_PLACE \
    " WHERE table_id = ?1 AND name = ?2 AND folder IS ?4 AND member_schema IS ?5 AND member_name IS ?6"

static bool resize(Store *store, Change *change, const Partition *partition, Error *error) {
    static const char sql[] = "UPDATE partitions SET rows = ?3" IN_SAME_PLACE " AND rows <> ?3";
    return run_on(store, change, partition, sql, &(bool){false}, error);
}

static bool add(Store *store, Change *change, const Partition *partition, Error *error) {
    static const char same_place[] = "SELECT 1 FROM partitions" IN_SAME_PLACE;
    bool exists, agrees = true;
    TRY(run_on(store, change, partition, "SELECT 1 FROM partitions WHERE table_id = ?1 AND name = ?2", &exists, error));
    if (exists && change->clash == CLASH_MUST_AGREE) TRY(run_on(store, change, partition, same_place, &agrees, error));
    if (!agrees)
        return error_set(error, SQLSTATE_SERIALIZATION_FAILURE, "partition %s of \"%s\" was added concurrently",
                         partition->name, change->table->name);
    if (exists && change->clash != CLASH_FAILS) return resize(store, change, partition, error);
    if (exists)
        return error_set(error, SQLSTATE_DUPLICATE_OBJECT, "partition %s of \"%s\" already exists", partition->name,
                         change->table->name);
    return run_on(store, change, partition, "INSERT INTO partitions VALUES (?1, ?2, ?3, ?4, ?5, ?6)", &exists, error) &&
           change_index(store, change, partition, "INSERT INTO partition_index VALUES (?1, ?2, ?3, ?4)", error);
}

static bool drop(Store *store, Change *change, const Partition *partition, Error *error) {
    static const char sql[] =
        "DELETE FROM partition_index WHERE table_id = ?1 AND rotation = ?2 AND sort_key = ?3 AND name = ?4";
    return change_index(store, change, partition, sql, error) &&
           run_on(store, change, partition, "DELETE FROM partitions WHERE table_id = ?1 AND name = ?2", &(bool){false},
                  error);
}

/* Adds the stored partition of this name, if there is one, to its table's totals, or takes it out. A table without a
 * location makes its home in the first folder that it gets. */
static bool count_in_totals(Store *store, Change *change, const Partition *partition, const char *sign, Error *error) {
    static const char sql[] =
        "UPDATE partitioned_tables AS t SET (partition_count, member_count, rows, home) = (SELECT"
        " partition_count + ?3, member_count + ?3 * (member_name IS NOT NULL), t.rows + ?3 * p.rows,"
        " coalesce(home, folder) FROM partitions p WHERE table_id = ?1 AND p.name = ?2)"
        " WHERE id = ?1 AND EXISTS (SELECT 1 FROM partitions WHERE table_id = ?1 AND name = ?2)";
    return store_run(store, sql, STORE_ARGUMENTS(change->table->partitioning->id, partition->name, sign), error);
}

static bool change_all(Store *store, void *context, Error *error) {
    Change *change = context;
    bool exists;
    TRY(store_has_row(store, "SELECT 1 FROM partitioned_tables WHERE id = ?1", &change->table->partitioning->id,
                      &exists, error));
    if (!exists)
        return error_set(error, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" has been dropped", change->table->name);
    LIST_EACH (const Partition, partition, change->partitions) {
        TRY(count_in_totals(store, change, partition, "-1", error) && change->apply(store, change, partition, error) &&
            count_in_totals(store, change, partition, "1", error));
        arena_reset(store_scratch(store));
    }
    return true;
}

static bool apply_change(Change change, Error *error) {
    bool applied =
        change.partitions.count == 0 || catalog_write(change.table->partitioning->catalog, change_all, &change, error);
    buffer_free(&change.sort_key);
    return applied;
}

bool partitions_add(const Table *table, List partitions, PartitionClash clash, Error *error) {
    return apply_change((Change){add, table, partitions, clash}, error);
}

bool partitions_drop(const Table *table, List partitions, Error *error) {
    return apply_change((Change){drop, table, partitions}, error);
}

bool partitions_resize(const Table *table, List partitions, Error *error) {
    return apply_change((Change){resize, table, partitions}, error);
}
