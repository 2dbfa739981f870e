/* source/files/store.h: a transaction on the files of a folder tree. It writes new versions aside, shows them in its
 * own view, and publishes them all at once. One at a time may write, in any process. It knows nothing of their format.
 */
#pragma once

#include "base/cancel.h"
#include "source/files/view.h"

typedef struct FileStore FileStore;

/* What ends the wait for another writer. */
typedef struct FileWait {
    const Cancel *cancel;
    int64_t milliseconds; /* 0 for the default */
} FileWait;

/* A writer takes the lock first, and so sees every commit so far. */
MUST_CHECK FileStore *file_store_begin(const char *root, bool will_write, FileWait wait, Error *error);

/* Discards what was not committed. Accepts NULL. */
void file_store_end(FileStore *store);

FileView *file_store_view(const FileStore *store);

/* Comes before all that follows. Fails with 55P03 after a wait, and with 40001 if the view is no longer current. */
MUST_CHECK bool file_store_lock(FileStore *store, FileWait wait, Error *error);

/* Replaces or adds a file, which is empty until the caller has written to the descriptor and closed it. */
MUST_CHECK bool file_store_put(FileStore *store, const char *path, int *descriptor, Error *error);

/* The file need not exist. */
MUST_CHECK bool file_store_remove(FileStore *store, const char *path, Error *error);

/* A file without a name, on the same disk. */
MUST_CHECK bool file_store_scratch(FileStore *store, int *descriptor, Error *error);

/* As in source/transaction.h: savepoints are known by their depth, from 1. */
MUST_CHECK bool file_store_save(FileStore *store, Error *error);
void file_store_release(FileStore *store, size_t depth);
void file_store_roll_back(FileStore *store, size_t depth);

/* Fails with 40001 if another program has changed one of the files since file_view_number or a change first named it.
 * Only file_store_end may follow. */
MUST_CHECK bool file_store_commit(FileStore *store, Error *error);
