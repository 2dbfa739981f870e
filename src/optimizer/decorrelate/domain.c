/* optimizer/decorrelate/domain.c: the general method for a dependent join.
 *
 * The domain is the set of distinct values that the left input has in the columns that the right one names. It is
 * joined in at the bottom of the right input, and every node on the way up keeps the rows of different domain values
 * apart: an aggregate groups by them, a window partitions by them, a limit counts within them. The result is joined
 * back on those values. */
#include "base/stack.h"
#include "optimizer/decorrelate/decorrelate.h"
#include "plan/join_keys.h"

typedef struct Domain {
    Builder *builder;
    List outer; /* of Column */
    List texts; /* of Assignment: those of `outer` that are another column's text, which the left input lacks */
    Bitset outer_set, left_set; /* `outer`, and the left's columns that those are or come from */
    const Expr *guard;
    /* A filter that equates each outer column with its own rows' can stand in for the domain. It then has rows for
     * more values, so nothing above it may fail. */
    bool may_widen;
    /* The left input, once something reads the domain. */
    Plan *left, *definition;
    Plan *scan; /* gives the left's columns from the CTE; only copies of it are used */
    const Cte *cte;
    List widened; /* of Widened */
} Domain;

/* A CTE whose rows have gained the domain's columns. */
typedef struct Widened {
    const Cte *cte;
    List carried;
} Widened;

/* `carried` receives the columns of the result that stand for the outer ones. */
static Plan *push(Domain *domain, Plan *plan, List *carried);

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

static const Expr *and_same_values(Builder *builder, const Expr *condition, List left, List right) {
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

static Plan *read_domain(Domain *domain, List *carried) {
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
        return filter == NULL ? NULL : push(domain, filter, carried);
    }
    on_left = on_left || kind != JOIN_INNER || !on_right;
    on_right = on_right || kind == JOIN_FULL;
    List left = {0}, right = {0};
    if (on_left) TRY(*plan_slot(join, 0) = push(domain, plan_input(join, 0), &left));
    if (on_right) TRY(*plan_slot(join, 1) = push(domain, plan_input(join, 1), &right));
    if (on_left && on_right) TRY(join->condition = and_same_values(builder, join->condition, left, right));
    *carried = on_left ? left : right;
    TRY(use_carried(domain, join, *carried));
    return kind == JOIN_FULL ? push_full_join(domain, join, left, right, carried) : join;
}

/* An aggregate that gives a row for no input must give one for each value of the domain. */
static Plan *outer_join_domain(Domain *domain, Plan *plan, List *carried) {
    List inner = *carried;
    Plan *values = read_domain(domain, carried);
    TRY(values);
    const Expr *condition = and_same_values(domain->builder, expr_bool(domain->builder, true), *carried, inner);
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
    Plan *input = push(domain, plan_input(plan, 0), &inner);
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

static Plan *push_into_groups(Domain *domain, Plan *plan, List *carried) {
    TRY(*plan_slot(plan, 0) = push(domain, plan_input(plan, 0), carried));
    TRY(assignments_pass(domain->builder, &plan->groups, *carried));
    return use_carried(domain, plan, *carried);
}

static Plan *push_aggregate(Domain *domain, Plan *plan, List *carried) {
    if (plan->grouping_sets.count > 0) return push_grouping_sets(domain, plan, carried);
    if (plan->groups.count > 0) return push_into_groups(domain, plan, carried);
    List restored = {0};
    TRY(aggregate_restore_empty(domain->builder, plan, &restored) && (plan = push_into_groups(domain, plan, carried)));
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
        TRY(*plan_slot(plan, branch_at) = push(domain, plan_input(plan, branch_at), &inner));
        TRY(list_copy(builder->arena, *branch, branch, builder->error));
        TRY(list_extend(builder->arena, branch, inner, builder->error));
    }
    return plan;
}

static Plan *push_with(Domain *domain, Plan *plan, List *carried) {
    if (depends(domain, plan_input(plan, 0))) {
        List inner;
        TRY(*plan_slot(plan, 0) = push(domain, plan_input(plan, 0), &inner));
        TRY(widen_cte(domain, plan->cte, inner));
    }
    TRY(*plan_slot(plan, 1) = push(domain, plan_input(plan, 1), carried));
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
    Plan *values = read_domain(domain, carried);
    return plan_is_one_row(plan) ? values : plan_join(builder, JOIN_INNER, plan, values, expr_bool(builder, true));
}

static Plan *push(Domain *domain, Plan *plan, List *carried) {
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
    TRY(*plan_slot(plan, 0) = push(domain, plan_input(plan, 0), carried));
    if (plan->kind == PLAN_PROJECT) TRY(assignments_pass(builder, &plan->assignments, *carried));
    if (plan->kind == PLAN_WINDOW || plan->kind == PLAN_DISTINCT_ON) {
        LIST_EACH (const Column, column, *carried)
            TRY(builder_push(builder, &plan->partition, expr_column(builder, column)));
    }
    TRY(use_carried(domain, plan, *carried));
    return plan->kind == PLAN_LIMIT ? limit_by_row_number(builder, plan, *carried) : plan;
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
    join.right =
        join.skips_empty_groups ? push_into_groups(&domain, join.right, &carried) : push(&domain, join.right, &carried);
    Substitution texts = {0};
    TRY(join.right && assignments_substitution(builder, domain.texts, &texts));
    TRY(join.condition =
            expr_substitute(builder, and_same_values(builder, join.condition, domain.outer, carried), &texts));
    join.left = domain.left;
    Plan *plan = independent_join(builder, join);
    return domain.cte == NULL ? plan : plan_with(builder, domain.cte, domain.definition, plan);
}
