/* binder/write/update.c: UPDATE and DELETE, which join their target to FROM or USING. */
#include "binder/write/writing.h"

Plan *update_bind(Writing *writing, const AstWrite *ast, ChangeKind kind) {
    Scope *scope = writing->scope;
    Builder *builder = writing->builder;
    LockStrength lock = kind == CHANGE_DELETE ? LOCK_UPDATE : LOCK_NO_KEY_UPDATE;
    Plan *plan = writing_scan(writing, writing->plan->mode == WRITE_BY_ROW ? lock : LOCK_NONE), *others = NULL;
    TRY(plan);
    if (ast->from.count > 0) TRY(others = from_bind(scope, ast->from));
    TRY(writing_show_target(writing));
    const Expr *where = writing_condition(writing, ast->where, "WHERE");
    List values = {0}, identity = {0};
    TRY(where && returning_bind(writing, ast->returning) && assign_all(writing, ast->assignments, &values));
    TRY(from_finish(scope) && writing_add_change(writing, kind, values, NULL));
    if (others != NULL) {
        plan = plan_join(builder, JOIN_INNER, plan, others, expr_bool(builder, true));
        /* A row that joins several times changes once. */
        TRY(writing_exprs(writing, writing->identity, &identity));
        if (identity.count > 0) TRY(writing_add_key(writing, identity, NULL));
    }
    return plan_filter(builder, plan, where);
}
