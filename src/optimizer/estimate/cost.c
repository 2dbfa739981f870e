#include "optimizer/estimate/cost.h"

#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/column.h"
#include "optimizer/estimate/join.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/properties.h"
#include "plan/summary.h"

/* 1 is about 10 microseconds. These were measured on PostgreSQL, with its tables in memory. */
static const double ROUND_TRIP = 25, SHIPPED_ROW = 0.06, SHIPPED_KEY = 0.08;
static const double SCANNED_ROW = 0.01, INDEX_SEARCH = 0.15, ADJACENT_ROW = 0.02, SCATTERED_ROW = 0.1;
static const double SOURCE_ROW = 0.008, LOCAL_ROW = 0.003;

/* Beside a row that only streams by. */
static const double HELD_ROWS = 3;

/* Keys that leave more of the rows are not sent. */
static const double LARGEST_SHARE = 0.6;

/* So few cost next to nothing, and guard against a scan that was underestimated. */
static const double FEW_KEYS = 1000;

static const Narrowings none;

static double narrowed_cost(const Plan *plan, const Narrowings *given);
static double node_cost(const Plan *plan, const Narrowings *given);

static void add_narrowing(Narrowings *set, Narrowing added) {
    if (added.share > LARGEST_SHARE || added.column == NULL) return;
    Narrowing *place = NULL;
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].column == added.column) place = &set->items[i];
    }
    if (place == NULL && set->count < COUNT_OF(set->items)) {
        set->items[set->count++] = added;
        return;
    }
    for (size_t i = 0, is_free = place == NULL; is_free && i < set->count; i++) {
        if (place == NULL || set->items[i].share > place->share) place = &set->items[i];
    }
    if (added.share < place->share) *place = added;
}

static double share_left(const Narrowings *set) {
    double share = 1;
    for (size_t i = 0; i < set->count; i++) share *= set->items[i].share;
    return share;
}

static double rows_left(const Plan *plan, const Narrowings *given) {
    return fmax(plan->estimated_rows * share_left(given), 1);
}

/* Keys cross a join's equalities. */
static void narrow_join_input(const Plan *join, size_t side, Narrowing narrowing, Narrowings *out) {
    if (join->join.kind == JOIN_FULL || narrowing.column == join->mark) return;
    if (join_side_of(join, narrowing.column) == side) {
        add_narrowing(out, narrowing);
        return;
    }
    const JoinEstimate *estimate = join->join_estimate;
    for (size_t i = 0; join_filters_input(join, side) && i < estimate->key_count; i++) {
        const KeyEstimate *key = &estimate->keys[i];
        if (key->columns[1 - side] != narrowing.column || !key->is_plain[1 - side]) continue;
        add_narrowing(out, (Narrowing){key->columns[side], narrowing.keys, narrowing.share,
                                       narrowing.is_plain && key->is_plain[side]});
    }
}

/* The input's column whose keys narrow a node's; or NULL. */
static const Column *column_below(const Plan *plan, size_t input, const Column *column) {
    const Expr *expr = NULL;
    ptrdiff_t at = 0;
    switch (plan->kind) {
    case PLAN_PROJECT:
    case PLAN_AGGREGATE: expr = plan_input_expr(plan, column); return expr != NULL ? expr_plain_column(expr) : NULL;
    case PLAN_UNION_ALL:
        at = list_find(plan->columns, column);
        return at >= 0 ? ((const List *)plan->branches.items[input])->items[at] : NULL;
    case PLAN_WINDOW:
    case PLAN_DISTINCT_ON:
        LIST_EACH (const Expr, key, plan->partition) {
            if (expr_plain_column(key) == column) return column;
        }
        return NULL;
    case PLAN_WITH: return input == 1 ? column : NULL;
    case PLAN_FILTER:
    case PLAN_SORT: return column;
    case PLAN_EXPAND: return list_contains(plan_input(plan, 0)->columns, column) ? column : NULL;
    default: return NULL;
    }
}

static Narrowings narrowings_below(const Plan *plan, size_t input, const Narrowings *given) {
    Narrowings below = {0};
    for (size_t i = 0; i < given->count; i++) {
        Narrowing narrowing = given->items[i];
        if (plan->kind == PLAN_JOIN) {
            narrow_join_input(plan, input, narrowing, &below);
        } else {
            narrowing.column = column_below(plan, input, narrowing.column);
            add_narrowing(&below, narrowing);
        }
    }
    return below;
}

static Narrowings narrowings_of_second(const Plan *join, size_t first, const Narrowings *given) {
    Narrowings own = narrowings_below(join, first, given), second = narrowings_below(join, 1 - first, given);
    const JoinEstimate *estimate = join->join_estimate;
    for (size_t i = 0; join_filters_input(join, 1 - first) && i < estimate->key_count; i++) {
        const KeyEstimate *key = &estimate->keys[i];
        double keys = values_left(key->distinct[first], plan_input(join, first)->estimated_rows, share_left(&own));
        if (key->can_ship)
            add_narrowing(&second,
                          (Narrowing){key->columns[1 - first], keys, keys / key->domain, key->is_plain[1 - first]});
    }
    return second;
}

Narrowings narrowings_of_input(const Plan *plan, size_t input, const Narrowings *given) {
    bool is_probed = plan->kind == PLAN_JOIN && input == plan->join.builds_left;
    return is_probed ? narrowings_of_second(plan, 1 - input, given) : narrowings_below(plan, input, given);
}

/* Of reading a share of a table through an index on the column. */
static double index_cost(const Column *column, double searches, double share) {
    if (column == NULL || column->table == NULL || !column_leads_an_index(column)) return INFINITY;
    const ColumnSummary *summary = column->table->columns[column->position].summary;
    double adjacent = summary != NULL ? summary->correlation * summary->correlation : 0;
    double row = adjacent * ADJACENT_ROW + (1 - adjacent) * SCATTERED_ROW;
    return searches * INDEX_SEARCH + share * table_rows(column->table) * row;
}

/* The column that a term compares with fixed values in a way that an index serves; or NULL. */
static const Column *searched_column(const Expr *term) {
    if (term->kind != EXPR_IN && (!expr_is_comparison(term) || expr_is_call_to(term, "<>"))) return NULL;
    size_t side = term->kind != EXPR_IN && expr_is_fixed(expr_arg(term, 0));
    return expr_is_fixed(expr_arg(term, 1 - side)) ? expr_stored_column(expr_arg(term, side)) : NULL;
}

/* Of a filter right above a scan. Two terms on a column are the ends of a range. */
static double best_index_cost(const Plan *filter) {
    const Expr *condition = filter->condition;
    List terms = condition->kind == EXPR_AND ? condition->args : (List){(void **)&condition, 1, 1};
    double best = INFINITY;
    LIST_EACH (Expr, term, terms) {
        const Column *column = searched_column(term);
        if (column == NULL || !column_leads_an_index(column)) continue;
        Expr searched = {.kind = EXPR_AND, .args = {(void *[2]){term}, 1}};
        if (term_at + 1 < terms.count && searched_column(terms.items[term_at + 1]) == column)
            searched.args.items[searched.args.count++] = terms.items[term_at + 1];
        double share = estimate_selectivity(plan_input(filter, 0), &searched);
        best = fmin(best, index_cost(column, (double)term->args.count - 1, share));
    }
    return best;
}

static double scan_cost(const Plan *scan, const Narrowings *given) {
    double cost = partitions_cost(scan, scan->estimated_rows * SCANNED_ROW, given);
    for (size_t i = 0; scan->home != NULL && i < given->count; i++) {
        const Narrowing *narrowing = &given->items[i];
        if (narrowing->is_plain) cost = fmin(cost, index_cost(narrowing->column, narrowing->keys, narrowing->share));
    }
    return cost;
}

/* Of a statement, which is sent its keys only if they pay for themselves. */
static double statement_cost(const Plan *fragment, double rows, const Narrowings *given) {
    double whole = fragment->total_cost + rows * SHIPPED_ROW, narrowed = 0;
    if (given->count == 0) return ROUND_TRIP + whole;
    for (size_t i = 0; i < given->count; i++) narrowed += given->items[i].keys * SHIPPED_KEY;
    narrowed += narrowed_cost(fragment, given) + rows * share_left(given) * SHIPPED_ROW;
    return ROUND_TRIP + fmin(whole, narrowed);
}

double cost_to_fetch(const Plan *plan, const Narrowings *given) {
    return plan->home != NULL ? statement_cost(plan, plan->estimated_rows, given) : narrowed_cost(plan, given);
}

double cost_most_useful_keys(const Plan *remote, const Expr *target, double domain) {
    Narrowings list = {{{expr_first_column(target), domain, 1, expr_plain_column(target) != NULL}}, 1};
    Narrowing *tried = list.items;
    double whole = node_cost(remote, &none);
    tried->keys = LARGEST_SHARE * domain;
    while (tried->keys > FEW_KEYS) {
        tried->share = tried->keys / domain;
        if (node_cost(remote, &list) < whole) return tried->keys;
        tried->keys *= 0.8;
    }
    return FEW_KEYS;
}

static double input_cost(const Plan *plan, size_t index, const Narrowings *given) {
    const Plan *input = plan_input(plan, index);
    return plan->home != NULL ? narrowed_cost(input, given) : cost_to_fetch(input, given);
}

static double row_cost(const Plan *plan) { return plan->home != NULL ? SOURCE_ROW : LOCAL_ROW; }

double cost_of_join(const Plan *join, size_t first, const Narrowings *given) {
    Narrowings own = narrowings_below(join, first, given), second = narrowings_of_second(join, first, given);
    double held = rows_left(plan_input(join, first), &own), streamed = rows_left(plan_input(join, 1 - first), &second);
    double pairs = join->join_estimate->key_count > 0 ? rows_left(join, given) : held * streamed;
    return input_cost(join, first, &own) + input_cost(join, 1 - first, &second) +
           row_cost(join) * (HELD_ROWS * held + streamed + pairs);
}

/* To try both ways at every join would take exponential time. */
static size_t likely_first(const Plan *join, const Narrowings *given) {
    size_t first = join->join_estimate->first;
    Narrowings own = narrowings_below(join, first, given), other = narrowings_below(join, 1 - first, given);
    bool turns = share_left(&other) < share_left(&own) &&
                 rows_left(plan_input(join, 1 - first), &other) < rows_left(plan_input(join, first), &own);
    return turns ? 1 - first : first;
}

static double node_cost(const Plan *plan, const Narrowings *given) {
    if (plan->kind == PLAN_SCAN) return scan_cost(plan, given);
    if (plan->kind == PLAN_JOIN && plan->join_estimate != NULL)
        return cost_of_join(plan, likely_first(plan, given), given);
    if (plan->kind == PLAN_REMOTE && plan->remote.fragment != NULL)
        return statement_cost(plan->remote.fragment, plan->estimated_rows, given);
    if (plan->kind == PLAN_REMOTE) return ROUND_TRIP + plan->estimated_rows * SHIPPED_ROW;
    double cost = 0, rows = plan->inputs.count == 0 ? plan->estimated_rows : 0;
    LIST_EACH (const Plan, input, plan->inputs) {
        Narrowings below = narrowings_below(plan, input_at, given);
        cost += input_cost(plan, input_at, &below);
        rows += rows_left(input, &below);
    }
    if (plan->kind == PLAN_SORT || plan->kind == PLAN_WINDOW) rows *= 1 + log2(rows + 2) / 2;
    if (plan->kind == PLAN_EXPAND || plan->kind == PLAN_RECURSIVE) rows = plan->estimated_rows;
    bool is_part_of_scan = plan->home != NULL && (plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT);
    return cost + (is_part_of_scan ? 0 : rows * row_cost(plan));
}

static double narrowed_cost(const Plan *plan, const Narrowings *given) {
    return given->count == 0 || stack_is_low() ? plan->total_cost : fmin(plan->total_cost, node_cost(plan, given));
}

void cost_node(Plan *plan) {
    if (plan->kind == PLAN_JOIN) {
        double costs[] = {cost_of_join(plan, 0, &none), cost_of_join(plan, 1, &none)};
        size_t first = plan->join.test != NULL || costs[1] <= costs[0];
        ((JoinEstimate *)plan->join_estimate)->first = first;
        plan->total_cost = costs[first];
    } else {
        plan->total_cost = node_cost(plan, &none);
    }
    if (plan->kind == PLAN_FILTER && plan->home != NULL && plan_input(plan, 0)->kind == PLAN_SCAN)
        plan->total_cost = fmin(plan->total_cost, best_index_cost(plan));
    bool streams = plan->kind != PLAN_AGGREGATE && plan->kind != PLAN_SORT && plan->kind != PLAN_WINDOW;
    plan->startup_cost = plan->kind == PLAN_REMOTE ? ROUND_TRIP : 0;
    if (plan->inputs.count > 0) plan->startup_cost = streams ? plan_input(plan, 0)->startup_cost : plan->total_cost;
}
