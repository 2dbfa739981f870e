/* binder/write/merge.c: MERGE, as a join of its source to its target and a CASE that picks each row's change. */
#include "binder/write/writing.h"

typedef struct Merge {
    Writing *writing;
    List source_ranges, all_ranges;
    List branches; /* of Expr: the CASE's args */
    List values;   /* of List of ColumnValue, for each clause */
    int64_t change_count;
} Merge;

static bool check_reachable(Scope *scope, List clauses) {
    bool is_exhausted[2] = {false, false};
    LIST_EACH (const AstMergeClause, clause, clauses) {
        if (is_exhausted[clause->matched])
            return scope_fail(scope, clause->position, SQLSTATE_SYNTAX_ERROR,
                              "unreachable WHEN clause specified after unconditional WHEN clause");
        is_exhausted[clause->matched] = clause->condition == NULL;
    }
    return true;
}

static bool bind_clause(Merge *merge, const AstMergeClause *clause) {
    Writing *writing = merge->writing;
    Builder *builder = writing->builder;
    writing->scope->ranges = clause->matched ? merge->all_ranges : merge->source_ranges;
    const Expr *is_new = expr_is_null(builder, expr_column(builder, writing->identity.items[0]));
    const Expr *condition = writing_condition(writing, clause->condition, "WHEN");
    /* Not an AND: the condition must not see, and so fail on, a row of the other kind. */
    const Expr *applies =
        expr_make_of(builder, EXPR_CASE, type_of(TYPE_BOOL),
                     EXPRS(clause->matched ? expr_not(builder, is_new) : is_new, condition, expr_bool(builder, false)));
    TRY(builder_push(builder, &merge->branches, applies));
    TRY(builder_push(builder, &merge->branches,
                     clause->action == AST_MERGE_NOTHING ? expr_null(builder, type_of(TYPE_INT4))
                                                         : expr_int(builder, TYPE_INT4, merge->change_count++)));
    List *values = builder_alloc(builder, sizeof *values), columns = {0};
    TRY(builder_push(builder, &merge->values, values));
    if (clause->action != AST_MERGE_INSERT) return assign_all(writing, clause->assignments, values);
    writing->scope->clause = (Clause){"VALUES", ALLOW_SUBQUERIES};
    return assign_targets(writing, clause->columns, (List){0}, &columns) &&
           assign_row(writing, clause->values, columns, clause->columns.count > 0, clause->overriding, values);
}

static bool add_changes(Merge *merge, List clauses, const Expr *selected) {
    static const ChangeKind kinds[] = {
        [AST_MERGE_INSERT] = CHANGE_INSERT, [AST_MERGE_UPDATE] = CHANGE_UPDATE, [AST_MERGE_DELETE] = CHANGE_DELETE};
    Writing *writing = merge->writing;
    LIST_EACH (const AstMergeClause, clause, clauses) {
        if (clause->action == AST_MERGE_NOTHING) continue;
        const List *values = merge->values.items[clause_at];
        Change *change = writing_add_change(writing, kinds[clause->action], *values, selected);
        TRY(change);
        change->overrides_identity = clause->overriding == AST_OVERRIDING_SYSTEM;
    }
    List identity = {0};
    return writing_exprs(writing, writing->identity, &identity) && writing_add_key(writing, identity, "MERGE");
}

Plan *merge_bind(Writing *writing, const AstWrite *ast) {
    Scope *scope = writing->scope;
    Builder *builder = writing->builder;
    writing->plan->mode = WRITE_BY_ROW;
    TRY(check_reachable(scope, ast->merge_clauses));
    Plan *target = writing_scan(writing, LOCK_NO_KEY_UPDATE);
    Plan *source = target != NULL ? from_bind(scope, ast->from) : NULL;
    Merge merge = {writing, scope->ranges};
    TRY(source && writing_show_target(writing));
    merge.all_ranges = scope->ranges;
    const Expr *on = writing_condition(writing, ast->where, "JOIN/ON"), *selected;
    TRY(on);
    JoinKind kind = JOIN_INNER;
    LIST_EACH (const AstMergeClause, clause, ast->merge_clauses) {
        TRY(bind_clause(&merge, clause));
        if (clause->action == AST_MERGE_INSERT) kind = JOIN_LEFT;
        if (clause->action == AST_MERGE_DELETE) target->scan.lock.strength = LOCK_UPDATE;
    }
    TRY(from_finish(scope) && builder_push(builder, &merge.branches, expr_null(builder, type_of(TYPE_INT4))));
    const Expr *selector = expr_make(builder, EXPR_CASE, type_of(TYPE_INT4), merge.branches);
    Plan *plan = writing_select(writing, plan_join(builder, kind, source, target, on), selector, &selected);
    TRY(plan && add_changes(&merge, ast->merge_clauses, selected));
    return plan;
}
