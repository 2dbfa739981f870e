/* types/type.c: the table of types. */
#include "types/type.h"

#include "types/container/ops.h"
#include "types/datetime/ops.h"
#include "types/float.h"
#include "types/integer.h"
#include "types/json/ops.h"
#include "types/numeric.h"
#include "types/string/ops.h"

static bool void_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error) {
    *out = value_int(0);
    return true;
}

static bool void_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error) {
    return true;
}

static const TypeOps void_ops = {
    .parse = void_parse, .format = void_format, .receive = void_parse, .send = void_format};
static const TypeOps no_ops = {0};

/* Each entry holds the type and then its arrays. */
#define TYPE(name, sql_name, oid, array_oid, length, category, is_preferred, storage, ops)             \
    {                                                                                                  \
        {name, sql_name, oid, array_oid, length, category, is_preferred, STORAGE_##storage, &(ops)}, { \
            "_" name, sql_name "[]", array_oid, 0, -1, 'A', false, STORAGE_TEXT, &array_ops            \
        }                                                                                              \
    }

static const TypeInfo types[TYPE_ID_COUNT][2] = {
    [TYPE_NONE] = TYPE("none", "-", 0, 0, 0, 'P', false, INT, no_ops),
    [TYPE_UNKNOWN] = TYPE("unknown", "unknown", 705, 0, -2, 'X', false, TEXT, text_ops),
    [TYPE_BOOL] = TYPE("bool", "boolean", 16, 1000, 1, 'B', true, INT, bool_ops),
    [TYPE_INT2] = TYPE("int2", "smallint", 21, 1005, 2, 'N', false, INT, integer_ops),
    [TYPE_INT4] = TYPE("int4", "integer", 23, 1007, 4, 'N', false, INT, integer_ops),
    [TYPE_INT8] = TYPE("int8", "bigint", 20, 1016, 8, 'N', false, INT, integer_ops),
    [TYPE_FLOAT4] = TYPE("float4", "real", 700, 1021, 4, 'N', false, FLOAT, float4_ops),
    [TYPE_FLOAT8] = TYPE("float8", "double precision", 701, 1022, 8, 'N', true, FLOAT, float8_ops),
    [TYPE_NUMERIC] = TYPE("numeric", "numeric", 1700, 1231, -1, 'N', false, NUMERIC, numeric_ops),
    [TYPE_TEXT] = TYPE("text", "text", 25, 1009, -1, 'S', true, TEXT, text_ops),
    [TYPE_VARCHAR] = TYPE("varchar", "character varying", 1043, 1015, -1, 'S', false, TEXT, varchar_ops),
    [TYPE_BPCHAR] = TYPE("bpchar", "character", 1042, 1014, -1, 'S', false, TEXT, bpchar_ops),
    [TYPE_NAME] = TYPE("name", "name", 19, 1003, 64, 'S', false, TEXT, name_ops),
    [TYPE_CHAR] = TYPE("char", "\"char\"", 18, 1002, 1, 'Z', false, INT, char_ops),
    [TYPE_BYTEA] = TYPE("bytea", "bytea", 17, 1001, -1, 'U', false, TEXT, bytea_ops),
    [TYPE_UUID] = TYPE("uuid", "uuid", 2950, 2951, 16, 'U', false, TEXT, uuid_ops),
    [TYPE_BIT] = TYPE("bit", "bit", 1560, 1561, -1, 'V', false, TEXT, bit_ops),
    [TYPE_VARBIT] = TYPE("varbit", "bit varying", 1562, 1563, -1, 'V', true, TEXT, varbit_ops),
    [TYPE_DATE] = TYPE("date", "date", 1082, 1182, 4, 'D', false, INT, date_ops),
    [TYPE_TIME] = TYPE("time", "time without time zone", 1083, 1183, 8, 'D', false, INT, time_ops),
    [TYPE_TIMETZ] = TYPE("timetz", "time with time zone", 1266, 1270, 12, 'D', false, INTERVAL, timetz_ops),
    [TYPE_TIMESTAMP] = TYPE("timestamp", "timestamp without time zone", 1114, 1115, 8, 'D', false, INT, timestamp_ops),
    [TYPE_TIMESTAMPTZ] = TYPE("timestamptz", "timestamp with time zone", 1184, 1185, 8, 'D', true, INT, timestamp_ops),
    [TYPE_INTERVAL] = TYPE("interval", "interval", 1186, 1187, 16, 'T', true, INTERVAL, interval_ops),
    [TYPE_JSON] = TYPE("json", "json", 114, 199, -1, 'U', false, TEXT, json_ops),
    [TYPE_JSONB] = TYPE("jsonb", "jsonb", 3802, 3807, -1, 'U', false, TEXT, jsonb_ops),
    [TYPE_JSONPATH] = TYPE("jsonpath", "jsonpath", 4072, 4073, -1, 'U', false, TEXT, jsonpath_ops),
    [TYPE_OID] = TYPE("oid", "oid", 26, 1028, 4, 'N', true, INT, oid_ops),
    [TYPE_XID] = TYPE("xid", "xid", 28, 1011, 4, 'U', false, INT, oid_ops),
    [TYPE_REGCLASS] = TYPE("regclass", "regclass", 2205, 2210, 4, 'N', false, INT, object_name_ops),
    [TYPE_REGTYPE] = TYPE("regtype", "regtype", 2206, 2211, 4, 'N', false, INT, object_name_ops),
    [TYPE_REGPROC] = TYPE("regproc", "regproc", 24, 1008, 4, 'N', false, INT, object_name_ops),
    [TYPE_REGNAMESPACE] = TYPE("regnamespace", "regnamespace", 4089, 4090, 4, 'N', false, INT, object_name_ops),
    [TYPE_REGROLE] = TYPE("regrole", "regrole", 4096, 4097, 4, 'N', false, INT, object_name_ops),
    [TYPE_INT2VECTOR] = TYPE("int2vector", "int2vector", 22, 1006, -1, 'A', false, TEXT, int2vector_ops),
    [TYPE_OIDVECTOR] = TYPE("oidvector", "oidvector", 30, 1013, -1, 'A', false, TEXT, oidvector_ops),
    [TYPE_NODE_TREE] = TYPE("pg_node_tree", "pg_node_tree", 194, 0, -1, 'Z', false, TEXT, text_ops),
    [TYPE_ACLITEM] = TYPE("aclitem", "aclitem", 1033, 1034, 12, 'U', false, TEXT, text_ops),
    [TYPE_RECORD] = TYPE("record", "record", 2249, 2287, -1, 'P', false, TEXT, record_ops),
    [TYPE_VOID] = TYPE("void", "void", 2278, 0, 4, 'P', false, INT, void_ops),
    [TYPE_ANY] = TYPE("any", "\"any\"", 2276, 0, 4, 'P', false, TEXT, no_ops),
    [TYPE_ANYELEMENT] = TYPE("anyelement", "anyelement", 2283, 0, 4, 'P', false, TEXT, no_ops),
    [TYPE_ANYNONARRAY] = TYPE("anynonarray", "anynonarray", 2776, 0, 4, 'P', false, TEXT, no_ops),
    [TYPE_ANYARRAY] = TYPE("anyarray", "anyarray", 2277, 0, -1, 'P', false, TEXT, no_ops),
    [TYPE_ANYCOMPATIBLE] = TYPE("anycompatible", "anycompatible", 5077, 0, 4, 'P', false, TEXT, no_ops),
    [TYPE_ANYCOMPATIBLEARRAY] = TYPE("anycompatiblearray", "anycompatiblearray", 5078, 0, -1, 'P', false, TEXT, no_ops),
};

const TypeInfo *type_info(TypeId id) { return &types[type_element(id)][type_is_array(id)]; }

TypeId type_from_oid(uint32_t oid) {
    if (oid == 0) return TYPE_NONE;
    for (TypeId id = TYPE_UNKNOWN; id < TYPE_ID_COUNT; id++) {
        if (types[id][0].oid == oid) return id;
        if (types[id][0].array_oid == oid) return ARRAY_OF(id);
    }
    return TYPE_NONE;
}

TypeId type_from_name(const char *name) {
    bool is_array = name[0] == '_';
    for (TypeId id = TYPE_UNKNOWN; id < TYPE_ID_COUNT; id++) {
        const TypeInfo *info = &types[id][is_array];
        if (info->oid != 0 && string_equal(info->name, name)) return is_array ? ARRAY_OF(id) : id;
    }
    return TYPE_NONE;
}

bool type_is_comparable(Type type) {
    TypeId element = type_element(type.id);
    if (element == TYPE_RECORD && type.shape != NULL) {
        for (size_t i = 0; i < type.shape->count; i++) {
            if (!type_is_comparable(type.shape->fields[i].type)) return false;
        }
    }
    return type_info(element)->ops->compare != NULL;
}
