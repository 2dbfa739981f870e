#include "exec/head_start.h"

#include "base/stack.h"
#include "exec/join.h"

/* The remote scan that an operator reads first, if it waits for no keys; or NULL. */
static Operator *first_scan(Operator *op) {
    while (op->state == NULL && !op->has_ended && op->input_count > 0 && op->plan->kind != PLAN_LIMIT) {
        PlanKind kind = op->plan->kind;
        bool starts_right = kind == PLAN_WITH || kind == PLAN_INTERSECT || kind == PLAN_EXCEPT;
        op = op->inputs[kind == PLAN_JOIN ? join_build_side(op) : starts_right];
    }
    bool is_waiting = op->state == NULL && !op->has_ended && op->plan->kind == PLAN_REMOTE;
    return is_waiting && op->plan->key_feeds.count == 0 ? op : NULL;
}

/* Adds to a List of Source, and of the WITH operators that have been looked into. */
static bool add_sources(const Operator *op, Arena *arena, List *used, Error *error) {
    TRY(stack_check(error));
    if (op->plan->kind == PLAN_REMOTE) return list_push_unique(arena, used, op->plan->remote.query.source, error);
    if (op->provider != NULL && op->provider->plan->kind == PLAN_WITH && !list_contains(*used, op->provider)) {
        TRY(list_push(arena, used, op->provider, error) && add_sources(op->provider->inputs[0], arena, used, error));
    }
    for (size_t i = 0; i < op->input_count; i++) TRY(add_sources(op->inputs[i], arena, used, error));
    return true;
}

/* A source has one connection, so a scan starts early only if no input before it needs that source. */
bool head_start_inputs(Operator *op, size_t first, Error *error) {
    if (op->repeats || operator_is_limited(op)) return true;
    List used = {0};
    for (size_t turn = 1, examined = 0; turn < op->input_count; turn++) {
        Operator *scan = first_scan(op->inputs[(first + turn) % op->input_count]);
        if (scan == NULL) continue;
        for (; examined < turn; examined++) {
            TRY(add_sources(op->inputs[(first + examined) % op->input_count], &op->arena, &used, error));
        }
        if (!list_contains(used, scan->plan->remote.query.source)) TRY(operator_open(scan, error));
    }
    return true;
}
