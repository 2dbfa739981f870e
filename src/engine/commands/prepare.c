/* engine/commands/prepare.c: PREPARE, EXECUTE, DEALLOCATE, and the statements that reset a connection. */
#include "engine/commands/command.h"
#include "engine/cursor.h"
#include "source/memory/store.h"

bool prepare_run(Portal *portal, const AstStatement *ast, Error *error) {
    const AstPrepare *prepare = &ast->prepare;
    ParameterTypes declared = {.count = prepare->types.count};
    TRY(declared.types = arena_array(&portal->arena, declared.count, sizeof *declared.types, error));
    Binder *binder = command_binder(portal, error);
    TRY(binder);
    LIST_EACH (const AstType, name, prepare->types) {
        Type type;
        TRY(binder_resolve_type(binder, name, &type));
        declared.types[name_at] = type.id;
    }
    Statement *statement = statement_prepare(portal->connection, text_of(prepare->statement->text), declared, error);
    if (statement == NULL && error->position > 0) error->position += prepare->statement->position - 1;
    if (statement != NULL) statement->is_from_sql = true;
    bool kept = statement != NULL && statement_keep(statement, prepare->name, error);
    statement_release(statement);
    return kept;
}

static bool bind_arguments(Binding *binding, const AstExecute *execute, ParameterTypes parameters, Error *error) {
    /* As in PostgreSQL, a statement without parameters ignores any arguments. */
    if (parameters.count == 0) return true;
    if (execute->args.count != parameters.count) {
        error_write(error, 0, SQLSTATE_SYNTAX_ERROR, "wrong number of parameters for prepared statement \"%s\"",
                    execute->name);
        return error_detail(error, "Expected %zu parameters but got %zu.", parameters.count, execute->args.count);
    }
    LIST_EACH (const AstExpr, argument, execute->args) {
        Type type = type_of(parameters.types[argument_at]);
        TRY(builder_push(&binding->builder, &binding->arguments,
                         binder_bind_value(&binding->binder, argument, type, "EXECUTE parameters")));
    }
    return true;
}

/* The prepared statement takes the place of EXECUTE in the binding, but the parameters that a door sees stay its own.
 */
bool execute_bind(Binding *binding, const AstStatement *ast, Error *error) {
    Statement *prepared = statement_find(binding->connection, ast->execute.name, error);
    TRY(prepared && statement_pin(prepared, &binding->arena, error));
    TRY(bind_arguments(binding, &ast->execute, prepared->parameters, error));

    Binder *binder = &binding->binder;
    ParameterTypes own = {binder->parameter_types, binder->parameter_count};
    binder->parameter_types = prepared->parameters.types;
    binder->parameter_count = prepared->parameters.count;
    bool bound = binding_bind(binding, prepared->ast, error);
    binder->parameter_types = own.types;
    binder->parameter_count = own.count;
    if (!bound) error->position = 0; /* it is in another text */
    return bound;
}

bool deallocate_run(Portal *portal, const AstStatement *ast, Error *error) {
    if (ast->name != NULL) return statement_forget(portal->connection, ast->name, error);
    portal_set_tag(portal, "DEALLOCATE ALL");
    statement_forget_all(portal->connection);
    return true;
}

bool discard_run(Portal *portal, const AstStatement *ast, Error *error) {
    static const char *const tags[] = {[AST_DISCARD_ALL] = "DISCARD ALL",
                                       [AST_DISCARD_PLANS] = "DISCARD PLANS",
                                       [AST_DISCARD_SEQUENCES] = "DISCARD SEQUENCES",
                                       [AST_DISCARD_TEMP] = "DISCARD TEMP"};
    portal_set_tag(portal, tags[ast->discard]);
    portal->connection->version++;
    if (ast->discard == AST_DISCARD_TEMP) return memory_store_drop_all(portal->connection->temporary, error);
    if (ast->discard != AST_DISCARD_ALL) return true;
    if (transaction_is_block(portal->connection))
        return error_set(error, SQLSTATE_ACTIVE_TRANSACTION, "DISCARD ALL cannot run inside a transaction block");
    cursors_close_after(portal->connection, 0);
    statement_forget_all(portal->connection);
    return memory_store_drop_all(portal->connection->temporary, error) && settings_reset_all(portal->connection, error);
}

/* Weir has no LISTEN, so there is never anything to stop. Connection pools send this all the same. */
bool unlisten_run(Portal *portal, const AstStatement *ast, Error *error) { return true; }
