/* binder/binder.h: turns syntax trees into typed plans, with PostgreSQL's rules for names and types.
 * Everything is made in the builder's arena, and failures fill the builder's Error. */
#pragma once

#include "plan/plan.h"
#include "sql/ast.h"

/* What a name in FROM stands for: a table, or a view, which is parsed and bound wherever it is used. */
typedef struct Relation {
    const Table *table;        /* NULL for a view. A table needs none of the other fields */
    const Table *copy;         /* a cached copy of the table, to be read in its place; or NULL */
    const char *schema, *name; /* the view's */
    uint32_t oid;
    const char *view_text; /* its query */
    List view_columns;     /* of char: new names for its first columns */
    const void *view;      /* the finder's own, to know the view again */
    size_t resolutions;    /* unless 0, it is no stored view but an extension's answer, inside this many with itself */
} Relation;

/* Fills `out` for a name, or fails with 42P01 or the like; the binder adds the position. `within` is
 * the view whose text holds the name, or NULL. What `out` points to must outlive the plan. */
typedef bool RelationFinder(void *context, const AstRelation *name, const Relation *within, Relation *out,
                            Error *error);

/* weir.relation('hash') in FROM reaches the finder as a name of two parts: this, and the hash. */
#define BINDER_HASHED_RELATION "weir.relation"
bool binder_is_hashed_relation(const AstExpr *call);

typedef struct RelationUse {
    Relation relation;
    const Relation *within; /* the view whose text named it; NULL if the statement did */
} RelationUse;

/* A write in WITH, which the caller binds and runs by itself. */
typedef struct WrittenCte {
    const AstCte *ast;
    const Table *rows; /* what it returns; NULL without RETURNING */
} WrittenCte;

/* What extensions add to binding. They get the finder's context. */
typedef struct BinderHooks {
    /* For a column's dotted name that means nothing: sets an expression to stand for it and who gave that, or NULLs. */
    bool (*resolve_column)(void *context, List name, const char **sql, const char **giver);
    /* Sees each finished statement, and may change its plans or refuse it. The last three are NULL except for a write.
     */
    bool (*review)(void *context, Query *query, Query *returning, const AstStatement *write, const Table *target);
} BinderHooks;

enum { BINDER_MAX_PARAMETERS = 65535, BINDER_MAX_RESOLUTIONS = 16 };

/* One statement's binding. Zero it, and fill the first group and, if there are any, the parameters. */
typedef struct Binder {
    Builder *builder;
    Environment *environment; /* for reading literals */
    RelationFinder *find_relation;
    void *finder_context;
    const BinderHooks *hooks; /* optional */
    bool runs_nothing;        /* its queries are bound only for their columns, and so are not reviewed */
    size_t open_resolutions;

    /* The types of $1, $2, ...; TYPE_UNKNOWN or TYPE_NONE asks for one to be inferred. Binding replaces the array with
     * one in the arena that holds every type, and never writes to the caller's. */
    TypeId *parameter_types;
    size_t parameter_count;
    bool adds_parameters; /* a $n beyond the count adds to it, as in PREPARE; else it is 42P02 */

    List written; /* of WrittenCte; any other write in a WITH is refused */

    List locked; /* of Table: a result, those whose rows FOR UPDATE or the like locks */
    List uses;   /* of RelationUse: the result, one for each time that a table or view is named */
} Binder;

MUST_CHECK bool binder_bind_query(Binder *binder, const AstQuery *ast, Query *out);

/* Shows the hooks a query that was made by other means. */
MUST_CHECK bool binder_review(const Binder *binder, Query *query);

MUST_CHECK bool binder_resolve_type(Binder *binder, const AstType *ast, Type *out);

/* An expression that names no column and holds no subquery, converted to `type` as an assignment would. With
 * TYPE_NONE it keeps its own type. `clause` names the place in messages: "EXECUTE parameters". */
MUST_CHECK const Expr *binder_bind_value(Binder *binder, const AstExpr *ast, Type type, const char *clause);

/* The same over the columns of `scan`, from plan_scan: for "index expressions" and "index predicates". */
MUST_CHECK const Expr *binder_bind_over_scan(Binder *binder, const AstExpr *ast, Plan *scan, Type type,
                                             const char *clause);
