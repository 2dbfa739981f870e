#include "engine/partitions/keyed.h"

#include "catalog/partitions/folders.h"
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

bool partitions_with_keys(Portal *portal, const Table *table, List values, List *out, Error *error) {
    Arena scratch = {0};
    bool done = select_with_keys(portal, table, values,
                                 &(Builder){&scratch, portal->connection->engine->functions, error}, out);
    arena_free(&scratch);
    return done;
}
