/* optimizer/decorrelate/push.c: takes the domain down through each kind of node; see domain.h. */
#include "base/stack.h"
#include "optimizer/decorrelate/domain.h"
#include "plan/join_keys.h"

/* A CTE whose rows have gained the domain's columns. */
typedef struct Widened {
    const Cte *cte;
    List carried;
} Widened;

static const Widened *find_widened(const Domain *domain, const Plan *plan) {
    if (plan->kind != PLAN_CTE_SCAN) return NULL;
    LIST_EACH (const Widened, widened, domain->widened) {
        if (widened->cte == plan->cte) return widened;
    }
    return NULL;
}

static bool reads_widened(const Plan *plan, const void *domain) { return find_widened(domain, plan) != NULL; }

static bool widen_cte(Domain *domain, const Cte *cte, List carried) {
    Builder *builder = domain->builder;
    return builder_push(builder, &domain->widened,
                        arena_copy(builder->arena, &(Widened){cte, carried}, sizeof(Widened), builder->error));
}

static bool depends(const Domain *domain, const Plan *plan) {
    return subplan_depends_on(plan, domain->outer_set) ||
           (domain->widened.count > 0 && plan_any(plan, reads_widened, domain)) ||
           (domain->guard != NULL && subplan_can_fail(plan, (Bitset){0}));
}

static Plan *use_carried(Domain *domain, Plan *plan, List carried) {
    Substitution inner = {0};
    TRY(columns_substitution(domain->builder, domain->outer, carried, &inner) &&
        plan_substitute(domain->builder, plan, &inner));
    return plan_refresh(domain->builder, plan);
}

/* What `term` says that `column` equals, in a form of the column's own type, or NULL. */
static const Expr *equated_with(const Domain *domain, const Expr *term, const Column *column) {
    if (term->kind != EXPR_CALL || !expr_is_equality(term) || expr_is_volatile(term)) return NULL;
    for (size_t side = 0; side < 2; side++) {
        const Expr *operand = expr_without_relabel(expr_arg(term, side)), *other = expr_arg(term, 1 - side);
        if (operand->kind != EXPR_COLUMN || operand->column != column) continue;
        if (expr_names_any(other, domain->outer_set) || expr_can_fail(other)) continue;
        TypeId type = column->type.id;
        if (other->type.id == type || type_is_string(type) || (type_is_integer(type) && other->type.id < type))
            return other;
    }
    return NULL;
}

/* Leaves `*out` NULL unless the filter can stand in for the domain. */
static bool widen_at_filter(Domain *domain, Plan *filter, List *carried, Plan **out) {
    Builder *builder = domain->builder;
    List terms = {0}, values = {0}, assignments = {0};
    *out = NULL;
    TRY(expr_conjuncts(builder, filter->condition, &terms));
    LIST_EACH (const Column, column, domain->outer) {
        const Expr *value = NULL;
        size_t at = 0;
        while (at < terms.count && (value = equated_with(domain, terms.items[at], column)) == NULL) at++;
        if (value == NULL) return true;
        TRY(terms.items[at] = (void *)expr_not(builder, expr_is_null(builder, value)));
        TRY(builder_push(builder, &values, expr_cast(builder, value, column->type.id)));
    }
    *carried = (List){0};
    LIST_EACH (const Column, column, domain->outer) {
        TRY(builder_push(builder, carried,
                         assignments_add(builder, &assignments, column->name, values.items[column_at])));
    }
    TRY(*plan_slot(filter, 0) = plan_extend(builder, plan_input(filter, 0), assignments));
    TRY(filter->condition = expr_junction(builder, EXPR_AND, terms));
    return (*out = use_carried(domain, filter, *carried)) != NULL;
}

static Plan *push_full_join(Domain *domain, Plan *join, List left, List right, List *carried) {
    Builder *builder = domain->builder;
    List merged = {0};
    *carried = (List){0};
    LIST_EACH (const Column, column, left) {
        const Expr *either =
            expr_make_of(builder, EXPR_COALESCE, column->type,
                         EXPRS(expr_column(builder, column), expr_column(builder, right.items[column_at])));
        TRY(builder_push(builder, carried, assignments_add(builder, &merged, column->name, either)));
    }
    return plan_extend(builder, join, merged);
}

static Plan *push_join(Domain *domain, Plan *join, List *carried) {
    Builder *builder = domain->builder;
    JoinKind kind = join->join.kind;
    bool on_left = depends(domain, plan_input(join, 0)), on_right = depends(domain, plan_input(join, 1));
    if (kind == JOIN_INNER && !on_left && !on_right && expr_names_any(join->condition, domain->outer_set)) {
        const Expr *condition = join->condition;
        TRY(join->condition = expr_bool(builder, true));
        Plan *filter = plan_filter(builder, join, condition);
        return filter == NULL ? NULL : domain_push(domain, filter, carried);
    }
    on_left = on_left || kind != JOIN_INNER || !on_right;
    on_right = on_right || kind == JOIN_FULL;
    List left = {0}, right = {0};
    if (on_left) TRY(*plan_slot(join, 0) = domain_push(domain, plan_input(join, 0), &left));
    if (on_right) TRY(*plan_slot(join, 1) = domain_push(domain, plan_input(join, 1), &right));
    if (on_left && on_right) TRY(join->condition = domain_and_same(builder, join->condition, left, right));
    *carried = on_left ? left : right;
    TRY(use_carried(domain, join, *carried));
    return kind == JOIN_FULL ? push_full_join(domain, join, left, right, carried) : join;
}

/* An aggregate that gives a row for no input must give one for each value of the domain. */
static Plan *outer_join_domain(Domain *domain, Plan *plan, List *carried) {
    List inner = *carried;
    Plan *values = domain_read(domain, carried);
    TRY(values);
    const Expr *condition = domain_and_same(domain->builder, expr_bool(domain->builder, true), *carried, inner);
    return plan_join(domain->builder, JOIN_LEFT, values, plan, condition);
}

static Plan *push_grouping_sets(Domain *domain, Plan *plan, List *carried) {
    Builder *builder = domain->builder;
    List empty_sets = {0}, marker = {0}, sets = {0}, inner;
    LIST_EACH (const Bitset, set, plan->grouping_sets) {
        if (bitset_is_empty(*set))
            TRY(builder_push(builder, &empty_sets, expr_int(builder, TYPE_INT4, (int64_t)set_at)));
        Bitset *wider = builder_alloc(builder, sizeof *wider);
        TRY(builder_push(builder, &sets, wider) && bitset_add_all(builder->arena, wider, *set, builder->error));
        for (size_t i = 0; i < domain->outer.count; i++) {
            TRY(bitset_add(builder->arena, wider, plan->groups.count + i, builder->error));
        }
    }
    plan->grouping_sets = sets;
    Plan *input = domain_push(domain, plan_input(plan, 0), &inner);
    const Column *present = assignments_add(builder, &marker, "present", expr_bool(builder, true));
    TRY(input && present);
    if (empty_sets.count > 0) {
        TRY(input = plan_extend(builder, input, marker));
        TRY(input = outer_join_domain(domain, input, &inner));
    }
    *plan_slot(plan, 0) = input;
    *carried = (List){0};
    LIST_EACH (const Column, column, inner) {
        const Expr *value = expr_column(builder, column);
        TRY(builder_push(builder, carried, assignments_add(builder, &plan->groups, column->name, value)));
    }
    TRY(use_carried(domain, plan, inner));
    return empty_sets.count > 0 ? aggregate_ignore_padding(builder, plan, present, empty_sets) : plan;
}

Plan *domain_push_into_groups(Domain *domain, Plan *plan, List *carried) {
    TRY(*plan_slot(plan, 0) = domain_push(domain, plan_input(plan, 0), carried));
    TRY(assignments_pass(domain->builder, &plan->groups, *carried));
    return use_carried(domain, plan, *carried);
}

static Plan *push_aggregate(Domain *domain, Plan *plan, List *carried) {
    if (plan->grouping_sets.count > 0) return push_grouping_sets(domain, plan, carried);
    if (plan->groups.count > 0) return domain_push_into_groups(domain, plan, carried);
    List restored = {0};
    TRY(aggregate_restore_empty(domain->builder, plan, &restored) &&
        (plan = domain_push_into_groups(domain, plan, carried)));
    return plan_extend(domain->builder, outer_join_domain(domain, plan, carried), restored);
}

static bool add_output_columns(Domain *domain, Plan *plan, List like, List *carried) {
    Builder *builder = domain->builder;
    *carried = (List){0};
    LIST_EACH (const Column, column, like)
        TRY(builder_push(builder, carried, column_make(builder, column->name, column->type)));
    TRY(list_copy(builder->arena, plan->columns, &plan->columns, builder->error));
    return list_extend(builder->arena, &plan->columns, *carried, builder->error);
}

static Plan *push_branches(Domain *domain, Plan *plan, List *carried) {
    Builder *builder = domain->builder;
    TRY(add_output_columns(domain, plan, domain->outer, carried));
    if (plan->kind == PLAN_RECURSIVE) TRY(widen_cte(domain, plan->cte, *carried));
    LIST_EACH (List, branch, plan->branches) {
        List inner;
        TRY(*plan_slot(plan, branch_at) = domain_push(domain, plan_input(plan, branch_at), &inner));
        TRY(list_copy(builder->arena, *branch, branch, builder->error));
        TRY(list_extend(builder->arena, branch, inner, builder->error));
    }
    return plan;
}

static Plan *push_with(Domain *domain, Plan *plan, List *carried) {
    if (depends(domain, plan_input(plan, 0))) {
        List inner;
        TRY(*plan_slot(plan, 0) = domain_push(domain, plan_input(plan, 0), &inner));
        TRY(widen_cte(domain, plan->cte, inner));
    }
    TRY(*plan_slot(plan, 1) = domain_push(domain, plan_input(plan, 1), carried));
    return plan_refresh(domain->builder, plan);
}

static Plan *push_leaf(Domain *domain, Plan *plan, List *carried) {
    Builder *builder = domain->builder;
    const Widened *widened = find_widened(domain, plan);
    if (widened != NULL) {
        TRY(add_output_columns(domain, plan, widened->carried, carried));
        return list_extend(builder->arena, &plan->cte_columns, widened->carried, builder->error) ? plan : NULL;
    }
    if (subplan_depends_on(plan, domain->outer_set)) {
        TRY(error_set(builder->error, SQLSTATE_NOT_SUPPORTED, "TABLESAMPLE cannot refer to an outer query's columns"));
    }
    Plan *values = domain_read(domain, carried);
    return plan_is_one_row(plan) ? values : plan_join(builder, JOIN_INNER, plan, values, expr_bool(builder, true));
}

Plan *domain_push(Domain *domain, Plan *plan, List *carried) {
    Builder *builder = domain->builder;
    TRY(stack_check(builder->error));
    if (plan->inputs.count == 0 || !depends(domain, plan)) return push_leaf(domain, plan, carried);
    plan->closed_facts = 0;
    if (plan->branches.count > 0) return push_branches(domain, plan, carried);
    if (plan->kind == PLAN_JOIN) return push_join(domain, plan, carried);
    if (plan->kind == PLAN_AGGREGATE) return push_aggregate(domain, plan, carried);
    if (plan->kind == PLAN_WITH) return push_with(domain, plan, carried);
    if (plan->kind == PLAN_FILTER && domain->may_widen && !depends(domain, plan_input(plan, 0))) {
        Plan *widened;
        TRY(widen_at_filter(domain, plan, carried, &widened));
        if (widened != NULL) return widened;
    }
    TRY(*plan_slot(plan, 0) = domain_push(domain, plan_input(plan, 0), carried));
    if (plan->kind == PLAN_PROJECT) TRY(assignments_pass(builder, &plan->assignments, *carried));
    if (plan->kind == PLAN_WINDOW || plan->kind == PLAN_DISTINCT_ON) {
        LIST_EACH (const Column, column, *carried)
            TRY(builder_push(builder, &plan->partition, expr_column(builder, column)));
    }
    TRY(use_carried(domain, plan, *carried));
    return plan->kind == PLAN_LIMIT ? limit_by_row_number(builder, plan, *carried) : plan;
}
