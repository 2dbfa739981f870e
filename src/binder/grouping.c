/* binder/grouping.c: makes what comes after GROUP BY read the groups, and refuses what cannot. */
#include "binder/query.h"

typedef struct Regrouping {
    Scope *scope;
    const Grouping *grouping;
    Plan *aggregate;
    Bitset inputs;         /* the columns that grouping takes away */
    Substitution replaced; /* GROUPING() calls, and columns that a primary key determines */
    bool in_subquery;
} Regrouping;

static const Expr *regroup(Builder *builder, const Expr *expr, void *context);

static bool is_in_every_set(const Scope *scope, const Grouping *grouping, const Expr *expr) {
    ptrdiff_t index = same_exprs_find(scope, &grouping->index, expr);
    if (index < 0) return false;
    LIST_EACH (const Bitset, set, grouping->sets) TRY(bitset_has(*set, (size_t)index));
    return true;
}

static bool is_grouped_by_primary_key(const Scope *scope, const Grouping *grouping, const Range *range) {
    const Table *table = range->relation != NULL ? range->relation->table : NULL;
    const TableIndex *key = table != NULL ? table_primary_key(table) : NULL;
    if (key == NULL) return false;
    LIST_EACH (const IndexPart, part, key->parts) {
        TRY(part->column >= 0 &&
            is_in_every_set(scope, grouping, ((const Field *)range->fields.items[part->column])->expr));
    }
    return true;
}

/* The range that makes the column, and the column's name there. */
static const Range *find_origin(const Scope *scope, const Column *column, const char **name) {
    *name = "*";
    LIST_EACH (const Range, range, scope->all_ranges) {
        if (range->own_row == column) return range;
        LIST_EACH (const Field, field, range->fields) {
            if (field->expr->kind != EXPR_COLUMN || field->expr->column != column) continue;
            *name = field->name;
            return range;
        }
    }
    *name = column->name;
    return NULL;
}

static const Expr *fail_ungrouped(const Regrouping *state, const Expr *expr, const Range *range, const char *name) {
    const Scope *scope = state->scope;
    int position = 0;
    LIST_EACH (const Reference, reference, *scope->references) {
        if (reference->expr == expr) position = reference->position;
    }
    const char *table = range != NULL && range->name != NULL ? range->name : "", *dot = table[0] != '\0' ? "." : "";
    if (state->in_subquery)
        return scope_fail(scope, position, SQLSTATE_GROUPING_ERROR,
                          "subquery uses ungrouped column \"%s%s%s\" from outer query", table, dot, name);
    return scope_fail(scope, position, SQLSTATE_GROUPING_ERROR,
                      "column \"%s%s%s\" must appear in the GROUP BY clause or be used in an aggregate function", table,
                      dot, name);
}

/* A column with one value in each group. As a further key it changes no group, and a source can still do the work. */
static const Expr *keep_dependent(Regrouping *state, const Expr *expr) {
    Builder *builder = state->scope->builder;
    Plan *aggregate = state->aggregate;
    if (state->grouping->sets.count == 0 && type_is_comparable(expr->type)) {
        TRY(builder_push(builder, &aggregate->groups, assignment_make(builder, expr->column, expr)));
        return expr;
    }
    const Expr *any = expr_named_as(builder, "$any_value", expr->type, EXPRS(expr));
    return expr_column(builder, assignments_add(builder, &aggregate->assignments, expr->column->name, any));
}

static const Expr *regroup_column(Regrouping *state, const Expr *expr) {
    Builder *builder = state->scope->builder;
    const Column *column = expr->column;
    /* A cast that only drops the modifier leaves a column under another type. */
    if (expr->type.modifier != column->type.modifier) {
        const Expr *plain = regroup(builder, expr_column(builder, column), state);
        return coerce(state->scope, plain, expr->type, CAST_EXPLICIT, 0);
    }
    const Expr *replacement = substitution_get(&state->replaced, column);
    if (replacement != NULL) return replacement;
    if (!bitset_has(state->inputs, column->id)) return expr;
    const char *name;
    const Range *range = find_origin(state->scope, column, &name);
    if (range == NULL || !is_grouped_by_primary_key(state->scope, state->grouping, range))
        return fail_ungrouped(state, expr, range, name);
    TRY(replacement = keep_dependent(state, expr));
    TRY(substitution_add(builder, &state->replaced, column, replacement));
    return replacement;
}

static bool regroup_plan(Regrouping *state, Plan *plan) {
    TRY(scope_descend(state->scope));
    LIST_EACH (Plan, input, plan->inputs) TRY(regroup_plan(state, input));
    return plan_map_exprs(state->scope->builder, plan, regroup, state);
}

/* As in PostgreSQL, a subquery sees only keys that are plain columns, and a constant is a key only where it was named.
 */
static ptrdiff_t find_key(const Regrouping *state, const Expr *expr) {
    if (expr->kind == EXPR_CONSTANT) return list_find(state->grouping->keys, expr);
    return state->in_subquery && expr->kind != EXPR_COLUMN
               ? -1
               : same_exprs_find(state->scope, &state->grouping->index, expr);
}

static const Expr *regroup(Builder *builder, const Expr *expr, void *context) {
    Regrouping *state = context;
    TRY(expr && scope_descend(state->scope));
    ptrdiff_t key = find_key(state, expr);
    if (key >= 0) return expr_column(builder, ((const Assignment *)state->aggregate->groups.items[key])->column);
    if (expr->kind == EXPR_COLUMN) return regroup_column(state, expr);
    if (expr->kind == EXPR_SUBQUERY) {
        bool was_inside = state->in_subquery;
        state->in_subquery = true;
        TRY(regroup_plan(state, expr->subquery.plan));
        state->in_subquery = was_inside;
    }
    return expr->args.count == 0 ? expr : expr_map_args(builder, expr, regroup, context);
}

/* A bit for each argument that the row's set leaves out, read from a table of the sets. */
static const Expr *grouping_value(Regrouping *state, const GroupingCall *call) {
    Scope *scope = state->scope;
    Builder *builder = scope->builder;
    const Grouping *grouping = state->grouping;
    LIST_EACH (const Expr, arg, call->args) {
        if (same_exprs_find(scope, &grouping->index, arg) < 0)
            return scope_fail(scope, call->position, SQLSTATE_GROUPING_ERROR,
                              "arguments to GROUPING must be grouping expressions of the associated query level");
    }
    if (grouping->sets.count == 0) return expr_int(builder, TYPE_INT4, 0);
    List masks = {0};
    LIST_EACH (const Bitset, set, grouping->sets) {
        int64_t mask = 0;
        LIST_EACH (const Expr, arg, call->args) {
            mask = mask * 2 + !bitset_has(*set, (size_t)same_exprs_find(scope, &grouping->index, arg));
        }
        TRY(scope_push(scope, &masks, expr_int(builder, TYPE_INT4, mask)));
    }
    const Expr *table = call_internal(scope, "$array", type_of(ARRAY_OF(TYPE_INT4)), masks);
    const Expr *position =
        operator_apply(scope, "+", expr_column(builder, state->aggregate->mark), expr_int(builder, TYPE_INT4, 1), 0);
    return expr_named_as(builder, "$subscript", type_of(TYPE_INT4), EXPRS(table, position));
}

static bool add_groups(Regrouping *state) {
    Builder *builder = state->scope->builder;
    Plan *aggregate = state->aggregate;
    bool has_sets = state->grouping->sets.count > 0;
    LIST_EACH (const Expr, key, state->grouping->keys) {
        const Column *column = key->kind == EXPR_COLUMN ? key->column : NULL;
        bool passes = column != NULL && !has_sets && bitset_has(state->inputs, column->id) &&
                      column->type.modifier == key->type.modifier;
        if (!passes) column = column_make(builder, column != NULL ? column->name : "key", key->type);
        TRY(builder_push(builder, &aggregate->groups, assignment_make(builder, column, key)));
    }
    if (!has_sets) return true;
    aggregate->grouping_sets = state->grouping->sets;
    return (aggregate->mark = column_make(builder, "grouping_set", type_of(TYPE_INT4))) != NULL;
}

/* An ordered-set aggregate's direct arguments have one value in each group, so they obey the same rule. */
static bool check_direct_arguments(Regrouping *state) {
    LIST_EACH (const Assignment, assignment, state->scope->aggregates.assignments) {
        const Expr *call = assignment->expr;
        if (!(call->function->flags & FUNCTION_ORDERED_SET)) continue;
        for (size_t i = 0; i < call->aggregate.argument_count - call->aggregate.order_count; i++)
            if (!expr_has_kind(expr_arg(call, i), EXPR_SUBQUERY))
                TRY(regroup(state->scope->builder, expr_arg(call, i), state));
    }
    return true;
}

Plan *grouping_plan(Scope *scope, const Grouping *grouping, List targets, const Expr *having, Plan *input) {
    Builder *builder = scope->builder;
    TRY(input = set_calls_plan(scope, input, &grouping->keys));
    Regrouping state = {scope, grouping, plan_above(builder, PLAN_AGGREGATE, input)};
    TRY(state.aggregate && columns_to_set(builder, input->columns, &state.inputs) && add_groups(&state));
    TRY(scope_extend(scope, &state.aggregate->assignments, scope->aggregates.assignments));
    LIST_EACH (const GroupingCall, call, scope->grouping_calls) {
        const Expr *value = grouping_value(&state, call);
        TRY(value && substitution_add(builder, &state.replaced, call->column, value));
    }
    LIST_EACH (Field, target, targets) TRY(target->expr = regroup(builder, target->expr, &state));
    LIST_EACH (SetCall, call, scope->set_calls) {
        if (!call->is_planned) TRY(call->call = expr_map_args(builder, call->call, regroup, &state));
    }
    TRY(windows_map_exprs(scope, regroup, &state) && check_direct_arguments(&state));
    if (having != NULL) TRY(having = regroup(builder, having, &state));
    TRY(plan_refresh(builder, state.aggregate));
    return having != NULL ? plan_filter(builder, state.aggregate, having) : state.aggregate;
}
