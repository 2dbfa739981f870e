#include "optimizer/cut.h"

#include "base/stack.h"
#include "dialect/scan.h"
#include "source/source.h"

bool cut_plan(Optimizer *optimizer, Plan **root, List needed) {
    Builder *builder = optimizer->builder;
    Plan *plan = *root;
    TRY(stack_check(builder->error));
    for (size_t i = 0; i < plan->inputs.count; i++) TRY(cut_plan(optimizer, plan_slot(plan, i), needed));
    if (plan->kind != PLAN_SCAN || plan->scan.table->source->dialect == NULL) return true;
    Source *source = plan->scan.table->source;
    const char *sql = dialect_scan(source->dialect, builder, plan);
    TRY(sql && (*root = plan_make(builder, PLAN_REMOTE)));
    (*root)->columns = plan->columns;
    (*root)->remote.query = (RemoteQuery){source, sql, {0}, plan->columns, plan->estimated_rows};
    (*root)->remote.fragment = plan;
    return true;
}
