/* optimizer/joins/graph.h: a tree of inner joins, taken apart so that it can be put together in another order. */
#pragma once

#include "optimizer/optimizer.h"

/* Some tables, already joined. */
typedef struct JoinPart {
    Plan *plan;
    Bitset columns;
    const Source *source; /* of all of them, or NULL */
} JoinPart;

typedef struct JoinGraph {
    Optimizer *optimizer;
    List parts;   /* of JoinPart */
    List classes; /* of List of Expr: columns that the conditions make all equal */
    List terms;   /* of JoinTerm: the other conditions */
} JoinGraph;

typedef struct JoinTerm {
    const Expr *expr;
    Bitset columns; /* of two parts or more */
} JoinTerm;

/* Whether a condition names both, perhaps among others. */
bool graph_connects(const JoinGraph *graph, const JoinPart *a, const JoinPart *b);

/* Their join, on every condition that needs both and no other part. It has its rows estimated, but not its costs. */
MUST_CHECK JoinPart *graph_join(const JoinGraph *graph, Builder *builder, const JoinPart *a, const JoinPart *b);

/* exhaustive.c: the cheapest order. Leaves `*out` NULL if there are too many to try. */
MUST_CHECK bool graph_search_exhaustively(const JoinGraph *graph, Plan **out);

/* greedy.c: a good order, in at most cubic time. */
MUST_CHECK Plan *graph_search_greedily(const JoinGraph *graph);
