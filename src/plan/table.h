/* plan/table.h: what is known of a source's table. It never changes once loaded, and outlives the plans that name it.
 *
 * A trait is a word that a source states about itself or about a column, such as "collation=nondeterministic" or
 * "encoding=utf16". Only a dialect's guards give traits a meaning. */
#pragma once

#include "base/list.h"
#include "types/type.h"

typedef struct Source Source; /* source/source.h */

typedef struct TableColumn {
    const char *name; /* as the source spells it */
    Type type;
    const char *remote_type; /* as the source declares it */
    List traits;             /* of char */
    bool not_null;
    const char *default_text, *comment;  /* NULL for none */
    double distinct_values;              /* an estimate; 0 if unknown */
    const struct ColumnSummary *summary; /* plan/summary.h; NULL if unknown */
} TableColumn;

typedef struct IndexPart {
    int column;             /* position in the table, from 0; -1 for an expression */
    const char *expression; /* its text, if the source tells */
    bool descending;
} IndexPart;

/* A primary key is listed as an index even where the source keeps none for it. */
typedef struct TableIndex {
    const char *name;
    const char *method;
    List parts; /* of IndexPart */
    bool is_unique, is_primary, is_constraint;
    const char *predicate; /* NULL unless partial */
} TableIndex;

typedef struct ForeignKey {
    const char *name;
    const char *target_schema, *target_table; /* as the source spells them */
    List columns, target_columns;             /* of char */
    char on_update, on_delete;                /* as in pg_constraint */
} ForeignKey;

typedef struct TableCheck {
    const char *name, *expression;
} TableCheck;

typedef struct Table {
    Source *source;
    uint32_t oid;
    const char *schema;         /* in Weir: "crm" or "crm.sales" */
    const char *remote_catalog; /* NULL unless the source must be told it */
    const char *remote_schema;  /* NULL where the source has no schemas */
    const char *name;           /* as the source spells it */
    char kind;                  /* as pg_class.relkind */
    bool has_children;          /* a scan also gives the rows of inheriting tables, which its keys do not cover */
    const char *comment;
    TableColumn *columns;
    size_t column_count;
    const char *definition; /* a view's query, in the source's own SQL; else NULL */
    List indexes, foreign_keys, checks;
    List traits; /* of char: the source's and the table's own */
    double rows; /* an estimate; negative if unknown */
    const struct Partitioning
        *partitioning; /* plan/partitioning.h; NULL unless it is one of Weir's partitioned tables */
} Table;

/* NULL if it has none. */
const TableIndex *table_primary_key(const Table *table);

bool traits_have(List traits, const char *trait);
