#include "exec/head_start.h"

#include "base/stack.h"
#include "exec/join.h"
#include "exec/scan.h"

/* By the optimizer's estimate, 10 ms. Anything shorter does not repay a bonus connection's round trips. */
#define LEAST_BONUS_COST 1000

/* Where the first pull of an operator leads: to one that is open or has ended, to a leaf, or to a LIMIT. */
static Operator *first_pulled(Operator *op) {
    while (op->state == NULL && !op->has_ended && op->input_count > 0 && op->plan->kind != PLAN_LIMIT) {
        PlanKind kind = op->plan->kind;
        bool starts_right = kind == PLAN_WITH || kind == PLAN_INTERSECT || kind == PLAN_EXCEPT;
        op = op->inputs[kind == PLAN_JOIN ? join_build_side(op) : starts_right];
    }
    return op;
}

/* The remote scan that an operator reads first, if it waits for no keys; or NULL. */
static Operator *first_scan(Operator *op) {
    op = first_pulled(op);
    bool is_waiting = op->state == NULL && !op->has_ended && op->plan->kind == PLAN_REMOTE;
    return is_waiting && op->plan->key_feeds.count == 0 ? op : NULL;
}

bool head_start_was_given(const Operator *input) { return first_pulled((Operator *)input)->state != NULL; }

/* Adds to a List of Source, and of the WITH operators that have been looked into. */
static bool add_sources(const Operator *op, Arena *arena, List *used, Error *error) {
    TRY(stack_check(error));
    if (op->plan->kind == PLAN_REMOTE)
        return scan_is_beside(op) || list_push_unique(arena, used, op->plan->remote.query.source, error);
    if (op->provider != NULL && op->provider->plan->kind == PLAN_WITH && !list_contains(*used, op->provider)) {
        TRY(list_push(arena, used, op->provider, error) && add_sources(op->provider->inputs[0], arena, used, error));
    }
    for (size_t i = 0; i < op->input_count; i++) TRY(add_sources(op->inputs[i], arena, used, error));
    return true;
}

/* A scan takes its source's own connection only if no input before it needs that, and else a bonus if both are long. */
static bool start_inputs(Operator *op, size_t first, size_t count, Error *error) {
    if (op->repeats || operator_is_limited(op)) return true;
    size_t lanes = environment_lanes(operator_context(op)->environment);
    bool starts_long = op->inputs[first]->plan->total_cost >= LEAST_BONUS_COST;
    List used = {0};
    for (size_t turn = 1, examined = 0; turn < count; turn++) {
        Operator *scan = first_scan(op->inputs[(first + turn) % op->input_count]);
        if (scan == NULL) continue;
        for (; examined < turn; examined++) {
            TRY(add_sources(op->inputs[(first + examined) % op->input_count], &op->arena, &used, error));
        }
        if (!list_contains(used, scan->plan->remote.query.source)) {
            TRY(operator_open(scan, error));
        } else if (turn < lanes && starts_long && scan->plan->total_cost >= LEAST_BONUS_COST) {
            TRY(scan_open_beside(scan, error));
        }
    }
    return true;
}

bool head_start_inputs(Operator *op, size_t first, Error *error) {
    return start_inputs(op, first, op->input_count, error);
}

bool head_start_following(Operator *op, size_t current, Error *error) {
    size_t lanes = environment_lanes(operator_context(op)->environment);
    return start_inputs(op, current, MIN(op->input_count - current, lanes), error);
}
