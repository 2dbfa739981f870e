#include "optimizer/estimate/join.h"

#include <math.h>

#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/rule.h"
#include "plan/join_keys.h"

/* Statistics seldom tell how few rows lack a match, and too low a guess does more harm than too high a one. */
static const double LEAST_UNMATCHED_SHARE = 0.3;

size_t join_side_of(const Plan *join, const Column *column) {
    size_t narrower = plan_input(join, 1)->columns.count < plan_input(join, 0)->columns.count;
    return list_contains(plan_input(join, narrower)->columns, column) ? narrower : 1 - narrower;
}

static KeyEstimate estimate_key(const Plan *join, const JoinKey *key) {
    KeyEstimate estimate = {.can_ship = !key->nulls_match};
    for (size_t side = 0; side < 2; side++) {
        const Expr *expr = side == 0 ? key->left : key->right;
        estimate.columns[side] = expr_first_column(expr);
        estimate.is_plain[side] = expr_plain_column(expr) != NULL;
        estimate.distinct[side] = estimate_distinct(plan_input(join, side), expr);
        estimate.domain = fmax(estimate.domain, estimate_domain(plan_input(join, side), expr));
    }
    return estimate;
}

static const Table *key_table(const KeyEstimate *key, size_t side) {
    return key->is_plain[side] && key->columns[side] != NULL ? key->columns[side]->table : NULL;
}

/* How many values the keys take together. Those between two tables mostly are one foreign key, and so take no more
 * than the smaller table has rows. */
static double combinations(const JoinEstimate *estimate) {
    double all = 1;
    for (size_t i = 0; i < estimate->key_count; i++) {
        const KeyEstimate *key = &estimate->keys[i];
        const Table *left = key_table(key, 0), *right = key_table(key, 1);
        double earlier = 1, most = INFINITY;
        for (const KeyEstimate *other = estimate->keys; left != NULL && right != NULL && other < key; other++) {
            if (key_table(other, 0) != left || key_table(other, 1) != right) continue;
            earlier *= other->domain;
            most = fmax(fmin(table_rows(left), table_rows(right)), key->domain);
        }
        all *= fmin(key->domain, fmax(most / earlier, 1));
    }
    return all;
}

/* What an OR implies for each input has filtered that input already. */
static bool estimate_rest(Builder *builder, const Plan *join, List terms, double *share) {
    const Expr *all = expr_junction(builder, EXPR_AND, terms);
    TRY(all);
    *share = estimate_selectivity(join, all);
    LIST_EACH (const Expr, term, terms) {
        for (size_t side = 0; term->kind == EXPR_OR && side < 2; side++) {
            if (!join_filters_input(join, side)) continue;
            const Expr *implied = implied_by_or(builder, term, plan_input(join, side)->columns);
            TRY(implied);
            *share = fmin(*share / estimate_selectivity(join, implied), 1);
        }
    }
    return true;
}

/* The share of the left rows that have a match, given how many each has on average. */
static double matched_share(const JoinEstimate *estimate, double matches) {
    double share = fmin(matches, 1);
    for (size_t i = 0; i < estimate->key_count; i++)
        share = fmin(share, estimate->keys[i].distinct[1] / estimate->keys[i].domain);
    return share;
}

bool estimate_join(Builder *builder, Plan *join, double *rows) {
    const Plan *left = plan_input(join, 0), *right = plan_input(join, 1);
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    JoinEstimate *estimate = builder_alloc(builder, sizeof *estimate + keys.count * sizeof *estimate->keys);
    TRY(estimate);
    LIST_EACH (const JoinKey, key, keys) estimate->keys[estimate->key_count++] = estimate_key(join, key);
    join->join_estimate = estimate;
    join->estimated_rows = left->estimated_rows * right->estimated_rows;
    double share = 1;
    if (rest.count > 0) TRY(estimate_rest(builder, join, rest, &share));
    double matches = right->estimated_rows * share / combinations(estimate); /* for each left row */
    switch (join->join.kind) {
    case JOIN_INNER: *rows = matches; break;
    case JOIN_LEFT:
    case JOIN_FULL: *rows = fmax(matches, 1); break;
    case JOIN_SEMI: *rows = matched_share(estimate, matches); break;
    case JOIN_ANTI: *rows = fmax(1 - matched_share(estimate, matches), LEAST_UNMATCHED_SHARE); break;
    case JOIN_MARK: *rows = 1; break;
    }
    *rows *= left->estimated_rows;
    if (join->join.kind == JOIN_FULL) *rows = fmax(*rows, right->estimated_rows);
    return true;
}
