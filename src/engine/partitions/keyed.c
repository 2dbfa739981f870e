#include "engine/partitions/keyed.h"

#include "catalog/partitions/folders.h"
#include "catalog/partitions/keys.h"
#include "dialect/write/change.h"

static bool select_with_keys(Portal *portal, const Table *table, List values, Builder *builder, List *out) {
    const Partitioning *partitioning = table->partitioning;
    PartitionFilter filter = {.condition = expr_bool(builder, true), .context = &portal->context};
    const Plan *scan = plan_scan(builder, table, NULL);
    TRY(scan);
    filter.keys = (List){scan->columns.items + partitioning->first_key, partitioning->key_count};
    LIST_EACH (const ColumnValue, given, values) {
        const Expr *key = expr_column(builder, scan->columns.items[given->position]);
        Value value;
        TRY(eval_constant(filter.context, given->value, builder->arena, &value, builder->error));
        const Expr *wanted = expr_constant(builder, given->value->type, value);
        filter.condition =
            expr_and(builder, filter.condition,
                     value.is_null ? expr_is_null(builder, key) : expr_compare(builder, "=", key, wanted));
    }
    PartitionSelection selection;
    TRY(filter.condition && partition_drafts_list(&portal->connection->session, table, builder->arena,
                                                  &filter.unpublished, builder->error));
    return partitions_select(table, &filter, &portal->arena, &selection, builder->error) &&
           list_extend(&portal->arena, out, selection.partitions, builder->error);
}

static bool names_one_partition(const Table *table, List values) {
    LIST_EACH (const ColumnValue, given, values) {
        if (!partition_key_has_one_name(given->value->type.id)) return false;
    }
    return values.count == table->partitioning->key_count;
}

static bool find_by_name(Portal *portal, const Table *table, List values, Builder *builder, List *out) {
    Error *error = builder->error;
    Value *keys = arena_array(builder->arena, values.count, sizeof *keys, error);
    TRY(keys);
    LIST_EACH (const ColumnValue, given, values) {
        Value *key = &keys[given->position - table->partitioning->first_key];
        TRY(eval_constant(&portal->context, given->value, builder->arena, key, error));
    }
    const Partition *wanted = partition_make(table, keys, builder->arena, error);
    TRY(wanted);
    Partition *found = partition_drafts_find(&portal->connection->session, table, wanted->name);
    if (found == NULL) TRY(partitions_find(table, wanted->name, &portal->arena, &found, error));
    return found == NULL || list_push(&portal->arena, out, found, error);
}

bool partitions_with_keys(Portal *portal, const Table *table, List values, List *out, Error *error) {
    Arena scratch = {0};
    Builder builder = {&scratch, portal->connection->engine->functions, error};
    bool done =
        (names_one_partition(table, values) ? find_by_name : select_with_keys)(portal, table, values, &builder, out);
    arena_free(&scratch);
    return done;
}
