/* odbc/list_tables.c: the catalog functions for tables, columns, privileges and procedures. */
#include "odbc/listing.h"

static bool is(const char *argument, const char *value) { return argument != NULL && string_equal(argument, value); }
static bool is_blank(const char *argument) { return argument == NULL || *argument == '\0'; }

#define IS_TABLE " AND c.relkind IN ('r', 'p', 'f', 'v', 'm')"

/* System tables are listed only when their type or their schema is asked for. */
static const char tables_sql[] =
    "SELECT 'weir', nspname, relname, kind, '' FROM (SELECT n.nspname, c.relname, "
    "CASE WHEN n.nspname IN ('pg_catalog', 'information_schema', 'weir') THEN 'SYSTEM TABLE' "
    "WHEN c.relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN c.relkind = 'v' THEN 'VIEW' ELSE 'TABLE' END AS kind "
    "FROM " LISTING_TABLES LISTING_IN_CATALOG IS_TABLE LISTING_LIKE("n.nspname", 2) LISTING_LIKE(
        "c.relname",
        3) ") t "
           "WHERE strpos(',' || upper(translate($4, ''' ', '')) || ',', ',' || replace(kind, ' ', '') || ',') > 0 "
           "OR (coalesce($4, '') IN ('', '%') AND (kind <> 'SYSTEM TABLE' OR replace($2, '\\', '') = nspname::text)) "
           "ORDER BY 4, 2, 3";

static bool fill_tables(Statement *statement, const char *const *arguments, Error *error) {
    const char *catalog = arguments[0], *schema = arguments[1], *table = arguments[2], *sql = tables_sql;
    if (is(catalog, SQL_ALL_CATALOGS) && is(schema, "") && is(table, ""))
        sql = "SELECT 'weir', NULL, NULL, NULL, NULL";
    else if (is(schema, SQL_ALL_SCHEMAS) && is_blank(catalog) && is(table, ""))
        sql = "SELECT NULL, nspname, NULL, NULL, NULL FROM pg_catalog.pg_namespace ORDER BY 2";
    else if (is(arguments[3], SQL_ALL_TABLE_TYPES) && is_blank(catalog) && is_blank(schema) && is(table, ""))
        sql = "SELECT NULL, NULL, NULL, kind, NULL "
              "FROM (VALUES ('LOCAL TEMPORARY'), ('SYSTEM TABLE'), ('TABLE'), ('VIEW')) AS t (kind) ORDER BY 4";
    return listing_store(statement, sql, arguments, error);
}

static const Listing tables = {"TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS", "nppt", fill_tables};

SQLRETURN SQLTables(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                    SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length, SQLCHAR *types,
                    SQLSMALLINT types_length) {
    ON_LISTING(handle, tables, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), NARROW_IN(types, types_length));
}

SQLRETURN SQLTablesW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                     SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length, SQLWCHAR *types,
                     SQLSMALLINT types_length) {
    ON_LISTING(handle, tables, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), WIDE_IN(types, types_length));
}

static bool store_column(void *context, weir_stmt *found, Error *error) {
    enum { SCHEMA, TABLE, NAME, TYPE, MODIFIER, NOT_NULL, DEFAULT, POSITION };
    Statement *statement = context;
    TypeShape shape = odbc_type_shape(&statement->connection->types, (uint32_t)weir_column_int64(found, TYPE),
                                      (int32_t)weir_column_int64(found, MODIFIER));
    bool not_null = weir_column_int64(found, NOT_NULL) != 0;
    ListingRow row = {0};
    listing_add_text(&row, "weir");
    for (int i = SCHEMA; i <= NAME; i++) listing_add_text(&row, weir_column_text(found, i));
    listing_add_type(&row, &shape);
    listing_add_number_if(&row, shape.radix != 0, shape.radix);
    listing_add_number(&row, not_null ? SQL_NO_NULLS : SQL_NULLABLE);
    listing_add_text(&row, "");
    listing_add_text(&row, weir_column_text(found, DEFAULT));
    listing_add_number(&row, shape.verbose_type);
    listing_add_number_if(&row, shape.subcode != 0, shape.subcode);
    listing_add_number_if(&row, shape.type->octets == 0 && shape.radix == 0, shape.octets);
    listing_add_number(&row, weir_column_int64(found, POSITION));
    listing_add_text(&row, not_null ? "NO" : "YES");
    return statement_store_values(statement, row.values, error);
}

static bool fill_columns(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] =
        "SELECT n.nspname, c.relname, a.attname, a.atttypid::bigint, a.atttypmod, a.attnotnull, "
        "pg_catalog.pg_get_expr(d.adbin, d.adrelid), a.attnum FROM " LISTING_TABLES
        " JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 "
        "LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum" LISTING_IN_CATALOG IS_TABLE
            LISTING_LIKE("n.nspname", 2) LISTING_LIKE("c.relname", 3) LISTING_LIKE("a.attname", 4) " ORDER BY 1, 2, 8";
    return connection_query(statement->connection, sql, arguments, store_column, statement, error);
}

#define TYPE_COLUMNS                                                                                            \
    "DATA_TYPE:s TYPE_NAME COLUMN_SIZE:i BUFFER_LENGTH:i DECIMAL_DIGITS:s NUM_PREC_RADIX:s NULLABLE:s REMARKS " \
    "COLUMN_DEF SQL_DATA_TYPE:s SQL_DATETIME_SUB:s CHAR_OCTET_LENGTH:i ORDINAL_POSITION:i IS_NULLABLE"

static const Listing columns = {"TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME " TYPE_COLUMNS, "nppp", fill_columns};

SQLRETURN SQLColumns(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                     SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length, SQLCHAR *column,
                     SQLSMALLINT column_length) {
    ON_LISTING(handle, columns, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), NARROW_IN(column, column_length));
}

SQLRETURN SQLColumnsW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                      SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length, SQLWCHAR *column,
                      SQLSMALLINT column_length) {
    ON_LISTING(handle, columns, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), WIDE_IN(column, column_length));
}

static bool fill_table_privileges(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] =
        "SELECT 'weir', table_schema, table_name, grantor, grantee, privilege_type, is_grantable "
        "FROM information_schema.table_privileges" LISTING_IN_CATALOG LISTING_LIKE("table_schema", 2)
            LISTING_LIKE("table_name", 3) " ORDER BY 2, 3, 6, 5";
    return listing_store(statement, sql, arguments, error);
}

static const Listing table_privileges = {"TABLE_CAT TABLE_SCHEM TABLE_NAME GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE",
                                         "npp", fill_table_privileges};

SQLRETURN SQLTablePrivileges(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                             SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length) {
    ON_LISTING(handle, table_privileges, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length));
}

SQLRETURN SQLTablePrivilegesW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                              SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length) {
    ON_LISTING(handle, table_privileges, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length));
}

static bool fill_column_privileges(Statement *statement, const char *const *arguments, Error *error) {
    static const char sql[] =
        "SELECT 'weir', table_schema, table_name, column_name, grantor, grantee, privilege_type, is_grantable "
        "FROM information_schema.column_privileges" LISTING_IN_CATALOG LISTING_IS("table_schema", 2)
            LISTING_IS("table_name", 3) LISTING_LIKE("column_name", 4) " ORDER BY 2, 3, 4, 7";
    return listing_store(statement, sql, arguments, error);
}

static const Listing column_privileges = {
    "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE", "nnnp",
    fill_column_privileges};

SQLRETURN SQLColumnPrivileges(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                              SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length, SQLCHAR *column,
                              SQLSMALLINT column_length) {
    ON_LISTING(handle, column_privileges, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(table, table_length), NARROW_IN(column, column_length));
}

SQLRETURN SQLColumnPrivilegesW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                               SQLSMALLINT schema_length, SQLWCHAR *table, SQLSMALLINT table_length, SQLWCHAR *column,
                               SQLSMALLINT column_length) {
    ON_LISTING(handle, column_privileges, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(table, table_length), WIDE_IN(column, column_length));
}

/* Weir has no procedures, so these two have columns and no rows. */
static const Listing procedures = {
    "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME NUM_INPUT_PARAMS:i NUM_OUTPUT_PARAMS:i "
    "NUM_RESULT_SETS:i REMARKS PROCEDURE_TYPE:s",
    "npp"};
static const Listing procedure_columns = {
    "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME COLUMN_NAME COLUMN_TYPE:s " TYPE_COLUMNS, "nppp"};

SQLRETURN SQLProcedures(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                        SQLSMALLINT schema_length, SQLCHAR *name, SQLSMALLINT name_length) {
    ON_LISTING(handle, procedures, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(name, name_length));
}

SQLRETURN SQLProceduresW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                         SQLSMALLINT schema_length, SQLWCHAR *name, SQLSMALLINT name_length) {
    ON_LISTING(handle, procedures, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(name, name_length));
}

SQLRETURN SQLProcedureColumns(SQLHSTMT handle, SQLCHAR *catalog, SQLSMALLINT catalog_length, SQLCHAR *schema,
                              SQLSMALLINT schema_length, SQLCHAR *name, SQLSMALLINT name_length, SQLCHAR *column,
                              SQLSMALLINT column_length) {
    ON_LISTING(handle, procedure_columns, NARROW_IN(catalog, catalog_length), NARROW_IN(schema, schema_length),
               NARROW_IN(name, name_length), NARROW_IN(column, column_length));
}

SQLRETURN SQLProcedureColumnsW(SQLHSTMT handle, SQLWCHAR *catalog, SQLSMALLINT catalog_length, SQLWCHAR *schema,
                               SQLSMALLINT schema_length, SQLWCHAR *name, SQLSMALLINT name_length, SQLWCHAR *column,
                               SQLSMALLINT column_length) {
    ON_LISTING(handle, procedure_columns, WIDE_IN(catalog, catalog_length), WIDE_IN(schema, schema_length),
               WIDE_IN(name, name_length), WIDE_IN(column, column_length));
}
