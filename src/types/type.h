/* types/type.h: the SQL types, and the facts about each that do not depend on a value. */
#pragma once

#include "base/buffer.h"

typedef enum TypeId {
    TYPE_NONE,    /* ends a list of types */
    TYPE_UNKNOWN, /* a quoted literal or NULL that nothing has typed yet; stored as text */
    TYPE_BOOL,
    TYPE_INT2,
    TYPE_INT4,
    TYPE_INT8,
    TYPE_FLOAT4,
    TYPE_FLOAT8,
    TYPE_NUMERIC,
    TYPE_TEXT,
    TYPE_VARCHAR,
    TYPE_BPCHAR, /* char(n), stored with its padding */
    TYPE_NAME,
    TYPE_CHAR, /* "char": one byte, stored as an integer */
    TYPE_BYTEA,
    TYPE_UUID, /* 16 bytes, stored as text */
    TYPE_BIT,  /* stored as its text form, a byte for each bit */
    TYPE_VARBIT,
    TYPE_DATE,        /* days since 2000-01-01; INT32_MIN and INT32_MAX are the infinities */
    TYPE_TIME,        /* microseconds since midnight */
    TYPE_TIMETZ,      /* stored in an Interval: `micros` since midnight, `days` seconds west of UTC */
    TYPE_TIMESTAMP,   /* microseconds since 2000-01-01; INT64_MIN and INT64_MAX are the infinities */
    TYPE_TIMESTAMPTZ, /* the same, in UTC */
    TYPE_INTERVAL,
    TYPE_JSON,
    TYPE_JSONB,
    TYPE_JSONPATH,
    TYPE_OID,
    TYPE_XID,
    TYPE_REGCLASS, /* the reg* types are OIDs whose text form is a name; see Environment */
    TYPE_REGTYPE,
    TYPE_REGPROC,
    TYPE_REGNAMESPACE,
    TYPE_REGROLE,
    TYPE_INT2VECTOR, /* these two are stored as arrays that count from 0 */
    TYPE_OIDVECTOR,
    TYPE_NODE_TREE, /* these two are stored as text */
    TYPE_ACLITEM,
    TYPE_RECORD,
    TYPE_VOID,
    /* From here on, only in a function's signature. */
    TYPE_ANY,
    TYPE_ANYELEMENT,
    TYPE_ANYNONARRAY,
    TYPE_ANYARRAY,
    TYPE_ANYCOMPATIBLE,
    TYPE_ANYCOMPATIBLEARRAY,
    TYPE_ID_COUNT,
    TYPE_ARRAY_FLAG = 0x100, /* set on an element's id, gives the id of its arrays */
} TypeId;

#define ARRAY_OF(element) ((TypeId)((element) | TYPE_ARRAY_FLAG))

/* `modifier` is PostgreSQL's atttypmod, as clients expect it: -1 for none, so make a Type with type_of. An array has
 * its element's modifier and shape. */
typedef struct Type {
    TypeId id;
    int32_t modifier;
    const struct RecordShape *shape; /* a record's fields, where they are known before it runs */
} Type;

typedef struct RecordField {
    const char *name;
    Type type;
} RecordField;

typedef struct RecordShape {
    size_t count;
    const RecordField *fields;
} RecordShape;

/* Which member of a Value or a Vector holds the type. The first two are 8 bytes wide, the rest 16. */
typedef enum Storage {
    STORAGE_INT,   /* every integer width, boolean as 0 or 1, dates and times, OIDs */
    STORAGE_FLOAT, /* a real is a double that has been rounded to float */
    STORAGE_NUMERIC,
    STORAGE_INTERVAL,
    STORAGE_TEXT, /* bytes with no pointers and no alignment: also jsonb, arrays and records */
} Storage;

typedef struct TypeInfo {
    const char *name;     /* as in pg_type: "int4" */
    const char *sql_name; /* as in messages: "integer" */
    uint32_t oid, array_oid;
    int16_t length; /* pg_type.typlen */
    char category;  /* pg_type.typcategory */
    bool is_preferred;
    Storage storage;
    const struct TypeOps *ops;
} TypeInfo;

static inline Type type_of(TypeId id) { return (Type){id, -1, NULL}; }
static inline bool type_is_array(TypeId id) { return (id & TYPE_ARRAY_FLAG) != 0; }
static inline TypeId type_element(TypeId id) { return (TypeId)(id & ~TYPE_ARRAY_FLAG); }
static inline bool type_is_integer(TypeId id) { return id >= TYPE_INT2 && id <= TYPE_INT8; }
static inline bool type_is_string(TypeId id) { return id >= TYPE_TEXT && id <= TYPE_NAME; }
static inline bool type_is_polymorphic(TypeId id) { return id >= TYPE_ANY && id < TYPE_ID_COUNT; }

/* The element of a type whose values are stored as arrays, as the catalogs' vectors are too; else TYPE_NONE. */
static inline TypeId type_stored_element(TypeId id) {
    if (type_is_array(id)) return type_element(id);
    return id == TYPE_INT2VECTOR ? TYPE_INT2 : id == TYPE_OIDVECTOR ? TYPE_OID : TYPE_NONE;
}

/* Arrays have one too: "_int4", "integer[]", category 'A'. */
const TypeInfo *type_info(TypeId id);

static inline Storage type_storage(TypeId id) { return type_info(id)->storage; }
static inline size_t storage_width(Storage storage) { return storage <= STORAGE_FLOAT ? 8 : 16; }
static inline const char *type_name(TypeId id) { return type_info(id)->sql_name; }

/* TYPE_NONE if Weir lacks it. The name is pg_type's. */
TypeId type_from_oid(uint32_t oid);
TypeId type_from_name(const char *name);

/* Whether values can be sorted, grouped and tested for equality: json cannot. */
bool type_is_comparable(Type type);

/* Fails with 42883, for a type that is not. */
static inline bool type_lacks_order(TypeId id, Error *error) {
    return error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "could not identify a comparison function for type %s",
                     type_name(type_element(id)));
}

/* Checks the numbers in `numeric(10,2)` and packs them. An interval's are its field mask and its precision. */
MUST_CHECK bool type_make_modifier(TypeId id, const int32_t *numbers, size_t count, int32_t *modifier, Error *error);

/* As format_type does: "character varying(20)[]". */
void type_format(Type type, Buffer *out);

static inline int32_t numeric_modifier(int precision, int scale) { return ((precision << 16) | (scale & 0x7ff)) + 4; }
static inline int numeric_modifier_precision(int32_t modifier) { return (modifier - 4) >> 16; }
static inline int numeric_modifier_scale(int32_t modifier) { return (((modifier - 4) & 0x7ff) ^ 1024) - 1024; }
static inline int32_t length_modifier(int length) { return length + 4; } /* varchar(n) and char(n) */
