/* engine/verify/probe.h: one test: some rows of edge values, sent as a derived table, and a query over them.
 *
 * These calls fail only if verifying cannot go on. What the dialect refuses to write is skipped. */
#pragma once

#include "dialect/expression.h"
#include "engine/verify/verify.h"

typedef struct Verifier {
    SourceSession *session;
    Source *source;
    Verification *result;
    Arena *result_arena;
    Table table;     /* has the source's traits, and a column for each argument */
    Builder builder; /* its arena is reset between calls */
    Writer writer;
    Error *error;
} Verifier;

enum { PROBE_MOST_COLUMNS = 8, PROBE_MOST_ROWS = 32 };

typedef struct Probe {
    Verifier *verifier;
    List columns;   /* of Column */
    bool is_stored; /* the dialect is told that they are a table's, not a subquery's */
    List scope;     /* of Binding */
    List rows;      /* of List of Expr: constants, one for each column */
    const Expr *expr;
    List used; /* of Entry: those that wrote the query, and not only its rows */
} Probe;

/* A query over the rows, which also selects each row's position unless it aggregates. */
typedef struct Question {
    const Sql *selected; /* of type `type`; NULL for none */
    Type type;
    const Sql *tail; /* what follows FROM; or NULL */
    bool aggregates;
} Question;

typedef struct Answer {
    size_t count;
    int64_t positions[PROBE_MOST_ROWS];
    Value values[PROBE_MOST_ROWS];
    const char *sql;
    const char *failure; /* the source's error, or NULL */
} Answer;

/* Starts a probe with a column for each type, and sends the writer's used entries to it. */
MUST_CHECK bool probe_start(Verifier *verifier, const Type *types, size_t count, bool is_stored, Probe *out);

/* Of Expr: constants from edges_of's form, and NULL; only those that the dialect can put in the probe's rows. */
MUST_CHECK bool probe_values(Verifier *verifier, Type type, const char *edges, bool must_be_written, List *out);

/* Fills `rows` from a List of values for each column: every combination, or else an even sample. */
MUST_CHECK bool probe_fill(Probe *probe, const List *candidates);

/* The rows' position, to sort by. */
MUST_CHECK const Sql *probe_position(Probe *probe);

MUST_CHECK bool probe_ask(Probe *probe, List rows, const Question *question, Answer *out);

/* Credits the entries used with some right answers, or blames the likeliest one for a wrong answer about `rows`. */
void probe_pass(Probe *probe, size_t checks);
MUST_CHECK bool probe_fail(Probe *probe, List rows, const char *expected, const char *got, const Answer *answer);

/* For a counterexample. */
MUST_CHECK const char *probe_show(Probe *probe, TypeId type, const Value *value);

/* `is_loose` accepts an equal number, and a float may always differ in its last digits. */
bool probe_agrees(TypeId type, const Value *local, const Value *remote, bool is_loose);

/* Each writes the probe's expression and compares its answers. */
MUST_CHECK bool probe_check_values(Probe *probe);
MUST_CHECK bool probe_check_condition(Probe *probe);
MUST_CHECK bool probe_check_aggregate(Probe *probe);

/* Literals, parameters, sorting and grouping; LIMIT and OFFSET; and all that has one name. */
MUST_CHECK bool verify_type(Verifier *verifier, TypeId type);
MUST_CHECK bool verify_limits(Verifier *verifier);
MUST_CHECK bool verify_name(Verifier *verifier, const char *name);

static inline List list_part(List list, size_t from, size_t count) { return (List){list.items + from, count, count}; }
