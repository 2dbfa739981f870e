/* odbc/describe.c: what the application may ask about a statement's parameters and columns. */
#include <stdio.h>

#include "odbc/connection.h"
#include "odbc/descriptor.h"
#include "odbc/statement.h"

static bool count_parameters(const Statement *statement, SQLSMALLINT *count, Error *error) {
    if (statement->text == NULL) return error_set(error, ODBC_SEQUENCE, "no statement has been prepared");
    odbc_write_integer(count, sizeof *count, (int64_t)statement->marker_count);
    return true;
}

SQLRETURN SQLNumParams(SQLHSTMT handle, SQLSMALLINT *count) {
    ON_STATEMENT(handle, count_parameters(statement, count, error));
}

typedef struct Description {
    SQLSMALLINT *type;
    SQLULEN *size;
    SQLSMALLINT *digits, *nullable;
} Description;

static bool give_description(Description out, SQLSMALLINT type, SQLULEN size, SQLSMALLINT digits,
                             SQLSMALLINT nullable) {
    if (out.type != NULL) *out.type = type;
    if (out.size != NULL) *out.size = size;
    if (out.digits != NULL) *out.digits = digits;
    if (out.nullable != NULL) *out.nullable = nullable;
    return true;
}

/* A parameter of a later statement of a batch is text: that statement may not be valid until the others have run. */
static bool describe_parameter(Statement *statement, SQLUSMALLINT number, Description out, Error *error) {
    TRY(statement_describe(statement, error));
    if (number < 1 || number > statement->marker_count)
        return error_set(error, ODBC_BAD_INDEX, "there is no parameter %u", number);
    uint32_t oid = statement->part == 0 ? weir_parameter_oid(statement->prepared, number) : OID_TEXT;
    TypeShape shape = odbc_type_shape(&statement->connection->types, oid, -1);
    return give_description(out, shape.concise_type, (SQLULEN)shape.size, shape.digits, SQL_NULLABLE);
}

SQLRETURN SQLDescribeParam(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *digits,
                           SQLSMALLINT *nullable) {
    ON_STATEMENT(handle, describe_parameter(statement, number, (Description){type, size, digits, nullable}, error));
}

static bool count_columns(Statement *statement, SQLSMALLINT *count, Error *error) {
    TRY(statement_describe(statement, error));
    if (count != NULL) *count = statement->columns.count;
    return true;
}

SQLRETURN SQLNumResultCols(SQLHSTMT handle, SQLSMALLINT *count) {
    ON_STATEMENT(handle, count_columns(statement, count, error));
}

static bool check_column(Statement *statement, SQLUSMALLINT number, Error *error) {
    if (statement->columns.count == 0) return error_set(error, ODBC_NOT_A_QUERY, "the statement returns no columns");
    if (number >= 1 && number <= statement->columns.count) return true;
    return error_set(error, ODBC_BAD_INDEX, "there is no column %u", number);
}

static bool describe_column(Statement *statement, SQLUSMALLINT number, StringOut name, Description out, Error *error) {
    TRY(statement_describe(statement, error) && check_column(statement, number, error));
    const DescriptorRecord *column = &statement->columns.records[number - 1];
    TRY(odbc_string_write(&statement->handle, column->name, name, error));
    return give_description(out, column->concise_type, column->length, column->scale, column->nullable);
}

SQLRETURN SQLDescribeCol(SQLHSTMT handle, SQLUSMALLINT number, SQLCHAR *name, SQLSMALLINT capacity, SQLSMALLINT *length,
                         SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *digits, SQLSMALLINT *nullable) {
    ON_STATEMENT(handle, describe_column(statement, number, (StringOut){name, capacity, STRING_NARROW, length},
                                         (Description){type, size, digits, nullable}, error));
}

SQLRETURN SQLDescribeColW(SQLHSTMT handle, SQLUSMALLINT number, SQLWCHAR *name, SQLSMALLINT capacity,
                          SQLSMALLINT *length, SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *digits,
                          SQLSMALLINT *nullable) {
    ON_STATEMENT(handle, describe_column(statement, number, (StringOut){name, capacity, STRING_WIDE, length},
                                         (Description){type, size, digits, nullable}, error));
}

static bool column_attribute(Statement *statement, SQLUSMALLINT number, SQLUSMALLINT field, StringOut text,
                             SQLLEN *value, Error *error) {
    SQLLEN ignored;
    TRY(statement_describe(statement, error));
    if (field != SQL_DESC_COUNT && field != SQL_COLUMN_COUNT) TRY(check_column(statement, number, error));
    return descriptor_get_field(&statement->columns, &statement->handle, number, field, text,
                                value != NULL ? value : &ignored, error);
}

SQLRETURN SQLColAttribute(SQLHSTMT handle, SQLUSMALLINT number, SQLUSMALLINT field, SQLPOINTER text,
                          SQLSMALLINT capacity, SQLSMALLINT *length, SQLLEN *value) {
    ON_STATEMENT(handle, column_attribute(statement, number, field, (StringOut){text, capacity, STRING_NARROW, length},
                                          value, error));
}

SQLRETURN SQLColAttributeW(SQLHSTMT handle, SQLUSMALLINT number, SQLUSMALLINT field, SQLPOINTER text,
                           SQLSMALLINT capacity, SQLSMALLINT *length, SQLLEN *value) {
    ON_STATEMENT(handle, column_attribute(statement, number, field,
                                          (StringOut){text, capacity, STRING_WIDE_BYTES, length}, value, error));
}

static bool keep_name(Descriptor *columns, weir_stmt *row, int column, const char **out, Error *error) {
    const char *name = weir_column_text(row, column);
    *out = arena_strdup(&columns->names, name != NULL ? name : "", error);
    return *out != NULL;
}

static bool receive_origin(void *context, weir_stmt *row, Error *error) {
    Descriptor *columns = context;
    for (DescriptorRecord *record = columns->records; record < columns->records + columns->count; record++) {
        if (record->table_oid != weir_column_int64(row, 0) || record->table_position != weir_column_int64(row, 1))
            continue;
        TRY(keep_name(columns, row, 2, &record->schema, error) && keep_name(columns, row, 3, &record->table, error) &&
            keep_name(columns, row, 4, &record->base_column, error));
        record->catalog = "weir";
        record->table_oid = 0;
    }
    return true;
}

bool statement_find_origins(Statement *statement, uint32_t table_oid, Error *error) {
    char oid[16];
    (void)snprintf(oid, sizeof oid, "%u", table_oid);
    return connection_query(
        statement->connection,
        "SELECT c.oid::bigint, a.attnum, n.nspname, c.relname, a.attname FROM pg_catalog.pg_class c "
        "JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace "
        "JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid WHERE c.oid = $1 AND a.attrelid = $1",
        (const char *[]){oid}, receive_origin, &statement->columns, error);
}
