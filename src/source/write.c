/* source/write.c: begins and ends a write, and runs its statements. */
#include "base/memory.h"
#include "source/chunk.h"
#include "source/joined.h"
#include "source/scope.h"
#include "source/transaction.h"
#include "source/write_state.h"

static bool check_writable(const SourceSession *session, const Source *source, Error *error) {
    if (source->settings.read_only) {
        return error_set(error, SQLSTATE_READ_ONLY_TRANSACTION, "source \"%s\" is read-only", source->name);
    }
    if (session->transaction.is_open && session->transaction.mode.read_only) {
        return error_set(error, SQLSTATE_READ_ONLY_TRANSACTION,
                         "cannot write to source \"%s\" in a read-only transaction", source->name);
    }
    const SourceLease *writer = transaction_writer(session);
    if (writer == NULL || writer->source == source) return true;
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED,
                "cannot write to source \"%s\": this transaction has written to source \"%s\"", source->name,
                writer->source->name);
    return error_hint(error, "A transaction can write to only one source. Commit first.");
}

static bool cannot_write(const Source *source, Error *error) {
    return error_set(error, SQLSTATE_NOT_SUPPORTED,
                     "cannot write to source \"%s\": that is not supported for %s sources", source->name,
                     source_kind(source));
}

bool source_is_files(const Source *source) { return source->ops->stager != NULL; }

static bool enter(SourceWrite *write, Source *source, const Plan *input, Error *error) {
    TRY(write->scope = scope_open_with(write->session, input, source, error));
    SourceLease *lease = write->lease = lease_acquire(write->session, source, error);
    TRY(lease && lease_join(lease, true, error));
    if (source_is_files(source)) TRY(source->ops->stager->start(lease->connection, error));
    if (!lease->has_written) lease->first_write_depth = write->session->transaction.savepoints;
    lease->has_written = lease->connection->is_writing = true;
    return transaction_send_savepoints(lease, error);
}

SourceWrite *source_write_begin(SourceSession *session, Source *source, const Plan *input, Error *error) {
    TRY(check_writable(session, source, error));
    TRY(source->ops->write != NULL || source_is_files(source) || cannot_write(source, error));
    SourceWrite *write = memory_alloc(1, sizeof *write, error);
    TRY(write);
    write->session = session;
    write->owns_transaction = !session->transaction.is_open;
    if (write->owns_transaction) source_transaction_begin(session, (SourceTransactionMode){.is_implicit = true});
    if (enter(write, source, input, error)) return write;
    source_write_abort(write);
    return NULL;
}

static void write_free(SourceWrite *write) {
    if (write->lease != NULL) {
        if (write->lease->connection != NULL) write->lease->connection->is_writing = false;
        lease_release(write->lease);
    }
    source_scope_close(write->scope);
    free(write);
}

void source_write_abort(SourceWrite *write) {
    if (write == NULL) return;
    write_abandon_load(write);
    if (write->lease != NULL && source_is_files(write->lease->source))
        write->lease->source->ops->stager->abandon(write->lease->connection);
    write->session->transaction.has_failed_write = true;
    if (write->owns_transaction) source_transaction_rollback(write->session);
    write_free(write);
}

bool source_write_finish(SourceWrite *write, Error *error) {
    const StageOps *stager = write->lease->source->ops->stager;
    bool is_whole = stager != NULL ? stager->finish(write->lease->connection, error) : write_end_load(write, error);
    if (!is_whole || !cancel_check(write->session->environment->cancel, error)) {
        source_write_abort(write);
        return false;
    }
    bool finished = !write->owns_transaction || source_transaction_commit(write->session, error);
    write_free(write);
    return finished;
}

SourceConnection *write_connection(SourceWrite *write, Error *error) {
    TRY(write_end_load(write, error) && cancel_check(write->session->environment->cancel, error));
    return lease_connection_alone(write->lease, error);
}

bool write_send(SourceWrite *write, WriteRequest *request, Error *error) {
    SourceConnection *connection = write_connection(write, error);
    TRY(connection);
    if (connection->source->ops->write(connection, request, error)) return true;
    lease_note_failure(write->lease, error);
    return false;
}

/* A request whose rows go to a statement's callback. */
typedef struct Delivery {
    WriteRequest request;
    const WriteStatement *statement;
    SourceSession *session;
} Delivery;

static bool deliver(WriteRequest *request, Error *error) {
    const Delivery *delivery = (Delivery *)request;
    RowSink *sink = &request->sink;
    Batch batch = {sink->columns, sink->column_count, batch_all_rows, sink->row_count};
    if (batch.row_count == 0) return true;
    atomic_fetch_add_explicit(&delivery->session->rows_received, batch.row_count, memory_order_relaxed);
    TRY(delivery->statement->receive(delivery->statement->context, &batch, error));
    sink->row_count = 0;
    arena_reset(sink->arena);
    return true;
}

static bool run_statement(SourceWrite *write, const WriteStatement *statement, WriteRequest request, uint64_t *count,
                          Error *error) {
    request.sql = statement->sql;
    request.types = statement->parameter_types;
    request.parameter_count = statement->parameter_count;
    request.columns = statement->columns;
    request.flush = deliver;
    Chunk *chunk = NULL;
    if (request.columns.count > 0) {
        TRY(chunk = chunk_make(request.columns, BATCH_CAPACITY, error));
        request.sink = (RowSink){chunk->columns, request.columns.count, chunk->capacity, &chunk->values};
    }
    Delivery delivery = {request, statement, write->session};
    bool done = write_send(write, &delivery.request, error) && deliver(&delivery.request, error);
    *count += delivery.request.count;
    chunk_free(chunk);
    return done;
}

bool source_write_run(SourceWrite *write, const WriteStatement *statement, const Value *parameters, uint64_t *count,
                      Error *error) {
    static const Value none;
    return run_statement(write, statement,
                         (WriteRequest){.values = parameters != NULL ? parameters : &none, .run_count = 1}, count,
                         error);
}

Value *write_list_values(const Batch *rows, Error *error) {
    Value *values = memory_alloc(rows->row_count * rows->column_count, sizeof *values, error);
    TRY(values);
    for (size_t row = 0; row < rows->row_count; row++) {
        for (size_t i = 0; i < rows->column_count; i++)
            values[row * rows->column_count + i] = vector_get(&rows->columns[i], rows->rows[row]);
    }
    return values;
}

bool source_write_each(SourceWrite *write, const WriteStatement *statement, const Batch *rows, uint64_t *count,
                       Error *error) {
    if (rows->row_count == 0) return true;
    Batch parameters = {rows->columns, statement->parameter_count, rows->rows, rows->row_count};
    Value *values = write_list_values(&parameters, error);
    WriteRequest request = {.values = values, .run_count = rows->row_count, .stores_values = true};
    bool done = values != NULL && run_statement(write, statement, request, count, error);
    free(values);
    return done;
}

static bool execute(SourceLease *lease, const char *sql, Error *error) {
    SourceConnection *connection = lease_connection_alone(lease, error);
    if (connection != NULL && lease->source->ops->execute(connection, sql, error)) return true;
    lease_note_failure(lease, error);
    return false;
}

static bool ddl_is_transactional(const Source *source) {
    return dialect_has(source->dialect, FEATURE_TRANSACTIONAL_DDL);
}

bool source_write_define(SourceWrite *write, const char *sql, Error *error) {
    const Source *source = write->lease->source;
    if (!ddl_is_transactional(source) && !write->session->transaction.mode.is_implicit) {
        error_write(error, 0, SQLSTATE_ACTIVE_TRANSACTION, "DDL on source \"%s\" cannot run inside a transaction block",
                    source->name);
        return error_detail(error, "That database commits the transaction when it runs DDL.");
    }
    write->lease->has_defined = true;
    return write_end_load(write, error) && execute(write->lease, sql, error);
}

bool source_execute(SourceSession *session, Source *source, const char *sql, Error *error) {
    bool cannot_join = source->ops->write == NULL && session->transaction.mode.is_implicit;
    if (session->transaction.is_open && !cannot_join) {
        SourceWrite *write = source_write_begin(session, source, NULL, error);
        if (write != NULL && source_write_define(write, sql, error)) return source_write_finish(write, error);
        source_write_abort(write);
        return false;
    }
    TRY(check_writable(session, source, error));
    TRY(source->ops->execute != NULL || cannot_write(source, error));
    SourceLease *lease = lease_acquire(session, source, error);
    TRY(lease);
    bool done = execute(lease, sql, error);
    lease_release(lease);
    return done;
}

static bool add_primary_key(const Table *table, Arena *arena, List *identity, Error *error) {
    const TableIndex *key = table_primary_key(table);
    if (key == NULL) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot change single rows of \"%s\": nothing identifies them",
                         table->name);
    }
    LIST_EACH (const IndexPart, part, key->parts) TRY(list_push(arena, identity, &table->columns[part->column], error));
    return true;
}

const Table *source_identified_table(const Table *table, Arena *arena, Error *error) {
    const SourceOps *ops = table->source->ops;
    List identity = {0};
    if (ops->row_identity != NULL) TRY(ops->row_identity(table, arena, &identity, error));
    if (identity.count == 0) TRY(add_primary_key(table, arena, &identity, error));
    Table *copy = arena_copy(arena, table, sizeof *table, error);
    TRY(copy &&
        (copy->columns = arena_array(arena, table->column_count + identity.count, sizeof *copy->columns, error)));
    bytes_copy(copy->columns, table->columns, table->column_count * sizeof *copy->columns);
    LIST_EACH (const TableColumn, column, identity) copy->columns[copy->column_count++] = *column;
    return copy;
}
