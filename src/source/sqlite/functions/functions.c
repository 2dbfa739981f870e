/* source/sqlite/functions/functions.c: registers the weir_* functions that dialects/sqlite.dialect names. */
#include "source/sqlite/functions/functions.h"

#include <stdio.h>

#include "source/sqlite/functions/bridge.h"

/* A file's own views and triggers may not call them: other programs could not read that file, and it is not trusted. */
enum { FUNCTION_FLAGS = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY };

static void free_bridge(void *object) {
    Bridge *bridge = object;
    arena_free(&bridge->scratch);
    buffer_free(&bridge->key);
}

static bool check_registered(int code, Error *error) { return code == SQLITE_OK || error_out_of_memory(error); }

static bool add_scalar(BridgeFunction *data, const char *name, int count, BridgeBody *body, Error *error) {
    sqlite3 *database = data->bridge->connection->database;
    return check_registered(sqlite3_create_function(database, name, count, FUNCTION_FLAGS, data, body, NULL, NULL),
                            error);
}

static bool add_for_type(Bridge *bridge, TypeId type, Error *error) {
    static const struct {
        const char *suffix;
        int count;
        BridgeBody *body;
    } variants[] = {{"", 1, bridge_read_stored},
                    {"", 3, bridge_read_stored},
                    {"", 4, bridge_read_stored},
                    {"_out", 1, bridge_write_out},
                    {"_key", 1, bridge_key}};
    BridgeFunction *data = arena_copy(&bridge->connection->arena, &(BridgeFunction){bridge, type}, sizeof *data, error);
    TRY(data);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        char name[64];
        snprintf(name, sizeof name, "weir_%s%s", type_info(type)->name, variants[i].suffix);
        TRY(add_scalar(data, name, variants[i].count, variants[i].body, error));
    }
    return true;
}

bool sqlite_functions_register(SqliteConnection *connection, Error *error) {
    Bridge *bridge = arena_alloc(&connection->arena, sizeof *bridge, error);
    TRY(bridge && arena_defer(&connection->arena, free_bridge, bridge, error));
    bridge->connection = connection;
    BridgeFunction *data = arena_copy(&connection->arena, &(BridgeFunction){bridge}, sizeof *data, error);
    TRY(data);
    for (TypeId type = TYPE_BOOL; type <= TYPE_JSONB; type++) TRY(add_for_type(bridge, type, error));
    return add_scalar(data, "weir_call", -1, bridge_call, error) &&
           add_scalar(data, "weir_below", 3, bridge_below, error) &&
           add_scalar(data, "weir_above", 3, bridge_above, error) &&
           check_registered(sqlite3_create_function(connection->database, "weir_aggregate", -1, FUNCTION_FLAGS, data,
                                                    NULL, bridge_aggregate_step, bridge_aggregate_finish),
                            error);
}
