/* engine/connection_functions.c: the SQL functions that read or change the connection that calls them. */
#include "engine/connection_functions.h"

#include <math.h>
#include <time.h>

#include "engine/connection.h"
#include "source/memory/store.h"
#include "system/functions/functions.h"
#include "types/container/array.h"

static Connection *caller(const Call *call) { return call->environment->connection; }

static bool current_setting(const Call *call, const Value *args, Value *result, Error *error) {
    const char *name = arena_string(call->arena, args[0].text, error);
    bool may_be_missing = call->arg_count > 1 && args[1].integer;
    TRY(name != NULL && (may_be_missing || settings_require(caller(call), name, error)));
    return give_string(call, settings_get(caller(call), name), result, error);
}

static bool set_config(const Call *call, const Value *args, Value *result, Error *error) {
    if (args[0].is_null) return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "SET requires parameter name");
    const char *name = arena_string(call->arena, args[0].text, error), *value = NULL;
    TRY(name);
    if (!args[1].is_null) TRY(value = arena_string(call->arena, args[1].text, error));
    TRY(settings_set(caller(call), name, value, !args[2].is_null && args[2].integer, error));
    return give_string(call, settings_get(caller(call), name), result, error);
}

static bool version(const Call *call, const Value *args, Value *result, Error *error) {
    const char *text =
        arena_printf(call->arena, error, "PostgreSQL " ENGINE_POSTGRES_VERSION " (Weir %s)", engine_version());
    TRY(text);
    result->text = text_of(text);
    return true;
}

static bool current_user(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = text_of(caller(call)->user);
    return true;
}

static bool current_database(const Call *call, const Value *args, Value *result, Error *error) {
    result->text = text_of(ENGINE_DATABASE);
    return true;
}

static bool backend_pid(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = caller(call)->id;
    return true;
}

static bool signal_connection(const Call *call, const Value *args, Value *result, Error *error) {
    bool found = false;
    TRY(activity_signal(caller(call), (int32_t)args[0].integer, call->function->variant, &found, error));
    if (!found)
        connection_notice(caller(call), SEVERITY_WARNING, SQLSTATE_WARNING, "there is no connection %d",
                          (int)args[0].integer);
    result->integer = found;
    return cancel_check(call->environment->cancel, error);
}

static bool add_schema(const Call *call, ArrayBuilder *schemas, const char *name, Error *error) {
    for (size_t i = 0; i < schemas->count; i++)
        if (text_is(schemas->elements[i].text, name)) return true;
    Value value = {0};
    return give_string(call, name, &value, error) && array_builder_add(schemas, value, call->arena, error);
}

/* Adds the schemas of the search path that exist. No source is asked whether it has a schema. */
static bool add_searched_schemas(const Call *call, ArrayBuilder *schemas, Error *error) {
    CatalogLookup lookup = connection_lookup(caller(call), call->arena);
    if (lookup.search_path == NULL) {
        List sources = {0};
        TRY(add_schema(call, schemas, CATALOG_OWN_SCHEMA, error) && catalog_list_sources(&lookup, &sources, error));
        LIST_EACH (const Source, source, sources) TRY(add_schema(call, schemas, source->name, error));
        return true;
    }
    LIST_EACH (const char, schema, *lookup.search_path) {
        Source *source = NULL;
        const char *source_name = arena_string(call->arena, (Text){schema, strcspn(schema, ".")}, error);
        TRY(source_name != NULL && catalog_find_source(&lookup, source_name, &source, error));
        if (source != NULL || string_equal(schema, CATALOG_OWN_SCHEMA) || string_equal(schema, "pg_catalog"))
            TRY(add_schema(call, schemas, schema, error));
    }
    return true;
}

static bool current_schema(const Call *call, const Value *args, Value *result, Error *error) {
    ArrayBuilder schemas = {0};
    TRY(add_searched_schemas(call, &schemas, error));
    *result = schemas.count > 0 ? schemas.elements[0] : value_null();
    return true;
}

static bool names_system_schema(const List *search_path) {
    if (search_path == NULL) return false;
    LIST_EACH (const char, schema, *search_path) {
        if (string_equal(schema, "pg_catalog")) return true;
    }
    return false;
}

static bool current_schemas(const Call *call, const Value *args, Value *result, Error *error) {
    ArrayBuilder schemas = {0};
    if (args[0].integer && caller(call)->temporary != NULL) TRY(add_schema(call, &schemas, MEMORY_SCHEMA, error));
    if (args[0].integer && !names_system_schema(caller(call)->settings.search_path))
        TRY(add_schema(call, &schemas, "pg_catalog", error));
    TRY(add_searched_schemas(call, &schemas, error));
    return array_make(TYPE_NAME, NULL, schemas.elements, schemas.count, call->arena, result, error);
}

static bool sleep_seconds(const Call *call, const Value *args, Value *result, Error *error) {
    double end = (double)clock_monotonic() + args[0].real * 1e6;
    result->text = text_of("");
    for (;;) {
        TRY(cancel_check(call->environment->cancel, error));
        double micros_left = end - (double)clock_monotonic();
        if (!(micros_left > 0)) return true;
        struct timespec pause = {.tv_nsec = (long)(fmin(micros_left, CANCEL_POLL_MILLISECONDS * 1e3) * 1e3)};
        nanosleep(&pause, NULL);
    }
}

static bool sleep_interval(const Call *call, const Value *args, Value *result, Error *error) {
    Interval span = args[0].interval;
    Value seconds = value_float((double)span.micros / 1e6 + (span.days + span.months * 30.0) * 86400);
    return sleep_seconds(call, &seconds, result, error);
}

const Function connection_functions[] = {
    {"current_setting", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_STABLE, .row = current_setting},
    {"current_setting", {TYPE_TEXT, TYPE_BOOL}, TYPE_TEXT, FUNCTION_STABLE, .row = current_setting},
    {"set_config",
     {TYPE_TEXT, TYPE_TEXT, TYPE_BOOL},
     TYPE_TEXT,
     FUNCTION_VOLATILE | FUNCTION_TAKES_NULLS,
     .row = set_config},
    {"version", {TYPE_NONE}, TYPE_TEXT, FUNCTION_STABLE, .row = version},
    {"current_user", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = current_user},
    {"session_user", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = current_user},
    {"current_database", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = current_database},
    {"current_schema", {TYPE_NONE}, TYPE_NAME, FUNCTION_STABLE, .row = current_schema},
    {"current_schemas", {TYPE_BOOL}, ARRAY_OF(TYPE_NAME), FUNCTION_STABLE, .row = current_schemas},
    {"pg_backend_pid", {TYPE_NONE}, TYPE_INT4, FUNCTION_STABLE, .row = backend_pid},
    {"pg_cancel_backend", {TYPE_INT4}, TYPE_BOOL, FUNCTION_VOLATILE, .row = signal_connection},
    {"pg_terminate_backend", {TYPE_INT4}, TYPE_BOOL, FUNCTION_VOLATILE, .row = signal_connection, .variant = true},
    {"pg_sleep", {TYPE_FLOAT8}, TYPE_VOID, FUNCTION_VOLATILE, .row = sleep_seconds},
    {"pg_sleep_for", {TYPE_INTERVAL}, TYPE_VOID, FUNCTION_VOLATILE, .row = sleep_interval},
    {0},
};
