/* exec/window_range.c: the edges of a RANGE frame with an offset.
 *
 * The current row's key, moved by the offset, is a bound. An edge only moves forward through the peer groups, so a
 * partition costs one pass. */
#include "exec/window.h"

#define MICROS_PER_DAY ((int64_t)86400 * 1000000)
#define MICROS_PER_SECOND ((int64_t)1000000)

typedef struct Bound {
    bool admits_all; /* infinity less infinity: every number is within the offset, though NaN is still beyond */
    Int128 wide;     /* for keys that are stored as integers, and for timetz */
    Value value;     /* for the rest */
} Bound;

static const SortColumn *range_key(const Window *window) { return &window->order.keys[window->order.count - 1]; }
static TypeId key_type(const Window *window) { return window->input.vectors[range_key(window)->column].type; }

static bool subtracts(const Window *window, const Edge *edge) {
    return (edge->kind == FRAME_PRECEDING) != range_key(window)->direction.descending;
}

bool window_open_range(Window *window, Edge *edge, Error *error) {
    TypeId type = key_type(window);
    if (type != TYPE_DATE && type != TYPE_TIMESTAMP && type != TYPE_TIMESTAMPTZ && type != TYPE_INTERVAL) return true;
    const char *name = subtracts(window, edge) ? "-" : "+";
    const FunctionRegistry *functions = operator_context(window->op)->environment->functions;
    Expr shift = {.function = registry_find(functions, name, (TypeId[]){type, TYPE_INTERVAL}, 2)};
    if (shift.function == NULL) {
        return error_set(error, SQLSTATE_UNDEFINED_FUNCTION, "operator does not exist: %s %s interval", type_name(type),
                         name);
    }
    shift.type = type_of(shift.function->result);
    TRY(operator_call_site(window->op, &shift, &edge->shift, error));
    edge->shift.arena = edge->shift.state_arena = window->scratch;
    edge->shift.arg_count = 2;
    return true;
}

static bool offset_is_valid(TypeId key, const Value *offset) {
    if (type_is_integer(key)) return offset->integer >= 0;
    if (type_storage(key) == STORAGE_FLOAT) return offset->real >= 0;
    if (key == TYPE_NUMERIC) return !numeric_is_nan(&offset->numeric) && numeric_sign(&offset->numeric) >= 0;
    if (key == TYPE_TIME || key == TYPE_TIMETZ) return offset->interval.micros >= 0;
    return value_compare(TYPE_INTERVAL, offset, &(Value){.interval = {0}}) >= 0;
}

/* A date as a timestamp. A timetz as its UTC time, with its zone below that, which breaks ties. */
static Int128 widen(TypeId type, const Value *key) {
    if (type == TYPE_TIMETZ) {
        return (key->interval.micros + key->interval.days * MICROS_PER_SECOND) * ((Int128)1 << 32) + key->interval.days;
    }
    if (type != TYPE_DATE) return key->integer;
    if (key->integer == INT32_MIN || key->integer == INT32_MAX) return key->integer < 0 ? INT64_MIN : INT64_MAX;
    return (Int128)key->integer * MICROS_PER_DAY;
}

static bool make_bound(Window *window, Edge *edge, const Value *key, Bound *bound, Error *error) {
    TypeId type = key_type(window);
    const Value *offset = &edge->offset;
    int sign = subtracts(window, edge) ? -1 : 1;
    if (!offset_is_valid(type, offset)) {
        return error_set(error, SQLSTATE_INVALID_FRAME_SIZE, "invalid preceding or following size in window function");
    }
    if (window->scratch->size > 0) arena_reset(window->scratch);
    if (edge->shift.function != NULL) {
        TRY(function_run_once(&edge->shift, (TypeId[]){type, TYPE_INTERVAL}, (Value[]){*key, *offset}, &bound->value,
                              error));
        bound->wide = bound->value.integer;
    } else if (type_storage(type) == STORAGE_FLOAT) {
        bound->value = value_float(key->real + sign * offset->real);
        bound->admits_all = isnan(bound->value.real) && !isnan(key->real);
    } else if (type == TYPE_NUMERIC) {
        Numeric *moved = &bound->value.numeric;
        TRY(numeric_add_general(&key->numeric, &offset->numeric, sign < 0, window->scratch, moved, error));
        bound->admits_all = numeric_is_nan(moved) && !numeric_is_nan(&key->numeric);
    } else {
        Int128 distance = type_is_integer(type) ? offset->integer : offset->interval.micros;
        bound->wide = widen(type, key) + sign * distance * (type == TYPE_TIMETZ ? (Int128)1 << 32 : 1);
    }
    return true;
}

/* Whether a key comes before the bound, at it or after it, in the window's order. */
static int compare_with_bound(const Window *window, const Value *key, const Bound *bound) {
    const SortColumn *sort_key = range_key(window);
    CellType type = window->store->columns[sort_key->column].type;
    if (key->is_null) return sort_key->direction.nulls_first ? -1 : 1;
    int sign;
    if (type.kind == CELL_INT || type.id == TYPE_TIMETZ) {
        Int128 wide = widen(type.id, key);
        sign = (wide > bound->wide) - (wide < bound->wide);
    } else {
        sign = cell_compare(type, key, &bound->value);
        if (bound->admits_all) sign = sign == 0; /* the bound is NaN, which only NaN equals */
    }
    return sort_key->direction.descending ? -sign : sign;
}

bool window_find_range_edge(Window *window, Edge *edge, RowId *out, Error *error) {
    size_t column = range_key(window)->column;
    Value key = row_store_get(window->store, window->place.row, column);
    if (key.is_null) {
        *out = edge->is_end ? window->place.peers.end : window->place.peers.start;
        return true;
    }
    Bound bound = {0};
    TRY(make_bound(window, edge, &key, &bound, error));
    for (; edge->cursor < window->groups.end; edge->cursor++) {
        Value other = row_store_get(window->store, window->group_starts[edge->cursor], column);
        int sign = compare_with_bound(window, &other, &bound);
        if (sign > 0 || (sign == 0 && !edge->is_end)) break;
    }
    *out = window->group_starts[edge->cursor];
    return true;
}
