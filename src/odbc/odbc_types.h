/* odbc/odbc_types.h: how Weir's types look in ODBC, and what ODBC's C and SQL type codes stand for. */
#pragma once

#include <sqlext.h>

#include "base/compiler.h"

/* The rows and columns of ODBC's conversion tables. */
typedef enum ValueKind {
    VALUE_TEXT,
    VALUE_BINARY,
    VALUE_BIT,
    VALUE_INTEGER,
    VALUE_DECIMAL,
    VALUE_FLOAT,
    VALUE_DATE,
    VALUE_TIME,
    VALUE_TIMESTAMP,
    VALUE_GUID,
    VALUE_INTERVAL,
} ValueKind;

static inline bool value_is_number(ValueKind kind) { return kind >= VALUE_BIT && kind <= VALUE_FLOAT; }
static inline bool value_is_datetime(ValueKind kind) { return kind >= VALUE_DATE && kind <= VALUE_TIMESTAMP; }

/* A date and a time each convert to and from a timestamp, but not into each other. */
static inline bool value_datetime_converts(ValueKind from, ValueKind to) {
    return value_is_datetime(from) && value_is_datetime(to) && (from == VALUE_TIMESTAMP || to == VALUE_TIMESTAMP);
}

/* What one connection reports. */
typedef struct TypeRules {
    bool wide;         /* text is SQL_WVARCHAR and the like */
    bool version2;     /* dates and times have ODBC 2's codes */
    int32_t text_size; /* the size of a type that has no bound */
} TypeRules;

typedef struct OdbcType {
    const char *name; /* works in a CAST */
    uint32_t oid;
    SQLSMALLINT sql_type;
    ValueKind kind;
    int32_t size, display_size, octets; /* 0 if they depend on a length */
    SQLSMALLINT digits;
    const char *create_parameters;
} OdbcType;

enum { OID_INT2 = 21, OID_INT4 = 23, OID_TEXT = 25 };

/* Ends with a row without a name. Among types with one SQL type, the closest match comes first. */
extern const OdbcType odbc_types[];

static inline bool odbc_type_has_digits(const OdbcType *type) {
    return type->kind == VALUE_INTEGER || type->kind == VALUE_DECIMAL || type->digits > 0;
}

typedef struct TypeShape {
    const OdbcType *type;
    SQLSMALLINT concise_type, verbose_type, subcode, digits, radix;
    int64_t size, display_size, octets;
} TypeShape;

/* A type that ODBC lacks is text. `modifier` is packed as in atttypmod. */
TypeShape odbc_type_shape(const TypeRules *rules, uint32_t oid, int32_t modifier);

/* What goes before a literal of the type, or NULL. A quote ends it. */
const char *odbc_type_literal_prefix(const OdbcType *type);

/* ODBC 3's code for an ODBC 2 date or time type, C or SQL. Other codes stay. */
SQLSMALLINT odbc_type_modern(SQLSMALLINT type);

/* Splits a concise code into SQL_DATETIME or SQL_INTERVAL and a subcode, where it is one of those. */
SQLSMALLINT odbc_type_verbose(SQLSMALLINT concise, SQLSMALLINT *subcode);

typedef struct CType {
    SQLSMALLINT code;
    ValueKind kind;
    uint8_t size; /* 0 if the application gives it */
    bool is_unsigned;
} CType;

typedef struct SqlType {
    SQLSMALLINT code, default_c_type;
    const char *name; /* as {fn CONVERT} spells it */
    const char *cast; /* Weir's type; NULL for text, which goes untyped */
} SqlType;

/* These give NULL for what is no such type. */
const CType *odbc_c_type(SQLSMALLINT code);
const SqlType *odbc_sql_type(SQLSMALLINT code);
const SqlType *odbc_sql_type_named(const char *name);
