/* odbc/descriptor_fields.c: reading, writing and copying a descriptor field by field. */
#include "odbc/descriptor.h"
#include "odbc/statement.h"

typedef struct Field {
    int id;
    bool in_header, is_text;
    size_t offset, size;
    unsigned writable_in; /* DescriptorRoles */
} Field;

enum { APPLICATION = DESCRIPTOR_APPLICATION, INPUTS = APPLICATION | DESCRIPTOR_PARAMETERS };
enum { IMPLEMENTATION = DESCRIPTOR_COLUMNS | DESCRIPTOR_PARAMETERS };

#define PLACE(Type, member) offsetof(Type, member), sizeof(__typeof__(((Type *)0)->member))
#define HEADER(id, member, roles) \
    { id, true, false, PLACE(Descriptor, member), roles }
#define NUMBER(id, member, roles) \
    { id, false, false, PLACE(DescriptorRecord, member), roles }
#define STRING(id, member) \
    { id, false, true, PLACE(DescriptorRecord, member), 0 }

static const Field fields[] = {
    HEADER(SQL_DESC_ALLOC_TYPE, allocation, 0),
    HEADER(SQL_DESC_ARRAY_SIZE, array_size, APPLICATION),
    HEADER(SQL_DESC_ARRAY_STATUS_PTR, status, APPLICATION | IMPLEMENTATION),
    HEADER(SQL_DESC_BIND_OFFSET_PTR, bind_offset, APPLICATION),
    HEADER(SQL_DESC_BIND_TYPE, bind_type, APPLICATION),
    HEADER(SQL_DESC_COUNT, count, INPUTS),
    HEADER(SQL_DESC_ROWS_PROCESSED_PTR, rows_processed, IMPLEMENTATION),
    NUMBER(SQL_DESC_AUTO_UNIQUE_VALUE, auto_unique, 0),
    NUMBER(SQL_DESC_CASE_SENSITIVE, case_sensitive, 0),
    NUMBER(SQL_DESC_CONCISE_TYPE, concise_type, INPUTS),
    NUMBER(SQL_DESC_DATA_PTR, data, INPUTS),
    NUMBER(SQL_DESC_DATETIME_INTERVAL_CODE, interval_code, INPUTS),
    NUMBER(SQL_DESC_DATETIME_INTERVAL_PRECISION, interval_precision, INPUTS),
    NUMBER(SQL_DESC_DISPLAY_SIZE, display_size, 0),
    NUMBER(SQL_DESC_FIXED_PREC_SCALE, fixed_scale, 0),
    NUMBER(SQL_DESC_INDICATOR_PTR, indicator, APPLICATION),
    NUMBER(SQL_DESC_LENGTH, length, INPUTS),
    NUMBER(SQL_DESC_NULLABLE, nullable, 0),
    NUMBER(SQL_DESC_NUM_PREC_RADIX, radix, INPUTS),
    NUMBER(SQL_DESC_OCTET_LENGTH, octet_length, INPUTS),
    NUMBER(SQL_DESC_OCTET_LENGTH_PTR, length_pointer, APPLICATION),
    NUMBER(SQL_DESC_PARAMETER_TYPE, parameter_type, DESCRIPTOR_PARAMETERS),
    NUMBER(SQL_DESC_PRECISION, precision, INPUTS),
    NUMBER(SQL_DESC_ROWVER, row_version, 0),
    NUMBER(SQL_DESC_SCALE, scale, INPUTS),
    NUMBER(SQL_DESC_SEARCHABLE, searchable, 0),
    NUMBER(SQL_DESC_TYPE, type, INPUTS),
    NUMBER(SQL_DESC_UNNAMED, unnamed, DESCRIPTOR_PARAMETERS),
    NUMBER(SQL_DESC_UNSIGNED, is_unsigned, 0),
    NUMBER(SQL_DESC_UPDATABLE, updatable, 0),
    STRING(SQL_DESC_BASE_COLUMN_NAME, base_column),
    STRING(SQL_DESC_BASE_TABLE_NAME, table),
    STRING(SQL_DESC_CATALOG_NAME, catalog),
    STRING(SQL_DESC_LABEL, name),
    STRING(SQL_DESC_LITERAL_PREFIX, literal_prefix),
    STRING(SQL_DESC_LITERAL_SUFFIX, literal_suffix),
    STRING(SQL_DESC_LOCAL_TYPE_NAME, type_name),
    STRING(SQL_DESC_NAME, name),
    STRING(SQL_DESC_SCHEMA_NAME, schema),
    STRING(SQL_DESC_TABLE_NAME, table),
    STRING(SQL_DESC_TYPE_NAME, type_name),
    /* ODBC 2's column attributes, where their codes differ. */
    HEADER(SQL_COLUMN_COUNT, count, 0),
    NUMBER(SQL_COLUMN_LENGTH, octet_length, 0),
    NUMBER(SQL_COLUMN_NULLABLE, nullable, 0),
    NUMBER(SQL_COLUMN_PRECISION, length, 0),
    NUMBER(SQL_COLUMN_SCALE, scale, 0),
    STRING(SQL_COLUMN_NAME, name),
};

static const Field *find_field(int id, Error *error) {
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].id == id) return &fields[i];
    error_write(error, 0, ODBC_BAD_FIELD, "there is no descriptor field %d", id);
    return NULL;
}

static bool is_origin(int id) {
    return id == SQL_DESC_BASE_COLUMN_NAME || id == SQL_DESC_BASE_TABLE_NAME || id == SQL_DESC_CATALOG_NAME ||
           id == SQL_DESC_SCHEMA_NAME || id == SQL_DESC_TABLE_NAME;
}

bool descriptor_get_field(Descriptor *descriptor, Handle *caller, int record_number, int id, StringOut out,
                          SQLLEN *number, Error *error) {
    const Field *field = find_field(id, error);
    TRY(field);
    const char *base = (const char *)descriptor;
    if (!field->in_header) {
        if (record_number < 1) return error_set(error, ODBC_BAD_INDEX, "there is no record %d", record_number);
        if (record_number > descriptor->count) return handle_ends_with(caller, SQL_NO_DATA);
        DescriptorRecord *record = &descriptor->records[record_number - 1];
        if (is_origin(id) && record->table_oid != 0)
            TRY(statement_find_origins(descriptor->owner, record->table_oid, error));
        base = (const char *)record;
    }
    if (field->is_text) return odbc_string_write(caller, *(const char *const *)(base + field->offset), out, error);
    int64_t value = odbc_read_integer(base + field->offset, field->size);
    if (number == NULL) return odbc_give_integer(out, field->size, value);
    *number = value;
    return true;
}

/* Keeps the three fields that give a record's type in step, after one of them was set. */
static void reconcile_type(DescriptorRecord *record, int id) {
    if (id == SQL_DESC_CONCISE_TYPE) {
        descriptor_set_type(record, record->concise_type);
    } else if (record->type != SQL_DATETIME && record->type != SQL_INTERVAL) {
        if (id == SQL_DESC_TYPE) descriptor_set_type(record, record->type);
    } else if (record->interval_code != 0) {
        int first = record->type == SQL_DATETIME ? SQL_TYPE_DATE : SQL_INTERVAL_YEAR;
        descriptor_set_type(record, (SQLSMALLINT)(first + record->interval_code - 1));
    }
}

bool descriptor_set_field(Descriptor *descriptor, int record_number, int id, void *value, Error *error) {
    const Field *field = find_field(id, error);
    TRY(field);
    int64_t number = (intptr_t)value;
    if (!(field->writable_in & descriptor->role))
        return error_set(error, descriptor->role == DESCRIPTOR_COLUMNS ? ODBC_READ_ONLY_DESCRIPTOR : ODBC_BAD_FIELD,
                         "descriptor field %d cannot be set", id);
    if (id == SQL_DESC_ARRAY_SIZE && (number < 1 || number > INT32_MAX))
        return error_set(error, ODBC_BAD_VALUE, "invalid array size");
    if (id == SQL_DESC_COUNT && number != 0) TRY(descriptor_reach(descriptor, (SQLSMALLINT)number, error));
    if (field->in_header) {
        odbc_write_integer((char *)descriptor + field->offset, field->size, number);
        return true;
    }
    DescriptorRecord *record = descriptor_reach(descriptor, record_number, error);
    TRY(record);
    odbc_write_integer((char *)record + field->offset, field->size, number);
    if (id == SQL_DESC_CONCISE_TYPE || id == SQL_DESC_TYPE || id == SQL_DESC_DATETIME_INTERVAL_CODE)
        reconcile_type(record, id);
    /* The reference unbinds a record whose shape changes, since its buffer may no longer be large enough. */
    if (id != SQL_DESC_DATA_PTR && id != SQL_DESC_INDICATOR_PTR && id != SQL_DESC_OCTET_LENGTH_PTR) record->data = NULL;
    return true;
}

static bool describe(Descriptor *descriptor, Error *error) {
    return descriptor->role != DESCRIPTOR_COLUMNS || statement_describe(descriptor->owner, error);
}

static bool get_field(Descriptor *descriptor, int number, int id, StringOut out, Error *error) {
    if (id != SQL_DESC_ARRAY_STATUS_PTR && id != SQL_DESC_ROWS_PROCESSED_PTR && id != SQL_DESC_ALLOC_TYPE)
        TRY(describe(descriptor, error));
    return descriptor_get_field(descriptor, &descriptor->handle, number, id, out, NULL, error);
}

SQLRETURN SQLGetDescField(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value, SQLINTEGER capacity,
                          SQLINTEGER *length) {
    ON_DESCRIPTOR(handle,
                  get_field(descriptor, number, id, (StringOut){value, capacity, STRING_NARROW, NULL, length}, error));
}

SQLRETURN SQLGetDescFieldW(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value, SQLINTEGER capacity,
                           SQLINTEGER *length) {
    ON_DESCRIPTOR(handle, get_field(descriptor, number, id,
                                    (StringOut){value, capacity, STRING_WIDE_BYTES, NULL, length}, error));
}

SQLRETURN SQLSetDescField(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value, SQLINTEGER length) {
    ON_DESCRIPTOR(handle, descriptor_set_field(descriptor, number, id, value, error));
}

SQLRETURN SQLSetDescFieldW(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT id, SQLPOINTER value, SQLINTEGER length) {
    return SQLSetDescField(handle, number, id, value, length);
}

typedef struct RecordOut {
    SQLSMALLINT *type, *subcode;
    SQLLEN *octets;
    SQLSMALLINT *precision, *scale, *nullable;
} RecordOut;

static bool get_record(Descriptor *descriptor, int number, StringOut name, RecordOut out, Error *error) {
    TRY(get_field(descriptor, number, SQL_DESC_NAME, name, error));
    if (number > descriptor->count) return true;
    const DescriptorRecord *record = &descriptor->records[number - 1];
    if (out.type != NULL) *out.type = record->type;
    if (out.subcode != NULL) *out.subcode = record->interval_code;
    if (out.octets != NULL) *out.octets = record->octet_length;
    if (out.precision != NULL) *out.precision = record->precision;
    if (out.scale != NULL) *out.scale = record->scale;
    if (out.nullable != NULL) *out.nullable = record->nullable;
    return true;
}

SQLRETURN SQLGetDescRec(SQLHDESC handle, SQLSMALLINT number, SQLCHAR *name, SQLSMALLINT capacity, SQLSMALLINT *length,
                        SQLSMALLINT *type, SQLSMALLINT *subcode, SQLLEN *octets, SQLSMALLINT *precision,
                        SQLSMALLINT *scale, SQLSMALLINT *nullable) {
    RecordOut out = {type, subcode, octets, precision, scale, nullable};
    ON_DESCRIPTOR(handle,
                  get_record(descriptor, number, (StringOut){name, capacity, STRING_NARROW, length}, out, error));
}

SQLRETURN SQLGetDescRecW(SQLHDESC handle, SQLSMALLINT number, SQLWCHAR *name, SQLSMALLINT capacity, SQLSMALLINT *length,
                         SQLSMALLINT *type, SQLSMALLINT *subcode, SQLLEN *octets, SQLSMALLINT *precision,
                         SQLSMALLINT *scale, SQLSMALLINT *nullable) {
    RecordOut out = {type, subcode, octets, precision, scale, nullable};
    ON_DESCRIPTOR(handle, get_record(descriptor, number, (StringOut){name, capacity, STRING_WIDE, length}, out, error));
}

static bool check_writable(const Descriptor *descriptor, Error *error) {
    if (descriptor->role != DESCRIPTOR_COLUMNS) return true;
    return error_set(error, ODBC_READ_ONLY_DESCRIPTOR, "the descriptor of a result cannot be changed");
}

static bool set_record(Descriptor *descriptor, int number, DescriptorRecord given, Error *error) {
    TRY(check_writable(descriptor, error));
    DescriptorRecord *record = descriptor_reach(descriptor, number, error);
    TRY(record);
    *record = given;
    reconcile_type(record, SQL_DESC_TYPE);
    record->precision = given.precision;
    record->scale = given.scale;
    return true;
}

SQLRETURN SQLSetDescRec(SQLHDESC handle, SQLSMALLINT number, SQLSMALLINT type, SQLSMALLINT subcode, SQLLEN octets,
                        SQLSMALLINT precision, SQLSMALLINT scale, SQLPOINTER data, SQLLEN *length, SQLLEN *indicator) {
    DescriptorRecord given = {.type = type,
                              .interval_code = subcode,
                              .octet_length = octets,
                              .precision = precision,
                              .scale = scale,
                              .data = data,
                              .length_pointer = length,
                              .indicator = indicator,
                              .nullable = SQL_NULLABLE,
                              .parameter_type = SQL_PARAM_INPUT,
                              .unnamed = SQL_UNNAMED};
    ON_DESCRIPTOR(handle, set_record(descriptor, number, given, error));
}

static bool copy_descriptor(Descriptor *from, Descriptor *to, Error *error) {
    TRY(check_writable(to, error));
    if (from == to) return true;
    if (from->connection == to->connection) TRY(describe(from, error));
    descriptor_clear(to);
    if (from->count > 0) TRY(descriptor_reach(to, from->count, error));
    for (int i = 0; i < from->count; i++) {
        DescriptorRecord *record = &to->records[i];
        *record = from->records[i];
        /* These names belong to the other descriptor. */
        record->name = record->schema = record->table = record->base_column = NULL;
        record->table_oid = 0;
    }
    to->array_size = from->array_size;
    to->status = from->status;
    to->bind_offset = from->bind_offset;
    to->bind_type = from->bind_type;
    to->rows_processed = from->rows_processed;
    return true;
}

SQLRETURN SQLCopyDesc(SQLHDESC source, SQLHDESC target) {
    if (handle_check(SQL_HANDLE_DESC, source) == NULL) return SQL_INVALID_HANDLE;
    ON_DESCRIPTOR(target, copy_descriptor(source, descriptor, error));
}
