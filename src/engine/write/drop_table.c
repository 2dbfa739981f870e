/* engine/write/drop_table.c: DROP TABLE, UNCACHE TABLE and TRUNCATE. */
#include "engine/access.h"
#include "engine/cursor.h"
#include "engine/partitions/commands.h"
#include "engine/write/commands.h"
#include "engine/write/names.h"
#include "engine/write/run.h"
#include "source/memory/table.h"

/* What a statement names: Lists of Table. */
typedef struct Named {
    List local;
    List remote; /* all of one source */
    List partitioned;
} Named;

static const Table *first_remote(const Named *named) { return named->remote.items[0]; }

static bool add_remote(Portal *portal, const AstRelation *name, const Table *table, Privilege privilege, Named *named,
                       Error *error) {
    TRY(write_require_qualified(portal->connection, name, table, portal->tag, error));
    TRY(privilege == PRIVILEGE_CREATE ? access_require_on_source(portal->connection, table->source, privilege, error)
                                      : access_require_on_table(portal->connection, table, privilege, error));
    if (table->kind == 'v' || table->kind == 'm')
        return error_at(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a table", table->name);
    if (name->only && table->has_children)
        return error_at(error, name->position, SQLSTATE_NOT_SUPPORTED,
                        "ONLY is not supported for a table that others inherit from");
    if (named->remote.count > 0 && first_remote(named)->source != table->source)
        return error_at(error, name->position, SQLSTATE_NOT_SUPPORTED, "%s cannot name tables of two sources",
                        portal->tag);
    LIST_EACH (const Table, earlier, named->remote) {
        if (earlier->oid == table->oid) return true;
    }
    return list_push(&portal->arena, &named->remote, table, error);
}

static bool add_partitioned(Portal *portal, const Table *table, Privilege privilege, Named *named, Error *error) {
    Connection *connection = portal->connection;
    TRY(privilege == PRIVILEGE_CREATE ? access_require_administrator(connection, "dropping a partitioned table", error)
                                      : access_require_on_table(connection, table, privilege, error));
    return list_push(&portal->arena, &named->partitioned, table, error);
}

/* What the cache says may be out of date. */
static const Table *find_afresh(Portal *portal, const AstRelation *name, Error *error) {
    const Table *table = write_find_table(portal->connection, name, portal->tag, &portal->arena, error);
    if (table == NULL || source_is_memory(table->source)) return table;
    catalog_invalidate(portal->connection->engine->catalog, table->source, table->name);
    return write_find_table(portal->connection, name, portal->tag, &portal->arena, error);
}

static bool skip_missing(Portal *portal, const AstDrop *ast, const AstRelation *name, Error *error) {
    TRY(ast->if_exists && error_is(error, SQLSTATE_UNDEFINED_TABLE));
    error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "table \"%s\" does not exist", (const char *)list_last(name->name));
    return command_skip(portal, true, error);
}

static bool find_all(Portal *portal, const AstDrop *ast, Privilege privilege, Named *out, Error *error) {
    LIST_EACH (const AstRelation, name, ast->relations) {
        const Table *table = find_afresh(portal, name, error);
        if (table == NULL)
            TRY(skip_missing(portal, ast, name, error));
        else if (source_is_memory(table->source))
            TRY(list_push(&portal->arena, &out->local, table, error));
        else if (table->partitioning != NULL)
            TRY(add_partitioned(portal, table, privilege, out, error));
        else
            TRY(add_remote(portal, name, table, privilege, out, error));
    }
    return cursors_settle(portal->connection, error);
}

/* ---- DROP TABLE ---- */

static bool needs_table(const View *view, const Table *table) {
    LIST_EACH (const QualifiedName, name, view->dependencies) {
        if (string_equal(name->schema, table->schema) && string_equal(name->name, table->name)) return true;
    }
    return false;
}

/* Gives the names of Weir's views that read the tables. */
static bool find_dependents(Portal *portal, List tables, bool cascades, List *out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    List views = {0};
    TRY(catalog_list_views(&lookup, &views, error));
    LIST_EACH (const View, view, views) {
        LIST_EACH (const Table, table, tables) {
            if (!needs_table(view, table)) continue;
            if (!cascades) {
                error_write(error, 0, SQLSTATE_DEPENDENT_OBJECTS, "cannot drop table %s because view %s depends on it",
                            table->name, view->name);
                return error_hint(error, "Use DROP ... CASCADE to drop the dependent objects too.");
            }
            TRY(list_push_unique(&portal->arena, out, view->name, error));
        }
    }
    return true;
}

static bool drop_each(Target *target, const Named *named, List statements, Error *error) {
    LIST_EACH (const char, sql, statements) TRY(source_write_define(target->remote, sql, error));
    LIST_EACH (const Table, table, named->remote) {
        TRY(target_switch(target, table, error));
        if (source_is_files(table->source)) TRY(file_target_drop(target, error));
    }
    return true;
}

static bool drop_remote(Portal *portal, const Named *named, bool cascades, Error *error) {
    Connection *connection = portal->connection;
    Source *source = first_remote(named)->source;
    Builder builder = {&portal->arena, connection->engine->functions, error};
    Writer writer = target_writer(connection, &builder, source);
    List views = {0}, statements = {0};
    TRY(find_dependents(portal, named->remote, cascades, &views, error));
    if (!source_is_files(source) && !dialect_drop_tables(&writer, named->remote, cascades, &statements))
        return target_refused(&writer, portal->tag, source, error);
    Target target = {portal};
    bool done = target_open(&target, source, NULL, NULL, error) && drop_each(&target, named, statements, error);
    done = target_close(&target, done, error);
    catalog_invalidate(connection->engine->catalog, source, NULL);
    TRY(done);
    LIST_EACH (const Table, table, named->remote)
        TRY(catalog_revoke_all(connection->engine->catalog, (QualifiedName){table->schema, table->name}, error));
    if (views.count == 0) return true;
    connection->transaction.catalog_changes++;
    return catalog_drop_views(connection->engine->catalog, views, true, error);
}

bool drop_table_run(Portal *portal, const AstStatement *ast, Error *error) {
    Named named = {0};
    TRY(transaction_check_writable(portal->connection, portal->tag, error));
    TRY(find_all(portal, &ast->drop, PRIVILEGE_CREATE, &named, error));
    List views = {0};
    TRY(find_dependents(portal, named.partitioned, ast->drop.cascade, &views, error)); /* before anything is dropped */
    LIST_EACH (const Table, table, named.local) TRY(memory_table_drop(memory_table_of(table), error));
    TRY(named.remote.count == 0 || drop_remote(portal, &named, ast->drop.cascade, error));
    LIST_EACH (const Table, table, named.partitioned)
        TRY(partitioned_table_drop(portal, table, ast->drop.cascade, error));
    return true;
}

/* A source's table that is not cached is left as it is: a write to it may have dropped its copy. */
bool uncache_table_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    TRY(cursors_settle(connection, error));
    LIST_EACH (const AstRelation, name, ast->drop.relations) {
        const Table *table = write_find_table(connection, name, portal->tag, &portal->arena, error);
        if (table == NULL) TRY(skip_missing(portal, &ast->drop, name, error));
        if (table != NULL && !source_is_memory(table->source))
            TRY(memory_store_find_copy(connection->temporary, table, &portal->arena, &table, error));
        if (table == NULL) continue;
        if (memory_table_of(table)->lifetime != MEMORY_CACHED)
            return error_at(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a cached table",
                            table->name);
        TRY(memory_table_drop(memory_table_of(table), error));
    }
    return true;
}

/* ---- TRUNCATE ---- */

static bool refers_to(const Table *table, const Table *other) {
    LIST_EACH (const ForeignKey, key, table->foreign_keys) {
        if (table != other && string_equal(key->target_table, other->name)) return true;
    }
    return false;
}

/* The index of a table that none of the others refers to, if there is one. */
static size_t find_unreferenced(List tables) {
    LIST_EACH (const Table, table, tables) {
        bool is_referenced = false;
        LIST_EACH (const Table, other, tables) is_referenced |= refers_to(other, table);
        if (!is_referenced) return table_at;
    }
    return 0;
}

/* For a source whose own TRUNCATE is missing, or would commit. */
static bool delete_all(Target *target, List tables, const AstDrop *ast, Error *error) {
    if (ast->cascade || ast->restart_identity)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "TRUNCATE with %s is not supported on source \"%s\"",
                         ast->cascade ? "CASCADE" : "RESTART IDENTITY", ((const Table *)tables.items[0])->source->name);
    Value none = value_null();
    List one_empty_key = {(void *[]){&none}, 1, 1};
    while (tables.count > 0) {
        size_t next = find_unreferenced(tables);
        TRY(target_switch(target, tables.items[next], error) && write_clear(target, (List){0}, one_empty_key, error));
        list_remove(&tables, next);
    }
    return true;
}

static bool truncate_remote(Target *target, const Named *named, const AstDrop *ast, Error *error) {
    Portal *portal = target->portal;
    Source *source = first_remote(named)->source;
    Builder builder = {&portal->arena, portal->connection->engine->functions, error};
    Writer writer = target_writer(portal->connection, &builder, source);
    /* CASCADE reaches tables that the user may have no privilege on. */
    if (ast->cascade) TRY(access_require_on_source(portal->connection, source, PRIVILEGE_DELETE, error));
    TRY(target_open(target, source, NULL, NULL, error));
    if (source_is_files(source)) return delete_all(target, named->remote, &(AstDrop){0}, error); /* they have no keys */
    const char *sql = dialect_truncate(&writer, named->remote, ast->restart_identity, ast->cascade);
    if (sql == NULL) return writer_forget(&writer) && delete_all(target, named->remote, ast, error);
    LIST_EACH (const Table, table, named->remote) TRY(target_switch(target, table, error));
    return target_execute(target, sql, error);
}

static bool truncate_partitioned(Portal *portal, const Table *table, Error *error) {
    Target target = {portal};
    Value none = value_null();
    bool done = target_open(&target, table->source, table, NULL, error) &&
                write_clear(&target, (List){0}, (List){(void *[]){&none}, 1, 1}, error);
    return target_close(&target, done, error);
}

bool truncate_run(Portal *portal, const AstStatement *ast, Error *error) {
    Named named = {0};
    Target target = {portal};
    TRY(transaction_check_writable(portal->connection, portal->tag, error));
    TRY(find_all(portal, &ast->drop, PRIVILEGE_DELETE, &named, error));
    LIST_EACH (const Table, table, named.local)
        TRY(memory_table_truncate(memory_table_of(table), ast->drop.restart_identity, error));
    LIST_EACH (const Table, table, named.partitioned) TRY(truncate_partitioned(portal, table, error));
    return named.remote.count == 0 || target_close(&target, truncate_remote(&target, &named, &ast->drop, error), error);
}
