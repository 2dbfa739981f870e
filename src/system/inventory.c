/* system/inventory.c: the schemas and relations that one statement has seen. */
#include "system/inventory.h"

#include "base/memory.h"

/* After this many relations of a schema have been looked up one by one, listing them all is cheaper. */
enum { MOST_SINGLE_LOOKUPS = 4 };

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

static void end_session(void *session) { system_session_end_statement(session); }

Inventory *inventory_open(const Environment *environment, Arena *arena, Error *error) {
    SystemSession *session = system_session(environment);
    Inventory *inventory = session->inventory;
    if (inventory == NULL || inventory->statement_time != environment->statement_time ||
        inventory->catalog_version != catalog_version(inventory->lookup.catalog)) {
        system_session_end_statement(session);
        if (!session->has_cleanup) TRY(arena_defer(&session->environment->arena, end_session, session, error));
        session->has_cleanup = true;
        TRY(inventory = memory_alloc(1, sizeof *inventory, error));
        *inventory = (Inventory){session, session->host, environment->connection, .references = 1,
                                 .statement_time = environment->statement_time};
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

/* Turns a source's failure into a warning. A failure of the statement itself stands. */
static bool pass_over(Inventory *inventory, Source *source, const char *relation, Error *error) {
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

static bool has_failed(const Inventory *inventory, const InventorySchema *schema) {
    return list_contains(inventory->failed_sources, schema->source);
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
            pass_over(inventory, source, NULL, error));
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
    if (string_equal(name, "public"))
        return (*out = add_schema(inventory, (InventorySchema){"public", OID_PUBLIC}, error));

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
    QualifiedName name = {"", oid == OID_PUBLIC ? "public" : NULL};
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
        TRY(push_schema_named(inventory, "public", &all, error));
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

static InventoryRelation *add_relation(Inventory *inventory, InventoryRelation made, Error *error) {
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
        TRY(list_push_made(&inventory->arena, out, add_relation(inventory, made, error), error));
    }
    return true;
}

static bool list_attached(Inventory *inventory, InventorySchema *schema, bool wants_indexes, List *out, Error *error) {
    List entries = {0};
    if (has_failed(inventory, schema)) return true;
    if (!(wants_indexes ? catalog_list_indexes : catalog_list_tables)(&inventory->lookup, schema->name, &entries,
                                                                      error))
        return pass_over(inventory, schema->source, NULL, error);
    LIST_EACH (const RelationEntry, entry, entries) {
        InventoryRelation made = {schema, entry->name, entry->oid, entry->kind, entry->table, entry->comment};
        TRY(list_push_made(&inventory->arena, out, add_relation(inventory, made, error), error));
    }
    return true;
}

bool inventory_tables(Inventory *inventory, InventorySchema *schema, List *out, Error *error) {
    if (!schema->tables.is_read) {
        List tables = {0};
        TRY(schema->builtin != NULL ? list_builtin(inventory, schema, &tables, error)
                                    : list_attached(inventory, schema, false, &tables, error));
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
    if (!schema->indexes.is_read && schema->source != NULL) {
        List indexes = {0};
        TRY(list_attached(inventory, schema, true, &indexes, error));
        LIST_EACH (const InventoryRelation, index, indexes) TRY(file_under_table(inventory, index, error));
        schema->indexes = (Listing){true, indexes};
    }
    *out = schema->indexes.items;
    return true;
}

/* ---- One relation ---- */

#define EXACT_NAME(schema, name) ((RelationName){{(void *[]){(void *)(schema), (void *)(name)}, 2, 0}, true})

/* A view of Weir's own, as a table that has only columns. */
static bool describe_view(Inventory *inventory, InventoryRelation *relation, Error *error) {
    List outputs = {0};
    Table *table = arena_alloc(&inventory->arena, sizeof *table, error);
    TRY(table);
    TRY(inventory->host->view_columns(inventory->connection, relation->view, &inventory->arena, &outputs, error) ||
        pass_over(inventory, NULL, relation->name, error));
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
        return pass_over(inventory, relation->schema->source, relation->name, error);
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
        return pass_over(inventory, relation->schema->source, relation->name, error);
    if (relation->table != NULL) relation->indexed_table = relation->table->name;
    return true;
}

bool inventory_load(Inventory *inventory, InventoryRelation *relation, Error *error) {
    if (relation->is_loaded || has_failed(inventory, relation->schema)) return true;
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
    return (*out = add_relation(inventory, made, error));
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

bool inventory_relation(Inventory *inventory, uint32_t oid, InventoryRelation **out, Error *error) {
    ObjectKind kind = OBJECT_RELATION;
    QualifiedName name;
    *out = NULL;
    if (!system_table_name(oid, &name) && !catalog_object(inventory->lookup.catalog, oid, &kind, &name)) return true;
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
    TRY(relation = add_relation(inventory, made, error));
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
        return pass_over(inventory, source, NULL, error);
    LIST_EACH (const RelationEntry, entry, entries) {
        InventoryRelation *referrer;
        TRY(inventory_table_named(inventory, (QualifiedName){entry->schema, entry->name}, &referrer, error));
        TRY(referrer == NULL || list_push(&inventory->arena, out, referrer, error));
    }
    return true;
}
