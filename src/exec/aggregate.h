/* exec/aggregate.h: the state of GROUP BY and grouping sets. Private to this folder.
 *
 * Groups are found by hashing, and the input is read once however many sets there are. Once memory is full, the rows of
 * groups that are not in it wait for a later pass.
 *
 * An aggregate with DISTINCT first drops the arguments that its group has seen. One that needs an order, or whose state
 * grows with its input, puts its arguments aside. It gets them sorted, group by group, when its result is wanted. */
#pragma once

#include "exec/aggregate_call.h"
#include "exec/sorted_rows.h"
#include "exec/uniques.h"

typedef struct Aggregate {
    AggregateCall call;
    size_t state_offset;
    size_t filter;  /* in the projection; SIZE_MAX for none */
    size_t *inputs; /* in the projection: the arguments, then the other ORDER BY keys */
    Vector *tagged; /* the group's id, then the inputs */
    size_t input_count;
    SortOrder order; /* over `tagged`; without keys unless it puts its arguments aside */
} Aggregate;

/* What one aggregate has of one grouping set, besides the states. */
typedef struct Arguments {
    Uniques *unseen;   /* with DISTINCT */
    SortedRows *aside; /* with an order */
    Batch next;        /* of those, the ones that are read but not yet used */
} Arguments;

/* The start of a group's row. */
typedef struct Group {
    char *states;
    size_t aside_bytes; /* is there only if some aggregate puts arguments aside */
} Group;

/* The groups of one grouping set, in one pass. */
typedef struct Grouping {
    size_t *members; /* positions in the plan's groups */
    Vector *keys;
    size_t key_count;
    KeyTable *groups;
    Arguments *arguments; /* for each aggregate */
} Grouping;

typedef struct Aggregation {
    Operator *op;
    Projection input; /* the groups, then what the aggregates need */
    Aggregate *aggregates;
    size_t aggregate_count, states_size;
    bool puts_aside;
    Grouping *groupings;
    size_t grouping_count;
    Overflow *overflow; /* its rows have the projection's columns; with several sets, then the set's index */
    Arena *states, *results;
    Arena *late_states; /* what the states keep of the arguments that were put aside, for one batch of groups */

    /* For the batch in hand. */
    RowId *ids;
    char **row_groups; /* their states */
    void **row_states;
    RowIndex *in_set, *added, *passed, *present;
    Vector *carried; /* on its way to the overflow */
    BatchBuffer tags;

    BatchBuffer output; /* the groups, the aggregates, then the set's index */
    size_t current, done;
} Aggregation;

static inline Group *grouping_group(const Grouping *grouping, size_t id) {
    return (Group *)row_store_row(grouping->groups->store, id);
}

/* aggregate.c: makes the state, without reading a row. */
MUST_CHECK bool aggregation_prepare(Operator *op, Error *error);

/* aggregate_input.c */

/* Makes the tables for a pass. */
MUST_CHECK bool aggregation_start_pass(Aggregation *aggregation, Error *error);

/* Adds this pass's rows, for as long as there are any. */
MUST_CHECK bool aggregation_read(Aggregation *aggregation, Error *error);

/* After a pass's last row. */
MUST_CHECK bool aggregation_complete(Aggregation *aggregation, Error *error);

/* Gives an aggregate the arguments that it put aside for the groups before `end`. */
MUST_CHECK bool aggregation_catch_up(Aggregation *aggregation, Grouping *grouping, size_t index, size_t end,
                                     Error *error);

/* Whether parts of its input may be aggregated apart and then merged, with the same answer. */
bool aggregation_is_divisible(const Aggregation *aggregation);

/* Takes over the groups of a List of Aggregation for the same plan. */
MUST_CHECK bool aggregation_merge(Aggregation *aggregation, List parts, Error *error);
