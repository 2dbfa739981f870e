/* source/sqlite/functions/bridge.h: what the weir_* functions share.
 *
 * Between them a value travels in a form that is cheap to pass on: a date, time or timestamp as the integer that Weir
 * holds, which SQLite can compare, and a numeric that fits 64 bits as a small blob. All else is as in convert.h. */
#pragma once

#include "dialect/signature.h"
#include "source/sqlite/connection.h"

/* One for each connection. */
typedef struct Bridge {
    SqliteConnection *connection;
    Arena scratch;  /* lasts for one call */
    Map signatures; /* of Signature, by their text */
    Buffer key;     /* reused by each weir_TYPE_key */
    Error error;
} Bridge;

/* The user data of one registered function. */
typedef struct BridgeFunction {
    Bridge *bridge;
    TypeId type; /* for those that exist once for each type */
} BridgeFunction;

static inline TypeId bridge_type(sqlite3_context *call) {
    return ((const BridgeFunction *)sqlite3_user_data(call))->type;
}

typedef void BridgeBody(sqlite3_context *call, int count, sqlite3_value **args);

/* Empties the scratch arena. */
Bridge *bridge_enter(sqlite3_context *call);

/* Fails the statement with the bridge's error. */
void bridge_fail(Bridge *bridge, sqlite3_context *call);

/* The result may point into the scratch arena. */
MUST_CHECK bool bridge_read(Bridge *bridge, TypeId type, sqlite3_value *given, Value *out);
MUST_CHECK bool bridge_return(Bridge *bridge, sqlite3_context *call, TypeId type, const Value *value);

/* An argument that is a name or a signature. Empty for NULL. */
Text bridge_text(sqlite3_value *given);

/* weir_call(signature, argument...) and weir_aggregate(signature, argument...) run one of Weir's functions. */
BridgeBody bridge_call, bridge_aggregate_step;
void bridge_aggregate_finish(sqlite3_context *call);

/* weir_TYPE(value [, table, column [, type with modifier]]) reads a stored value, or fails on one that misfits. */
BridgeBody bridge_read_stored;

/* weir_TYPE_out(value) gives the form that a statement returns. */
BridgeBody bridge_write_out;

/* weir_TYPE_key(value) gives a blob that is equal, and sorts, as the value does. */
BridgeBody bridge_key;

/* weir_below(value, its type, a column's type) and weir_above(...) bound what a column stores for such a value. */
BridgeBody bridge_below, bridge_above;
