/* binder/scope.h: one level of a query while it is bound: the names that it can see, and what it has gathered.
 *
 * An aggregate, a window function or a set-returning call is recorded in its scope and stands in the expression as
 * a column. The nodes that compute those columns are built once all the clauses are bound. */
#pragma once

#include "binder/binder.h"
#include "plan/expr_index.h"
#include "plan/plan_walk.h"

typedef struct Scope Scope;

/* A named value: a column of something in FROM, an item of a select list, or a column of a query's result. */
typedef struct Field {
    const char *name;
    const Expr *expr;
    int position;
    uint32_t table_oid; /* as in Output */
    int table_position;
    bool folds_case; /* a source chose the name, so a lower-case spelling finds it too */
    bool is_hidden;  /* a star leaves it out */
} Field;

/* Something in FROM. */
typedef struct Range {
    const char *name; /* NULL for a join without an alias */
    List fields;
    Plan *plan;
    size_t ordinal;           /* in its scope's `all_ranges` */
    const Relation *relation; /* for a table or a view */
    bool has_alias;
    bool hides_fields;     /* a join above it answers for unqualified names */
    bool is_scalar;        /* a function with a plain result: its name stands for the value, not for a row */
    bool is_nullable;      /* an outer join may leave it without a row */
    bool refuses_lateral;  /* it is the left side of the RIGHT or FULL join being bound */
    const Column *own_row; /* its whole row, computed below the outer join */
} Range;

typedef enum ReferenceKind {
    REFERENCE_COLUMN = 1 << 0,
    REFERENCE_AGGREGATE = 1 << 1, /* or GROUPING() */
    REFERENCE_WINDOW = 1 << 2,
    REFERENCE_SET = 1 << 3,
} ReferenceKind;

/* One mention of a column. The mentions made while a piece of syntax was bound tell what that piece depends on. */
typedef struct Reference {
    ReferenceKind kind;
    Scope *owner;
    const Range *range; /* REFERENCE_COLUMN */
    const Field *field; /* likewise, but NULL for a whole row */
    const Expr *expr;
    int position;
} Reference;

typedef enum Allowance {
    ALLOW_SUBQUERIES = 1 << 0,
    ALLOW_AGGREGATES = 1 << 1,
    ALLOW_WINDOWS = 1 << 2,
    ALLOW_SETS = 1 << 3,
    ALLOW_ALL = ALLOW_SUBQUERIES | ALLOW_AGGREGATES | ALLOW_WINDOWS | ALLOW_SETS,
} Allowance;

/* The part of a statement that is being bound. */
typedef struct Clause {
    const char *name;
    unsigned allows;
} Clause;

/* Aggregate or window calls, without repeats. */
typedef struct Calls {
    List assignments; /* of Assignment */
    ExprIndex index;
} Calls;

/* Finds expressions as expression_is_same would. A zeroed one is empty. */
typedef struct SameExprs {
    ExprIndex equal;
    List spelled; /* those that have a spelling, each with its position */
} SameExprs;

/* A view whose text is being bound. */
typedef struct OpenView {
    const Relation *relation;
    const struct OpenView *outer;
} OpenView;

struct Scope {
    Binder *binder;
    Builder *builder;
    List *references; /* of Reference, for the whole statement */
    Scope *parent;
    const OpenView *view;

    List ranges;                           /* those visible now */
    List all_ranges;                       /* visible or not */
    List joins;                            /* of Plan, lowest first */
    List ctes;                             /* of CteDefinition */
    List bound_ctes;                       /* the same, each after those that it reads */
    const struct CteDefinition *recursion; /* the definition under WITH RECURSIVE whose query this is */
    Clause clause;
    const AstExpr *from_call;      /* the call that is a FROM item, and so may return a set */
    const char *recursion_barrier; /* what keeps a recursive reference from crossing this level now, or NULL */
    const Range *self_reference;   /* a recursive query's mention of itself, if it is in this FROM */

    Calls aggregates;
    List grouping_calls; /* of GroupingCall */
    List windows;        /* of Window */
    List named_windows;  /* of Window */
    Map spellings;       /* see expression_spell */
    size_t unique_count; /* the subqueries and shared operands made so far */
    List set_calls;      /* of SetCall, inner ones first */
};

/* `return scope_fail(...)` fails a call that returns either bool or a pointer. */
static inline void *scope_failed(void) { return NULL; }
#define scope_fail(scope, position, ...) (error_write((scope)->builder->error, position, __VA_ARGS__), scope_failed())
#define scope_hint(scope, ...) (error_write_hint((scope)->builder->error, __VA_ARGS__), scope_failed())
#define scope_detail(scope, ...) (error_write_detail((scope)->builder->error, __VA_ARGS__), scope_failed())

/* Gives a position to the failure of a lower floor. */
static inline void *scope_locate(const Scope *scope, int position) {
    scope->builder->error->position = position;
    return NULL;
}

MUST_CHECK static inline bool scope_push(const Scope *scope, List *list, const void *item) {
    return builder_push(scope->builder, list, item);
}

MUST_CHECK static inline bool scope_extend(const Scope *scope, List *list, List more) {
    return list_extend(scope->builder->arena, list, more, scope->builder->error);
}

MUST_CHECK static inline void *scope_copy(const Scope *scope, const void *data, size_t size) {
    return arena_copy(scope->builder->arena, data, size, scope->builder->error);
}

MUST_CHECK Scope *scope_create(Binder *binder);
MUST_CHECK Scope *scope_nest(Scope *parent);

/* Checks the stack and the request to cancel. Every recursion starts with it. */
MUST_CHECK bool scope_descend(const Scope *scope);

/* Appends a copy of `field` that stands for `expr`. */
MUST_CHECK Field *fields_add(const Scope *scope, List *fields, Field field, const Expr *expr);
MUST_CHECK bool fields_copy(const Scope *scope, List fields, List *out);
MUST_CHECK bool fields_columns(const Scope *scope, List fields, List *columns);

/* How many fields have the name; `found` is the first. With `folded`, those that a source spells in another case. */
size_t fields_find(List fields, const char *name, bool folded, Field **found);

/* Gives the first fields new names. `what` is "table" or the like, for the error when there are too many. */
MUST_CHECK bool fields_rename(const Scope *scope, List fields, List names, const char *what, const char *owner);

/* A range that is not visible yet. It takes over `fields`, and applies the alias if there is one. */
MUST_CHECK Range *range_create(Scope *scope, const char *name, const AstAlias *alias, List fields, Plan *plan);

static inline size_t references_mark(const Scope *scope) { return scope->references->count; }
MUST_CHECK const Expr *references_add(const Scope *scope, Reference reference);

/* The first reference since the mark that this scope owns and that has one of these kinds, or NULL. */
const Reference *references_find(const Scope *scope, size_t mark, unsigned kinds);

/* For messages; a failure to allocate gives the last part alone. */
const char *dotted_name(const Scope *scope, List name);

/* The last part of a name that is bare or in pg_catalog; else NULL. */
const char *builtin_name(List name);

/* For an object that was not found: fails with 3F000 if its name is qualified by a schema that does not exist. */
MUST_CHECK bool schema_check(const Scope *scope, List name, int position);

/* Asks the engine for a table or a view. */
MUST_CHECK const Relation *relation_find(const Scope *scope, const AstRelation *name);
const char *relation_name(const Relation *relation);
bool relations_equal(const Relation *a, const Relation *b);
