/* exec/aggregate_input.c: brings an aggregation's rows to their groups' states. */
#include "exec/aggregate.h"
#include "exec/crew.h"

enum { CACHED_GROUPS = 4096 };

/* Gives each row the id of its group by grouping->keys, making those that are new. */
static bool find_groups(Aggregation *aggregation, Grouping *grouping, Selection rows, Error *error) {
    size_t known = grouping->groups->store->count, size = aggregation->states_size;
    Selection added;
    TRY(key_table_insert(grouping->groups, grouping->keys, rows, aggregation->ids, aggregation->added, &added, error));
    if (added.count == 0) return true;
    char *states = arena_array(aggregation->states, added.count, size, error);
    TRY(states);
    for (size_t i = 0; i < added.count; i++) grouping_group(grouping, known + i)->states = states + i * size;
    return true;
}

static bool start_arguments(Aggregation *aggregation, const Aggregate *aggregate, Arguments *out, Error *error) {
    Operator *op = aggregation->op;
    Arena *arena = &aggregation->overflow->pass;
    const AggregateClauses *clauses = &aggregate->call.expr->aggregate;
    if (clauses->is_distinct)
        TRY(out->unseen = uniques_create(op, aggregate->tagged, 1 + clauses->argument_count, arena, error));
    if (aggregate->order.count == 0) return true;
    out->aside = sorted_rows_create(op, aggregate->tagged, 1 + aggregate->input_count, aggregate->order, arena, error);
    return out->aside != NULL;
}

bool aggregation_start_pass(Aggregation *aggregation, Error *error) {
    Arena *arena = &aggregation->overflow->pass;
    size_t extra = aggregation->puts_aside ? sizeof(Group) : offsetof(Group, aside_bytes);
    arena_free(aggregation->states);
    for (size_t set = 0; set < aggregation->grouping_count; set++) {
        Grouping *grouping = &aggregation->groupings[set];
        TRY(grouping->groups = key_table_create(grouping->keys, grouping->key_count, extra, arena, error));
        TRY(grouping->arguments = arena_array(arena, aggregation->aggregate_count, sizeof(Arguments), error));
        for (size_t i = 0; i < aggregation->aggregate_count; i++)
            TRY(start_arguments(aggregation, &aggregation->aggregates[i], &grouping->arguments[i], error));
        /* Without keys there is one group, even for no input, and the first pass has all its rows. */
        if (grouping->key_count == 0 && !aggregation->overflow->is_reading)
            TRY(find_groups(aggregation, grouping, selection_first(1), error));
    }
    return true;
}

/* ---- Arguments ---- */

static void locate_states(Aggregation *aggregation, const Grouping *grouping, Selection rows) {
    const RowStore store = *grouping->groups->store;
    const RowId *ids = aggregation->ids;
    char **groups = aggregation->row_groups;
    SELECTION_EACH (row, rows) groups[row] = ((const Group *)row_store_row(&store, ids[row]))->states;
    if (store.count <= CACHED_GROUPS) return;
    SELECTION_EACH (row, rows) __builtin_prefetch(groups[row]);
}

/* For rows whose states have been located. */
static bool update_states(Aggregation *aggregation, Aggregate *aggregate, const Vector *args, Selection rows,
                          Error *error) {
    void **states = aggregation->row_states;
    char *const *groups = aggregation->row_groups;
    size_t offset = aggregate->state_offset;
    if (offset == 0) return aggregate_call_update(&aggregate->call, args, rows, (void *const *)groups, error);
    SELECTION_EACH (row, rows) states[row] = groups[row] + offset;
    return aggregate_call_update(&aggregate->call, args, rows, states, error);
}

/* For tagged rows that were held back. */
static bool update_by_tags(Aggregation *aggregation, const Grouping *grouping, Aggregate *aggregate,
                           const Batch *tagged, Error *error) {
    Selection rows = selection_of(tagged);
    SELECTION_EACH (row, rows) aggregation->ids[row] = (RowId)tagged->columns[0].ints[row];
    locate_states(aggregation, grouping, rows);
    arena_reset(aggregation->results);
    return update_states(aggregation, aggregate, tagged->columns + 1, rows, error);
}

static bool put_aside(const Grouping *grouping, SortedRows *aside, const Batch *tagged, Error *error) {
    const int64_t *ids = tagged->columns[0].ints;
    for (size_t i = 1; i < tagged->column_count; i++) {
        const Vector *input = &tagged->columns[i];
        SELECTION_EACH (row, selection_of(tagged)) {
            size_t length = input->storage == STORAGE_TEXT && !input->nulls[row] ? input->texts[row].length : 0;
            grouping_group(grouping, (size_t)ids[row])->aside_bytes += sizeof(Value) + length;
        }
    }
    return sorted_rows_add(aside, tagged->columns, selection_of(tagged), error);
}

static bool add_arguments(Aggregation *aggregation, Grouping *grouping, size_t index, const Batch *batch,
                          Error *error) {
    Aggregate *aggregate = &aggregation->aggregates[index];
    const Arguments *arguments = &grouping->arguments[index];
    Batch tagged = {aggregate->tagged, 1 + aggregate->input_count, batch->rows, batch->row_count};
    if (aggregate->filter != SIZE_MAX) {
        const Vector *filter = &batch->columns[aggregate->filter];
        batch_select(&tagged, selection_where_true(selection_of(batch), filter, aggregation->passed));
    }
    for (size_t i = 0; i < aggregate->input_count; i++) tagged.columns[1 + i] = batch->columns[aggregate->inputs[i]];
    if (arguments->unseen != NULL || arguments->aside != NULL) {
        TRY(batch_buffer_reserve(&aggregation->tags, batch_extent(batch), error));
        tagged.columns[0] = aggregation->tags.vectors[0];
        SELECTION_EACH (row, selection_of(&tagged)) tagged.columns[0].ints[row] = aggregation->ids[row];
    }
    if (arguments->unseen != NULL) TRY(uniques_filter(arguments->unseen, &tagged, error));
    if (arguments->aside != NULL) return put_aside(grouping, arguments->aside, &tagged, error);
    return update_states(aggregation, aggregate, tagged.columns + 1, selection_of(&tagged), error);
}

static bool complete_arguments(Aggregation *aggregation, Grouping *grouping, size_t index, Error *error) {
    const Arguments *arguments = &grouping->arguments[index];
    while (arguments->unseen != NULL) {
        Batch tagged;
        TRY(uniques_next(arguments->unseen, &tagged, error));
        if (tagged.row_count == 0) break;
        TRY(arguments->aside != NULL
                ? put_aside(grouping, arguments->aside, &tagged, error)
                : update_by_tags(aggregation, grouping, &aggregation->aggregates[index], &tagged, error));
    }
    return arguments->aside == NULL || sorted_rows_finish(arguments->aside, error);
}

bool aggregation_complete(Aggregation *aggregation, Error *error) {
    for (size_t set = 0; set < aggregation->grouping_count; set++) {
        for (size_t i = 0; i < aggregation->aggregate_count; i++)
            TRY(complete_arguments(aggregation, &aggregation->groupings[set], i, error));
    }
    return true;
}

bool aggregation_catch_up(Aggregation *aggregation, Grouping *grouping, size_t index, size_t end, Error *error) {
    Arguments *arguments = &grouping->arguments[index];
    for (Batch *next = &arguments->next; arguments->aside != NULL;) {
        if (next->row_count == 0) TRY(sorted_rows_next(arguments->aside, next, error));
        Batch due = {next->columns, next->column_count, next->rows};
        while (due.row_count < next->row_count && (size_t)due.columns[0].ints[due.rows[due.row_count]] < end)
            due.row_count++;
        if (due.row_count == 0) break;
        batch_select(next, (Selection){next->rows + due.row_count, next->row_count - due.row_count});
        TRY(update_by_tags(aggregation, grouping, &aggregation->aggregates[index], &due, error));
        pager_trim(aggregation->late_states->pager);
    }
    return true;
}

/* ---- Rows ---- */

/* Narrows the rows to those whose group is in memory. */
static bool sift_rows(Aggregation *aggregation, size_t set, Batch *rows, Error *error) {
    const Grouping *grouping = &aggregation->groupings[set];
    size_t count = aggregation->input.items.count;
    if (aggregation->grouping_count > 1) {
        Value index = value_int((int64_t)set);
        TRY(batch_buffer_reserve(&aggregation->tags, batch_extent(rows), error));
        vector_fill(aggregation->tags.vectors, selection_of(rows), &index);
        bytes_copy(aggregation->carried, rows->columns, count * sizeof(Vector));
        aggregation->carried[count] = aggregation->tags.vectors[0];
        rows->columns = aggregation->carried;
        rows->column_count = count + 1;
    }
    return overflow_sift(aggregation->overflow, 0, grouping->groups, grouping->keys, rows, aggregation->ids,
                         aggregation->in_set, error);
}

static bool add_to_set(Aggregation *aggregation, size_t set, Batch rows, Error *error) {
    Grouping *grouping = &aggregation->groupings[set];
    for (size_t i = 0; i < grouping->key_count; i++) grouping->keys[i] = rows.columns[grouping->members[i]];
    if (grouping->key_count == 0) {
        memset(aggregation->ids, 0, batch_extent(&rows) * sizeof(RowId));
    } else if (aggregation->overflow->is_full) {
        TRY(sift_rows(aggregation, set, &rows, error));
    } else {
        TRY(find_groups(aggregation, grouping, selection_of(&rows), error));
    }
    locate_states(aggregation, grouping, selection_of(&rows));
    for (size_t i = 0; i < aggregation->aggregate_count && rows.row_count > 0; i++)
        TRY(add_arguments(aggregation, grouping, i, &rows, error));
    return true;
}

/* A row from the input is for every set, and one from an overflow for the set that it names. */
static bool add_rows(Aggregation *aggregation, const Batch *batch, Error *error) {
    size_t count = aggregation->input.items.count;
    arena_reset(aggregation->results);
    for (size_t set = 0; set < aggregation->grouping_count; set++) {
        Batch rows = *batch;
        if (batch->column_count > count) {
            batch_select(&rows, (Selection){aggregation->in_set, 0});
            SELECTION_EACH (row, selection_of(batch)) {
                aggregation->in_set[rows.row_count] = (RowIndex)row;
                rows.row_count += batch->columns[count].ints[row] == (int64_t)set;
            }
        }
        if (rows.row_count > 0) TRY(add_to_set(aggregation, set, rows, error));
    }
    return true;
}

static size_t groups_size(const Aggregation *aggregation) {
    size_t bytes = aggregation->states->size;
    for (size_t i = 0; i < aggregation->grouping_count; i++) bytes += key_table_size(aggregation->groupings[i].groups);
    return bytes;
}

/* Other threads' groups must be merged before any row is put aside, or a group could be in two passes. A twin claims
 * double, as its groups will be made again by that merge. */
static bool note_size(Aggregation *aggregation, Error *error) {
    Operator *op = aggregation->op;
    Overflow *overflow = aggregation->overflow;
    if (overflow->is_full) return true;
    if (op->crew != NULL && !claim_hold(&overflow->claim, groups_size(aggregation))) TRY(crew_dismiss(op->crew, error));
    overflow_note_size(overflow, groups_size(aggregation) * (op->original != NULL ? 2 : 1));
    return true;
}

bool aggregation_read(Aggregation *aggregation, Error *error) {
    for (;;) {
        Batch batch;
        TRY(overflow_pull(aggregation->overflow, 0, &aggregation->input, aggregation->op->inputs[0], &batch, error));
        if (batch.row_count == 0) return true;
        TRY(add_rows(aggregation, &batch, error) && note_size(aggregation, error));
    }
}

/* ---- Merging ---- */

/* A sum of floats depends on the order of its terms, and an answer should not change from run to run. */
bool aggregation_is_divisible(const Aggregation *aggregation) {
    for (size_t i = 0; i < aggregation->aggregate_count; i++) {
        const Aggregate *aggregate = &aggregation->aggregates[i];
        const Expr *expr = aggregate->call.expr;
        bool rounds = type_storage(expr->type.id) == STORAGE_FLOAT && !(expr->function->flags & FUNCTION_NEVER_FAILS);
        if (aggregate->call.ops->combine == NULL || aggregate->order.count > 0 || expr->aggregate.is_distinct || rounds)
            return false;
    }
    return !aggregation->overflow->is_full;
}

static bool merge_groups(Aggregation *aggregation, Grouping *grouping, const Grouping *part, Error *error) {
    const RowStore *store = part->groups->store;
    for (size_t done = 0; done < store->count; done += BATCH_CAPACITY) {
        Selection rows = selection_first(MIN(store->count - done, BATCH_CAPACITY));
        TRY(cancel_check(operator_cancel(aggregation->op), error));
        TRY(batch_buffer_reserve(&aggregation->output, rows.count, error));
        for (size_t i = 0; i < grouping->key_count; i++) {
            grouping->keys[i] = aggregation->output.vectors[grouping->members[i]];
            row_store_read(store, i, done, rows.count, &grouping->keys[i]);
        }
        TRY(find_groups(aggregation, grouping, rows, error));
        locate_states(aggregation, grouping, rows);
        arena_reset(aggregation->results);
        for (size_t i = 0; i < aggregation->aggregate_count; i++) {
            const AggregateCall *call = &aggregation->aggregates[i].call;
            size_t offset = aggregation->aggregates[i].state_offset;
            SELECTION_EACH (row, rows) {
                TRY(call->ops->combine(&call->call, aggregation->row_groups[row] + offset,
                                       grouping_group(part, done + row)->states + offset, error));
            }
        }
    }
    return true;
}

/* What a part had no room for. */
static bool add_leftovers(Aggregation *aggregation, Overflow *leftovers, Error *error) {
    for (bool found = true; found;) {
        Batch batch;
        TRY(overflow_read(leftovers, 0, &batch, error));
        TRY(batch.row_count > 0 ? add_rows(aggregation, &batch, error) && note_size(aggregation, error)
                                : overflow_advance(leftovers, &found, error));
    }
    return true;
}

bool aggregation_merge(Aggregation *aggregation, List parts, Error *error) {
    LIST_EACH (Aggregation, part, parts) {
        for (size_t set = 0; set < aggregation->grouping_count; set++)
            TRY(merge_groups(aggregation, &aggregation->groupings[set], &part->groupings[set], error));
        arena_free(part->states);
        arena_free(&part->overflow->pass);
        claim_release(&part->overflow->claim);
    }
    LIST_EACH (Aggregation, part, parts) TRY(add_leftovers(aggregation, part->overflow, error));
    return note_size(aggregation, error);
}
