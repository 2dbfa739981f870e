/* eval/logic.c: three-valued logic and conditionals. A term or branch runs only on the rows that still need it. */
#include "base/stack.h"
#include "eval/cell.h"
#include "eval/node.h"

/* One batch of an expression with this many terms takes long enough to need its own checks for cancellation. */
enum { TERMS_PER_CHECK = 256 };

static bool check_progress(const Evaluator *evaluator, size_t term, Error *error) {
    return term % TERMS_PER_CHECK != TERMS_PER_CHECK - 1 || cancel_check(evaluator->context.environment->cancel, error);
}

bool node_select(Evaluator *evaluator, Node *node, Selection rows, RowIndex *room, Selection *out, Error *error) {
    if (node->run == node_run_junction && node->expr->kind == EXPR_AND) {
        TRY(stack_check(error));
        for (size_t i = 0; i < node->expr->args.count && rows.count > 0; i++) {
            TRY(node_select(evaluator, node->args[i], rows, room, &rows, error));
        }
        *out = rows;
        return true;
    }
    Vector truth;
    TRY(node_run(evaluator, node, rows, &truth, error));
    *out = selection_where_true(rows, &truth, room);
    return true;
}

Selection junction_fold(Vector *result, const Vector *term, int64_t decisive, Selection rows, RowIndex *room) {
    Vector to = *result, from = *term;
    size_t undecided = 0;
    SELECTION_EACH (row, rows) {
        bool is_null = from.nulls[row];
        bool decides = !is_null & (from.ints[row] == decisive);
        to.ints[row] = decides == decisive;
        to.nulls[row] = (to.nulls[row] | is_null) & !decides;
        room[undecided] = (RowIndex)row;
        undecided += !decides;
    }
    return (Selection){room, undecided};
}

bool node_run_junction(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_result(evaluator, node, rows, out, error));
    for (size_t i = 0; i < node->expr->args.count && rows.count > 0; i++) {
        Vector term;
        TRY(check_progress(evaluator, i, error));
        TRY(node_run(evaluator, node->args[i], rows, &term, error));
        rows = junction_fold(out, &term, node->expr->kind == EXPR_OR, rows, node->home->rows);
    }
    return true;
}

bool node_run_not(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Vector operand;
    TRY(node_run(evaluator, node->args[0], rows, &operand, error));
    TRY(node_result(evaluator, node, rows, out, error));
    SELECTION_EACH (row, rows) {
        out->nulls[row] = operand.nulls[row];
        out->ints[row] = operand.ints[row] == 0;
    }
    return true;
}

bool node_run_is_null(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Vector operand;
    TRY(node_run(evaluator, node->args[0], rows, &operand, error));
    TRY(node_result(evaluator, node, rows, out, error));
    SELECTION_EACH (row, rows) out->ints[row] = operand.nulls[row];
    return true;
}

bool node_run_not_distinct(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Vector *left = &node->operands[0], *right = &node->operands[1];
    TRY(node_run(evaluator, node->args[0], rows, left, error));
    TRY(node_run(evaluator, node->args[1], rows, right, error));
    TRY(node_result(evaluator, node, rows, out, error));
    CellType type = cell_type(left->type);
    SELECTION_EACH (row, rows) {
        if (left->nulls[row] || right->nulls[row]) {
            out->ints[row] = left->nulls[row] == right->nulls[row];
        } else {
            out->ints[row] = cell_equal(type, vector_cell(left, row), vector_cell(right, row));
        }
    }
    return true;
}

static bool run_branch(Evaluator *evaluator, Node *branch, Selection rows, Vector *result, Error *error) {
    if (rows.count == 0) return true;
    Vector values;
    TRY(node_run(evaluator, branch, rows, &values, error));
    vector_copy(result, &values, rows);
    return true;
}

static Selection selection_except(Selection all, Selection part, RowIndex *room) {
    if (part.count == 0) return all;
    size_t kept = 0, passed = 0;
    SELECTION_EACH (row, all) {
        bool is_in_part = passed < part.count && part.rows[passed] == row;
        room[kept] = (RowIndex)row;
        kept += !is_in_part;
        passed += is_in_part;
    }
    return (Selection){room, kept};
}

bool node_run_case(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_result(evaluator, node, rows, out, error));
    size_t otherwise = node->expr->args.count - 1;
    for (size_t i = 0; i < otherwise && rows.count > 0; i += 2) {
        Selection chosen;
        TRY(check_progress(evaluator, i / 2, error));
        TRY(node_select(evaluator, node->args[i], rows, node->home->other_rows, &chosen, error));
        TRY(run_branch(evaluator, node->args[i + 1], chosen, out, error));
        rows = selection_except(rows, chosen, node->home->rows);
    }
    return run_branch(evaluator, node->args[otherwise], rows, out, error);
}

bool node_run_coalesce(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    TRY(node_result(evaluator, node, rows, out, error));
    RowIndex *room = node->home->rows;
    for (size_t i = 0; i < node->expr->args.count && rows.count > 0; i++) {
        TRY(run_branch(evaluator, node->args[i], rows, out, error));
        size_t missing = 0;
        SELECTION_EACH (row, rows) {
            room[missing] = (RowIndex)row;
            missing += out->nulls[row];
        }
        rows = (Selection){room, missing};
    }
    return true;
}
