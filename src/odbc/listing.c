/* odbc/listing.c: what the catalog functions share, and the list of types. */
#include "odbc/listing.h"

#include <stdio.h>

#include "odbc/descriptor.h"

static bool add_columns(Statement *statement, const char *columns, Error *error) {
    for (const char *at = columns; *at != '\0'; at += strspn(at, " ")) {
        Text name = {at, strcspn(at, ": ")};
        uint32_t oid = at[name.length] != ':' ? OID_TEXT : at[name.length + 1] == 's' ? OID_INT2 : OID_INT4;
        TRY(descriptor_add_column(&statement->columns, name, oid, -1, error));
        at += strcspn(at, " ");
    }
    return true;
}

/* Under SQL_ATTR_METADATA_ID every argument is an identifier, quoted or folded as in SQL. */
static const char *as_identifier(Arena *arena, const char *argument, bool for_like, Error *error) {
    Text name = text_trim(text_of(argument));
    bool quoted = name.length >= 2 && text_starts_with(name, "\"") && text_ends_with(name, "\"");
    Buffer out = {0};
    for (size_t i = quoted; i < name.length - quoted; i++) {
        char c = name.data[i];
        if (for_like && (c == '%' || c == '_' || c == '\\')) buffer_append_char(&out, '\\');
        buffer_append_char(&out, (char)(quoted ? c : ascii_lower(c)));
        if (quoted && c == '"') i++;
    }
    return buffer_finish_string(&out, arena, error);
}

static bool fill(Statement *statement, const Listing *listing, const StringIn *given, Error *error) {
    Arena *arena = &statement->result.arena;
    const char *arguments[LISTING_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; listing->arguments[i] != '\0'; i++) {
        TRY(odbc_string_read(arena, given[i], &arguments[i], error));
        if (statement->metadata_id && arguments[i] != NULL && listing->arguments[i] != 't')
            TRY(arguments[i] = as_identifier(arena, arguments[i], listing->arguments[i] == 'p', error));
    }
    TRY(add_columns(statement, listing->columns, error));
    return listing->fill == NULL || listing->fill(statement, arguments, error);
}

bool listing_run(Statement *statement, const Listing *listing, const StringIn *arguments, Error *error) {
    TRY(statement_check_closed(statement, error));
    statement_discard(statement);
    if (!fill(statement, listing, arguments, error)) {
        statement_discard(statement);
        return false;
    }
    statement->executed = statement->result.open = statement->result.stored = true;
    statement->row_count = (SQLLEN)statement->result.rows.count;
    return true;
}

bool listing_store(Statement *statement, const char *sql, const char *const *arguments, Error *error) {
    return connection_query(statement->connection, sql, arguments, statement_store_row, statement, error);
}

void listing_add_text(ListingRow *row, const char *text) {
    row->values[row->count++] = text != NULL ? text_of(text) : (Text){0};
}

void listing_add_number(ListingRow *row, int64_t number) {
    char *digits = row->digits[row->count];
    (void)snprintf(digits, sizeof row->digits[0], "%lld", (long long)number);
    listing_add_text(row, digits);
}

void listing_add_number_if(ListingRow *row, bool applies, int64_t number) {
    if (applies)
        listing_add_number(row, number);
    else
        listing_add_text(row, NULL);
}

static bool has_digits(const OdbcType *type) {
    return type->kind == VALUE_INTEGER || type->kind == VALUE_DECIMAL || type->digits > 0;
}

void listing_add_type(ListingRow *row, const TypeShape *shape) {
    listing_add_number(row, shape->concise_type);
    listing_add_text(row, shape->type->name);
    listing_add_number(row, shape->size);
    listing_add_number(row, shape->octets);
    listing_add_number_if(row, has_digits(shape->type), shape->digits);
}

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
    listing_add_number_if(&row, has_digits(type), 0);
    listing_add_number_if(&row, has_digits(type), is_numeric ? MAX_PRECISION : type->digits);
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
