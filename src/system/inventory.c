/* system/inventory.c: the schemas and relations that one statement has seen. */
#include "system/inventory.h"

#include "base/memory.h"

static void release(void *object) {
    Inventory *inventory = object;
    if (--inventory->references > 0) return;

    arena_free(&inventory->arena);
    free(inventory);
}

void system_session_end_statement(SystemSession *session) {
    if (session->inventory != NULL) release(session->inventory);
    session->inventory = NULL;
}

Inventory *inventory_open(const Environment *environment, Arena *arena, Error *error) {
    SystemSession *session = system_session(environment);
    Inventory *inventory = session->inventory;
    MemoryStore *temporary = session->host->temporary_tables(environment->connection);
    if (inventory == NULL || inventory->statement_time != environment->statement_time ||
        inventory->catalog_version != catalog_version(inventory->lookup.catalog) ||
        inventory->temporary_version != memory_store_version(temporary)) {
        system_session_end_statement(session);
        TRY(inventory = memory_alloc(1, sizeof *inventory, error));
        *inventory = (Inventory){session,
                                 session->host,
                                 environment->connection,
                                 .references = 1,
                                 .statement_time = environment->statement_time,
                                 .temporary_version = memory_store_version(temporary),
                                 .temporary = temporary};
        inventory->lookup = session->host->lookup(environment->connection, &inventory->arena);
        inventory->lookup.search_path = NULL; /* it may change meanwhile, and every name here has its schema */
        inventory->catalog_version = catalog_version(inventory->lookup.catalog);
        session->inventory = inventory;
    }
    inventory->references++;
    return arena_defer(arena, release, inventory, error) ? inventory : NULL;
}

Inventory *inventory_of_call(const Call *call, Error *error) {
    if (call->site == NULL) return inventory_open(call->environment, call->arena, error);
    if (*call->site == NULL) *call->site = inventory_open(call->environment, call->site_arena, error);
    return *call->site;
}

bool inventory_pass_over(Inventory *inventory, Source *source, const char *relation, Error *error) {
    if (error_is(error, SQLSTATE_OUT_OF_MEMORY) || error_is(error, SQLSTATE_QUERY_CANCELED) ||
        error_is(error, SQLSTATE_ADMIN_SHUTDOWN) || error_is(error, SQLSTATE_IN_FAILED_TRANSACTION))
        return false;
    bool is_whole_source = source != NULL && (relation == NULL || error_is(error, "08"));
    if (!is_whole_source && relation == NULL) return false;
    const char *message = arena_printf(&inventory->arena, error, "the catalogs leave out %s \"%s\": %s",
                                       is_whole_source ? "the tables of source" : "the columns of",
                                       is_whole_source ? source->name : relation, error->message);
    TRY(message);
    inventory->host->warn(inventory->connection, message);
    return !is_whole_source || list_push(&inventory->arena, &inventory->failed_sources, source, error);
}

/* ---- Schemas ---- */

static InventorySchema *add_schema(Inventory *inventory, InventorySchema made, Error *error) {
    InventorySchema *schema = map_get(&inventory->schemas_by_name, text_of(made.name));
    if (schema != NULL) return schema;
    if (made.oid == 0)
        TRY(catalog_oid(inventory->lookup.catalog, OBJECT_SCHEMA, (QualifiedName){"", made.name}, &made.oid, error));
    TRY(schema = arena_copy(&inventory->arena, &made, sizeof made, error));
    TRY(map_put(&inventory->arena, &inventory->schemas_by_name, text_of(schema->name), schema, error));
    return schema;
}

static InventorySchema *add_default_schema(Inventory *inventory, Source *source, Error *error) {
    return add_schema(inventory, (InventorySchema){source->name, .source = source}, error);
}

/* Its default schema exists even while it is down. */
static const List *schemas_of_source(Inventory *inventory, Source *source, Error *error) {
    Arena *arena = &inventory->arena;
    List *schemas = map_get(&inventory->schemas_by_source, text_of(source->name)), entries = {0};
    if (schemas != NULL) return schemas;
    TRY(schemas = arena_alloc(arena, sizeof *schemas, error));
    TRY(list_push_made(arena, schemas, add_default_schema(inventory, source, error), error));
    if (!list_contains(inventory->failed_sources, source))
        TRY(catalog_list_schemas(&inventory->lookup, source, &entries, error) ||
            inventory_pass_over(inventory, source, NULL, error));
    LIST_EACH (const SchemaEntry, entry, entries) {
        InventorySchema *schema = add_schema(inventory, (InventorySchema){entry->name, entry->oid, source}, error);
        TRY(schema != NULL && list_push_unique(arena, schemas, schema, error));
    }
    return map_put(arena, &inventory->schemas_by_source, text_of(source->name), schemas, error) ? schemas : NULL;
}

bool inventory_schema_named(Inventory *inventory, const char *name, InventorySchema **out, Error *error) {
    if ((*out = map_get(&inventory->schemas_by_name, text_of(name))) != NULL) return true;
    const SystemSchema *builtin = system_schema_named(name);
    if (builtin != NULL)
        return (*out =
                    add_schema(inventory, (InventorySchema){builtin->name, builtin->oid, .builtin = builtin}, error));
    if (string_equal(name, CATALOG_OWN_SCHEMA))
        return (*out = add_schema(inventory, (InventorySchema){CATALOG_OWN_SCHEMA, OID_PUBLIC}, error));

    if (string_equal(name, MEMORY_SCHEMA) && inventory->temporary != NULL)
        return (*out = add_schema(inventory, (InventorySchema){MEMORY_SCHEMA, OID_TEMPORARY}, error));

    Source *source = NULL;
    const char *source_name = arena_string(&inventory->arena, (Text){name, strcspn(name, ".")}, error);
    TRY(source_name != NULL && catalog_find_source(&inventory->lookup, source_name, &source, error));
    if (source == NULL || system_schema_named(source->name) != NULL) return true;
    if (string_equal(source->name, name)) return (*out = add_default_schema(inventory, source, error));
    TRY(schemas_of_source(inventory, source, error));
    *out = map_get(&inventory->schemas_by_name, text_of(name));
    return true;
}

bool inventory_schema(Inventory *inventory, uint32_t oid, InventorySchema **out, Error *error) {
    ObjectKind kind = OBJECT_SCHEMA;
    QualifiedName name = {"", oid == OID_PUBLIC ? CATALOG_OWN_SCHEMA : oid == OID_TEMPORARY ? MEMORY_SCHEMA : NULL};
    for (const SystemSchema *builtin = system_schemas; builtin->name != NULL; builtin++) {
        if (builtin->oid == oid) name.name = builtin->name;
    }
    *out = NULL;
    if (name.name == NULL && (!catalog_object(inventory->lookup.catalog, oid, &kind, &name) || kind != OBJECT_SCHEMA))
        return true;
    return inventory_schema_named(inventory, name.name, out, error);
}

static bool push_schema_named(Inventory *inventory, const char *name, List *out, Error *error) {
    InventorySchema *schema;
    return inventory_schema_named(inventory, name, &schema, error) && list_push(&inventory->arena, out, schema, error);
}

bool inventory_schemas(Inventory *inventory, List *out, Error *error) {
    if (!inventory->schemas.is_read) {
        List all = {0}, sources = {0};
        for (const SystemSchema *builtin = system_schemas; builtin->name != NULL; builtin++)
            TRY(push_schema_named(inventory, builtin->name, &all, error));
        TRY(push_schema_named(inventory, CATALOG_OWN_SCHEMA, &all, error));
        TRY(inventory->temporary == NULL || push_schema_named(inventory, MEMORY_SCHEMA, &all, error));
        TRY(catalog_list_sources(&inventory->lookup, &sources, error));
        LIST_EACH (Source, source, sources) {
            const List *schemas = schemas_of_source(inventory, source, error);
            TRY(schemas != NULL && list_extend(&inventory->arena, &all, *schemas, error));
        }
        inventory->schemas = (Listing){true, all};
    }
    *out = inventory->schemas.items;
    return true;
}

/* ---- Listings ---- */

InventoryRelation *inventory_add(Inventory *inventory, InventoryRelation made, Error *error) {
    /* A source may give an index the name of a table, so only tables are kept by name. */
    Map *map = made.kind == 'i' ? &inventory->indexes_by_oid : &made.schema->relations;
    Text key = made.kind == 'i' ? (Text){(const char *)&made.oid, sizeof made.oid} : text_of(made.name);
    InventoryRelation *relation = map_get(map, key);
    if (relation != NULL) return relation;
    TRY(relation = arena_copy(&inventory->arena, &made, sizeof made, error));
    if (made.kind == 'i') key.data = (const char *)&relation->oid;
    return map_put(&inventory->arena, map, key, relation, error) ? relation : NULL;
}

static bool list_builtin(Inventory *inventory, InventorySchema *schema, List *out, Error *error) {
    List tables = {0};
    TRY(system_schema_tables(schema->builtin, &inventory->arena, &tables, error));
    LIST_EACH (const SystemTable, table, tables) {
        InventoryRelation made = {schema, table->name, table->oid, system_table_kind(table)};
        TRY(list_push_made(&inventory->arena, out, inventory_add(inventory, made, error), error));
    }
    return true;
}

static bool list_attached(Inventory *inventory, InventorySchema *schema, bool wants_indexes, List *out, Error *error) {
    List entries = {0};
    if (inventory_has_failed(inventory, schema)) return true;
    if (!(wants_indexes ? catalog_list_indexes : catalog_list_tables)(&inventory->lookup, schema->name, &entries,
                                                                      error))
        return inventory_pass_over(inventory, schema->source, NULL, error);
    LIST_EACH (const RelationEntry, entry, entries) {
        InventoryRelation made = {schema, entry->name, entry->oid, entry->kind, entry->table, entry->comment};
        TRY(list_push_made(&inventory->arena, out, inventory_add(inventory, made, error), error));
    }
    return true;
}

/* They come loaded, as no source need be asked. */
static bool list_temporary(Inventory *inventory, InventorySchema *schema, bool wants_indexes, List *out, Error *error) {
    List tables = {0};
    TRY(memory_store_list(inventory->temporary, &inventory->arena, &tables, error));
    LIST_EACH (const Table, table, tables) {
        InventoryRelation made = {schema, table->name, table->oid, 'r', .is_loaded = true, .table = table};
        if (!wants_indexes) TRY(list_push_made(&inventory->arena, out, inventory_add(inventory, made, error), error));
        for (size_t i = 0; wants_indexes && i < table->indexes.count; i++)
            TRY(list_push_made(&inventory->arena, out,
                               inventory_index(inventory, &made, table->indexes.items[i], error), error));
    }
    return true;
}

static bool list_schema(Inventory *inventory, InventorySchema *schema, bool wants_indexes, List *out, Error *error) {
    if (schema->builtin != NULL) return wants_indexes || list_builtin(inventory, schema, out, error);
    return (schema->oid == OID_TEMPORARY ? list_temporary : list_attached)(inventory, schema, wants_indexes, out,
                                                                           error);
}

bool inventory_tables(Inventory *inventory, InventorySchema *schema, List *out, Error *error) {
    if (!schema->tables.is_read) {
        List tables = {0};
        TRY(list_schema(inventory, schema, false, &tables, error));
        schema->tables = (Listing){true, tables};
    }
    *out = schema->tables.items;
    return true;
}

static bool file_under_table(Inventory *inventory, const InventoryRelation *index, Error *error) {
    Map *tables = &index->schema->indexed_tables;
    List *indexes = map_get(tables, text_of(index->indexed_table));
    if (indexes == NULL) {
        TRY(indexes = arena_alloc(&inventory->arena, sizeof *indexes, error));
        TRY(map_put(&inventory->arena, tables, text_of(index->indexed_table), indexes, error));
    }
    return list_push(&inventory->arena, indexes, index, error);
}

bool inventory_indexes(Inventory *inventory, InventorySchema *schema, List *out, Error *error) {
    if (!schema->indexes.is_read) {
        List indexes = {0};
        TRY(list_schema(inventory, schema, true, &indexes, error));
        LIST_EACH (const InventoryRelation, index, indexes) TRY(file_under_table(inventory, index, error));
        schema->indexes = (Listing){true, indexes};
    }
    *out = schema->indexes.items;
    return true;
}
