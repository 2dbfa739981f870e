/* odbc/listing.h: what the catalog functions share. Each gives a stored result, mostly from a query on pg_catalog. */
#pragma once

#include "odbc/connection.h"
#include "odbc/statement.h"

enum { LISTING_MAX_ARGUMENTS = 6, LISTING_MAX_COLUMNS = 19 };

typedef struct Listing {
    /* Names with blanks between them. One that ends in :s is a smallint, in :i an integer; the rest are text. */
    const char *columns;
    /* A letter for each argument: p for a search pattern, n for a name, t for text to be taken as it is. */
    const char *arguments;
    /* Makes the rows. A null pointer from the application is NULL in `arguments`. */
    bool (*fill)(Statement *statement, const char *const *arguments, Error *error);
} Listing;

MUST_CHECK bool listing_run(Statement *statement, const Listing *listing, const StringIn *arguments, Error *error);

/* Adds the rows of a query as they are. */
MUST_CHECK bool listing_store(Statement *statement, const char *sql, const char *const *arguments, Error *error);

/* A row under construction. Values are added from left to right. */
typedef struct ListingRow {
    Text values[LISTING_MAX_COLUMNS];
    char digits[LISTING_MAX_COLUMNS][24];
    size_t count;
} ListingRow;

void listing_add_text(ListingRow *row, const char *text);
void listing_add_number(ListingRow *row, int64_t number);

/* The number if it `applies`, and NULL otherwise. */
void listing_add_number_if(ListingRow *row, bool applies, int64_t number);

/* The columns that describe a type, as SQLColumns and SQLSpecialColumns have them: from DATA_TYPE to DECIMAL_DIGITS. */
void listing_add_type(ListingRow *row, const TypeShape *shape);

/* Pieces of SQL. The catalog is always the first argument. */
#define LISTING_TABLES "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
#define LISTING_LIKE(column, number) " AND ($" #number "::text IS NULL OR " column "::text LIKE $" #number ")"
#define LISTING_IS(column, number) " AND ($" #number "::text IS NULL OR " column "::text = $" #number ")"
#define LISTING_IN_CATALOG " WHERE coalesce($1::text, '') IN ('', 'weir', '%')"

/* The body of a catalog function. Each argument is a StringIn. */
#define ON_LISTING(handle, listing, ...) \
    ON_STATEMENT(handle, listing_run(statement, &(listing), (StringIn[]){__VA_ARGS__}, error))
