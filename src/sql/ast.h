/* sql/ast.h: the syntax tree of expressions and queries, before any name or type is resolved.
 *
 * Nodes live in the parser's arena and borrow nothing from the input. A `position` is a byte in the text given to the
 * parser, counted from 1. Names are NUL-terminated, folded to lower case unless quoted, and at most 63 bytes long.
 * A "dotted name" is a List of such strings, the object's own name last. An absent part is NULL or an empty List.
 * The tree can be as deep as the input is long (1+1+1+...), so whatever recurses on it calls stack_check. */
#pragma once

#include "base/list.h"

typedef struct AstExpr AstExpr;
typedef struct AstQuery AstQuery;
typedef struct AstFrom AstFrom;
typedef struct AstStatement AstStatement; /* sql/ast_statement.h */

/* ---- Types ---- */

/* The fields of an interval qualifier, with the bits that they have in PostgreSQL's type modifier. */
enum {
    AST_INTERVAL_MONTH = 1 << 1,
    AST_INTERVAL_YEAR = 1 << 2,
    AST_INTERVAL_DAY = 1 << 3,
    AST_INTERVAL_HOUR = 1 << 10,
    AST_INTERVAL_MINUTE = 1 << 11,
    AST_INTERVAL_SECOND = 1 << 12,
    AST_INTERVAL_ALL_FIELDS = 0x7fff,
};

/* SQL's spellings arrive under their catalog names: `double precision` is pg_catalog.float8, `char` is
 * pg_catalog.bpchar(1), `timestamp(3) with time zone` is pg_catalog.timestamptz(3). An interval's modifiers are
 * those of PostgreSQL's intervaltypmodin: none, (fields) or (fields, precision). */
typedef struct AstType {
    List name;      /* dotted name */
    List modifiers; /* AstExpr; anything but an integer constant is for the binder to refuse */
    bool is_array;  /* dimensions and bounds mean nothing, as in PostgreSQL */
    int position;
} AstType;

/* ---- Expressions ---- */

/* Every operand is in `args`. What is only a function or an operator arrives as one:
 *
 *   a [NOT] LIKE b, ILIKE          the operators ~~ !~~ ~~* !~~*; with ESCAPE c, b is like_escape(b, c)
 *   a [NOT] SIMILAR TO b           the operators ~ !~, and b is similar_to_escape(b [, c])
 *   a != b                         a <> b
 *   a AT TIME ZONE z               timezone(z, a)
 *   (a, b) OVERLAPS (c, d)         overlaps(a, b, c, d)
 *   a IS [form] NORMALIZED         is_normalized(a [, 'form'])
 *   EXTRACT(f FROM a)              extract('f', a)
 *   POSITION(a IN b)               position(b, a)
 *   TRIM([side] [a] FROM b)        btrim, ltrim or rtrim(b [, a])
 *   SUBSTRING, OVERLAY, NORMALIZE  functions of those names; COLLATION FOR (a) is pg_collation_for(a)
 *   type 'text', N'text'           AST_CAST of a string constant
 *   a IN (query)                   a = ANY (query); NOT IN is AST_NOT above that
 *
 * Those functions are qualified with pg_catalog. */
typedef enum AstExprKind {
    AST_NULL,
    AST_BOOLEAN,   /* `boolean`. An unlabelled one's column is "?column?" */
    AST_INTEGER,   /* `integer`: digits that fit 64 bits, with a leading minus folded in */
    AST_DECIMAL,   /* `text`: any other number, as written, with a leading minus folded in */
    AST_STRING,    /* `text`: decoded, and valid UTF-8 */
    AST_BITS,      /* `text`: B'101' is "b101", X'1F' is "x1F" */
    AST_PARAMETER, /* $`integer`, which fits an int but may be 0 */
    AST_DEFAULT,   /* parses as any expression, but belongs only in INSERT, UPDATE and MERGE */
    AST_COLUMN,    /* dotted `name` */
    AST_STAR,      /* `*` or `t.*`: `name` is what comes before the star, and may be empty */

    AST_OPERATOR,  /* dotted `name`; one arg (prefix) or two. Both may be AST_ROW; an AST_ROW may meet a subquery */
    AST_ANY_ARRAY, /* args[0] `name` ANY (args[1]) */
    AST_ALL_ARRAY,
    AST_AND, /* two args or more */
    AST_OR,
    AST_NOT,

    /* These seven have a NOT form, which sets `negated`. */
    AST_IS_NULL,
    AST_IS_TRUE,
    AST_IS_FALSE,
    AST_IS_UNKNOWN,
    AST_IS_DISTINCT, /* args[0] IS DISTINCT FROM args[1] */
    AST_BETWEEN,     /* args: value, low, high; `symmetric` */
    AST_IN_LIST,     /* args[0] IN (the other args) */

    AST_CASE, /* args: when, then, when, then, ...; `choice` has the rest */
    AST_NULLIF,
    AST_COALESCE,
    AST_GREATEST,
    AST_LEAST,
    AST_CAST,           /* args[0] to `type` */
    AST_COLLATE,        /* args[0], dotted `name` */
    AST_CALL,           /* dotted `name`, args, `call` */
    AST_NAMED_ARGUMENT, /* `text` => args[0]; only among a call's args */
    AST_SQL_VALUE,      /* CURRENT_DATE and its kin: `sql_value`; args[0], if there, is an AST_INTEGER precision */
    AST_ROW,            /* ROW(args) when `explicit_row`, else (a, b, ...) */
    AST_ARRAY,          /* ARRAY[args]; an inner [...] is an AST_ARRAY too */
    AST_SUBSCRIPT,      /* args[0] with a whole run of `subscripts`, as in a[1][2:3] */
    AST_FIELD,          /* (args[0]).`text` */
    AST_ALL_FIELDS,     /* (args[0]).* */

    /* These five have a `query`. */
    AST_SCALAR_SUBQUERY,
    AST_EXISTS,
    AST_ARRAY_SUBQUERY,
    AST_ANY_SUBQUERY, /* args[0] `name` ANY (query); args[0] may be an AST_ROW */
    AST_ALL_SUBQUERY,

    AST_GROUPING, /* GROUPING(args) */

    /* These four occur only in GROUP BY, where an AST_ROW without `explicit_row` is a group of columns. */
    AST_EMPTY_GROUP, /* () */
    AST_ROLLUP,
    AST_CUBE,
    AST_GROUPING_SETS, /* args are anything that GROUP BY takes */
} AstExprKind;

typedef enum AstSqlValue {
    AST_CURRENT_DATE,
    AST_CURRENT_TIME,
    AST_CURRENT_TIMESTAMP,
    AST_LOCALTIME,
    AST_LOCALTIMESTAMP,
    AST_CURRENT_ROLE,
    AST_CURRENT_USER,
    AST_SESSION_USER,
    AST_USER,
    AST_CURRENT_CATALOG,
    AST_CURRENT_SCHEMA,
} AstSqlValue;

typedef enum AstNullsOrder { AST_NULLS_DEFAULT, AST_NULLS_FIRST, AST_NULLS_LAST } AstNullsOrder;

typedef struct AstSortKey {
    AstExpr *expr;
    bool descending;
    List using_operator; /* dotted name, for ORDER BY ... USING */
    AstNullsOrder nulls;
    int position;
} AstSortKey;

typedef enum AstFrameMode { AST_FRAME_RANGE, AST_FRAME_ROWS, AST_FRAME_GROUPS } AstFrameMode;

typedef enum AstBoundKind {
    AST_UNBOUNDED_PRECEDING,
    AST_OFFSET_PRECEDING,
    AST_CURRENT_ROW,
    AST_OFFSET_FOLLOWING,
    AST_UNBOUNDED_FOLLOWING,
} AstBoundKind;

typedef struct AstBound {
    AstBoundKind kind;
    AstExpr *offset;
    int position;
} AstBound;

typedef enum AstExclusion {
    AST_EXCLUDE_NO_OTHERS,
    AST_EXCLUDE_CURRENT_ROW,
    AST_EXCLUDE_GROUP,
    AST_EXCLUDE_TIES,
} AstExclusion;

/* The parser has refused bounds whose kinds are in an impossible order (42P20). */
typedef struct AstFrame {
    AstFrameMode mode;
    AstBound start, end;
    AstExclusion exclusion;
    int position;
} AstFrame;

typedef struct AstWindow {
    const char *name;  /* what a WINDOW clause calls it */
    const char *base;  /* the window that it names: OVER base, or (base ...) */
    bool is_reference; /* OVER base without brackets, which takes the frame too */
    List partition_by; /* AstExpr */
    List order_by;     /* AstSortKey */
    AstFrame *frame;   /* NULL for the default */
    int position;
} AstWindow;

typedef struct AstCall {
    bool star;         /* f(*) */
    bool distinct;     /* f(DISTINCT ...) */
    bool variadic;     /* the last argument has VARIADIC */
    bool within_group; /* `order_by` is that of WITHIN GROUP */
    List order_by;     /* AstSortKey */
    AstExpr *filter;
    AstWindow *over;
} AstCall;

/* [upper], or the slice [lower:upper], in which either may be missing. */
typedef struct AstSubscript {
    bool is_slice;
    AstExpr *lower, *upper;
} AstSubscript;

struct AstExpr {
    AstExprKind kind;
    int position; /* where PostgreSQL points: the operator or keyword of an infix form, else the first token */
    bool negated;
    List args; /* AstExpr, never NULL */
    List name;
    bool is_quoted; /* the last part of the name was */
    union {
        bool boolean;
        int64_t integer;
        const char *text;
        bool symmetric;
        bool explicit_row;
        AstSqlValue sql_value;
        AstType *type;
        AstCall *call; /* never NULL */
        AstQuery *query;
        List subscripts; /* AstSubscript */
        struct {
            AstExpr *subject;   /* CASE subject WHEN ... */
            AstExpr *otherwise; /* ELSE */
        } choice;
    };
};

/* The keyword in lower case, which is also the column's name. */
const char *ast_sql_value_name(AstSqlValue value);

/* Where the expression's text starts, which is where errors about the whole of it point. */
int ast_expr_start(const AstExpr *expr);

/* ---- FROM ---- */

/* The name of a table, view or index. */
typedef struct AstRelation {
    List name;      /* dotted name of one to three parts */
    bool is_quoted; /* its last part was */
    bool only;
    int position;
} AstRelation;

/* A column with its type, as in f() AS t(a int). */
typedef struct AstTypedName {
    const char *name;
    AstType *type;
    int position;
} AstTypedName;

typedef struct AstAlias {
    const char *name; /* NULL when there is no alias */
    List columns;     /* names */
} AstAlias;

typedef struct AstFromFunction {
    AstExpr *call;    /* an AST_CALL, or a form that looks like one: COALESCE, CAST, CURRENT_DATE, ... */
    List definitions; /* AstTypedName: its own column definition list, inside ROWS FROM */
} AstFromFunction;

typedef struct AstSample {
    List method; /* dotted name */
    List args;   /* AstExpr */
    AstExpr *repeatable;
    int position;
} AstSample;

typedef enum AstFromKind { AST_FROM_RELATION, AST_FROM_SUBQUERY, AST_FROM_FUNCTION, AST_FROM_JOIN } AstFromKind;

/* CROSS JOIN is an inner join with no condition. */
typedef enum AstJoinKind { AST_JOIN_INNER, AST_JOIN_LEFT, AST_JOIN_RIGHT, AST_JOIN_FULL } AstJoinKind;

struct AstFrom {
    AstFromKind kind;
    int position;
    AstAlias alias; /* a subquery always has one */
    bool lateral;   /* as written; a function is lateral without it */
    union {
        struct {
            AstRelation *relation;
            AstSample *sample;
        } table;
        AstQuery *subquery;
        struct {
            List functions; /* AstFromFunction: one, unless `rows_from` */
            bool rows_from;
            bool with_ordinality;
            List definitions; /* AstTypedName: the column definition list in the alias */
        } function;
        struct {
            AstJoinKind kind;
            AstFrom *left, *right;
            bool natural;
            AstExpr *on;
            List using_columns;      /* names */
            const char *using_alias; /* USING (...) AS alias */
        } join;
    };
};

/* ---- Queries ---- */

/* An item of a select list or of RETURNING. */
typedef struct AstTarget {
    AstExpr *expr;
    const char *label;
    int position;
} AstTarget;

typedef struct AstSearch {
    bool breadth_first;
    List columns; /* names */
    const char *sequence_column;
    int position;
} AstSearch;

typedef struct AstCycle {
    List columns; /* names */
    const char *mark_column, *path_column;
    AstExpr *mark_value, *mark_default; /* TRUE and FALSE unless given */
    int position;
} AstCycle;

typedef enum AstMaterialize { AST_MATERIALIZE_DEFAULT, AST_MATERIALIZE_ALWAYS, AST_MATERIALIZE_NEVER } AstMaterialize;

typedef struct AstCte {
    const char *name;
    List columns; /* names */
    AstMaterialize materialize;
    AstQuery *query;     /* NULL when it is a write */
    AstStatement *write; /* INSERT, UPDATE, DELETE or MERGE */
    AstSearch *search;
    AstCycle *cycle;
    int position;
} AstCte;

typedef struct AstWith {
    List ctes; /* AstCte */
    bool recursive;
    int position;
} AstWith;

typedef enum AstLockStrength {
    AST_FOR_KEY_SHARE,
    AST_FOR_SHARE,
    AST_FOR_NO_KEY_UPDATE,
    AST_FOR_UPDATE
} AstLockStrength;

typedef enum AstLockWait { AST_LOCK_WAIT, AST_LOCK_NOWAIT, AST_LOCK_SKIP_LOCKED } AstLockWait;

typedef struct AstLock {
    AstLockStrength strength;
    AstLockWait wait;
    List relations; /* AstRelation */
    int position;
} AstLock;

/* TABLE t arrives as SELECT * FROM t. A statement's SELECT INTO arrives as CREATE TABLE AS; elsewhere it is refused. */
typedef struct AstSelect {
    bool distinct;    /* also with DISTINCT ON */
    List distinct_on; /* AstExpr */
    List targets;     /* AstTarget; may be empty */
    List from;        /* AstFrom */
    AstExpr *where;
    List group_by; /* AstExpr */
    bool group_distinct;
    AstExpr *having;
    List windows; /* AstWindow */
} AstSelect;

typedef enum AstQueryKind {
    AST_QUERY_SELECT,
    AST_QUERY_VALUES,
    AST_QUERY_UNION,
    AST_QUERY_INTERSECT,
    AST_QUERY_EXCEPT,
} AstQueryKind;

/* Brackets leave no node: (SELECT ... ORDER BY a) LIMIT 1 is one query. */
struct AstQuery {
    AstQueryKind kind;
    int position;
    AstWith *with;
    List order_by;  /* AstSortKey */
    AstExpr *limit; /* LIMIT ALL is an AST_NULL */
    AstExpr *offset;
    bool with_ties; /* implies ORDER BY */
    List locks;     /* AstLock */
    union {
        AstSelect select;
        List rows; /* VALUES: one AST_ROW each, of lengths not yet compared */
        struct {
            AstQuery *left, *right;
            bool all;
        } set;
    };
};
