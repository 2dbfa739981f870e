/* source/csv/transaction.h: a session's transaction or snapshot on a csv source, as a FileStore on its folder. */
#pragma once

#include "source/driver.h"
#include "source/files/store.h"

/* A connection's `state`. */
typedef struct CsvTransaction {
    FileStore *store;
    struct CsvEdit *edit; /* of the write that is under way, once it has asked for one */
    bool has_written;
} CsvTransaction;

extern const StageOps csv_stage_ops;

MUST_CHECK bool csv_begin(SourceConnection *connection, SourceTransactionMode mode, bool will_write, Error *error);
MUST_CHECK bool csv_commit(SourceConnection *connection, Error *error);
void csv_rollback(SourceConnection *connection);

/* The source's own path: its folder, or its file. */
static inline const char *csv_path_of(const Source *source) { return source->uri + strlen("csv:"); }

/* These two give a view for the caller to release: of the latest state, and of the connection's if it has one. */
MUST_CHECK FileView *csv_current_view(const Source *source, Error *error);
MUST_CHECK FileView *csv_connection_view(SourceConnection *connection, Error *error);
