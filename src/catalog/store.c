#include "catalog/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/memory.h"
#include "catalog/migrations.h"
#include "source/path.h"

enum {
    APPLICATION_ID = 0x57656972, /* "Weir" */
    BUSY_WAIT_MILLISECONDS = 10000,
    HEADER_LENGTH = 100, /* of a SQLite file */
    HEADER_APPLICATION_ID = 68,
};

struct Store {
    const char *path; /* NULL in memory */
    sqlite3 *database;
    pthread_mutex_t mutex;
    Map statements; /* by their SQL */
    Arena arena, scratch;
};

static bool store_failed(const Store *store, Error *error) {
    int code = sqlite3_errcode(store->database);
    if (code == SQLITE_NOMEM) return error_out_of_memory(error);
    const char *sqlstate = code == SQLITE_BUSY      ? SQLSTATE_LOCK_NOT_AVAILABLE
                           : code == SQLITE_FULL    ? SQLSTATE_DISK_FULL
                           : code == SQLITE_CORRUPT ? SQLSTATE_DATA_CORRUPTED
                                                    : SQLSTATE_IO_ERROR;
    return error_set(error, sqlstate, "could not use catalog file \"%s\": %s",
                     store->path != NULL ? store->path : "(memory)", sqlite3_errmsg(store->database));
}

static bool not_a_catalog(const Store *store, Error *error) {
    error_write(error, 0, SQLSTATE_CONFIG_FILE_ERROR, "\"%s\" is not a Weir catalog file", store->path);
    return error_hint(error, "Name a file that does not exist to make a new catalog.");
}

static void finalize(void *statement) { sqlite3_finalize(statement); }

static sqlite3_stmt *prepare(Store *store, const char *sql, Error *error) {
    sqlite3_stmt *statement = map_get(&store->statements, text_of(sql));
    if (statement != NULL) return statement;
    TRY(sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL) == SQLITE_OK || store_failed(store, error));
    TRY(arena_defer(&store->arena, finalize, statement, error));
    TRY(map_put(&store->arena, &store->statements, text_of(sql), statement, error));
    return statement;
}

static bool copy_row(sqlite3_stmt *statement, Arena *arena, List *rows, Error *error) {
    int count = sqlite3_column_count(statement);
    const char **row = arena_array(arena, (size_t)count, sizeof *row, error);
    TRY(list_push_made(arena, rows, row, error));
    for (int i = 0; i < count; i++) {
        if (sqlite3_column_type(statement, i) == SQLITE_NULL) continue;
        const char *text = (const char *)sqlite3_column_text(statement, i);
        if (text == NULL) return error_out_of_memory(error);
        TRY(row[i] = arena_strdup(arena, text, error));
    }
    return true;
}

bool store_query(Store *store, const char *sql, const char *const *arguments, Arena *arena, List *rows, Error *error) {
    sqlite3_stmt *statement = prepare(store, sql, error);
    TRY(statement);
    bool copied = true;
    for (int i = 0; copied && arguments != NULL && i < sqlite3_bind_parameter_count(statement); i++) {
        copied = sqlite3_bind_text(statement, i + 1, arguments[i], -1, SQLITE_STATIC) == SQLITE_OK ||
                 store_failed(store, error);
    }
    int code = SQLITE_ROW;
    while (copied && (code = sqlite3_step(statement)) == SQLITE_ROW) {
        copied = rows == NULL || copy_row(statement, arena, rows, error);
    }
    bool done = copied && (code == SQLITE_DONE || store_failed(store, error));
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return done;
}

bool store_query_strings(Store *store, const char *sql, const char *const *arguments, Arena *arena, List *out,
                         Error *error) {
    List rows = {0};
    TRY(store_query(store, sql, arguments, arena, &rows, error));
    LIST_EACH (const char *, row, rows) TRY(list_push(arena, out, row[0], error));
    return true;
}

bool store_has_row(Store *store, const char *sql, const char *const *arguments, bool *out, Error *error) {
    List rows = {0};
    TRY(store_query(store, sql, arguments, &store->scratch, &rows, error));
    *out = rows.count > 0;
    return true;
}

Arena *store_scratch(Store *store) { return &store->scratch; }

bool store_run(Store *store, const char *sql, const char *const *arguments, Error *error) {
    return store_query(store, sql, arguments, NULL, NULL, error);
}

static bool read_number(Store *store, const char *sql, int64_t *out, Error *error) {
    sqlite3_stmt *statement = prepare(store, sql, error);
    TRY(statement);
    bool found = sqlite3_step(statement) == SQLITE_ROW || store_failed(store, error);
    *out = found ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return found;
}

bool store_foreign_version(Store *store, int64_t *out, Error *error) {
    return read_number(store, "PRAGMA data_version", out, error);
}

/* Checked in every transaction, as a newer Weir may upgrade the file while this one has it open. */
static bool read_format(Store *store, int64_t *version, Error *error) {
    TRY(read_number(store, "PRAGMA user_version", version, error));
    if (*version <= (int64_t)catalog_format_version) return true;
    error_write(error, 0, SQLSTATE_CONFIG_FILE_ERROR,
                "catalog file \"%s\" has format version %lld, but this Weir reads up to version %zu", store->path,
                (long long)*version, catalog_format_version);
    return error_hint(error, "Use a newer Weir.");
}

static bool transact(Store *store, const char *begin, StoreWork *work, void *context, Error *error) {
    int64_t version;
    pthread_mutex_lock(&store->mutex);
    bool done = store_run(store, begin, NULL, error) && (store->path == NULL || read_format(store, &version, error)) &&
                work(store, context, error) && store_run(store, "COMMIT", NULL, error);
    if (!sqlite3_get_autocommit(store->database)) sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    arena_free(&store->scratch);
    pthread_mutex_unlock(&store->mutex);
    return done;
}

bool store_read(Store *store, StoreWork *work, void *context, Error *error) {
    return transact(store, "BEGIN", work, context, error);
}

bool store_write(Store *store, StoreWork *work, void *context, Error *error) {
    return transact(store, "BEGIN IMMEDIATE", work, context, error);
}

typedef struct Select {
    const char *sql;
    const char *const *arguments;
    Arena *arena;
    List *rows;
} Select;

static bool run_select(Store *store, void *context, Error *error) {
    const Select *select = context;
    return store_query(store, select->sql, select->arguments, select->arena, select->rows, error);
}

bool store_select(Store *store, const char *sql, const char *const *arguments, Arena *arena, List *rows, Error *error) {
    return store_read(store, run_select, &(Select){sql, arguments, arena, rows}, error);
}

static bool run_script(Store *store, const char *sql, Error *error) {
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK || store_failed(store, error);
}

static bool get_format(Store *store, void *version, Error *error) { return read_format(store, version, error); }

/* Reads the version again, as another process may have got here first. */
static bool migrate(Store *store, void *context, Error *error) {
    int64_t version;
    TRY(read_format(store, &version, error));
    if (version < 0) return not_a_catalog(store, error);
    for (size_t i = (size_t)version; i < catalog_format_version; i++)
        TRY(run_script(store, catalog_migrations[i], error));
    char sql[96];
    snprintf(sql, sizeof sql, "PRAGMA application_id = %d; PRAGMA user_version = %zu", APPLICATION_ID,
             catalog_format_version);
    return run_script(store, sql, error);
}

static bool cannot_open(const Store *store, Error *error) {
    return error_set(error, errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR,
                     "could not open catalog file \"%s\": %m", store->path);
}

/* The file holds passwords, so it is private from the start. An empty file counts as a new one. */
static bool make_private_file(const Store *store, Error *error) {
    int descriptor = open(store->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0 && errno != EEXIST) return cannot_open(store, error);
    if (descriptor >= 0) close(descriptor);
    struct stat status;
    if (stat(store->path, &status) != 0) return cannot_open(store, error);
    if (!S_ISREG(status.st_mode)) return not_a_catalog(store, error);
    return status.st_size > 0 || chmod(store->path, S_IRUSR | S_IWUSR) == 0 || cannot_open(store, error);
}

/* Any statement could replay another program's journal, so this reads the bytes. It does so through SQLite, because
 * closing a descriptor of our own would drop the locks that this process holds on the file. */
static bool check_header(const Store *store, Error *error) {
    static const char magic[] = "SQLite format 3";
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    char header[HEADER_LENGTH];
    sqlite3_file_control(store->database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (file == NULL || file->pMethods == NULL || file->pMethods->xFileSize(file, &size) != SQLITE_OK) {
        return cannot_open(store, error);
    }
    if (size == 0) return true;
    bool is_catalog = file->pMethods->xRead(file, header, sizeof header, 0) == SQLITE_OK &&
                      memcmp(header, magic, sizeof magic) == 0 &&
                      bytes_read_big_endian(header + HEADER_APPLICATION_ID, 4) == APPLICATION_ID;
    return is_catalog || not_a_catalog(store, error);
}

static bool open_database(Store *store, const char *path, Error *error) {
    if (path != NULL) TRY((store->path = path_absolute(path, &store->arena, error)) && make_private_file(store, error));
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path != NULL ? store->path : ":memory:", &store->database, flags, NULL) != SQLITE_OK) {
        return store_failed(store, error);
    }
    if (path != NULL) TRY(check_header(store, error));
    sqlite3_busy_timeout(store->database, BUSY_WAIT_MILLISECONDS);
    /* With secure_delete, a detached source's password does not linger in a free page. */
    TRY(run_script(store, "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON", error));
    int64_t version = 0;
    TRY(store_read(store, get_format, &version, error));
    return version == (int64_t)catalog_format_version || store_write(store, migrate, NULL, error);
}

Store *store_open(const char *path, Error *error) {
    Store *store = memory_alloc(1, sizeof *store, error);
    TRY(store);
    pthread_mutex_init(&store->mutex, NULL);
    if (open_database(store, path, error)) return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store) {
    if (store == NULL) return;
    arena_free(&store->arena);
    sqlite3_close(store->database);
    pthread_mutex_destroy(&store->mutex);
    free(store);
}
