/* eval/node.h: an expression as the evaluator runs it. Private to this folder.
 *
 * A node computes into the register that it was given, and its operands use only higher ones. So memory grows with
 * an expression's depth, not with its size, and a long chain of ORs stays in the cache. */
#pragma once

#include "eval/eval.h"
#include "eval/selection.h"

typedef struct Register {
    void *cells;
    bool *nulls;
    RowIndex *rows, *other_rows; /* room for the lists that its node narrows */
    size_t capacity;
} Register;

typedef struct Node Node;

/* `rows` is not empty. */
typedef bool NodeRun(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error);

struct Node {
    NodeRun *run;
    const Expr *expr;
    Node **args;
    Vector *operands; /* the args' latest values, for a node that needs them all at once */
    Register *home;
    uint8_t storage;
    bool is_fixed;
    union {
        size_t position;      /* a column's, in the batch */
        const Vector *bound;  /* a LET's column */
        struct Fixed *fixed;  /* eval.c */
        struct ValueSet *set; /* membership.c; NULL until first needed */
    };
    void *site;
};

struct Evaluator {
    EvalContext context;
    Arena *arena;
    Arena results; /* of the latest run */
    Node *root;
    const Vector *columns; /* of the batch in hand */
    size_t filled_count;   /* fixed values that have a vector of their own */
};

MUST_CHECK Node *node_compile(Evaluator *evaluator, const Expr *expr, List columns, Error *error);

/* Wraps a node that has one value, so that it runs once. */
MUST_CHECK Node *node_fix(Evaluator *evaluator, Node *node, Error *error);

/* The value of a node that node_fix made. It lasts as long as the evaluator. */
MUST_CHECK const Value *node_fixed_value(Evaluator *evaluator, Node *node, Error *error);

MUST_CHECK bool node_run(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error);

/* The rows at which a boolean is true, in `room`, which may be the list of `rows`. */
MUST_CHECK bool node_select(Evaluator *evaluator, Node *node, Selection rows, RowIndex *room, Selection *out,
                            Error *error);

MUST_CHECK bool register_grow(Evaluator *evaluator, Register *home, size_t extent, Error *error);

/* The node's register as a vector of its type, with none of `rows` NULL. */
MUST_CHECK static inline bool node_result(Evaluator *evaluator, Node *node, Selection rows, Vector *out, Error *error) {
    Register *home = node->home;
    size_t extent = selection_extent(rows);
    if (UNLIKELY(extent > home->capacity)) TRY(register_grow(evaluator, home, extent, error));
    memset(home->nulls + rows.rows[0], false, extent - rows.rows[0]);
    *out = (Vector){.data = home->cells, .nulls = home->nulls, .type = node->expr->type.id, .storage = node->storage};
    return true;
}

/* Applies the node's function to its operands. `room` is for the rows that have no NULL. */
MUST_CHECK bool node_apply(Evaluator *evaluator, Node *node, Selection rows, RowIndex *room, Vector *result,
                           Error *error);

/* eval.c */
NodeRun node_run_column, node_run_bound, node_run_call, node_run_relabel, node_run_let;

/* logic.c */
NodeRun node_run_junction, node_run_not, node_run_is_null, node_run_not_distinct, node_run_case, node_run_coalesce;

/* Folds one more term into an AND (`decisive` is 0) or an OR (1), and returns the rows still undecided, in `room`. */
Selection junction_fold(Vector *result, const Vector *term, int64_t decisive, Selection rows, RowIndex *room);

/* membership.c */
NodeRun node_run_in, node_run_quantified;
