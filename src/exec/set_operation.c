/* exec/set_operation.c: UNION ALL, INTERSECT and EXCEPT. The last two count the right input, then stream the left. */
#include "exec/head_start.h"
#include "exec/key_table.h"
#include "exec/projection.h"

static bool open_branch(Operator *op, size_t input, Projection *out, Error *error) {
    const List *columns = op->plan->branches.items[input];
    *out = projection_over(op, input);
    return projection_append_columns(out, *columns, error);
}

typedef struct Union {
    Projection *branches;
    size_t current;
} Union;

static bool union_open(Operator *op, Error *error) {
    Union *all = op->state;
    TRY(all->branches = arena_array(&op->arena, op->input_count, sizeof(Projection), error));
    for (size_t i = 0; i < op->input_count; i++) TRY(open_branch(op, i, &all->branches[i], error));
    return head_start_inputs(op, 0, error);
}

static bool union_next(Operator *op, Batch *out, Error *error) {
    for (Union *all = op->state; all->current < op->input_count; all->current++) {
        TRY(projection_pull(&all->branches[all->current], op->inputs[all->current], out, error));
        if (out->row_count > 0) break;
    }
    return true;
}

static void union_rewind(Operator *op) { ((Union *)op->state)->current = 0; }

const OperatorOps union_operator = {sizeof(Union), union_open, union_next, union_rewind};

typedef struct SetOperation {
    Projection left;
    KeyTable *table; /* each row starts with how many of the right input's are still unmatched */
    RowId *ids;
    RowIndex *kept;
} SetOperation;

static uint64_t *unmatched(const SetOperation *set, RowId id) {
    return (uint64_t *)row_store_row(set->table->store, id);
}

static bool set_open(Operator *op, Error *error) {
    SetOperation *set = op->state;
    Projection right;
    TRY(open_branch(op, 0, &set->left, error) && open_branch(op, 1, &right, error));
    TRY(set->table = key_table_create(right.vectors, right.items.count, sizeof(uint64_t), &op->arena, error));
    TRY(set->ids = operator_batch_array(op, sizeof(RowId), error));
    TRY(set->kept = operator_batch_array(op, sizeof(RowIndex), error));
    TRY(head_start_inputs(op, 1, error));
    Batch batch;
    do {
        Selection added;
        TRY(projection_pull(&right, op->inputs[1], &batch, error));
        TRY(key_table_insert(set->table, batch.columns, selection_of(&batch), set->ids, set->kept, &added, error));
        SELECTION_EACH (row, selection_of(&batch)) ++*unmatched(set, set->ids[row]);
    } while (batch.row_count > 0);
    return true;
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
    if (op->plan->kind == PLAN_INTERSECT && set->table->store->count == 0) return true;
    do {
        TRY(projection_pull(&set->left, op->inputs[0], out, error));
        if (out->row_count == 0) break;
        if (op->plan->kind == PLAN_EXCEPT && !op->plan->keeps_duplicates) {
            TRY(key_table_keep_new(set->table, out->columns, out, set->kept, error));
        } else {
            match_rows(set, op->plan, out);
        }
    } while (out->row_count == 0);
    operator_holds(op, key_table_size(set->table));
    return true;
}

const OperatorOps set_operator = {sizeof(SetOperation), set_open, set_next};
