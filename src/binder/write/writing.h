/* binder/write/writing.h: a write while it is bound, and the pieces that its kinds share. */
#pragma once

#include "binder/query.h"
#include "binder/write/write.h"

typedef struct Writing {
    Scope *scope;
    Builder *builder;
    WritePlan *plan;
    const char *name; /* by which the statement knows its target */
    Range *target;
    List row;      /* of Column: the target's own */
    List identity; /* of Column: the rest of its scan's, by row */
    List shared;   /* of Assignment: values that several outputs read */
    List outputs;  /* of Assignment */
    List returned; /* of Field: RETURNING's */
} Writing;

/* ---- write.c ---- */

/* Scans the target, for `target` and `row`, without making it visible. With a lock, it also sets `identity`. */
MUST_CHECK Plan *writing_scan(Writing *writing, LockStrength lock);
MUST_CHECK bool writing_show_target(Writing *writing);

/* Has the query output a value, and gives the column that holds it. */
MUST_CHECK const Expr *writing_output(Writing *writing, const Expr *value);

/* Adds a change, and outputs its values (of ColumnValue). With `selector` they are computed only for its own rows. */
MUST_CHECK Change *writing_add_change(Writing *writing, ChangeKind kind, List values, const Expr *selector);

/* Outputs a List of Expr as a RowKey. */
MUST_CHECK bool writing_add_key(Writing *writing, List values, const char *command);

/* Keeps the rows that the selector gives a change for, and sets `selected` to the column that holds it. */
MUST_CHECK Plan *writing_select(Writing *writing, Plan *input, const Expr *selector, const Expr **selected);

/* A condition, or TRUE for none. */
MUST_CHECK const Expr *writing_condition(Writing *writing, const AstExpr *ast, const char *clause);

MUST_CHECK bool writing_exprs(Writing *writing, List columns, List *out);

/* ---- assign.c ---- */

MUST_CHECK bool column_values_add(Writing *writing, List *values, size_t position, const Expr *value);

/* The ColumnValue for a position, or NULL. */
ColumnValue *column_values_find(List values, size_t position);

/* Converts a value for storing in a column. */
MUST_CHECK const Expr *assign_value(Writing *writing, const Expr *value, size_t column, int position);

/* SET's list, as ColumnValues. */
MUST_CHECK bool assign_all(Writing *writing, List assignments, List *values);

/* The columns of an INSERT, as ColumnValues without values: those listed, or else all but the `omitted`. */
MUST_CHECK bool assign_targets(Writing *writing, List targets, List omitted, List *out);

/* Checks that `count` values fit these columns. */
MUST_CHECK bool assign_check_count(Writing *writing, List columns, bool are_listed, size_t count, int position);

/* Appends one inserted value, unless it is to be ignored. */
MUST_CHECK bool assign_inserted(Writing *writing, const Expr *value, size_t column, AstOverriding overriding,
                                int position, List *values);

/* A row of VALUES (of AstExpr), as ColumnValues that leave out each DEFAULT. The caller sets the clause. */
MUST_CHECK bool assign_row(Writing *writing, List asts, List columns, bool are_listed, AstOverriding overriding,
                           List *values);

/* ---- insert.c, conflict.c, update.c, merge.c: each gives the plan below the outputs ---- */

/* The rows that an INSERT proposes. */
typedef struct Proposal {
    Plan *plan;
    List patterns; /* of List of ColumnValue: the columns that rows give, with values that are the plan's columns */
    const Expr *pattern; /* the index of each row's; NULL if there is only one */
    bool overrides_identity;
} Proposal;

MUST_CHECK Plan *insert_bind(Writing *writing, const AstWrite *ast);
MUST_CHECK bool insert_add_changes(Writing *writing, const Proposal *proposal, const Conflict *conflict);
MUST_CHECK Plan *conflict_bind(Writing *writing, const AstOnConflict *ast, const Proposal *proposal);
MUST_CHECK Plan *update_bind(Writing *writing, const AstWrite *ast, ChangeKind kind);
MUST_CHECK Plan *merge_bind(Writing *writing, const AstWrite *ast);

/* ---- arbiter.c ---- */

/* A unique index that ON CONFLICT watches. */
typedef struct Arbiter {
    const TableIndex *index;
    List keys;             /* of Expr, over the target's row; none if Weir cannot compute them */
    const Expr *predicate; /* TRUE unless it is partial */
} Arbiter;

/* The target must be the only visible range. */
MUST_CHECK bool arbiters_find(Writing *writing, const AstOnConflict *ast, List *out);

/* Binds text from a source's catalog over the visible ranges. Sets NULL if it is nothing that Weir understands. */
MUST_CHECK bool stored_text_bind(Writing *writing, const char *text, const Expr **out);

/* ---- returning.c ---- */

MUST_CHECK bool returning_bind(Writing *writing, List targets);

/* Plans RETURNING's own query, and outputs what that needs of `input`. */
MUST_CHECK bool returning_plan(Writing *writing, const Plan *input);
