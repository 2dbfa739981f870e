/* engine/partitions/show.c: SHOW PARTITIONS. */
#include <stdlib.h>

#include "binder/write/write.h"
#include "catalog/partitions/folders.h"
#include "engine/access.h"
#include "engine/partitions/commands.h"
#include "engine/write/prepared.h"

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
    TRY(binding->target = partitioned_table_find(&lookup, ast->partition.table, error));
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
