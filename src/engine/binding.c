/* engine/binding.c: what a statement means under one state of the catalog and the settings. */
#include "engine/binding.h"

#include "base/memory.h"
#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/extension/extension.h"
#include "engine/names.h"
#include "engine/offload/offload.h"
#include "engine/planning.h"
#include "optimizer/optimizer.h"
#include "optimizer/properties.h"
#include "source/memory/feed.h"
#include "source/memory/store.h"

/* A user's own expressions must not meet the rows that a view hides, or an error could show them. Neither the optimizer
 * nor a source moves anything that can fail below an OFFSET. */
static const char *text_of_view(Binding *binding, const View *view, Error *error) {
    if (access_is_administrator(binding->connection)) return view->query_text;
    return arena_printf(&binding->arena, error, "SELECT * FROM (%s) AS visible OFFSET 0", view->query_text);
}

static bool find_relation(void *context, const AstRelation *name, const Relation *within, Relation *out, Error *error) {
    Binding *binding = context;
    CatalogLookup lookup = connection_lookup(binding->connection, &binding->arena);
    if (within != NULL) lookup.search_path = ((const View *)within->view)->search_path;
    CatalogRelation found = {0};
    MemoryStore *temporary = binding->connection->temporary;
    const Table *copy = NULL;
    /* A view means the same to every connection. */
    if (within == NULL) TRY(names_find_private(binding->connection, name->name, &binding->arena, &found.table, error));
    if (found.table == NULL && !catalog_resolve(&lookup, names_for_catalog(name), &found, error))
        return binding->extensions != NULL && extensions_resolve_table(binding, name, within, out, error);
    if (found.table != NULL) TRY(memory_store_find_copy(temporary, found.table, &binding->arena, &copy, error));
    const View *view = found.view;
    *out = view == NULL ? (Relation){.table = found.table, .copy = copy}
                        : (Relation){.schema = NAMES_OWN_SCHEMA,
                                     .name = view->name,
                                     .oid = view->oid,
                                     .view_text = text_of_view(binding, view, error),
                                     .view_columns = view->column_names,
                                     .view = view};
    return view == NULL || out->view_text != NULL;
}

Binding *binding_create(Connection *connection, ParameterTypes parameters, Error *error) {
    uint64_t version = connection_catalog_version(connection);
    TRY(extensions_refresh(connection, version, error));
    Binding *binding = memory_alloc(1, sizeof *binding, error);
    TRY(binding);
    binding->connection = connection;
    binding->references = 1;
    planning_limit_arena(connection, &binding->arena);
    binding->extensions = connection->extensions;
    binding->catalog_version = version;
    binding->connection_version = connection->version;
    binding->temporary_version = memory_store_version(connection->temporary);
    binding->builder =
        (Builder){.arena = &binding->arena, .functions = connection->environment.functions, .error = error};
    binding->binder = (Binder){.builder = &binding->builder,
                               .environment = &connection->environment,
                               .find_relation = find_relation,
                               .finder_context = binding,
                               .hooks = binding->extensions != NULL ? &extension_binder_hooks : NULL,
                               .parameter_types = parameters.types,
                               .parameter_count = parameters.count};
    return binding;
}

Binding *binding_retain(Binding *binding) {
    binding->references++;
    return binding;
}

void binding_release(Binding *binding) {
    if (binding == NULL || --binding->references > 0) return;
    arena_free(&binding->arena);
    free(binding);
}

bool binding_bind(Binding *binding, const AstStatement *ast, Error *error) {
    const Command *command = command_find(ast, error);
    TRY(command && command_check_transaction(command, binding->connection, error));
    binding->command = command;
    binding->ast = ast;
    PlanningTimer timer = planning_start_timer(binding->connection);
    bool ok = binding->extensions != NULL ? extensions_bind(binding, ast, error)
                                          : command->bind == NULL || command->bind(binding, ast, error);
    return planning_stop_timer(binding->connection, timer, ok, error);
}

bool binding_bind_query(Binding *binding, const AstQuery *ast) {
    TRY(binder_bind_query(&binding->binder, ast, &binding->query));
    binding->returns_rows = true;
    binding->outputs = binding->query.outputs;
    LIST_EACH (Output, output, binding->outputs) {
        Expr value = {.kind = EXPR_COLUMN, .type = output->type, .column = output->column};
        output->not_null = plan_proves_not_null(binding->query.plan, &value);
    }
    return true;
}

static void release_deferred(void *binding) { binding_release(binding); }

Binding *binding_create_in(Connection *connection, Arena *arena, Error *error) {
    Binding *binding = binding_create(connection, (ParameterTypes){0}, error);
    return binding != NULL && arena_defer(arena, release_deferred, binding, error) ? binding : NULL;
}

Binder *binding_scratch(Connection *connection, Arena *arena, Error *error) {
    Binding *binding = binding_create_in(connection, arena, error);
    TRY(binding);
    binding->binder.runs_nothing = true;
    return &binding->binder;
}

bool binding_keep_inner(Binding *binding, Binding *inner, Error *error) {
    TRY(arena_defer(&binding->arena, release_deferred, inner, error));
    binding->inner = inner;
    return true;
}

/* The connection's own versions cover its temporary tables and its client-side relations. */
static bool table_is_current(const Table *table) {
    if (table != NULL && source_is_feed(table->source)) return true;
    return table == NULL || source_is_memory(table->source) || catalog_table_is_current(table);
}

bool binding_is_current(const Binding *binding) {
    Connection *connection = binding->connection;
    if (binding->is_single_use || (binding->inner != NULL && !binding_is_current(binding->inner)) ||
        binding->connection_version != connection->version ||
        binding->temporary_version != memory_store_version(connection->temporary) ||
        binding->catalog_version != connection_catalog_version(connection))
        return false;
    LIST_EACH (const RelationUse, use, binding->binder.uses) {
        if (!table_is_current(use->relation.table)) return false;
    }
    return table_is_current(binding->target);
}

bool binding_optimize_query(Binding *binding, Query *query, List *fired) {
    Optimizer optimizer = {.builder = &binding->builder,
                           .environment = &binding->connection->environment,
                           .pushdown = !binding->connection->settings.without_pushdown};
    TRY(list_copy(&binding->arena, *fired, &optimizer.fired, binding->builder.error) &&
        planning_optimize(binding, NULL, &optimizer, query));
    *fired = optimizer.fired;
    return true;
}

bool binding_optimize(Binding *binding, Error *error) {
    if (binding->is_optimized) return true;
    int64_t started = clock_monotonic();
    binding->builder.error = error;
    binding->is_optimized =
        offload_prepare(binding, error) && binding_optimize_query(binding, &binding->query, &binding->rules_fired);
    binding->is_single_use |= !binding->is_optimized;
    binding->planning_micros = clock_monotonic() - started;
    return binding->is_optimized;
}

bool binding_set_outputs(Binding *binding, TypeId type, const char *const *names, Error *error) {
    binding->returns_rows = true;
    binding->outputs = (List){0};
    for (; *names != NULL; names++) {
        Output output = {.name = *names, .type = type_of(type)};
        TRY(list_push_made(&binding->arena, &binding->outputs,
                           arena_copy(&binding->arena, &output, sizeof output, error), error));
    }
    return true;
}
