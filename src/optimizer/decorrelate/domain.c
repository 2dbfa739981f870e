/* optimizer/decorrelate/domain.c: domain_join: chooses the domain's columns, and reads them from the left input. */
#include "optimizer/decorrelate/domain.h"

#include "base/stack.h"

const Expr *domain_and_same(Builder *builder, const Expr *condition, List left, List right) {
    List terms = {0};
    LIST_EACH (const Column, column, left) {
        const Expr *other = expr_column(builder, right.items[column_at]);
        TRY(builder_push(builder, &terms, expr_not_distinct(builder, expr_column(builder, column), other)));
    }
    TRY(expr_conjuncts(builder, condition, &terms));
    return expr_junction(builder, EXPR_AND, terms);
}

/* Makes the left input a CTE. Its scan keeps the old columns, which the nodes above name. */
static bool share_left(Domain *domain) {
    Builder *builder = domain->builder;
    Substitution renamed = {0};
    static const Cte outer_rows = {"outer rows", MATERIALIZE_ALWAYS};
    TRY(domain->cte = arena_copy(builder->arena, &outer_rows, sizeof outer_rows, builder->error));
    TRY(domain->definition = plan_copy(builder, domain->left, &renamed));
    Plan *scan = plan_make(builder, PLAN_CTE_SCAN);
    TRY(scan && list_copy(builder->arena, domain->left->columns, &scan->columns, builder->error));
    scan->cte = domain->cte;
    LIST_EACH (const Column, column, scan->columns) {
        TRY(builder_push(builder, &scan->cte_columns, substitution_get(&renamed, column)->column));
    }
    domain->scan = domain->left = scan;
    return true;
}

/* Whether every row of its first input reaches its output. */
static bool keeps_every_row(const Plan *plan) {
    if (plan->kind != PLAN_JOIN) return plan->kind == PLAN_PROJECT;
    if (plan->join.kind == JOIN_LEFT || plan->join.kind == JOIN_MARK) return true;
    return plan->join.kind == JOIN_INNER && expr_is_true(plan->condition) &&
           plan_is_scalar_aggregate(plan_input(plan, 1));
}

/* Subqueries side by side have one domain. So if an earlier one has shared the rows, this one reads the same CTE, whose
 * WITH moves up to cover both. Otherwise each would copy and store all those before it. */
static bool reuse_shared_left(Domain *domain) {
    Builder *builder = domain->builder;
    Plan **slot = &domain->left;
    while (keeps_every_row(*slot)) slot = plan_slot(*slot, 0);
    Plan *with = *slot;
    if (with->kind != PLAN_WITH || with->cte->materialization != MATERIALIZE_ALWAYS) return true;
    Plan *scan = plan_input(with, 1);
    while (keeps_every_row(scan)) scan = plan_input(scan, 0);
    if (scan->kind != PLAN_CTE_SCAN || scan->cte != with->cte) return true;
    Bitset needed = {0}, given = {0};
    TRY(bitset_add_all(builder->arena, &needed, domain->left_set, builder->error) &&
        columns_to_set(builder, scan->columns, &given));
    if (domain->guard != NULL) TRY(expr_columns(builder, domain->guard, &needed));
    if (!bitset_is_subset(needed, given)) return true;
    domain->cte = with->cte;
    domain->definition = plan_input(with, 0);
    domain->scan = scan;
    *slot = plan_input(with, 1);
    return true;
}

Plan *domain_read(Domain *domain, List *carried) {
    Builder *builder = domain->builder;
    if (domain->cte == NULL) TRY(reuse_shared_left(domain));
    if (domain->cte == NULL) TRY(share_left(domain));
    Substitution renamed = {0};
    Plan *plan = plan_copy(
        builder, domain->texts.count > 0 ? plan_extend(builder, domain->scan, domain->texts) : domain->scan, &renamed);
    TRY(plan);
    if (domain->guard != NULL) plan = plan_filter(builder, plan, expr_substitute(builder, domain->guard, &renamed));
    *carried = (List){0};
    LIST_EACH (const Column, column, domain->outer) {
        TRY(builder_push(builder, carried, substitution_get(&renamed, column)->column));
    }
    return plan_distinct(builder, plan, *carried);
}

static bool substitute_throughout(Builder *builder, Plan *plan, const Substitution *substitution) {
    if (plan->closed_facts != 0) return true;
    TRY(stack_check(builder->error));
    LIST_EACH (Plan, input, plan->inputs) TRY(substitute_throughout(builder, input, substitution));
    return plan_substitute(builder, plan, substitution);
}

/* The type in which a column travels in the domain. That would take 1.0 and 1.00 for one value, and cannot compare
 * json at all, so these go as text. */
static TypeId domain_type(Type type) {
    TypeId element = type_element(type.id);
    bool stays = type_equality_is_identity(type) || element == TYPE_RECORD || element == TYPE_FLOAT4 ||
                 element == TYPE_FLOAT8 || element == TYPE_BPCHAR;
    return stays ? type.id : TYPE_TEXT;
}

/* A volatile right input must be computed afresh for each left row, so the rows are numbered. */
static bool number_left_rows(Domain *domain) {
    Builder *builder = domain->builder;
    Plan *window = plan_above(builder, PLAN_WINDOW, domain->left);
    TRY(window);
    window->frame.end = FRAME_CURRENT_ROW;
    const Column *number =
        assignments_add(builder, &window->assignments, "row", expr_named(builder, "row_number", NULL, 0));
    TRY(builder_push(builder, &domain->outer, number) &&
        bitset_add(builder->arena, &domain->left_set, number->id, builder->error));
    return (domain->left = plan_refresh(builder, window)) != NULL;
}

static bool choose_outer_columns(Domain *domain, Plan *right) {
    Builder *builder = domain->builder;
    Bitset named;
    Substitution from_text = {0};
    TRY(subplan_outer_columns(builder, right, &named));
    LIST_EACH (const Column, column, domain->left->columns) {
        if (!bitset_has(named, column->id)) continue;
        const Column *key = column;
        if (domain_type(column->type) != column->type.id) {
            key = assignments_add(builder, &domain->texts, column->name,
                                  expr_cast(builder, expr_column(builder, column), TYPE_TEXT));
            const Expr *restored = expr_cast(builder, expr_column(builder, key), column->type.id);
            TRY(substitution_add(builder, &from_text, column, restored));
        }
        TRY(builder_push(builder, &domain->outer, key) &&
            bitset_add(builder->arena, &domain->left_set, column->id, builder->error));
    }
    if (domain->texts.count > 0) TRY(substitute_throughout(builder, right, &from_text));
    if (domain->outer.count > 0 && subplan_is_volatile(right)) TRY(number_left_rows(domain));
    return columns_to_set(builder, domain->outer, &domain->outer_set);
}

Plan *domain_join(Builder *builder, DependentJoin join) {
    Domain domain = {.builder = builder, .left = join.left, .guard = join.guard};
    TRY(choose_outer_columns(&domain, join.right));
    domain.may_widen = join.guard == NULL && !subplan_can_fail(join.right, (Bitset){0});
    List carried;
    join.right = join.skips_empty_groups ? domain_push_into_groups(&domain, join.right, &carried)
                                         : domain_push(&domain, join.right, &carried);
    Substitution texts = {0};
    TRY(join.right && assignments_substitution(builder, domain.texts, &texts));
    TRY(join.condition =
            expr_substitute(builder, domain_and_same(builder, join.condition, domain.outer, carried), &texts));
    join.left = domain.left;
    Plan *plan = independent_join(builder, join);
    return domain.cte == NULL ? plan : plan_with(builder, domain.cte, domain.definition, plan);
}
