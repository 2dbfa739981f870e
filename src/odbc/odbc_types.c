/* odbc/odbc_types.c: the tables of types. */
#include "odbc/odbc_types.h"

#include "base/text.h"
#include "base/utf8.h"

enum { MODIFIER_HEADER = 4, DEFAULT_PRECISION = 38, DEFAULT_SCALE = 10, MICROSECOND_DIGITS = 6 };

const OdbcType odbc_types[] = {
    {"varchar", 1043, SQL_VARCHAR, VALUE_TEXT, .create_parameters = "max length"},
    {"text", OID_TEXT, SQL_VARCHAR, VALUE_TEXT},
    {"char", 1042, SQL_CHAR, VALUE_TEXT, .create_parameters = "length"},
    {"name", 19, SQL_VARCHAR, VALUE_TEXT, 63, 63},
    {"json", 114, SQL_VARCHAR, VALUE_TEXT},
    {"jsonb", 3802, SQL_VARCHAR, VALUE_TEXT},
    {"interval", 1186, SQL_VARCHAR, VALUE_INTERVAL, 80, 80},
    {"bytea", 17, SQL_VARBINARY, VALUE_BINARY},
    {"boolean", 16, SQL_BIT, VALUE_BIT, 1, 1, 1},
    {"smallint", OID_INT2, SQL_SMALLINT, VALUE_INTEGER, 5, 6, 2},
    {"integer", OID_INT4, SQL_INTEGER, VALUE_INTEGER, 10, 11, 4},
    {"bigint", 20, SQL_BIGINT, VALUE_INTEGER, 19, 20, 8},
    {"oid", 26, SQL_BIGINT, VALUE_DECIMAL, 10, 10, 8},
    {"numeric", 1700, SQL_NUMERIC, VALUE_DECIMAL, .create_parameters = "precision,scale"},
    {"real", 700, SQL_REAL, VALUE_FLOAT, 7, 15, 4},
    {"double precision", 701, SQL_DOUBLE, VALUE_FLOAT, 15, 24, 8},
    {"date", 1082, SQL_TYPE_DATE, VALUE_DATE, 10, 10, sizeof(SQL_DATE_STRUCT)},
    {"time", 1083, SQL_TYPE_TIME, VALUE_TIME, 15, 15, sizeof(SQL_TIME_STRUCT), MICROSECOND_DIGITS},
    {"timestamp", 1114, SQL_TYPE_TIMESTAMP, VALUE_TIMESTAMP, 26, 26, sizeof(SQL_TIMESTAMP_STRUCT), MICROSECOND_DIGITS},
    {"timestamptz", 1184, SQL_TYPE_TIMESTAMP, VALUE_TIMESTAMP, 26, 26, sizeof(SQL_TIMESTAMP_STRUCT),
     MICROSECOND_DIGITS},
    {"uuid", 2950, SQL_GUID, VALUE_GUID, 36, 36, sizeof(SQLGUID)},
    {0},
};

static const OdbcType *type_of(uint32_t oid) {
    const OdbcType *text = odbc_types;
    for (const OdbcType *type = odbc_types; type->name != NULL; type++) {
        if (type->oid == oid) return type;
        if (type->oid == OID_TEXT) text = type;
    }
    return text;
}

static void shape_numeric(TypeShape *shape, int32_t modifier) {
    int precision = DEFAULT_PRECISION, scale = DEFAULT_SCALE;
    if (modifier >= MODIFIER_HEADER) {
        precision = (modifier - MODIFIER_HEADER) >> 16;
        scale = (((modifier - MODIFIER_HEADER) & 0x7ff) ^ 0x400) - 0x400;
    }
    /* ODBC's scale lies between 0 and the precision; PostgreSQL's need not. */
    shape->size = scale < 0 ? precision - scale : MAX(precision, scale);
    shape->digits = (SQLSMALLINT)MAX(scale, 0);
    shape->octets = shape->display_size = shape->size + (shape->size == scale ? 3 : 2);
}

static void shape_string(TypeShape *shape, const TypeRules *rules, int32_t modifier) {
    if (shape->size == 0) shape->size = modifier > MODIFIER_HEADER ? modifier - MODIFIER_HEADER : rules->text_size;
    bool binary = shape->type->kind == VALUE_BINARY;
    shape->display_size = binary ? 2 * shape->size : shape->size;
    shape->octets = binary ? shape->size : UTF8_MAX_BYTES * shape->size;
    if (rules->wide && !binary) shape->concise_type = shape->concise_type == SQL_CHAR ? SQL_WCHAR : SQL_WVARCHAR;
}

TypeShape odbc_type_shape(const TypeRules *rules, uint32_t oid, int32_t modifier) {
    const OdbcType *type = type_of(oid);
    TypeShape shape = {.type = type,
                       .concise_type = type->sql_type,
                       .digits = type->digits,
                       .size = type->size,
                       .display_size = type->display_size,
                       .octets = type->octets};
    if (type->oid != oid) modifier = -1;
    if (type->sql_type == SQL_NUMERIC) {
        shape_numeric(&shape, modifier);
    } else if (type->octets == 0) {
        shape_string(&shape, rules, modifier);
    } else if (type->digits > 0 && modifier >= 0 && modifier < type->digits) {
        shape.display_size = shape.size -= type->digits - modifier + (modifier == 0);
        shape.digits = (SQLSMALLINT)modifier;
    }
    if (value_is_number(type->kind) && type->kind != VALUE_BIT) shape.radix = 10;
    shape.verbose_type = odbc_type_verbose(shape.concise_type, &shape.subcode);
    if (rules->version2 && shape.subcode != 0) shape.concise_type = (SQLSMALLINT)(SQL_DATE + shape.subcode - 1);
    return shape;
}

const char *odbc_type_literal_prefix(const OdbcType *type) {
    if (type->kind == VALUE_BINARY) return "'\\x";
    return value_is_number(type->kind) && type->kind != VALUE_BIT ? NULL : "'";
}

SQLSMALLINT odbc_type_modern(SQLSMALLINT type) {
    return (SQLSMALLINT)(type >= SQL_DATE && type <= SQL_TIMESTAMP ? type - SQL_DATE + SQL_TYPE_DATE : type);
}

static bool is_interval(SQLSMALLINT type) { return type >= SQL_INTERVAL_YEAR && type <= SQL_INTERVAL_MINUTE_TO_SECOND; }

SQLSMALLINT odbc_type_verbose(SQLSMALLINT concise, SQLSMALLINT *subcode) {
    concise = odbc_type_modern(concise);
    *subcode = 0;
    if (concise >= SQL_TYPE_DATE && concise <= SQL_TYPE_TIMESTAMP) {
        *subcode = (SQLSMALLINT)(concise - SQL_TYPE_DATE + SQL_CODE_DATE);
        return SQL_DATETIME;
    }
    if (!is_interval(concise)) return concise;
    *subcode = (SQLSMALLINT)(concise - SQL_INTERVAL_YEAR + SQL_CODE_YEAR);
    return SQL_INTERVAL;
}

const CType *odbc_c_type(SQLSMALLINT code) {
    static const CType interval = {SQL_INTERVAL, VALUE_INTERVAL, sizeof(SQL_INTERVAL_STRUCT)};
    static const CType types[] = {
        {SQL_C_CHAR, VALUE_TEXT},
        {SQL_C_WCHAR, VALUE_TEXT},
        {SQL_C_SBIGINT, VALUE_INTEGER, 8},
        {SQL_C_SLONG, VALUE_INTEGER, 4},
        {SQL_C_LONG, VALUE_INTEGER, 4},
        {SQL_C_DOUBLE, VALUE_FLOAT, 8},
        {SQL_C_TYPE_TIMESTAMP, VALUE_TIMESTAMP, sizeof(SQL_TIMESTAMP_STRUCT)},
        {SQL_C_TYPE_DATE, VALUE_DATE, sizeof(SQL_DATE_STRUCT)},
        {SQL_C_TYPE_TIME, VALUE_TIME, sizeof(SQL_TIME_STRUCT)},
        {SQL_C_BINARY, VALUE_BINARY},
        {SQL_C_BIT, VALUE_BIT, 1, true},
        {SQL_C_NUMERIC, VALUE_DECIMAL, sizeof(SQL_NUMERIC_STRUCT)},
        {SQL_C_FLOAT, VALUE_FLOAT, 4},
        {SQL_C_GUID, VALUE_GUID, sizeof(SQLGUID)},
        {SQL_C_SSHORT, VALUE_INTEGER, 2},
        {SQL_C_SHORT, VALUE_INTEGER, 2},
        {SQL_C_STINYINT, VALUE_INTEGER, 1},
        {SQL_C_TINYINT, VALUE_INTEGER, 1},
        {SQL_C_UBIGINT, VALUE_INTEGER, 8, true},
        {SQL_C_ULONG, VALUE_INTEGER, 4, true},
        {SQL_C_USHORT, VALUE_INTEGER, 2, true},
        {SQL_C_UTINYINT, VALUE_INTEGER, 1, true},
    };
    code = odbc_type_modern(code);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == code) return &types[i];
    return is_interval(code) ? &interval : NULL;
}

#define SQL_TYPE(code, c_type, cast) \
    { code, c_type, #code, cast }
#define INTERVAL_TYPE(code) \
    { code, code, #code, "interval" }

static const SqlType sql_types[] = {
    SQL_TYPE(SQL_VARCHAR, SQL_C_CHAR, NULL),
    SQL_TYPE(SQL_CHAR, SQL_C_CHAR, NULL),
    SQL_TYPE(SQL_LONGVARCHAR, SQL_C_CHAR, NULL),
    SQL_TYPE(SQL_WVARCHAR, SQL_C_WCHAR, NULL),
    SQL_TYPE(SQL_WCHAR, SQL_C_WCHAR, NULL),
    SQL_TYPE(SQL_WLONGVARCHAR, SQL_C_WCHAR, NULL),
    SQL_TYPE(SQL_BIT, SQL_C_BIT, "boolean"),
    SQL_TYPE(SQL_TINYINT, SQL_C_STINYINT, "smallint"),
    SQL_TYPE(SQL_SMALLINT, SQL_C_SSHORT, "smallint"),
    SQL_TYPE(SQL_INTEGER, SQL_C_SLONG, "integer"),
    SQL_TYPE(SQL_BIGINT, SQL_C_SBIGINT, "bigint"),
    SQL_TYPE(SQL_NUMERIC, SQL_C_CHAR, "numeric"),
    SQL_TYPE(SQL_DECIMAL, SQL_C_CHAR, "numeric"),
    SQL_TYPE(SQL_REAL, SQL_C_FLOAT, "real"),
    SQL_TYPE(SQL_FLOAT, SQL_C_DOUBLE, "double precision"),
    SQL_TYPE(SQL_DOUBLE, SQL_C_DOUBLE, "double precision"),
    SQL_TYPE(SQL_BINARY, SQL_C_BINARY, "bytea"),
    SQL_TYPE(SQL_VARBINARY, SQL_C_BINARY, "bytea"),
    SQL_TYPE(SQL_LONGVARBINARY, SQL_C_BINARY, "bytea"),
    SQL_TYPE(SQL_TYPE_DATE, SQL_C_TYPE_DATE, "date"),
    SQL_TYPE(SQL_TYPE_TIME, SQL_C_TYPE_TIME, "time"),
    SQL_TYPE(SQL_TYPE_TIMESTAMP, SQL_C_TYPE_TIMESTAMP, "timestamp"),
    SQL_TYPE(SQL_DATE, SQL_C_TYPE_DATE, "date"),
    SQL_TYPE(SQL_TIME, SQL_C_TYPE_TIME, "time"),
    SQL_TYPE(SQL_TIMESTAMP, SQL_C_TYPE_TIMESTAMP, "timestamp"),
    SQL_TYPE(SQL_GUID, SQL_C_GUID, "uuid"),
    INTERVAL_TYPE(SQL_INTERVAL_YEAR),
    INTERVAL_TYPE(SQL_INTERVAL_MONTH),
    INTERVAL_TYPE(SQL_INTERVAL_DAY),
    INTERVAL_TYPE(SQL_INTERVAL_HOUR),
    INTERVAL_TYPE(SQL_INTERVAL_MINUTE),
    INTERVAL_TYPE(SQL_INTERVAL_SECOND),
    INTERVAL_TYPE(SQL_INTERVAL_YEAR_TO_MONTH),
    INTERVAL_TYPE(SQL_INTERVAL_DAY_TO_HOUR),
    INTERVAL_TYPE(SQL_INTERVAL_DAY_TO_MINUTE),
    INTERVAL_TYPE(SQL_INTERVAL_DAY_TO_SECOND),
    INTERVAL_TYPE(SQL_INTERVAL_HOUR_TO_MINUTE),
    INTERVAL_TYPE(SQL_INTERVAL_HOUR_TO_SECOND),
    INTERVAL_TYPE(SQL_INTERVAL_MINUTE_TO_SECOND),
};

const SqlType *odbc_sql_type(SQLSMALLINT code) {
    for (size_t i = 0; i < COUNT_OF(sql_types); i++)
        if (sql_types[i].code == code) return &sql_types[i];
    return NULL;
}

const SqlType *odbc_sql_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(sql_types); i++)
        if (string_equal_folded(sql_types[i].name, name)) return &sql_types[i];
    return NULL;
}
