/* optimizer/decorrelate/subqueries.c: moves each subquery out of its expression, into a join below its node. */
#include "base/stack.h"
#include "optimizer/decorrelate/decorrelate.h"

static bool has_subquery(const Expr *expr, const void *context) { return expr_has_kind(expr, EXPR_SUBQUERY); }

typedef struct Extraction {
    Plan **input;      /* gains a join for each subquery */
    const Expr *guard; /* the rows that reach this part of the expression; NULL for all */
} Extraction;

static bool decorrelate(Builder *builder, Plan **root);

static Plan *take_subquery(Builder *builder, const Expr *subquery, const Expr **value) {
    Plan *plan = subquery->subquery.plan;
    TRY(decorrelate(builder, &plan));
    if (subquery->subquery.kind == SUBQUERY_EXISTS) {
        *value = NULL;
        return plan;
    }
    *value = subquery->subquery.kind == SUBQUERY_ANY ? expr_arg(subquery, 0) : expr_column(builder, subquery->column);
    return *value != NULL ? plan : NULL;
}

/* Whether a row exists does not depend on what is selected, on its order or on a limit of one row or more. */
static Plan *strip_for_exists(Plan *plan) {
    for (int64_t cap;; plan = plan_input(plan, 0)) {
        bool is_distinct = plan->kind == PLAN_AGGREGATE && plan->groups.count > 0 && plan->grouping_sets.count == 0;
        bool is_limit = plan->kind == PLAN_LIMIT && plan->limit.offset == NULL && plan_limit_cap(plan, &cap) && cap > 0;
        if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_SORT && !is_distinct && !is_limit) return plan;
    }
}

static Plan *limit_if_uncorrelated(Builder *builder, Plan *plan, int64_t rows) {
    Bitset outer;
    TRY(subplan_outer_columns(builder, plan, &outer));
    return bitset_is_empty(outer) ? plan_limit(builder, plan, expr_int(builder, TYPE_INT8, rows), NULL) : plan;
}

/* EXISTS and ANY, as a join of the given kind. */
static bool join_predicate(Builder *builder, const Extraction *extraction, const Expr *subquery, JoinKind kind,
                           const Column *mark) {
    const Expr *test;
    DependentJoin join = {.kind = kind, .left = *extraction->input, .mark = mark, .guard = extraction->guard};
    TRY(join.right = take_subquery(builder, subquery, &test));
    if (test == NULL) TRY(join.right = limit_if_uncorrelated(builder, strip_for_exists(join.right), 1));
    if (kind == JOIN_MARK) join.test = test;
    TRY(join.condition = test != NULL && kind != JOIN_MARK ? test : expr_bool(builder, true));
    return (*extraction->input = dependent_join(builder, join)) != NULL;
}

static bool gives_one_row_at_most(Builder *builder, const Plan *plan, bool *out) {
    *out = plan_has_at_most(plan, 1);
    while (plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    if (*out || plan->kind != PLAN_FILTER) return true;
    Bitset own = {0}, pinned = {0};
    TRY(columns_to_set(builder, plan->columns, &own) && expr_pinned_columns(builder, plan->condition, own, &pinned));
    *out = plan_is_unique_on(plan, pinned);
    return true;
}

static const Expr *add_aggregate(Builder *builder, List *aggregates, const char *name, const Expr *call) {
    return expr_column(builder, assignments_add(builder, aggregates, name, call));
}

/* A scalar or ARRAY subquery. Too many rows are an error only where the value is read, as in PostgreSQL. */
static const Expr *join_value(Builder *builder, const Extraction *extraction, const Expr *subquery) {
    const Expr *value;
    Plan *plan = take_subquery(builder, subquery, &value);
    bool is_single;
    TRY(plan && gives_one_row_at_most(builder, plan, &is_single));
    List aggregates = {0};
    if (subquery->subquery.kind == SUBQUERY_ARRAY) {
        const Expr *array = expr_named_as(builder, "$array_of_rows", subquery->type, EXPRS(value));
        value = add_aggregate(builder, &aggregates, "array", array);
    } else if (!is_single) {
        const Expr *any = add_aggregate(builder, &aggregates, "value", expr_named(builder, "$any_value", EXPRS(value)));
        const Expr *count = add_aggregate(builder, &aggregates, "rows", expr_named(builder, "count", NULL, 0));
        value = expr_named_as(builder, "$single", subquery->type, EXPRS(any, count));
        plan = limit_if_uncorrelated(builder, plan, 2);
    }
    if (aggregates.count > 0) plan = plan_aggregate(builder, plan, (List){0}, aggregates);
    Substitution inlined = {0};
    DependentJoin join = {
        JOIN_LEFT, *extraction->input, plan, expr_bool(builder, true), .guard = extraction->guard, .inlined = &inlined};
    TRY(value && plan && join.condition && (*extraction->input = dependent_join(builder, join)));
    return expr_substitute(builder, value, &inlined);
}

static const Expr *extract(Builder *builder, const Expr *expr, void *context);

/* A volatile condition would be evaluated a second time, with another answer. */
static const Expr *narrow_guard(Builder *builder, const Expr *guard, const Expr *condition) {
    TRY(condition);
    if (expr_is_volatile(condition)) return guard != NULL ? guard : expr_bool(builder, true);
    if (guard == NULL) return condition;
    return expr_make_of(builder, EXPR_CASE, type_of(TYPE_BOOL), EXPRS(guard, condition, expr_bool(builder, false)));
}

static const Expr *is_not_true(Builder *builder, const Expr *condition) {
    const Expr *no = expr_bool(builder, false);
    return expr_not(builder, expr_make_of(builder, EXPR_COALESCE, type_of(TYPE_BOOL), EXPRS(condition, no)));
}

static const Expr *extract_from_branches(Builder *builder, const Expr *expr, Extraction rest) {
    List args = {0};
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *arg = extract(builder, expr_arg(expr, i), &rest);
        TRY(builder_push(builder, &args, arg));
        if (i + 1 == expr->args.count) break;
        if (expr->kind == EXPR_COALESCE) {
            TRY(rest.guard = narrow_guard(builder, rest.guard, expr_is_null(builder, arg)));
            continue;
        }
        Extraction taken = {rest.input, narrow_guard(builder, rest.guard, arg)};
        TRY(taken.guard && builder_push(builder, &args, extract(builder, expr_arg(expr, ++i), &taken)));
        TRY(rest.guard = narrow_guard(builder, rest.guard, is_not_true(builder, arg)));
    }
    return expr_with_args(builder, expr, args);
}

/* Once its subqueries are columns, an operand can be repeated. A volatile one is computed below instead. */
static const Expr *extract_from_let(Builder *builder, const Expr *let, Extraction *extraction) {
    const Expr *value = extract(builder, expr_arg(let, 0), extraction);
    TRY(value);
    if (expr_is_volatile(value)) {
        List computed = {0};
        TRY(value = expr_column(builder, assignments_add(builder, &computed, let->column->name, value)));
        TRY(*extraction->input = plan_extend(builder, *extraction->input, computed));
    }
    Substitution bound = {0};
    TRY(substitution_add(builder, &bound, let->column, value));
    const Expr *body = expr_substitute(builder, expr_arg(let, 1), &bound);
    return body == NULL ? NULL : extract(builder, body, extraction);
}

static const Expr *extract(Builder *builder, const Expr *expr, void *context) {
    Extraction *extraction = context;
    TRY(stack_check(builder->error));
    bool is_lazy = expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE;
    if (is_lazy || expr->kind == EXPR_LET) {
        if (!has_subquery(expr, NULL)) return expr;
        return is_lazy ? extract_from_branches(builder, expr, *extraction)
                       : extract_from_let(builder, expr, extraction);
    }
    TRY(expr = expr_map_args(builder, expr, extract, extraction));
    if (expr->kind != EXPR_SUBQUERY) return expr;
    if (expr->subquery.kind == SUBQUERY_SCALAR || expr->subquery.kind == SUBQUERY_ARRAY) {
        return join_value(builder, extraction, expr);
    }
    const Column *mark = column_make(builder, "found", type_of(TYPE_BOOL));
    TRY(mark && join_predicate(builder, extraction, expr, JOIN_MARK, mark));
    return expr_column(builder, mark);
}

static bool is_subquery(const Expr *expr, SubqueryKind kind) {
    return expr->kind == EXPR_SUBQUERY && expr->subquery.kind == kind;
}

/* The terms without a subquery come first, so that subqueries are computed for fewer rows. */
static Plan *filter_with_subqueries(Builder *builder, Plan *input, const Expr *condition) {
    List terms = {0}, plain = {0}, others = {0};
    TRY(input && expr_conjuncts(builder, condition, &terms));
    LIST_EACH (const Expr, term, terms) TRY(builder_push(builder, has_subquery(term, NULL) ? &others : &plain, term));
    TRY(input = plan_filter_all(builder, input, plain));
    Extraction extraction = {&input, NULL};
    LIST_EACH (const Expr, term, others) {
        if (is_subquery(term, SUBQUERY_EXISTS) || is_subquery(term, SUBQUERY_ANY)) {
            TRY(term = expr_map_args(builder, term, extract, &extraction));
            TRY(join_predicate(builder, &extraction, term, JOIN_SEMI, NULL));
        } else if (term->kind == EXPR_NOT && is_subquery(expr_arg(term, 0), SUBQUERY_EXISTS)) {
            TRY(join_predicate(builder, &extraction, expr_arg(term, 0), JOIN_ANTI, NULL));
        } else {
            TRY(term = extract(builder, term, &extraction));
            TRY(input = plan_filter(builder, input, term));
        }
    }
    return input;
}

/* Joins each subquery of a join's condition to the one input that it names. The others stay. */
static const Expr *extract_to_side(Builder *builder, const Expr *expr, void *context) {
    Plan *join = context;
    if (!has_subquery(expr, NULL)) return expr;
    Bitset named = {0};
    TRY(expr_columns(builder, expr, &named));
    for (size_t side = 0; side < 2; side++) {
        Bitset other = {0};
        TRY(columns_to_set(builder, plan_input(join, 1 - side)->columns, &other));
        if (!bitset_intersects(named, other)) return extract(builder, expr, &(Extraction){plan_slot(join, side), NULL});
    }
    bool is_eager = expr->kind != EXPR_CASE && expr->kind != EXPR_COALESCE && expr->kind != EXPR_LET;
    return is_eager && expr->kind != EXPR_SUBQUERY ? expr_map_args(builder, expr, extract_to_side, join) : expr;
}

static Plan *decorrelate_join(Builder *builder, Plan *plan) {
    const Expr *always = expr_bool(builder, true), *above = always;
    TRY(always);
    bool is_lateral = plan->join.is_lateral;
    if (has_subquery(plan->condition, NULL) && plan->join.kind == JOIN_INNER) {
        above = plan->condition;
        plan->condition = always;
    }
    TRY(plan->condition = extract_to_side(builder, plan->condition, plan));
    if (has_subquery(plan->condition, NULL)) {
        if (plan->join.kind == JOIN_FULL) {
            TRY(error_set(builder->error, SQLSTATE_NOT_SUPPORTED,
                          "a subquery in a FULL JOIN's condition cannot refer to both sides of the join"));
        }
        TRY(*plan_slot(plan, 1) = filter_with_subqueries(builder, plan_input(plan, 1), plan->condition));
        plan->condition = always;
        is_lateral = true;
    }
    plan->join.is_lateral = false;
    DependentJoin join = {plan->join.kind, plan_input(plan, 0), plan_input(plan, 1),
                          plan->condition, plan->join.test,     plan->mark};
    plan = is_lateral && join.kind != JOIN_FULL ? dependent_join(builder, join) : plan_refresh(builder, plan);
    return filter_with_subqueries(builder, plan, above);
}

static bool is_open(const Expr *expr, const void *context) {
    return expr_has_kind(expr, EXPR_COLUMN) || has_subquery(expr, NULL);
}

static Plan *project_row(Builder *builder, const List *row, List columns) {
    List assignments = {0};
    LIST_EACH (const Expr, expr, *row) {
        TRY(builder_push(builder, &assignments, assignment_make(builder, columns.items[expr_at], expr)));
    }
    return plan_project(builder, plan_one_row(builder), assignments);
}

/* VALUES has no input to join anything to, so its rows become projections. */
static Plan *values_as_projections(Builder *builder, const Plan *values) {
    if (values->rows.count == 1) return project_row(builder, values->rows.items[0], values->columns);
    Plan *all = plan_make(builder, PLAN_UNION_ALL);
    TRY(all);
    all->columns = values->columns;
    LIST_EACH (const List, row, values->rows) {
        List *branch = builder_alloc(builder, sizeof *branch);
        TRY(builder_push(builder, &all->branches, branch));
        LIST_EACH (const Column, column, values->columns)
            TRY(builder_push(builder, branch, column_clone(builder, column)));
        TRY(builder_push(builder, &all->inputs, project_row(builder, row, *branch)));
    }
    return all;
}

static bool is_lateral_join(const Plan *plan, const void *context) {
    return plan->kind == PLAN_JOIN && plan->join.is_lateral;
}

/* A lateral join's left input may become shared, and no filter can enter it then. So this goes first. */
static bool sink_below_lateral(Builder *builder, Plan *filter) {
    List terms = {0}, kept = {0};
    TRY(expr_conjuncts(builder, filter->condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        Plan **target = NULL;
        bool can_move = !has_subquery(term, NULL) && !expr_is_volatile(term);
        for (Plan *join = plan_input(filter, 0); can_move && join->kind == PLAN_JOIN; join = plan_input(join, 0)) {
            Bitset right = {0};
            TRY(columns_to_set(builder, plan_input(join, 1)->columns, &right));
            if (join->join.kind > JOIN_LEFT || expr_names_any(term, right)) break;
            target = plan_slot(join, 0);
        }
        if (target == NULL) {
            TRY(builder_push(builder, &kept, term));
        } else if ((*target)->kind == PLAN_FILTER) {
            TRY((*target)->condition = expr_and(builder, (*target)->condition, term));
        } else {
            TRY(*target = plan_filter(builder, *target, term));
        }
    }
    return (filter->condition = expr_junction(builder, EXPR_AND, kept)) != NULL;
}

static Plan *decorrelate_node(Builder *builder, Plan *plan) {
    if (plan->kind == PLAN_JOIN && (plan->join.is_lateral || plan_any_expr(plan, has_subquery, NULL))) {
        return decorrelate_join(builder, plan);
    }
    if (!plan_any_expr(plan, has_subquery, NULL)) return plan_refresh(builder, plan);
    if (plan->kind == PLAN_FILTER) return filter_with_subqueries(builder, plan_input(plan, 0), plan->condition);
    if (plan->inputs.count == 0) {
        TRY(error_set(builder->error, SQLSTATE_NOT_SUPPORTED, "a subquery in TABLESAMPLE is not supported"));
    }
    Plan **input = plan_slot(plan, 0), *sort = plan->kind == PLAN_LIMIT && (*input)->kind == PLAN_SORT ? *input : NULL;
    TRY(plan_map_exprs(builder, plan, extract, &(Extraction){sort != NULL ? plan_slot(sort, 0) : input, NULL}));
    if (sort != NULL) TRY(plan_refresh(builder, sort));
    return plan->kind == PLAN_LIMIT ? limit_by_row_number(builder, plan, (List){0}) : plan_refresh(builder, plan);
}

static bool decorrelate(Builder *builder, Plan **root) {
    TRY(stack_check(builder->error));
    Plan *plan = *root;
    if (plan->kind == PLAN_VALUES && plan_any_expr(plan, is_open, NULL))
        TRY(plan = values_as_projections(builder, plan));
    if (plan->kind == PLAN_FILTER && plan_input(plan, 0)->kind == PLAN_JOIN && plan_any(plan, is_lateral_join, NULL)) {
        TRY(sink_below_lateral(builder, plan));
    }
    for (size_t i = 0; i < plan->inputs.count; i++) TRY(decorrelate(builder, plan_slot(plan, i)));
    return (*root = decorrelate_node(builder, plan)) != NULL;
}

static const Expr *copy_subquery(Builder *builder, const Expr *expr, void *context) {
    if (expr->kind != EXPR_SUBQUERY) return expr;
    Substitution renamed = {0};
    Expr *copy = arena_copy(builder->arena, expr, sizeof *expr, builder->error);
    TRY(copy && (copy->subquery.plan = plan_copy(builder, expr->subquery.plan, &renamed)));
    const Expr *column = expr->column != NULL ? substitution_get(&renamed, expr->column) : NULL;
    if (column != NULL) copy->column = column->column;
    return expr_substitute(builder, copy, &renamed);
}

static const Expr *copy_subqueries_in(Builder *builder, const Expr *expr, void *context) {
    return expr_rewrite(builder, expr, copy_subquery, NULL);
}

/* The binder may have put one subquery in several places. A copy includes the subqueries inside it, so only the
 * outermost need one. */
static bool copy_subqueries(Builder *builder, Plan *plan) {
    TRY(stack_check(builder->error));
    plan->closed_facts = 0; /* rules may have changed it since an earlier run */
    LIST_EACH (Plan, input, plan->inputs) TRY(copy_subqueries(builder, input));
    return plan_map_exprs(builder, plan, copy_subqueries_in, NULL);
}

bool decorrelate_plan(Builder *builder, Plan **root) {
    return copy_subqueries(builder, *root) && decorrelate(builder, root);
}
