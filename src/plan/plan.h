/* plan/plan.h: the tree of operations that the binder makes, the optimizer rewrites and the executor runs.
 *
 * A node has one parent and is changed in place. Its expressions name its inputs' columns and, until the optimizer
 * has decorrelated it, those of the queries around it. Nodes that keep rows as they are also keep their order. */
#pragma once

#include "plan/expr_walk.h"

typedef enum PlanKind {
    PLAN_SCAN,        /* a table's `columns`. After the cut, only for sources that have no dialect */
    PLAN_REMOTE,      /* what a source answers to a statement */
    PLAN_VALUES,      /* `rows`; one row of no columns is a SELECT without FROM */
    PLAN_FILTER,      /* the rows for which `condition` is true */
    PLAN_PROJECT,     /* `assignments`, and nothing else */
    PLAN_JOIN,        /* see JoinKind */
    PLAN_AGGREGATE,   /* `groups`, then the aggregates in `assignments`. DISTINCT is one with no aggregates */
    PLAN_WINDOW,      /* the input's columns, then `assignments` over one window: `partition`, `order` and `frame` */
    PLAN_SORT,        /* by `order` */
    PLAN_LIMIT,       /* `count` and `offset`; WITH TIES if it has an `order`, by which its input is sorted */
    PLAN_DISTINCT_ON, /* the first row, in input order, for each value of `partition` */
    PLAN_UNION_ALL,   /* of two or more inputs. UNION is a PLAN_AGGREGATE above it */
    PLAN_INTERSECT,   /* of two inputs */
    PLAN_EXCEPT,      /* of two inputs */
    PLAN_EXPAND,      /* each input row, once for each row of the table functions in `assignments`. These run in step,
                       * the shorter padded with NULL. A function in FROM expands one row of no columns */
    PLAN_WITH,        /* inputs[1], in which PLAN_CTE_SCANs read inputs[0]: once, and only as far as they need */
    PLAN_CTE_SCAN,    /* the rows of a PLAN_WITH above it, or the last round of a PLAN_RECURSIVE above it */
    PLAN_RECURSIVE,   /* inputs[0], then inputs[1] again and again until it gives no row */
    PLAN_CUSTOM,      /* what a callback makes of its inputs' `branches`; see plan/custom.h */
} PlanKind;

typedef enum JoinKind {
    JOIN_INNER,
    JOIN_LEFT, /* a right join is this with its inputs swapped */
    JOIN_FULL,
    JOIN_SEMI, /* the left rows that have a match */
    JOIN_ANTI, /* the left rows that have none */
    JOIN_MARK, /* each left row, and `mark`: `test` ORed over its matches, so possibly NULL. No test means TRUE */
} JoinKind;

/* `expr` may be `column` itself, which passes it through. */
typedef struct Assignment {
    const Column *column;
    const Expr *expr;
} Assignment;

typedef struct SortKey {
    const Expr *expr;
    SortDirection direction;
} SortKey;

typedef enum FrameUnit { FRAME_RANGE, FRAME_ROWS, FRAME_GROUPS } FrameUnit;

typedef enum FrameEdge {
    FRAME_UNBOUNDED_PRECEDING,
    FRAME_PRECEDING,
    FRAME_CURRENT_ROW,
    FRAME_FOLLOWING,
    FRAME_UNBOUNDED_FOLLOWING,
} FrameEdge;

typedef enum FrameExclusion { EXCLUDE_NOTHING, EXCLUDE_CURRENT_ROW, EXCLUDE_GROUP, EXCLUDE_TIES } FrameExclusion;

/* An offset is a bigint, except in RANGE over numeric (numeric), floats (float8) and dates and times (interval).
 * It has one value throughout a partition, and is evaluated on the partition's first row. */
typedef struct Frame {
    FrameUnit unit;
    FrameEdge start, end;
    const Expr *start_offset, *end_offset;
    FrameExclusion exclusion;
} Frame;

typedef enum Materialization { MATERIALIZE_IF_SHARED, MATERIALIZE_ALWAYS, MATERIALIZE_NEVER } Materialization;

/* Ties a PLAN_WITH or a PLAN_RECURSIVE to its scans, by its address. */
typedef struct Cte {
    const char *name;
    Materialization materialization;
} Cte;

/* TABLESAMPLE. */
typedef struct Sample {
    bool by_block;       /* SYSTEM rather than BERNOULLI */
    const Expr *percent; /* real */
    const Expr *seed;    /* float8; NULL unless REPEATABLE */
} Sample;

typedef enum LockStrength { LOCK_NONE, LOCK_KEY_SHARE, LOCK_SHARE, LOCK_NO_KEY_UPDATE, LOCK_UPDATE } LockStrength;
typedef enum LockWait { LOCK_WAIT, LOCK_SKIP, LOCK_NOWAIT } LockWait;

/* FOR UPDATE and its relatives. */
typedef struct RowLock {
    LockStrength strength;
    LockWait wait;
} RowLock;

/* A statement in a source's own SQL. */
typedef struct RemoteQuery {
    Source *source;
    const char *sql;
    List parameters; /* of Expr, which name no column: evaluated when the scan opens */
    List columns;    /* of Column, one for each that it selects */
    double rows;     /* an estimate; negative for none */
    bool has_filler; /* it selects one more, to be ignored */
    bool joins;      /* it reads several tables */
} RemoteQuery;

/* A join above a scan that reads its build side first, and then discards every row of the scan whose `targets` do not
 * equal the `keys` of a build row. The scan may leave those rows out, or any of them. */
typedef struct KeyFeed {
    const Plan *join;
    List keys;    /* of Expr: build-side halves of some of the join's keys (see join_split_keys), none matching NULL */
    List targets; /* of Expr over the scan's columns, one for each key */
    const struct KeyWorth {
        double domain;    /* among how many values the key and its target have theirs */
        double keys;      /* how many are expected */
        double most_keys; /* a longer list is expected to cost more than it saves */
    } * worth;            /* one for each key */
} KeyFeed;

struct Plan {
    PlanKind kind;
    List inputs; /* of Plan */
    /* Of Column: what it outputs, with no repeats. plan_refresh derives them for every kind that has inputs, except
     * set operations and PLAN_RECURSIVE. The optimizer's last step narrows them to what is read above. */
    List columns;

    const Expr *condition; /* FILTER, JOIN (TRUE for a cross join); SCAN: NULL, or a hint that the source may ignore */
    List assignments;      /* of Assignment: PROJECT, AGGREGATE, WINDOW, EXPAND */
    List groups;           /* of Assignment: AGGREGATE. With none, and no grouping sets, it gives exactly one row */
    List partition;        /* of Expr: WINDOW, DISTINCT_ON */
    List order;            /* of SortKey: SORT, WINDOW, LIMIT */
    List rows;             /* of List of Expr: VALUES */
    List branches;         /* of List of Column: for each input of a set operation or RECURSIVE, what feeds `columns` */
    bool keeps_duplicates; /* INTERSECT ALL, EXCEPT ALL, a RECURSIVE with UNION ALL */
    bool is_split;         /* AGGREGATE: it combines partial aggregates, so there is no more to gain by splitting it */
    const Cte *cte;        /* WITH, CTE_SCAN, RECURSIVE */
    /* One more output. JOIN_MARK: the boolean. EXPAND: WITH ORDINALITY's bigint, or NULL. AGGREGATE with grouping
     * sets: the int4 index of the row's set, from which GROUPING() is computed. */
    const Column *mark;

    union {
        struct {
            const Table *table;
            const char *alias;
            const Sample *sample; /* NULL for the whole table */
            RowLock lock;
            const struct PartitionScan *partitions; /* plan/partitioning.h; set by the optimizer */
            const struct FileSieve *sieve;          /* source/file_sieve.h; may be NULL */
        } scan;
        struct {
            RemoteQuery query;
            Plan *fragment;                  /* what the query was written from */
            const struct RemoteDraft *draft; /* lets dialect/key_list.h write it again; may be NULL */
            List slices; /* of RemoteQuery: none, or some that together give the same rows, sooner if run at once */
            const struct RemoteStatement *statement; /* dialect/select.h: for writing it again with more filters */
        } remote;
        struct {
            JoinKind kind;
            bool is_lateral;  /* the right input may name the left's columns; gone after decorrelation */
            bool builds_left; /* hold the left input in memory, not the right: it is expected to be smaller */
            const Expr *test; /* JOIN_MARK */
            /* Unless 0, the build side comes in the order of the PLAN_SORT above. The join may then leave out the rest
             * of that side, once all the earlier rows are joined and the sort has been given so many. */
            int64_t enough_rows;
        } join;
        /* Of Bitset, over positions in `groups`; empty for plain grouping. A group outside a row's set is NULL, so with
         * sets no group passes its column through. An empty set gives a row even for no input. */
        List grouping_sets;
        const struct CustomNode *custom;
        Frame frame;
        struct {
            const Expr *count, *offset; /* bigints that name no input column; NULL, or a NULL value, for none */
        } limit;
        struct {
            const Expr *count, *offset; /* those of the LIMIT above, when only the first rows are needed */
        } top;                          /* SORT */
        List cte_columns;               /* CTE_SCAN: for each of `columns`, the one of the CTE's that it reads */
    };

    List key_feeds; /* of KeyFeed: SCAN, REMOTE */

    /* What is remembered of the node and all below it, so that a deep plan is not walked again from every level. */
    struct PlanContents {
        Source *source; /* of one of its tables */
        bool is_known, is_mixed, has_aggregate;
    } contents;            /* see optimizer/contents.h; plan_refresh forgets it */
    unsigned closed_facts; /* see optimizer/decorrelate/closed.c */

    /* See optimizer/estimate.h. */
    double estimated_rows, startup_cost, total_cost;
    const Source *home;                       /* the source that is expected to run all of it; NULL if Weir is */
    const struct JoinEstimate *join_estimate; /* JOIN */

    List local_reasons; /* of char: why this was not sent to a source, for EXPLAIN */
};

/* One column of a statement's result. */
typedef struct Output {
    const char *name;
    const Column *column; /* one of the root's; two outputs may share it */
    Type type;
    uint32_t table_oid; /* where it is a table's or view's column unchanged; else 0 */
    int table_position; /* from 1 */
    bool not_null;      /* false unless that is proven */
} Output;

typedef struct Query {
    Plan *plan;
    List outputs; /* of Output */
} Query;

static inline Plan *plan_input(const Plan *plan, size_t index) { return plan->inputs.items[index]; }
static inline Plan **plan_slot(Plan *plan, size_t index) { return (Plan **)&plan->inputs.items[index]; }

static inline void plan_swap_inputs(Plan *plan) {
    Plan *first = plan_input(plan, 0);
    *plan_slot(plan, 0) = plan_input(plan, 1);
    *plan_slot(plan, 1) = first;
}

/* Whether a row of this input that matches nothing has no effect on the join's result. */
static inline bool join_filters_input(const Plan *join, size_t side) {
    JoinKind kind = join->join.kind;
    return side == 0 ? kind == JOIN_INNER || kind == JOIN_SEMI : kind != JOIN_FULL;
}

MUST_CHECK const Assignment *assignment_make(Builder *builder, const Column *column, const Expr *expr);
MUST_CHECK const SortKey *sort_key_make(Builder *builder, const Expr *expr, SortDirection direction);

/* Appends `expr` under a new column, which it returns. */
MUST_CHECK const Column *assignments_add(Builder *builder, List *assignments, const char *name, const Expr *expr);

/* Appends an assignment that passes each column through. */
MUST_CHECK bool assignments_pass(Builder *builder, List *assignments, List columns);

/* Adds each column that is not passed through, as its expression. */
MUST_CHECK bool assignments_substitution(Builder *builder, List assignments, Substitution *out);

static inline bool assignment_passes(const Assignment *assignment) {
    return assignment->expr->kind == EXPR_COLUMN && assignment->expr->column == assignment->column;
}

/* A node for the caller to fill in and then give to plan_refresh. */
MUST_CHECK Plan *plan_make(Builder *builder, PlanKind kind);
MUST_CHECK Plan *plan_above(Builder *builder, PlanKind kind, Plan *input);

/* Derives one node's `columns` after a change, and returns the node. */
MUST_CHECK Plan *plan_refresh(Builder *builder, Plan *plan);

/* These are ready to use, and take over the lists that they are given. */
MUST_CHECK Plan *plan_scan(Builder *builder, const Table *table, const char *alias); /* of every column, in order */
MUST_CHECK Plan *plan_one_row(Builder *builder);
MUST_CHECK Plan *plan_no_rows(Builder *builder, List columns);
MUST_CHECK Plan *plan_filter(Builder *builder, Plan *input, const Expr *condition); /* `input` itself for TRUE */
MUST_CHECK Plan *plan_filter_all(Builder *builder, Plan *input, List conditions);
MUST_CHECK Plan *plan_project(Builder *builder, Plan *input, List assignments);
MUST_CHECK Plan *plan_extend(Builder *builder, Plan *input, List assignments); /* keeps the input's columns too */
MUST_CHECK Plan *plan_join(Builder *builder, JoinKind kind, Plan *left, Plan *right, const Expr *condition);
MUST_CHECK Plan *plan_aggregate(Builder *builder, Plan *input, List groups, List aggregates);
MUST_CHECK Plan *plan_distinct(Builder *builder, Plan *input, List columns);
MUST_CHECK Plan *plan_sort(Builder *builder, Plan *input, List order);
MUST_CHECK Plan *plan_limit(Builder *builder, Plan *input, const Expr *count, const Expr *offset); /* NULL for none */

/* Reads these columns of a CTE as new ones. */
MUST_CHECK Plan *plan_cte_scan(Builder *builder, const Cte *cte, List cte_columns);
MUST_CHECK Plan *plan_with(Builder *builder, const Cte *cte, Plan *definition, Plan *body);
