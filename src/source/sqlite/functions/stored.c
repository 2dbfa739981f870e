/* source/sqlite/functions/stored.c: between what a table stores and the values that the other functions take. */
#include <math.h>

#include "base/utf8.h"
#include "source/sqlite/convert.h"
#include "source/sqlite/functions/bridge.h"
#include "source/sqlite/iso_time.h"
#include "types/datetime/calendar.h"
#include "types/numeric.h"

enum { MODIFIER_ARGUMENT = 3 };

/* The usual cases, in which the value is right as it is. */
static bool fits_as_is(TypeId type, sqlite3_value *stored) {
    switch (sqlite3_value_type(stored)) {
    case SQLITE_NULL: return true;
    case SQLITE_INTEGER: return type == TYPE_INT8;
    case SQLITE_FLOAT: return type == TYPE_FLOAT8;
    case SQLITE_BLOB: return type == TYPE_BYTEA;
    default: break;
    }
    Text text = bridge_text(stored);
    return type == TYPE_TEXT && utf8_valid_length(text) == text.length;
}

static bool read_modifier(Bridge *bridge, sqlite3_context *call, sqlite3_value *given, Type *type) {
    const int32_t *kept = sqlite3_get_auxdata(call, MODIFIER_ARGUMENT);
    if (kept != NULL) {
        type->modifier = *kept;
        return true;
    }
    Type read;
    TRY(signature_read_type(bridge_text(given), &read, &bridge->error));
    if (read.id == type->id) type->modifier = read.modifier;
    int32_t *copy = sqlite3_malloc(sizeof *copy);
    if (copy == NULL) return error_out_of_memory(&bridge->error);
    *copy = type->modifier;
    sqlite3_set_auxdata(call, MODIFIER_ARGUMENT, copy, sqlite3_free);
    return true;
}

void bridge_read_stored(sqlite3_context *call, int count, sqlite3_value **args) {
    SqliteTarget target = {type_of(bridge_type(call))};
    if (fits_as_is(target.type.id, args[0])) {
        sqlite3_result_value(call, args[0]);
        return;
    }
    Bridge *bridge = bridge_enter(call);
    if (count > 1) {
        target.table = bridge_text(args[1]).data;
        target.column = bridge_text(args[2]).data;
    }
    Value value;
    bool ok = (count <= MODIFIER_ARGUMENT || read_modifier(bridge, call, args[MODIFIER_ARGUMENT], &target.type)) &&
              sqlite_value_read(&target, args[0], &bridge->scratch, &value, &bridge->error) &&
              bridge_return(bridge, call, target.type.id, &value);
    if (!ok) bridge_fail(bridge, call);
}

void bridge_write_out(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    Value value;
    if (!bridge_read(bridge, bridge_type(call), args[0], &value) ||
        !sqlite_value_return(call, bridge_type(call), &value, &bridge->error)) {
        bridge_fail(bridge, call);
    }
}

/* A stored decimal is rounded to the column's scale when it is read, and to 15 digits before that. */
static void return_numeric_bound(sqlite3_context *call, const Numeric *value, Type column, int direction) {
    double middle = numeric_is_nan(value) ? INFINITY : numeric_to_double(value);
    double unit = column.modifier < 0 ? 0 : pow(10, -numeric_modifier_scale(column.modifier));
    if (isinf(middle)) {
        sqlite3_result_double(call, (middle > 0) == (direction > 0) ? middle : copysign(1e308, middle));
    } else {
        sqlite3_result_double(call, middle + direction * (unit + fabs(middle) * 1e-13));
    }
}

/* ISO text sorts by its date, which an offset can put a day to either side. Each bound is outside that day's texts. */
static bool return_day_bound(Bridge *bridge, sqlite3_context *call, TypeId type, int64_t moment, Type column,
                             int direction) {
    int64_t day = type == TYPE_DATE ? moment : timestamp_days(moment);
    day += column.id == TYPE_DATE ? 0 : direction > 0 ? 2 : -1;
    if (!iso_can_spell(day, true)) {
        sqlite3_result_text(call, day < 0 ? "" : "z", -1, SQLITE_STATIC);
        return true;
    }
    return sqlite_value_return(call, TYPE_DATE, &(Value){.integer = day}, &bridge->error);
}

static bool return_bound(Bridge *bridge, sqlite3_context *call, sqlite3_value **args, int direction) {
    Type type, column;
    Value value;
    TRY(signature_read_type(bridge_text(args[1]), &type, &bridge->error));
    TRY(signature_read_type(bridge_text(args[2]), &column, &bridge->error) &&
        bridge_read(bridge, type.id, args[0], &value));
    if (value.is_null) return true;
    if (type.id == TYPE_NUMERIC) {
        return_numeric_bound(call, &value.numeric, column, direction);
        return true;
    }
    if (type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ) {
        return return_day_bound(bridge, call, type.id, value.integer, column, direction);
    }
    return error_set(&bridge->error, SQLSTATE_NOT_SUPPORTED, "type %s has no bounds in SQLite", type_name(type.id));
}

void bridge_below(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    if (!return_bound(bridge, call, args, -1)) bridge_fail(bridge, call);
}

void bridge_above(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    if (!return_bound(bridge, call, args, 1)) bridge_fail(bridge, call);
}
