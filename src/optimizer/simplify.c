#include "optimizer/simplify.h"

#include "base/stack.h"
#include "eval/eval.h"
#include "optimizer/properties.h"
#include "types/container/array.h"
#include "types/datetime/calendar.h"

static bool is_bool(const Expr *expr, bool value) {
    return expr->kind == EXPR_CONSTANT && !expr->constant.is_null && (expr->constant.integer != 0) == value;
}

static bool can_fold(const Expr *expr) {
    const Function *function = expr->function;
    if (expr->kind == EXPR_AGGREGATE || expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_LET) return false;
    if (function != NULL && (function->table != NULL || (function->flags & FUNCTION_VOLATILE))) return false;
    /* A cast reads only settings, which a plan may depend on, unless its text is "now" or the name of an object. */
    if (function != NULL && (function->flags & FUNCTION_STABLE)) {
        if (!function_is_cast(function) || expr->type.id != TYPE_TIMESTAMPTZ) return false;
        if (type_is_string(expr_arg(expr, 0)->type.id)) return false;
    }
    LIST_EACH (const Expr, arg, expr->args) {
        if (arg->kind != EXPR_CONSTANT) return false;
    }
    return function != NULL || expr->args.count > 0;
}

static bool is_fatal(const Error *error) { return error_is(error, "53") || error_is(error, "57"); }

static const Expr *fold(Optimizer *optimizer, const Expr *expr) {
    Builder *builder = optimizer->builder;
    Arena scratch = {0};
    Value value;
    EvalContext context = {.environment = optimizer->environment};
    bool ok = eval_constant(&context, expr, &scratch, &value, builder->error) &&
              value_keep(expr->type.id, builder->arena, &value, builder->error);
    arena_free(&scratch);
    if (ok) return expr_constant(builder, expr->type, value);
    return optimizer->folding_raises || is_fatal(builder->error) ? NULL : expr;
}

/* A branch that a constant rules out is dropped before it is looked at, so that it raises nothing. */
static const Expr *simplify_case(Optimizer *optimizer, const Expr *expr) {
    Builder *builder = optimizer->builder;
    List args = {0};
    const Expr *otherwise = list_last(expr->args);
    for (size_t i = 0; i + 1 < expr->args.count; i += 2) {
        const Expr *when = simplify_condition(optimizer, expr_arg(expr, i));
        TRY(when);
        if (is_bool(when, true)) otherwise = expr_arg(expr, i + 1);
        if (is_bool(when, true)) break;
        if (when->kind == EXPR_CONSTANT) continue;
        TRY(builder_push(builder, &args, when));
        TRY(builder_push(builder, &args, simplify_expr(optimizer, expr_arg(expr, i + 1))));
    }
    TRY(builder_push(builder, &args, simplify_expr(optimizer, otherwise)));
    if (args.count == 1) return args.items[0];
    return lists_equal(args, expr->args) ? expr : expr_with_args(builder, expr, args);
}

static const Expr *simplify_coalesce(Optimizer *optimizer, const Expr *expr) {
    List args = {0};
    LIST_EACH (const Expr, arg, expr->args) {
        const Expr *simple = simplify_expr(optimizer, arg);
        TRY(simple);
        if (expr_is_null_constant(simple)) continue;
        TRY(builder_push(optimizer->builder, &args, simple));
        if (simple->kind == EXPR_CONSTANT) break;
    }
    if (args.count <= 1) return args.count == 0 ? expr_null(optimizer->builder, expr->type) : args.items[0];
    return lists_equal(args, expr->args) ? expr : expr_with_args(optimizer->builder, expr, args);
}

static const Expr *simplify_terms(Optimizer *optimizer, const Expr *expr, bool is_condition) {
    List terms = {0};
    LIST_EACH (const Expr, term, expr->args) {
        const Expr *simple = is_condition ? simplify_condition(optimizer, term) : simplify_expr(optimizer, term);
        TRY(builder_push(optimizer->builder, &terms, simple));
        if (is_bool(simple, expr->kind == EXPR_OR)) return simple;
    }
    if (!lists_equal(terms, expr->args)) TRY(expr = expr_with_args(optimizer->builder, expr, terms));
    return simplify_junction(optimizer->builder, expr);
}

/* x = ANY('{1,2}') is x IN (1, 2), which every source can take. */
static const Expr *array_as_list(Builder *builder, const Expr *expr) {
    const Expr *operand = expr_arg(expr, 0), *array = expr_arg(expr, 1);
    if (array->kind != EXPR_CONSTANT || array->constant.is_null || !type_is_array(array->type.id)) return expr;
    if (!string_equal(expr->function->name, expr->kind == EXPR_ANY ? "=" : "<>")) return expr;
    Array elements = array_open(array->constant.text);
    TypeId type = type_element(array->type.id);
    if (elements.count == 0 ||
        (type != operand->type.id && !(type_is_integer(type) && type_is_integer(operand->type.id)))) {
        return expr;
    }
    List args = {0};
    TRY(builder_push(builder, &args, operand));
    for (size_t i = 0; i < elements.count; i++) {
        TRY(builder_push(builder, &args, expr_constant(builder, type_of(type), array_get(&elements, i))));
    }
    const Expr *in = expr_make(builder, EXPR_IN, expr->type, args);
    return expr->kind == EXPR_ANY ? in : expr_not(builder, in);
}

/* day < '2024-01-31'::date + interval '1 month' compares with a timestamp, but a date does as well, and sources can
 * test that without converting each value. */
static const Expr *compare_as_dates(Builder *builder, const Expr *expr) {
    size_t side = expr_arg(expr, 0)->type.id == TYPE_DATE;
    const Expr *moment = expr_arg(expr, side), *day = expr_arg(expr, 1 - side);
    if (day->type.id != TYPE_DATE || moment->type.id != TYPE_TIMESTAMP || moment->kind != EXPR_CONSTANT) return expr;
    int64_t micros = moment->constant.integer;
    if (!timestamp_is_finite(micros) || micros % MICROS_PER_DAY != 0) return expr;
    const Expr *args[2] = {day, day};
    args[side] = expr_int(builder, TYPE_DATE, micros / MICROS_PER_DAY);
    return expr_compare(builder, expr->function->name, args[0], args[1]);
}

static const Expr *simplify_call(Builder *builder, const Expr *expr) {
    if (expr->type.modifier < 0 && expr_is_call_to(expr, "$modify")) return expr_arg(expr, 0);
    if (expr->function->table != NULL || !function_is_strict(expr->function)) return expr;
    LIST_EACH (const Expr, arg, expr->args) {
        if (expr_is_null_constant(arg)) return expr_null(builder, expr->type);
    }
    if (expr_is_call_to(expr, "=") && expr_arg(expr, 1)->type.id == TYPE_BOOL && is_bool(expr_arg(expr, 1), true)) {
        return expr_arg(expr, 0);
    }
    return expr_is_comparison(expr) ? compare_as_dates(builder, expr) : expr;
}

static const Expr *simplify_not_distinct(Builder *builder, const Expr *expr) {
    for (size_t side = 0; side < 2; side++) {
        if (expr_is_null_constant(expr_arg(expr, side))) return expr_is_null(builder, expr_arg(expr, 1 - side));
    }
    return expr;
}

static const Expr *simplify_arg(Builder *builder, const Expr *expr, void *optimizer) {
    return simplify_expr(optimizer, expr);
}

const Expr *simplify_expr(Optimizer *optimizer, const Expr *expr) {
    Builder *builder = optimizer->builder;
    if (expr == NULL || expr->kind == EXPR_CONSTANT || expr->kind == EXPR_COLUMN) return expr;
    TRY(stack_check(builder->error));
    if (expr->kind == EXPR_CASE) return simplify_case(optimizer, expr);
    if (expr->kind == EXPR_COALESCE) return simplify_coalesce(optimizer, expr);
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR) return simplify_terms(optimizer, expr, false);
    TRY(expr = expr_map_args(builder, expr, simplify_arg, optimizer));
    if (can_fold(expr)) return fold(optimizer, expr);
    switch (expr->kind) {
    case EXPR_CALL: return simplify_call(builder, expr);
    case EXPR_NOT: return simplify_not(builder, expr);
    case EXPR_NOT_DISTINCT: return simplify_not_distinct(builder, expr);
    case EXPR_ANY:
    case EXPR_ALL: return array_as_list(builder, expr);
    case EXPR_IN: return expr->args.count > 2 ? expr : expr_compare(builder, "=", expr_arg(expr, 0), expr_arg(expr, 1));
    default: return expr;
    }
}

const Expr *simplify_condition(Optimizer *optimizer, const Expr *condition) {
    TRY(condition && stack_check(optimizer->builder->error));
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) return simplify_terms(optimizer, condition, true);
    TRY(condition = simplify_expr(optimizer, condition));
    if (expr_is_null_constant(condition)) return expr_bool(optimizer->builder, false);
    bool is_true_test =
        condition->kind == EXPR_COALESCE && condition->args.count == 2 && is_bool(expr_arg(condition, 1), false);
    return is_true_test ? expr_arg(condition, 0) : condition;
}
