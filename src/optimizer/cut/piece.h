/* optimizer/cut/piece.h: what the cut knows of one plan node.
 *
 * The cut works in two passes. From the bottom up it writes each node into its inputs' statement as far as that can be
 * done, and changes nothing. From the top down it then takes the highest statement that is worth sending. So a join
 * that multiplies rows is sent under an aggregate, and stays local without one. */
#pragma once

#include "dialect/select.h"
#include "optimizer/optimizer.h"

/* A source, while its statements are written. */
typedef struct Target {
    Source *source;
    Writer writer;
} Target;

typedef struct Piece {
    Plan *plan;
    List inputs;   /* of Piece */
    Bitset needed; /* the columns that are read above */

    /* The node's rows are those of `select`, extended by `pending` and then filtered by `recheck`. */
    Target *target;
    const Select *select; /* NULL if the node stays local */
    List pending;         /* of Assignment, over the statement's columns */
    List recheck;         /* of Expr */
    List pending_reasons; /* of char */
    size_t pending_depth; /* how many projections have been merged into `pending` */
    bool is_closed;       /* nothing above may join the statement */
    bool locks_rows;      /* so the statement must give rows of its one table */
    bool is_inflated;     /* its inputs together would ship far fewer rows */
    List open_ctes;       /* of Cte: those that it reads, and that are defined above it */

    double rows, shipped; /* what the statement returns; what the best cut at or below this node ships */
    bool reads_sql_source;
    List reasons; /* of char: why the node, or its recheck, is local */
} Piece;

/* A CTE that a source could hold. */
typedef struct RemoteCte {
    const Cte *cte;
    Target *target;
    const NamedQuery *query;
} RemoteCte;

typedef struct Cutter {
    Optimizer *optimizer;
    Builder *builder;
    List targets; /* of Target */
    List ctes;    /* of RemoteCte */
} Cutter;

MUST_CHECK Target *cutter_target(Cutter *cutter, Source *source);

/* NULL if the CTE is local. */
const RemoteCte *cutter_find_cte(const Cutter *cutter, const Cte *cte);

/* Whether the statement alone gives the node's rows. */
static inline bool piece_is_whole(const Piece *piece) {
    return piece->select != NULL && !piece->is_closed && piece->pending.count == 0;
}

/* Fills in the rest of a piece whose inputs are done. */
MUST_CHECK bool piece_write(Cutter *cutter, Piece *piece);

/* A filter that takes a scan's sample locally. */
MUST_CHECK const Expr *sample_condition(Builder *builder, const Sample *sample);
