/* optimizer/estimate/selectivity.c: estimate_selectivity. Conditions count as independent, except for the two ends of
 * a range. */
#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/properties.h"

/* Guesses, for where there are no statistics. */
static const double OF_A_BOUND = 0.3, OF_A_RANGE = 0.05, OF_A_PATTERN = 0.1, OF_NULLS = 0.05, OF_ANYTHING_ELSE = 0.4;

static const double LEAST_SHARE = 1e-12;

/* Longer lists are not looked at item by item, nor longer ANDs for ranges. */
enum { MOST_EXAMINED = 64 };

/* operand < value, or one of its relatives. */
typedef struct Bound {
    const Expr *operand, *value;
    bool is_upper, or_equal;
} Bound;

static bool read_bound(const Expr *term, Bound *out) {
    if (!expr_is_comparison(term) || expr_is_call_to(term, "=") || expr_is_call_to(term, "<>")) return false;
    size_t side = expr_is_fixed(expr_arg(term, 0));
    const char *name = term->function->name;
    *out = (Bound){expr_arg(term, side), expr_arg(term, 1 - side), (name[0] == '<') == (side == 0), name[1] == '='};
    return expr_is_fixed(out->value);
}

static double share_below(Bound bound) {
    const Column *column = expr_stored_column(bound.operand);
    return column != NULL ? column_share_below(column, bound.value, bound.or_equal == bound.is_upper) : -1;
}

static double of_bound(Bound bound) {
    double below = share_below(bound);
    return below < 0 || bound.is_upper ? below
                                       : fmax(1 - column_null_share(expr_stored_column(bound.operand)) - below, 0);
}

static double of_range(Bound lower, Bound upper) {
    double low = share_below(lower), high = share_below(upper);
    if (low < 0 || high < 0) return OF_A_RANGE;
    return fmax(high - low, 1 / column_distinct(expr_stored_column(lower.operand)) / 2);
}

/* The place of a later term that is the other end of a range; 0 if there is none. */
static size_t find_other_end(List terms, size_t at, uint64_t taken, Bound *own, Bound *other) {
    if (terms.count > MOST_EXAMINED || !read_bound(terms.items[at], own)) return 0;
    while (++at < terms.count) {
        if (taken >> at & 1 || !read_bound(terms.items[at], other)) continue;
        if (other->is_upper != own->is_upper && expr_equal(other->operand, own->operand)) return at;
    }
    return 0;
}

static double of_all(const Plan *plan, List terms) {
    double share = 1;
    uint64_t taken = 0;
    LIST_EACH (const Expr, term, terms) {
        if (term_at < MOST_EXAMINED && taken >> term_at & 1) continue;
        Bound own, other;
        size_t end = find_other_end(terms, term_at, taken, &own, &other);
        if (end > 0) taken |= UINT64_C(1) << end;
        share *= end == 0       ? estimate_selectivity(plan, term)
                 : own.is_upper ? of_range(other, own)
                                : of_range(own, other);
    }
    return share;
}

static double of_equality(const Plan *plan, const Expr *left, const Expr *right) {
    if (expr_is_fixed(left) && !expr_is_fixed(right)) return of_equality(plan, right, left);
    const Column *column = expr_stored_column(left), *other = expr_stored_column(right);
    double share = column != NULL && expr_is_fixed(right) ? column_share_equal(column, right) : -1;
    if (share >= 0) return share;
    double most = fmax(column != NULL ? column_distinct(column) : 0, other != NULL ? column_distinct(other) : 0);
    return 1 / (most > 0 ? most : fmax(estimate_distinct(plan, left), estimate_distinct(plan, right)));
}

static double of_list(const Plan *plan, const Expr *in) {
    size_t count = in->args.count - 1, examined = MIN(count, MOST_EXAMINED);
    double share = 0;
    for (size_t i = 1; i <= examined; i++) share += of_equality(plan, expr_arg(in, 0), expr_arg(in, i));
    return share * (double)count / (double)examined;
}

static bool names_a_second_column(const Expr *expr, const void *context) {
    const Column **found = (const Column **)context;
    if (expr->kind == EXPR_COLUMN && *found == NULL) *found = expr->column;
    return expr->kind == EXPR_COLUMN && expr->column != *found;
}

/* Only right above a scan, which a user's expression does not reach if a view hides some of the rows. */
static double of_sample(const Plan *plan, const Expr *condition) {
    const Column *column = NULL;
    if (plan->kind != PLAN_SCAN || expr_any(condition, names_a_second_column, &column)) return -1;
    return column != NULL && column->table != NULL ? column_share_passing(column, condition) : -1;
}

static double of_test(const Plan *plan, const Expr *condition) {
    const Column *column = condition->args.count > 0 ? expr_stored_column(expr_arg(condition, 0)) : NULL;
    if (condition->kind == EXPR_IS_NULL && column != NULL) return column_null_share(column);
    bool is_equality = condition->kind == EXPR_NOT_DISTINCT || expr_is_call_to(condition, "=");
    Bound bound;
    double share = read_bound(condition, &bound) ? of_bound(bound) : -1;
    if (share < 0 && (column == NULL || !(is_equality || condition->kind == EXPR_IN)))
        share = of_sample(plan, condition);
    if (share >= 0) return share;
    if (condition->kind == EXPR_IS_NULL) return OF_NULLS;
    if (condition->kind == EXPR_IN) return of_list(plan, condition);
    if (is_equality) return of_equality(plan, expr_arg(condition, 0), expr_arg(condition, 1));
    if (expr_is_call_to(condition, "<>") || expr_is_call_to(condition, "!~~")) return 1 - OF_A_PATTERN;
    if (expr_is_call_to(condition, "~~") || expr_is_call_to(condition, "~~*")) return OF_A_PATTERN;
    return expr_is_comparison(condition) ? OF_A_BOUND : OF_ANYTHING_ELSE;
}

double estimate_selectivity(const Plan *plan, const Expr *condition) {
    if (stack_is_low()) return OF_ANYTHING_ELSE;
    double share = 1;
    switch (condition->kind) {
    case EXPR_CONSTANT: return expr_is_true(condition);
    case EXPR_AND: share = of_all(plan, condition->args); break;
    case EXPR_OR:
        LIST_EACH (const Expr, term, condition->args) share *= 1 - estimate_selectivity(plan, term);
        share = 1 - share;
        break;
    case EXPR_NOT: share = fmax(1 - estimate_selectivity(plan, expr_arg(condition, 0)), OF_NULLS); break;
    default: share = of_test(plan, condition);
    }
    return fmin(fmax(share, LEAST_SHARE), 1);
}
