/* source/libpq/catalog_rows.h: queries on a server's own catalog, and their rows, which are in text form. */
#pragma once

#include "source/describe.h"
#include "source/libpq/link.h"

/* What `@schema` and `@name` stand for in a catalog query: string literals, or NULL. A NULL schema is the default one.
 */
typedef struct CatalogTarget {
    const char *schema, *name;
} CatalogTarget;

/* For a query of one column. */
MUST_CHECK bool catalog_rows_list_strings(Link *link, const char *sql, Arena *arena, List *out, Error *error);

/* For a query of a RemoteName's schema, name, table, kind and comment. */
MUST_CHECK bool catalog_rows_list_names(Link *link, const char *template, NameFilter filter, Arena *arena, List *out,
                                        Error *error);

/* Runs a link's first statements, of which one gives a row of its default schema and its traits. */
MUST_CHECK bool catalog_rows_set_up(Link *link, const char *sql, Error *error);

typedef struct CatalogRow {
    const PGresult *result;
    int index;
} CatalogRow;

#define CATALOG_ROWS_EACH(row, from) for (CatalogRow row = {from, 0}; (row).index < PQntuples(from); (row).index++)

/* The first is empty for a NULL. */
const char *row_text(CatalogRow row, int field);
const char *row_text_or_null(CatalogRow row, int field);
int64_t row_integer(CatalogRow row, int field);

/* Fills a table from the results of its queries. These have, in order:
 *     the table      schema, name, kind, comment, rows, traits, whether it has children, a view's query
 *     its columns    name, declared type, NOT NULL, default, comment, distinct values, traits, then the driver's own
 *     its indexes    name, method, unique, primary, constraint, predicate; then a part's column, expression, DESC
 *     its checks     name, expression
 *     its keys       name, target schema, target table, on update, on delete; then a column and its target */
enum { CATALOG_TABLE, CATALOG_COLUMNS, CATALOG_INDEXES, CATALOG_CHECKS, CATALOG_FOREIGN_KEYS, CATALOG_RESULT_COUNT };
enum { CATALOG_COLUMN_OWN_FIELDS = 7 };

/* What a driver makes of its own fields. */
typedef struct ColumnReader {
    Type (*type)(CatalogRow column);                                               /* TYPE_NONE if Weir lacks it */
    bool (*finish)(Description *description, CatalogRow row, TableColumn *column); /* may be NULL */
} ColumnReader;

MUST_CHECK bool catalog_rows_describe(Link *link, const char *template, CatalogTarget target, ColumnReader reader,
                                      Description *description);
