/* odbc/list_types.c: SQLGetTypeInfo. */
#include "odbc/listing.h"

static bool store_type(Statement *statement, const TypeShape *shape, Error *error) {
    enum { MAX_PRECISION = 1000, MAX_LENGTH = 10485760 };
    const OdbcType *type = shape->type;
    const char *prefix = odbc_type_literal_prefix(type);
    bool is_numeric = type->sql_type == SQL_NUMERIC;
    ListingRow row = {0};
    listing_add_text(&row, type->name);
    listing_add_number(&row, shape->concise_type);
    listing_add_number(&row, is_numeric ? MAX_PRECISION : type->create_parameters != NULL ? MAX_LENGTH : shape->size);
    listing_add_text(&row, prefix);
    listing_add_text(&row, prefix != NULL ? "'" : NULL);
    listing_add_text(&row, type->create_parameters);
    listing_add_number(&row, SQL_NULLABLE);
    listing_add_number(&row, type->kind == VALUE_TEXT);
    listing_add_number(&row, type->kind == VALUE_TEXT ? SQL_PRED_SEARCHABLE : SQL_PRED_BASIC);
    listing_add_number_if(&row, shape->radix != 0, SQL_FALSE); /* unsigned */
    listing_add_number(&row, SQL_FALSE);                       /* money */
    listing_add_number_if(&row, shape->radix != 0, SQL_FALSE); /* counts by itself */
    listing_add_text(&row, type->name);
    listing_add_number_if(&row, odbc_type_has_digits(type), 0);
    listing_add_number_if(&row, odbc_type_has_digits(type), is_numeric ? MAX_PRECISION : type->digits);
    listing_add_number(&row, shape->verbose_type);
    listing_add_number_if(&row, shape->subcode != 0, shape->subcode);
    listing_add_number_if(&row, shape->radix != 0, shape->radix);
    listing_add_text(&row, NULL);
    return statement_store_values(statement, row.values, error);
}

/* In the order of their codes. Text is there both narrow and wide, whichever the connection reports. */
static bool list_types(Statement *statement, SQLSMALLINT wanted, Error *error) {
    static const Listing listing = {
        "TYPE_NAME DATA_TYPE:s COLUMN_SIZE:i LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:s CASE_SENSITIVE:s "
        "SEARCHABLE:s UNSIGNED_ATTRIBUTE:s FIXED_PREC_SCALE:s AUTO_UNIQUE_VALUE:s LOCAL_TYPE_NAME MINIMUM_SCALE:s "
        "MAXIMUM_SCALE:s SQL_DATA_TYPE:s SQL_DATETIME_SUB:s NUM_PREC_RADIX:i INTERVAL_PRECISION:s",
        ""};
    if (wanted != SQL_ALL_TYPES && odbc_sql_type(wanted) == NULL)
        return error_set(error, ODBC_BAD_SQL_TYPE, "%d is no SQL type", wanted);
    TRY(listing_run(statement, &listing, NULL, error));
    TypeRules rules = statement->connection->types;
    for (SQLSMALLINT code = SQL_GUID; code <= SQL_TYPE_TIMESTAMP; code++) {
        if (wanted != SQL_ALL_TYPES && odbc_type_modern(wanted) != odbc_type_modern(code)) continue;
        rules.wide = code == SQL_WCHAR || code == SQL_WVARCHAR;
        for (const OdbcType *type = odbc_types; type->name != NULL; type++) {
            TypeShape shape = odbc_type_shape(&rules, type->oid, -1);
            if (shape.concise_type == code) TRY(store_type(statement, &shape, error));
        }
    }
    statement->row_count = (SQLLEN)statement->result.rows.count;
    return true;
}

SQLRETURN SQLGetTypeInfo(SQLHSTMT handle, SQLSMALLINT type) {
    ON_STATEMENT(handle, list_types(statement, type, error));
}

SQLRETURN SQLGetTypeInfoW(SQLHSTMT handle, SQLSMALLINT type) { return SQLGetTypeInfo(handle, type); }
