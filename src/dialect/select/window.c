/* dialect/select/window.c: window functions, and DISTINCT ON by way of one. */
#include "dialect/select/parts.h"

static bool has_offset(FrameEdge edge) { return edge == FRAME_PRECEDING || edge == FRAME_FOLLOWING; }

/* A wrong offset has an error of its own in each source, so only one that is known to be right is sent. */
static const Sql *write_offset(Writer *writer, FrameUnit unit, const Expr *offset) {
    static const Value zero = {0};
    bool is_valid = offset->kind == EXPR_CONSTANT && !offset->constant.is_null &&
                    value_compare(offset->type.id, &offset->constant, &zero) >= 0;
    if (!is_valid || (unit != FRAME_RANGE && offset->constant.integer > INT32_MAX)) {
        TRY(writer_refuse(writer, "the frame's offset is not a small constant"));
    }
    if (unit == FRAME_RANGE) return term_value(writer, term_fixed(writer, offset));
    Composer composer = {writer};
    compose_number(&composer, (size_t)offset->constant.integer);
    return compose_finish(&composer, true);
}

static void compose_edge(Composer *composer, FrameUnit unit, FrameEdge edge, const Expr *offset) {
    static const char *const edges[] = {
        [FRAME_UNBOUNDED_PRECEDING] = "UNBOUNDED PRECEDING",
        [FRAME_PRECEDING] = " PRECEDING",
        [FRAME_CURRENT_ROW] = "CURRENT ROW",
        [FRAME_FOLLOWING] = " FOLLOWING",
        [FRAME_UNBOUNDED_FOLLOWING] = "UNBOUNDED FOLLOWING",
    };
    if (has_offset(edge)) compose_operand(composer, write_offset(composer->writer, unit, offset));
    compose_text(composer, edges[edge]);
}

static bool is_default_frame(const Frame *frame) {
    return frame->unit == FRAME_RANGE && frame->start == FRAME_UNBOUNDED_PRECEDING && frame->end == FRAME_CURRENT_ROW &&
           frame->exclusion == EXCLUDE_NOTHING;
}

static bool compose_frame(Composer *composer, const Frame *frame) {
    static const char *const units[] = {[FRAME_RANGE] = " RANGE", [FRAME_ROWS] = " ROWS", [FRAME_GROUPS] = " GROUPS"};
    static const char *const exclusions[] = {
        [EXCLUDE_NOTHING] = "",
        [EXCLUDE_CURRENT_ROW] = " EXCLUDE CURRENT ROW",
        [EXCLUDE_GROUP] = " EXCLUDE GROUP",
        [EXCLUDE_TIES] = " EXCLUDE TIES",
    };
    Writer *writer = composer->writer;
    if (frame->unit == FRAME_GROUPS) TRY(writer_require(writer, FEATURE_FRAME_GROUPS));
    if (frame->exclusion != EXCLUDE_NOTHING) TRY(writer_require(writer, FEATURE_FRAME_EXCLUSION));
    if (frame->unit == FRAME_RANGE && (has_offset(frame->start) || has_offset(frame->end))) {
        TRY(writer_require(writer, FEATURE_FRAME_RANGE_OFFSET));
    }
    compose_text(composer, units[frame->unit]);
    compose_text(composer, " BETWEEN ");
    compose_edge(composer, frame->unit, frame->start, frame->start_offset);
    compose_text(composer, " AND ");
    compose_edge(composer, frame->unit, frame->end, frame->end_offset);
    compose_text(composer, exclusions[frame->exclusion]);
    return true;
}

/* `order` is of OrderItem, and `frame` may be NULL. */
static const Sql *write_over(Writer *writer, List scope, List partition, List order, const Frame *frame) {
    List keys = {0}, items = {0};
    LIST_EACH (const Expr, expr, partition) {
        const Term *key = write_expr(writer, scope, expr);
        TRY(key);
        if (key->varies) TRY(builder_push(writer->builder, &keys, term_form(writer, key, "group")));
    }
    LIST_EACH (const OrderItem, item, order) TRY(builder_push(writer->builder, &items, item->sql));
    Composer composer = {writer};
    compose_text(&composer, " OVER (");
    compose_list(&composer, "PARTITION BY ", keys);
    compose_list(&composer, keys.count > 0 ? " ORDER BY " : "ORDER BY ", items);
    if (frame != NULL && !is_default_frame(frame) && !compose_frame(&composer, frame)) composer.has_failed = true;
    compose_text(&composer, ")");
    return compose_finish(&composer, false);
}

/* Some sources reject a frame for a function that ignores it. */
static bool reads_frame(const Function *function) {
    return function->window == WINDOW_NONE || function->window >= WINDOW_FIRST_VALUE;
}

const Select *select_window(Writer *writer, const Plan *window, const Select *input) {
    TRY(writer_require(writer, FEATURE_WINDOW));
    if (input->order.count > 0) TRY(writer_refuse(writer, "the window's input has an order of its own"));
    Select *select = select_at_stage(writer, input, STAGE_ROWS);
    TRY(select);
    List scope = select->columns;
    Select sorted = {0};
    LIST_EACH (const SortKey, key, window->order) {
        TRY(select_order_by(writer, &sorted, write_expr(writer, scope, key->expr), key->direction));
    }
    if (sorted.order.count < window->order.count) TRY(writer_refuse(writer, "the window is ordered by a constant"));
    LIST_EACH (const Assignment, assignment, window->assignments) {
        const Frame *frame = reads_frame(assignment->expr->function) ? &window->frame : NULL;
        const Sql *over = write_over(writer, scope, window->partition, sorted.order, frame);
        TRY(over);
        const Term *term = write_aggregate(writer, scope, assignment->expr, over, sorted.order.count > 0);
        TRY(select_add_column(writer, &select->columns, assignment->column, term));
    }
    select->stage = STAGE_WINDOWED;
    return select;
}

const Select *select_distinct_on(Writer *writer, const Plan *distinct, const Select *input) {
    Builder *builder = writer->builder;
    TRY(writer_require(writer, FEATURE_WINDOW));
    Select *select = select_at_stage(writer, input, STAGE_ROWS);
    const Expr *call = expr_named(builder, "row_number", NULL, 0);
    TRY(select && call);
    const Sql *over = write_over(writer, select->columns, distinct->partition, select->order, NULL);
    TRY(over);
    const Column *number = column_make(builder, "row_number", call->type);
    const Term *term = write_aggregate(writer, select->columns, call, over, select->order.count > 0);
    TRY(select_add_column(writer, &select->columns, number, term));
    select->stage = STAGE_WINDOWED;
    const Expr *is_first = expr_compare(builder, "=", expr_column(builder, number), expr_int(builder, TYPE_INT8, 1));
    return is_first != NULL ? select_filter(writer, select, is_first, NULL) : NULL;
}
