#include "binder/write/lock.h"

static const struct {
    const char *name;
    LockStrength strength;
} strengths[] = {
    [AST_FOR_KEY_SHARE] = {"FOR KEY SHARE", LOCK_KEY_SHARE},
    [AST_FOR_SHARE] = {"FOR SHARE", LOCK_SHARE},
    [AST_FOR_NO_KEY_UPDATE] = {"FOR NO KEY UPDATE", LOCK_NO_KEY_UPDATE},
    [AST_FOR_UPDATE] = {"FOR UPDATE", LOCK_UPDATE},
};

static bool refuse(const Scope *scope, const AstLock *lock, const char *construct) {
    return scope_fail(scope, lock->position, SQLSTATE_NOT_SUPPORTED, "%s is not allowed with %s",
                      strengths[lock->strength].name, construct);
}

/* What keeps a query's rows from being those of its tables, or NULL. */
static const char *find_obstacle(const Scope *scope, const AstQuery *ast) {
    if (ast->kind != AST_QUERY_SELECT) return ast->kind == AST_QUERY_VALUES ? "VALUES" : "UNION/INTERSECT/EXCEPT";
    return ast->select.distinct                      ? "DISTINCT clause"
           : ast->select.group_by.count > 0          ? "GROUP BY clause"
           : ast->select.having != NULL              ? "HAVING clause"
           : scope->aggregates.assignments.count > 0 ? "aggregate functions"
           : scope->windows.count > 0                ? "window functions"
           : scope->set_calls.count > 0              ? "set-returning functions in the target list"
                                                     : NULL;
}

static bool lock_plan(const Scope *scope, const AstLock *lock, Plan *plan, bool is_nullable) {
    static const LockWait waits[] = {
        [AST_LOCK_WAIT] = LOCK_WAIT, [AST_LOCK_NOWAIT] = LOCK_NOWAIT, [AST_LOCK_SKIP_LOCKED] = LOCK_SKIP};
    TRY(scope_descend(scope));
    switch (plan->kind) {
    case PLAN_SCAN:
        if (is_nullable) return refuse(scope, lock, "the nullable side of an outer join");
        plan->scan.lock.strength = MAX(plan->scan.lock.strength, strengths[lock->strength].strength);
        if (plan->scan.lock.wait != LOCK_NOWAIT && lock->wait != AST_LOCK_WAIT)
            plan->scan.lock.wait = waits[lock->wait];
        return scope_push(scope, &scope->binder->locked, plan->scan.table);
    case PLAN_AGGREGATE:
    case PLAN_DISTINCT_ON:
    case PLAN_WINDOW: return refuse(scope, lock, "grouping, DISTINCT or window functions");
    case PLAN_UNION_ALL:
    case PLAN_INTERSECT:
    case PLAN_EXCEPT: return refuse(scope, lock, "UNION/INTERSECT/EXCEPT");
    case PLAN_WITH: return lock_plan(scope, lock, plan_input(plan, 1), is_nullable);
    default: break;
    }
    LIST_EACH (Plan, input, plan->inputs) {
        bool is_outer =
            plan->kind == PLAN_JOIN && plan->join.kind != JOIN_INNER && (input_at == 1 || plan->join.kind == JOIN_FULL);
        TRY(lock_plan(scope, lock, input, is_nullable || is_outer));
    }
    return true;
}

static const Range *find_range(const Scope *scope, const AstLock *lock, const AstRelation *name) {
    const char *clause = strengths[lock->strength].name, *wanted = list_last(name->name);
    if (name->name.count > 1)
        return scope_fail(scope, name->position, SQLSTATE_SYNTAX_ERROR, "%s must specify unqualified relation names",
                          clause);
    LIST_EACH (const Range, range, scope->all_ranges) {
        if (range->name != NULL && string_equal(range->name, wanted)) return range;
    }
    return scope_fail(scope, name->position, SQLSTATE_UNDEFINED_TABLE,
                      "relation \"%s\" in %s clause not found in FROM clause", wanted, clause);
}

bool locks_bind(Scope *scope, const AstQuery *ast) {
    LIST_EACH (const AstLock, lock, ast->locks) {
        const char *obstacle = find_obstacle(scope, ast);
        if (obstacle != NULL) return refuse(scope, lock, obstacle);
        List ranges = lock->relations.count == 0 ? scope->all_ranges : (List){0};
        LIST_EACH (const AstRelation, name, lock->relations)
            TRY(scope_push(scope, &ranges, find_range(scope, lock, name)));
        LIST_EACH (const Range, range, ranges) TRY(lock_plan(scope, lock, range->plan, range->is_nullable));
    }
    return true;
}
