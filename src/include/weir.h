/* weir.h: query many databases as one, from C. This header is the library's manual.
 *
 *     weir_conn *conn;
 *     weir_stmt *stmt = NULL;
 *     if (weir_open(NULL, &conn) == WEIR_OK && weir_attach(conn, "shop", "sqlite:shop.db") == WEIR_OK &&
 *         weir_prepare(conn, "SELECT name FROM shop.items WHERE price > $1", &stmt) == WEIR_OK &&
 *         weir_bind_int64(stmt, 1, 100) == WEIR_OK) {
 *         while (weir_step(stmt) == WEIR_ROW) puts(weir_column_text(stmt, 0));
 *     }
 *     if (weir_errmsg(conn)[0] != '\0') fprintf(stderr, "%s\n", weir_errmsg(conn));
 *     weir_finalize(stmt);
 *     weir_close(conn);
 *
 * Build with `pkg-config --cflags --libs weir`.
 *
 * Text.     Every string is NUL-terminated UTF-8. Weir copies the strings that it is given and owns those that it
 *           returns; each call says how long they last.
 * Numbers.  Parameters count from 1, as $1 does. Columns count from 0.
 * Threads.  A connection and its statements are for one thread at a time; only weir_cancel may overlap another call.
 *           Different connections are independent.
 * Stack.    On a thread with less than 4 MB of stack left, a connection works on a stack of its own. Extensions run
 *           there too; the callbacks in this header run on the caller's.
 * Misuse.   A NULL handle, a number out of range or a statement whose connection is closed is an error, not a crash.
 * Process.  The library never prints, exits, handles a signal or changes the locale. */
#ifndef WEIR_H
#define WEIR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weir_conn weir_conn;
typedef struct weir_stmt weir_stmt;

#define WEIR_OK 0
#define WEIR_ERROR 1 /* weir_errmsg says why */
#define WEIR_ROW 100
#define WEIR_DONE 101

/* The library's version, such as "0.1.0". */
const char *weir_version(void);

/* ---- Connections ---- */

/* Opens a connection. `target` is the path of a catalog file, which is made if it is missing, or NULL for a catalog
 * that lasts until weir_close, or the postgresql:// URI of a running gateway, as libpq reads it. Every call works
 * the same in that remote mode, unless it says otherwise.
 * After a failure `*out` serves only to read the error, and is still to be closed. */
int weir_open(const char *target, weir_conn **out);

/* Stops the connection's statements and releases its sources. Statements are still to be finalized. Accepts NULL. */
void weir_close(weir_conn *conn);

/* Attaches a source until weir_close. Unlike SQL's ATTACH, it stores nothing in the catalog file.
 * With a NULL `name`, the source is named after its file or database. In remote mode it fails with 0A000. */
int weir_attach(weir_conn *conn, const char *name, const char *uri);

/* Loads an extension until weir_close: a bundled one by its name, such as "guard", or any by its path. Unlike SQL's
 * LOAD, it stores nothing in the catalog file. In remote mode it fails with 0A000. See weir_extension.h. */
int weir_load_extension(weir_conn *conn, const char *name);

/* The same for an extension that is linked into the program, by its entry point. */
struct weir_context;
int weir_add_extension(weir_conn *conn, const char *name, void (*init)(struct weir_context *));

/* Runs each statement of `sql` in turn and discards its rows. Stops at the first that fails.
 * Here and in weir_step, a statement commits by itself unless it comes after BEGIN. weir_close rolls back. */
int weir_exec(weir_conn *conn, const char *sql);

/* Makes the statement in progress fail with SQLSTATE 57014, and stops its work in the sources. It has no effect on
 * statements that start later. Safe from any thread and from a signal handler, but not during weir_close. */
int weir_cancel(weir_conn *conn);

#define WEIR_IDLE 0
#define WEIR_IN_TRANSACTION 1        /* after BEGIN */
#define WEIR_IN_FAILED_TRANSACTION 2 /* after an error in that, until ROLLBACK */
#define WEIR_DISCONNECTED 3          /* weir_open failed, or the gateway has gone */
int weir_transaction_status(weir_conn *conn);

/* ---- Errors ----
 *
 * These describe the latest failure on the connection or one of its statements. The next call that attaches, prepares,
 * runs or registers anything forgets it, and ends the life of the strings. They never return NULL, and never show a
 * password. A NULL connection, as weir_open leaves when it cannot allocate one, reports being out of memory. */

const char *weir_sqlstate(weir_conn *conn);  /* PostgreSQL's five-character code; "00000" for no failure */
const char *weir_errmsg(weir_conn *conn);    /* what went wrong; "" for no failure */
const char *weir_errdetail(weir_conn *conn); /* further facts, or "" */
const char *weir_errhint(weir_conn *conn);   /* what to do about it, or "" */
int weir_errposition(weir_conn *conn);       /* the character of the SQL at fault, counted from 1; 0 for none */

/* ---- Statements ---- */

/* The length in bytes of the first statement of a script, up to and including its semicolon; 0 if no semicolon ends it.
 * Semicolons inside quotes and comments do not count. The statement need not be valid. */
size_t weir_statement_length(const char *sql);

/* Checks one statement and finds the types of its parameters and columns, without running it. Text that holds only
 * blanks and comments gives a statement that does nothing. On failure `*out` is NULL.
 * Any number of statements may be part way through their rows at once. In remote mode only the newest streams:
 * the rest of an older one's rows wait in a temporary file. */
int weir_prepare(weir_conn *conn, const char *sql, weir_stmt **out);

/* The highest $n in the statement. */
int weir_parameter_count(weir_stmt *stmt);

/* The type that the statement implies for $n, as its OID in PostgreSQL's pg_type; 0 if there is no $n. */
uint32_t weir_parameter_oid(weir_stmt *stmt, int n);

/* Give parameter $n a value, before the first weir_step or after weir_reset. The value is read as the type that the
 * statement implies for $n, and lasts until $n is bound again. Every parameter needs one. NULL text is SQL's NULL.
 * Text serves for every type, written as in a literal: "2024-02-29", "12.50", "{1,2}". */
int weir_bind_int64(weir_stmt *stmt, int n, int64_t value);
int weir_bind_double(weir_stmt *stmt, int n, double value);
int weir_bind_text(weir_stmt *stmt, int n, const char *value);
int weir_bind_null(weir_stmt *stmt, int n);

/* The same. For a bytea, the value is these bytes. For any other type they are its text, which needs no NUL. */
int weir_bind_bytes(weir_stmt *stmt, int n, const void *data, size_t size);

/* Runs the statement as far as its next row. Returns WEIR_ROW, WEIR_DONE or WEIR_ERROR. Rows stream, so an error may
 * follow some of them. After WEIR_DONE or WEIR_ERROR, the statement runs again only once it is reset. */
int weir_step(weir_stmt *stmt);

/* Drops the rows not yet read, so that the next weir_step starts afresh. Keeps the parameters.
 * In remote mode after BEGIN, it waits for those rows, as to cancel the query would fail the transaction. */
int weir_reset(weir_stmt *stmt);

/* Frees the statement. Accepts NULL. */
void weir_finalize(weir_stmt *stmt);

/* After WEIR_DONE, PostgreSQL's summary of what was done, such as "SELECT 3" or "CREATE INDEX"; otherwise "".
 * It lasts until the statement is reset or finalized. */
const char *weir_command_tag(weir_stmt *stmt);

/* After WEIR_DONE, the number of rows that the statement changed, copied or returned; otherwise, or for a command
 * that counts none, -1. */
int64_t weir_rows_affected(weir_stmt *stmt);

/* ---- Columns ----
 *
 * These are known once the statement is prepared. If a table has changed since, the first weir_step may change them.
 * The strings last until then, or until the statement is reset or finalized. A column out of range gives NULL. */

int weir_returns_rows(weir_stmt *stmt); /* 1 for a query, even one without columns; 0 for a command such as SET */
int weir_column_count(weir_stmt *stmt);
const char *weir_column_name(weir_stmt *stmt, int i);
const char *weir_column_type(weir_stmt *stmt, int i); /* as pg_typeof spells it: "integer", "text[]" */
uint32_t weir_column_oid(weir_stmt *stmt, int i);     /* the type's OID in PostgreSQL's pg_type, or 0 */
int32_t weir_column_modifier(weir_stmt *stmt, int i); /* its length or precision, packed as in atttypmod; or -1 */

/* 1 if the column is sure to hold no NULL, as a NOT NULL column that no outer join extends is; otherwise 0. */
int weir_column_not_null(weir_stmt *stmt, int i);

/* For a table's or view's column unchanged, its attrelid and attnum in pg_attribute; otherwise 0. */
uint32_t weir_column_table(weir_stmt *stmt, int i);
int weir_column_position(weir_stmt *stmt, int i);

/* ---- Values ----
 *
 * These read the row for which weir_step has just returned WEIR_ROW. SQL's NULL reads as NULL or 0. So does a value
 * that cannot be read, such as 'abc' as a number or a column out of range, and weir_errmsg then says why. */

int weir_column_is_null(weir_stmt *stmt, int i);
int64_t weir_column_int64(weir_stmt *stmt, int i); /* converts as a cast to bigint does; a boolean is 0 or 1 */
double weir_column_double(weir_stmt *stmt, int i); /* converts as a cast to double precision does */

/* The value as PostgreSQL prints it. It lasts until the statement is stepped, reset or finalized. */
const char *weir_column_text(weir_stmt *stmt, int i);

/* A bytea's own bytes, or any other value's text, with no NUL after it. Strings are not copied. It lasts as long. */
const void *weir_column_bytes(weir_stmt *stmt, int i, size_t *size);

/* The value is coefficient / 10^scale, exactly. Converts as a cast to numeric does. Returns WEIR_ERROR, with SQLSTATE
 * 22003, for NaN, an infinity or more digits than fit: read those as text. */
int weir_column_decimal(weir_stmt *stmt, int i, int64_t *coefficient, int *scale);

typedef struct WeirDateTime {
    int32_t year, month, day; /* year 0 is 1 BC; all are 0 for a time */
    int32_t hour, minute, second, microsecond;
    int32_t utc_offset; /* seconds east of UTC, for a type with a time zone */
} WeirDateTime;

/* The fields of a date, time or timestamp; a timestamptz is in the connection's zone. Any other type converts as a
 * cast to timestamp does. Returns WEIR_ERROR, with SQLSTATE 22008, for an infinity. */
int weir_column_datetime(weir_stmt *stmt, int i, WeirDateTime *out);

/* ---- Arrow ----
 *
 * The structures of Apache Arrow's C data and stream interfaces, under the guards that every copy of them uses. */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* Starts one statement, whose rows stream from `out`. The caller releases that. It counts as one of the connection's
 * statements, and fails once the connection is closed; the schemas and arrays that it gave last until they are
 * released. An array comes as a list, and a type that Arrow lacks as its text.
 * docs/c-api.md has the table of types. */
int weir_query_arrow(weir_conn *conn, const char *sql, struct ArrowArrayStream *out);

/* ---- The application's own rows ----
 *
 * A registered relation is a read-only table that only this connection sees, until weir_close, whatever becomes of the
 * transaction. `name` is taken exactly, as if in double quotes, and replaces an earlier relation of that name. The rows
 * are copied, to disk if they are many. In remote mode, large content that the gateway has is not sent again.
 * A failure leaves the name as it was. */

/* Reads the stream to its end, and releases it, also on failure. */
int weir_register_arrow(weir_conn *conn, const char *name, struct ArrowArrayStream *in);

/* The same without Arrow. `columns` is as in "id bigint, name text". `*out` is a statement with a parameter for each:
 * bind them and call weir_append_row for each row, then weir_append_end, which checks the values and registers the
 * relation. Finalize it in any case; before weir_append_end, that discards the rows. It cannot be stepped. */
int weir_append_begin(weir_conn *conn, const char *name, const char *columns, weir_stmt **out);
int weir_append_row(weir_stmt *stmt);
int weir_append_end(weir_stmt *stmt);

/* Removes the name, and frees the rows unless another name has them. */
int weir_unregister(weir_conn *conn, const char *name);

/* ---- Callbacks ----
 *
 * A callback runs on the thread that called into the connection, and may call nothing on it but weir_cancel.
 * A NULL callback removes the one in place. */

/* Receives messages that do not fail a statement. `severity` is "NOTICE" or "WARNING". */
typedef void WeirNoticeCallback(void *context, const char *severity, const char *sqlstate, const char *message);
int weir_on_notice(weir_conn *conn, WeirNoticeCallback *callback, void *context);

/* Is called about ten times a second while a statement works or waits, with the time since it started and the number
 * of rows that the sources have sent since; in remote mode, that the gateway has. */
typedef void WeirProgressCallback(void *context, double seconds, int64_t source_rows);
int weir_on_progress(weir_conn *conn, WeirProgressCallback *callback, void *context);

/* COPY ... TO STDOUT gives its bytes to `out`, a row at a time. COPY ... FROM STDIN asks `in` for any number of bytes,
 * which must last until it asks again; a size of 0 is the end. Each returns WEIR_OK, or else the statement fails. */
typedef int WeirCopyOutCallback(void *context, const char *data, size_t size);
typedef int WeirCopyInCallback(void *context, const char **data, size_t *size);
int weir_on_copy(weir_conn *conn, WeirCopyOutCallback *out, WeirCopyInCallback *in, void *context);

#ifdef __cplusplus
}
#endif

#endif
