#include "plan/plan_walk.h"

#include "base/stack.h"

typedef struct Mapping {
    Builder *builder;
    ExprRewrite *rewrite;
    void *context;
} Mapping;

typedef const void *ItemRewrite(const Mapping *mapping, const void *item);

static bool map_slot(const Mapping *mapping, const Expr **slot) {
    if (*slot == NULL) return true;
    const Expr *rewritten = mapping->rewrite(mapping->builder, *slot, mapping->context);
    if (rewritten != NULL && rewritten != *slot) *slot = rewritten;
    return rewritten != NULL;
}

/* Nodes may share a list, so it is copied before its first change. */
static bool map_list(const Mapping *mapping, List *list, ItemRewrite *rewrite) {
    bool is_copy = false;
    for (size_t i = 0; i < list->count; i++) {
        const void *item = rewrite(mapping, list->items[i]);
        TRY(item);
        if (item == list->items[i]) continue;
        if (!is_copy) TRY(list_copy(mapping->builder->arena, *list, list, mapping->builder->error));
        is_copy = true;
        list->items[i] = (void *)item;
    }
    return true;
}

static const void *map_expr(const Mapping *mapping, const void *item) {
    return mapping->rewrite(mapping->builder, item, mapping->context);
}

static const void *map_assignment(const Mapping *mapping, const void *item) {
    const Assignment *assignment = item;
    const Expr *expr = map_expr(mapping, assignment->expr);
    return expr == assignment->expr ? item : assignment_make(mapping->builder, assignment->column, expr);
}

static const void *map_sort_key(const Mapping *mapping, const void *item) {
    const SortKey *key = item;
    const Expr *expr = map_expr(mapping, key->expr);
    return expr == key->expr ? item : sort_key_make(mapping->builder, expr, key->direction);
}

static const void *map_row(const Mapping *mapping, const void *item) {
    List row = *(const List *)item;
    TRY(map_list(mapping, &row, map_expr));
    if (row.items == ((const List *)item)->items) return item;
    return arena_copy(mapping->builder->arena, &row, sizeof row, mapping->builder->error);
}

static bool map_sample(const Mapping *mapping, const Sample **slot) {
    Sample sample = **slot;
    TRY(map_slot(mapping, &sample.percent) && map_slot(mapping, &sample.seed));
    if (sample.percent == (*slot)->percent && sample.seed == (*slot)->seed) return true;
    return (*slot = arena_copy(mapping->builder->arena, &sample, sizeof sample, mapping->builder->error)) != NULL;
}

bool plan_map_exprs(Builder *builder, Plan *plan, ExprRewrite *rewrite, void *context) {
    const Mapping *mapping = &(Mapping){builder, rewrite, context};
    TRY(map_slot(mapping, &plan->condition));
    TRY(map_list(mapping, &plan->groups, map_assignment) && map_list(mapping, &plan->assignments, map_assignment));
    TRY(map_list(mapping, &plan->partition, map_expr) && map_list(mapping, &plan->order, map_sort_key));
    TRY(map_list(mapping, &plan->rows, map_row));
    switch (plan->kind) {
    case PLAN_SCAN: return plan->scan.sample == NULL || map_sample(mapping, &plan->scan.sample);
    case PLAN_JOIN: return map_slot(mapping, &plan->join.test);
    case PLAN_WINDOW: return map_slot(mapping, &plan->frame.start_offset) && map_slot(mapping, &plan->frame.end_offset);
    case PLAN_LIMIT: return map_slot(mapping, &plan->limit.count) && map_slot(mapping, &plan->limit.offset);
    case PLAN_SORT: return map_slot(mapping, &plan->top.count) && map_slot(mapping, &plan->top.offset);
    default: return true;
    }
}

typedef struct Search {
    bool (*test)(const Expr *expr, const void *context);
    const void *context;
} Search;

static const Expr *fail_if_found(Builder *builder, const Expr *expr, void *context) {
    const Search *search = context;
    return search->test(expr, search->context) ? NULL : expr;
}

/* A mapping that changes nothing writes nothing and needs no builder. */
bool plan_any_expr(const Plan *plan, bool (*test)(const Expr *expr, const void *context), const void *context) {
    return !plan_map_exprs(NULL, (Plan *)plan, fail_if_found, &(Search){test, context});
}

static const Expr *substitute(Builder *builder, const Expr *expr, void *substitution) {
    return expr_substitute(builder, expr, substitution);
}

bool plan_substitute(Builder *builder, Plan *plan, const Substitution *substitution) {
    return plan_map_exprs(builder, plan, substitute, (void *)substitution);
}

bool columns_to_set(Builder *builder, List columns, Bitset *out) {
    LIST_EACH (const Column, column, columns) TRY(bitset_add(builder->arena, out, column->id, builder->error));
    return true;
}

static const Expr *note_columns(Builder *builder, const Expr *expr, void *named) {
    return expr_columns(builder, expr, named) ? expr : NULL;
}

bool plan_named_columns(Builder *builder, Plan *plan, Bitset *out) {
    return plan_map_exprs(builder, plan, note_columns, out);
}

static bool gather_columns(Builder *builder, Plan *plan, Bitset *named, Bitset *made) {
    TRY(stack_check(builder->error));
    TRY(plan_named_columns(builder, plan, named) && columns_to_set(builder, plan->columns, made));
    LIST_EACH (Plan, input, plan->inputs) TRY(gather_columns(builder, input, named, made));
    return true;
}

bool plan_free_columns(Builder *builder, Plan *plan, Bitset *out) {
    Bitset named = {0}, made = {0};
    Arena scratch = {0};
    Builder gatherer = *builder;
    gatherer.arena = &scratch;
    bool ok = gather_columns(&gatherer, plan, &named, &made);
    BITSET_EACH (id, named) ok = ok && (bitset_has(made, id) || bitset_add(builder->arena, out, id, builder->error));
    arena_free(&scratch);
    return ok;
}

bool plan_any(const Plan *plan, bool (*test)(const Plan *plan, const void *context), const void *context) {
    if (stack_is_low() || test(plan, context)) return true;
    LIST_EACH (const Plan, input, plan->inputs) {
        if (plan_any(input, test, context)) return true;
    }
    return false;
}

static bool holds_volatile_subquery(const Expr *expr, const void *context) {
    return expr->kind == EXPR_SUBQUERY && plan_is_volatile(expr->subquery.plan);
}

static bool is_volatile(const Expr *expr, const void *context) {
    return expr_is_volatile(expr) || expr_any(expr, holds_volatile_subquery, NULL);
}

bool plan_is_volatile_itself(const Plan *plan) {
    if (plan->kind == PLAN_SCAN && plan->scan.sample != NULL && plan->scan.sample->seed == NULL) return true;
    return plan_any_expr(plan, is_volatile, NULL);
}

static bool node_is_volatile(const Plan *plan, const void *context) { return plan_is_volatile_itself(plan); }

bool plan_is_volatile(const Plan *plan) { return plan_any(plan, node_is_volatile, NULL); }
