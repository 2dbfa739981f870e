/* engine/extension/commands.c: LOAD, UNLOAD, the commands that extensions add, and weir.extensions. */
#include "engine/access.h"
#include "engine/extension/context.h"

bool load_run(Portal *portal, const AstStatement *ast, Error *error) {
    return extensions_load(portal->connection->engine, (LoadRequest){ast->load.name, .is_stored = true}, error);
}

bool unload_run(Portal *portal, const AstStatement *ast, Error *error) {
    return extensions_unload(portal->connection->engine, ast->load.name, ast->load.cascade, error);
}

bool extension_command_run(Portal *portal, const AstStatement *ast, Error *error) {
    const ExtensionCommand *command = ast->extension;
    const Extension *extension = command->parser->extension;
    Connection *connection = portal->connection;
    Binding *binding = binding_create_in(connection, &portal->arena, error);
    TRY(binding);
    if (binding->extensions == NULL || !list_contains(binding->extensions->extensions, extension))
        return error_set(error, SQLSTATE_WRONG_STATE, "extension \"%s\" was unloaded after this statement was prepared",
                         extension->name);
    portal_set_tag(portal, command->tag);
    Context context = context_for_binding(command->parser, STAGE_COMMAND, binding);
    context.statement.command = command->tag;
    command->run(&context.base, command->data, NULL);
    context_end_query(&context);
    TRY(context_finish(&context));
    if (context.entries.count == 0) return true;
    TRY(transaction_check_writable(connection, command->tag, error) &&
        catalog_put_entries(connection->engine->catalog, extension->name, context.entries, error));
    connection->transaction.catalog_changes++;
    return true;
}

static bool put_names(SystemRow *row, const char *column, List names, Error *error) {
    Value *values = arena_array(&row->arena, names.count, sizeof *values, error);
    TRY(values);
    LIST_EACH (const char, name, names) values[name_at] = value_text(text_of(name));
    row_put_array(row, column, values, names.count);
    return true;
}

static bool put_contents(SystemRow *row, const Extension *extension, Error *error) {
    static const char *const kinds[WEIR_HOOK_KINDS] = {"parser", "resolution", "post_hoc",
                                                       "check",  "optimizer",  "strategy"};
    List hooks = {0}, functions = {0};
    for (size_t kind = 0; kind < WEIR_HOOK_KINDS; kind++) {
        LIST_EACH (const Hook, hook, extension->hooks[kind]) {
            const char *name = hook->name + strlen(extension->name) + 1;
            TRY(list_push_made(&row->arena, &hooks, arena_printf(&row->arena, error, "%s:%s", kinds[kind], name),
                               error));
        }
    }
    LIST_EACH (const Function, function, extension->functions)
        TRY(list_push(&row->arena, &functions, function->name, error));
    return put_names(row, "hooks", hooks, error) && put_names(row, "functions", functions, error);
}

bool extensions_report(Connection *connection, SystemRow *row, Error *error) {
    if (connection->extensions == NULL) return true;
    bool sees_paths = access_is_administrator(connection);
    LIST_EACH (const Extension, extension, connection->extensions->extensions) {
        row_put_text(row, "name", extension->name);
        row_put_int(row, "position", (int64_t)extension_at + 1);
        row_put_text(row, "path", sees_paths ? extension->path : NULL);
        row_put_bool(row, "stored", extension->is_stored);
        row_put_bool(row, "loaded", extension->failure == NULL);
        row_put_text(row, "error", sees_paths ? extension->failure : NULL);
        TRY(put_contents(row, extension, error) && row_emit(row));
    }
    return true;
}
