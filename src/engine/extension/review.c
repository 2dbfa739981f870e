/* engine/extension/review.c: the hooks of binding: resolution, post-hoc and check rules. */
#include "base/stack.h"
#include "engine/extension/context.h"
#include "engine/names.h"
#include "plan/plan_walk.h"

bool extensions_read_literals(const ExtensionSet *set) {
    return set != NULL &&
           set->hooks[WEIR_PARSER].count + set->hooks[WEIR_POST_HOC].count + set->hooks[WEIR_CHECK].count > 0;
}

static bool note_fired(Binding *binding, const char *name, Error *error) {
    return list_push_unique(&binding->arena, &binding->rules_fired, name, error);
}

/* ---- Resolution ---- */

static bool resolve(Binding *binding, int kind, List name, const char **sql, const char **giver, Error *error) {
    const char **parts = arena_array(&binding->arena, name.count + 1, sizeof *parts, error);
    TRY(parts);
    LIST_EACH (const char, part, name) parts[part_at] = part;
    *sql = *giver = NULL;
    LIST_EACH (const Hook, hook, binding->extensions->hooks[WEIR_RESOLUTION]) {
        Context context = context_for_binding(hook, STAGE_RESOLUTION, binding);
        if (binding->ast != NULL) context.statement.command = ast_statement_name(binding->ast->kind);
        const char *answer = ((WeirResolver *)hook->callback)(&context.base, hook->data, kind, parts);
        TRY(context_finish(&context));
        if (answer == NULL) continue;
        *giver = hook->name;
        return (*sql = arena_strdup(&binding->arena, answer, error)) != NULL && note_fired(binding, hook->name, error);
    }
    return true;
}

static bool resolve_column(void *context, List name, const char **sql, const char **giver) {
    Binding *binding = context;
    return resolve(binding, WEIR_NAME_COLUMN, name, sql, giver, binding->builder.error);
}

/* The query is bound as a view that belongs to whoever wrote its name. */
bool extensions_resolve_table(Binding *binding, const AstRelation *name, const Relation *within, Relation *out,
                              Error *error) {
    if (!error_is(error, SQLSTATE_UNDEFINED_TABLE) && !error_is(error, SQLSTATE_INVALID_SCHEMA_NAME)) return false;
    const char *sql, *giver;
    TRY(resolve(binding, WEIR_NAME_TABLE, name->name, &sql, &giver, error) && sql != NULL);
    const View *outer = within != NULL ? within->view : NULL;
    View view = {.owner = outer != NULL ? outer->owner : binding->connection->user,
                 .search_path = outer != NULL ? outer->search_path : binding->connection->settings.search_path};
    *out = (Relation){.schema = name->name.count > 1 ? name->name.items[name->name.count - 2] : NAMES_OWN_SCHEMA,
                      .name = list_last(name->name),
                      .view_text = sql,
                      .view = arena_copy(&binding->arena, &view, sizeof view, error),
                      .resolutions = (within != NULL ? within->resolutions : 0) + 1};
    if (out->resolutions > BINDER_MAX_RESOLUTIONS)
        return error_set(error, SQLSTATE_TOO_COMPLEX, "resolution rule \"%s\" does not settle", giver);
    return out->view != NULL;
}

/* ---- A stored extension that is missing may have been a policy ---- */

static bool refuse_for_missing(const Extension *missing, Error *error) {
    error_write(error, 0, SQLSTATE_WRONG_STATE, "extension \"%s\", which the catalog lists, could not be loaded",
                missing->name);
    return error_hint(error, "An administrator can LOAD it again, or UNLOAD '%s' to go on without it.", missing->name);
}

/* These change nothing, or else bind or prepare another statement, which is then judged for itself. */
static bool runs_while_missing(const Binding *binding, AstStatementKind kind) {
    static const AstStatementKind kinds[] = {STATEMENT_QUERY,   STATEMENT_EXPLAIN, STATEMENT_DECLARE,
                                             STATEMENT_CLOSE,   STATEMENT_PREPARE, STATEMENT_DEALLOCATE,
                                             STATEMENT_EXECUTE, STATEMENT_DISCARD, STATEMENT_SHOW_SOURCES};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i] == kind) return true;
    }
    return binding->command->flags & COMMAND_READS_NO_SOURCE;
}

static bool reads_only_system_tables(const Binding *binding) {
    LIST_EACH (const RelationUse, use, binding->binder.uses) {
        const Table *table = use->relation.table;
        if (table == NULL || !source_is_system(table->source)) return false;
    }
    return true;
}

/* ---- Walking a typed plan ---- */

typedef struct Walk Walk;

struct Walk {
    RuleCall call;
    const Hook *hook;
    bool (*visit)(Walk *walk, Plan *plan);
    List subqueries; /* of Plan: those visited, as expressions may share one */
};

static bool walk_plan(Walk *walk, Plan *plan);

static const Expr *walk_subquery(Builder *builder, const Expr *expr, void *context) {
    Walk *walk = context;
    if (expr->kind != EXPR_SUBQUERY || list_contains(walk->subqueries, expr->subquery.plan)) return expr;
    return builder_push(builder, &walk->subqueries, expr->subquery.plan) && walk_plan(walk, expr->subquery.plan) ? expr
                                                                                                                 : NULL;
}

static const Expr *walk_expr(Builder *builder, const Expr *expr, void *walk) {
    return expr_rewrite(builder, expr, walk_subquery, walk);
}

static bool walk_plan(Walk *walk, Plan *plan) {
    Builder *builder = &walk->call.binding->builder;
    TRY(stack_check(builder->error));
    LIST_EACH (Plan, input, plan->inputs) TRY(walk_plan(walk, input));
    return plan_map_exprs(builder, plan, walk_expr, walk) && walk->visit(walk, plan);
}

/* The node is changed in place, as an expression that points to it cannot be. So the rule gets a copy to build on. */
static bool rewrite_node(Walk *walk, Plan *plan) {
    Binding *binding = walk->call.binding;
    Plan *copy = arena_copy(&binding->arena, plan, sizeof *plan, binding->builder.error), *replacement;
    TRY(plan_refresh(&binding->builder, copy) &&
        rule_offer(&walk->call, walk->hook, copy, NULL, &binding->rules_fired, &replacement));
    *plan = replacement != NULL ? *replacement : *copy;
    return true;
}

static bool check_node(Walk *walk, Plan *plan) {
    Context context = context_for_binding(walk->hook, STAGE_CHECK, walk->call.binding);
    context.statement = walk->call.statement;
    context.target = walk->call.target;
    ((WeirCheck *)walk->hook->callback)(&context.base, walk->hook->data, (const weir_plan *)plan);
    return context_finish(&context);
}

static bool check_statement(RuleCall call) {
    LIST_EACH (const Hook, hook, call.binding->extensions->hooks[WEIR_CHECK])
        TRY(check_node(&(Walk){call, hook}, NULL));
    return true;
}

static bool review(void *context, Query *query, Query *returning, const AstStatement *write, const Table *target) {
    Binding *binding = context;
    const ExtensionSet *set = binding->extensions;
    if (set->missing != NULL && (write != NULL || !reads_only_system_tables(binding)))
        return refuse_for_missing(set->missing, binding->builder.error);
    RuleCall call = {
        binding, STAGE_POST_HOC, {ast_statement_name(write != NULL ? write->kind : STATEMENT_QUERY)}, target};
    call.statement.has_where = write != NULL && write->kind != STATEMENT_MERGE && write->write.where != NULL;
    if (write != NULL) TRY(check_statement(call));
    for (size_t kind = WEIR_POST_HOC; kind <= WEIR_CHECK; kind++) {
        LIST_EACH (const Hook, hook, set->hooks[kind]) {
            Walk walk = {call, hook, kind == WEIR_POST_HOC ? rewrite_node : check_node};
            TRY(walk_plan(&walk, query->plan));
            if (returning != NULL && returning->plan != NULL) TRY(walk_plan(&walk, returning->plan));
        }
    }
    return true;
}

const BinderHooks extension_binder_hooks = {resolve_column, review};

static bool admit(Binding *binding, const AstStatement *ast, Error *error) {
    /* No rule may keep a user from ending a transaction, or an administrator from removing that rule. */
    if (ast->kind == STATEMENT_LOAD || ast->kind == STATEMENT_UNLOAD ||
        (binding->command->flags & COMMAND_ENDS_FAILURE))
        return true;
    const Extension *missing = binding->extensions->missing;
    if (missing != NULL && !runs_while_missing(binding, ast->kind)) return refuse_for_missing(missing, error);
    if (ast->kind >= STATEMENT_INSERT && ast->kind <= STATEMENT_MERGE) return true; /* until its target is known */
    const char *command = ast->kind == STATEMENT_EXTENSION ? ast->extension->tag : ast_statement_name(ast->kind);
    return check_statement((RuleCall){binding, STAGE_CHECK, {command}});
}

bool extensions_bind(Binding *binding, const AstStatement *ast, Error *error) {
    CommandBind *bind = binding->command->bind;
    if (ast->rewriter != NULL) TRY(note_fired(binding, ast->rewriter, error));
    if (admit(binding, ast, error) && (bind == NULL || bind(binding, ast, error))) return true;
    if (ast->rewriter != NULL) error->position = 0; /* it is in another text */
    return false;
}
