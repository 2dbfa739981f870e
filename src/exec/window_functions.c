/* exec/window_functions.c: the ranking functions, and those that fetch a value from another row. */
#include "exec/window.h"

static Value argument_at(const Window *window, const WindowCall *call, size_t index, size_t row) {
    return row_store_get(window->store, row, call->args[index]);
}

/* The first buckets get one row more than the rest. The count is that of the first row for which it is not NULL. */
static bool find_bucket(const Window *window, WindowCall *call, const Place *place, Value *out, Error *error) {
    if (place->row == place->partition.start || call->bucket_count == 0) {
        Value count = argument_at(window, call, 0, place->row);
        if (!count.is_null && count.integer <= 0) {
            return error_set(error, SQLSTATE_INVALID_NTILE_ARGUMENT, "argument of ntile must be greater than zero");
        }
        call->bucket_count = count.is_null ? 0 : count.integer;
        call->bucket_origin = place->row;
    }
    if (call->bucket_count == 0) return true;
    int64_t rows = (int64_t)span_length(place->partition), index = place->row - call->bucket_origin;
    int64_t size = rows / call->bucket_count, larger = rows % call->bucket_count;
    *out = value_int(1 + (index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size));
    return true;
}

static Value neighbour(const Window *window, const WindowCall *call, const Place *place, int direction) {
    size_t count = call->expr->aggregate.argument_count;
    Value distance = count > 1 ? argument_at(window, call, 1, place->row) : value_int(1);
    if (distance.is_null) return distance;
    int64_t row = place->row + direction * distance.integer;
    if (row >= place->partition.start && row < place->partition.end) return argument_at(window, call, 0, (size_t)row);
    return count > 2 ? argument_at(window, call, 2, place->row) : value_null();
}

/* The value at a row of the frame, counted from 0; SIZE_MAX for its last. */
static Value value_in_frame(const Window *window, const WindowCall *call, const Place *place, size_t index) {
    Span parts[MAX_FRAME_PARTS];
    size_t count = window_frame_parts(window, place, parts);
    if (index == SIZE_MAX && count > 0) return argument_at(window, call, 0, parts[count - 1].end - 1);
    for (size_t i = 0; i < count; index -= span_length(parts[i++])) {
        if (index < span_length(parts[i])) return argument_at(window, call, 0, parts[i].start + index);
    }
    return value_null();
}

static bool nth_value(const Window *window, const WindowCall *call, const Place *place, Value *out, Error *error) {
    Value nth = argument_at(window, call, 1, place->row);
    if (nth.is_null) return true;
    if (nth.integer <= 0) {
        return error_set(error, SQLSTATE_INVALID_NTH_VALUE_ARGUMENT, "argument of nth_value must be greater than zero");
    }
    *out = value_in_frame(window, call, place, (size_t)nth.integer - 1);
    return true;
}

bool window_run_function(const Window *window, WindowCall *call, Span span, Vector *out, Error *error) {
    for (size_t i = span.start; i < span.end; i++) {
        const Place *place = &window->places[i];
        RowId first = place->partition.start, before = place->peers.start - first;
        double rows = (double)span_length(place->partition);
        Value value = value_null();
        switch (call->expr->function->window) {
        case WINDOW_ROW_NUMBER: value = value_int(place->row - first + 1); break;
        case WINDOW_RANK: value = value_int(before + 1); break;
        case WINDOW_DENSE_RANK: value = value_int(place->group_number + 1); break;
        case WINDOW_PERCENT_RANK: value = value_float(before == 0 ? 0 : before / (rows - 1)); break;
        case WINDOW_CUME_DIST: value = value_float((place->peers.end - first) / rows); break;
        case WINDOW_NTILE: TRY(find_bucket(window, call, place, &value, error)); break;
        case WINDOW_LAG: value = neighbour(window, call, place, -1); break;
        case WINDOW_LEAD: value = neighbour(window, call, place, 1); break;
        case WINDOW_FIRST_VALUE: value = value_in_frame(window, call, place, 0); break;
        case WINDOW_LAST_VALUE: value = value_in_frame(window, call, place, SIZE_MAX); break;
        case WINDOW_NTH_VALUE: TRY(nth_value(window, call, place, &value, error)); break;
        case WINDOW_NONE: break;
        }
        vector_set(out, i, &value);
    }
    return true;
}
