#include "source/sqlite/connection.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "source/sqlite/functions/functions.h"
#include "source/sqlite/reuse.h"

enum { BUSY_WAIT_MILLISECONDS = 5000, LONGEST_BUSY_SLEEP_MILLISECONDS = 20, STEPS_BETWEEN_CHECKS = 20000 };

static const char *file_path(const Source *source) { return strchr(source->uri, ':') + 1; }

static int check_cancel(void *context) {
    SqliteConnection *connection = context;
    const Environment *environment = connection->base.environment;
    if (environment == NULL || cancel_check(environment->cancel, &connection->failure)) return 0;
    connection->has_failure = true;
    return 1;
}

static int wait_while_busy(void *context, int attempt) {
    SqliteConnection *connection = context;
    int64_t most = connection->base.lock_timeout > 0 ? connection->base.lock_timeout : BUSY_WAIT_MILLISECONDS;
    if (attempt == 0) connection->busy_deadline = clock_monotonic() + most * 1000;
    if (check_cancel(connection) || clock_monotonic() >= connection->busy_deadline) return 0;
    sqlite3_sleep(MIN(attempt + 1, LONGEST_BUSY_SLEEP_MILLISECONDS));
    return 1;
}

void sqlite_fail_call(SqliteConnection *connection, sqlite3_context *call, const Error *error) {
    if (!connection->has_failure) connection->failure = *error;
    connection->has_failure = true;
    sqlite3_result_error(call, error->message, -1);
}

/* SQLite gives most faults the one code SQLITE_ERROR, so only the words tell them apart. */
static const char *sqlstate_of_message(const char *message) {
    static const struct {
        const char *start, *sqlstate;
    } forms[] = {
        {"no such table", SQLSTATE_UNDEFINED_TABLE},
        {"no such column", SQLSTATE_UNDEFINED_COLUMN},
        {"no such index", SQLSTATE_UNDEFINED_OBJECT},
        {"no such function", SQLSTATE_UNDEFINED_FUNCTION},
        {"no such collation", SQLSTATE_UNDEFINED_OBJECT},
        {"there is already", SQLSTATE_DUPLICATE_TABLE},
        {"views may not", SQLSTATE_WRONG_OBJECT_TYPE},
        {"index associated with", SQLSTATE_DEPENDENT_OBJECTS},
        {"parser stack overflow", SQLSTATE_TOO_COMPLEX},
        {"Expression tree is too", SQLSTATE_TOO_COMPLEX},
        {"too many", SQLSTATE_LIMIT_EXCEEDED},
        {"at most", SQLSTATE_LIMIT_EXCEEDED},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (text_starts_with(text_of(message), forms[i].start)) return forms[i].sqlstate;
    }
    return text_ends_with(text_of(message), "already exists") ? SQLSTATE_DUPLICATE_TABLE : SQLSTATE_SOURCE_ERROR;
}

static const char *sqlstate_of_code(int code) {
    static const struct {
        int code; /* extended ones come before their primary one */
        const char *sqlstate;
    } codes[] = {
        {SQLITE_CONSTRAINT_UNIQUE, SQLSTATE_UNIQUE_VIOLATION},
        {SQLITE_CONSTRAINT_PRIMARYKEY, SQLSTATE_UNIQUE_VIOLATION},
        {SQLITE_CONSTRAINT_ROWID, SQLSTATE_UNIQUE_VIOLATION},
        {SQLITE_CONSTRAINT_NOTNULL, SQLSTATE_NOT_NULL_VIOLATION},
        {SQLITE_CONSTRAINT_FOREIGNKEY, SQLSTATE_FOREIGN_KEY_VIOLATION},
        {SQLITE_CONSTRAINT_CHECK, SQLSTATE_CHECK_VIOLATION},
        {SQLITE_CONSTRAINT, SQLSTATE_INTEGRITY_VIOLATION},
        {SQLITE_BUSY_SNAPSHOT, SQLSTATE_SERIALIZATION_FAILURE},
        {SQLITE_BUSY, SQLSTATE_LOCK_NOT_AVAILABLE},
        {SQLITE_LOCKED, SQLSTATE_LOCK_NOT_AVAILABLE},
        {SQLITE_READONLY, SQLSTATE_READ_ONLY_TRANSACTION},
        {SQLITE_NOMEM, SQLSTATE_OUT_OF_MEMORY},
        {SQLITE_FULL, SQLSTATE_DISK_FULL},
        {SQLITE_TOOBIG, SQLSTATE_LIMIT_EXCEEDED},
        {SQLITE_IOERR, SQLSTATE_IO_ERROR},
        {SQLITE_CANTOPEN, SQLSTATE_IO_ERROR},
        {SQLITE_CORRUPT, SQLSTATE_DATA_CORRUPTED},
        {SQLITE_NOTADB, SQLSTATE_DATA_CORRUPTED},
    };
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i].code == code || codes[i].code == (code & 0xff)) return codes[i].sqlstate;
    }
    return NULL;
}

void sqlite_report(SqliteConnection *connection, Error *error) {
    const char *message = sqlite3_errmsg(connection->database);
    const char *sqlstate = sqlstate_of_code(sqlite3_extended_errcode(connection->database));
    /* Some faults make SQLite roll the whole transaction back, after which each statement would commit by itself. */
    if (connection->base.in_transaction && sqlite3_get_autocommit(connection->database))
        connection->base.is_broken = true;
    if (connection->has_failure) {
        connection->has_failure = false;
        *error = connection->failure;
    } else if (string_equal(message, "integer overflow")) {
        error_write(error, 0, SQLSTATE_OUT_OF_RANGE, "bigint out of range");
    } else if (sqlite3_errcode(connection->database) == SQLITE_MISMATCH) {
        /* A row id that is no integer. Weir types it as bigint, which leaves NULL. */
        error_write(error, 0, SQLSTATE_NOT_NULL_VIOLATION, "source \"%s\": an INTEGER PRIMARY KEY must hold an integer",
                    connection->base.source->name);
    } else {
        /* RESTRICT is reported with a trigger's code. */
        if (string_equal(message, "FOREIGN KEY constraint failed")) sqlstate = SQLSTATE_FOREIGN_KEY_VIOLATION;
        error_write(error, 0, sqlstate != NULL ? sqlstate : sqlstate_of_message(message), "source \"%s\": %s",
                    connection->base.source->name, message);
    }
}

static void finalize(void *statement) { sqlite3_finalize(statement); }

sqlite3_stmt *sqlite_prepare(SqliteConnection *connection, const char *sql, Arena *arena, Error *error) {
    sqlite3_stmt *statement = NULL;
    connection->has_failure = false;
    if (sqlite3_prepare_v2(connection->database, sql, -1, &statement, NULL) != SQLITE_OK) {
        sqlite_report(connection, error);
        return NULL;
    }
    return arena_defer(arena, finalize, statement, error) ? statement : NULL;
}

static bool cannot_open(const Source *source, const char *sqlstate, const char *reason, Error *error) {
    return error_set(error, sqlstate, "could not open SQLite file \"%s\" for source \"%s\": %s", file_path(source),
                     source->name, reason);
}

/* Never creates the file. The caller closes `out`, also on failure. */
static bool open_file(const Source *source, sqlite3 **out, Error *error) {
    char reason[128];
    struct stat status;
    if (stat(file_path(source), &status) != 0) {
        const char *sqlstate = errno == ENOENT ? SQLSTATE_UNDEFINED_FILE : SQLSTATE_IO_ERROR;
        return cannot_open(source, sqlstate, strerror_r(errno, reason, sizeof reason), error);
    }
    if (!S_ISREG(status.st_mode)) return cannot_open(source, SQLSTATE_WRONG_OBJECT_TYPE, "not a regular file", error);
    int access = source->settings.read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (sqlite3_open_v2(file_path(source), out, access | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK) return true;
    int cause = *out != NULL ? sqlite3_system_errno(*out) : 0;
    return cannot_open(source, SQLSTATE_IO_ERROR,
                       cause != 0 ? strerror_r(cause, reason, sizeof reason) : sqlite3_errmsg(*out), error);
}

bool sqlite_probe(Source *source, Error *error) {
    sqlite3 *database = NULL;
    bool usable = open_file(source, &database, error);
    /* This reads only the header. A locked file may well be usable later. */
    int code = usable ? sqlite3_exec(database, "PRAGMA schema_version", NULL, NULL, NULL) : SQLITE_OK;
    if (code != SQLITE_OK && code != SQLITE_BUSY) {
        const char *sqlstate = code == SQLITE_NOTADB ? SQLSTATE_WRONG_OBJECT_TYPE : SQLSTATE_IO_ERROR;
        usable = cannot_open(source, sqlstate, sqlite3_errmsg(database), error);
    }
    sqlite3_close(database);
    return usable;
}

static bool configure(SqliteConnection *connection, Error *error) {
    sqlite3 *database = connection->database;
    /* Else a quoted name that is no column would be read as a string. */
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
    sqlite3_busy_handler(database, wait_while_busy, connection);
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, check_cancel, connection);
    return sqlite_functions_register(connection, error);
}

SourceConnection *sqlite_connect(Source *source, Environment *environment, Error *error) {
    SqliteConnection *connection = memory_alloc(1, sizeof *connection, error);
    TRY(connection);
    connection->base = (SourceConnection){.source = source, .environment = environment};
    if (open_file(source, &connection->database, error) && configure(connection, error)) return &connection->base;
    sqlite_disconnect(&connection->base);
    return NULL;
}

void sqlite_disconnect(SourceConnection *base) {
    SqliteConnection *connection = (SqliteConnection *)base;
    sqlite_finalize_idle(connection);
    sqlite3_close_v2(connection->database);
    arena_free(&connection->arena);
    free(connection);
}
