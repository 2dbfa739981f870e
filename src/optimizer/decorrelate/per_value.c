/* optimizer/decorrelate/per_value.c: limits and aggregates, restated to work on many outer rows' inputs at once. */
#include "optimizer/decorrelate/decorrelate.h"

static const Expr *add_window_call(Builder *builder, Plan *window, const char *name) {
    return expr_column(builder,
                       assignments_add(builder, &window->assignments, name, expr_named(builder, name, NULL, 0)));
}

/* NULL stands for none, and a negative value is an error. */
static const Expr *checked_bound(Builder *builder, const Expr *bound, bool is_offset) {
    if (bound == NULL) return expr_int(builder, TYPE_INT8, is_offset ? 0 : INT64_MAX);
    if (bound->kind == EXPR_CONSTANT && !bound->constant.is_null && bound->constant.integer >= 0) return bound;
    return expr_named(builder, is_offset ? "$offset" : "$limit", EXPRS(bound));
}

Plan *limit_by_row_number(Builder *builder, Plan *limit, List partition) {
    Plan *input = plan_input(limit, 0);
    bool is_sorted = input->kind == PLAN_SORT;
    Plan *window = plan_above(builder, PLAN_WINDOW, is_sorted ? plan_input(input, 0) : input);
    TRY(window);
    window->order = is_sorted ? input->order : limit->order;
    window->frame.end = FRAME_CURRENT_ROW;
    LIST_EACH (const Column, column, partition)
        TRY(builder_push(builder, &window->partition, expr_column(builder, column)));
    const Expr *number = add_window_call(builder, window, "row_number");
    const Expr *place = limit->order.count > 0 ? add_window_call(builder, window, "rank") : number;

    List conditions = {0}, order = {0};
    if (limit->limit.offset != NULL) {
        const Expr *offset = checked_bound(builder, limit->limit.offset, true);
        TRY(builder_push(builder, &conditions, expr_named(builder, ">", EXPRS(number, offset))));
        place = expr_named(builder, "-", EXPRS(place, offset));
    }
    const Expr *count = checked_bound(builder, limit->limit.count, false);
    TRY(builder_push(builder, &conditions, expr_named(builder, "<=", EXPRS(place, count))));
    Plan *plan = plan_filter_all(builder, plan_refresh(builder, window), conditions);
    if (!plan_is_ordered(input)) return plan;
    TRY(builder_push(builder, &order, sort_key_make(builder, number, (SortDirection){0})));
    return plan_sort(builder, plan, order);
}

static const Expr *value_for_no_rows(Builder *builder, const Expr *aggregate) {
    const AggregateOps *ops = aggregate->function->aggregate;
    size_t count = aggregate->aggregate.argument_count;
    Vector *args = arena_array(builder->arena, count, sizeof *args, builder->error);
    void *state = builder_alloc(builder, ops->state_size), *site = NULL;
    TRY(args && state);
    for (size_t i = 0; i < count; i++) {
        TRY(vector_init(&args[i], expr_arg(aggregate, i)->type.id, 1, builder->arena, builder->error));
    }
    Environment environment = {.functions = builder->functions};
    Call call = {.function = aggregate->function,
                 .args = args,
                 .arg_count = count,
                 .result_type = aggregate->type,
                 .environment = &environment,
                 .arena = builder->arena,
                 .state_arena = builder->arena,
                 .site_arena = builder->arena,
                 .site = &site,
                 .directions = aggregate->aggregate.directions};
    Value value = {0};
    bool ok = ops->finish(&call, state, &value, builder->error);
    environment_free(&environment);
    return ok ? expr_constant(builder, aggregate->type, value) : NULL;
}

/* An aggregate that has a value for no rows is never NULL, so NULL means that the group is missing. */
bool aggregate_restore_empty(Builder *builder, Plan *aggregate, List *restored) {
    List assignments = {0};
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *empty = value_for_no_rows(builder, assignment->expr);
        TRY(empty);
        if (expr_is_null_constant(empty)) {
            TRY(builder_push(builder, &assignments, assignment));
            continue;
        }
        const Column *found = assignments_add(builder, &assignments, assignment->column->name, assignment->expr);
        const Expr *either =
            expr_make_of(builder, EXPR_COALESCE, empty->type, EXPRS(expr_column(builder, found), empty));
        TRY(builder_push(builder, restored, assignment_make(builder, assignment->column, either)));
    }
    aggregate->assignments = assignments;
    return plan_refresh(builder, aggregate) != NULL;
}

static const Expr *filter_aggregate(Builder *builder, const Expr *aggregate, const Expr *condition) {
    List args;
    TRY(list_copy(builder->arena, aggregate->args, &args, builder->error));
    if (aggregate->aggregate.has_filter) condition = expr_and(builder, condition, args.items[--args.count]);
    TRY(builder_push(builder, &args, condition));
    Expr *filtered = (Expr *)expr_with_args(builder, aggregate, args);
    if (filtered != NULL) filtered->aggregate.has_filter = true;
    return filtered;
}

Plan *aggregate_ignore_padding(Builder *builder, Plan *aggregate, const Column *present, List empty_sets) {
    List assignments = {0}, in_empty_set = {0};
    const Expr *is_present = expr_column(builder, present);
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *filtered = filter_aggregate(builder, assignment->expr, is_present);
        TRY(builder_push(builder, &assignments, assignment_make(builder, assignment->column, filtered)));
    }
    const Column *rows =
        assignments_add(builder, &assignments, "rows", expr_named(builder, "count", EXPRS(is_present)));
    aggregate->assignments = assignments;
    if (aggregate->mark == NULL) aggregate->mark = column_make(builder, "set", type_of(TYPE_INT4));
    TRY(builder_push(builder, &in_empty_set, expr_column(builder, aggregate->mark)));
    TRY(list_extend(builder->arena, &in_empty_set, empty_sets, builder->error));
    const Expr *has_rows = expr_named(builder, ">", EXPRS(expr_column(builder, rows), expr_int(builder, TYPE_INT8, 0)));
    const Expr *kept = expr_or(builder, has_rows, expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), in_empty_set));
    return plan_filter(builder, plan_refresh(builder, aggregate), kept);
}
