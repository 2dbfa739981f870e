#include "catalog/partitions/monotony.h"

static bool is_number(TypeId type) { return type >= TYPE_INT2 && type <= TYPE_NUMERIC; }
static bool is_local_time(TypeId type) { return type == TYPE_DATE || type == TYPE_TIMESTAMP; }

/* Clocks go back, so nothing keeps the order of a timestamptz, unless that stands for a date's midnight. */
static bool is_steady_time(const Expr *expr) {
    return is_local_time(expr->type.id) ||
           (expr->kind == EXPR_CALL && function_is_cast(expr->function) && expr_arg(expr, 0)->type.id == TYPE_DATE);
}

static bool is_word(const Expr *expr, const char *word) {
    return expr->kind == EXPR_CONSTANT && expr->type.id == TYPE_TEXT && !expr->constant.is_null &&
           text_is_folded(expr->constant.text, word);
}

static bool is_positive_integer(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && type_is_integer(expr->type.id) && !expr->constant.is_null &&
           expr->constant.integer > 0;
}

/* The argument whose order a call keeps, or NULL. */
static const Expr *ordered_argument(const Expr *call) {
    if (call->args.count == 0 || call->args.count > 2) return NULL;
    const Expr *first = expr_arg(call, 0), *last = list_last(call->args);
    TypeId from = first->type.id, to = call->type.id;
    if (function_is_cast(call->function)) {
        bool keeps = (is_number(from) && is_number(to)) || (is_local_time(from) && is_local_time(to)) ||
                     (from == TYPE_DATE && to == TYPE_TIMESTAMPTZ);
        return keeps ? first : NULL;
    }
    if (call->args.count != 2) return NULL;
    if (expr_is_call_to(call, "+") || expr_is_call_to(call, "-"))
        return (is_number(from) || from == TYPE_DATE) && expr_is_fixed(last) ? first : NULL;
    if (expr_is_call_to(call, "*") || expr_is_call_to(call, "/"))
        return type_is_integer(from) && is_positive_integer(last) ? first : NULL;
    if (expr_is_call_to(call, "date_trunc")) return expr_is_fixed(first) && is_steady_time(last) ? last : NULL;
    if (expr_is_call_to(call, "extract") || expr_is_call_to(call, "date_part"))
        return is_word(first, "year") && is_steady_time(last) ? last : NULL;
    return NULL;
}

bool expr_grows_with(const Expr *expr, const Column *column) {
    while (expr != NULL && expr->kind == EXPR_CALL) expr = ordered_argument(expr);
    return expr != NULL && expr->kind == EXPR_COLUMN && expr->column == column;
}
