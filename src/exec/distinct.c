/* exec/distinct.c: DISTINCT and DISTINCT ON: streams the first row of each key.
 *
 * DISTINCT ON keeps its input's order. So its rows are numbered, and those that are found late are sorted by that. */
#include "exec/sorted_rows.h"
#include "exec/uniques.h"

typedef struct Distinct {
    Projection input; /* the keys; with ON, then the plan's columns */
    size_t key_count;
    Uniques *firsts;
    bool has_read_all;

    /* For DISTINCT ON. */
    Vector *numbered; /* the projection's vectors, then the number */
    int64_t next_number;
    SortColumn by_number;
    SortedRows *late;
} Distinct;

static bool distinct_open(Operator *op, Error *error) {
    Distinct *distinct = op->state;
    Projection *input = &distinct->input;
    List columns = {0};
    *input = projection_over(op, 0);
    if (op->plan->kind == PLAN_DISTINCT_ON) {
        LIST_EACH (const Expr, key, op->plan->partition) TRY(projection_append(input, key, error));
        distinct->key_count = input->items.count;
        TRY(projection_append_columns(input, op->plan->columns, error));
    } else {
        TRY(projection_assign(input, op->plan->groups, &columns, error) && operator_produces(op, columns, error));
        distinct->key_count = input->items.count;
    }
    distinct->firsts = uniques_create(op, input->vectors, distinct->key_count, &op->arena, error);
    return distinct->firsts != NULL;
}

static bool number_rows(Operator *op, Batch *rows, Error *error) {
    Distinct *distinct = op->state;
    size_t count = rows->column_count;
    if (distinct->numbered == NULL) {
        TRY(distinct->numbered = arena_array(&op->arena, count + 1, sizeof(Vector), error));
        TRY(vector_init(&distinct->numbered[count], TYPE_INT8, BATCH_CAPACITY, &op->arena, error));
    }
    bytes_copy(distinct->numbered, rows->columns, count * sizeof(Vector));
    SELECTION_EACH (row, selection_of(rows)) distinct->numbered[count].ints[row] = distinct->next_number++;
    rows->columns = distinct->numbered;
    rows->column_count++;
    return true;
}

static bool sort_late_rows(Operator *op, Error *error) {
    Distinct *distinct = op->state;
    size_t count = distinct->input.items.count;
    distinct->by_number.column = count;
    TRY(distinct->late = sorted_rows_create(op, distinct->numbered, count + 1, (SortOrder){&distinct->by_number, 1},
                                            &op->arena, error));
    for (;;) {
        Batch rows;
        TRY(uniques_next(distinct->firsts, &rows, error));
        if (rows.row_count == 0) return sorted_rows_finish(distinct->late, error);
        TRY(sorted_rows_add(distinct->late, rows.columns, selection_of(&rows), error));
    }
}

static bool next_late_rows(Operator *op, Batch *out, Error *error) {
    Distinct *distinct = op->state;
    if (distinct->numbered == NULL) return uniques_next(distinct->firsts, out, error);
    return (distinct->late != NULL || sort_late_rows(op, error)) && sorted_rows_next(distinct->late, out, error);
}

static bool distinct_next(Operator *op, Batch *out, Error *error) {
    Distinct *distinct = op->state;
    bool has_on = op->plan->kind == PLAN_DISTINCT_ON;
    while (out->row_count == 0 && !distinct->has_read_all) {
        TRY(projection_pull(&distinct->input, op->inputs[0], out, error));
        distinct->has_read_all = out->row_count == 0;
        if (distinct->has_read_all) break;
        if (has_on && distinct->firsts->overflow->is_full) TRY(number_rows(op, out, error));
        TRY(uniques_filter(distinct->firsts, out, error));
    }
    if (distinct->has_read_all) TRY(next_late_rows(op, out, error));
    if (has_on && out->row_count > 0) out->columns += distinct->key_count;
    return true;
}

const OperatorOps distinct_operator = {sizeof(Distinct), distinct_open, distinct_next};
