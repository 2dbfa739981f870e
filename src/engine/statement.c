/* engine/statement.c: a prepared statement. */
#include "engine/statement.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "engine/planning.h"
#include "engine/secret.h"

static bool bind(Statement *statement, Error *error) {
    Binding *binding = binding_create(statement->connection, statement->parameters, error);
    TRY(binding);
    binding->binder.adds_parameters = statement->takes_parameters && statement->binding == NULL;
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
    TRY(planning_parse(statement->connection, &statement->arena, sql, &parsed, error));
    if (parsed.count > 1)
        return error_at(error, ((const AstStatement *)parsed.items[1])->position, SQLSTATE_SYNTAX_ERROR,
                        "cannot insert multiple commands into a prepared statement");
    statement->ast = parsed.count > 0 ? parsed.items[0] : NULL;
    return true;
}

static bool keep_result_types(Statement *statement, Error *error) {
    List outputs = statement->binding->outputs;
    TRY(statement->result_types = arena_array(&statement->arena, outputs.count, sizeof(TypeId), error));
    LIST_EACH (const Output, output, outputs) statement->result_types[output_at] = output->type.id;
    statement->result_count = outputs.count;
    return true;
}

bool statement_check_result_types(const Statement *statement, Error *error) {
    List outputs = statement->binding->outputs;
    bool same = outputs.count == statement->result_count;
    LIST_EACH (const Output, output, outputs) same = same && output->type.id == statement->result_types[output_at];
    return same || statement->ast->kind == STATEMENT_FETCH ||
           error_set(error, SQLSTATE_NOT_SUPPORTED, "cached plan must not change result type");
}

static const char *text_to_show(const AstStatement *ast) {
    if (ast == NULL) return "";
    bool has_password =
        ast->kind == STATEMENT_ATTACH || ast->kind == STATEMENT_CREATE_USER || ast->kind == STATEMENT_ALTER_USER;
    return has_password ? ast_statement_name(ast->kind) : ast->text;
}

static bool keep_shown_text(Statement *statement, Text text, Error *error) {
    /* Twice as much is searched as is kept, so that the cut cannot disguise a password. */
    char *shown =
        arena_string(&statement->arena, text_slice(text, 0, MIN(text.length, 2 * ACTIVITY_QUERY_SIZE)), error);
    TRY(statement->shown = shown);
    secret_mask(shown);
    shown[utf8_valid_length((Text){shown, strnlen(shown, ACTIVITY_QUERY_SIZE - 1)})] = '\0';
    return true;
}

static Statement *prepare(Statement start, Text sql, Error *error) {
    Statement *statement = memory_alloc(1, sizeof *statement, error);
    TRY(statement);
    *statement = start;
    statement->references = 1;
    statement->prepared_at = start.connection->clock.timestamp;
    if (parse(statement, sql, error) && bind(statement, error) && keep_parameter_types(statement, error) &&
        keep_result_types(statement, error) && keep_shown_text(statement, text_of(text_to_show(statement->ast)), error))
        return statement;
    statement_release(statement);
    return NULL;
}

Statement *statement_prepare(Connection *connection, Text sql, ParameterTypes declared, Error *error) {
    return prepare((Statement){.connection = connection, .parameters = declared, .takes_parameters = true}, sql, error);
}

Statement *statement_prepare_plain(Connection *connection, Text sql, Error *error) {
    return prepare((Statement){.connection = connection}, sql, error);
}

static void release_deferred(void *statement) { statement_release(statement); }

bool statement_pin(Statement *statement, Arena *arena, Error *error) {
    return arena_defer(arena, release_deferred, statement_retain(statement), error);
}

Statement *statement_copy(Statement *original, Error *error) {
    Statement *copy = memory_alloc(1, sizeof *copy, error);
    TRY(copy);
    *copy = *original;
    copy->arena = (Arena){0};
    copy->references = 1;
    binding_retain(copy->binding);
    if (statement_pin(original, &copy->arena, error)) return copy;
    statement_release(copy);
    return NULL;
}

static bool keep_literals(Statement *statement, const Value *values, Error *error) {
    ParameterTypes types = statement->literal_types = statement->parameters;
    statement->parameters = (ParameterTypes){0};
    Value *kept = arena_copy(&statement->arena, values, types.count * sizeof *values, error);
    TRY(statement->literals = kept);
    for (size_t i = 0; i < types.count; i++) TRY(value_keep(types.types[i], &statement->arena, &kept[i], error));
    return true;
}

Statement *statement_from_template(Statement *template, Text sql, Text shown, const Value *values, Error *error) {
    Statement *copy = statement_copy(template, error);
    TRY(copy);
    if (keep_literals(copy, values, error) && arena_copy_text(&copy->arena, sql, &copy->sql, error) &&
        keep_shown_text(copy, shown, error))
        return copy;
    statement_release(copy);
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

/* Under other names and settings its literals may have other types, so it goes back to its own text. */
bool statement_refresh(Statement *statement, Error *error) {
    if (binding_is_current(statement->binding)) return true;
    if (statement->literals == NULL) return bind(statement, error);
    TRY(parse(statement, statement->sql, error) && bind(statement, error));
    statement->literals = NULL;
    return true;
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
