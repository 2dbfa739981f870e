/* odbc/handles.h: the four kinds of ODBC handle, and the way into and out of a call on one.
 *
 * A call holds its connection's lock from start to end; only SQLCancel goes without. Inside, functions fail as
 * everywhere in Weir, but with ODBC's SQLSTATEs, and handle_leave turns the outcome into a return code. */
#pragma once

#include <pthread.h>
#include <sqlext.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "base/list.h"
#include "odbc/odbc_types.h"
#include "odbc/states.h"
#include "weir.h"

typedef struct Connection Connection;
typedef struct Statement Statement;

typedef struct Diagnostic {
    char sqlstate[6];
    const char *message;
    SQLLEN row;
    SQLINTEGER column;
} Diagnostic;

typedef struct Handle {
    uint32_t signature; /* tells the kind, and is wiped when the handle is freed */
    pthread_mutex_t *lock;
    struct Handle *next; /* among the statements and descriptors of a connection */
    SQLRETURN outcome;   /* set by a call that ends in other than plain success or failure, such as SQL_NO_DATA */
    Arena arena;         /* holds the diagnostics */
    List diagnostics;
} Handle;

typedef struct Environment {
    Handle handle;
    pthread_mutex_t lock;
    SQLINTEGER version;
} Environment;

struct Connection {
    Handle handle;
    pthread_mutex_t lock;
    Environment *environment;
    weir_conn *weir; /* NULL until connected */
    Handle *children;
    Arena arena; /* lasts until it disconnects */
    const char *data_source, *server, *user;
    const char *browsed; /* the keys that SQLBrowseConnect has gathered, or NULL */
    TypeRules types;
    bool autocommit, read_only, metadata_id, is_async;
    SQLUINTEGER isolation, login_timeout, conformance;
    _Atomic(Statement *) running; /* the statement on which a call is in progress */
};

typedef struct DescriptorRecord {
    SQLSMALLINT concise_type, type, interval_code, precision, scale, nullable, parameter_type, unnamed, searchable,
        is_unsigned, updatable, fixed_scale, row_version;
    SQLINTEGER interval_precision, radix, case_sensitive, auto_unique;
    SQLULEN length;
    SQLLEN octet_length, display_size;
    void *data;
    SQLLEN *length_pointer, *indicator;
    const char *name, *type_name, *literal_prefix, *literal_suffix, *catalog, *schema, *table, *base_column;
    ValueKind kind;
    uint32_t table_oid; /* of a result's column, until the names of its origin are looked up */
    int table_position;
} DescriptorRecord;

typedef enum DescriptorRole {
    DESCRIPTOR_APPLICATION = 1,
    DESCRIPTOR_COLUMNS = 2,    /* the IRD */
    DESCRIPTOR_PARAMETERS = 4, /* the IPD */
} DescriptorRole;

typedef struct Descriptor {
    Handle handle;
    Connection *connection;
    Statement *owner; /* NULL if the application allocated it */
    DescriptorRole role;
    SQLSMALLINT count, allocation;
    SQLINTEGER bind_type;
    SQLULEN array_size, *rows_processed;
    SQLUSMALLINT *status;
    SQLLEN *bind_offset;
    DescriptorRecord *records; /* record 1 comes first: there are no bookmarks */
    Arena names;
} Descriptor;

/* The values of a result are Text, with NULL data for SQL's NULL. */
typedef struct Result {
    bool open;
    bool stored;     /* all rows are in `rows`; otherwise they stream */
    bool row_ready;  /* the stream stands on a row that has not been fetched */
    bool ended;      /* the stream has no more */
    SQLLEN start;    /* the rowset's first row, from 1; 0 before the result, and beyond its size after it */
    SQLLEN size;     /* of the last rowset asked for */
    SQLLEN received; /* rows that the stream has given */
    SQLLEN current;  /* the row that SQLGetData reads, or 0 */
    Arena arena;
    List rows; /* each an array of Text */
} Result;

/* How much of a value has gone out, when it is read in pieces. */
typedef struct Piece {
    SQLUSMALLINT column;
    SQLSMALLINT c_type;
    size_t offset;
    bool started, finished;
    Buffer converted;
} Piece;

/* The parameters of one execution, as text: every set of them, one after another. */
typedef struct Arguments {
    Arena arena;
    const char **values;
    size_t set_count, next;
    bool needed;  /* SQL_NEED_DATA was returned */
    bool putting; /* SQLPutData is sending value `next` */
    bool put_any, put_null;
    Buffer put;
} Arguments;

typedef bool StatementWork(Statement *statement, Error *error);

/* See odbc/async.h. */
typedef struct AsyncCall {
    SQLULEN is_enabled;
    StatementWork *work; /* NULL unless one is pending */
    pthread_t thread;
    atomic_bool is_finished;
    SQLRETURN outcome; /* once the thread is joined */
} AsyncCall;

struct Statement {
    Handle handle;
    Connection *connection;
    Descriptor own_bindings, own_inputs, columns, parameters;
    Descriptor *bindings, *inputs; /* the ARD and the APD */

    char *text;      /* as the application wrote it; NULL if nothing is prepared */
    bool reusable;   /* it came through SQLPrepare */
    bool executed;   /* there are results to go through */
    Arena sql_arena; /* holds the translation */
    List parts;      /* Part: one for each statement of a batch */
    const char **casts;
    bool has_untyped_integers; /* parameters that are bound as integers go without a cast */
    size_t marker_count;
    weir_stmt *prepared;
    size_t part; /* the one that is prepared */

    Arguments arguments;
    Result result;
    Piece piece;
    Buffer bound; /* of fetch.c's BoundColumn */
    SQLLEN row_count;
    char cursor_name[64];

    SQLULEN cursor_type, max_rows, no_scan, timeout, retrieve_data, rowset_size, metadata_id;
    double deadline;
    bool timed_out;
    atomic_bool cancelled;
    AsyncCall async;
};

/* NULL unless `pointer` is a live handle of that kind. */
Handle *handle_check(SQLSMALLINT kind, SQLHANDLE pointer);

/* Also takes the lock and forgets the diagnostics of the last call. */
void *handle_enter(SQLSMALLINT kind, SQLHANDLE pointer);
SQLRETURN handle_leave(Handle *handle, bool ok, const Error *error);

/* These two also let a cancel or a timeout reach the call. */
Statement *statement_enter(SQLHSTMT pointer);
SQLRETURN statement_leave(Statement *statement, bool ok, const Error *error);

/* Frees every statement and descriptor of the connection. */
void connection_free_children(Connection *connection);

/* The body of an ODBC function. `call` is a bool expression that may use `error`, and the handle by the name given. */
#define ODBC_CALL(Type, name, entered, leave, call) \
    Error failure, *error = &failure;               \
    Type *name = entered;                           \
    if (name == NULL) return SQL_INVALID_HANDLE;    \
    return leave((void *)name, call, error)
#define ON_ENVIRONMENT(pointer, call) \
    ODBC_CALL(Environment, environment, handle_enter(SQL_HANDLE_ENV, pointer), handle_leave, call)
#define ON_CONNECTION(pointer, call) \
    ODBC_CALL(Connection, connection, handle_enter(SQL_HANDLE_DBC, pointer), handle_leave, call)
#define ON_DESCRIPTOR(pointer, call) \
    ODBC_CALL(Descriptor, descriptor, handle_enter(SQL_HANDLE_DESC, pointer), handle_leave, call)
#define ON_STATEMENT(pointer, call) ODBC_CALL(Statement, statement, statement_enter(pointer), statement_leave, call)

/* Ends a call with a code such as SQL_NO_DATA. Returns true. */
static inline bool handle_ends_with(Handle *handle, SQLRETURN outcome) {
    handle->outcome = outcome;
    return true;
}
