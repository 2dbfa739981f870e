/* binder/recursive.c: the UNION of a recursive WITH query. */
#include "binder/query.h"

/* The recursive term sees the first term's columns under the definition's names, and untyped ones as text. */
static bool type_first_term(Scope *scope, const AstCte *cte, BoundQuery term, BoundQuery *out) {
    List fields = {0};
    LIST_EACH (const Field, field, term.fields) {
        const Expr *expr = field->expr;
        /* A parameter is left open, in case the query proves not to recurse. */
        bool is_open = expr->kind == EXPR_PARAMETER && expr->type.id == TYPE_UNKNOWN;
        expr = is_open ? expr_null(scope->builder, type_of(TYPE_TEXT)) : coerce_untyped(scope, expr);
        TRY(fields_add(scope, &fields, *field, expr));
    }
    if (!fields_rename(scope, fields, cte->columns, "WITH query", cte->name)) return scope_locate(scope, cte->position);
    *out = (BoundQuery){term.plan, fields};
    return true;
}

static bool check_clauses(Scope *scope, const AstQuery *ast) {
    const char *clause = ast->order_by.count > 0 ? "ORDER BY" : ast->offset != NULL ? "OFFSET" : "LIMIT";
    return (ast->order_by.count == 0 && ast->offset == NULL && ast->limit == NULL) ||
           scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED, "%s in a recursive query is not implemented",
                      clause);
}

static bool check_types(Scope *scope, const AstCte *cte, List declared, BoundQuery first, BoundQuery rest) {
    LIST_EACH (const Field, field, first.fields) {
        Type wanted = ((const Field *)declared.items[field_at])->expr->type;
        Type overall = common_type_details(field->expr->type, ((const Field *)rest.fields.items[field_at])->expr->type);
        if (wanted.id == overall.id && wanted.modifier == overall.modifier) continue;
        Buffer types = {0};
        type_format(wanted, &types);
        buffer_append_string(&types, " in non-recursive term but type ");
        type_format(overall, &types);
        const char *text = buffer_finish_string(&types, scope->builder->arena, scope->builder->error);
        TRY(text);
        scope_fail(scope, field->position, SQLSTATE_DATATYPE_MISMATCH,
                   "recursive query \"%s\" column %zu has type %s overall", cte->name, field_at + 1, text);
        return scope_hint(scope, "Cast that column of the non-recursive term.");
    }
    return true;
}

/* Takes from the end of the recursive term's Fields those that it carried along for SEARCH and CYCLE. */
static bool split_carried(Scope *scope, const AstCte *cte, BoundQuery *term, List *carried) {
    LIST_EACH (const Field, field, term->fields) {
        if (field->is_hidden) TRY(scope_push(scope, carried, field));
    }
    term->fields.count -= carried->count;
    return carried->count > 0 ||
           scope_fail(scope, cte->position, SQLSTATE_NOT_SUPPORTED,
                      "with a SEARCH or CYCLE clause, the recursive reference to WITH query \"%s\" must be at the top "
                      "level of its right-hand SELECT",
                      cte->name);
}

/* Makes the node first, as the recursive term reads its columns. */
static bool open_recursion(Scope *scope, CteDefinition *definition, BoundQuery first) {
    const AstCte *cte = definition->ast;
    BoundQuery outline;
    TRY(type_first_term(scope, cte, first, &outline));
    TRY(search_cycle_extend(scope, cte, (List){0}, &outline));
    TRY(set_node_create(scope, PLAN_RECURSIVE, outline.fields, &definition->query));
    LIST_EACH (Field, field, definition->query.fields) field->is_hidden = field_at >= first.fields.count;
    definition->state = CTE_RECURSIVE_TERM;
    return (definition->cte = scope_copy(scope, &(Cte){.name = cte->name}, sizeof(Cte))) != NULL;
}

static bool project_term(Scope *scope, const AstCte *cte, List carried, BoundQuery term, Plan *node) {
    TRY(fields_rename(scope, term.fields, cte->columns, "WITH query", cte->name));
    TRY(search_cycle_extend(scope, cte, carried, &term) && query_project(scope, term.plan, term.fields, &term));
    return set_node_add(scope, node, term);
}

bool recursive_bind(Scope *scope, const AstQuery *ast, CteDefinition *definition, BoundQuery *out) {
    const AstCte *cte = definition->ast;
    bool has_extras = cte->search != NULL || cte->cycle != NULL;
    BoundQuery first, rest;
    TRY(query_bind(scope, ast->set.left, (QueryOptions){.keeps_untyped = true}, &first));
    TRY(open_recursion(scope, definition, first));
    TRY(query_bind(scope, ast->set.right, (QueryOptions){.keeps_untyped = true, .carries_hidden = has_extras}, &rest));
    definition->state = CTE_OPEN;
    if (definition->mentions == 0) return set_operation_combine(scope, ast, first, rest, out);

    List carried = {0}, unified[2] = {{0}, {0}};
    TRY(check_clauses(scope, ast));
    if (has_extras) TRY(split_carried(scope, cte, &rest, &carried));
    TRY(set_operation_unify(scope, ast, first.fields, rest.fields, unified));
    first.fields = unified[0];
    rest.fields = unified[1];
    *out = definition->query;
    TRY(check_types(scope, cte, out->fields, first, rest));
    LIST_EACH (Field, field, rest.fields) field->name = ((const Field *)first.fields.items[field_at])->name;
    LIST_EACH (Field, field, out->fields) field->is_hidden = false;
    out->plan->cte = definition->cte;
    out->plan->keeps_duplicates = ast->set.all;
    return project_term(scope, cte, (List){0}, first, out->plan) && project_term(scope, cte, carried, rest, out->plan);
}
