/* tests/fuzz/statements.h: an engine to run statements on. Its files are in the current folder. */
#pragma once

#include "engine/portal.h"
#include "fuzz/fuzz.h"

/* Who may only read, and so can neither name a file nor reach a server. */
#define GUEST "guest"

static inline bool format_rows(Connection *connection, const Batch *batch, Error *error) {
    Buffer text = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < batch->row_count * batch->column_count; i++) {
        const Vector *column = &batch->columns[i % batch->column_count];
        Value value = vector_get(column, batch->rows[i / batch->column_count]);
        ok = value.is_null || value_format(&connection->environment, column->type, &value, &text, error);
    }
    buffer_free(&text);
    return ok;
}

static inline bool run(Connection *connection, Text sql, Error *error) {
    connection_start_request(connection);
    Statement *statement = statement_prepare_plain(connection, sql, error);
    Portal *portal = statement == NULL ? NULL : portal_open(statement, NULL, error);
    bool ok = portal != NULL;
    for (Batch batch = {.row_count = 1}; ok && batch.row_count > 0;)
        ok = portal_fetch(portal, &batch, error) && format_rows(connection, &batch, error);
    portal_close(portal);
    statement_release(statement);
    return ok;
}

static inline Connection *connect_as(Engine *engine, const char *user) {
    Error error;
    Connection *connection = connection_open(engine, user, &error);
    require(connection != NULL, &error);
    return connection;
}

/* With the source `shop`, which the runner made, and the guest. */
static inline Engine *shared_engine(void) {
    static const char *const setup[] = {"ATTACH 'shop.db' AS shop WITH (read_only true)",
                                        "CREATE USER guest PASSWORD 'x'", "GRANT SELECT ON SOURCE shop TO guest"};
    static Engine *engine;
    Error error;
    if (engine != NULL) return engine;
    require((engine = engine_open(NULL, &error)) != NULL, &error);
    Connection *administrator = connect_as(engine, ENGINE_ADMINISTRATOR);
    for (size_t i = 0; i < COUNT_OF(setup); i++) require(run(administrator, text_of(setup[i]), &error), &error);
    connection_close(administrator);
    return engine;
}
