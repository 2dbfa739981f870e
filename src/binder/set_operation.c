/* binder/set_operation.c: UNION, INTERSECT and EXCEPT. A chain of them is bound in a loop, two at a time as
 * PostgreSQL types it, and a run of UNIONs becomes one node. */
#include "binder/query.h"

/* The operations so far. */
typedef struct Chain {
    BoundQuery query;
    bool is_open;        /* its plan is a PLAN_UNION_ALL that can take more inputs */
    bool needs_distinct; /* which has yet to lose its duplicates */
} Chain;

static const char *operation_name(const AstQuery *ast) {
    return ast->kind == AST_QUERY_UNION ? "UNION" : ast->kind == AST_QUERY_INTERSECT ? "INTERSECT" : "EXCEPT";
}

bool set_node_create(Scope *scope, PlanKind kind, List fields, BoundQuery *out) {
    BoundQuery node = {plan_make(scope->builder, kind)};
    TRY(node.plan);
    LIST_EACH (const Field, field, fields) {
        const Column *column = column_make(scope->builder, field->name, field->expr->type);
        Field output = {.name = field->name, .position = field->position, .folds_case = field->folds_case};
        TRY(scope_push(scope, &node.plan->columns, column));
        TRY(fields_add(scope, &node.fields, output, expr_column(scope->builder, column)));
    }
    *out = node;
    return true;
}

bool set_node_add(Scope *scope, Plan *node, BoundQuery input) {
    List *branch = builder_alloc(scope->builder, sizeof *branch);
    return scope_push(scope, &node->branches, branch) && fields_columns(scope, input.fields, branch) &&
           scope_push(scope, &node->inputs, input.plan);
}

/* Nothing reads the node's columns yet, so their types can still lose what the new input does not share. */
static bool add_input(Scope *scope, BoundQuery *node, BoundQuery input) {
    LIST_EACH (Field, field, node->fields) {
        Column *column = node->plan->columns.items[field_at];
        Type type = common_type_details(column->type, ((const Field *)input.fields.items[field_at])->expr->type);
        if (type.modifier == column->type.modifier && type.shape == column->type.shape) continue;
        column->type = type;
        TRY(field->expr = expr_column(scope->builder, column));
    }
    return set_node_add(scope, node->plan, input);
}

bool set_operation_unify(Scope *scope, const AstQuery *ast, List left, List right, List converted[2]) {
    if (left.count != right.count)
        return scope_fail(scope, ast->set.right->position, SQLSTATE_SYNTAX_ERROR,
                          "each %s query must have the same number of columns", operation_name(ast));
    LIST_EACH (const Field, first, left) {
        const Field *second = right.items[first_at];
        void *pair[] = {(void *)first->expr, (void *)second->expr};
        Type type;
        TRY(coerce_to_common(scope, (List){pair, 2}, operation_name(ast), second->position, &type));
        if (ast->kind != AST_QUERY_UNION || !ast->set.all) TRY(require_equality(scope, type, first->position));
        TRY(fields_add(scope, &converted[0], *first, pair[0]) && fields_add(scope, &converted[1], *second, pair[1]));
    }
    return true;
}

static bool is_unchanged(List fields, List converted) {
    LIST_EACH (const Field, field, fields) TRY(field->expr == ((const Field *)converted.items[field_at])->expr);
    return true;
}

static bool apply_conversion(Scope *scope, BoundQuery *side, List converted) {
    return is_unchanged(side->fields, converted) || query_project(scope, side->plan, converted, side);
}

static bool close_chain(Scope *scope, Chain *chain) {
    BoundQuery *query = &chain->query;
    if (chain->needs_distinct) {
        List columns = {0};
        TRY(fields_columns(scope, query->fields, &columns));
        TRY(query->plan = plan_distinct(scope->builder, query->plan, columns));
    }
    chain->is_open = chain->needs_distinct = false;
    return true;
}

static bool extend_chain(Scope *scope, Chain *chain, const AstQuery *ast, BoundQuery right) {
    List converted[2] = {{0}, {0}};
    TRY(set_operation_unify(scope, ast, chain->query.fields, right.fields, converted));
    TRY(apply_conversion(scope, &right, converted[1]));
    bool is_union = ast->kind == AST_QUERY_UNION;
    bool continues = chain->is_open && is_union && !(chain->needs_distinct && ast->set.all) &&
                     is_unchanged(chain->query.fields, converted[0]);
    if (!continues) {
        TRY(close_chain(scope, chain) && apply_conversion(scope, &chain->query, converted[0]));
        BoundQuery left = chain->query;
        PlanKind kind = is_union ? PLAN_UNION_ALL : ast->kind == AST_QUERY_INTERSECT ? PLAN_INTERSECT : PLAN_EXCEPT;
        TRY(set_node_create(scope, kind, left.fields, &chain->query) && set_node_add(scope, chain->query.plan, left));
        chain->query.plan->keeps_duplicates = !is_union && ast->set.all;
    }
    chain->is_open = is_union;
    chain->needs_distinct = is_union && !ast->set.all;
    return add_input(scope, &chain->query, right);
}

bool set_operation_combine(Scope *scope, const AstQuery *ast, BoundQuery left, BoundQuery right, BoundQuery *out) {
    Chain chain = {left};
    TRY(extend_chain(scope, &chain, ast, right) && close_chain(scope, &chain));
    *out = chain.query;
    return true;
}

static bool is_bare_operation(const AstQuery *ast) {
    return ast->kind != AST_QUERY_SELECT && ast->kind != AST_QUERY_VALUES && ast->with == NULL &&
           ast->order_by.count == 0 && ast->limit == NULL && ast->offset == NULL && ast->locks.count == 0;
}

static bool bind_arm(Scope *scope, const AstQuery *ast, const char *barrier, BoundQuery *out) {
    scope->recursion_barrier = barrier;
    TRY(query_bind(scope, ast, (QueryOptions){.keeps_untyped = true}, out));
    scope->recursion_barrier = NULL;
    return true;
}

bool set_operation_bind(Scope *scope, const AstQuery *ast, BoundQuery *out) {
    List steps = {0};
    size_t counting = SIZE_MAX; /* the outermost step that counts duplicates, which no recursion may cross */
    for (const AstQuery *step = ast; step == ast || is_bare_operation(step); step = step->set.left) {
        if (step->kind != AST_QUERY_UNION && step->set.all) counting = MIN(counting, steps.count);
        TRY(scope_push(scope, &steps, step));
    }
    const char *barrier = counting != SIZE_MAX ? operation_name(steps.items[counting]) : NULL;
    Chain chain = {0};
    TRY(bind_arm(scope, ((const AstQuery *)list_last(steps))->set.left, barrier, &chain.query));
    for (size_t i = steps.count; i-- > 0;) {
        const AstQuery *step = steps.items[i];
        BoundQuery right;
        if (i < counting) barrier = NULL;
        TRY(bind_arm(scope, step->set.right, step->kind == AST_QUERY_EXCEPT ? "EXCEPT" : barrier, &right));
        TRY(extend_chain(scope, &chain, step, right));
    }
    TRY(close_chain(scope, &chain));
    *out = chain.query;
    return true;
}
