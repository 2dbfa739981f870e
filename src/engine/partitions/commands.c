#include "engine/partitions/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "binder/write/write.h"
#include "catalog/partitions/folders.h"
#include "catalog/partitions/keys.h"
#include "engine/access.h"
#include "engine/names.h"
#include "engine/partitions/keyed.h"
#include "engine/write/prepared.h"

enum { MOST_KEYS = 32, UNKNOWN_MEMBER_ROWS = 1000 };

/* ---- Tables ---- */

static bool cannot_use_folder(const char *path, Error *error) {
    const char *sqlstate = errno == ENOENT    ? SQLSTATE_UNDEFINED_FILE
                           : errno == ENOTDIR ? SQLSTATE_WRONG_OBJECT_TYPE
                                              : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not use folder \"%s\": %m", path);
}

/* Absolute, and without links or dots, so that it stays the same folder and compares as text. */
static const char *resolve_folder(const char *given, Arena *arena, Error *error) {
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
    return resolve_folder(given, arena, error);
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

/* ---- Partitions ---- */

static const Table *find_table(const CatalogLookup *lookup, const AstRelation *name, Error *error) {
    CatalogRelation found;
    TRY(names_resolve(lookup, name, &found, error));
    if (found.table != NULL && found.table->partitioning != NULL) return found.table;
    error_write(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE, "\"%s\" is not a partitioned table",
                (const char *)list_last(name->name));
    return NULL;
}

/* The catalog changes at once, so it must first hold the partitions that the transaction has made. */
static const Table *begin_altering(Portal *portal, const AstPartition *ast, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    TRY(transaction_check_writable(portal->connection, portal->tag, error));
    TRY(partition_drafts_register(lookup.session, error));
    return find_table(&lookup, ast->table, error);
}

/* PARTITION (...), as ColumnValues of constants. */
static bool bind_values(Portal *portal, const Table *table, List asts, List *out, Error *error) {
    Binder *binder = command_binder(portal, error);
    TRY(binder);
    LIST_EACH (const AstPartitionValue, ast, asts) {
        ColumnValue given;
        Value value;
        TRY(binder_find_column(table, ast->column, ast->position, &given.position, error));
        if (given.position < table->partitioning->first_key)
            return error_at(error, ast->position, SQLSTATE_INVALID_COLUMN_REFERENCE,
                            "\"%s\" is not a partition column of \"%s\"", ast->column, table->name);
        LIST_EACH (const ColumnValue, earlier, *out) {
            if (earlier->position == given.position)
                return error_at(error, ast->position, SQLSTATE_DUPLICATE_COLUMN,
                                "partition column \"%s\" specified more than once", ast->column);
        }
        Type type = table->columns[given.position].type;
        const Expr *expr = binder_bind_value(binder, ast->value, type, "PARTITION");
        TRY(expr && eval_constant(&portal->context, expr, &portal->arena, &value, error));
        TRY(given.value = expr_constant(binder->builder, type, value));
        TRY(list_push_made(&portal->arena, out, arena_copy(&portal->arena, &given, sizeof given, error), error));
    }
    return true;
}

static Partition *bind_partition(Portal *portal, const Table *table, List asts, Error *error) {
    const Partitioning *partitioning = table->partitioning;
    List given = {0};
    Value *keys = arena_array(&portal->arena, partitioning->key_count, sizeof *keys, error);
    TRY(keys && bind_values(portal, table, asts, &given, error));
    for (size_t i = 0; i < partitioning->key_count; i++) {
        const Expr *value = NULL;
        LIST_EACH (const ColumnValue, item, given) {
            if (item->position == partitioning->first_key + i) value = item->value;
        }
        TRY(value != NULL || error_set(error, SQLSTATE_SYNTAX_ERROR, "no value is given for partition column \"%s\"",
                                       partitioning_key(table, i)->name));
        keys[i] = value->constant;
    }
    return partition_make(table, keys, &portal->arena, error);
}

static bool check_member_types(Portal *portal, const Table *table, const Member *member, Error *error) {
    for (size_t i = 0; i < table->partitioning->first_key; i++) {
        const TableColumn *column = &table->columns[i];
        TypeId stored = member->table->columns[member->positions[i]].type.id;
        if (stored == column->type.id ||
            registry_find_cast(portal->connection->engine->functions, stored, column->type.id, CAST_EXPLICIT) != NULL)
            continue;
        return error_set(error, SQLSTATE_DATATYPE_MISMATCH, "column \"%s\" is of type %s in \"%s\" but %s in %s.%s",
                         column->name, type_name(column->type.id), table->name, type_name(stored),
                         member->table->schema, member->table->name);
    }
    return true;
}

static bool place_in_member(Portal *portal, const Table *table, const AstRelation *name, Partition *partition,
                            Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    CatalogRelation found;
    Member member;
    TRY(names_resolve_afresh(&lookup, name, &found, error));
    if (found.table == NULL || found.table->source->uri[0] == '\0')
        return error_at(error, name->position, SQLSTATE_WRONG_OBJECT_TYPE,
                        "\"%s\" is not a table of an attached source", (const char *)list_last(name->name));
    partition->member = (QualifiedName){found.table->schema, found.table->name};
    partition->rows = found.table->rows < 0 ? UNKNOWN_MEMBER_ROWS : found.table->rows;
    return partition_find_member(table, partition, lookup.session, &portal->arena, &member, error) &&
           check_member_types(portal, table, &member, error);
}

bool add_partition_run(Portal *portal, const AstStatement *statement, Error *error) {
    const AstPartition *ast = &statement->partition;
    const Table *table = begin_altering(portal, ast, error);
    Partition *partition = table != NULL ? bind_partition(portal, table, ast->values, error) : NULL;
    TRY(partition);
    TRY(ast->member != NULL ? place_in_member(portal, table, ast->member, partition, error)
                            : (partition->folder = resolve_folder(ast->location, &portal->arena, error)) &&
                                  partition_measure_folder(table, partition, error));
    return partitions_add(table, (List){(void *[]){partition}, 1, 1}, CLASH_FAILS, error) ||
           command_skip(portal, ast->if_not_exists && error_is(error, SQLSTATE_DUPLICATE_OBJECT), error);
}

bool drop_partition_run(Portal *portal, const AstStatement *statement, Error *error) {
    const AstPartition *ast = &statement->partition;
    const Table *table = begin_altering(portal, ast, error);
    List values = {0}, partitions = {0};
    TRY(table && bind_values(portal, table, ast->values, &values, error));
    TRY(partitions_with_keys(portal, table, values, &partitions, error));
    if (partitions.count > 0) return partitions_drop(table, partitions, error);
    error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "\"%s\" has no such partition", table->name);
    return command_skip(portal, ast->if_exists, error);
}

bool recover_partitions_run(Portal *portal, const AstStatement *statement, Error *error) {
    const Table *table = begin_altering(portal, &statement->partition, error);
    List partitions = {0};
    TRY(table);
    if (table->partitioning->location == NULL)
        return error_set(error, SQLSTATE_WRONG_STATE, "\"%s\" has no LOCATION to find partitions in", table->name);
    return partitions_discover(table, &portal->connection->cancel, &portal->arena, &partitions, error) &&
           partitions_add(table, partitions, CLASH_KEEPS_OLD, error);
}

/* ---- SHOW PARTITIONS ---- */

/* A scan of the keys alone, to bind WHERE over. */
static Plan *scan_keys(Builder *builder, const Table *table) {
    Table keys = {table->source,
                  table->oid,
                  table->schema,
                  .name = table->name,
                  .columns = table->columns + table->partitioning->first_key,
                  .column_count = table->partitioning->key_count};
    const Table *kept = arena_copy(builder->arena, &keys, sizeof keys, builder->error);
    return kept != NULL ? plan_scan(builder, kept, NULL) : NULL;
}

static bool bind_filter(Binder *binder, const Table *table, const AstExpr *where, PartitionFilter *out) {
    Plan *scan = scan_keys(binder->builder, table);
    TRY(scan);
    out->keys = scan->columns;
    out->condition = where != NULL ? binder_bind_over_scan(binder, where, scan, type_of(TYPE_BOOL), "SHOW PARTITIONS")
                                   : expr_bool(binder->builder, true);
    return out->condition != NULL;
}

bool show_partitions_bind(Binding *binding, const AstStatement *ast, Error *error) {
    CatalogLookup lookup = connection_lookup(binding->connection, &binding->arena);
    TRY(binding->target = find_table(&lookup, ast->partition.table, error));
    return bind_filter(&binding->binder, binding->target, ast->partition.where, &(PartitionFilter){0}) &&
           binding_set_outputs(binding, TYPE_TEXT, NAMES("partition", "location"), error);
}

static int compare_partitions(const void *a, const void *b, void *context) {
    const Table *table = context;
    const Partition *left = *(const Partition *const *)a, *right = *(const Partition *const *)b;
    for (size_t i = 0; i < table->partitioning->key_count; i++) {
        int order = value_compare(partitioning_key(table, i)->type.id, &left->keys[i], &right->keys[i]);
        if (order != 0) return order;
    }
    return strcmp(left->name, right->name);
}

/* There are no rows to leave the decision to, so the condition's error is raised here. */
static bool raise_undecided(Portal *portal, const PartitionFilter *filter, List partitions, Error *error) {
    Builder builder = {&portal->arena, portal->connection->engine->functions, error};
    LIST_EACH (const Partition, partition, partitions) {
        Substitution values = {0};
        Value ignored;
        LIST_EACH (const Column, key, filter->keys)
            TRY(substitution_add(&builder, &values, key, expr_constant(&builder, key->type, partition->keys[key_at])));
        const Expr *condition = expr_substitute(&builder, filter->condition, &values);
        TRY(condition && eval_constant(filter->context, condition, &portal->arena, &ignored, error));
    }
    return true;
}

bool show_partitions_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    const Table *table = portal->binding->target;
    Arena *arena = &portal->arena;
    Binding *binding = write_binding(portal, error);
    PartitionFilter filter = {.context = &portal->context};
    PartitionSelection selection;
    TRY(binding && access_require_on_table(connection, table, PRIVILEGE_SELECT, error));
    TRY(bind_filter(&binding->binder, table, ast->partition.where, &filter));
    TRY(partition_drafts_list(&connection->session, table, arena, &filter.unpublished, error));
    TRY(partitions_select(table, &filter, arena, &selection, error));
    List partitions = selection.partitions;
    if (selection.is_undecided) TRY(raise_undecided(portal, &filter, partitions, error));
    if (partitions.count > 1)
        qsort_r(partitions.items, partitions.count, sizeof *partitions.items, compare_partitions, (void *)table);
    bool shows_places = access_is_administrator(connection);
    LIST_EACH (const Partition, partition, partitions) {
        const char *place = partition->folder;
        if (place == NULL)
            TRY(place = arena_printf(arena, error, "%s.%s", partition->member.schema, partition->member.name));
        TRY(portal_add_row(portal, NAMES(partition->name, shows_places ? place : NULL), error));
    }
    return true;
}
