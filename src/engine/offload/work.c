#include "engine/offload/work.h"

#include <math.h>

#include "base/stack.h"
#include "plan/join_keys.h"

/* The part of a scan's rows that the keys of the joins above it will leave. */
static double share_shipped(const Plan *scan) {
    double share = 1;
    LIST_EACH (const KeyFeed, feed, scan->key_feeds) {
        for (size_t i = 0; scan->kind == PLAN_REMOTE && i < feed->keys.count; i++)
            share = fmin(share, feed->worth[i].keys / feed->worth[i].domain);
    }
    return share;
}

static bool add_work(Builder *builder, const Plan *plan, double *total) {
    TRY(stack_check(builder->error));
    LIST_EACH (const Plan, input, plan->inputs) TRY(add_work(builder, input, total));
    if (plan->kind == PLAN_REMOTE || plan->kind == PLAN_SCAN) {
        *total += plan->estimated_rows * share_shipped(plan);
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
