#include "engine/offload/work.h"

#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "plan/join_keys.h"

/* The part of a scan's rows that the keys of the joins above it will leave. */
static bool share_shipped(Builder *builder, const Plan *scan, double *out) {
    *out = 1;
    for (size_t i = 0; scan->kind == PLAN_REMOTE && i < scan->key_feeds.count; i++) {
        const Plan *join = ((const KeyFeed *)scan->key_feeds.items[i])->join;
        double share = 1;
        TRY(estimate_key_share(builder, join, join->join.builds_left ? 1 : 0, &share));
        *out = fmin(*out, share);
    }
    return true;
}

static bool add_work(Builder *builder, const Plan *plan, double *total) {
    TRY(stack_check(builder->error));
    LIST_EACH (const Plan, input, plan->inputs) TRY(add_work(builder, input, total));
    if (plan->kind == PLAN_REMOTE || plan->kind == PLAN_SCAN) {
        double share = 1;
        TRY(share_shipped(builder, plan, &share));
        *total += plan->estimated_rows * share;
    } else if (plan->kind == PLAN_JOIN) {
        List keys = {0}, rest = {0};
        TRY(join_split_keys(builder, plan, plan->condition, &keys, &rest));
        *total += keys.count > 0 ? plan->estimated_rows
                                 : plan_input(plan, 0)->estimated_rows * plan_input(plan, 1)->estimated_rows;
    }
    return true;
}

bool work_estimate(Builder *builder, const Plan *plan, double *out) {
    *out = 0;
    TRY(add_work(builder, plan, out));
    *out = ceil(*out);
    return true;
}
