/* optimizer/infer.c: infer_filters.
 *
 * From a.x = b.y and a.x < 5 follows b.y < 5, and from (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) follows
 * a.x = 1 OR a.x = 3. Neither changes the answer, but each lets a source send fewer rows. */
#include "base/stack.h"
#include "optimizer/passes.h"
#include "optimizer/simplify.h"
#include "plan/join_keys.h"

/* Every join looks below itself, so a deep plan would cost its size squared if it looked all the way. */
enum { MOST_FACTS = 256, DEEPEST_LOOK = 32 };

/* The operand of a test against fixed values, which equal values pass or fail alike. NULL for any other term. */
static const Expr *fact_operand(const Expr *term) {
    if (!expr_is_comparison(term) && term->kind != EXPR_IN) return NULL;
    const Expr *operand = NULL;
    LIST_EACH (const Expr, arg, term->args) {
        if (expr_is_fixed(arg)) continue;
        if (operand != NULL || expr_without_relabel(arg)->kind != EXPR_COLUMN) return NULL;
        operand = arg;
    }
    return term->kind == EXPR_IN && operand != expr_arg(term, 0) ? NULL : operand;
}

static bool add_facts(Builder *builder, const Expr *condition, List *facts) {
    List terms = {0};
    TRY(expr_conjuncts(builder, condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        if (facts->count < MOST_FACTS && fact_operand(term) != NULL) TRY(builder_push(builder, facts, term));
    }
    return true;
}

static const Expr *restate(Builder *builder, const Expr *fact, const Expr *operand, const Expr *other) {
    List args;
    TRY(list_copy(builder->arena, fact->args, &args, builder->error));
    args.items[list_find(args, operand)] = (void *)other;
    if (fact->kind == EXPR_IN || other->type.id == operand->type.id) return expr_with_args(builder, fact, args);
    return expr_named(builder, fact->function->name, EXPRS(args.items[0], args.items[1]));
}

/* Appends to `facts` what they imply for one input of the join. */
static bool carry_over(Builder *builder, const Plan *join, size_t side, List *facts) {
    if (facts->count == 0) return true;
    List keys = {0}, rest = {0};
    TRY(join_split_keys(builder, join, join->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        const Expr *from = side == 0 ? key->right : key->left, *to = side == 0 ? key->left : key->right;
        if (expr_without_relabel(to)->kind != EXPR_COLUMN) continue;
        if (from->type.id != to->type.id && !type_is_integer(to->type.id)) continue;
        for (size_t i = 0, known = facts->count; i < known && facts->count < MOST_FACTS; i++) {
            const Expr *operand = fact_operand(facts->items[i]);
            if (!expr_equal(operand, from)) continue;
            const Expr *implied = restate(builder, facts->items[i], operand, to);
            TRY(implied && (exprs_contain(*facts, implied) || builder_push(builder, facts, implied)));
        }
    }
    return true;
}

static bool joins_both_ways(const Plan *join) { return join->join.kind == JOIN_INNER || join->join.kind == JOIN_SEMI; }

/* What holds for every row of the plan. Without `implied`, only what its filters state. */
static bool gather(Builder *builder, const Plan *plan, bool implied, int depth, List *facts) {
    if (depth++ == DEEPEST_LOOK) return true;
    TRY(stack_check(builder->error));
    switch (plan->kind) {
    case PLAN_FILTER: TRY(add_facts(builder, plan->condition, facts)); break;
    case PLAN_JOIN:
        if (plan->join.kind == JOIN_FULL) return true;
        if (!joins_both_ways(plan)) break;
        TRY(gather(builder, plan_input(plan, 0), implied, depth, facts) &&
            gather(builder, plan_input(plan, 1), implied, depth, facts));
        return !implied || (carry_over(builder, plan, 0, facts) && carry_over(builder, plan, 1, facts));
    case PLAN_AGGREGATE:
    case PLAN_PROJECT:
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_WINDOW: break;
    default: return true;
    }
    return gather(builder, plan_input(plan, 0), implied, depth, facts);
}

/* Appends what the ORs among a join's terms imply for each of the tables below one of its inputs. */
static bool add_implied_by_ors(Builder *builder, List ors, const Plan *input, List *out) {
    TRY(stack_check(builder->error));
    if (input->kind == PLAN_JOIN && input->join.kind == JOIN_INNER) {
        return add_implied_by_ors(builder, ors, plan_input(input, 0), out) &&
               add_implied_by_ors(builder, ors, plan_input(input, 1), out);
    }
    LIST_EACH (const Expr, either, ors)
        TRY(expr_conjuncts(builder, implied_by_or(builder, either, input->columns), out));
    return true;
}

static bool filter_join_inputs(Optimizer *optimizer, Plan *join) {
    Builder *builder = optimizer->builder;
    List terms = {0}, ors = {0};
    TRY(expr_conjuncts(builder, join->condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        if (term->kind == EXPR_OR) TRY(builder_push(builder, &ors, term));
    }
    for (size_t side = 0; side < 2; side++) {
        if (!join_filters_input(join, side)) continue;
        List facts = {0}, stated = {0}, added = {0};
        TRY(gather(builder, plan_input(join, 1 - side), true, 0, &facts));
        size_t given = facts.count;
        TRY(carry_over(builder, join, side, &facts));
        if (facts.count > given) TRY(gather(builder, plan_input(join, side), false, 0, &stated));
        for (size_t i = given; i < facts.count; i++) {
            if (!exprs_contain(stated, facts.items[i])) TRY(builder_push(builder, &added, facts.items[i]));
        }
        if (ors.count > 0) TRY(add_implied_by_ors(builder, ors, plan_input(join, side), &added));
        if (added.count > 0)
            TRY(filter_input(builder, join, side, added) && optimizer_note_fired(optimizer, "infer_filters"));
    }
    return true;
}

/* A new filter is sunk before the joins below it are looked at, so that they pass it on. */
bool infer_filters(Optimizer *optimizer, const Rule *const *sinking, Plan **root) {
    Plan *plan = *root;
    TRY(stack_check(optimizer->builder->error) &&
        cancel_check(optimizer->environment->cancel, optimizer->builder->error));
    if (plan->kind == PLAN_JOIN) {
        const Plan *before[] = {plan_input(plan, 0), plan_input(plan, 1)};
        TRY(filter_join_inputs(optimizer, plan));
        for (size_t i = 0; i < 2; i++) {
            if (plan_input(plan, i) != before[i]) TRY(rules_apply(optimizer, sinking, plan_slot(plan, i)));
        }
    }
    for (size_t i = 0; i < plan->inputs.count; i++) TRY(infer_filters(optimizer, sinking, plan_slot(plan, i)));
    return plan_refresh(optimizer->builder, plan) != NULL;
}
