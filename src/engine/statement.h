/* engine/statement.h: a prepared statement: parsed once, and bound again whenever its names may have changed.
 * Its parameters keep the types that they first got. It runs in a Portal. */
#pragma once

#include "engine/binding.h"

typedef struct Statement {
    Connection *connection;
    Arena arena;
    const AstStatement *ast; /* NULL for text without a statement */
    const char *shown;       /* its text for others to see: short, and without passwords */
    ParameterTypes parameters;
    bool takes_parameters;
    Binding *binding;     /* has the result's columns */
    TypeId *result_types; /* as they were first described */
    size_t result_count;
    size_t references;

    /* While its tree and binding are a template's: the values of that one's parameters, and its own text. */
    ParameterTypes literal_types;
    const Value *literals;
    Text sql;

    int64_t prepared_at; /* a timestamptz */
    bool is_from_sql;    /* PREPARE made it */
    const char *name;    /* NULL unless the connection keeps it */
    struct Statement *next;
} Statement;

/* `sql` holds at most one statement. It may use more parameters than are `declared`. */
MUST_CHECK Statement *statement_prepare(Connection *connection, Text sql, ParameterTypes declared, Error *error);

/* For a statement that comes without values, in which $1 is 42P02. */
MUST_CHECK Statement *statement_prepare_plain(Connection *connection, Text sql, Error *error);

/* A statement that starts with the same binding, and so with its plan. */
MUST_CHECK Statement *statement_copy(Statement *original, Error *error);

/* The same for `sql`, which has no parameters, and is the template with these values. `shown` is the part to show. */
MUST_CHECK Statement *statement_from_template(Statement *template, Text sql, Text shown, const Value *values,
                                              Error *error);

Statement *statement_retain(Statement *statement);
void statement_release(Statement *statement); /* accepts NULL */

/* Retains it for as long as the arena lasts. */
MUST_CHECK bool statement_pin(Statement *statement, Arena *arena, Error *error);

/* Binds it again if it has gone stale. On failure it keeps its old binding. */
MUST_CHECK bool statement_refresh(Statement *statement, Error *error);

/* Fails with 0A000 if its columns no longer have the types that it was prepared with. */
MUST_CHECK bool statement_check_result_types(const Statement *statement, Error *error);

/* Has the connection keep the statement under a name, as PREPARE does. A name in use is 42P05. */
MUST_CHECK bool statement_keep(Statement *statement, const char *name, Error *error);

/* These two fail with 26000. */
MUST_CHECK Statement *statement_find(Connection *connection, const char *name, Error *error);
MUST_CHECK bool statement_forget(Connection *connection, const char *name, Error *error);
void statement_forget_all(Connection *connection);
