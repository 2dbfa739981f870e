/* dialect/select/parts.h: what a Select is made of, for the steps that build one. */
#pragma once

#include "dialect/select.h"

/* The last clause that SQL applies, of those it has. */
typedef enum Stage { STAGE_ROWS, STAGE_GROUPED, STAGE_WINDOWED, STAGE_LIMITED } Stage;

typedef struct FromItem {
    const char *join; /* the keywords before it, unless it comes first */
    const Sql *table;
    const Sql *on; /* NULL if there is no condition */
} FromItem;

typedef struct OrderItem {
    const Term *term;
    SortDirection direction;
    const Sql *sql;
} OrderItem;

struct Select {
    Stage stage;
    List columns;                 /* of Binding */
    List from;                    /* of FromItem */
    List where, group_by, having; /* of Sql */
    List order;                   /* of OrderItem */
    const Sql *limit;
    const Sql *lock;                  /* FOR UPDATE or the like, which only the outermost query can have */
    List definitions;                 /* of NamedQuery: the CTEs that it reads, each after those that it reads itself */
    bool is_one_group;                /* aggregated without GROUP BY */
    bool has_full_join, has_subquery; /* in its FROM */
    bool reads_working_table;         /* so it must stay the outermost query of a recursive step */
    size_t table_count;
    double rows, rows_read; /* estimates of what it gives, and of all its tables together */
};

/* A query whose columns are called c1, c2, ..., so that another can read it. */
struct NamedQuery {
    const Sql *name, *body; /* a subquery has no name, and a working table no body */
    const Select *select;   /* whose columns and then order keys these are */
    bool is_recursive;
};

/* A copy whose lists can be added to. NULL for NULL. */
MUST_CHECK Select *select_copy(Writer *writer, const Select *select);

/* A copy at `latest` or an earlier stage, for which it may have been made a subquery. */
MUST_CHECK Select *select_at_stage(Writer *writer, const Select *select, Stage latest);

/* Makes it a subquery. */
MUST_CHECK Select *select_enclose(Writer *writer, const Select *select);

MUST_CHECK const Select *select_unordered(Writer *writer, const Select *select);

/* Adds a column, or refuses if the source could not return it exactly. */
MUST_CHECK bool select_add_column(Writer *writer, List *columns, const Column *column, const Term *term);

/* Adds a key, unless it is the same for every row. */
MUST_CHECK bool select_order_by(Writer *writer, Select *select, const Term *term, SortDirection direction);

/* Takes on another's CTEs and tables. */
MUST_CHECK bool select_absorb(Writer *writer, Select *select, const Select *other);

/* The whole query but its WITH, selecting a List of Sql. Its order is left out unless a LIMIT needs it. */
MUST_CHECK const Sql *select_as_subquery(Writer *writer, const Select *select, List items);

/* A new name for a CTE. */
MUST_CHECK const Sql *write_query_name(Writer *writer);

/* Writes a List of FromItem. */
void compose_from(Composer *composer, List items);

/* All of a query's columns. */
MUST_CHECK Select *select_from(Writer *writer, const NamedQuery *query);

/* Appends what can be written of a condition's terms to `clause`, and the inexact ones to `remainder`.
 * Without a `remainder` it refuses those. */
MUST_CHECK bool write_conjuncts(Writer *writer, List scope, const Expr *condition, List *clause, List *remainder);

/* The input grouped, with its keys as its columns. `scope` gets the Bindings that its aggregates can read. */
MUST_CHECK Select *select_group(Writer *writer, const Plan *aggregate, const Select *input, List *scope);

/* These make up select_join. `terms` is the join's condition, and `right`'s WHERE is still to be applied. */
MUST_CHECK bool check_join_speed(Writer *writer, const Plan *join, const Select *left, const Select *right, List terms);
MUST_CHECK const Select *select_by_match(Writer *writer, const Plan *join, const Select *left, const Select *right);
