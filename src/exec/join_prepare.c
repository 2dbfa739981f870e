/* exec/join_prepare.c: prepares a hash join: chooses its sides, keys and columns. */
#include "exec/head_start.h"
#include "exec/join.h"
#include "exec/key_feed.h"
#include "plan/expr_walk.h"
#include "plan/join_keys.h"
#include "source/source.h"

enum { FIRST_PART_ROWS = 100 };

size_t join_build_side(const Operator *op) {
    const Plan *plan = op->plan;
    if (plan->join.kind == JOIN_MARK && plan->join.test != NULL) return 1;
    /* In a recursion, the side that changes less often makes the table. */
    Dependencies left = op->inputs[0]->dependencies, right = op->inputs[1]->dependencies;
    if (left != right) return left < right ? 0 : 1;
    return plan->join.builds_left ? 0 : 1;
}

static bool open_view(Join *join, PairView *view, List columns, Error *error) {
    Arena *arena = &join->op->arena;
    view->columns = columns;
    TRY(view->sources = arena_array(arena, columns.count, sizeof(PairColumn), error));
    List probed = join->probe_keys.input_columns;
    size_t next = 0; /* they are mostly in the input's order */
    LIST_EACH (const Column, column, columns) {
        PairColumn *source = &view->sources[column_at];
        ptrdiff_t position =
            next < probed.count && probed.items[next] == column ? (ptrdiff_t)next : list_find(probed, column);
        if (column == join->op->plan->mark) {
            source->origin = FROM_MARK;
        } else if (position >= 0) {
            *source = (PairColumn){FROM_PROBE, (size_t)position};
            next = source->position + 1;
        } else {
            source->origin = FROM_BUILD;
            TRY(projection_add_column(&join->build_row, column, &source->position, error));
        }
    }
    return batch_buffer_init(&view->buffer, columns, arena, error);
}

static bool open_test(Join *join, Builder *builder, const Expr *condition, PairTest *test) {
    Bitset named = {0};
    List columns = {0};
    TRY(condition && expr_columns(builder, condition, &named));
    for (size_t side = 0; side < 2; side++) {
        LIST_EACH (const Column, column, operator_input_columns(join->op, side)) {
            if (bitset_has(named, column->id)) TRY(builder_push(builder, &columns, column));
        }
    }
    TRY(test->evaluator = operator_evaluator(join->op, condition, columns, builder->error));
    return open_view(join, &test->view, columns, builder->error);
}

static bool open_condition(Join *join, Builder *builder) {
    const Plan *plan = join->op->plan;
    const Expr *test = join->kind == JOIN_MARK ? plan->join.test : NULL;
    List keys = {0}, rest = {0}, test_rest = {0};
    TRY(join_split_keys(builder, plan, plan->condition, &keys, &rest));
    join->plain_key_count = keys.count;
    if (test != NULL) TRY(join_split_keys(builder, plan, test, &keys, &test_rest));
    if (test_rest.count > 0) keys.count = join->plain_key_count; /* the keys alone cannot tell where it is NULL */
    TRY(join->nulls_match = arena_array(builder->arena, keys.count, sizeof(bool), builder->error));
    LIST_EACH (const JoinKey, key, keys) {
        join->nulls_match[key_at] = key->nulls_match;
        TRY(builder_push(builder, &join->build_keys, join->builds_left ? key->left : key->right));
        TRY(projection_append(&join->build_row, list_last(join->build_keys), builder->error));
        TRY(projection_append(&join->probe_keys, join->builds_left ? key->right : key->left, builder->error));
    }
    if (rest.count > 0) TRY(open_test(join, builder, expr_junction(builder, EXPR_AND, rest), &join->residual));
    return test == NULL || open_test(join, builder, test, &join->test);
}

static bool allocate(Join *join, Error *error) {
    Operator *op = join->op;
    TRY(join->cursors = operator_batch_array(op, sizeof(RowId), error));
    TRY(join->batch_verdicts = operator_batch_array(op, sizeof(uint8_t), error));
    TRY(join->active = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(join->spare = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(join->pair_probes = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(join->pair_builds = operator_batch_array(op, sizeof(RowId), error));
    TRY(join->passed = operator_batch_array(op, sizeof(RowIndex), error));
    TRY((join->overflow = overflow_create(op, &op->arena, error)) && (join->scratch = operator_scratch(op, error)));
    RowStore *store = projection_store(&join->build_row, error);
    TRY(join->table = key_table_over(store, join->probe_keys.items.count, &op->arena, error));
    return true;
}

/* The join must be the union of the joins with each part. */
static bool choose_parts(Join *join, Error *error) {
    Operator *op = join->op;
    bool is_divisible = join->kind == JOIN_INNER || (join->builds_left && join->kind != JOIN_FULL);
    if (!is_divisible || op->repeats || join->build_input->plan->estimated_rows <= BATCH_CAPACITY ||
        (op->plan->join.enough_rows == 0 && !operator_is_limited(op))) {
        return true;
    }
    Source *source = key_feed_lookup_source(join->probe_input->plan, op->plan);
    if (source == NULL) return true;
    join->part_rows = FIRST_PART_ROWS;
    SourceScope *scope = execution_scope(op->execution, error);
    return scope != NULL && source_scope_expect_several(scope, source, error);
}

static void share_table(Join *twin, const Join *original) {
    twin->table = original->table;
    twin->by_plain_keys = original->by_plain_keys;
    twin->with_null_test_key = original->with_null_test_key;
    twin->phase = JOIN_PROBING;
}

bool join_prepare(Operator *op, Error *error) {
    Join *join = op->state;
    JoinKind kind = op->plan->join.kind;
    size_t side = join_build_side(op);
    *join = (Join){
        .op = op,
        .build_input = op->inputs[side],
        .probe_input = op->inputs[1 - side],
        .kind = kind,
        .builds_left = side == 0,
        .gives_pairs = kind == JOIN_INNER || kind == JOIN_LEFT || kind == JOIN_FULL,
        .pads_probe = kind == JOIN_FULL || (kind == JOIN_LEFT && side == 1),
        .sweeps = kind == JOIN_FULL || (kind != JOIN_INNER && side == 0),
        .build_row = projection_over(op, side),
        .probe_keys = projection_over(op, 1 - side),
    };
    Builder builder = {&op->arena, operator_context(op)->environment->functions, error};
    TRY(open_condition(join, &builder) && open_view(join, &join->output, op->plan->columns, error) &&
        allocate(join, error));
    if (op->original == NULL) return choose_parts(join, error) && head_start_inputs(op, side, error);
    share_table(join, op->original->state);
    return true;
}
