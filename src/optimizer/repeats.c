/* optimizer/repeats.c: share_repeats.
 *
 * A view or subquery that a query uses twice becomes two trees that differ only in their columns' ids, or in that one
 * gives fewer columns. The wider is then computed once, and both places read its rows. */
#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/estimate/cost.h"
#include "optimizer/passes.h"

/* Comparing takes quadratic time. */
enum { MOST_CANDIDATES = 100 };

/* Estimates are rough, and the rows must be kept until the statement ends. */
static const double LARGEST_COST_SHARE = 0.75, MOST_KEPT_ROWS = 1e6;

typedef struct Candidate {
    Plan **slot;
    double cost; /* with the keys that it gets where it is */
    size_t end;  /* in the list: the first candidate that is not below this one */
    bool is_gone;
    List columns; /* of Column: those of the tree that it was last matched with, for its own */
} Candidate;

typedef struct Matcher {
    Builder *builder;
    Substitution same; /* each column of the narrower tree, as the wider's */
    bool has_failed;
} Matcher;

static bool same_expr(Matcher *matcher, const Expr *wide, const Expr *narrow) {
    if (wide == NULL || narrow == NULL) return wide == narrow;
    narrow = expr_substitute(matcher->builder, narrow, &matcher->same);
    matcher->has_failed |= narrow == NULL;
    return narrow != NULL && expr_equal(wide, narrow);
}

static bool pair_columns(Matcher *matcher, const Column *wide, const Column *narrow) {
    matcher->has_failed |=
        !substitution_add(matcher->builder, &matcher->same, narrow, expr_column(matcher->builder, wide));
    return !matcher->has_failed;
}

/* Both are usually in one order, so each search starts where the last ended. */
static bool covers_assignments(Matcher *matcher, List wide, List narrow) {
    size_t next = 0;
    LIST_EACH (const Assignment, wanted, narrow) {
        const Expr *expr = expr_substitute(matcher->builder, wanted->expr, &matcher->same);
        matcher->has_failed |= expr == NULL;
        const Assignment *found = NULL;
        for (size_t tried = 0; expr != NULL && found == NULL && tried < wide.count; tried++) {
            const Assignment *offered = wide.items[next++ % wide.count];
            if (expr_equal(offered->expr, expr)) found = offered;
        }
        if (found == NULL || !pair_columns(matcher, found->column, wanted->column)) return false;
    }
    return true;
}

static bool same_groups(Matcher *matcher, const Plan *wide, const Plan *narrow) {
    if (wide->groups.count != narrow->groups.count || wide->grouping_sets.count + narrow->grouping_sets.count > 0)
        return false;
    LIST_EACH (const Assignment, group, narrow->groups) {
        if (!same_expr(matcher, ((const Assignment *)wide->groups.items[group_at])->expr, group->expr)) return false;
    }
    return true;
}

static bool same_order(Matcher *matcher, List wide, List narrow) {
    if (wide.count != narrow.count) return false;
    LIST_EACH (const SortKey, key, narrow) {
        const SortKey *other = wide.items[key_at];
        if (key->direction.descending != other->direction.descending ||
            key->direction.nulls_first != other->direction.nulls_first || !same_expr(matcher, other->expr, key->expr))
            return false;
    }
    return true;
}

static bool is_plain_scan(const Plan *scan) {
    return scan->scan.sample == NULL && scan->scan.lock.strength == LOCK_NONE && scan->scan.partitions == NULL &&
           scan->scan.sieve == NULL;
}

static bool covers_scan(Matcher *matcher, const Plan *wide, const Plan *narrow) {
    if (wide->scan.table != narrow->scan.table || !is_plain_scan(wide) || !is_plain_scan(narrow)) return false;
    LIST_EACH (const Column, wanted, narrow->columns) {
        const Column *found = NULL;
        LIST_EACH (const Column, offered, wide->columns) {
            if (offered->position == wanted->position) found = offered;
        }
        if (found == NULL || !pair_columns(matcher, found, wanted)) return false;
    }
    return true;
}

/* Whether the two give the same rows, and `wide` computes all that `narrow` does. */
static bool covers(Matcher *matcher, const Plan *wide, const Plan *narrow) {
    if (wide == NULL || narrow == NULL || stack_is_low() || wide->kind != narrow->kind ||
        wide->inputs.count != narrow->inputs.count || plan_is_volatile_itself(wide))
        return false;
    LIST_EACH (const Plan, input, wide->inputs) TRY(covers(matcher, input, plan_input(narrow, input_at)));
    switch (wide->kind) {
    case PLAN_SCAN: return covers_scan(matcher, wide, narrow);
    case PLAN_REMOTE:
        return wide->remote.query.source == narrow->remote.query.source &&
               covers(matcher, wide->remote.fragment, narrow->remote.fragment);
    case PLAN_JOIN:
        if (wide->join.kind != narrow->join.kind || wide->join.kind == JOIN_MARK || wide->join.enough_rows > 0 ||
            narrow->join.enough_rows > 0)
            return false;
        return same_expr(matcher, wide->condition, narrow->condition);
    case PLAN_FILTER: return same_expr(matcher, wide->condition, narrow->condition);
    case PLAN_PROJECT: return covers_assignments(matcher, wide->assignments, narrow->assignments);
    case PLAN_AGGREGATE:
        return same_groups(matcher, wide, narrow) &&
               covers_assignments(matcher, wide->assignments, narrow->assignments) &&
               covers_assignments(matcher, wide->groups, narrow->groups);
    case PLAN_SORT:
        return same_order(matcher, wide->order, narrow->order) &&
               same_expr(matcher, wide->top.count, narrow->top.count) &&
               same_expr(matcher, wide->top.offset, narrow->top.offset);
    case PLAN_LIMIT:
        return same_order(matcher, wide->order, narrow->order) &&
               same_expr(matcher, wide->limit.count, narrow->limit.count) &&
               same_expr(matcher, wide->limit.offset, narrow->limit.offset);
    default: return false;
    }
}

/* Sets the candidate's `columns` if it can read the rows of `wide` instead. */
static bool match(Builder *builder, const Plan *wide, Candidate *candidate, bool *out) {
    Arena scratch = {0};
    Builder trial = *builder;
    trial.arena = &scratch;
    Matcher matcher = {&trial};
    candidate->columns = (List){0};
    *out = covers(&matcher, wide, *candidate->slot);
    LIST_EACH (const Column, column, (*candidate->slot)->columns) {
        const Expr *same = substitution_get(&matcher.same, column);
        *out = *out && same != NULL && list_contains(wide->columns, same->column);
        if (*out) matcher.has_failed |= !builder_push(builder, &candidate->columns, same->column);
    }
    arena_free(&scratch);
    return !matcher.has_failed;
}

/* From the top down, so that the largest trees are tried first. A recursion keeps what its rounds repeat. */
static bool collect(Builder *builder, Plan **slot, Narrowings keys, List *candidates) {
    Plan *plan = *slot;
    TRY(stack_check(builder->error));
    if (plan->kind == PLAN_RECURSIVE || candidates->count == MOST_CANDIDATES) return true;
    Candidate *candidate = NULL;
    if (plan->kind == PLAN_REMOTE || plan->kind == PLAN_JOIN || plan->kind == PLAN_AGGREGATE) {
        TRY(builder_push(builder, candidates, candidate = builder_alloc(builder, sizeof *candidate)));
        *candidate = (Candidate){slot, cost_to_fetch(plan, &keys)};
    }
    for (size_t i = 0; i < plan->inputs.count; i++)
        TRY(collect(builder, plan_slot(plan, i), narrowings_of_input(plan, i, &keys), candidates));
    if (candidate != NULL) candidate->end = candidates->count;
    return true;
}

/* The scan keeps the tree's own columns, which the nodes above name. */
static bool read_instead(Builder *builder, const Cte *cte, List candidates, Candidate *reader) {
    Plan *scan = plan_make(builder, PLAN_CTE_SCAN);
    TRY(scan && list_copy(builder->arena, (*reader->slot)->columns, &scan->columns, builder->error));
    scan->cte = cte;
    scan->cte_columns = reader->columns;
    *reader->slot = scan;
    for (size_t i = (size_t)list_find(candidates, reader); i < reader->end; i++)
        ((Candidate *)candidates.items[i])->is_gone = true;
    return true;
}

static bool share(Optimizer *optimizer, List candidates, Candidate *widest, List *withs) {
    Builder *builder = optimizer->builder;
    Plan *definition = *widest->slot;
    List readers = {0};
    double apart = widest->cost;
    size_t at = (size_t)list_find(candidates, widest);
    TRY(cancel_check(optimizer->environment->cancel, builder->error));
    LIST_EACH (Candidate, other, candidates) {
        bool matches = false, is_nested = other_at < widest->end && at < other->end;
        if (!other->is_gone && !is_nested && (*other->slot)->kind == definition->kind)
            TRY(match(builder, definition, other, &matches));
        if (matches) TRY(builder_push(builder, &readers, other));
        if (matches) apart += other->cost;
    }
    if (readers.count == 0 || definition->total_cost > LARGEST_COST_SHARE * apart) return true;
    bool can_read_itself;
    TRY(match(builder, definition, widest, &can_read_itself));
    if (!can_read_itself) return true;
    TRY(builder_push(builder, &readers, widest));
    const Cte *cte =
        arena_copy(builder->arena, &(Cte){"repeated rows", MATERIALIZE_ALWAYS}, sizeof *cte, builder->error);
    TRY(cte);
    LIST_EACH (Candidate, reader, readers) TRY(read_instead(builder, cte, candidates, reader));
    return choose_algorithms(optimizer, definition) &&
           builder_push(builder, withs, plan_with(builder, cte, definition, plan_one_row(builder)));
}

bool share_repeats(Optimizer *optimizer, Plan **root) {
    Builder *builder = optimizer->builder;
    List candidates = {0}, withs = {0};
    TRY(collect(builder, root, (Narrowings){0}, &candidates));
    LIST_EACH (Candidate, candidate, candidates) {
        if (candidates.count > 1 && !candidate->is_gone && (*candidate->slot)->estimated_rows <= MOST_KEPT_ROWS)
            TRY(share(optimizer, candidates, candidate, &withs));
    }
    LIST_EACH (Plan, with, withs) {
        *plan_slot(with, 1) = *root;
        TRY(*root = plan_refresh(builder, with));
    }
    return withs.count == 0 || (estimate_plan(builder, *root) && optimizer_note_fired(optimizer, "share_repeats"));
}
