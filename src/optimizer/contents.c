#include "optimizer/contents.h"

#include "base/stack.h"

typedef struct PlanContents PlanContents;

static Source *own_source(const Plan *plan) {
    if (plan->kind == PLAN_REMOTE) return plan->remote.query.source;
    return plan->kind == PLAN_SCAN ? plan->scan.table->source : NULL;
}

static PlanContents contents_of(const Plan *plan) {
    if (plan->contents.is_known) return plan->contents;
    if (stack_is_low()) return (PlanContents){.is_mixed = true};
    PlanContents all = {own_source(plan), true, plan->kind == PLAN_CTE_SCAN, plan->kind == PLAN_AGGREGATE};
    LIST_EACH (const Plan, input, plan->inputs) {
        PlanContents below = contents_of(input);
        if (all.source == NULL) all.source = below.source;
        all.is_mixed |= below.is_mixed || (below.source != NULL && below.source != all.source);
        all.has_aggregate |= below.has_aggregate;
    }
    return ((Plan *)plan)->contents = all;
}

Source *plan_sole_source(const Plan *plan) {
    PlanContents contents = contents_of(plan);
    return contents.is_mixed ? NULL : contents.source;
}

static bool is_of_source(const Plan *plan, const void *source) { return own_source(plan) == source; }

bool plan_reads_source(const Plan *plan, const Source *source) { return plan_any(plan, is_of_source, source); }

bool plan_has_aggregate(const Plan *plan) { return contents_of(plan).has_aggregate; }
