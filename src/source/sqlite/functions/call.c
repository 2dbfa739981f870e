/* source/sqlite/functions/call.c: runs Weir's own scalar functions and aggregates inside a SQLite statement. */
#include "base/memory.h"
#include "source/sqlite/functions/bridge.h"

static const Signature *find_signature(Bridge *bridge, int count, sqlite3_value **args) {
    Text text = count > 0 ? bridge_text(args[0]) : text_of("");
    Signature *signature = map_get(&bridge->signatures, text);
    if (signature == NULL) {
        Arena *arena = &bridge->connection->arena;
        Signature read;
        TRY(signature_read(bridge->connection->base.environment->functions, text, &read, &bridge->error));
        TRY((signature = arena_copy(arena, &read, sizeof read, &bridge->error)) &&
            arena_copy_text(arena, text, &text, &bridge->error));
        TRY(map_put(arena, &bridge->signatures, text, signature, &bridge->error));
    }
    if (signature->arg_count + 1 == (size_t)count) return signature;
    error_write(&bridge->error, 0, SQLSTATE_UNDEFINED_FUNCTION, "function %.*s was given %d arguments", TEXT_ARGS(text),
                count - 1);
    return NULL;
}

static Value *read_arguments(Bridge *bridge, const Signature *signature, sqlite3_value **args) {
    Value *values = arena_array(&bridge->scratch, signature->arg_count + 1, sizeof *values, &bridge->error);
    TRY(values);
    for (size_t i = 0; i < signature->arg_count; i++)
        TRY(bridge_read(bridge, signature->args[i], args[i + 1], &values[i]));
    return values;
}

/* A place in a statement, or one group of an aggregate. */
typedef struct CallSite {
    const Signature *signature;
    Arena arena;
    void *site, *state;
} CallSite;

static Call call_of(Bridge *bridge, CallSite *site) {
    return (Call){.function = site->signature->function,
                  .arg_count = site->signature->arg_count,
                  .result_type = site->signature->result,
                  .environment = bridge->connection->base.environment,
                  .arena = &bridge->scratch,
                  .state_arena = &site->arena,
                  .site_arena = &site->arena,
                  .site = &site->site};
}

static void free_site(void *site) {
    arena_free(&((CallSite *)site)->arena);
    free(site);
}

static bool run_scalar(Bridge *bridge, CallSite *site, sqlite3_context *context, int count, sqlite3_value **args) {
    TRY(site->signature != NULL || (site->signature = find_signature(bridge, count, args)) != NULL);
    const Value *values = read_arguments(bridge, site->signature, args);
    Call call = call_of(bridge, site);
    Value result;
    return values != NULL && function_run_once(&call, site->signature->args, values, &result, &bridge->error) &&
           bridge_return(bridge, context, call.result_type.id, &result);
}

/* SQLite keeps the site for as long as the signature is the same constant, but may free it as soon as it has it. */
void bridge_call(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    CallSite *kept = sqlite3_get_auxdata(call, 0);
    CallSite *site = kept != NULL ? kept : memory_alloc(1, sizeof *site, &bridge->error);
    if (site == NULL || !run_scalar(bridge, site, call, count, args)) bridge_fail(bridge, call);
    if (site != kept) sqlite3_set_auxdata(call, 0, site, free_site);
}

/* A Value is laid out like the first row of a vector. `values` is NULL where only the types matter. */
static Vector *make_vectors(Bridge *bridge, const Signature *signature, Value *values) {
    Vector *vectors = arena_array(&bridge->scratch, signature->arg_count + 1, sizeof *vectors, &bridge->error);
    for (size_t i = 0; vectors != NULL && i < signature->arg_count; i++) {
        vectors[i] = (Vector){.type = signature->args[i], .storage = (uint8_t)type_storage(signature->args[i])};
        if (values == NULL) continue;
        vectors[i].data = &values[i];
        vectors[i].nulls = &values[i].is_null;
    }
    return vectors;
}

static bool start_group(Bridge *bridge, CallSite *group, int count, sqlite3_value **args) {
    const Signature *signature = find_signature(bridge, count, args);
    TRY(signature);
    const Function *function = signature->function;
    if (function->aggregate == NULL || (function->flags & FUNCTION_ORDERED_SET)) {
        return error_set(&bridge->error, SQLSTATE_WRONG_OBJECT_TYPE, "%s is not a plain aggregate", function->name);
    }
    TRY(group->state = arena_alloc(&group->arena, function->aggregate->state_size, &bridge->error));
    group->signature = signature;
    return true;
}

static bool add_row(Bridge *bridge, CallSite *group, int count, sqlite3_value **args) {
    if (group == NULL) return error_out_of_memory(&bridge->error);
    TRY(group->signature != NULL || start_group(bridge, group, count, args));
    Value *values = read_arguments(bridge, group->signature, args);
    TRY(values);
    Call call = call_of(bridge, group);
    for (size_t i = 0; i < call.arg_count; i++) {
        if (values[i].is_null && function_is_strict(call.function)) return true;
    }
    TRY(call.args = make_vectors(bridge, group->signature, values));
    call.rows = batch_all_rows;
    call.row_count = 1;
    return call.function->aggregate->update(&call, &group->state, &bridge->error);
}

void bridge_aggregate_step(sqlite3_context *call, int count, sqlite3_value **args) {
    Bridge *bridge = bridge_enter(call);
    if (!add_row(bridge, sqlite3_aggregate_context(call, sizeof(CallSite)), count, args)) bridge_fail(bridge, call);
}

static bool finish_group(Bridge *bridge, CallSite *group, sqlite3_context *context) {
    Call call = call_of(bridge, group);
    Value result = {0};
    TRY(call.args = make_vectors(bridge, group->signature, NULL));
    return call.function->aggregate->finish(&call, group->state, &result, &bridge->error) &&
           bridge_return(bridge, context, call.result_type.id, &result);
}

/* A group without rows never saw its signature, so it gives NULL. SQLite also calls this to abandon a statement, when
 * the connection may have no environment. */
void bridge_aggregate_finish(sqlite3_context *call) {
    Bridge *bridge = bridge_enter(call);
    CallSite *group = sqlite3_aggregate_context(call, 0);
    if (group == NULL) return;
    bool is_running = group->signature != NULL && bridge->connection->base.environment != NULL;
    if (is_running && !finish_group(bridge, group, call)) bridge_fail(bridge, call);
    arena_free(&group->arena);
}
