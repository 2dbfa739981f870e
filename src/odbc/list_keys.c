/* odbc/list_keys.c: the catalog functions for keys and indexes. */
#include "odbc/listing.h"

#define OF_TABLE LISTING_IN_CATALOG LISTING_IS("n.nspname", 2) LISTING_IS("c.relname", 3)

/* Each column `a` of each constraint `k`, and its place in it. */
#define KEY_COLUMNS                                                          \
    LISTING_TABLES " JOIN pg_catalog.pg_constraint k ON k.conrelid = c.oid " \
                   "JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (k.conkey)"
#define PLACE "pg_catalog.array_position(k.conkey, a.attnum)"

static bool fill_primary_keys(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] = "SELECT 'weir', n.nspname, c.relname, a.attname, " PLACE
                              ", k.conname FROM " KEY_COLUMNS OF_TABLE " AND k.contype = 'p' ORDER BY 2, 3, 5";
    return listing_store(statement, sql, arguments, error);
}

static const Listing primary_keys = {"TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:s PK_NAME", "nnn",
                                     fill_primary_keys};

SQLRETURN SQLPrimaryKeys(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                         SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length) {
    ON_LISTING(handle, primary_keys, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length));
}

SQLRETURN SQLPrimaryKeysW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                          SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length) {
    ON_LISTING(handle, primary_keys, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length));
}

/* The letters are in the order of ODBC's codes, from SQL_CASCADE to SQL_SET_DEFAULT. */
#define RULE(column) "strpos('crnad', " column "::text) - 1"

static bool fill_foreign_keys(Statement *statement, const char *const *given, Error *error) {
    static const char sql[] =
        "SELECT 'weir', pn.nspname, p.relname, pa.attname, 'weir', n.nspname, c.relname, a.attname, " PLACE
        ", " RULE("k.confupdtype") ", " RULE(
            "k.confdeltype") ", k.conname, "
                             "(SELECT min(u.conname::text) FROM pg_catalog.pg_constraint u "
                             "WHERE u.conrelid = p.oid AND u.contype IN ('p', 'u') AND u.conkey = k.confkey), "
                             "CASE WHEN k.condeferred THEN 5 WHEN k.condeferrable THEN 6 ELSE 7 END FROM " KEY_COLUMNS
                             " JOIN pg_catalog.pg_class p ON p.oid = k.confrelid JOIN pg_catalog.pg_namespace pn ON "
                             "pn.oid = p.relnamespace "
                             "JOIN pg_catalog.pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = k.confkey[" PLACE
                             "]" LISTING_IN_CATALOG LISTING_IS("pn.nspname", 2) LISTING_IS(
                                 "p.relname", 3) " AND coalesce($4::text, 'weir') = 'weir'" LISTING_IS("n.nspname", 5)
                                 LISTING_IS("c.relname", 6) " AND k.contype = 'f' ORDER BY 2, 3, 6, 7, 12, 9";
    /* Applications leave one side out with empty strings as well as with null pointers. */
    const char *arguments[LISTING_MAX_ARGUMENTS];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = given[i] != NULL && *given[i] != '\0' ? given[i] : NULL;
    return listing_store(statement, sql, arguments, error);
}

static const Listing foreign_keys = {
    "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME "
    "KEY_SEQ:s UPDATE_RULE:s DELETE_RULE:s FK_NAME PK_NAME DEFERRABILITY:s",
    "nnnnnn", fill_foreign_keys};

SQLRETURN SQLForeignKeys(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                         SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length, SQLCHAR *foreign_catalog,
                         SQLSMALLINT foreign_catalog_length, SQLCHAR *foreign_schema, SQLSMALLINT foreign_schema_length,
                         SQLCHAR *foreign_table, SQLSMALLINT foreign_table_length) {
    ON_LISTING(handle, foreign_keys, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), NARROW_IN(foreign_catalog, foreign_catalog_length),
               NARROW_IN(foreign_schema, foreign_schema_length), NARROW_IN(foreign_table, foreign_table_length));
}

SQLRETURN SQLForeignKeysW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                          SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length,
                          SQLWCHAR *foreign_catalog, SQLSMALLINT foreign_catalog_length, SQLWCHAR *foreign_schema,
                          SQLSMALLINT foreign_schema_length, SQLWCHAR *foreign_table,
                          SQLSMALLINT foreign_table_length) {
    ON_LISTING(handle, foreign_keys, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), WIDE_IN(foreign_catalog, foreign_catalog_length),
               WIDE_IN(foreign_schema, foreign_schema_length), WIDE_IN(foreign_table, foreign_table_length));
}

/* A yes or no among a listing's arguments. */
#define FLAG(condition) NARROW_IN((condition) ? "true" : "false", SQL_NTS)

static bool fill_statistics(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] =
        "SELECT 'weir', n.nspname, c.relname, (NOT x.indisunique)::integer, NULL, i.relname, 3, place, "
        "coalesce(a.attname::text, pg_catalog.pg_get_indexdef(i.oid, place, true)), "
        "CASE x.indoption[place - 1] & 1 WHEN 1 THEN 'D' ELSE 'A' END, NULL, NULL, "
        "pg_catalog.pg_get_expr(x.indpred, x.indrelid) FROM " LISTING_TABLES
        " JOIN pg_catalog.pg_index x ON x.indrelid = c.oid JOIN pg_catalog.pg_class i ON i.oid = x.indexrelid "
        "JOIN pg_catalog.generate_series(1, 64) AS places (place) ON place <= x.indnkeyatts "
        "LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum = x.indkey[place - 1]" OF_TABLE
        " AND (x.indisunique OR NOT $4) ORDER BY 4, 2, 6, 8";
    return listing_store(statement, sql, arguments, error);
}

static const Listing statistics = {
    "TABLE_CAT TABLE_SCHEM TABLE_NAME NON_UNIQUE:s INDEX_QUALIFIER INDEX_NAME TYPE:s ORDINAL_POSITION:s COLUMN_NAME "
    "ASC_OR_DESC CARDINALITY:i PAGES:i FILTER_CONDITION",
    "nnnt", fill_statistics};

SQLRETURN SQLStatistics(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                        SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length, SQLUSMALLINT unique,
                        SQLUSMALLINT accuracy) {
    ON_LISTING(handle, statistics, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), FLAG(unique == SQL_INDEX_UNIQUE));
}

SQLRETURN SQLStatisticsW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                         SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length, SQLUSMALLINT unique,
                         SQLUSMALLINT accuracy) {
    ON_LISTING(handle, statistics, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), FLAG(unique == SQL_INDEX_UNIQUE));
}

static bool store_row_identifier(void *context, weir_stmt *found, Error *error) {
    Statement *statement = context;
    TypeShape shape = odbc_type_shape(&statement->connection->types, (uint32_t)weir_column_int64(found, 1),
                                      (int32_t)weir_column_int64(found, 2));
    ListingRow row = {0};
    listing_add_number(&row, SQL_SCOPE_SESSION);
    listing_add_text(&row, weir_column_text(found, 0));
    listing_add_type(&row, &shape);
    listing_add_number(&row, SQL_PC_NOT_PSEUDO);
    return statement_store_values(statement, row.values, error);
}

/* The primary key identifies a row. No column is a row's version. */
static bool fill_special_columns(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] = "SELECT a.attname, a.atttypid::bigint, a.atttypmod FROM " KEY_COLUMNS OF_TABLE
                              " AND k.contype = 'p' AND $4 ORDER BY n.nspname, " PLACE;
    return connection_query(statement->connection, sql, arguments, store_row_identifier, statement, error);
}

static const Listing special_columns = {
    "SCOPE:s COLUMN_NAME DATA_TYPE:s TYPE_NAME COLUMN_SIZE:i BUFFER_LENGTH:i DECIMAL_DIGITS:s PSEUDO_COLUMN:s", "nnnt",
    fill_special_columns};

SQLRETURN SQLSpecialColumns(SQLHSTMT handle, SQLUSMALLINT kind, SQLCHAR *catalog, SQLSMALLINT catalog_length,
                            SQLCHAR *schema, SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length,
                            SQLUSMALLINT scope, SQLUSMALLINT nullable) {
    ON_LISTING(handle, special_columns, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), FLAG(kind == SQL_BEST_ROWID));
}

SQLRETURN SQLSpecialColumnsW(SQLHSTMT handle, SQLUSMALLINT kind, SQLWCHAR *catalog, SQLSMALLINT catalog_length,
                             SQLWCHAR *schema, SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length,
                             SQLUSMALLINT scope, SQLUSMALLINT nullable) {
    ON_LISTING(handle, special_columns, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), FLAG(kind == SQL_BEST_ROWID));
}
