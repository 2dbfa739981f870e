/* functions/function.h: what a function is. Operators, casts, aggregates, window and table functions are all rows of
 * this one shape, in tables that end with {0}:
 *
 *     {"abs", {TYPE_INT8}, TYPE_INT8, .batch = absolute},
 *     {"||", {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .batch = concat_strings},
 *     {"::", {TYPE_INT4}, TYPE_INT8, FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = function_relabel},
 *     {"make_interval", {TYPE_INT4, ...}, TYPE_INTERVAL, .row = ..., .parameters = "years=0,months=0,..."},
 *
 * Signatures are PostgreSQL's, so that its overload rules choose the same one. Without flags a function is strict
 * (NULL in, NULL out; it never sees that row) and immutable. */
#pragma once

#include "types/batch.h"

enum { FUNCTION_MAX_PARAMETERS = 8, FUNCTION_MAX_ARGUMENTS = 100 };

/* For a loop that takes its body as a constant argument. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef enum FunctionFlag {
    FUNCTION_TAKES_NULLS = 1 << 0,
    FUNCTION_STABLE = 1 << 1,      /* reads the Environment, but gives one answer throughout a statement */
    FUNCTION_VOLATILE = 1 << 2,    /* may give another answer at each call */
    FUNCTION_NEVER_FAILS = 1 << 3, /* so it may run on rows that the query would not have shown it */
    FUNCTION_VARIADIC = 1 << 4,    /* the last parameter repeats, once or more; each is an argument of its own */
    FUNCTION_EXPLICIT_CAST = 1 << 5,
    FUNCTION_ASSIGNMENT_CAST = 1 << 6,
    FUNCTION_IMPLICIT_CAST = 1 << 7,
    FUNCTION_ORDERED_SET = 1 << 8,   /* an aggregate WITHIN GROUP: its direct arguments, then the ordered ones */
    FUNCTION_ORDER_MATTERS = 1 << 9, /* an aggregate whose answer depends on the order of its rows */
} FunctionFlag;

typedef struct Function Function;

/* One call site, applied to some rows. */
typedef struct Call {
    const Function *function;
    const Vector *args; /* args[i].type is the argument's actual type */
    size_t arg_count;
    const RowIndex *rows; /* the positions to compute */
    size_t row_count;
    Type result_type;   /* resolved, with its modifier and shape */
    bool spreads_array; /* f(VARIADIC array): the last argument is an array of the repeated ones */
    Environment *environment;
    Arena *arena;       /* for results; lasts as long as the batch. A result may also point into an argument */
    Arena *state_arena; /* lasts as long as the aggregate's or table function's state */
    Arena *site_arena;  /* lasts as long as the call site */
    void **site;        /* starts as NULL: for a compiled pattern or the like, in site_arena */
    const SortDirection *directions; /* of an ordered-set aggregate's ordered arguments */
} Call;

#define CALL_EACH_ROW(row, call)                                      \
    for (size_t row##_at = 0, row##_end = (call)->row_count, row = 0; \
         row##_at < row##_end && (row = (call)->rows[row##_at], true); row##_at++)

/* A loop over call->rows, for whatever is cheap enough that a call for each row would show. Those rows of `result`
 * start as not NULL. */
typedef bool BatchFunction(const Call *call, Vector *result, Error *error);

/* The body of such a loop, for the rest. `result` starts as not NULL. */
typedef bool RowFunction(const Call *call, const Value *args, Value *result, Error *error);

/* A state starts zeroed, is aligned for any type and never moves. What it keeps, it copies to call->state_arena. */
typedef struct AggregateOps {
    size_t state_size;
    /* Adds each of call->rows to states[row]. */
    bool (*update)(const Call *call, void *const *states, Error *error);
    /* Leaves the state usable, as a window goes on updating it. The result may point into the state. Of the
     * arguments, only their types may be read. */
    bool (*finish)(const Call *call, void *state, Value *result, Error *error);
    /* Adds the rows of `later`, which is left unchanged. NULL only where the state grows with the input. */
    bool (*combine)(const Call *call, void *state, const void *later, Error *error);
} AggregateOps;

/* A function that returns a set. One with several columns yields records. A strict one yields nothing for a NULL. */
typedef struct TableOps {
    size_t state_size; /* zeroed for each new row of arguments, which stay valid until `done` */
    bool (*next)(const Call *call, const Value *args, void *state, Value *result, bool *done, Error *error);
} TableOps;

/* These need the partition's rows and peers, so the window operator computes them. */
typedef enum WindowFunction {
    WINDOW_NONE,
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG,
    WINDOW_LEAD,
    WINDOW_FIRST_VALUE,
    WINDOW_LAST_VALUE,
    WINDOW_NTH_VALUE,
} WindowFunction;

struct Function {
    const char *name; /* an operator's symbol; "::" for a cast; starts with "$" if only Weir itself calls it */
    TypeId args[FUNCTION_MAX_PARAMETERS + 1];
    TypeId result;
    unsigned flags;
    /* Exactly one of these five. */
    BatchFunction *batch;
    RowFunction *row;
    const AggregateOps *aggregate;
    const TableOps *table;
    WindowFunction window;

    const char *parameters;   /* optional: names, and defaults in text form: "target,path,create_if_missing=true" */
    const RecordShape *shape; /* optional: the result's column names. With one field, the result is no record */
    int variant;              /* tells apart rows that share their code */
    const struct Spellings *spellings; /* optional: dialect/spelling.h */
};

static inline bool function_is_strict(const Function *function) { return !(function->flags & FUNCTION_TAKES_NULLS); }

static inline bool function_is_cast(const Function *function) {
    return (function->flags & (FUNCTION_EXPLICIT_CAST | FUNCTION_ASSIGNMENT_CAST | FUNCTION_IMPLICIT_CAST)) != 0;
}

size_t function_parameter_count(const Function *function);

/* Whether it is written between or before its arguments. */
bool function_is_operator(const Function *function);

/* Runs a scalar function of either form on call->rows, from which a strict one's NULL rows are already gone. */
MUST_CHECK bool function_run(const Call *call, Vector *result, Error *error);

/* Runs a scalar function once, on values of the given types, NULLs included. `call` needs its
 * arg_count, but no args or rows, and its site may be NULL. */
MUST_CHECK bool function_run_once(const Call *call, const TypeId *types, const Value *args, Value *result,
                                  Error *error);

/* Gives its argument unchanged: the cast between two types that are stored alike. */
bool function_relabel(const Call *call, Vector *result, Error *error);
