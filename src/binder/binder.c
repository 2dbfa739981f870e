/* binder/binder.c: the binder's entry points. */
#include "binder/query.h"

Scope *binder_begin(Binder *binder) {
    TRY(parameters_reserve(binder, binder->parameter_count));
    return scope_create(binder);
}

bool binder_finish(const Scope *scope, BoundQuery query, Query *out) {
    const Binder *binder = scope->binder;
    for (size_t i = 0; i < binder->parameter_count; i++)
        if (binder->parameter_types[i] == TYPE_UNKNOWN)
            return scope_fail(scope, 0, SQLSTATE_INDETERMINATE_DATATYPE,
                              "could not determine data type of parameter $%zu", i + 1);
    *out = (Query){query.plan};
    LIST_EACH (const Field, field, query.fields) {
        Output output = {field->name, field->expr->column, field->expr->type, field->table_oid, field->table_position};
        TRY(scope_push(scope, &out->outputs, scope_copy(scope, &output, sizeof output)));
    }
    return true;
}

bool binder_bind_query(Binder *binder, const AstQuery *ast, Query *out) {
    Scope *scope = binder_begin(binder);
    BoundQuery query;
    return scope != NULL && query_bind(scope, ast, (QueryOptions){0}, &query) && binder_finish(scope, query, out) &&
           binder_review(binder, out);
}

bool binder_review(const Binder *binder, Query *query) {
    return binder->hooks == NULL || binder->runs_nothing ||
           binder->hooks->review(binder->finder_context, query, NULL, NULL, NULL);
}

bool binder_resolve_type(Binder *binder, const AstType *ast, Type *out) {
    Scope *scope = scope_create(binder);
    return scope != NULL && type_name_resolve(scope, ast, out);
}

static const Expr *bind_assigned(Scope *scope, const AstExpr *ast, Type type, const char *clause) {
    const Expr *value = expression_bind_in(scope, ast, (Clause){clause, 0});
    if (value == NULL || type.id == TYPE_NONE) return coerce_untyped(scope, value);
    if (!coerce_is_possible(scope, value->type.id, type.id, CAST_ASSIGNMENT)) {
        scope_fail(scope, ast_expr_start(ast), SQLSTATE_DATATYPE_MISMATCH,
                   "expression in %s must be type %s, not type %s", clause, type_name(type.id),
                   type_name(value->type.id));
        return scope_hint(scope, "Rewrite or cast the expression.");
    }
    return coerce(scope, value, type, CAST_ASSIGNMENT, ast->position);
}

const Expr *binder_bind_value(Binder *binder, const AstExpr *ast, Type type, const char *clause) {
    Scope *scope = binder_begin(binder);
    TRY(scope);
    return bind_assigned(scope, ast, type, clause);
}

const Expr *binder_bind_over_scan(Binder *binder, const AstExpr *ast, Plan *scan, Type type, const char *clause) {
    Scope *scope = binder_begin(binder);
    TRY(scope && scan);
    const char *name = scan->scan.alias != NULL ? scan->scan.alias : scan->scan.table->name;
    TRY(scope_push(scope, &scope->ranges, from_scan(scope, scan, name, NULL)));
    return bind_assigned(scope, ast, type, clause);
}
