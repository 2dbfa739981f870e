/* optimizer/inlining.c: project_can_inline. */
#include "base/stack.h"
#include "optimizer/rule.h"

enum { MOST_REPEATED_NODES = 128, DEEPEST_INLINING = 32 };

static bool count_node(const Expr *expr, const void *count) { return ++**(size_t *const *)count > MOST_REPEATED_NODES; }

static Text column_key(const Column *column) { return (Text){(const char *)&column->id, sizeof column->id}; }

/* Without a bound on depth, each level of a nest of subqueries would copy what all those above it have become. */
static bool grows_too_much_at(const Expr *expr, const Map *uses_left, size_t depth) {
    if (expr->kind == EXPR_COLUMN) {
        size_t *left = map_get(uses_left, column_key(expr->column));
        return left != NULL && (depth > DEEPEST_INLINING || (*left)-- == 0);
    }
    if (expr->args.count > 0 && stack_is_low()) return true;
    LIST_EACH (const Expr, arg, expr->args) {
        if (grows_too_much_at(arg, uses_left, depth + 1)) return true;
    }
    return false;
}

static bool grows_too_much(const Expr *expr, const void *uses_left) { return grows_too_much_at(expr, uses_left, 0); }

/* Maps each computed column to how many times it may be repeated. */
static bool allow_uses(Arena *arena, const Plan *project, Map *uses_left, Error *error) {
    LIST_EACH (const Assignment, assignment, project->assignments) {
        if (assignment->expr->args.count == 0) continue;
        size_t size = 0;
        expr_any(assignment->expr, count_node, &(size_t *){&size});
        size_t allowed = MAX(MOST_REPEATED_NODES / size, 1), *left = arena_copy(arena, &allowed, sizeof allowed, error);
        TRY(left && map_put(arena, uses_left, column_key(assignment->column), left, error));
    }
    return true;
}

bool project_can_inline(Builder *builder, const Plan *project, const Plan *above, bool *out) {
    *out = false;
    LIST_EACH (const Assignment, assignment, project->assignments) {
        if (expr_is_volatile(assignment->expr)) return true;
    }
    Arena scratch = {0};
    Map uses_left = {0};
    bool ok = allow_uses(&scratch, project, &uses_left, builder->error);
    *out = ok && (uses_left.used == 0 || !plan_any_expr(above, grows_too_much, &uses_left));
    arena_free(&scratch);
    return ok;
}
