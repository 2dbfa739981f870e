#include "source/csv/transaction.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "source/csv/csv.h"
#include "source/csv/edit.h"
#include "source/scope.h"

/* A single file is published through the folder that really holds it. */
static const char *root_of(const Source *source, char room[PATH_MAX]) {
    const char *path = csv_path_of(source);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode) || realpath(path, room) == NULL) return path;
    char *slash = strrchr(room, '/');
    slash[slash == room] = '\0';
    return room;
}

FileView *csv_current_view(const Source *source, Error *error) {
    char room[PATH_MAX];
    return file_view_open(root_of(source, room), error);
}

FileView *csv_connection_view(SourceConnection *connection, Error *error) {
    const CsvTransaction *transaction = connection->state;
    if (transaction == NULL) return csv_current_view(connection->source, error);
    return file_view_retain(file_store_view(transaction->store));
}

FileView *csv_view(SourceScope *scope, Source *source, Error *error) {
    SourceConnection *connection = scope_snapshot_connection(scope, source, error);
    return connection != NULL ? csv_connection_view(connection, error) : NULL;
}

static FileWait wait_of(const SourceConnection *connection) {
    return (FileWait){connection->environment->cancel, connection->lock_timeout};
}

bool csv_begin(SourceConnection *connection, SourceTransactionMode mode, bool will_write, Error *error) {
    char room[PATH_MAX];
    CsvTransaction *transaction = memory_alloc(1, sizeof *transaction, error);
    TRY(transaction);
    transaction->store = file_store_begin(root_of(connection->source, room), will_write, wait_of(connection), error);
    if (transaction->store == NULL) {
        free(transaction);
        return false;
    }
    connection->state = transaction;
    return true;
}

static FileStore *store_of(const SourceConnection *connection) {
    return ((const CsvTransaction *)connection->state)->store;
}

static bool csv_start_write(SourceConnection *connection, Error *error) {
    CsvTransaction *transaction = connection->state;
    TRY(file_store_lock(transaction->store, wait_of(connection), error));
    transaction->has_written = true;
    return true;
}

static void csv_abandon_write(SourceConnection *connection) {
    CsvTransaction *transaction = connection->state;
    if (transaction == NULL) return;
    csv_edit_free(transaction->edit);
    transaction->edit = NULL;
}

static bool csv_finish_write(SourceConnection *connection, Error *error) {
    const CsvTransaction *transaction = connection->state;
    bool is_staged = transaction->edit == NULL || csv_edit_stage(transaction->edit, error);
    csv_abandon_write(connection);
    return is_staged;
}

static bool csv_savepoint(SourceConnection *connection, SavepointAction action, size_t depth, Error *error) {
    if (action == SAVEPOINT_MAKE) return file_store_save(store_of(connection), error);
    (action == SAVEPOINT_RELEASE ? file_store_release : file_store_roll_back)(store_of(connection), depth);
    return true;
}

void csv_rollback(SourceConnection *connection) {
    csv_abandon_write(connection);
    file_store_end(store_of(connection));
    free(connection->state);
    connection->state = NULL;
}

bool csv_commit(SourceConnection *connection, Error *error) {
    TRY(file_store_commit(store_of(connection), error));
    csv_rollback(connection);
    return true;
}

const StageOps csv_stage_ops = {csv_start_write, csv_finish_write, csv_abandon_write, csv_savepoint};
