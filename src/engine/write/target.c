#include "engine/write/target.h"

#include "engine/cursor.h"
#include "engine/partitions/target.h"
#include "source/memory/table.h"

/* What follows must read the source again, to see this write. */
static bool drop_cached_copy(Target *target, Error *error) {
    const Table *copy = NULL;
    if (target->table != NULL)
        TRY(memory_store_find_copy(target->portal->connection->temporary, target->table, &target->portal->arena, &copy,
                                   error));
    return copy == NULL || memory_table_drop(memory_table_of(copy), error);
}

bool target_open(Target *target, Source *source, const Table *table, const Plan *input, Error *error) {
    Connection *connection = target->portal->connection;
    target->table = table;
    if (table != NULL && table->partitioning != NULL) return partition_target_open(target, input, error);
    if (source_is_memory(source)) return cursors_settle(connection, error);
    TRY(transaction_start_write(connection, target->portal->tag, false, error));
    return (target->remote = source_write_begin(&connection->session, source, input, error)) != NULL;
}

bool target_switch(Target *target, const Table *table, Error *error) {
    TRY(drop_cached_copy(target, error));
    target->table = table;
    target->rules = NULL;
    target->file = NULL;
    return true;
}

bool target_apply(Target *target, const Step *step, const Batch *rows, Error *error) {
    if (rows->row_count == 0) return true;
    TRY(cancel_check(&target->portal->connection->cancel, error));
    if (source_is_files(target->table->source)) return file_target_apply(target, step, rows, error);
    if (target->partitions != NULL) return partition_target_apply(target, step, rows, error);
    return (target->remote != NULL ? remote_target_apply : local_target_apply)(target, step, rows, error);
}

bool target_execute(Target *target, const char *sql, Error *error) {
    uint64_t ignored = 0;
    return source_write_run(target->remote, &(WriteStatement){sql}, NULL, &ignored, error);
}

bool target_lock(Target *target, Error *error) {
    Portal *portal = target->portal;
    if (target->table->source->dialect == NULL) return true;
    Builder builder = {&portal->arena, portal->connection->engine->functions, error};
    Writer writer = target_writer(portal->connection, &builder, target->table->source);
    const char *sql = dialect_lock_table(&writer, target->table);
    return sql != NULL ? target_execute(target, sql, error) : writer_forget(&writer);
}

bool target_flush(Target *target, Error *error) {
    uint64_t inserted = target->inserted;
    if (target->remote != NULL) TRY(source_write_inserted(target->remote, &target->inserted, error));
    target->count += target->inserted - inserted;
    return true;
}

bool target_close(Target *target, bool is_done, Error *error) {
    is_done = is_done && target_flush(target, error) && drop_cached_copy(target, error);
    if (target->partitions != NULL) return partition_target_close(target, is_done, error);
    SourceWrite *remote = target->remote;
    target->remote = NULL;
    if (is_done) return remote == NULL || source_write_finish(remote, error);
    source_write_abort(remote);
    return false;
}

const Vector *step_vector(const Step *step, const Batch *rows, const Column *column) {
    return &rows->columns[list_find(step->columns, column)];
}

bool step_return(const Step *step, Value *row, const Batch *rows, size_t position, Error *error) {
    LIST_EACH (const Column, column, step->carried)
        row[step->change->returned.count + column_at] = vector_get(step_vector(step, rows, column), position);
    return spool_add_row(step->returned, row, error);
}

bool target_refuse_null(const Table *table, const TableColumn *column, Error *error) {
    return error_set(error, SQLSTATE_NOT_NULL_VIOLATION,
                     "null value in column \"%s\" of relation \"%s\" violates not-null constraint", column->name,
                     table->name);
}

Writer target_writer(Connection *connection, Builder *builder, const Source *source) {
    return (Writer){source->dialect, builder, &connection->environment};
}

bool target_refused(const Writer *writer, const char *command, const Source *source, Error *error) {
    return writer->refusal != NULL &&
           error_set(error, SQLSTATE_NOT_SUPPORTED, "this %s is not supported on source \"%s\": %s", command,
                     source->name, writer->refusal);
}
