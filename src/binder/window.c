/* binder/window.c: window definitions with their frames, and calls with OVER. */
#include "binder/expression.h"

static const Frame default_frame = {FRAME_RANGE, FRAME_UNBOUNDED_PRECEDING, FRAME_CURRENT_ROW};

static const Window *find_named(const Scope *scope, const char *name) {
    LIST_EACH (const Window, window, scope->named_windows) {
        if (string_equal(window->name, name)) return window;
    }
    return NULL;
}

/* The type of a distance between two values, or TYPE_NONE. */
static TypeId distance_type(TypeId key) {
    if (type_is_integer(key)) return TYPE_INT8;
    if (key == TYPE_FLOAT4 || key == TYPE_FLOAT8) return TYPE_FLOAT8;
    if (key == TYPE_NUMERIC) return TYPE_NUMERIC;
    return key >= TYPE_DATE && key <= TYPE_INTERVAL ? TYPE_INTERVAL : TYPE_NONE;
}

static const Expr *coerce_range_offset(Scope *scope, const Window *window, const Expr *offset, int position) {
    if (window->order.count != 1)
        return scope_fail(scope, position, SQLSTATE_WINDOWING_ERROR,
                          "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
    TypeId key = ((const SortKey *)window->order.items[0])->expr->type.id, distance = distance_type(key);
    if (distance == TYPE_NONE || !coerce_is_possible(scope, offset->type.id, distance, CAST_IMPLICIT))
        return scope_fail(
            scope, position, SQLSTATE_NOT_SUPPORTED,
            "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s",
            type_name(key), type_name(offset->type.id));
    if (offset->type.id == TYPE_UNKNOWN && type_is_integer(key)) offset = coerce_implicitly(scope, offset, key);
    return coerce_implicitly(scope, offset, distance);
}

static bool bind_edge(Scope *scope, const Window *window, const AstBound *bound, FrameEdge *edge, const Expr **out) {
    static const FrameEdge edges[] = {[AST_UNBOUNDED_PRECEDING] = FRAME_UNBOUNDED_PRECEDING,
                                      [AST_OFFSET_PRECEDING] = FRAME_PRECEDING,
                                      [AST_CURRENT_ROW] = FRAME_CURRENT_ROW,
                                      [AST_OFFSET_FOLLOWING] = FRAME_FOLLOWING,
                                      [AST_UNBOUNDED_FOLLOWING] = FRAME_UNBOUNDED_FOLLOWING};
    static const char *const units[] = {[FRAME_RANGE] = "RANGE", [FRAME_ROWS] = "ROWS", [FRAME_GROUPS] = "GROUPS"};
    *edge = edges[bound->kind];
    if (bound->offset == NULL) return true;
    const char *unit = units[window->frame.unit];
    int position = ast_expr_start(bound->offset);
    const Expr *offset = expression_bind_fixed(scope, bound->offset, (Clause){unit, ALLOW_SUBQUERIES});
    TRY(offset);
    *out = window->frame.unit == FRAME_RANGE ? coerce_range_offset(scope, window, offset, position)
                                             : coerce_argument(scope, offset, TYPE_INT8, unit, position);
    return *out != NULL;
}

static bool bind_frame(Scope *scope, const AstFrame *ast, Window *window) {
    static const FrameUnit units[] = {
        [AST_FRAME_RANGE] = FRAME_RANGE, [AST_FRAME_ROWS] = FRAME_ROWS, [AST_FRAME_GROUPS] = FRAME_GROUPS};
    static const FrameExclusion exclusions[] = {[AST_EXCLUDE_NO_OTHERS] = EXCLUDE_NOTHING,
                                                [AST_EXCLUDE_CURRENT_ROW] = EXCLUDE_CURRENT_ROW,
                                                [AST_EXCLUDE_GROUP] = EXCLUDE_GROUP,
                                                [AST_EXCLUDE_TIES] = EXCLUDE_TIES};
    Frame *frame = &window->frame;
    window->has_frame = true;
    frame->unit = units[ast->mode];
    frame->exclusion = exclusions[ast->exclusion];
    if (frame->unit == FRAME_GROUPS && window->order.count == 0)
        return scope_fail(scope, ast->position, SQLSTATE_WINDOWING_ERROR, "GROUPS mode requires an ORDER BY clause");
    return bind_edge(scope, window, &ast->start, &frame->start, &frame->start_offset) &&
           bind_edge(scope, window, &ast->end, &frame->end, &frame->end_offset);
}

static bool inherit(Scope *scope, const AstWindow *ast, Window *window) {
    const Window *base = find_named(scope, ast->base);
    if (base == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "window \"%s\" does not exist", ast->base);
    if (ast->partition_by.count > 0 || (ast->order_by.count > 0 && base->order.count > 0))
        return scope_fail(scope, ast->position, SQLSTATE_WINDOWING_ERROR, "cannot override %s clause of window \"%s\"",
                          ast->partition_by.count > 0 ? "PARTITION BY" : "ORDER BY", ast->base);
    if (base->has_frame && !ast->is_reference)
        return scope_fail(scope, ast->position, SQLSTATE_WINDOWING_ERROR,
                          "cannot copy window \"%s\" because it has a frame clause", ast->base);
    window->frame = base->frame;
    return scope_extend(scope, &window->partition, base->partition) && scope_extend(scope, &window->order, base->order);
}

static Window *bind_definition(Scope *scope, const AstWindow *ast) {
    Window *window = scope_copy(scope, &(Window){.name = ast->name, .frame = default_frame}, sizeof *window);
    TRY(window);
    if (ast->base != NULL) TRY(inherit(scope, ast, window));
    Clause outer = scope->clause;
    scope->clause = (Clause){"window definitions", ALLOW_ALL & ~ALLOW_WINDOWS};
    LIST_EACH (const AstSortKey, key, ast->order_by) TRY(scope_push(scope, &window->order, sort_key_bind(scope, key)));
    LIST_EACH (const AstExpr, written, ast->partition_by) {
        const Expr *key = coerce_untyped(scope, expression_bind(scope, written));
        TRY(scope_push(scope, &window->partition, key) && require_equality(scope, key->type, written->position));
    }
    scope->clause = outer;
    if (ast->frame != NULL) TRY(bind_frame(scope, ast->frame, window));
    return window;
}

bool windows_define(Scope *scope, List definitions) {
    LIST_EACH (const AstWindow, ast, definitions) {
        if (find_named(scope, ast->name) != NULL)
            return scope_fail(scope, ast->position, SQLSTATE_WINDOWING_ERROR, "window \"%s\" is already defined",
                              ast->name);
        TRY(scope_push(scope, &scope->named_windows, bind_definition(scope, ast)));
    }
    return true;
}

static bool offsets_equal(const Expr *a, const Expr *b) { return a == NULL || b == NULL ? a == b : expr_equal(a, b); }

static bool windows_equal(const Scope *scope, const Window *a, const Window *b) {
    if (!exprs_equal(scope, a->partition, b->partition) || a->order.count != b->order.count) return false;
    LIST_EACH (const SortKey, key, a->order) {
        const SortKey *other = b->order.items[key_at];
        TRY(expression_is_same(scope, key->expr, other->expr) &&
            key->direction.descending == other->direction.descending &&
            key->direction.nulls_first == other->direction.nulls_first);
    }
    const Frame *x = &a->frame, *y = &b->frame;
    return x->unit == y->unit && x->start == y->start && x->end == y->end && x->exclusion == y->exclusion &&
           offsets_equal(x->start_offset, y->start_offset) && offsets_equal(x->end_offset, y->end_offset);
}

static Window *intern_window(Scope *scope, Window *window) {
    TRY(window);
    LIST_EACH (Window, known, scope->windows) {
        if (windows_equal(scope, known, window)) return known;
    }
    TRY(scope_push(scope, &scope->windows, window));
    return window;
}

static bool check_call(Scope *scope, const AstExpr *ast, const Function *function, size_t mark) {
    const AstCall *call = ast->call;
    if (call->distinct || call->order_by.count > 0)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED, "%s is not implemented for window functions",
                          call->distinct ? "DISTINCT" : "aggregate ORDER BY");
    if (call->filter != NULL && function->aggregate == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "FILTER is not implemented for non-aggregate window functions");
    TRY(set_calls_refuse(scope, mark, "window function calls"));
    const Reference *inner = references_find(scope, mark, REFERENCE_WINDOW);
    if (inner != NULL)
        return scope_fail(scope, inner->position, SQLSTATE_WINDOWING_ERROR, "window function calls cannot be nested");
    return (scope->clause.allows & ALLOW_WINDOWS) ||
           scope_fail(scope, ast->position, SQLSTATE_WINDOWING_ERROR, "window functions are not allowed in %s",
                      scope->clause.name);
}

const Expr *window_record(Scope *scope, const AstExpr *ast, const Expr *call, size_t mark) {
    TRY(check_call(scope, ast, call->function, mark));
    TRY(call = aggregate_complete(scope, ast, call));
    Window *window = intern_window(scope, bind_definition(scope, ast->call->over));
    TRY(window);
    const Expr *expr = expr_column(scope->builder, calls_intern(scope, &window->calls, call));
    return references_add(scope, (Reference){REFERENCE_WINDOW, scope, .expr = expr, .position = ast->position});
}

bool windows_map_exprs(Scope *scope, ExprRewrite *rewrite, void *context) {
    Builder *builder = scope->builder;
    LIST_EACH (Window, window, scope->windows) {
        LIST_EACH (const Expr, key, window->partition) {
            TRY(window->partition.items[key_at] = (void *)rewrite(builder, key, context));
        }
        LIST_EACH (const SortKey, key, window->order) {
            const Expr *expr = rewrite(builder, key->expr, context);
            TRY(window->order.items[key_at] = (void *)sort_key_make(builder, expr, key->direction));
        }
        LIST_EACH (const Assignment, call, window->calls.assignments) {
            const Expr *expr = rewrite(builder, call->expr, context);
            TRY(window->calls.assignments.items[call_at] = (void *)assignment_make(builder, call->column, expr));
        }
    }
    return true;
}

Plan *windows_plan(Scope *scope, Plan *input) {
    List keys = {0};
    LIST_EACH (const Window, window, scope->windows) {
        TRY(scope_extend(scope, &keys, window->partition));
        LIST_EACH (const SortKey, key, window->order) TRY(scope_push(scope, &keys, key->expr));
    }
    TRY(input = set_calls_plan(scope, input, &keys));
    LIST_EACH (const Window, window, scope->windows) {
        TRY(input = plan_above(scope->builder, PLAN_WINDOW, input));
        input->partition = window->partition;
        input->order = window->order;
        input->frame = window->frame;
        input->assignments = window->calls.assignments;
        TRY(plan_refresh(scope->builder, input));
    }
    return input;
}
