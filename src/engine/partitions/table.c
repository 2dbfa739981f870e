/* engine/partitions/table.c: creates, finds and drops a partitioned table. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "binder/write/write.h"
#include "catalog/partitions/folders.h"
#include "catalog/partitions/keys.h"
#include "engine/access.h"
#include "engine/names.h"
#include "engine/partitions/commands.h"

enum { MOST_KEYS = 32 };

static bool cannot_use_folder(const char *path, Error *error) {
    const char *sqlstate = errno == ENOENT    ? SQLSTATE_UNDEFINED_FILE
                           : errno == ENOTDIR ? SQLSTATE_WRONG_OBJECT_TYPE
                                              : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not use folder \"%s\": %m", path);
}

const char *partition_resolve_folder(const char *given, Arena *arena, Error *error) {
    struct stat status;
    char *real = realpath(given, NULL);
    bool is_found = real != NULL && stat(real, &status) == 0;
    if (is_found && !S_ISDIR(status.st_mode)) errno = ENOTDIR;
    const char *path = NULL;
    if ((is_found && S_ISDIR(status.st_mode)) || cannot_use_folder(given, error))
        path = arena_strdup(arena, real, error);
    free(real);
    return path;
}

static const char *make_location(const char *given, Arena *arena, Error *error) {
    char *path = arena_printf(arena, error, "%s/", given);
    TRY(path);
    for (char *end = strchr(path + 1, '/'); end != NULL; end = strchr(end + 1, '/')) {
        *end = '\0';
        TRY(mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) == 0 || errno == EEXIST || cannot_use_folder(path, error));
        *end = '/';
    }
    return partition_resolve_folder(given, arena, error);
}

static bool check_form(const AstCreateTable *ast, Error *error) {
    List name = ast->table->name;
    if (ast->partition_columns.count == 0)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "LOCATION is supported only with PARTITIONED BY");
    if (ast->temporary || ast->unlogged || ast->on_commit != AST_ON_COMMIT_UNSAID)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a partitioned table cannot be temporary or unlogged");
    if (ast->partition_columns.count > MOST_KEYS)
        return error_set(error, SQLSTATE_TOO_MANY_COLUMNS, "cannot partition using more than %d columns", MOST_KEYS);
    if (ast->columns.count == 0)
        return error_set(error, SQLSTATE_INVALID_TABLE_DEFINITION,
                         "a partitioned table needs a column besides its keys");
    if (ast->location != NULL && ast->location[0] == '\0')
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "LOCATION needs a folder");
    if (name.count == 1 || (name.count <= 3 && string_equal(name.items[name.count - 2], NAMES_OWN_SCHEMA) &&
                            (name.count == 2 || string_equal(name.items[0], "weir"))))
        return true;
    error_write(error, ast->table->position, SQLSTATE_NOT_SUPPORTED,
                "cannot create a partitioned table in schema \"%s\"", (const char *)name.items[name.count - 2]);
    return error_hint(error, "Weir keeps its partitioned tables in the schema " NAMES_OWN_SCHEMA ".");
}

/* Nothing could enforce a key across the partitions, or count for them. */
static bool check_definition(const Table *table, size_t first_key, Error *error) {
    if (table->indexes.count > 0)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "a partitioned table cannot have a primary or unique key");
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (traits_have(column->traits, "serial") || traits_have(column->traits, "identity"))
            return error_set(error, SQLSTATE_NOT_SUPPORTED,
                             "a partitioned table cannot have a serial or identity column");
        if (i >= first_key && !partition_key_type_is_supported(column->type.id))
            return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot partition by column \"%s\", which is of type %s",
                             column->name, type_name(column->type.id));
    }
    return true;
}

static bool has_foreign_key(List constraints) {
    LIST_EACH (const AstConstraint, constraint, constraints) {
        if (constraint->kind == AST_CONSTRAINT_FOREIGN_KEY) return true;
    }
    return false;
}

static bool define_table(Portal *portal, AstCreateTable ast, TableDefinition *out, Error *error) {
    Arena *arena = &portal->arena;
    Binder *binder = command_binder(portal, error);
    size_t first_key = ast.columns.count;
    bool refers = has_foreign_key(ast.constraints);
    LIST_EACH (const AstColumnDefinition, column, ast.columns) refers |= has_foreign_key(column->constraints);
    if (refers) return error_set(error, SQLSTATE_NOT_SUPPORTED, "a partitioned table cannot have a foreign key");
    List columns = {0};
    TRY(binder && list_copy(arena, ast.columns, &columns, error));
    LIST_EACH (const AstTypedName, key, ast.partition_columns) {
        AstColumnDefinition column = {key->name, key->type, .position = key->position};
        TRY(list_push_made(arena, &columns, arena_copy(arena, &column, sizeof column, error), error));
    }
    ast.columns = columns;
    out->table = (Table){.schema = NAMES_OWN_SCHEMA, .name = list_last(ast.table->name)};
    return binder_define_table(binder, &ast, out) && check_definition(&out->table, first_key, error);
}

bool partitioned_table_create(Portal *portal, const AstCreateTable *ast, Error *error) {
    Connection *connection = portal->connection;
    CatalogLookup lookup = portal_lookup(portal);
    TableDefinition definition = {0};
    Partitioning partitioning = {.first_key = ast->columns.count};
    CatalogRelation namesake;
    TRY(access_require_administrator(connection, "creating a partitioned table", error));
    TRY(transaction_check_writable(connection, portal->tag, error));
    TRY(check_form(ast, error) && define_table(portal, *ast, &definition, error));
    List name = {(void *[]){NAMES_OWN_SCHEMA, (void *)definition.table.name}, 2, 2};
    TRY(catalog_find(&lookup, (RelationName){name, true}, &namesake, error));
    if (ast->location != NULL && namesake.table == NULL && namesake.view == NULL)
        TRY(partitioning.location = make_location(ast->location, &portal->arena, error));
    definition.table.partitioning = &partitioning;
    if (!catalog_create_partitioned(lookup.catalog, &definition.table, error))
        return command_skip(portal, ast->if_not_exists && error_is(error, SQLSTATE_DUPLICATE_TABLE), error);
    connection->transaction.catalog_changes++;
    return true;
}

bool partitioned_table_drop(Portal *portal, const Table *table, bool cascades, Error *error) {
    TRY(catalog_drop_partitioned(table, cascades, error));
    portal->connection->transaction.catalog_changes++;
    return true;
}

const Table *partitioned_table_find(const CatalogLookup *lookup, const AstRelation *name, Error *error) {
    CatalogRelation found;
    TRY(names_resolve(lookup, name, &found, error));
    if (found.table != NULL && found.table->partitioning != NULL) return found.table;
    error_write(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a partitioned table",
                (const char *)list_last(name->name));
    return NULL;
}
