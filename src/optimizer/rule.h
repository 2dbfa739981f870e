/* optimizer/rule.h: a named rewrite of one node, and the driver that applies a batch of them until none fires. */
#pragma once

#include "optimizer/optimizer.h"
#include "optimizer/properties.h"

/* `apply` is given a node of kind `root` and returns what replaces it, with its columns refreshed and at least the old
 * ones among them. It returns NULL on failure, and rule_declined to leave the node alone. */
typedef struct Rule {
    const char *name;
    unsigned roots; /* RULE_ON(kind) | ... */
    Plan *(*apply)(Optimizer *optimizer, Plan *plan);
} Rule;

#define RULE_ON(kind) (1U << (kind))
#define RULE_ON_ANY (~0U)

Plan *rule_declined(void);

/* The batch ends with NULL. */
MUST_CHECK bool rules_apply(Optimizer *optimizer, const Rule *const *batch, Plan **root);

/* For EXPLAIN. */
MUST_CHECK bool optimizer_note_fired(Optimizer *optimizer, const char *name);

/* Sorts the terms of a condition into those that are not volatile and name only `columns` (of Column), and the rest. */
MUST_CHECK bool split_condition(Builder *builder, const Expr *condition, List columns, List *within, List *rest);

/* What an OR implies for these columns, or TRUE. */
MUST_CHECK const Expr *implied_by_or(Builder *builder, const Expr *either, List columns);

/* Puts a filter on one of a node's inputs, and refreshes the node. */
MUST_CHECK Plan *filter_input(Builder *builder, Plan *plan, size_t input, List conditions);

/* Whether a projection can be written into the expressions of the node above it without computing anything twice that
 * is volatile or large. */
MUST_CHECK bool project_can_inline(Builder *builder, const Plan *project, const Plan *above, bool *out);
