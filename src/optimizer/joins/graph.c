/* optimizer/joins/graph.c: order_joins: takes each tree of inner joins apart into a graph, for one of the searches. */
#include "optimizer/joins/graph.h"

#include "base/stack.h"
#include "optimizer/contents.h"
#include "optimizer/estimate.h"
#include "optimizer/passes.h"
#include "plan/join_keys.h"

/* Beyond this a search would take longer than it can save, and the tables keep the order of the query. */
enum { MOST_TABLES = 200 };

static bool is_movable_join(const Plan *plan) {
    return plan->kind == PLAN_JOIN && plan->join.kind == JOIN_INNER && !expr_is_volatile(plan->condition);
}

static List *class_of(const JoinGraph *graph, const Expr *member) {
    LIST_EACH (List, class, graph->classes) {
        LIST_EACH (const Expr, held, *class) {
            if (expr_equal(held, member)) return class;
        }
    }
    return NULL;
}

static bool equate(JoinGraph *graph, const Expr *left, const Expr *right) {
    Builder *builder = graph->optimizer->builder;
    List *class = class_of(graph, left), *other = class_of(graph, right);
    if (class == NULL) {
        TRY(builder_push(builder, &graph->classes, class = builder_alloc(builder, sizeof *class)));
        TRY(builder_push(builder, class, left));
    }
    if (other == NULL) return builder_push(builder, class, right);
    if (other == class) return true;
    list_remove(&graph->classes, (size_t)list_find(graph->classes, other));
    return list_extend(builder->arena, class, *other, builder->error);
}

static bool add_terms(JoinGraph *graph, const Plan *join) {
    Builder *builder = graph->optimizer->builder;
    List terms = {0};
    TRY(expr_conjuncts(builder, join->condition, &terms));
    LIST_EACH (const Expr, expr, terms) {
        JoinTerm *term = builder_alloc(builder, sizeof *term);
        TRY(term && expr_columns(builder, expr, &term->columns));
        term->expr = expr;
        bool equates = expr->kind == EXPR_CALL && expr_is_equality(expr) && bitset_count(term->columns) == 2;
        LIST_EACH (const Expr, operand, expr->args)
            equates = equates && expr_without_relabel(operand)->kind == EXPR_COLUMN;
        TRY(equates ? equate(graph, expr_arg(expr, 0), expr_arg(expr, 1)) : builder_push(builder, &graph->terms, term));
    }
    return true;
}

/* A join only ever tests one member of a class on each side, so those of one table must be equal beforehand. It
 * also takes the terms that name no other. */
static bool filter_within(JoinGraph *graph, JoinPart *part) {
    Builder *builder = graph->optimizer->builder;
    List conditions = {0};
    LIST_EACH (const List, class, graph->classes) {
        const Expr *first = NULL;
        LIST_EACH (const Expr, member, *class) {
            if (!bitset_has(part->columns, class_member_id(member))) continue;
            if (first != NULL) TRY(builder_push(builder, &conditions, expr_compare(builder, "=", first, member)));
            if (first == NULL) first = member;
        }
    }
    for (size_t i = graph->terms.count; i-- > 0;) {
        const JoinTerm *term = graph->terms.items[i];
        if (!bitset_is_subset(term->columns, part->columns)) continue;
        TRY(builder_push(builder, &conditions, term->expr));
        list_remove(&graph->terms, i);
    }
    if (conditions.count == 0) return true;
    return (part->plan = plan_filter_all(builder, part->plan, conditions)) != NULL &&
           estimate_node(builder, part->plan);
}

static bool collect(JoinGraph *graph, Plan *plan) {
    Builder *builder = graph->optimizer->builder;
    TRY(stack_check(builder->error));
    if (is_movable_join(plan)) {
        return collect(graph, plan_input(plan, 0)) && collect(graph, plan_input(plan, 1)) && add_terms(graph, plan);
    }
    JoinPart *part = builder_alloc(builder, sizeof *part);
    TRY(builder_push(builder, &graph->parts, part) && order_joins(graph->optimizer, &plan));
    *part = (JoinPart){.plan = plan, .source = plan_sole_source(plan)};
    return columns_to_set(builder, plan->columns, &part->columns);
}

/* A source that has all the tables orders them itself. Without pushdown, only the number of rows counts. */
static bool needs_costs(const JoinGraph *graph) {
    const Source *home = ((const JoinPart *)graph->parts.items[0])->plan->home;
    bool has_all = home != NULL;
    LIST_EACH (const JoinPart, part, graph->parts) has_all &= part->plan->home == home;
    return graph->optimizer->pushdown && !has_all;
}

static size_t count_tables(const Plan *plan) {
    if (!is_movable_join(plan)) return 1;
    return stack_is_low() ? MOST_TABLES + 1 : count_tables(plan_input(plan, 0)) + count_tables(plan_input(plan, 1));
}

bool order_joins(Optimizer *optimizer, Plan **root) {
    Builder *builder = optimizer->builder;
    Plan *plan = *root;
    TRY(stack_check(builder->error));
    size_t tables = count_tables(plan);
    if (tables < 3 || tables > MOST_TABLES || plan_is_ordered(plan)) {
        for (size_t i = 0; i < plan->inputs.count; i++) TRY(order_joins(optimizer, plan_slot(plan, i)));
        return plan_refresh(builder, plan) != NULL && estimate_node(builder, plan);
    }
    JoinGraph graph = {optimizer};
    TRY(collect(&graph, plan));
    LIST_EACH (JoinPart, part, graph.parts) TRY(filter_within(&graph, part));
    LIST_EACH (JoinPart, part, graph.parts) TRY(graph_link(&graph, part));
    Plan *ordered = NULL;
    if (needs_costs(&graph)) TRY(graph_search_exhaustively(&graph, &ordered));
    if (ordered != NULL) TRY(optimizer_note_fired(optimizer, "order_joins_by_cost"));
    TRY(*root = ordered != NULL ? ordered : graph_search_greedily(&graph));
    return optimizer_note_fired(optimizer, "order_joins");
}
