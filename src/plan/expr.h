/* plan/expr.h: typed expressions.
 *
 * An expression never changes once made, so plans share them freely and a rewrite makes new nodes. All the children
 * of a node are in `args`. A column is one object with one id for the whole statement, made by one plan node. */
#pragma once

#include "base/bitset.h"
#include "functions/registry.h"
#include "plan/table.h"

typedef struct Plan Plan;

/* Where a statement's nodes come from. Every constructor returns NULL on failure, with `error` filled, and returns
 * NULL when given NULL, so that a nest of them needs one check. */
typedef struct Builder {
    Arena *arena;
    const FunctionRegistry *functions;
    Error *error;
    uint32_t column_count; /* the ids given out so far */
} Builder;

typedef struct Column {
    uint32_t id;
    Type type;
    const char *name;      /* for people; need not be unique */
    const char *qualifier; /* likewise: its table's alias, or NULL */
    const Table *table;    /* set only on a scan's columns */
    size_t position;       /* in that table, from 0 */
} Column;

typedef enum ExprKind {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_PARAMETER,
    EXPR_CALL,         /* a scalar function, operator or cast; a table function only at the top of PLAN_EXPAND's */
    EXPR_AND,          /* two or more args */
    EXPR_OR,           /* two or more args */
    EXPR_NOT,          /* one arg */
    EXPR_IS_NULL,      /* of the value itself, even for a record */
    EXPR_NOT_DISTINCT, /* two args of one type; integers of any width count as one type, here and in EXPR_IN */
    EXPR_IN,           /* args[0] = args[1] OR args[0] = args[2] ..., all of one type */
    EXPR_ANY,          /* function(args[0], each element of the array args[1]), ORed */
    EXPR_ALL,          /* the same, ANDed */
    EXPR_CASE,         /* when, then, when, then, ..., else. A branch is evaluated only for its own rows */
    EXPR_COALESCE,     /* likewise lazy */
    EXPR_LET,          /* args[1], in which `column` stands for args[0]: for an operand that must be evaluated once */
    EXPR_SUBQUERY,     /* the optimizer turns every one into a join */
    EXPR_AGGREGATE,    /* only at the top of PLAN_AGGREGATE's and PLAN_WINDOW's; also for window functions */
} ExprKind;

/* A subquery may name the columns of any query around it. */
typedef enum SubqueryKind {
    SUBQUERY_EXISTS,
    SUBQUERY_SCALAR, /* `column`, of at most one row */
    SUBQUERY_ARRAY,  /* `column`, of each row in order */
    SUBQUERY_ANY,    /* args[0], which names the plan's columns too, ORed over its rows. ALL is NOT ANY (NOT test) */
} SubqueryKind;

/* An EXPR_AGGREGATE's args are its arguments, then its ORDER BY keys, then its FILTER. An ordered-set aggregate has
 * its WITHIN GROUP keys twice: as its last arguments and as its ORDER BY keys. */
typedef struct AggregateClauses {
    size_t argument_count, order_count;
    const SortDirection *directions; /* order_count of them */
    bool is_distinct, has_filter;
} AggregateClauses;

typedef struct Expr {
    ExprKind kind;
    Type type;
    List args;
    const Function *function; /* CALL, ANY, ALL, AGGREGATE */
    bool spreads_array;       /* see Call */
    const Column *column;     /* COLUMN, LET, SUBQUERY */
    union {
        Value constant;
        size_t parameter; /* $1 is 0 */
        AggregateClauses aggregate;
        struct {
            SubqueryKind kind;
            Plan *plan;
        } subquery;
    };
} Expr;

static inline const Expr *expr_arg(const Expr *expr, size_t index) { return expr->args.items[index]; }

MUST_CHECK static inline void *builder_alloc(Builder *builder, size_t size) {
    return arena_alloc(builder->arena, size, builder->error);
}

/* Fails on a NULL item. */
MUST_CHECK static inline bool builder_push(Builder *builder, List *list, const void *item) {
    return list_push_made(builder->arena, list, item, builder->error);
}

MUST_CHECK Column *column_make(Builder *builder, const char *name, Type type);

/* The same in all but its id. */
MUST_CHECK Column *column_clone(Builder *builder, const Column *column);

/* A node whose other fields the caller fills before anyone else sees it. */
MUST_CHECK Expr *expr_make(Builder *builder, ExprKind kind, Type type, List args);
MUST_CHECK Expr *expr_make_of(Builder *builder, ExprKind kind, Type type, const Expr *const *args, size_t count);

/* expr_make_of(builder, kind, type, EXPRS(a, b)) */
#define EXPRS(...) (const Expr *const[]){__VA_ARGS__}, sizeof((const Expr *const[]){__VA_ARGS__}) / sizeof(Expr *)

/* What the value points to must last as long as the builder's arena. */
MUST_CHECK const Expr *expr_constant(Builder *builder, Type type, Value value);
MUST_CHECK const Expr *expr_null(Builder *builder, Type type);
MUST_CHECK const Expr *expr_bool(Builder *builder, bool value);
MUST_CHECK const Expr *expr_int(Builder *builder, TypeId type, int64_t value);
MUST_CHECK const Expr *expr_column(Builder *builder, const Column *column);
MUST_CHECK const Expr *expr_parameter(Builder *builder, Type type, size_t index);
MUST_CHECK const Expr *expr_call(Builder *builder, const Function *function, Type type, List args);

/* The scalar or aggregate function that takes exactly these arguments (see registry_find). A polymorphic result gets
 * the first argument's type, unless expr_named_as states it. */
MUST_CHECK const Expr *expr_named(Builder *builder, const char *name, const Expr *const *args, size_t count);
MUST_CHECK const Expr *expr_named_as(Builder *builder, const char *name, Type type, const Expr *const *args,
                                     size_t count);

/* An explicit cast, without a modifier. */
MUST_CHECK const Expr *expr_cast(Builder *builder, const Expr *expr, TypeId type);

/* A comparison of two values of one type, cast to text or oid if it has no operators of its own. */
MUST_CHECK const Expr *expr_compare(Builder *builder, const char *name, const Expr *left, const Expr *right);

MUST_CHECK const Expr *expr_not(Builder *builder, const Expr *expr);
MUST_CHECK const Expr *expr_is_null(Builder *builder, const Expr *expr);
MUST_CHECK const Expr *expr_not_distinct(Builder *builder, const Expr *left, const Expr *right);

/* EXPR_AND or EXPR_OR of any number of terms, flattened. */
MUST_CHECK const Expr *expr_junction(Builder *builder, ExprKind kind, List terms);
MUST_CHECK const Expr *expr_and(Builder *builder, const Expr *left, const Expr *right);
MUST_CHECK const Expr *expr_or(Builder *builder, const Expr *left, const Expr *right);

/* Appends the terms of an AND, or the expression itself unless it is TRUE. */
MUST_CHECK bool expr_conjuncts(Builder *builder, const Expr *expr, List *out);

MUST_CHECK const Expr *expr_with_args(Builder *builder, const Expr *expr, List args);

bool expr_is_true(const Expr *expr);
bool expr_is_null_constant(const Expr *expr);
bool expr_is_call_to(const Expr *expr, const char *name);
