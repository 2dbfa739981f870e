/* api/remote.c: the mode in which statements run in a gateway.
 *
 * Each runs as the protocol's unnamed statement, so the gateway keeps nothing that a finalize would have to free. Rows
 * stream; when another statement needs the connection, the rest of them are set aside. */
#include <stdio.h>

#include "api/gateway.h"
#include "source/memory/spool.h"
#include "sql/parse.h"

enum { BATCH_ROWS = 256, MOST_BATCH_BYTES = 1 << 20 };

typedef struct RemoteRun {
    Arena description; /* the statement's outputs, and the members below up to `values` */
    List text_columns; /* of Column */
    Vector *vectors;
    Value *row;

    Arena values;      /* the batch's */
    bool is_described; /* by a result of this run */
    Arena aside;
    Spool *spool; /* NULL unless rows are set aside */
    SpoolReader *reader;
    bool has_failed; /* which is reported after the rows that came first */
    Error failure;
} RemoteRun;

static TypeId known_type(Oid oid) {
    TypeId type = type_from_oid(oid);
    return type != TYPE_NONE ? type : TYPE_TEXT;
}

static Output output_of(const weir_stmt *stmt, const PGresult *result, int i) {
    const char *not_null = stmt->owner->gateway->not_null;
    return (Output){.name = PQfname(result, i),
                    .type = {known_type(PQftype(result, i)), PQfmod(result, i)},
                    .table_oid = PQftable(result, i),
                    .table_position = PQftablecol(result, i),
                    .not_null = (size_t)i < strlen(not_null) && not_null[i] == '1'};
}

static bool has_same_columns(const weir_stmt *stmt, const PGresult *result) {
    if (stmt->outputs.count != (size_t)PQnfields(result)) return false;
    LIST_EACH (const Output, old, stmt->outputs) {
        Output new = output_of(stmt, result, (int)old_at);
        TRY(string_equal(old->name, new.name) && old->type.id == new.type.id);
        TRY(old->type.modifier == new.type.modifier && old->table_oid == new.table_oid &&
            old->not_null == new.not_null);
    }
    return true;
}

static bool describe_columns(weir_stmt *stmt, const PGresult *result, Error *error) {
    static const Column text_column = {.type = {TYPE_TEXT, -1}};
    if (has_same_columns(stmt, result)) return true;
    RemoteRun *run = stmt->remote;
    Arena *arena = &run->description;
    List outputs = stmt->outputs = run->text_columns = (List){0};
    arena_reset(arena);
    size_t count = (size_t)PQnfields(result);
    TRY(run->vectors = arena_array(arena, count, sizeof *run->vectors, error));
    TRY(run->row = arena_array(arena, count, sizeof *run->row, error));
    for (size_t i = 0; i < count; i++) {
        Output output = output_of(stmt, result, (int)i);
        TRY(output.name = arena_strdup(arena, output.name, error));
        TRY(list_push_made(arena, &outputs, arena_copy(arena, &output, sizeof output, error), error));
        TRY(list_push(arena, &run->text_columns, &text_column, error));
        TRY(vector_init(&run->vectors[i], TYPE_TEXT, BATCH_ROWS, arena, error));
    }
    stmt->outputs = outputs;
    return true;
}

/* ---- Reading results ---- */

static Text cell_of(const PGresult *result, int i) {
    return (Text){PQgetvalue(result, 0, i), (size_t)PQgetlength(result, 0, i)};
}

static bool set_row_aside(weir_stmt *stmt, const PGresult *result, Error *error) {
    RemoteRun *run = stmt->remote;
    for (int i = 0; i < (int)stmt->outputs.count; i++)
        run->row[i] = (Value){.text = cell_of(result, i), .is_null = PQgetisnull(result, 0, i)};
    return spool_add_row(run->spool, run->row, error);
}

static bool take_row(weir_stmt *stmt, const PGresult *result, Error *error) {
    RemoteRun *run = stmt->remote;
    atomic_fetch_add(&stmt->owner->connection->session.rows_received, 1);
    if (run->spool != NULL) return set_row_aside(stmt, result, error);
    size_t row = stmt->batch.row_count;
    for (int i = 0; i < (int)stmt->outputs.count; i++) {
        Text cell = cell_of(result, i);
        run->vectors[i].nulls[row] = cell.length == 0 && PQgetisnull(result, 0, i);
        TRY(arena_copy_text(&run->values, cell, &run->vectors[i].texts[row], error));
    }
    stmt->batch.row_count++;
    return true;
}

static bool take_result(weir_stmt *stmt, PGresult *result, Error *error) {
    ExecStatusType status = PQresultStatus(result);
    if (!stmt->remote->is_described && (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK)) {
        TRY(describe_columns(stmt, result, error));
        stmt->remote->is_described = true;
    }
    if (status == PGRES_SINGLE_TUPLE) return take_row(stmt, result, error);
    (void)snprintf(stmt->tag, sizeof stmt->tag, "%s", PQcmdStatus(result));
    return true;
}

/* Takes one result of the statement that is streaming. */
static void receive(Gateway *gateway) {
    weir_stmt *stmt = gateway->streaming;
    RemoteRun *run = stmt->remote;
    PGresult *result;
    run->has_failed = !gateway_next(gateway, &result, &run->failure);
    if (result != NULL && !take_result(stmt, result, &run->failure)) {
        run->has_failed = true;
        gateway_abandon(gateway);
    }
    if (run->has_failed) gateway->parsed = NULL;
    if (run->has_failed || result == NULL) gateway->streaming = NULL;
    PQclear(result);
}

/* Frees the connection for a new request. */
static bool make_way(Gateway *gateway, const char *sql, Error *error) {
    if (gateway->streaming != NULL) {
        RemoteRun *run = gateway->streaming->remote;
        TRY(run->spool = spool_create(run->text_columns, &run->aside, error));
        while (gateway->streaming != NULL) receive(gateway);
        if (gateway->is_cancelling)
            return error_set(error, SQLSTATE_QUERY_CANCELED, "canceling statement due to user request");
    }
    return gateway_start(gateway, sql, error);
}

/* ---- The mode ---- */

static bool run_plain(weir_conn *conn, Text sql, Error *error) {
    Gateway *gateway = conn->gateway;
    Arena arena = {0};
    const char *string = arena_string(&arena, sql, error);
    gateway->parsed = NULL;
    bool ok =
        string && make_way(gateway, string, error) && gateway_sent(gateway, PQsendQuery(gateway->pg, string), error);
    if (ok) PQsetSingleRowMode(gateway->pg);
    ok = ok && gateway_finish(gateway, error);
    arena_free(&arena);
    return ok;
}

static bool only_reads(const AstStatement *ast) {
    TRY(ast->kind == STATEMENT_QUERY);
    if (ast->query->with == NULL) return true;
    LIST_EACH (const AstCte, cte, ast->query->with->ctes) TRY(cte->write == NULL);
    return true;
}

/* Whether it only reads. Text that cannot be parsed here is taken to write. */
static bool is_query(weir_stmt *stmt) {
    Arena arena = {0};
    List statements = {0};
    Error ignored;
    bool reads = sql_parse(&arena, text_of(stmt->sql), &statements, &ignored) && statements.count == 1 &&
                 only_reads(statements.items[0]);
    arena_free(&arena);
    return reads;
}

static bool describe(weir_stmt *stmt, const PGresult *result, Error *error) {
    ParameterTypes *parameters = &stmt->parameter_types;
    parameters->count = (size_t)PQnparams(result);
    TRY(parameters->types = arena_array(&stmt->arena, parameters->count, sizeof *parameters->types, error));
    for (size_t i = 0; i < parameters->count; i++) parameters->types[i] = known_type(PQparamtype(result, (int)i));
    /* libpq describes a query without columns as it does a command. */
    stmt->returns_rows = PQnfields(result) > 0 || is_query(stmt);
    return describe_columns(stmt, result, error);
}

static bool prepare(weir_stmt *stmt, Error *error) {
    Gateway *gateway = stmt->owner->gateway;
    TRY(stmt->remote = arena_alloc(&stmt->arena, sizeof *stmt->remote, error));
    gateway->parsed = NULL;
    TRY(make_way(gateway, stmt->sql, error));
    TRY(gateway_sent(gateway, PQsendPrepare(gateway->pg, "", stmt->sql, 0, NULL), error) &&
        gateway_finish(gateway, error));
    PGresult *result;
    TRY(gateway_sent(gateway, PQsendDescribePrepared(gateway->pg, ""), error) && gateway_next(gateway, &result, error));
    bool ok = gateway_finish(gateway, error) && describe(stmt, result, error);
    PQclear(result);
    if (ok) gateway->parsed = stmt;
    return ok;
}

static bool send_run(weir_stmt *stmt, Error *error) {
    Gateway *gateway = stmt->owner->gateway;
    int count = (int)stmt->parameter_count;
    arena_reset(&stmt->scratch);
    const char **values = arena_array(&stmt->scratch, stmt->parameter_count, sizeof *values, error);
    Oid *types = arena_array(&stmt->scratch, stmt->parameter_count, sizeof *types, error);
    TRY(values && types);
    for (int i = 0; i < count; i++) {
        Parameter *parameter = &stmt->parameters[i];
        types[i] = weir_parameter_oid(stmt, i + 1);
        if (parameter->kind == PARAMETER_INTEGER)
            TRY(values[i] = arena_printf(&stmt->scratch, error, "%lld", (long long)parameter->integer));
        if (parameter->kind == PARAMETER_TEXT) TRY(values[i] = buffer_string(&parameter->text, error));
    }
    connection_start_request(stmt->owner->connection);
    TRY(make_way(gateway, stmt->sql, error));
    int status = gateway->parsed == stmt
                     ? PQsendQueryPrepared(gateway->pg, "", count, values, NULL, NULL, 0)
                     : PQsendQueryParams(gateway->pg, stmt->sql, count, types, values, NULL, NULL, 0);
    TRY(gateway_sent(gateway, status, error));
    PQsetSingleRowMode(gateway->pg);
    gateway->parsed = gateway->streaming = stmt;
    return true;
}

static bool fetch(weir_stmt *stmt, Error *error) {
    Gateway *gateway = stmt->owner->gateway;
    RemoteRun *run = stmt->remote;
    if (stmt->state == STEP_READY) TRY(send_run(stmt, error));
    arena_reset(&run->values);
    Batch *batch = &stmt->batch;
    /* It waits only for the first row. */
    for (batch->row_count = 0; gateway->streaming == stmt; receive(gateway)) {
        bool is_full = batch->row_count == BATCH_ROWS || run->values.size >= MOST_BATCH_BYTES;
        if (batch->row_count > 0 && (is_full || PQisBusy(gateway->pg))) break;
    }
    *batch = (Batch){run->vectors, stmt->outputs.count, batch_all_rows, batch->row_count};
    if (run->spool != NULL) {
        if (run->reader == NULL) TRY(run->reader = spool_open(run->spool, &run->aside, error));
        TRY(spool_read(run->reader, batch, error));
    }
    if (batch->row_count > 0 || !run->has_failed) return true;
    *error = run->failure;
    return false;
}

/* A cancel would undo a write, or fail a transaction block. */
static void drop_rows(Gateway *gateway, weir_stmt *stmt) {
    bool is_alone = gateway->status == PQTRANS_IDLE;
    gateway->streaming = NULL;
    if (gateway->is_closing && !is_alone) return;
    Error ignored;
    if (is_alone && is_query(stmt))
        gateway_abandon(gateway);
    else if (!gateway_finish(gateway, &ignored))
        gateway->parsed = NULL;
}

static void stop(weir_stmt *stmt, bool is_abandoned) {
    RemoteRun *run = stmt->remote;
    if (run == NULL) return;
    if (stmt->owner->gateway->streaming == stmt) drop_rows(stmt->owner->gateway, stmt);
    arena_free(&run->aside);
    run->spool = NULL;
    run->reader = NULL;
    run->is_described = run->has_failed = false;
}

static void release(weir_stmt *stmt) {
    if (stmt->owner->gateway->parsed == stmt) stmt->owner->gateway->parsed = NULL;
    if (stmt->remote == NULL) return;
    arena_free(&stmt->remote->description);
    arena_free(&stmt->remote->values);
}

const ApiMode api_remote_mode = {run_plain, prepare, fetch, stop, release};
