/* binder/cte.c: WITH, and mentions of its queries in FROM. */
#include "binder/query.h"

static CteDefinition *find_definition(const Scope *scope, const char *name) {
    LIST_EACH (CteDefinition, definition, scope->ctes) {
        if (string_equal(definition->ast->name, name)) return definition;
    }
    return NULL;
}

/* Leaves `out` without a plan if the write returns nothing. */
static bool bind_written(Scope *scope, const AstCte *ast, BoundQuery *out) {
    *out = (BoundQuery){0};
    LIST_EACH (const WrittenCte, written, scope->binder->written) {
        if (written->ast != ast) continue;
        if (written->rows == NULL) return true;
        Plan *scan = plan_scan(scope->builder, written->rows, ast->name);
        List fields = {0};
        TRY(scan);
        LIST_EACH (const Column, column, scan->columns)
            TRY(fields_add(scope, &fields, (Field){.name = column->name, .folds_case = true},
                           expr_column(scope->builder, column)));
        return query_project(scope, scan, fields, out);
    }
    return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                      "WITH clause containing a data-modifying statement must be at the top level");
}

static bool bind_definition(Scope *scope, CteDefinition *definition) {
    static const Materialization materializations[] = {[AST_MATERIALIZE_DEFAULT] = MATERIALIZE_IF_SHARED,
                                                       [AST_MATERIALIZE_ALWAYS] = MATERIALIZE_ALWAYS,
                                                       [AST_MATERIALIZE_NEVER] = MATERIALIZE_NEVER};
    const AstCte *ast = definition->ast;
    definition->state = CTE_OPEN;
    BoundQuery query;
    QueryOptions options = {.recursion = definition->may_recurse ? definition : NULL};
    TRY(ast->query != NULL ? query_bind(scope, ast->query, options, &query) : bind_written(scope, ast, &query));
    if ((ast->search != NULL || ast->cycle != NULL) && definition->mentions == 0)
        return scope_fail(scope, ast->position, SQLSTATE_SYNTAX_ERROR, "WITH query is not recursive");
    if (!fields_rename(scope, query.fields, ast->columns, "WITH query", ast->name))
        return scope_locate(scope, ast->position);
    TRY(definition->cte = scope_copy(scope, &(Cte){ast->name, materializations[ast->materialize]}, sizeof(Cte)));
    definition->query = query;
    definition->mentions = 0;
    definition->state = CTE_BOUND;
    return scope_push(scope, &scope->bound_ctes, definition);
}

bool ctes_bind(Scope *scope, const AstWith *with) {
    LIST_EACH (const AstCte, ast, with->ctes) {
        if (find_definition(scope, ast->name) != NULL)
            return scope_fail(scope, ast->position, SQLSTATE_DUPLICATE_ALIAS,
                              "WITH query name \"%s\" specified more than once", ast->name);
        CteDefinition definition = {ast, .may_recurse = with->recursive};
        TRY(scope_push(scope, &scope->ctes, scope_copy(scope, &definition, sizeof definition)));
    }
    LIST_EACH (CteDefinition, definition, scope->ctes) {
        if (definition->state == CTE_WAITING) TRY(bind_definition(scope, definition));
    }
    return true;
}

Plan *ctes_plan(Scope *scope, Plan *body) {
    for (size_t i = scope->bound_ctes.count; i-- > 0;) {
        const CteDefinition *definition = scope->bound_ctes.items[i];
        if (definition->mentions > 0) body = plan_with(scope->builder, definition->cte, definition->query.plan, body);
    }
    return body;
}

/* Checks a mention, in `scope`, of a definition of `owner` that is still being bound. */
static bool check_self_reference(Scope *scope, const Scope *owner, const CteDefinition *definition, int position) {
    const char *name = definition->ast->name, *barrier = NULL;
    const Scope *outermost = scope;
    for (const Scope *level = scope; level != owner; level = level->parent) {
        if (barrier == NULL) barrier = level->recursion_barrier;
        outermost = level;
    }
    if (outermost->recursion != definition)
        return scope_fail(scope, definition->ast->position, SQLSTATE_NOT_SUPPORTED,
                          "mutual recursion between WITH items is not implemented");
    if (definition->ast->query->kind != AST_QUERY_UNION)
        return scope_fail(scope, definition->ast->position, SQLSTATE_INVALID_RECURSION,
                          "recursive query \"%s\" does not have the form non-recursive-term UNION [ALL] recursive-term",
                          name);
    if (definition->state == CTE_OPEN) barrier = "its non-recursive term";
    if (barrier != NULL)
        return scope_fail(scope, position, SQLSTATE_INVALID_RECURSION,
                          "recursive reference to query \"%s\" must not appear within %s", name, barrier);
    return definition->mentions == 0 ||
           scope_fail(scope, position, SQLSTATE_INVALID_RECURSION,
                      "recursive reference to query \"%s\" must not appear more than once", name);
}

static Range *scan_definition(Scope *scope, const AstFrom *ast, const CteDefinition *definition) {
    List columns = {0}, fields = {0};
    TRY(fields_columns(scope, definition->query.fields, &columns));
    Plan *scan = plan_cte_scan(scope->builder, definition->cte, columns);
    TRY(scan);
    LIST_EACH (const Field, field, definition->query.fields) {
        TRY(fields_add(scope, &fields, *field, expr_column(scope->builder, scan->columns.items[field_at])));
    }
    return range_create(scope, definition->ast->name, &ast->alias, fields, scan);
}

bool cte_mention(Scope *scope, const AstFrom *ast, Range **out) {
    const AstRelation *relation = ast->table.relation;
    if (relation->name.count > 1) return true;
    for (Scope *owner = scope; owner != NULL; owner = owner->parent) {
        CteDefinition *definition = find_definition(owner, relation->name.items[0]);
        if (definition == NULL || (definition->state != CTE_BOUND && !definition->may_recurse)) continue;
        /* Under RECURSIVE a query may name one that comes later. */
        if (definition->state == CTE_WAITING) TRY(bind_definition(owner, definition));
        bool is_recursive = definition->state != CTE_BOUND;
        if (definition->ast->write != NULL && definition->query.plan == NULL)
            return scope_fail(scope, relation->position, SQLSTATE_NOT_SUPPORTED,
                              "WITH query \"%s\" does not have a RETURNING clause", definition->ast->name);
        if (is_recursive) TRY(check_self_reference(scope, owner, definition, relation->position));
        definition->mentions++;
        TRY(*out = scan_definition(scope, ast, definition));
        if (is_recursive) scope->self_reference = *out;
        break;
    }
    return true;
}
