/* odbc/descriptor.c: the records of a descriptor, and the calls that bind buffers to them. */
#include "odbc/descriptor.h"

#include "base/memory.h"
#include "odbc/statement.h"

void descriptor_clear(Descriptor *descriptor) {
    free(descriptor->records);
    descriptor->records = NULL;
    descriptor->count = 0;
    arena_free(&descriptor->names);
}

DescriptorRecord *descriptor_reach(Descriptor *descriptor, int number, Error *error) {
    if (number < 1 || number > INT16_MAX) {
        error_write(error, 0, ODBC_BAD_INDEX, "there is no column or parameter %d", number);
        return NULL;
    }
    if (number > descriptor->count) {
        DescriptorRecord *records = memory_resize(descriptor->records, (size_t)number, sizeof *records, error);
        TRY(records);
        DescriptorRecord blank = {.nullable = SQL_NULLABLE, .parameter_type = SQL_PARAM_INPUT, .unnamed = SQL_UNNAMED};
        if (descriptor->role == DESCRIPTOR_APPLICATION) blank.type = blank.concise_type = SQL_C_DEFAULT;
        descriptor->records = records;
        while (descriptor->count < number) records[descriptor->count++] = blank;
    }
    return &descriptor->records[number - 1];
}

void descriptor_set_type(DescriptorRecord *record, SQLSMALLINT concise_type) {
    record->concise_type = concise_type;
    record->type = odbc_type_verbose(concise_type, &record->interval_code);
    record->scale = 0;
    record->precision = concise_type == SQL_NUMERIC ? 38 : record->interval_code > SQL_CODE_TIME ? 6 : 0;
    record->interval_precision = record->type == SQL_INTERVAL ? 2 : 0;
}

DescriptorRecord *descriptor_add_column(Descriptor *descriptor, Text name, uint32_t oid, int32_t modifier,
                                        Error *error) {
    DescriptorRecord *record = descriptor_reach(descriptor, descriptor->count + 1, error);
    TRY(record);
    TypeShape shape = odbc_type_shape(&descriptor->connection->types, oid, modifier);
    ValueKind kind = shape.type->kind;
    const char *prefix = odbc_type_literal_prefix(shape.type);
    *record = (DescriptorRecord){
        .concise_type = shape.concise_type,
        .type = shape.verbose_type,
        .interval_code = shape.subcode,
        .precision = (SQLSMALLINT)(value_is_datetime(kind) ? shape.digits : MIN(shape.size, INT16_MAX)),
        .scale = shape.digits,
        .nullable = SQL_NULLABLE,
        .unnamed = SQL_NAMED,
        .searchable = kind == VALUE_TEXT ? SQL_PRED_SEARCHABLE : SQL_PRED_BASIC,
        .is_unsigned = (SQLSMALLINT)(shape.radix == 0),
        .updatable = SQL_ATTR_READWRITE_UNKNOWN,
        .radix = shape.radix,
        .case_sensitive = kind == VALUE_TEXT,
        .length = (SQLULEN)shape.size,
        .octet_length = shape.octets,
        .display_size = shape.display_size,
        .name = arena_string(&descriptor->names, name, error),
        .type_name = shape.type->name,
        .literal_prefix = prefix,
        .literal_suffix = prefix != NULL ? "'" : NULL,
        .kind = kind,
    };
    return record->name != NULL ? record : NULL;
}

BindingSteps descriptor_steps(const Descriptor *descriptor, const DescriptorRecord *record, const CType *type) {
    if (descriptor->bind_type != SQL_BIND_BY_COLUMN)
        return (BindingSteps){descriptor->bind_type, descriptor->bind_type};
    return (BindingSteps){type != NULL && type->size != 0 ? type->size : record->octet_length, sizeof(SQLLEN)};
}

Binding descriptor_binding(const Descriptor *descriptor, const DescriptorRecord *record, SQLSMALLINT c_type,
                           size_t row) {
    SQLLEN offset = descriptor->bind_offset != NULL ? *descriptor->bind_offset : 0;
    Binding first = {binding_displace(record->data, offset), binding_displace(record->length_pointer, offset),
                     binding_displace(record->indicator, offset)};
    return row == 0 ? first : binding_of_row(first, descriptor_steps(descriptor, record, odbc_c_type(c_type)), row);
}

static bool bind_buffer(Descriptor *descriptor, int number, SQLSMALLINT c_type, void *data, SQLLEN capacity,
                        SQLLEN *length, Error *error) {
    const CType *type = odbc_c_type(c_type);
    if (c_type != SQL_C_DEFAULT && type == NULL) return error_set(error, ODBC_BAD_C_TYPE, "%d is no C type", c_type);
    DescriptorRecord *record = descriptor_reach(descriptor, number, error);
    TRY(record);
    descriptor_set_type(record, c_type);
    record->data = data;
    record->octet_length = capacity;
    record->length_pointer = record->indicator = length;
    return true;
}

static bool is_unbound(const DescriptorRecord *record) { return record->data == NULL && record->indicator == NULL; }

static bool bind_column(Statement *statement, SQLUSMALLINT number, SQLSMALLINT c_type, void *data, SQLLEN capacity,
                        SQLLEN *length, Error *error) {
    Descriptor *bindings = statement->bindings;
    if (capacity < 0) return error_set(error, ODBC_BAD_LENGTH, "invalid buffer length");
    if (data == NULL && length == NULL) c_type = SQL_C_DEFAULT;
    TRY(bind_buffer(bindings, number, c_type, data, capacity, length, error));
    while (bindings->count > 0 && is_unbound(&bindings->records[bindings->count - 1])) bindings->count--;
    return true;
}

SQLRETURN SQLBindCol(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data, SQLLEN capacity,
                     SQLLEN *length) {
    ON_STATEMENT(handle, bind_column(statement, number, c_type, data, capacity, length, error));
}

static bool check_parameter(Statement *statement, SQLSMALLINT direction, SQLSMALLINT sql_type, Error *error) {
    TRY(statement_check_idle(statement, error));
    /* The driver manager binds ODBC 1's SQLSetParam as SQL_PARAM_INPUT_OUTPUT. */
    if (direction != SQL_PARAM_INPUT && direction != SQL_PARAM_INPUT_OUTPUT)
        return error_set(error, ODBC_NOT_IMPLEMENTED, "output parameters are not supported");
    if (sql_type != SQL_UNKNOWN_TYPE && odbc_sql_type(sql_type) == NULL)
        return error_set(error, ODBC_BAD_SQL_TYPE, "%d is no SQL type", sql_type);
    return true;
}

static bool declare_parameter(Statement *statement, int number, SQLSMALLINT sql_type, SQLULEN size, SQLSMALLINT digits,
                              Error *error) {
    DescriptorRecord *record = descriptor_reach(&statement->parameters, number, error);
    TRY(record);
    descriptor_set_type(record, sql_type);
    record->length = size;
    record->precision = (SQLSMALLINT)(record->interval_code != 0 ? (SQLULEN)digits : MIN(size, INT16_MAX));
    record->scale = digits;
    return true;
}

SQLRETURN SQLBindParameter(SQLHSTMT handle, SQLUSMALLINT number, SQLSMALLINT direction, SQLSMALLINT c_type,
                           SQLSMALLINT sql_type, SQLULEN size, SQLSMALLINT digits, SQLPOINTER data, SQLLEN capacity,
                           SQLLEN *length) {
    ON_STATEMENT(handle, check_parameter(statement, direction, sql_type, error) &&
                             bind_buffer(statement->inputs, number, c_type, data, capacity, length, error) &&
                             declare_parameter(statement, number, sql_type, size, digits, error));
}
