/* catalog/partitions/tables.c: the definitions of partitioned tables. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalog/partitions/stored.h"
#include "catalog/state.h"

typedef struct Reading {
    const CatalogLookup *lookup;
    const char *name;
    Table *table;
} Reading;

static long long number(const char *text) { return strtoll(text, NULL, 10); }

static bool read_columns(Store *store, Table *table, Arena *arena, Error *error) {
    List rows = {0};
    TRY(store_query(store,
                    "SELECT name, type, modifier, not_null, default_text, is_generated FROM partitioned_columns"
                    " WHERE table_id = ?1 ORDER BY position",
                    &table->partitioning->id, arena, &rows, error));
    TRY(table->columns = arena_array(arena, rows.count, sizeof *table->columns, error));
    LIST_EACH (const char *, row, rows) {
        Type type = {type_from_oid((uint32_t)number(row[1])), (int32_t)number(row[2])};
        TableColumn *column = &table->columns[table->column_count++];
        *column = (TableColumn){row[0], type, type_name(type.id), .not_null = number(row[3]), .default_text = row[4]};
        if (number(row[5])) TRY(list_push(arena, &column->traits, "generated", error));
    }
    return true;
}

static bool read_checks(Store *store, Table *table, Arena *arena, Error *error) {
    List rows = {0};
    TRY(store_query(store, "SELECT name, expression FROM partitioned_checks WHERE table_id = ?1 ORDER BY name",
                    &table->partitioning->id, arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        TableCheck check = {row[0], row[1]};
        TRY(list_push_made(arena, &table->checks, arena_copy(arena, &check, sizeof check, error), error));
    }
    return true;
}

static bool read_table(Store *store, void *context, Error *error) {
    Reading *reading = context;
    Catalog *catalog = reading->lookup->catalog;
    Arena *arena = reading->lookup->arena;
    List rows = {0};
    TRY(store_query(store,
                    "SELECT id, name, location, home, first_key, partition_count, member_count, rows"
                    " FROM partitioned_tables WHERE name = ?1",
                    &reading->name, arena, &rows, error));
    if (rows.count == 0) return true;
    const char *const *row = rows.items[0];
    Partitioning *partitioning = arena_alloc(arena, sizeof *partitioning, error);
    Table *table = reading->table = arena_alloc(arena, sizeof *table, error);
    TRY(partitioning && table);
    *partitioning = (Partitioning){catalog,
                                   row[0],
                                   row[2],
                                   row[3],
                                   (size_t)number(row[4]),
                                   .partition_count = (uint64_t)number(row[5]),
                                   .member_count = (uint64_t)number(row[6])};
    *table = (Table){catalog->own_source, .schema = CATALOG_OWN_SCHEMA,   .name = row[1],
                     .kind = 'p',         .rows = (double)number(row[7]), .partitioning = partitioning};
    TRY(read_columns(store, table, arena, error) && read_checks(store, table, arena, error));
    partitioning->key_count = table->column_count - partitioning->first_key;
    /* A guess, which takes the keys to have equally many values. */
    for (size_t i = partitioning->first_key; i < table->column_count; i++)
        table->columns[i].distinct_values =
            pow((double)partitioning->partition_count, 1 / (double)partitioning->key_count);
    return catalog_oid(catalog, OBJECT_RELATION, (QualifiedName){CATALOG_OWN_SCHEMA, table->name}, &table->oid, error);
}

bool partitioned_find(const CatalogLookup *lookup, const char *name, const Table **out, Error *error) {
    Reading reading = {lookup, name};
    TRY(store_read(lookup->catalog->store, read_table, &reading, error));
    *out = reading.table;
    return true;
}

/* ---- Changes ---- */

static bool insert_column(Store *store, const char *id, size_t index, const TableColumn *column, Error *error) {
    char position[24], type[24], modifier[24];
    snprintf(position, sizeof position, "%zu", index);
    snprintf(type, sizeof type, "%u", type_info(column->type.id)->oid);
    snprintf(modifier, sizeof modifier, "%d", column->type.modifier);
    return store_run(store, "INSERT INTO partitioned_columns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                     STORE_ARGUMENTS(id, position, column->name, type, modifier, column->not_null ? "1" : "0",
                                     column->default_text, traits_have(column->traits, "generated") ? "1" : "0"),
                     error);
}

static bool create_table(Store *store, void *context, Error *error) {
    const Table *table = context;
    TRY(views_check_name_is_free(store, table->name, error));
    char first_key[24];
    List ids = {0};
    snprintf(first_key, sizeof first_key, "%zu", table->partitioning->first_key);
    TRY(store_query_strings(
        store, "INSERT INTO partitioned_tables (name, location, home, first_key) VALUES (?1, ?2, ?2, ?3) RETURNING id",
        STORE_ARGUMENTS(table->name, table->partitioning->location, first_key), store_scratch(store), &ids, error));
    const char *id = ids.items[0];
    for (size_t i = 0; i < table->column_count; i++) TRY(insert_column(store, id, i, &table->columns[i], error));
    LIST_EACH (const TableCheck, check, table->checks) {
        TRY(store_run(store, "INSERT INTO partitioned_checks VALUES (?1, ?2, ?3)",
                      STORE_ARGUMENTS(id, check->name, check->expression), error));
    }
    return true;
}

bool catalog_create_partitioned(Catalog *catalog, const Table *table, Error *error) {
    return catalog_write(catalog, create_table, (void *)table, error);
}

typedef struct Drop {
    const Table *table;
    bool cascades;
} Drop;

static bool drop_table(Store *store, void *context, Error *error) {
    const Drop *drop = context;
    const Table *table = drop->table;
    return views_drop_dependents(store, "table", table->name, drop->cascades, error) &&
           store_run(store, "DELETE FROM partitioned_tables WHERE id = ?1", &table->partitioning->id, error) &&
           target_forget(store, (QualifiedName){CATALOG_OWN_SCHEMA, table->name}, error);
}

bool catalog_drop_partitioned(const Table *table, bool cascades, Error *error) {
    return catalog_write(table->partitioning->catalog, drop_table, &(Drop){table, cascades}, error);
}
