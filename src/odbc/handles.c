/* odbc/handles.c: making, checking and freeing handles. */
#include "odbc/handles.h"

#include "base/memory.h"
#include "odbc/async.h"
#include "odbc/connection.h"
#include "odbc/descriptor.h"
#include "odbc/diagnostics.h"
#include "odbc/statement.h"

enum { SIGNATURE = 0x57454900 }; /* plus the kind */

Handle *handle_check(SQLSMALLINT kind, SQLHANDLE pointer) {
    Handle *handle = pointer;
    return handle != NULL && handle->signature == (uint32_t)(SIGNATURE + kind) ? handle : NULL;
}

void *handle_enter(SQLSMALLINT kind, SQLHANDLE pointer) {
    Handle *handle = handle_check(kind, pointer);
    if (handle == NULL) return NULL;
    pthread_mutex_lock(handle->lock);
    handle->outcome = SQL_SUCCESS;
    if (handle->diagnostics.count > 0) {
        handle->diagnostics = (List){0};
        arena_reset(&handle->arena);
    }
    return handle;
}

SQLRETURN handle_leave(Handle *handle, bool ok, const Error *error) {
    if (!ok) {
        diagnostics_add_error(handle, error);
        handle->outcome = SQL_ERROR;
    } else if (handle->outcome == SQL_SUCCESS && handle->diagnostics.count > 0) {
        handle->outcome = SQL_SUCCESS_WITH_INFO;
    }
    SQLRETURN outcome = handle->outcome;
    pthread_mutex_unlock(handle->lock);
    return outcome;
}

Statement *statement_enter(SQLHSTMT pointer) {
    Statement *statement = handle_enter(SQL_HANDLE_STMT, pointer);
    if (statement == NULL) return NULL;
    statement->deadline = 0;
    statement->timed_out = false;
    atomic_store_explicit(&statement->cancelled, false, memory_order_relaxed);
    atomic_store_explicit(&statement->connection->running, statement, memory_order_release);
    return statement;
}

SQLRETURN statement_leave(Statement *statement, bool ok, const Error *error) {
    atomic_store_explicit(&statement->connection->running, NULL, memory_order_release);
    return handle_leave(&statement->handle, ok, error);
}

static void handle_start(Handle *handle, SQLSMALLINT kind, pthread_mutex_t *lock) {
    handle->signature = (uint32_t)(SIGNATURE + kind);
    handle->lock = lock;
}

static void handle_end(Handle *handle) {
    *(volatile uint32_t *)&handle->signature = 0;
    arena_free(&handle->arena);
}

static void descriptor_start(Descriptor *descriptor, Connection *connection, Statement *owner, DescriptorRole role) {
    *descriptor = (Descriptor){.connection = connection, .owner = owner, .role = role, .array_size = 1};
    descriptor->allocation = owner != NULL ? SQL_DESC_ALLOC_AUTO : SQL_DESC_ALLOC_USER;
    handle_start(&descriptor->handle, SQL_HANDLE_DESC, &connection->lock);
}

static void descriptor_end(Descriptor *descriptor) {
    descriptor_clear(descriptor);
    handle_end(&descriptor->handle);
}

static bool new_environment(SQLHANDLE *out) {
    Environment *environment = calloc(1, sizeof *environment);
    TRY(environment);
    pthread_mutex_init(&environment->lock, NULL);
    handle_start(&environment->handle, SQL_HANDLE_ENV, &environment->lock);
    environment->version = SQL_OV_ODBC3;
    *out = environment;
    return true;
}

static bool new_connection(Environment *environment, SQLHANDLE *out, Error *error) {
    Connection *connection = memory_alloc(1, sizeof *connection, error);
    TRY(connection);
    pthread_mutex_init(&connection->lock, NULL);
    handle_start(&connection->handle, SQL_HANDLE_DBC, &connection->lock);
    connection->environment = environment;
    connection->autocommit = true;
    connection->isolation = SQL_TXN_READ_COMMITTED;
    *out = connection;
    return true;
}

static void statement_start(Statement *statement, Connection *connection) {
    handle_start(&statement->handle, SQL_HANDLE_STMT, &connection->lock);
    statement->connection = connection;
    descriptor_start(&statement->own_bindings, connection, statement, DESCRIPTOR_APPLICATION);
    descriptor_start(&statement->own_inputs, connection, statement, DESCRIPTOR_APPLICATION);
    descriptor_start(&statement->columns, connection, statement, DESCRIPTOR_COLUMNS);
    descriptor_start(&statement->parameters, connection, statement, DESCRIPTOR_PARAMETERS);
    statement->bindings = &statement->own_bindings;
    statement->inputs = &statement->own_inputs;
    statement->row_count = -1;
    statement->rowset_size = 1;
    statement->retrieve_data = SQL_RD_ON;
    statement->metadata_id = connection->metadata_id;
    statement->async.is_enabled = connection->is_async;
}

static bool new_child(Connection *connection, SQLSMALLINT kind, SQLHANDLE *out, Error *error) {
    TRY(connection_check_open(connection, error));
    Handle *child = memory_alloc(1, kind == SQL_HANDLE_STMT ? sizeof(Statement) : sizeof(Descriptor), error);
    TRY(child);
    if (kind == SQL_HANDLE_STMT)
        statement_start((Statement *)child, connection);
    else
        descriptor_start((Descriptor *)child, connection, NULL, DESCRIPTOR_APPLICATION);
    child->next = connection->children;
    connection->children = child;
    *out = child;
    return true;
}

SQLRETURN SQLAllocHandle(SQLSMALLINT kind, SQLHANDLE parent, SQLHANDLE *out) {
    if (out == NULL) return SQL_ERROR;
    *out = SQL_NULL_HANDLE;
    if (kind == SQL_HANDLE_ENV) return new_environment(out) ? SQL_SUCCESS : SQL_ERROR;
    if (kind == SQL_HANDLE_DBC) {
        ON_ENVIRONMENT(parent, new_connection(environment, out, error));
    }
    if (kind != SQL_HANDLE_STMT && kind != SQL_HANDLE_DESC) return SQL_ERROR;
    ON_CONNECTION(parent, new_child(connection, kind, out, error));
}

static void statement_end(Statement *statement) {
    async_join(statement);
    statement_discard(statement);
    buffer_free(&statement->piece.converted);
    buffer_free(&statement->bound);
    descriptor_end(&statement->own_bindings);
    descriptor_end(&statement->own_inputs);
    descriptor_end(&statement->columns);
    descriptor_end(&statement->parameters);
    handle_end(&statement->handle);
}

/* Statements that used a freed descriptor go back to their own. */
static void free_child(Connection *connection, Handle *child) {
    Handle **link = &connection->children;
    while (*link != child) link = &(*link)->next;
    *link = child->next;
    if (handle_check(SQL_HANDLE_STMT, child) != NULL) {
        statement_end((Statement *)child);
    } else {
        for (Handle *other = connection->children; other != NULL; other = other->next) {
            Statement *statement = (Statement *)handle_check(SQL_HANDLE_STMT, other);
            if (statement == NULL) continue;
            if (&statement->bindings->handle == child) statement->bindings = &statement->own_bindings;
            if (&statement->inputs->handle == child) statement->inputs = &statement->own_inputs;
        }
        descriptor_end((Descriptor *)child);
    }
    free(child);
}

void connection_free_children(Connection *connection) {
    while (connection->children != NULL) free_child(connection, connection->children);
}

static bool check_freeable(SQLSMALLINT kind, const Handle *handle, Error *error) {
    if (kind == SQL_HANDLE_DBC &&
        (((const Connection *)handle)->weir != NULL || ((const Connection *)handle)->browsed != NULL))
        return error_set(error, ODBC_SEQUENCE, "the connection is still open");
    if (kind == SQL_HANDLE_DESC && ((const Descriptor *)handle)->owner != NULL)
        return error_set(error, ODBC_AUTOMATIC_DESCRIPTOR, "a statement's own descriptor cannot be freed");
    return true;
}

SQLRETURN SQLFreeHandle(SQLSMALLINT kind, SQLHANDLE pointer) {
    Error error;
    Handle *handle = handle_enter(kind, pointer);
    if (handle == NULL) return SQL_INVALID_HANDLE;
    if (!check_freeable(kind, handle, &error)) return handle_leave(handle, false, &error);
    pthread_mutex_t *lock = handle->lock;
    if (kind == SQL_HANDLE_STMT || kind == SQL_HANDLE_DESC) {
        free_child(kind == SQL_HANDLE_STMT ? ((Statement *)handle)->connection : ((Descriptor *)handle)->connection,
                   handle);
        pthread_mutex_unlock(lock);
        return SQL_SUCCESS;
    }
    handle_end(handle);
    pthread_mutex_unlock(lock);
    pthread_mutex_destroy(lock);
    free(handle);
    return SQL_SUCCESS;
}

static bool free_part(Statement *statement, SQLUSMALLINT option, Error *error) {
    switch (option) {
    case SQL_CLOSE: statement_close(statement); return true;
    case SQL_UNBIND: descriptor_clear(statement->bindings); return true;
    case SQL_RESET_PARAMS:
        TRY(statement_check_idle(statement, error));
        descriptor_clear(statement->inputs);
        descriptor_clear(&statement->parameters);
        return true;
    default: return error_set(error, ODBC_BAD_ATTRIBUTE, "SQLFreeStmt has no option %u", option);
    }
}

SQLRETURN SQLFreeStmt(SQLHSTMT handle, SQLUSMALLINT option) {
    if (option == SQL_DROP) return SQLFreeHandle(SQL_HANDLE_STMT, handle);
    ON_STATEMENT(handle, free_part(statement, option, error));
}
