/* optimizer/rules/rules.h: every rule. Each file says what its rule does and why that is sound. */
#pragma once

#include "optimizer/rule.h"

extern const Rule rule_aggregate_below_join;
extern const Rule rule_aggregate_into_union;
extern const Rule rule_distinct_below_join;
extern const Rule rule_filter_into_join;
extern const Rule rule_filter_into_union;
extern const Rule rule_filter_through_groups;
extern const Rule rule_filter_through_project;
extern const Rule rule_filter_through_rows;
extern const Rule rule_join_condition_into_inputs;
extern const Rule rule_join_with_one_row;
extern const Rule rule_limit_into_inputs;
extern const Rule rule_limit_through_project;
extern const Rule rule_mark_join_to_semi;
extern const Rule rule_mark_test_to_condition;
extern const Rule rule_merge_filters;
extern const Rule rule_merge_projects;
extern const Rule rule_narrow_joined_groups;
extern const Rule rule_not_distinct_to_equals;
extern const Rule rule_outer_join_to_inner;
extern const Rule rule_project_above_join;
extern const Rule rule_remove_contradiction;
extern const Rule rule_remove_empty;
extern const Rule rule_remove_needless_join;
extern const Rule rule_remove_needless_sort;
extern const Rule rule_semi_join_into_join;
extern const Rule rule_semi_join_to_inner;
extern const Rule rule_set_operation_to_join;
extern const Rule rule_simplify_expressions;
