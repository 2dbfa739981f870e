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
        bool gives_left = join->join.builds_left;
        List keys = {0}, rest = {0};
        TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
        LIST_EACH (const JoinKey, key, keys) {
            const Plan *giver = plan_input(join, !gives_left), *taker = plan_input(join, gives_left);
            const Expr *given = gives_left ? key->left : key->right, *own = gives_left ? key->right : key->left;
            double values = fmax(estimate_domain(giver, given), estimate_domain(taker, own));
            *out = fmin(*out, estimate_distinct(giver, given) / fmax(values, 1));
        }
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
