/* exec/aggregate.c: the operator for GROUP BY and grouping sets: prepares it, and gives out its groups. */
#include "exec/aggregate.h"

/* PostgreSQL finds DISTINCT values by sorting, which shows in aggregates such as array_agg. */
static bool plan_order(Aggregation *aggregation, Aggregate *aggregate, Error *error) {
    const Expr *expr = aggregate->call.expr;
    const AggregateClauses *clauses = &expr->aggregate;
    bool sorts_arguments = clauses->is_distinct && (expr->function->flags & FUNCTION_ORDER_MATTERS);
    bool may_grow = aggregate->call.ops->combine == NULL && aggregation->op->plan->groups.count > 0;
    size_t count = clauses->order_count + (sorts_arguments ? clauses->argument_count : 0);
    if (count == 0 && !may_grow) return true;
    SortColumn *keys = arena_array(&aggregation->op->arena, 1 + count, sizeof *keys, error);
    TRY(keys);
    aggregate->order = (SortOrder){keys++, 1 + count};
    size_t first_ordered = aggregate->input_count - clauses->order_count;
    for (size_t i = 0; i < count; i++) {
        keys[i] = i < clauses->order_count ? (SortColumn){1 + first_ordered + i, clauses->directions[i]}
                                           : (SortColumn){1 + i - clauses->order_count};
    }
    aggregation->puts_aside = true;
    return true;
}

/* With a FILTER, they are computed only for the rows that pass it. */
static bool project_inputs(Aggregation *aggregation, Aggregate *aggregate, Error *error) {
    Projection *input = &aggregation->input;
    const Expr *expr = aggregate->call.expr, *filter = aggregate_filter(expr);
    bool orders_arguments = expr->function->flags & FUNCTION_ORDERED_SET;
    aggregate->input_count = expr->aggregate.argument_count + (orders_arguments ? 0 : expr->aggregate.order_count);
    TRY(aggregate->inputs = arena_array(&input->op->arena, aggregate->input_count, sizeof(size_t), error));
    TRY(aggregate->tagged = arena_array(&input->op->arena, 1 + aggregate->input_count, sizeof(Vector), error));
    aggregate->tagged[0] = aggregation->tags.vectors[0];
    aggregate->filter = SIZE_MAX;
    if (filter != NULL) TRY(projection_add(input, filter, &aggregate->filter, error));
    for (size_t i = 0; i < aggregate->input_count; i++) {
        TRY(projection_add_filtered(input, expr_arg(expr, i), aggregate->filter, &aggregate->inputs[i], error));
        aggregate->tagged[1 + i] = input->vectors[aggregate->inputs[i]];
    }
    return true;
}

static bool open_aggregate(Aggregation *aggregation, Aggregate *aggregate, const Expr *expr, Error *error) {
    Operator *op = aggregation->op;
    TRY(aggregate_call_open(&aggregate->call, op, expr, aggregation->present, error));
    TRY(project_inputs(aggregation, aggregate, error) && plan_order(aggregation, aggregate, error));
    if (aggregate->order.count > 0 && aggregation->late_states == NULL)
        TRY(aggregation->late_states = operator_paged_scratch(op, error));
    aggregate->call.call.arena = aggregation->results;
    aggregate->call.call.state_arena = aggregate->order.count > 0 ? aggregation->late_states : aggregation->states;
    aggregate->state_offset = aggregation->states_size;
    aggregation->states_size += aggregate_call_stride(&aggregate->call);
    return true;
}

/* `set` is NULL for all the groups. */
static bool open_grouping(Aggregation *aggregation, Grouping *grouping, const Bitset *set, Error *error) {
    Arena *arena = &aggregation->op->arena;
    size_t group_count = aggregation->op->plan->groups.count;
    TRY(grouping->members = arena_array(arena, group_count, sizeof(size_t), error));
    TRY(grouping->keys = arena_array(arena, group_count, sizeof(Vector), error));
    for (size_t i = 0; i < group_count; i++) {
        if (set != NULL && !bitset_has(*set, i)) continue;
        grouping->members[grouping->key_count] = i;
        grouping->keys[grouping->key_count++] = aggregation->input.vectors[i];
    }
    return true;
}

static bool allocate(Aggregation *aggregation, Error *error) {
    Operator *op = aggregation->op;
    TRY(aggregation->overflow = overflow_create(op, &op->arena, error));
    TRY(aggregation->states = operator_scratch(op, error));
    TRY(aggregation->results = operator_scratch(op, error));
    TRY(aggregation->ids = operator_batch_array(op, sizeof(RowId), error));
    TRY(aggregation->row_groups = operator_batch_array(op, sizeof(char *), error));
    TRY(aggregation->row_states = operator_batch_array(op, sizeof(void *), error));
    TRY(aggregation->in_set = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->added = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->passed = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->present = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->aggregates = arena_array(&op->arena, aggregation->aggregate_count, sizeof(Aggregate), error));
    TRY(aggregation->groupings = arena_array(&op->arena, aggregation->grouping_count, sizeof(Grouping), error));
    Vector tag = {.type = TYPE_INT8, .storage = STORAGE_INT};
    return batch_buffer_init_like(&aggregation->tags, &tag, 1, &op->arena, error);
}

bool aggregation_prepare(Operator *op, Error *error) {
    Aggregation *aggregation = op->state;
    const Plan *plan = op->plan;
    List columns = {0}, sets = plan->grouping_sets;
    *aggregation = (Aggregation){op, projection_over(op, 0), .aggregate_count = plan->assignments.count,
                                 .grouping_count = MAX(sets.count, 1)};
    TRY(allocate(aggregation, error) && projection_assign(&aggregation->input, plan->groups, &columns, error));
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        TRY(open_aggregate(aggregation, &aggregation->aggregates[assignment_at], assignment->expr, error));
        TRY(list_push(&op->arena, &columns, assignment->column, error));
    }
    if (plan->mark != NULL) TRY(list_push(&op->arena, &columns, plan->mark, error));
    for (size_t i = 0; i < aggregation->grouping_count; i++) {
        TRY(open_grouping(aggregation, &aggregation->groupings[i], sets.count > 0 ? sets.items[i] : NULL, error));
    }
    TRY(aggregation->carried = arena_array(&op->arena, aggregation->input.items.count + 1, sizeof(Vector), error));
    return batch_buffer_init(&aggregation->output, columns, &op->arena, error) &&
           operator_produces(op, columns, error) && aggregation_start_pass(aggregation, error);
}

static bool run_pass(Aggregation *aggregation, Error *error) {
    aggregation->current = aggregation->done = 0;
    return aggregation_read(aggregation, error) && aggregation_complete(aggregation, error);
}

static bool aggregate_open(Operator *op, Error *error) {
    return aggregation_prepare(op, error) && run_pass(op->state, error);
}

/* Few, where each has many arguments to catch up on. */
static size_t count_next_groups(const Aggregation *aggregation, const Grouping *grouping) {
    size_t most = MIN(grouping->groups->store->count - aggregation->done, BATCH_CAPACITY), count = 0;
    if (!aggregation->puts_aside) return most;
    for (size_t bytes = 0; count < most && bytes < BATCH_BYTES; count++)
        bytes += grouping_group(grouping, aggregation->done + count)->aside_bytes;
    return count;
}

static bool write_groups(Aggregation *aggregation, Grouping *grouping, size_t count, Error *error) {
    Vector *vectors = aggregation->output.vectors;
    size_t group_count = aggregation->op->plan->groups.count;
    for (size_t i = 0; i < group_count; i++) memset(vectors[i].nulls, true, count);
    for (size_t i = 0; i < grouping->key_count; i++) {
        row_store_read(grouping->groups->store, i, aggregation->done, count, &vectors[grouping->members[i]]);
    }
    if (aggregation->puts_aside) arena_reset(aggregation->late_states);
    for (size_t i = 0; i < aggregation->aggregate_count; i++)
        TRY(aggregation_catch_up(aggregation, grouping, i, aggregation->done + count, error));
    arena_reset(aggregation->results);
    for (size_t i = 0; i < aggregation->aggregate_count; i++) {
        Aggregate *aggregate = &aggregation->aggregates[i];
        for (size_t row = 0; row < count; row++) {
            Value value;
            void *state = grouping_group(grouping, aggregation->done + row)->states + aggregate->state_offset;
            TRY(aggregate_call_finish(&aggregate->call, state, &value, error));
            vector_set(&vectors[group_count + i], row, &value);
        }
    }
    if (aggregation->op->plan->mark != NULL) {
        Value set = value_int((int64_t)aggregation->current);
        vector_fill(&vectors[aggregation->output.count - 1], selection_first(count), &set);
    }
    return true;
}

static bool aggregate_next(Operator *op, Batch *out, Error *error) {
    Aggregation *aggregation = op->state;
    for (;; aggregation->current++, aggregation->done = 0) {
        if (aggregation->current == aggregation->grouping_count) {
            bool found;
            TRY(overflow_advance(aggregation->overflow, &found, error));
            if (!found) return true;
            TRY(aggregation_start_pass(aggregation, error) && run_pass(aggregation, error));
        }
        Grouping *grouping = &aggregation->groupings[aggregation->current];
        size_t count = count_next_groups(aggregation, grouping);
        if (count == 0) continue;
        TRY(batch_buffer_reserve(&aggregation->output, count, error));
        TRY(write_groups(aggregation, grouping, count, error));
        aggregation->done += count;
        *out = batch_buffer_rows(&aggregation->output, count);
        return true;
    }
}

const OperatorOps aggregate_operator = {sizeof(Aggregation), aggregate_open, aggregate_next};
