/* exec/aggregate.c: GROUP BY and grouping sets, by hashing. The input is read once, however many sets there are.
 *
 * An aggregate with DISTINCT first drops the arguments that its group has seen. One that needs an order puts its
 * arguments aside, and gets them sorted after the input has ended. */
#include "base/memory.h"
#include "exec/aggregate_call.h"
#include "exec/key_table.h"
#include "exec/sorter.h"

typedef struct Aggregate {
    AggregateCall call;
    size_t state_offset;
    Evaluator *filter;
    Projection inputs; /* the arguments, then the other ORDER BY keys */
    SortOrder order;   /* over `tagged`; without keys if the rows need none */
    Vector *tagged;    /* the group's id, then the inputs */
    size_t tagged_count;
} Aggregate;

/* The groups of one grouping set. */
typedef struct Grouping {
    size_t *members; /* positions in the plan's groups */
    Vector *keys;
    KeyTable *groups; /* each row starts with a pointer to the group's states */
    KeyTable **seen;  /* for each aggregate, with DISTINCT */
    RowStore **aside; /* for each aggregate, with an order */
    RowId *ids;       /* the group of each row in hand */
} Grouping;

typedef struct Aggregation {
    Operator *op;
    Projection groups;
    Aggregate *aggregates;
    size_t aggregate_count, states_size;
    Grouping *groupings;
    size_t grouping_count;
    Arena *states, *results;

    /* For the batch in hand. */
    void **row_states;
    RowIndex *passed, *added, *present;
    RowId *ids;
    BatchBuffer tags;

    BatchBuffer output; /* the groups, the aggregates, then the set's index */
    size_t current, done;
} Aggregation;

static char **states_slot(const Grouping *grouping, size_t id) {
    return (char **)row_store_row(grouping->groups->store, id);
}

/* PostgreSQL finds DISTINCT values by sorting, which shows in aggregates such as array_agg. */
static bool plan_order(Aggregate *aggregate, Arena *arena, Error *error) {
    const Expr *expr = aggregate->call.expr;
    const AggregateClauses *clauses = &expr->aggregate;
    bool sorts_arguments = clauses->is_distinct && (expr->function->flags & FUNCTION_ORDER_MATTERS);
    SortOrder *order = &aggregate->order;
    order->count = clauses->order_count + (sorts_arguments ? clauses->argument_count : 0);
    TRY(order->keys = arena_array(arena, order->count, sizeof(SortColumn), error));
    for (size_t i = 0; i < order->count; i++) {
        size_t input = i - clauses->order_count;
        if (i < clauses->order_count) {
            order->keys[i].direction = clauses->directions[i];
            if (expr->function->flags & FUNCTION_ORDERED_SET) {
                input = clauses->argument_count - clauses->order_count + i;
            } else {
                TRY(projection_add(&aggregate->inputs, expr_arg(expr, clauses->argument_count + i), &input, error));
            }
        }
        order->keys[i].column = 1 + input;
    }
    return true;
}

static void tag_inputs(const Aggregation *aggregation, Aggregate *aggregate) {
    aggregate->tagged[0] = aggregation->tags.vectors[0];
    bytes_copy(aggregate->tagged + 1, aggregate->inputs.vectors, aggregate->inputs.items.count * sizeof(Vector));
}

static bool open_aggregate(Aggregation *aggregation, Aggregate *aggregate, const Expr *expr, Error *error) {
    Operator *op = aggregation->op;
    TRY(aggregate_call_open(&aggregate->call, op, expr, aggregation->present, error));
    aggregate->call.call.arena = aggregation->results;
    aggregate->call.call.state_arena = aggregation->states;
    aggregate->state_offset = aggregation->states_size;
    aggregation->states_size += aggregate_call_stride(&aggregate->call);
    aggregate->inputs = projection_over(op, 0);
    for (size_t i = 0; i < expr->aggregate.argument_count; i++) {
        TRY(projection_append(&aggregate->inputs, expr_arg(expr, i), error));
    }
    if (aggregate_filter(expr) != NULL) {
        TRY(aggregate->filter = operator_evaluator(op, aggregate_filter(expr), operator_input_columns(op, 0), error));
    }
    TRY(plan_order(aggregate, &op->arena, error));
    aggregate->tagged_count = 1 + aggregate->inputs.items.count;
    TRY(aggregate->tagged = arena_array(&op->arena, aggregate->tagged_count, sizeof(Vector), error));
    tag_inputs(aggregation, aggregate);
    return true;
}

/* Finds the group of each row, making those that are new. */
static bool find_groups(Aggregation *aggregation, Grouping *grouping, Selection rows, Error *error) {
    KeyTable *groups = grouping->groups;
    size_t known = groups->store->count;
    if (groups->key_count == 0 && known > 0) return true; /* its ids stay 0 */
    for (size_t i = 0; i < groups->key_count; i++)
        grouping->keys[i] = aggregation->groups.vectors[grouping->members[i]];
    Selection added;
    TRY(key_table_insert(groups, grouping->keys, rows, grouping->ids, aggregation->added, &added, error));
    if (added.count == 0) return true;
    char *states = arena_array(aggregation->states, added.count, aggregation->states_size, error);
    TRY(states);
    for (size_t i = 0; i < added.count; i++) *states_slot(grouping, known + i) = states + i * aggregation->states_size;
    return true;
}

/* `set` is NULL for all the groups. */
static bool open_grouping(Aggregation *aggregation, Grouping *grouping, const Bitset *set, Error *error) {
    Arena *arena = &aggregation->op->arena;
    size_t group_count = aggregation->groups.items.count, key_count = 0;
    TRY(grouping->members = arena_array(arena, group_count, sizeof(size_t), error));
    TRY(grouping->keys = arena_array(arena, group_count, sizeof(Vector), error));
    for (size_t i = 0; i < group_count; i++) {
        if (set != NULL && !bitset_has(*set, i)) continue;
        grouping->members[key_count] = i;
        grouping->keys[key_count++] = aggregation->groups.vectors[i];
    }
    TRY(grouping->groups = key_table_create(grouping->keys, key_count, sizeof(char *), arena, error));
    TRY(grouping->ids = arena_array(arena, BATCH_CAPACITY, sizeof(RowId), error));
    TRY(grouping->seen = arena_array(arena, aggregation->aggregate_count, sizeof(KeyTable *), error));
    TRY(grouping->aside = arena_array(arena, aggregation->aggregate_count, sizeof(RowStore *), error));
    for (size_t i = 0; i < aggregation->aggregate_count; i++) {
        const Aggregate *aggregate = &aggregation->aggregates[i];
        const AggregateClauses *clauses = &aggregate->call.expr->aggregate;
        if (clauses->is_distinct) {
            TRY(grouping->seen[i] = key_table_create(aggregate->tagged, 1 + clauses->argument_count, 0, arena, error));
        }
        if (aggregate->order.count > 0) {
            TRY(grouping->aside[i] = row_store_create(aggregate->tagged, aggregate->tagged_count, 0, arena, error));
        }
    }
    /* Without keys there is one group, even for no input. */
    return key_count > 0 || find_groups(aggregation, grouping, selection_first(1), error);
}

static bool update_states(Aggregation *aggregation, const Grouping *grouping, Aggregate *aggregate, const Vector *args,
                          Selection rows, Error *error) {
    void **states = aggregation->row_states;
    const RowId *ids = grouping->ids;
    const char *first_row = grouping->groups->store->rows;
    size_t width = grouping->groups->store->width, offset = aggregate->state_offset;
    SELECTION_EACH (row, rows) states[row] = *(char *const *)(first_row + ids[row] * width) + offset;
    return aggregate_call_update(&aggregate->call, args, rows, states, error);
}

static bool add_rows(Aggregation *aggregation, Grouping *grouping, size_t index, Selection rows, Error *error) {
    Aggregate *aggregate = &aggregation->aggregates[index];
    KeyTable *seen = grouping->seen[index];
    RowStore *aside = grouping->aside[index];
    if (seen != NULL || aside != NULL) {
        TRY(batch_buffer_reserve(&aggregation->tags, selection_extent(rows), error));
        tag_inputs(aggregation, aggregate);
        SELECTION_EACH (row, rows) aggregate->tagged[0].ints[row] = grouping->ids[row];
    }
    if (seen != NULL) {
        TRY(key_table_insert(seen, aggregate->tagged, rows, aggregation->ids, aggregation->added, &rows, error));
    }
    if (aside != NULL) return row_store_append(aside, aggregate->tagged, rows, error);
    return update_states(aggregation, grouping, aggregate, aggregate->inputs.vectors, rows, error);
}

static bool add_batch(Aggregation *aggregation, const Batch *batch, Error *error) {
    arena_reset(aggregation->results);
    TRY(projection_run(&aggregation->groups, batch, error));
    for (size_t i = 0; i < aggregation->grouping_count; i++) {
        TRY(find_groups(aggregation, &aggregation->groupings[i], selection_of(batch), error));
    }
    for (size_t index = 0; index < aggregation->aggregate_count; index++) {
        Aggregate *aggregate = &aggregation->aggregates[index];
        Batch passed = *batch;
        if (aggregate->filter != NULL) {
            passed.rows = aggregation->passed;
            TRY(evaluator_select(aggregate->filter, batch, aggregation->passed, &passed.row_count, error));
            if (passed.row_count == 0) continue;
        }
        TRY(projection_run(&aggregate->inputs, &passed, error));
        for (size_t i = 0; i < aggregation->grouping_count; i++) {
            TRY(add_rows(aggregation, &aggregation->groupings[i], index, selection_of(&passed), error));
        }
    }
    return true;
}

static bool add_sorted(Aggregation *aggregation, Grouping *grouping, size_t index, const RowId *sorted, Error *error) {
    Aggregate *aggregate = &aggregation->aggregates[index];
    const RowStore *aside = grouping->aside[index];
    BatchBuffer *args = &aggregate->call.args;
    for (size_t done = 0; done < aside->count; done += BATCH_CAPACITY) {
        Selection rows = selection_first(MIN(aside->count - done, BATCH_CAPACITY));
        const RowId *ids = sorted + done;
        TRY(cancel_check(operator_cancel(aggregation->op), error) && batch_buffer_reserve(args, rows.count, error));
        row_store_prefetch(aside, ids, rows.count);
        for (size_t i = 0; i < rows.count; i++) grouping->ids[i] = (RowId)row_store_get(aside, ids[i], 0).integer;
        for (size_t i = 0; i < args->count; i++) row_store_gather(aside, 1 + i, ids, rows, &args->vectors[i]);
        arena_reset(aggregation->results);
        TRY(update_states(aggregation, grouping, aggregate, args->vectors, rows, error));
    }
    return true;
}

/* Adds the rows that were put aside, and the grouping's size to `bytes`. */
static bool complete_grouping(Aggregation *aggregation, Grouping *grouping, size_t *bytes, Error *error) {
    *bytes += key_table_size(grouping->groups);
    for (size_t i = 0; i < aggregation->aggregate_count; i++) {
        RowStore *aside = grouping->aside[i];
        if (grouping->seen[i] != NULL) *bytes += key_table_size(grouping->seen[i]);
        if (aside == NULL) continue;
        *bytes += row_store_size(aside);
        RowId *sorted = sort_rows(aside, aggregation->aggregates[i].order, operator_cancel(aggregation->op), error);
        bool ok = sorted != NULL && add_sorted(aggregation, grouping, i, sorted, error);
        free(sorted);
        TRY(ok);
        row_store_clear(aside);
    }
    return true;
}

static bool read_input(Aggregation *aggregation, Error *error) {
    for (;;) {
        Batch batch;
        TRY(operator_next(aggregation->op->inputs[0], &batch, error));
        if (batch.row_count == 0) break;
        TRY(add_batch(aggregation, &batch, error));
    }
    size_t bytes = 0;
    for (size_t i = 0; i < aggregation->grouping_count; i++) {
        TRY(complete_grouping(aggregation, &aggregation->groupings[i], &bytes, error));
    }
    operator_holds(aggregation->op, bytes + aggregation->states->size);
    return true;
}

static bool allocate(Aggregation *aggregation, Error *error) {
    Operator *op = aggregation->op;
    TRY(aggregation->states = operator_scratch(op, error));
    TRY(aggregation->results = operator_scratch(op, error));
    TRY(aggregation->row_states = operator_batch_array(op, sizeof(void *), error));
    TRY(aggregation->passed = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->added = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->present = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(aggregation->ids = operator_batch_array(op, sizeof(RowId), error));
    TRY(aggregation->aggregates = arena_array(&op->arena, aggregation->aggregate_count, sizeof(Aggregate), error));
    TRY(aggregation->groupings = arena_array(&op->arena, aggregation->grouping_count, sizeof(Grouping), error));
    return batch_buffer_init_like(&aggregation->tags, &(Vector){.type = TYPE_INT8}, 1, &op->arena, error);
}

static bool aggregate_open(Operator *op, Error *error) {
    Aggregation *aggregation = op->state;
    const Plan *plan = op->plan;
    List columns = {0}, sets = plan->grouping_sets;
    *aggregation = (Aggregation){op, projection_over(op, 0), .aggregate_count = plan->assignments.count,
                                 .grouping_count = MAX(sets.count, 1)};
    TRY(allocate(aggregation, error) && projection_assign(&aggregation->groups, plan->groups, &columns, error));
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        TRY(open_aggregate(aggregation, &aggregation->aggregates[assignment_at], assignment->expr, error));
        TRY(list_push(&op->arena, &columns, assignment->column, error));
    }
    if (plan->mark != NULL) TRY(list_push(&op->arena, &columns, plan->mark, error));
    for (size_t i = 0; i < aggregation->grouping_count; i++) {
        TRY(open_grouping(aggregation, &aggregation->groupings[i], sets.count > 0 ? sets.items[i] : NULL, error));
    }
    return batch_buffer_init(&aggregation->output, columns, &op->arena, error) &&
           operator_produces(op, columns, error) && read_input(aggregation, error);
}

static bool write_groups(Aggregation *aggregation, const Grouping *grouping, size_t count, Error *error) {
    Vector *vectors = aggregation->output.vectors;
    size_t group_count = aggregation->groups.items.count;
    for (size_t i = 0; i < group_count; i++) memset(vectors[i].nulls, true, count);
    for (size_t i = 0; i < grouping->groups->key_count; i++) {
        row_store_read(grouping->groups->store, i, aggregation->done, count, &vectors[grouping->members[i]]);
    }
    for (size_t i = 0; i < aggregation->aggregate_count; i++) {
        Aggregate *aggregate = &aggregation->aggregates[i];
        for (size_t row = 0; row < count; row++) {
            Value value;
            void *state = *states_slot(grouping, aggregation->done + row) + aggregate->state_offset;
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
    for (; aggregation->current < aggregation->grouping_count; aggregation->current++, aggregation->done = 0) {
        const Grouping *grouping = &aggregation->groupings[aggregation->current];
        size_t count = MIN(grouping->groups->store->count - aggregation->done, BATCH_CAPACITY);
        if (count == 0) continue;
        arena_reset(aggregation->results);
        TRY(batch_buffer_reserve(&aggregation->output, count, error));
        TRY(write_groups(aggregation, grouping, count, error));
        aggregation->done += count;
        *out = batch_buffer_rows(&aggregation->output, count);
        break;
    }
    return true;
}

const OperatorOps aggregate_operator = {sizeof(Aggregation), aggregate_open, aggregate_next};
