/* optimizer/joins/graph.h: a tree of inner joins, taken apart so that it can be put together in another order. */
#pragma once

#include "optimizer/optimizer.h"
#include "optimizer/properties.h"

/* Two of a class's members that a part has, by their places in the class. */
typedef struct ClassMembers {
    size_t class;
    size_t first;
    size_t largest; /* the first in the largest table, which is where the columns of a foreign key are together */
} ClassMembers;

/* Some tables, already joined. */
typedef struct JoinPart {
    Plan *plan;
    Bitset columns;
    const Source *source;  /* of all of them, or NULL */
    Bitset classes, terms; /* the graph's that name it, by their places */
    List members;          /* of ClassMembers: for each of `classes`, in order */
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

static inline uint32_t class_member_id(const Expr *member) { return expr_without_relabel(member)->column->id; }

/* ---- part.c ---- */

/* Notes which of the graph's classes and terms name a part, once those are final. */
MUST_CHECK bool graph_link(const JoinGraph *graph, JoinPart *part);

/* Whether a condition names both, perhaps among others. */
bool graph_connects(const JoinPart *a, const JoinPart *b);

/* Their join, on every condition that needs both and no other part. It has its rows estimated, but not its costs. */
MUST_CHECK Plan *graph_try_join(const JoinGraph *graph, Builder *builder, const JoinPart *a, const JoinPart *b);

/* The same as a part, which can be joined further. */
MUST_CHECK JoinPart *graph_join(const JoinGraph *graph, Builder *builder, const JoinPart *a, const JoinPart *b);

/* ---- The searches ---- */

/* exhaustive.c: the cheapest order. Leaves `*out` NULL if there are too many to try. */
MUST_CHECK bool graph_search_exhaustively(const JoinGraph *graph, Plan **out);

/* greedy.c: a good order, for any number of parts. */
MUST_CHECK Plan *graph_search_greedily(const JoinGraph *graph);
