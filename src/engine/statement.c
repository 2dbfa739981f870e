/* engine/statement.c: a prepared statement. */
#include "engine/statement.h"

#include "base/memory.h"
#include "sql/parse.h"

static bool bind(Statement *statement, Error *error) {
    Binding *binding = binding_create(statement->connection, statement->parameters, error);
    TRY(binding);
    binding->binder.adds_parameters = statement->binding == NULL;
    if (statement->ast != NULL && !binding_bind(binding, statement->ast, error)) {
        binding_release(binding);
        return false;
    }
    binding_release(statement->binding);
    statement->binding = binding;
    return true;
}

static bool keep_parameter_types(Statement *statement, Error *error) {
    const Binder *binder = &statement->binding->binder;
    TypeId *types = arena_array(&statement->arena, binder->parameter_count, sizeof *types, error);
    TRY(types);
    for (size_t i = 0; i < binder->parameter_count; i++) {
        types[i] = binder->parameter_types[i];
        if (types[i] == TYPE_NONE || types[i] == TYPE_UNKNOWN)
            return error_set(error, SQLSTATE_INDETERMINATE_DATATYPE, "could not determine data type of parameter $%zu",
                             i + 1);
    }
    statement->parameters = (ParameterTypes){types, binder->parameter_count};
    return true;
}

static bool parse(Statement *statement, Text sql, Error *error) {
    List parsed = {0};
    TRY(sql_parse(&statement->arena, sql, &parsed, error));
    if (parsed.count > 1)
        return error_at(error, ((const AstStatement *)parsed.items[1])->position, SQLSTATE_SYNTAX_ERROR,
                        "cannot insert multiple commands into a prepared statement");
    statement->ast = parsed.count > 0 ? parsed.items[0] : NULL;
    return true;
}

Statement *statement_prepare(Connection *connection, Text sql, ParameterTypes declared, Error *error) {
    Statement *statement = memory_alloc(1, sizeof *statement, error);
    TRY(statement);
    *statement = (Statement){.connection = connection, .parameters = declared, .references = 1};
    if (parse(statement, sql, error) && bind(statement, error) && keep_parameter_types(statement, error))
        return statement;
    statement_release(statement);
    return NULL;
}

Statement *statement_retain(Statement *statement) {
    statement->references++;
    return statement;
}

void statement_release(Statement *statement) {
    if (statement == NULL || --statement->references > 0) return;
    binding_release(statement->binding);
    arena_free(&statement->arena);
    free(statement);
}

bool statement_refresh(Statement *statement, Error *error) {
    return binding_is_current(statement->binding) || bind(statement, error);
}

/* The link that points to the statement of this name, or the chain's end. */
static Statement **find_link(Connection *connection, const char *name) {
    Statement **link = &connection->prepared;
    while (*link != NULL && !string_equal((*link)->name, name)) link = &(*link)->next;
    return link;
}

bool statement_keep(Statement *statement, const char *name, Error *error) {
    Statement **link = find_link(statement->connection, name);
    if (*link != NULL)
        return error_set(error, SQLSTATE_DUPLICATE_STATEMENT, "prepared statement \"%s\" already exists", name);
    TRY(statement->name = arena_strdup(&statement->arena, name, error));
    *link = statement_retain(statement);
    return true;
}

Statement *statement_find(Connection *connection, const char *name, Error *error) {
    Statement *statement = *find_link(connection, name);
    TRY(statement != NULL ||
        error_set(error, SQLSTATE_INVALID_STATEMENT_NAME, "prepared statement \"%s\" does not exist", name));
    return statement;
}

static void unlink_statement(Statement **link) {
    Statement *statement = *link;
    *link = statement->next;
    statement->name = NULL;
    statement->next = NULL;
    statement->connection->version++;
    statement_release(statement);
}

bool statement_forget(Connection *connection, const char *name, Error *error) {
    TRY(statement_find(connection, name, error));
    unlink_statement(find_link(connection, name));
    return true;
}

void statement_forget_all(Connection *connection) {
    while (connection->prepared != NULL) unlink_statement(&connection->prepared);
}
