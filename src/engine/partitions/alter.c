/* engine/partitions/alter.c: adds, drops and recovers partitions. */
#include "binder/write/write.h"
#include "catalog/partitions/folders.h"
#include "catalog/partitions/keys.h"
#include "engine/names.h"
#include "engine/partitions/commands.h"
#include "engine/partitions/keyed.h"

enum { UNKNOWN_MEMBER_ROWS = 1000 };

/* The catalog changes at once, so it must first hold the partitions that the transaction has made. */
static const Table *begin_altering(Portal *portal, const AstPartition *ast, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    TRY(transaction_check_writable(portal->connection, portal->tag, error));
    TRY(partition_drafts_register(lookup.session, error));
    return partitioned_table_find(&lookup, ast->table, error);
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
                            : (partition->folder = partition_resolve_folder(ast->location, &portal->arena, error)) &&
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
