/* engine/extension/rule.c: calls a rule, and checks the plan that it returns.
 *
 * The calls that make nodes have checked each one's types. What is left is what only the whole can show. */
#include "base/stack.h"
#include "engine/extension/context.h"
#include "plan/plan_walk.h"

typedef struct Inspection {
    Context *context;
    Builder *builder;
    Map seen; /* the nodes, by their addresses */
} Inspection;

static bool note_seen(Inspection *inspection, const Plan *plan) {
    Arena *scratch = &inspection->context->scratch;
    Error *error = inspection->builder->error;
    uintptr_t address = (uintptr_t)plan;
    Text key = {arena_copy(scratch, &address, sizeof address, error), sizeof address};
    TRY(key.data);
    if (map_get(&inspection->seen, key) != NULL)
        return context_misuse(inspection->context, "its plan holds a node twice");
    return map_put(scratch, &inspection->seen, key, plan, error);
}

static bool is_column_with_id(const Expr *expr, const void *context) {
    const Column **column = (const Column **)context;
    if (expr->kind != EXPR_COLUMN || expr->column->id != (*column)->id) return false;
    *column = expr->column;
    return true;
}

static bool has_column_with_id(const Expr *expr, const void *column) {
    return expr_any(expr, is_column_with_id, column);
}

static bool check_named(Inspection *inspection, Plan *plan, Bitset available) {
    Bitset named = {0};
    TRY(plan_named_columns(inspection->builder, plan, &named));
    BITSET_EACH (id, named) {
        if (bitset_has(available, id)) continue;
        const Column *column = &(Column){(uint32_t)id, .name = "?column?"};
        plan_any_expr(plan, has_column_with_id, &column);
        return context_misuse(inspection->context, "its plan reads column \"%s\" where no input gives that",
                              column->name);
    }
    return true;
}

static bool check_outputs(Inspection *inspection, const Plan *plan) {
    Bitset given = {0};
    LIST_EACH (const Column, column, plan->columns) {
        if (bitset_has(given, column->id))
            return context_misuse(inspection->context, "a node of its plan gives column \"%s\" twice", column->name);
        TRY(bitset_add(&inspection->context->scratch, &given, column->id, inspection->builder->error));
    }
    return true;
}

/* `outer` are the columns of the queries around it. */
static bool inspect(Inspection *inspection, Plan *plan, Bitset outer) {
    Builder *builder = inspection->builder;
    Bitset available = {0};
    TRY(stack_check(builder->error) && note_seen(inspection, plan) && check_outputs(inspection, plan));
    TRY(bitset_add_all(builder->arena, &available, outer, builder->error));
    LIST_EACH (Plan, input, plan->inputs) {
        TRY(inspect(inspection, input, plan->kind == PLAN_JOIN && plan->join.is_lateral ? available : outer));
        if (plan->kind != PLAN_LIMIT || plan->order.count > 0) TRY(columns_to_set(builder, input->columns, &available));
    }
    return check_named(inspection, plan, available);
}

static bool check_replacement(Context *context, Plan *plan, Plan *replacement) {
    Builder builder = {&context->scratch, context->builder->functions, context->error};
    Bitset outer = {0}, given = {0};
    TRY(plan_free_columns(&builder, plan, &outer) && columns_to_set(&builder, replacement->columns, &given));
    LIST_EACH (const Column, column, plan->columns) {
        if (!bitset_has(given, column->id) && (context->needed == NULL || bitset_has(*context->needed, column->id)))
            return context_misuse(context, "its plan lacks column \"%s\", which is needed", column->name);
    }
    return inspect(&(Inspection){context, &builder}, replacement, outer);
}

bool rule_offer(const RuleCall *call, const Hook *hook, Plan *plan, const Bitset *needed, List *fired, Plan **out) {
    Context context = context_for_binding(hook, call->stage, call->binding);
    context.statement = call->statement;
    context.target = call->target;
    context.needed = needed;
    TRY(cancel_check(context.cancel, context.error));
    *out = (Plan *)((WeirRule *)hook->callback)(&context.base, hook->data, (const weir_plan *)plan);
    if (*out == plan) *out = NULL;
    if (*out != NULL && !context.has_failed)
        context_check(&context, check_replacement(&context, plan, *out) &&
                                    list_push_unique(context.arena, fired, hook->name, context.error));
    return context_finish(&context);
}
