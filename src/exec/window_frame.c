/* exec/window_frame.c: finds the rows of each row's frame. */
#include "exec/window.h"
#include "plan/expr_walk.h"

static bool check_offset(const Window *window, const Edge *edge, Error *error) {
    const char *which = edge->is_end ? "ending" : "starting";
    if (edge->offset.is_null) {
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "frame %s offset must not be null", which);
    }
    if (window->op->plan->frame.unit != FRAME_RANGE && edge->offset.integer < 0) {
        return error_set(error, SQLSTATE_INVALID_FRAME_SIZE, "frame %s offset must not be negative", which);
    }
    return true;
}

static bool open_edge(Window *window, Edge *edge, Error *error) {
    edge->offset_column = SIZE_MAX;
    if (edge->kind != FRAME_PRECEDING && edge->kind != FRAME_FOLLOWING) return true;
    if (window->op->plan->frame.unit == FRAME_RANGE) TRY(window_open_range(window, edge, error));
    if (expr_has_kind(edge->offset_expr, EXPR_COLUMN)) {
        return projection_add(&window->input, edge->offset_expr, &edge->offset_column, error);
    }
    return operator_constant(window->op, edge->offset_expr, &edge->offset, error) && check_offset(window, edge, error);
}

bool window_open_frame(Window *window, Error *error) {
    const Frame *frame = &window->op->plan->frame;
    window->edges[0] = (Edge){frame->start, false, frame->start_offset};
    window->edges[1] = (Edge){frame->end, true, frame->end_offset};
    return open_edge(window, &window->edges[0], error) && open_edge(window, &window->edges[1], error);
}

/* Moves from a row or a group by the edge's offset, without leaving `within`. */
static RowId step_from(RowId from, const Edge *edge, Span within) {
    int64_t distance = MIN(edge->offset.integer, (int64_t)UINT32_MAX);
    int64_t to = (int64_t)from + edge->is_end + (edge->kind == FRAME_PRECEDING ? -distance : distance);
    return (RowId)MIN(MAX(to, (int64_t)within.start), (int64_t)within.end);
}

static bool find_edge(Window *window, Edge *edge, RowId *out, Error *error) {
    const Place *place = &window->place;
    FrameUnit unit = window->op->plan->frame.unit;
    if (place->row == place->partition.start) {
        edge->cursor = window->groups.start;
        if (edge->offset_column != SIZE_MAX) {
            edge->offset = row_store_get(window->store, place->row, edge->offset_column);
            TRY(check_offset(window, edge, error));
        }
    }
    if (edge->kind == FRAME_UNBOUNDED_PRECEDING) {
        *out = place->partition.start;
    } else if (edge->kind == FRAME_UNBOUNDED_FOLLOWING) {
        *out = place->partition.end;
    } else if (unit == FRAME_ROWS) {
        *out = step_from(place->row, edge, place->partition); /* CURRENT ROW has an offset of 0 */
    } else if (unit == FRAME_GROUPS || edge->kind == FRAME_CURRENT_ROW) {
        *out = window->group_starts[step_from(window->groups.start + place->group_number, edge, window->groups)];
    } else {
        return window_find_range_edge(window, edge, out, error);
    }
    return true;
}

bool window_find_frame(Window *window, Error *error) {
    Place *place = &window->place;
    if (window->op->plan->frame.unit != FRAME_ROWS && place->row != place->peers.start) return true;
    TRY(find_edge(window, &window->edges[0], &place->frame.start, error));
    TRY(find_edge(window, &window->edges[1], &place->frame.end, error));
    place->frame.end = MAX(place->frame.end, place->frame.start);
    return true;
}

static size_t add_part(Span *parts, size_t count, Span frame, RowId start, RowId end) {
    Span part = {MAX(start, frame.start), MIN(end, frame.end)};
    if (part.start >= part.end) return count;
    parts[count] = part;
    return count + 1;
}

size_t window_frame_parts(const Window *window, const Place *place, Span parts[MAX_FRAME_PARTS]) {
    FrameExclusion exclusion = window->op->plan->frame.exclusion;
    Span frame = place->frame, own = {place->row, place->row + 1};
    if (exclusion == EXCLUDE_NOTHING) return add_part(parts, 0, frame, frame.start, frame.end);
    Span gap = exclusion == EXCLUDE_CURRENT_ROW ? own : place->peers;
    size_t count = add_part(parts, 0, frame, frame.start, gap.start);
    if (exclusion == EXCLUDE_TIES) count = add_part(parts, count, frame, own.start, own.end);
    return add_part(parts, count, frame, gap.end, frame.end);
}
