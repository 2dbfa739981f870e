/* system/subjects.c: chooses the schemas or relations that a scan visits, asking the sources as little as it can. */
#include "system/constraints.h"
#include "system/roles.h"
#include "system/scan.h"

static const char *const schema_facts[] = {"database", "schema", "schema_oid", NULL};
static const char *const kind_facts[] = {"database", "schema", "schema_oid", "kind", NULL};
static const char *const relation_facts[] = {"database", "schema",       "schema_oid", "kind",
                                             "relation", "relation_oid", NULL};

/* information_schema shows only what the user may use, and pg_catalog everything. */
static bool is_restricted(const SystemScan *scan) {
    return ((const SystemSchema *)scan->stream.connection->source->context)->oid == OID_INFORMATION_SCHEMA;
}

static bool offer_relation(SystemScan *scan, InventoryRelation *relation, Error *error) {
    bool is_wanted = false;
    if (strchr(scan->table->kinds, relation->kind) == NULL) return true;
    scan_put_relation(&scan->row, relation);
    TRY(cancel_check(scan->row.environment->cancel, error) &&
        hints_allow(&scan->hints, relation_facts, &is_wanted, error));
    if (is_wanted && is_restricted(scan))
        TRY(role_may_use_relation(scan->inventory, role_current(scan->inventory), relation, &is_wanted, error));
    return !is_wanted || list_push(&scan->arena, &scan->subjects, relation, error);
}

static bool wants_kind(SystemScan *scan, const char *kinds, bool *out, Error *error) {
    *out = false;
    for (const char *kind = kinds; !*out && *kind != '\0'; kind++) {
        row_put_int(&scan->row, "kind", *kind);
        if (strchr(scan->table->kinds, *kind) != NULL) TRY(hints_allow(&scan->hints, kind_facts, out, error));
    }
    return true;
}

static bool offer_schema(SystemScan *scan, InventorySchema *schema, Error *error) {
    bool is_wanted, wants_indexes;
    scan_put_schema(&scan->row, schema);
    if (scan->table->kinds == NULL) {
        TRY(hints_allow(&scan->hints, schema_facts, &is_wanted, error));
        if (is_wanted && is_restricted(scan))
            TRY(role_may_use_schema(scan->inventory, role_current(scan->inventory), schema, &is_wanted, error));
        return !is_wanted || list_push(&scan->arena, &scan->subjects, schema, error);
    }
    List tables = {0}, indexes = {0};
    TRY(wants_kind(scan, KINDS_READABLE, &is_wanted, error) && wants_kind(scan, "i", &wants_indexes, error));
    TRY(!is_wanted || inventory_tables(scan->inventory, schema, &tables, error));
    TRY(!wants_indexes || inventory_indexes(scan->inventory, schema, &indexes, error));
    LIST_EACH (InventoryRelation, table, tables) TRY(offer_relation(scan, table, error));
    LIST_EACH (InventoryRelation, index, indexes) TRY(offer_relation(scan, index, error));
    return true;
}

/* Appends the schemas or the relations whose rows may have this value. NULL items mean nothing. */
typedef bool KeyResolver(Inventory *inventory, Value key, List *out, Error *error);

static bool schema_with_name(Inventory *inventory, Value key, List *out, Error *error) {
    InventorySchema *schema;
    const char *name = arena_string(&inventory->arena, key.text, error);
    return name != NULL && inventory_schema_named(inventory, name, &schema, error) &&
           list_push(&inventory->arena, out, schema, error);
}

static bool schema_with_oid(Inventory *inventory, Value key, List *out, Error *error) {
    InventorySchema *schema;
    return inventory_schema(inventory, (uint32_t)key.integer, &schema, error) &&
           list_push(&inventory->arena, out, schema, error);
}

static bool relation_with_oid(Inventory *inventory, Value key, List *out, Error *error) {
    InventoryRelation *relation;
    return inventory_relation(inventory, (uint32_t)key.integer, &relation, error) &&
           list_push(&inventory->arena, out, relation, error);
}

static bool table_with_index(Inventory *inventory, Value key, List *out, Error *error) {
    InventoryRelation *relation;
    TRY(inventory_relation(inventory, (uint32_t)key.integer, &relation, error));
    if (relation == NULL || relation->kind != 'i') return true;
    QualifiedName name = {relation->schema->name, relation->indexed_table};
    return inventory_table_named(inventory, name, &relation, error) &&
           list_push(&inventory->arena, out, relation, error);
}

static bool table_with_constraint(Inventory *inventory, Value key, List *out, Error *error) {
    return relation_with_oid(inventory, value_int(table_part_owner(inventory, (uint32_t)key.integer)), out, error);
}

static bool tables_referring_to(Inventory *inventory, Value key, List *out, Error *error) {
    InventoryRelation *target;
    TRY(inventory_relation(inventory, (uint32_t)key.integer, &target, error));
    return target == NULL || inventory_referrers(inventory, target, out, error);
}

/* The most telling come first. */
static const struct KeyedFact {
    const char *fact;
    KeyResolver *resolve;
    bool gives_schemas;
} keyed_facts[] = {
    {"relation_oid", relation_with_oid},       {"index_oid", table_with_index},
    {"constraint_oid", table_with_constraint}, {"target_oid", tables_referring_to},
    {"schema_oid", schema_with_oid, true},     {"schema", schema_with_name, true},
};

/* A key of 0 asks for the rows that lack such an object, which can be anywhere. */
static bool has_zero(HintKeys keys) {
    for (size_t i = 0; i < keys.count; i++) {
        if (keys.values[i].integer == 0) return true;
    }
    return false;
}

static bool offer_keyed(SystemScan *scan, const struct KeyedFact *keyed, HintKeys keys, Error *error) {
    List found = {0};
    Map seen = {0};
    for (size_t i = 0; i < keys.count; i++) TRY(keyed->resolve(scan->inventory, keys.values[i], &found, error));
    LIST_EACH (void, subject, found) {
        Text address = {(const char *)&found.items[subject_at], sizeof subject};
        if (subject == NULL || map_get(&seen, address) != NULL) continue;
        TRY(map_put(&scan->arena, &seen, address, subject, error));
        TRY(keyed->gives_schemas ? offer_schema(scan, subject, error) : offer_relation(scan, subject, error));
    }
    return true;
}

bool scan_choose_subjects(SystemScan *scan, Error *error) {
    if (scan->table->kinds == NULL && !(scan->table->flags & TABLE_PER_SCHEMA))
        return list_push(&scan->arena, &scan->subjects, NULL, error);
    for (const struct KeyedFact *keyed = keyed_facts; keyed < keyed_facts + COUNT_OF(keyed_facts); keyed++) {
        HintKeys keys;
        TRY(hints_keys(&scan->hints, keyed->fact, &keys, error));
        if (keys.is_known && !(keyed->resolve == tables_referring_to && has_zero(keys)))
            return offer_keyed(scan, keyed, keys, error);
    }
    List schemas;
    TRY(inventory_schemas(scan->inventory, &schemas, error));
    LIST_EACH (InventorySchema, schema, schemas) TRY(offer_schema(scan, schema, error));
    return true;
}
