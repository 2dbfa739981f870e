/* exec/set_operation.c: UNION ALL, INTERSECT and EXCEPT. The last two count the right input, then stream the left. */
#include "exec/crew.h"
#include "exec/head_start.h"
#include "exec/overflow.h"
#include "exec/twin.h"

typedef struct Union {
    Projection *branches;
    size_t current; /* the first that has not ended */
    size_t turn;
} Union;

static bool union_open(Operator *op, Error *error) {
    Union *all = op->state;
    TRY(all->branches = arena_array(&op->arena, op->input_count, sizeof(Projection), error));
    for (size_t i = 0; i < op->input_count; i++) TRY(projection_of_branch(op, i, &all->branches[i], error));
    return head_start_inputs(op, 0, error);
}

/* A source stalls while nobody reads its rows. So where there are many, and the aggregate that they go to cannot tell
 * their order, the branches that have been started are read in turn. */
static size_t choose_branch(Operator *op) {
    Union *all = op->state;
    size_t window = MIN(op->input_count - all->current, environment_lanes(operator_context(op)->environment));
    if (window == 1 || op->statistics.rows < CREW_LEAST_ROWS) return all->current;
    size_t chosen = all->current + all->turn++ % window;
    return head_start_was_given(op->inputs[chosen]) && twins_aggregate_above(op) != NULL ? chosen : all->current;
}

static bool union_next(Operator *op, Batch *out, Error *error) {
    Union *all = op->state;
    while (all->current < op->input_count) {
        size_t chosen = choose_branch(op);
        TRY(projection_pull(&all->branches[chosen], op->inputs[chosen], out, error));
        if (out->row_count > 0) break;
        if (chosen == all->current && ++all->current < op->input_count)
            TRY(head_start_following(op, all->current, error));
    }
    return true;
}

static void union_rewind(Operator *op) { ((Union *)op->state)->current = 0; }

const OperatorOps union_operator = {sizeof(Union), union_open, union_next, union_rewind};

typedef struct SetOperation {
    Projection branches[2];
    Overflow *overflow;
    KeyTable *table; /* each row starts with how many of the right input's are still unmatched */
    RowId *ids;
    RowIndex *known, *kept;
} SetOperation;

static uint64_t *unmatched(const SetOperation *set, RowId id) {
    return (uint64_t *)row_store_row(set->table->store, id);
}

/* The next rows of an input. Those whose key is not in a full table are left for a later pass. */
static bool pull_rows(Operator *op, size_t input, Batch *out, Error *error) {
    SetOperation *set = op->state;
    overflow_note_size(set->overflow, key_table_size(set->table));
    do {
        TRY(overflow_pull(set->overflow, input, &set->branches[input], op->inputs[input], out, error));
        if (out->row_count == 0 || !set->overflow->is_full) break;
        TRY(overflow_sift(set->overflow, input, set->table, out->columns, out, set->ids, set->known, error));
    } while (out->row_count == 0);
    return true;
}

static bool count_right_rows(Operator *op, Error *error) {
    SetOperation *set = op->state;
    const Projection *right = &set->branches[1];
    TRY(set->table =
            key_table_create(right->vectors, right->items.count, sizeof(uint64_t), &set->overflow->pass, error));
    Batch batch;
    do {
        Selection added;
        TRY(pull_rows(op, 1, &batch, error));
        TRY(key_table_insert(set->table, batch.columns, selection_of(&batch), set->ids, set->kept, &added, error));
        SELECTION_EACH (row, selection_of(&batch)) ++*unmatched(set, set->ids[row]);
    } while (batch.row_count > 0);
    return true;
}

static bool set_open(Operator *op, Error *error) {
    SetOperation *set = op->state;
    TRY(projection_of_branch(op, 0, &set->branches[0], error) && projection_of_branch(op, 1, &set->branches[1], error));
    TRY(set->overflow = overflow_create(op, &op->arena, error));
    TRY(set->ids = operator_batch_array(op, sizeof(RowId), error));
    TRY(set->known = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(set->kept = operator_batch_array(op, sizeof(RowIndex), error));
    return head_start_inputs(op, 1, error) && count_right_rows(op, error);
}

static void match_rows(SetOperation *set, const Plan *plan, Batch *batch) {
    size_t count = 0;
    key_table_find(set->table, batch->columns, selection_of(batch), set->ids);
    SELECTION_EACH (row, selection_of(batch)) {
        uint64_t *left = set->ids[row] == NO_ROW ? NULL : unmatched(set, set->ids[row]);
        bool matches = left != NULL && *left > 0;
        if (matches) *left = plan->keeps_duplicates ? *left - 1 : 0;
        if (matches == (plan->kind == PLAN_INTERSECT)) set->kept[count++] = (RowIndex)row;
    }
    batch_select(batch, (Selection){set->kept, count});
}

static bool set_next(Operator *op, Batch *out, Error *error) {
    SetOperation *set = op->state;
    for (bool found = true; found && out->row_count == 0;) {
        if (op->plan->kind == PLAN_EXCEPT || set->table->store->count > 0) TRY(pull_rows(op, 0, out, error));
        if (out->row_count == 0) {
            TRY(overflow_advance(set->overflow, &found, error) && (!found || count_right_rows(op, error)));
        } else if (op->plan->kind == PLAN_EXCEPT && !op->plan->keeps_duplicates) {
            TRY(key_table_keep_new(set->table, out->columns, out, set->kept, error));
        } else {
            match_rows(set, op->plan, out);
        }
    }
    return true;
}

const OperatorOps set_operator = {sizeof(SetOperation), set_open, set_next};
