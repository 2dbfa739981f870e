/* system/inventory_lookup.c: finds one relation by its name or OID, and loads its columns and keys. */
#include "system/inventory.h"

/* After this many relations of a schema have been looked up one by one, listing them all is cheaper. */
enum { MOST_SINGLE_LOOKUPS = 4 };

/* A view of Weir's own, as a table that has only columns. */
static bool describe_view(Inventory *inventory, InventoryRelation *relation, Error *error) {
    List outputs = {0};
    Table *table = arena_alloc(&inventory->arena, sizeof *table, error);
    TRY(table);
    TRY(inventory->host->view_columns(inventory->connection, relation->view, &inventory->arena, &outputs, error) ||
        inventory_pass_over(inventory, NULL, relation->name, error));
    *table = (Table){.oid = relation->oid,
                     .schema = relation->schema->name,
                     .name = relation->name,
                     .kind = 'v',
                     .column_count = outputs.count,
                     .rows = -1};
    TRY(table->columns = arena_array(&inventory->arena, outputs.count, sizeof *table->columns, error));
    LIST_EACH (const Output, output, outputs) table->columns[output_at] = (TableColumn){output->name, output->type};
    relation->table = table;
    return true;
}

static bool load_table(Inventory *inventory, InventoryRelation *relation, Error *error) {
    CatalogRelation found = {0};
    if (!catalog_find(&inventory->lookup, EXACT_NAME(relation->schema->name, relation->name), &found, error))
        return inventory_pass_over(inventory, relation->schema->source, relation->name, error);
    relation->table = found.table;
    relation->view = found.view;
    if (found.table != NULL && relation->comment == NULL) relation->comment = found.table->comment;
    return found.view == NULL || describe_view(inventory, relation, error);
}

static bool load_index(Inventory *inventory, InventoryRelation *relation, Error *error) {
    InventoryRelation *owner = NULL;
    if (relation->indexed_table != NULL) {
        TRY(inventory_table_named(inventory, (QualifiedName){relation->schema->name, relation->indexed_table}, &owner,
                                  error));
        TRY(owner == NULL || inventory_load(inventory, owner, error));
    }
    if (owner != NULL && owner->table != NULL) {
        LIST_EACH (const TableIndex, index, owner->table->indexes) {
            if (!string_equal(index->name, relation->name)) continue;
            relation->table = owner->table;
            relation->index = index;
            return true;
        }
    }
    /* The index may be newer than the cached table. */
    if (!catalog_find_index(&inventory->lookup, EXACT_NAME(relation->schema->name, relation->name), &relation->table,
                            &relation->index, error))
        return inventory_pass_over(inventory, relation->schema->source, relation->name, error);
    if (relation->table != NULL) relation->indexed_table = relation->table->name;
    return true;
}

bool inventory_load(Inventory *inventory, InventoryRelation *relation, Error *error) {
    if (relation->is_loaded || inventory_has_failed(inventory, relation->schema)) return true;
    relation->is_loaded = true;
    return relation->kind == 'i' ? load_index(inventory, relation, error) : load_table(inventory, relation, error);
}

/* Asks the source about one relation without listing the rest. */
static bool look_up(Inventory *inventory, InventoryRelation made, InventoryRelation **out, Error *error) {
    TRY(inventory_load(inventory, &made, error));
    if (made.table == NULL) return true;
    if (made.kind != 'i')
        made = (InventoryRelation){made.schema,        made.table->name,        made.table->oid,
                                   made.table->kind,   .comment = made.comment, .is_loaded = true,
                                   .table = made.table};
    return (*out = inventory_add(inventory, made, error));
}

static bool prefers_single_lookup(InventorySchema *schema, const Listing *listing) {
    return schema->source != NULL && !listing->is_read && schema->single_lookups++ < MOST_SINGLE_LOOKUPS;
}

bool inventory_table_named(Inventory *inventory, QualifiedName name, InventoryRelation **out, Error *error) {
    InventorySchema *schema;
    List listed;
    *out = NULL;
    TRY(inventory_schema_named(inventory, name.schema, &schema, error));
    if (schema == NULL || (*out = map_get(&schema->relations, text_of(name.name))) != NULL) return true;
    if (prefers_single_lookup(schema, &schema->tables))
        return look_up(inventory, (InventoryRelation){schema, name.name}, out, error);
    TRY(inventory_tables(inventory, schema, &listed, error));
    *out = map_get(&schema->relations, text_of(name.name));
    return true;
}

static bool find_index(Inventory *inventory, uint32_t oid, QualifiedName name, InventoryRelation **out, Error *error) {
    Text key = {(const char *)&oid, sizeof oid};
    InventorySchema *schema;
    List listed;
    TRY(inventory_schema_named(inventory, name.schema, &schema, error));
    if (schema == NULL || (*out = map_get(&inventory->indexes_by_oid, key)) != NULL) return true;
    if (prefers_single_lookup(schema, &schema->indexes))
        return look_up(inventory, (InventoryRelation){schema, name.name, oid, 'i'}, out, error);
    TRY(inventory_indexes(inventory, schema, &listed, error));
    *out = map_get(&inventory->indexes_by_oid, key);
    return true;
}

/* By its name, or with NULL by its OID. */
static bool find_temporary(Inventory *inventory, const char *name, uint32_t oid, InventoryRelation **out,
                           Error *error) {
    InventorySchema *schema;
    List listings[2];
    *out = NULL;
    if (inventory->temporary == NULL) return true;
    TRY(inventory_schema_named(inventory, MEMORY_SCHEMA, &schema, error) &&
        inventory_indexes(inventory, schema, &listings[0], error) &&
        inventory_tables(inventory, schema, &listings[1], error));
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        LIST_EACH (InventoryRelation, relation, listings[i]) {
            if (name != NULL ? string_equal(relation->name, name) : relation->oid == oid) *out = relation;
        }
    }
    return true;
}

bool inventory_temporary_named(Inventory *inventory, const char *name, InventoryRelation **out, Error *error) {
    return find_temporary(inventory, name, 0, out, error);
}

bool inventory_relation(Inventory *inventory, uint32_t oid, InventoryRelation **out, Error *error) {
    ObjectKind kind = OBJECT_RELATION;
    QualifiedName name;
    *out = NULL;
    if (!system_table_name(oid, &name) && !catalog_object(inventory->lookup.catalog, oid, &kind, &name))
        return find_temporary(inventory, NULL, oid, out, error);
    if (kind == OBJECT_INDEX) return find_index(inventory, oid, name, out, error);
    return kind != OBJECT_RELATION || inventory_table_named(inventory, name, out, error);
}

bool inventory_loaded_relation(Inventory *inventory, uint32_t oid, InventoryRelation **out, Error *error) {
    TRY(inventory_relation(inventory, oid, out, error) && (*out == NULL || inventory_load(inventory, *out, error)));
    if (*out != NULL && (*out)->table == NULL) *out = NULL;
    return true;
}

const char *inventory_view_text(const InventoryRelation *relation) {
    if (relation->view != NULL) return relation->view->query_text;
    return relation->table != NULL && relation->index == NULL ? relation->table->definition : NULL;
}

InventoryRelation *inventory_index(Inventory *inventory, const InventoryRelation *table, const TableIndex *index,
                                   Error *error) {
    InventoryRelation made = {table->schema, index->name, 0, 'i', table->name}, *relation;
    TRY(catalog_oid(inventory->lookup.catalog, OBJECT_INDEX, (QualifiedName){table->schema->name, index->name},
                    &made.oid, error));
    TRY(relation = inventory_add(inventory, made, error));
    relation->is_loaded = true;
    relation->table = table->table;
    relation->index = index;
    return relation;
}

bool inventory_referrers(Inventory *inventory, InventoryRelation *target, List *out, Error *error) {
    Source *source = target->schema->source;
    List entries = {0};
    if (source == NULL || strchr(KINDS_WITH_KEYS, target->kind) == NULL) return true;
    TRY(inventory_load(inventory, target, error));
    if (target->table == NULL) return true;
    if (!catalog_list_referrers(&inventory->lookup, target->table, &entries, error))
        return inventory_pass_over(inventory, source, NULL, error);
    LIST_EACH (const RelationEntry, entry, entries) {
        InventoryRelation *referrer;
        TRY(inventory_table_named(inventory, (QualifiedName){entry->schema, entry->name}, &referrer, error));
        TRY(referrer == NULL || list_push(&inventory->arena, out, referrer, error));
    }
    return true;
}
