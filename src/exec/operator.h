/* exec/operator.h: what every operator is, and what it may ask of the execution. Private to this folder.
 *
 * Operators pull batches from their inputs. One opens at its first pull and keeps all that it owns in its arena, which
 * is freed as soon as it ends. In the step of a recursive query it may run again, once for each round. */
#pragma once

#include "base/temp_file.h"
#include "exec/exec.h"
#include "exec/row_store.h"

typedef struct Operator Operator;

/* What an operator's rows depend on: the statement, and bit n for the work table of the recursion n levels deep. */
typedef uint64_t Dependencies;

/* What the text in one batch should stay under, so that whoever copies a batch need not check its size. */
enum { BATCH_BYTES = 4 << 20 };

#define DEPENDS_ON_STATEMENT ((Dependencies)1)
#define EVERYTHING_CHANGED UINT64_MAX

typedef struct OperatorOps {
    size_t state_size;
    /* Prepares the zeroed state. Calls operator_produces, unless its batches have exactly the plan's columns. */
    bool (*open)(Operator *op, Error *error);
    /* `out` starts without rows, and is left so at the end. Its rows last until the next call. */
    bool (*next)(Operator *op, Batch *out, Error *error);
    /* Optional: gets ready for another round, more cheaply than by opening again. Needed with a kept input. */
    void (*rewind)(Operator *op);
} OperatorOps;

struct Operator {
    const OperatorOps *ops;
    Execution *execution;
    const Plan *plan;
    Operator *parent; /* NULL at the root */
    Operator **inputs;
    size_t input_count;
    Operator *provider;    /* a CTE scan's WITH or RECURSIVE */
    size_t copied_columns; /* how many vectors a row fills on its longest way here */

    Dependencies dependencies;
    Dependencies work_table; /* a RECURSIVE's own bit */
    bool repeats;            /* it may run again after it ends */
    Operator *kept_input;    /* one whose rows it holds from round to round, until their own dependencies change */
    bool forgets;            /* it has spilled, and so cannot hold them after all */

    struct Crew *crew, *fed_crew; /* of which it is the aggregate, and the feeder */
    Operator *original;           /* if it is a twin */

    Arena arena;
    Pager *pager; /* made on first use, and freed with the arena */
    void *state;  /* NULL unless open */
    bool has_started, has_ended;
    size_t *picks; /* where the plan's columns are among those produced; NULL if they are the same */
    Vector *picked;
    size_t most_rows, most_rows_asked; /* in a batch, by its own choice and by its parent's; 0 for any number */
    Batch rest;                        /* what is left of one that was longer */
    NodeStatistics statistics;
};

struct Execution {
    Arena arena;
    ExecOptions options;
    const Query *query;
    Operator *root;
    List operators;            /* one for each plan node */
    struct SourceScope *scope; /* see execution_scope */
    size_t batch_rows;         /* the most in any batch: BATCH_CAPACITY, unless the plan is huge */
    size_t *output_positions;
    Vector *outputs;
};

/* Makes the operators for a whole plan. */
MUST_CHECK Operator *operator_tree(Execution *execution, const Plan *plan, Error *error);

/* Opened at the first call. */
MUST_CHECK struct SourceScope *execution_scope(Execution *execution, Error *error);

/* Otherwise done by the first operator_next. */
MUST_CHECK bool operator_open(Operator *op, Error *error);

/* Whether its rows stream up to a LIMIT, so that the later ones may never be asked for. */
bool operator_is_limited(const Operator *op);

/* The next rows, with the plan's columns; none at the end, and from then on. */
MUST_CHECK bool operator_next(Operator *op, Batch *out, Error *error);

/* For a crew: the same, past the crew and without the handling of the end. */
MUST_CHECK bool operator_produce(Operator *op, Batch *out, Error *error);

/* For an operator whose rows may repeat wide values: has this batch given out in parts if it is over BATCH_BYTES. */
void operator_pace(Operator *op, const Batch *batch);

/* The bytes of text in these rows, and how many such rows make a batch; 0 for any number. */
size_t vector_text_bytes(const Vector *vector, Selection rows);
size_t batch_rows_for(size_t bytes, size_t row_count);

/* No more rows are wanted. Its last batch is no longer valid. */
void operator_stop(Operator *op);

/* Back to the start. Whatever depends on something that changed is dropped. */
void operator_reset(Operator *op, Dependencies changed);

/* The rewind of an operator that remembers nothing between batches. */
void operator_rewind_nothing(Operator *op);

/* States that its batches hold these columns, from which the plan's are then picked. */
MUST_CHECK bool operator_produces(Operator *op, List columns, Error *error);

/* The position of each of `wanted` in `available`, which are Lists of Column. */
MUST_CHECK size_t *columns_locate(List wanted, List available, Arena *arena, Error *error);

/* The value of a LIMIT's or OFFSET's expression, which may be absent: NULL then. */
MUST_CHECK bool operator_constant(Operator *op, const Expr *expr, Value *out, Error *error);

/* An arena that is freed with the operator's. */
MUST_CHECK Arena *operator_scratch(Operator *op, Error *error);

/* For what it reads at random, and may not fit in memory: a scratch arena, and an empty store for rows like these.
 * Their memory comes from its pager. */
MUST_CHECK Arena *operator_paged_scratch(Operator *op, Error *error);
MUST_CHECK RowStore *operator_paged_store(Operator *op, const Vector *like, size_t column_count, Error *error);

/* Room for a batch's worth of items, not zeroed. */
MUST_CHECK void *batch_array(Arena *arena, size_t item_size, Error *error);

MUST_CHECK static inline void *operator_batch_array(Operator *op, size_t item_size, Error *error) {
    return batch_array(&op->arena, item_size, error);
}

/* A call site for an aggregate or table function, without its arguments, rows and arenas. */
MUST_CHECK bool operator_call_site(Operator *op, const Expr *expr, Call *out, Error *error);

static inline const EvalContext *operator_context(const Operator *op) { return &op->execution->options.context; }
static inline const Cancel *operator_cancel(const Operator *op) { return operator_context(op)->environment->cancel; }
static inline Budget *operator_budget(const Operator *op) { return operator_context(op)->environment->budget; }
static inline TempFile operator_temp_file(Operator *op) {
    return (TempFile){operator_budget(op), &op->statistics.spilled_bytes};
}
static inline List operator_input_columns(const Operator *op, size_t index) { return op->inputs[index]->plan->columns; }

MUST_CHECK static inline Evaluator *operator_evaluator(Operator *op, const Expr *expr, List columns, Error *error) {
    return evaluator_create(operator_context(op), expr, columns, &op->arena, error);
}

static inline void operator_holds(Operator *op, size_t bytes) {
    op->statistics.peak_bytes = MAX(op->statistics.peak_bytes, bytes);
}

extern const OperatorOps scan_operator, partitions_operator, values_operator, filter_operator, project_operator,
    join_operator, aggregate_operator, distinct_operator, window_operator, sort_operator, limit_operator,
    union_operator, set_operator, expand_operator, custom_operator, with_operator, cte_scan_operator, replay_operator,
    recursive_operator;
