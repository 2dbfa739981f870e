/* functions/datetime/compare.c: comparisons between a date, a timestamp and a timestamptz; overlaps and isfinite. */
#include "functions/comparison.h"
#include "functions/datetime/shared.h"

/* A value's place on one line for all three types. It is wide, so that a date beyond all timestamps has one. */
static inline Int128 position(const TimeZone *zone, TypeId type, int64_t value) {
    bool is_date = type == TYPE_DATE;
    if (UNLIKELY(is_date ? !date_is_finite(value) : !timestamp_is_finite(value)))
        return (value < 0 ? -1 : 1) * ((Int128)1 << 100);
    if (type == TYPE_TIMESTAMPTZ) return value;
    return is_date ? timestamp_compose_in(zone, value, 0) : timestamp_compose_in(zone, 0, value);
}

static bool compare_mixed(const Call *call, Vector *result, Error *error) {
    const Vector *a = &call->args[0], *b = &call->args[1];
    const TimeZone *zone = call->function->flags & FUNCTION_STABLE ? call->environment->zone : NULL;
    int wanted = call->function->variant;
    Int128 left = 0, right = 0;
    CALL_EACH_ROW (row, call) {
        if (datetime_needs_decoding(a, row_at)) left = position(zone, a->type, a->ints[row]);
        if (datetime_needs_decoding(b, row_at)) right = position(zone, b->type, b->ints[row]);
        result->ints[row] = wanted >> ((left >= right) + (left > right)) & 1;
    }
    return true;
}

typedef struct Period {
    Value start, end; /* if one end is known, it is the start */
} Period;

static bool read_period(const Call *call, const Value *args, size_t first, Period *out, Error *error) {
    TypeId type = call->function->args[0];
    Value start = args[first], end = args[first + 1];
    if (call->function->args[first + 1] == TYPE_INTERVAL) {
        Interval length = end.interval;
        end.is_null |= start.is_null;
        if (!end.is_null && type == TYPE_TIME) {
            end.integer = time_add(start.integer, length.micros);
        } else if (!end.is_null) {
            TRY(timestamp_add(datetime_zone_for(call, type), start.integer, length, &end.integer, error));
        }
    }
    *out = value_compare(type, &start, &end) > 0 ? (Period){end, start} : (Period){start, end};
    return true;
}

static bool overlaps(const Call *call, const Value *args, Value *result, Error *error) {
    TypeId type = call->function->args[0];
    Period a, b;
    TRY(read_period(call, args, 0, &a, error) && read_period(call, args, 2, &b, error));
    int order = value_compare(type, &a.start, &b.start);
    const Period *first = order <= 0 ? &a : &b, *second = order <= 0 ? &b : &a;
    if (second->start.is_null || first->end.is_null) {
        result->is_null = true;
    } else if (order != 0 && value_compare(type, &second->start, &first->end) < 0) {
        result->integer = true;
    } else {
        *result = second->end.is_null ? value_null() : value_int(order == 0);
    }
    return true;
}

static bool is_finite(const Call *call, const Value *args, Value *result, Error *error) {
    TypeId type = call->function->args[0];
    result->integer = type == TYPE_INTERVAL ||
                      (type == TYPE_DATE ? date_is_finite(args[0].integer) : timestamp_is_finite(args[0].integer));
    return true;
}

#define ACROSS(a, b, flags) ORDERING(a, b, flags, compare_mixed), ORDERING(b, a, flags, compare_mixed)

// clang-format off
#define OVERLAP(type, first_end, second_end, flags) \
    {"overlaps", {type, first_end, type, second_end}, TYPE_BOOL, FUNCTION_TAKES_NULLS | (flags), .row = overlaps}

#define OVERLAPS(type, flags) \
    OVERLAP(type, type, type, 0), OVERLAP(type, type, TYPE_INTERVAL, flags), \
    OVERLAP(type, TYPE_INTERVAL, type, flags), OVERLAP(type, TYPE_INTERVAL, TYPE_INTERVAL, flags)
// clang-format on

const Function datetime_compare_functions[] = {
    ACROSS(TYPE_DATE, TYPE_TIMESTAMP, FUNCTION_NEVER_FAILS),
    ACROSS(TYPE_DATE, TYPE_TIMESTAMPTZ, FUNCTION_NEVER_FAILS | FUNCTION_STABLE),
    ACROSS(TYPE_TIMESTAMP, TYPE_TIMESTAMPTZ, FUNCTION_NEVER_FAILS | FUNCTION_STABLE),
    OVERLAPS(TYPE_TIME, 0),
    OVERLAPS(TYPE_TIMESTAMP, 0),
    OVERLAPS(TYPE_TIMESTAMPTZ, FUNCTION_STABLE),
    OVERLAP(TYPE_TIMETZ, TYPE_TIMETZ, TYPE_TIMETZ, 0),
    {"isfinite", {TYPE_DATE}, TYPE_BOOL, FUNCTION_NEVER_FAILS, .row = is_finite},
    {"isfinite", {TYPE_TIMESTAMP}, TYPE_BOOL, FUNCTION_NEVER_FAILS, .row = is_finite},
    {"isfinite", {TYPE_TIMESTAMPTZ}, TYPE_BOOL, FUNCTION_NEVER_FAILS, .row = is_finite},
    {"isfinite", {TYPE_INTERVAL}, TYPE_BOOL, FUNCTION_NEVER_FAILS, .row = is_finite},
    {0},
};
