#include "source/files/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/memory.h"
#include "source/files/io.h"
#include "source/files/view_state.h"
#include "source/path.h"

enum { LOCK_WAIT_MILLISECONDS = 30000, LONGEST_SLEEP_MILLISECONDS = 10 };

struct FileStore {
    FileView *view;
    Journal journal; /* has a descriptor only while it holds the lock */
    bool has_stage;
    size_t last_staged;
    List changes;    /* of FileChange, which the view's arena holds */
    List savepoints; /* of size_t: how many changes came before each */
    Arena arena;
};

static bool wait_for_lock(int root, const char *path, FileWait wait, Error *error) {
    int64_t most = wait.milliseconds > 0 ? wait.milliseconds : LOCK_WAIT_MILLISECONDS;
    int64_t deadline = clock_monotonic() + most * 1000;
    for (int attempt = 1; flock(root, LOCK_EX | LOCK_NB) != 0; attempt++) {
        if (errno != EWOULDBLOCK && errno != EINTR) return io_failed("lock folder", path, error);
        TRY(cancel_check(wait.cancel, error));
        if (clock_monotonic() >= deadline) {
            return error_set(error, SQLSTATE_LOCK_NOT_AVAILABLE,
                             "another transaction is still writing in folder \"%s\" after %g seconds", path,
                             (double)most / 1000);
        }
        poll(NULL, 0, MIN(attempt, LONGEST_SLEEP_MILLISECONDS));
    }
    return true;
}

/* Closing alone would not do if the host has forked. */
static void unlock(FileStore *store) {
    if (store->journal.root < 0) return;
    flock(store->journal.root, LOCK_UN);
    close(store->journal.root);
    store->journal.root = -1;
}

static bool take_lock(FileStore *store, FileWait wait, Error *error) {
    Journal *journal = &store->journal;
    journal->root = open(journal->path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
    if (journal->root < 0) return io_failed("open folder", journal->path, error);
    if (wait_for_lock(journal->root, journal->path, wait, error) && journal_tidy(journal, error)) return true;
    unlock(store);
    return false;
}

FileStore *file_store_begin(const char *root, bool will_write, FileWait wait, Error *error) {
    FileStore *store = memory_alloc(1, sizeof *store, error);
    TRY(store);
    store->journal = (Journal){arena_strdup(&store->arena, root, error), -1};
    if (store->journal.path != NULL && (!will_write || take_lock(store, wait, error)) &&
        (store->view = file_view_open(root, error)) != NULL) {
        return store;
    }
    file_store_end(store);
    return NULL;
}

FileView *file_store_view(const FileStore *store) { return store->view; }

bool file_store_lock(FileStore *store, FileWait wait, Error *error) {
    if (store->journal.root >= 0) return true;
    List later = {0};
    TRY(take_lock(store, wait, error));
    bool is_listed = journal_later(&store->journal, store->view->snapshot, &store->arena, &later, error);
    if (is_listed && later.count == 0) return true;
    unlock(store);
    TRY(is_listed);
    io_report_conflict(error);
    return error_detail(error, "Files in \"%s\" were written after this transaction began.", store->journal.path);
}

/* ---- Changes ---- */

static bool make_stage(FileStore *store, Error *error) {
    if (!store->has_stage) store->has_stage = journal_make_stage(&store->journal, error);
    return store->has_stage;
}

static bool create_staged(FileStore *store, mode_t mode, int *descriptor, Error *error) {
    TRY(make_stage(store, error));
    JournalName name = journal_staged_file(++store->last_staged);
    *descriptor = openat(store->journal.root, name.text, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, mode);
    return *descriptor >= 0 || io_failed("write in folder", store->journal.path, error);
}

static void remove_staged(const FileStore *store, size_t number) {
    if (number != 0) unlinkat(store->journal.root, journal_staged_file(number).text, 0);
}

bool file_store_scratch(FileStore *store, int *descriptor, Error *error) {
    TRY(create_staged(store, 0600, descriptor, error));
    remove_staged(store, store->last_staged);
    return true;
}

static bool was_there(const ViewFile *file) { return file->seen.st_mode != 0; }

/* So that the statement fails, rather than the commit. */
static bool check_replaceable(FileStore *store, const ViewFile *file, Error *error) {
    if (was_there(file) && !S_ISREG(file->seen.st_mode)) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot write \"%s\": it is %s", file->path,
                         S_ISLNK(file->seen.st_mode) ? "a symbolic link" : "not a regular file");
    }
    if (was_there(file) && faccessat(AT_FDCWD, file->path, W_OK, AT_EACCESS) != 0)
        return io_failed("write", file->path, error);
    Text name = {file->path, (size_t)(path_name(file->path) - file->path)};
    const char *folder = arena_string(&store->arena, name, error);
    struct stat root, own;
    TRY(folder);
    if (stat(folder, &own) != 0 || faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) != 0 ||
        fstat(store->journal.root, &root) != 0) {
        return io_failed("write in folder", folder, error);
    }
    return own.st_dev == root.st_dev ||
           error_set(error, SQLSTATE_NOT_SUPPORTED, "cannot write \"%s\": it is on another file system than \"%s\"",
                     file->path, store->journal.path);
}

static bool add_change(FileStore *store, ViewFile *file, size_t staged, Error *error) {
    FileChange *change = arena_alloc(&store->view->arena, sizeof *change, error), *previous = file->change;
    TRY(change);
    *change = (FileChange){file, staged, store->changes.count, previous};
    TRY(list_push(&store->arena, &store->changes, change, error));
    file->change = change;
    size_t saved = store->savepoints.count > 0 ? *(const size_t *)list_last(store->savepoints) : 0;
    if (previous != NULL && previous->index >= saved) remove_staged(store, previous->staged);
    return true;
}

/* Removes the file if there is no `descriptor`. */
static bool change_file(FileStore *store, const char *path, int *descriptor, Error *error) {
    ViewFile *file = view_watch(store->view, path, error);
    TRY(file);
    if (descriptor == NULL && file->change == NULL && !was_there(file)) return true;
    if (file->change == NULL) TRY(check_replaceable(store, file, error));
    if (descriptor == NULL) return add_change(store, file, 0, error);
    TRY(create_staged(store, was_there(file) ? 0600 : 0666, descriptor, error));
    if (was_there(file)) io_copy_access(&file->seen, *descriptor);
    if (add_change(store, file, store->last_staged, error)) return true;
    close(*descriptor);
    *descriptor = -1;
    return false;
}

bool file_store_put(FileStore *store, const char *path, int *descriptor, Error *error) {
    pthread_mutex_lock(&store->view->mutex);
    bool is_changed = change_file(store, path, descriptor, error);
    pthread_mutex_unlock(&store->view->mutex);
    return is_changed;
}

bool file_store_remove(FileStore *store, const char *path, Error *error) {
    return file_store_put(store, path, NULL, error);
}

/* ---- Savepoints ---- */

bool file_store_save(FileStore *store, Error *error) {
    Arena *arena = &store->arena;
    return list_push_made(arena, &store->savepoints, arena_copy(arena, &store->changes.count, sizeof(size_t), error),
                          error);
}

void file_store_release(FileStore *store, size_t depth) { store->savepoints.count = depth - 1; }

static void keep_changes(FileStore *store, size_t count) {
    pthread_mutex_lock(&store->view->mutex);
    for (; store->changes.count > count; store->changes.count--) {
        const FileChange *change = list_last(store->changes);
        change->file->change = change->previous;
        remove_staged(store, change->staged);
    }
    pthread_mutex_unlock(&store->view->mutex);
}

void file_store_roll_back(FileStore *store, size_t depth) {
    store->savepoints.count = depth;
    keep_changes(store, *(const size_t *)list_last(store->savepoints));
}

/* ---- Ending ---- */

static bool check_unchanged(const ViewFile *file, Error *error) {
    struct stat now;
    if (lstat(file->path, &now) != 0) now = (struct stat){0};
    if (io_is_unchanged(&file->seen, &now)) return true;
    io_report_conflict(error);
    return error_detail(error, "Another program changed \"%s\" during this transaction.", file->path);
}

bool file_store_commit(FileStore *store, Error *error) {
    List entries = {0};
    LIST_EACH (const FileChange, change, store->changes) {
        const ViewFile *file = change->file;
        if (file->change != change || (change->staged == 0 && !was_there(file))) continue;
        struct stat staged = {0};
        if (change->staged != 0 && fstatat(store->journal.root, journal_staged_file(change->staged).text, &staged, 0))
            return io_failed("find the new version of", file->path, error);
        JournalEntry entry = {file->key, was_there(file), change->staged, (uint64_t)staged.st_size};
        TRY(check_unchanged(file, error));
        TRY(list_push_made(&store->arena, &entries, arena_copy(&store->arena, &entry, sizeof entry, error), error));
    }
    return entries.count == 0 || (make_stage(store, error) && journal_publish(&store->journal, entries, error));
}

void file_store_end(FileStore *store) {
    if (store == NULL) return;
    if (store->view != NULL) keep_changes(store, 0);
    file_view_release(store->view);
    Error ignored; /* readers pass over what remains, and the next writer reports it */
    if (store->journal.root >= 0) (void)!journal_tidy(&store->journal, &ignored);
    unlock(store);
    arena_free(&store->arena);
    free(store);
}
