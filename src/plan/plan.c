#include "plan/plan.h"

const Assignment *assignment_make(Builder *builder, const Column *column, const Expr *expr) {
    TRY(column && expr);
    return arena_copy(builder->arena, &(Assignment){column, expr}, sizeof(Assignment), builder->error);
}

const SortKey *sort_key_make(Builder *builder, const Expr *expr, SortDirection direction) {
    TRY(expr);
    return arena_copy(builder->arena, &(SortKey){expr, direction}, sizeof(SortKey), builder->error);
}

const Column *assignments_add(Builder *builder, List *assignments, const char *name, const Expr *expr) {
    TRY(expr);
    const Column *column = column_make(builder, name, expr->type);
    TRY(builder_push(builder, assignments, assignment_make(builder, column, expr)));
    return column;
}

bool assignments_pass(Builder *builder, List *assignments, List columns) {
    LIST_EACH (const Column, column, columns) {
        TRY(builder_push(builder, assignments, assignment_make(builder, column, expr_column(builder, column))));
    }
    return true;
}

bool assignments_substitution(Builder *builder, List assignments, Substitution *out) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (!assignment_passes(assignment)) TRY(substitution_add(builder, out, assignment->column, assignment->expr));
    }
    return true;
}

Plan *plan_make(Builder *builder, PlanKind kind) {
    Plan *plan = builder_alloc(builder, sizeof *plan);
    if (plan != NULL) plan->kind = kind;
    return plan;
}

Plan *plan_above(Builder *builder, PlanKind kind, Plan *input) {
    TRY(input);
    Plan *plan = plan_make(builder, kind);
    TRY(plan && builder_push(builder, &plan->inputs, input));
    return plan;
}

static bool push_assigned(Builder *builder, List *columns, List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) TRY(builder_push(builder, columns, assignment->column));
    return true;
}

static bool continues_with(List columns, size_t *at, List more) {
    if (more.count == 0) return true;
    if (more.count > columns.count - *at) return false;
    *at += more.count;
    return lists_equal((List){columns.items + *at - more.count, more.count}, more);
}

static bool continues_with_assigned(List columns, size_t *at, List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (*at == columns.count || columns.items[(*at)++] != assignment->column) return false;
    }
    return true;
}

/* Most refreshes change nothing, and a new list each time would add up in a wide or deep plan. */
static bool has_columns(const Plan *plan, List first, List second) {
    List columns = plan->columns;
    size_t at = 0;
    TRY(continues_with(columns, &at, first) && continues_with(columns, &at, second));
    TRY(continues_with_assigned(columns, &at, plan->groups) &&
        continues_with_assigned(columns, &at, plan->assignments));
    return plan->mark == NULL ? at == columns.count : at + 1 == columns.count && columns.items[at] == plan->mark;
}

Plan *plan_refresh(Builder *builder, Plan *plan) {
    TRY(plan);
    plan->contents.is_known = false;
    if (plan->inputs.count == 0 || plan->branches.count > 0) return plan;
    List columns = {0}, right = {0};
    if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_AGGREGATE) {
        columns = plan_input(plan, plan->kind == PLAN_WITH ? 1 : 0)->columns;
        columns.capacity = columns.count; /* shared until something is added */
    }
    if (plan->kind == PLAN_JOIN && plan->join.kind <= JOIN_FULL) right = plan_input(plan, 1)->columns;
    if (has_columns(plan, columns, right)) return plan;
    TRY(list_extend(builder->arena, &columns, right, builder->error));
    TRY(push_assigned(builder, &columns, plan->groups) && push_assigned(builder, &columns, plan->assignments));
    if (plan->mark != NULL) TRY(builder_push(builder, &columns, plan->mark));
    plan->columns = columns;
    return plan;
}

Plan *plan_scan(Builder *builder, const Table *table, const char *alias) {
    Plan *plan = plan_make(builder, PLAN_SCAN);
    TRY(plan);
    plan->scan.table = table;
    plan->scan.alias = alias != NULL ? alias : table->name;
    for (size_t i = 0; i < table->column_count; i++) {
        const TableColumn *stored = &table->columns[i];
        Column column = {
            .type = stored->type, .name = stored->name, .qualifier = plan->scan.alias, .table = table, .position = i};
        TRY(builder_push(builder, &plan->columns, column_clone(builder, &column)));
    }
    return plan;
}

Plan *plan_one_row(Builder *builder) {
    Plan *plan = plan_make(builder, PLAN_VALUES);
    TRY(plan && builder_push(builder, &plan->rows, builder_alloc(builder, sizeof(List))));
    return plan;
}

Plan *plan_no_rows(Builder *builder, List columns) {
    Plan *plan = plan_make(builder, PLAN_VALUES);
    TRY(plan && list_copy(builder->arena, columns, &plan->columns, builder->error));
    return plan;
}

Plan *plan_filter(Builder *builder, Plan *input, const Expr *condition) {
    TRY(condition);
    if (expr_is_true(condition)) return input;
    Plan *plan = plan_above(builder, PLAN_FILTER, input);
    TRY(plan);
    plan->condition = condition;
    return plan_refresh(builder, plan);
}

Plan *plan_filter_all(Builder *builder, Plan *input, List conditions) {
    return conditions.count == 0 ? input : plan_filter(builder, input, expr_junction(builder, EXPR_AND, conditions));
}

Plan *plan_project(Builder *builder, Plan *input, List assignments) {
    Plan *plan = plan_above(builder, PLAN_PROJECT, input);
    TRY(plan);
    plan->assignments = assignments;
    return plan_refresh(builder, plan);
}

Plan *plan_extend(Builder *builder, Plan *input, List assignments) {
    List all = {0};
    TRY(input && assignments_pass(builder, &all, input->columns));
    TRY(list_extend(builder->arena, &all, assignments, builder->error));
    return plan_project(builder, input, all);
}

Plan *plan_join(Builder *builder, JoinKind kind, Plan *left, Plan *right, const Expr *condition) {
    TRY(right && condition);
    Plan *plan = plan_above(builder, PLAN_JOIN, left);
    TRY(plan && builder_push(builder, &plan->inputs, right));
    plan->join.kind = kind;
    plan->condition = condition;
    return plan_refresh(builder, plan);
}

Plan *plan_aggregate(Builder *builder, Plan *input, List groups, List aggregates) {
    Plan *plan = plan_above(builder, PLAN_AGGREGATE, input);
    TRY(plan);
    plan->groups = groups;
    plan->assignments = aggregates;
    return plan_refresh(builder, plan);
}

Plan *plan_distinct(Builder *builder, Plan *input, List columns) {
    /* An aggregate without groups would give a row even for no input. */
    if (columns.count == 0) return plan_limit(builder, input, expr_int(builder, TYPE_INT8, 1), NULL);
    List groups = {0};
    TRY(assignments_pass(builder, &groups, columns));
    return plan_aggregate(builder, input, groups, (List){0});
}

Plan *plan_sort(Builder *builder, Plan *input, List order) {
    Plan *plan = plan_above(builder, PLAN_SORT, input);
    TRY(plan);
    plan->order = order;
    return plan_refresh(builder, plan);
}

Plan *plan_limit(Builder *builder, Plan *input, const Expr *count, const Expr *offset) {
    Plan *plan = plan_above(builder, PLAN_LIMIT, input);
    TRY(plan);
    plan->limit.count = count;
    plan->limit.offset = offset;
    return plan_refresh(builder, plan);
}

Plan *plan_cte_scan(Builder *builder, const Cte *cte, List cte_columns) {
    Plan *plan = plan_make(builder, PLAN_CTE_SCAN);
    TRY(plan && list_copy(builder->arena, cte_columns, &plan->cte_columns, builder->error));
    plan->cte = cte;
    LIST_EACH (const Column, read, cte_columns) {
        Column column = {.type = read->type, .name = read->name, .qualifier = cte->name};
        TRY(builder_push(builder, &plan->columns, column_clone(builder, &column)));
    }
    return plan;
}

Plan *plan_with(Builder *builder, const Cte *cte, Plan *definition, Plan *body) {
    TRY(body);
    Plan *plan = plan_above(builder, PLAN_WITH, definition);
    TRY(plan && builder_push(builder, &plan->inputs, body));
    plan->cte = cte;
    return plan_refresh(builder, plan);
}
