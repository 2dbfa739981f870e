/* binder/from.c: the FROM list, and its tables, views and subqueries. */
#include "binder/query.h"
#include "sql/parse.h"

Range *from_scan(Scope *scope, Plan *scan, const char *name, const AstAlias *alias) {
    TRY(scan);
    const Table *table = scan->scan.table;
    List fields = {0};
    LIST_EACH (const Column, column, scan->columns) {
        Field field = {.name = table->columns[column->position].name,
                       .table_oid = table->oid,
                       .table_position = (int)column->position + 1,
                       .folds_case = true};
        TRY(fields_add(scope, &fields, field, expr_column(scope->builder, column)));
    }
    Range *range = range_create(scope, name, alias, fields, scan);
    TRY(range && (range->relation = scope_copy(scope, &(Relation){.table = table}, sizeof(Relation))));
    return range;
}

static const Expr *bind_sample_argument(Scope *scope, const AstExpr *ast, TypeId type, const char *construct) {
    const Expr *value = expression_bind_in(scope, ast, (Clause){construct, ALLOW_SUBQUERIES});
    return coerce_argument(scope, value, type, construct, ast_expr_start(ast));
}

static const Sample *bind_sample(Scope *scope, const AstSample *ast) {
    const char *method = builtin_name(ast->method);
    if (method == NULL || (!string_equal(method, "system") && !string_equal(method, "bernoulli")))
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "tablesample method %s does not exist",
                          dotted_name(scope, ast->method));
    if (ast->args.count != 1)
        return scope_fail(scope, ast->position, SQLSTATE_INVALID_SAMPLE_ARGUMENT,
                          "tablesample method %s requires 1 argument, not %zu", method, ast->args.count);
    Sample sample = {.by_block = string_equal(method, "system")};
    TRY(sample.percent = bind_sample_argument(scope, ast->args.items[0], TYPE_FLOAT4, "TABLESAMPLE"));
    if (ast->repeatable != NULL)
        TRY(sample.seed = bind_sample_argument(scope, ast->repeatable, TYPE_FLOAT8, "REPEATABLE"));
    return scope_copy(scope, &sample, sizeof sample);
}

/* A view sees nothing of the query that names it. */
static bool bind_view_text(Scope *scope, const Relation *view, BoundQuery *out) {
    for (const OpenView *open = scope->view; open != NULL; open = open->outer)
        if (relations_equal(open->relation, view))
            return scope_fail(scope, 0, SQLSTATE_INVALID_OBJECT_DEFINITION,
                              "infinite recursion detected in view \"%s\"", view->name);
    const AstQuery *ast = sql_parse_query(scope->builder->arena, text_of(view->view_text), scope->builder->error);
    TRY(ast);
    Scope *root = scope_nest(scope);
    TRY(root && (root->view = scope_copy(scope, &(OpenView){view, scope->view}, sizeof(OpenView))));
    root->parent = NULL;
    return query_bind(root, ast, (QueryOptions){0}, out) &&
           fields_rename(scope, out->fields, view->view_columns, "view", view->name);
}

static Range *bind_view(Scope *scope, const AstFrom *ast, const Relation *view) {
    BoundQuery query;
    if (!bind_view_text(scope, view, &query)) {
        if (scope->builder->error->detail[0] == '\0') scope_detail(scope, "In view \"%s\".", view->name);
        return scope_locate(scope, ast->table.relation->position);
    }
    LIST_EACH (Field, field, query.fields) {
        field->table_oid = view->oid;
        field->table_position = (int)field_at + 1;
    }
    Range *range = range_create(scope, list_last(ast->table.relation->name), &ast->alias, query.fields, query.plan);
    TRY(range);
    range->relation = view;
    return range;
}

static Range *bind_stored(Scope *scope, const AstFrom *ast) {
    const AstRelation *written = ast->table.relation;
    const Relation *relation = relation_find(scope, written);
    TRY(relation);
    RelationUse use = {*relation, scope->view != NULL ? scope->view->relation : NULL};
    TRY(scope_push(scope, &scope->binder->uses, scope_copy(scope, &use, sizeof use)));
    if (relation->table == NULL) return bind_view(scope, ast, relation);
    const char *name = list_last(written->name);
    Plan *scan = plan_scan(scope->builder, relation->copy != NULL ? relation->copy : relation->table,
                           ast->alias.name != NULL ? ast->alias.name : name);
    return from_scan(scope, scan, name, &ast->alias);
}

static Range *bind_relation(Scope *scope, const AstFrom *ast) {
    Range *range = NULL;
    TRY(cte_mention(scope, ast, &range));
    if (range == NULL) TRY(range = bind_stored(scope, ast));
    if (ast->table.sample == NULL) return range;
    if (range->relation == NULL || range->relation->table == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "TABLESAMPLE clause can only be applied to tables");
    TRY(range->plan->scan.sample = bind_sample(scope, ast->table.sample));
    return range;
}

bool binder_is_hashed_relation(const AstExpr *call) {
    return call->kind == AST_CALL && call->name.count == 2 && string_equal(call->name.items[0], "weir") &&
           string_equal(call->name.items[1], "relation");
}

static Range *bind_function(Scope *scope, const AstFrom *ast) {
    const AstFromFunction *function = ast->function.functions.items[0];
    if (!binder_is_hashed_relation(function->call)) return from_function_bind(scope, ast);
    const AstExpr *hash = function->call->args.count == 1 ? function->call->args.items[0] : NULL;
    if (hash == NULL || hash->kind != AST_STRING || ast->function.rows_from || ast->function.with_ordinality ||
        ast->function.definitions.count > 0)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "weir.relation takes only a hash, as a string constant");
    AstRelation *name = scope_copy(scope, &(AstRelation){.position = ast->position}, sizeof *name);
    TRY(name && scope_push(scope, &name->name, BINDER_HASHED_RELATION) && scope_push(scope, &name->name, hash->text));
    AstFrom table = {AST_FROM_RELATION, ast->position, ast->alias, .table.relation = name};
    if (table.alias.name == NULL) table.alias.name = "relation";
    const AstFrom *kept = scope_copy(scope, &table, sizeof table);
    return kept != NULL ? bind_stored(scope, kept) : NULL;
}

static Range *bind_subquery(Scope *scope, const AstFrom *ast) {
    BoundQuery query;
    TRY(query_bind(scope, ast->subquery, (QueryOptions){0}, &query));
    return range_create(scope, NULL, &ast->alias, query.fields, query.plan);
}

bool from_item_bind(Scope *scope, const AstFrom *ast, FromItem *out) {
    TRY(scope_descend(scope));
    if (ast->kind == AST_FROM_JOIN) return join_bind(scope, ast, out);
    List lateral = scope->ranges;
    if (ast->kind != AST_FROM_FUNCTION && !ast->lateral) scope->ranges = (List){0};
    Range *range = ast->kind == AST_FROM_RELATION   ? bind_relation(scope, ast)
                   : ast->kind == AST_FROM_SUBQUERY ? bind_subquery(scope, ast)
                                                    : bind_function(scope, ast);
    scope->ranges = lateral;
    TRY(range);
    *out = (FromItem){range->plan, range};
    return scope_push(scope, &out->visible, range);
}

Plan *from_bind(Scope *scope, List items) {
    Builder *builder = scope->builder;
    Plan *plan = NULL;
    LIST_EACH (const AstFrom, ast, items) {
        size_t mark = references_mark(scope), earlier = scope->all_ranges.count;
        FromItem item;
        TRY(from_item_bind(scope, ast, &item) && join_check_names(scope, scope->ranges, item.visible));
        TRY(scope_extend(scope, &scope->ranges, item.visible));
        if (plan == NULL) {
            plan = item.plan;
            continue;
        }
        plan = plan_join(builder, JOIN_INNER, plan, item.plan, expr_bool(builder, true));
        TRY(scope_push(scope, &scope->joins, plan));
        plan->join.is_lateral = join_is_lateral(scope, mark, 0, earlier);
    }
    return plan != NULL ? plan : plan_one_row(builder);
}

/* A whole-row reference may have added a column below a join. */
bool from_finish(Scope *scope) {
    bool has_grown = false;
    LIST_EACH (const Range, range, scope->all_ranges) has_grown |= range->own_row != NULL;
    if (!has_grown) return true;
    LIST_EACH (Plan, join, scope->joins) TRY(plan_refresh(scope->builder, join));
    return true;
}
