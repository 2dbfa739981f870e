/* engine/write/create_table.c: CREATE TABLE, CREATE TABLE AS and CACHE TABLE. */
#include "engine/access.h"
#include "engine/names.h"
#include "engine/partitions/commands.h"
#include "engine/write/commands.h"
#include "engine/write/names.h"
#include "engine/write/run.h"
#include "optimizer/optimizer.h"
#include "source/memory/table.h"
#include "source/transaction.h"

typedef struct Creation {
    Portal *portal;
    const AstCreateTable *ast;
    Binding *binding; /* for this run only */
    TableDefinition definition;
    bool is_local, is_cached;
    Query query; /* has no plan unless rows are to be added */
    Target target;
} Creation;

static bool names_temporary_schema(const AstRelation *name) {
    return name->name.count > 1 && string_equal(name->name.items[name->name.count - 2], MEMORY_SCHEMA);
}

static bool place_in_source(Creation *creation, Error *error) {
    const AstRelation *name = creation->ast->table;
    CatalogLookup lookup = portal_lookup(creation->portal);
    TablePlace where;
    TRY(catalog_place_new_table(&lookup, names_for_catalog(name), &where, error));
    if (where.source->dialect == NULL && !source_is_files(where.source))
        return error_at(error, name->position, SQLSTATE_NOT_SUPPORTED, "source \"%s\" is only read",
                        where.source->name);
    creation->definition.table =
        (Table){where.source, .schema = where.schema, .remote_schema = where.remote_schema, .name = where.name};
    return access_require_on_source(creation->portal->connection, where.source, PRIVILEGE_CREATE, error);
}

static bool place(Creation *creation, Error *error) {
    const AstCreateTable *ast = creation->ast;
    creation->definition.table = (Table){.schema = MEMORY_SCHEMA, .name = list_last(ast->table->name)};
    creation->is_local = ast->temporary || creation->is_cached || names_temporary_schema(ast->table);
    if (!creation->is_local && ast->on_commit != AST_ON_COMMIT_UNSAID)
        return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION, "ON COMMIT can only be used on temporary tables");
    if (!creation->is_local) return place_in_source(creation, error);
    return ast->table->name.count == 1 || names_temporary_schema(ast->table) ||
           error_at(error, ast->table->position, SQLSTATE_INVALID_TABLE_DEFINITION,
                    "cannot create temporary relation in non-temporary schema");
}

/* The table of exactly the new one's name, as it is now. */
static bool find_namesake(Creation *creation, const Table **out, Error *error) {
    Portal *portal = creation->portal;
    const Table *table = &creation->definition.table;
    List name = {(void *[]){(void *)table->schema, (void *)table->name}, 2, 2};
    if (creation->is_local) return memory_store_find(portal->connection->temporary, name, &portal->arena, out, error);
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation found;
    catalog_invalidate(lookup.catalog, table->source, table->name);
    TRY(catalog_find(&lookup, (RelationName){name, true}, &found, error));
    *out = found.table;
    return true;
}

static bool fold_expressions(Creation *creation) {
    TableDefinition *definition = &creation->definition;
    Optimizer optimizer = {&creation->binding->builder, &creation->portal->connection->environment};
    for (size_t i = 0; i < definition->table.column_count; i++) {
        if (definition->defaults[i] != NULL)
            TRY(definition->defaults[i] = optimizer_simplify(&optimizer, definition->defaults[i]));
    }
    LIST_EACH (const Expr, condition, definition->conditions)
        TRY(definition->conditions.items[condition_at] = (void *)optimizer_simplify(&optimizer, condition));
    return true;
}

static bool fill(Creation *creation, const Table *table, Error *error) {
    if (creation->query.plan == NULL) return true;
    PreparedWrite write = {creation->binding, binder_bind_load(&creation->binding->binder, table, creation->query)};
    return target_switch(&creation->target, table, error) && write_run_once(&creation->target, &write, error) &&
           target_flush(&creation->target, error);
}

static bool create_locally(Creation *creation, Error *error) {
    Connection *connection = creation->portal->connection;
    AstOnCommit on_commit = creation->ast->on_commit;
    MemoryLifetime lifetime = creation->is_cached                      ? MEMORY_CACHED
                              : on_commit == AST_ON_COMMIT_DROP        ? MEMORY_DROP_AT_COMMIT
                              : on_commit == AST_ON_COMMIT_DELETE_ROWS ? MEMORY_EMPTY_AT_COMMIT
                                                                       : MEMORY_KEEP;
    if (connection->temporary == NULL) TRY(connection->temporary = memory_store_create(connection->pager, error));
    MemoryTable *made = memory_table_create(connection->temporary, &creation->definition, lifetime, error);
    return made != NULL && fill(creation, &made->table, error);
}

static bool fill_new_table(Creation *creation, Error *error) {
    const Table *table;
    if (creation->query.plan == NULL) return true;
    TRY(find_namesake(creation, &table, error));
    if (table == NULL || table->column_count != creation->query.outputs.count)
        return error_set(error, SQLSTATE_SOURCE_ERROR, "the source does not show table \"%s\" as it was created",
                         creation->definition.table.name);
    return fill(creation, table, error);
}

/* Where a rollback leaves the new table, it is dropped instead, even if the statement was cancelled. */
static void take_back(Creation *creation, Writer *writer) {
    Connection *connection = creation->portal->connection;
    const Table *table = &creation->definition.table;
    List statements = {0};
    Error ignored;
    source_transaction_rollback(&connection->session);
    cancel_arm(&connection->cancel, table->source->settings.connect_timeout);
    writer->builder->error = &ignored;
    if (!dialect_drop_tables(writer, (List){(void *[]){(void *)table}, 1, 1}, false, &statements) ||
        !source_execute(&connection->session, table->source, statements.items[0], &ignored))
        connection_notice(connection, SEVERITY_WARNING, SQLSTATE_WARNING, "the empty table \"%s\" could not be dropped",
                          table->name);
    writer->builder->error = NULL;
}

static bool create_in_source(Creation *creation, Error *error) {
    Connection *connection = creation->portal->connection;
    const Table *table = &creation->definition.table;
    Source *source = table->source;
    Writer writer = target_writer(connection, &creation->binding->builder, source);
    const char *sql = fold_expressions(creation) ? dialect_create_table(&writer, &creation->definition) : NULL;
    if (sql == NULL) return target_refused(&writer, "CREATE TABLE", source, error);
    Target *target = &creation->target;
    bool is_made = target_open(target, source, NULL, NULL, error) && source_write_define(target->remote, sql, error);
    bool done = target_close(target, is_made && fill_new_table(creation, error), error);
    if (is_made && !done && !dialect_has(source->dialect, FEATURE_TRANSACTIONAL_DDL)) take_back(creation, &writer);
    catalog_invalidate(connection->engine->catalog, source, table->name);
    return done;
}

static bool create_file(Creation *creation, Error *error) {
    const Table *table = &creation->definition.table;
    Target *target = &creation->target;
    bool is_made = target_open(target, table->source, NULL, NULL, error) &&
                   file_target_create(target, &creation->definition, error);
    bool done = target_close(target, is_made && fill_new_table(creation, error), error);
    catalog_invalidate(creation->portal->connection->engine->catalog, table->source, table->name);
    return done;
}

/* `is_made` stays false if IF NOT EXISTS passes over it. */
static bool create(Creation *creation, bool *is_made, Error *error) {
    Portal *portal = creation->portal;
    const AstCreateTable *ast = creation->ast;
    Binder *binder = &creation->binding->binder;
    const Table *namesake;
    if (!creation->is_cached) TRY(transaction_check_writable(portal->connection, portal->tag, error));
    TRY(place(creation, error) && find_namesake(creation, &namesake, error));
    if (namesake != NULL) {
        error_write(error, 0, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", namesake->name);
        return command_skip(portal, ast->if_not_exists, error);
    }
    TRY(ast->query == NULL ? binder_define_table(binder, ast, &creation->definition)
                           : binder_bind_query(binder, ast->query, &creation->query) &&
                                 binder_define_table_as(binder, ast, creation->query.outputs, &creation->definition));
    if (ast->with_no_data) creation->query.plan = NULL;
    *is_made = true;
    if (creation->is_local) return create_locally(creation, error);
    return (source_is_files(creation->definition.table.source) ? create_file : create_in_source)(creation, error);
}

/* CACHE TABLE t: a copy that takes the place of a source's table wherever that is read. */
static bool cache_source_table(Creation *creation, Error *error) {
    Portal *portal = creation->portal;
    Connection *connection = portal->connection;
    Builder *builder = &creation->binding->builder;
    const Table *original = write_find_table(connection, creation->ast->table, portal->tag, &portal->arena, error),
                *copy;
    TRY(original && access_require_on_table(connection, original, PRIVILEGE_SELECT, error));
    if (source_is_memory(original->source)) return true;
    /* Extensions may refuse it. What they would change, they change wherever the copy is read. */
    Query reviewed = {plan_scan(builder, original, NULL)};
    TRY(reviewed.plan && binder_review(&creation->binding->binder, &reviewed));
    TRY(memory_store_find_copy(connection->temporary, original, &portal->arena, &copy, error));
    if (copy != NULL) TRY(memory_table_drop(memory_table_of(copy), error));
    TRY(creation->query.plan = plan_scan(builder, original, NULL));
    LIST_EACH (const Column, column, creation->query.plan->columns) {
        Output output = {column->name, column, column->type};
        TRY(builder_push(builder, &creation->query.outputs, arena_copy(builder->arena, &output, sizeof output, error)));
    }
    creation->definition.table = (Table){original->source, original->oid, original->schema, .name = original->name};
    return binder_define_table_as(&creation->binding->binder, creation->ast, creation->query.outputs,
                                  &creation->definition) &&
           create_locally(creation, error);
}

bool create_table_bind(Binding *binding, const AstStatement *ast, Error *error) {
    const AstQuery *query = ast->create_table.query;
    return query == NULL || binder_bind_query(&binding->binder, query, &binding->query);
}

bool create_table_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->create_table.partition_columns.count > 0 || ast->create_table.location != NULL)
        return partitioned_table_create(portal, &ast->create_table, error);
    Creation creation = {portal, &ast->create_table, write_binding(portal, error), .target = {portal}};
    bool is_made = false;
    TRY(creation.binding);
    creation.is_cached = ast->kind == STATEMENT_CACHE_TABLE;
    if (creation.is_cached && creation.ast->query == NULL) return cache_source_table(&creation, error);
    TRY(create(&creation, &is_made, error));
    if (is_made && ast->kind == STATEMENT_CREATE_TABLE_AS && !creation.ast->with_no_data) {
        portal_set_tag(portal, "SELECT");
        portal_count_in_tag(portal, creation.target.count);
    }
    return true;
}
