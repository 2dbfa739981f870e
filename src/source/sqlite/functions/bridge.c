/* source/sqlite/functions/bridge.c: passes values to and from SQLite. */
#include "source/sqlite/functions/bridge.h"

#include "source/sqlite/convert.h"
#include "types/numeric.h"

/* The coefficient, then the scale. */
enum { PACKED_NUMERIC_BYTES = sizeof(int64_t) + sizeof(int16_t) };

Bridge *bridge_enter(sqlite3_context *call) {
    Bridge *bridge = ((const BridgeFunction *)sqlite3_user_data(call))->bridge;
    arena_reset(&bridge->scratch);
    return bridge;
}

void bridge_fail(Bridge *bridge, sqlite3_context *call) { sqlite_fail_call(bridge->connection, call, &bridge->error); }

Text bridge_text(sqlite3_value *given) {
    const char *data = (const char *)sqlite3_value_text(given);
    return data != NULL ? (Text){data, (size_t)sqlite3_value_bytes(given)} : text_of("");
}

static bool travels_as_integer(TypeId type) {
    return type == TYPE_INT8 || type == TYPE_DATE || type == TYPE_TIME || type == TYPE_TIMESTAMP ||
           type == TYPE_TIMESTAMPTZ;
}

static bool unpack_numeric(sqlite3_value *given, Numeric *out) {
    const char *bytes = sqlite3_value_blob(given);
    if (bytes == NULL || sqlite3_value_bytes(given) != PACKED_NUMERIC_BYTES) return false;
    *out = numeric_from_int(0);
    memcpy(&out->coefficient, bytes, sizeof out->coefficient);
    memcpy(&out->scale, bytes + sizeof out->coefficient, sizeof out->scale);
    return out->scale >= 0 && out->scale <= NUMERIC_MAX_SCALE;
}

bool bridge_read(Bridge *bridge, TypeId type, sqlite3_value *given, Value *out) {
    int kind = sqlite3_value_type(given);
    *out = (Value){0};
    if (kind == SQLITE_INTEGER && travels_as_integer(type)) {
        out->integer = sqlite3_value_int64(given);
        return true;
    }
    if (kind == SQLITE_BLOB && type == TYPE_NUMERIC && unpack_numeric(given, &out->numeric)) return true;
    return sqlite_value_read(&(SqliteTarget){type_of(type)}, given, &bridge->scratch, out, &bridge->error);
}

bool bridge_return(Bridge *bridge, sqlite3_context *call, TypeId type, const Value *value) {
    if (!value->is_null && travels_as_integer(type)) {
        sqlite3_result_int64(call, value->integer);
    } else if (!value->is_null && type == TYPE_NUMERIC && value->numeric.kind == NUMERIC_SMALL) {
        char bytes[PACKED_NUMERIC_BYTES];
        memcpy(bytes, &value->numeric.coefficient, sizeof value->numeric.coefficient);
        memcpy(bytes + sizeof value->numeric.coefficient, &value->numeric.scale, sizeof value->numeric.scale);
        sqlite3_result_blob(call, bytes, sizeof bytes, SQLITE_TRANSIENT);
    } else {
        return sqlite_value_return(call, type, value, &bridge->error);
    }
    return true;
}
