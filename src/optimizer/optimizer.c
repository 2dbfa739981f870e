#include "optimizer/optimizer.h"

#include "optimizer/cut.h"
#include "optimizer/decorrelate/decorrelate.h"
#include "optimizer/estimate.h"
#include "optimizer/partitions/partitions.h"
#include "optimizer/passes.h"
#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"

static const Rule *const folding_rules[] = {&rule_simplify_expressions, NULL};

static const Rule *const rewriting_rules[] = {
    &rule_simplify_expressions,
    &rule_remove_empty,
    &rule_merge_filters,
    &rule_remove_contradiction,
    &rule_merge_projects,
    &rule_outer_join_to_inner,
    &rule_mark_join_to_semi,
    &rule_filter_through_project,
    &rule_filter_through_groups,
    &rule_filter_through_rows,
    &rule_keys_through_barrier,
    &rule_filter_into_union,
    &rule_filter_into_join,
    &rule_join_with_one_row,
    &rule_join_condition_into_inputs,
    &rule_project_above_join,
    &rule_not_distinct_to_equals,
    &rule_semi_join_to_inner,
    &rule_remove_needless_sort,
    &rule_limit_through_project,
    &rule_mark_test_to_condition,
    &rule_set_operation_to_join,
    NULL,
};

/* These look at which source a join's tables are in, so they wait for the join order. */
static const Rule *const placing_rules[] = {
    &rule_merge_filters,
    &rule_merge_projects,
    &rule_remove_needless_join,
    &rule_semi_join_into_join,
    &rule_limit_through_project,
    &rule_limit_into_inputs,
    NULL,
};

static const Rule *const splitting_rules[] = {&rule_merge_projects,       &rule_aggregate_into_union,
                                              &rule_aggregate_below_join, &rule_distinct_below_join,
                                              &rule_narrow_joined_groups, NULL};

/* As in PostgreSQL, 1 / 0 is an error even if no row comes, unless nothing reads it. A constant that only arises from
 * later rewrites was not written by the user, and raises nothing until a row reaches it. */
static bool fold_written_constants(Optimizer *optimizer, Plan **root) {
    optimizer->folding_raises = true;
    bool ok = rules_apply(optimizer, folding_rules, root);
    optimizer->folding_raises = false;
    return ok;
}

bool optimizer_run(Optimizer *optimizer, Query *query) {
    Builder *builder = optimizer->builder;
    Plan **root = &query->plan;
    List needed = {0};
    LIST_EACH (const Output, output, query->outputs)
        TRY(list_push_unique(builder->arena, &needed, output->column, builder->error));

    TRY(decorrelate_plan(builder, root) && inline_ctes(optimizer, root) && prune_columns(builder, root, needed, false));
    TRY(fold_written_constants(optimizer, root) && rules_apply(optimizer, rewriting_rules, root));
    if (optimizer->hooks != NULL) TRY(optimizer->hooks->rewrite(optimizer, rewriting_rules, root, needed));
    TRY(infer_filters(optimizer, rewriting_rules, root) && prune_columns(builder, root, needed, false));
    TRY(partitions_narrow(optimizer, root));
    TRY(estimate_plan(builder, *root) && order_joins(optimizer, root) && rules_apply(optimizer, placing_rules, root));
    TRY(prune_columns(builder, root, needed, false) && estimate_plan(builder, *root));
    if (optimizer->pushdown) TRY(rules_apply(optimizer, splitting_rules, root));
    TRY(prune_columns(builder, root, needed, false) && estimate_plan(builder, *root));
    if (optimizer->hooks != NULL) TRY(optimizer->hooks->choose(optimizer, root, needed));
    TRY(partitions_push(optimizer, root));
    TRY(cut_plan(optimizer, root, needed) && prune_columns(builder, root, needed, false));
    TRY(estimate_plan(builder, *root) && choose_algorithms(optimizer, *root));
    if (optimizer->pushdown) TRY(share_repeats(optimizer, root) && slice_scans(optimizer, *root));
    return prune_columns(builder, root, needed, true) && feed_scans(optimizer, *root);
}

const Expr *optimizer_simplify(Optimizer *optimizer, const Expr *expr) {
    optimizer->folding_raises = true;
    expr = simplify_expr(optimizer, expr);
    optimizer->folding_raises = false;
    return expr;
}
