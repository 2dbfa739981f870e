/* odbc/attributes.c: the attributes of environments, connections and statements. */
#include "odbc/connection.h"
#include "odbc/descriptor.h"
#include "odbc/diagnostics.h"

static bool unknown_attribute(SQLINTEGER attribute, Error *error) {
    return error_set(error, ODBC_BAD_ATTRIBUTE, "attribute %d is unknown, or cannot be used this way", (int)attribute);
}

static bool substitute(Handle *handle) {
    diagnostics_add(handle, ODBC_VALUE_CHANGED, "the attribute was given the nearest value that is supported");
    return true;
}

static bool set_environment(Environment *environment, SQLINTEGER attribute, SQLULEN value, Error *error) {
    if (attribute == SQL_ATTR_OUTPUT_NTS)
        return value == SQL_TRUE || error_set(error, ODBC_NOT_IMPLEMENTED, "strings always end with NUL");
    if (attribute != SQL_ATTR_ODBC_VERSION) return unknown_attribute(attribute, error);
    if (value != SQL_OV_ODBC2 && value != SQL_OV_ODBC3 && value != SQL_OV_ODBC3_80)
        return error_set(error, ODBC_BAD_VALUE, "unknown ODBC version");
    environment->version = (SQLINTEGER)value;
    return true;
}

SQLRETURN SQLSetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length) {
    ON_ENVIRONMENT(handle, set_environment(environment, attribute, (SQLULEN)value, error));
}

static bool get_environment(const Environment *environment, SQLINTEGER attribute, StringOut out, Error *error) {
    if (attribute == SQL_ATTR_OUTPUT_NTS) return odbc_give_integer(out, sizeof(SQLINTEGER), SQL_TRUE);
    if (attribute == SQL_ATTR_ODBC_VERSION) return odbc_give_integer(out, sizeof(SQLINTEGER), environment->version);
    return unknown_attribute(attribute, error);
}

SQLRETURN SQLGetEnvAttr(SQLHENV handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                        SQLINTEGER *length) {
    ON_ENVIRONMENT(handle, get_environment(environment, attribute, (StringOut){value, .length = length}, error));
}

static bool set_characteristics(Connection *connection, SQLUINTEGER isolation, bool read_only, Error *error) {
    if (isolation == connection->isolation && read_only == connection->read_only) return true;
    if (connection->weir != NULL && weir_transaction_status(connection->weir) != WEIR_IDLE)
        return error_set(error, ODBC_CANNOT_SET_NOW, "the attribute cannot be set inside a transaction");
    connection->isolation = isolation;
    connection->read_only = read_only;
    return connection->weir == NULL || connection_apply_characteristics(connection, error);
}

static bool set_catalog(StringIn in, Error *error) {
    Arena arena = {0};
    const char *name;
    if (in.wide && in.length > 0) in.length /= (SQLLEN)sizeof(SQLWCHAR);
    bool ok = odbc_string_read(&arena, in, &name, error);
    if (ok && name != NULL && *name != '\0' && !string_equal(name, "weir"))
        ok = error_set(error, ODBC_BAD_CATALOG, "catalog \"%s\" does not exist; the only one is \"weir\"", name);
    arena_free(&arena);
    return ok;
}

static bool set_connection(Connection *connection, SQLINTEGER attribute, StringIn in, Error *error) {
    SQLUINTEGER value = (SQLUINTEGER)(uintptr_t)in.data;
    switch (attribute) {
    case SQL_ATTR_AUTOCOMMIT:
        if (value != SQL_AUTOCOMMIT_OFF && !connection->autocommit && connection->weir != NULL)
            TRY(connection_end_transaction(connection, true, error));
        connection->autocommit = value != SQL_AUTOCOMMIT_OFF;
        return true;
    case SQL_ATTR_TXN_ISOLATION:
        if (value == 0 || value > SQL_TXN_SERIALIZABLE || (value & (value - 1)) != 0)
            return error_set(error, ODBC_BAD_VALUE, "unknown isolation level");
        return set_characteristics(connection, value, connection->read_only, error);
    case SQL_ATTR_ACCESS_MODE:
        return set_characteristics(connection, connection->isolation, value == SQL_MODE_READ_ONLY, error);
    case SQL_ATTR_CURRENT_CATALOG: return set_catalog(in, error);
    case SQL_ATTR_LOGIN_TIMEOUT: connection->login_timeout = MIN(value, INT32_MAX); return true;
    case SQL_ATTR_METADATA_ID: connection->metadata_id = value != SQL_FALSE; return true;
    case SQL_ATTR_QUIET_MODE: return true;
    case SQL_ATTR_CONNECTION_TIMEOUT:
    case SQL_ATTR_PACKET_SIZE: return value == 0 || substitute(&connection->handle);
    case SQL_ATTR_ASYNC_ENABLE: connection->is_async = value != SQL_ASYNC_ENABLE_OFF; return true;
    default: return unknown_attribute(attribute, error);
    }
}

SQLRETURN SQLSetConnectAttr(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length) {
    ON_CONNECTION(handle, set_connection(connection, attribute, NARROW_IN(value, length), error));
}

SQLRETURN SQLSetConnectAttrW(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length) {
    ON_CONNECTION(handle, set_connection(connection, attribute, WIDE_IN(value, length), error));
}

static bool get_connection(Connection *connection, SQLINTEGER attribute, StringOut out, Error *error) {
    const size_t size = sizeof(SQLUINTEGER);
    switch (attribute) {
    case SQL_ATTR_AUTOCOMMIT: return odbc_give_integer(out, size, connection->autocommit);
    case SQL_ATTR_TXN_ISOLATION: return odbc_give_integer(out, size, connection->isolation);
    case SQL_ATTR_ACCESS_MODE: return odbc_give_integer(out, size, connection->read_only);
    case SQL_ATTR_CURRENT_CATALOG: return odbc_string_write(&connection->handle, "weir", out, error);
    case SQL_ATTR_LOGIN_TIMEOUT: return odbc_give_integer(out, size, connection->login_timeout);
    case SQL_ATTR_METADATA_ID: return odbc_give_integer(out, size, connection->metadata_id);
    case SQL_ATTR_CONNECTION_DEAD:
        return odbc_give_integer(
            out, size, connection->weir == NULL || weir_transaction_status(connection->weir) == WEIR_DISCONNECTED);
    case SQL_ATTR_CONNECTION_TIMEOUT:
    case SQL_ATTR_PACKET_SIZE:
    case SQL_ATTR_AUTO_IPD: return odbc_give_integer(out, size, 0);
    case SQL_ATTR_ASYNC_ENABLE: return odbc_give_integer(out, size, connection->is_async);
    default: return unknown_attribute(attribute, error);
    }
}

SQLRETURN SQLGetConnectAttr(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                            SQLINTEGER *length) {
    ON_CONNECTION(handle, get_connection(connection, attribute,
                                         (StringOut){value, capacity, STRING_NARROW, NULL, length}, error));
}

SQLRETURN SQLGetConnectAttrW(SQLHDBC handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                             SQLINTEGER *length) {
    ON_CONNECTION(handle, get_connection(connection, attribute,
                                         (StringOut){value, capacity, STRING_WIDE_BYTES, NULL, length}, error));
}

typedef struct HeaderField {
    Descriptor *descriptor; /* NULL if the attribute is not a descriptor's */
    int field;
} HeaderField;

static HeaderField header_field(Statement *statement, SQLINTEGER attribute) {
    switch (attribute) {
    case SQL_ATTR_ROW_ARRAY_SIZE: return (HeaderField){statement->bindings, SQL_DESC_ARRAY_SIZE};
    case SQL_ATTR_ROW_BIND_TYPE: return (HeaderField){statement->bindings, SQL_DESC_BIND_TYPE};
    case SQL_ATTR_ROW_BIND_OFFSET_PTR: return (HeaderField){statement->bindings, SQL_DESC_BIND_OFFSET_PTR};
    case SQL_ATTR_ROW_OPERATION_PTR: return (HeaderField){statement->bindings, SQL_DESC_ARRAY_STATUS_PTR};
    case SQL_ATTR_ROW_STATUS_PTR: return (HeaderField){&statement->columns, SQL_DESC_ARRAY_STATUS_PTR};
    case SQL_ATTR_ROWS_FETCHED_PTR: return (HeaderField){&statement->columns, SQL_DESC_ROWS_PROCESSED_PTR};
    case SQL_ATTR_PARAMSET_SIZE: return (HeaderField){statement->inputs, SQL_DESC_ARRAY_SIZE};
    case SQL_ATTR_PARAM_BIND_TYPE: return (HeaderField){statement->inputs, SQL_DESC_BIND_TYPE};
    case SQL_ATTR_PARAM_BIND_OFFSET_PTR: return (HeaderField){statement->inputs, SQL_DESC_BIND_OFFSET_PTR};
    case SQL_ATTR_PARAM_OPERATION_PTR: return (HeaderField){statement->inputs, SQL_DESC_ARRAY_STATUS_PTR};
    case SQL_ATTR_PARAM_STATUS_PTR: return (HeaderField){&statement->parameters, SQL_DESC_ARRAY_STATUS_PTR};
    case SQL_ATTR_PARAMS_PROCESSED_PTR: return (HeaderField){&statement->parameters, SQL_DESC_ROWS_PROCESSED_PTR};
    default: return (HeaderField){0};
    }
}

/* The attributes that take any number. */
static SQLULEN *plain_attribute(Statement *statement, SQLINTEGER attribute) {
    switch (attribute) {
    case SQL_ATTR_ASYNC_ENABLE: return &statement->async.is_enabled;
    case SQL_ATTR_MAX_ROWS: return &statement->max_rows;
    case SQL_ATTR_NOSCAN: return &statement->no_scan;
    case SQL_ATTR_QUERY_TIMEOUT: return &statement->timeout;
    case SQL_ATTR_RETRIEVE_DATA: return &statement->retrieve_data;
    case SQL_ATTR_METADATA_ID: return &statement->metadata_id;
    case SQL_ROWSET_SIZE: return &statement->rowset_size;
    default: return NULL;
    }
}

/* The value of an attribute that has only one, or -1. */
static SQLLEN fixed_attribute(SQLINTEGER attribute) {
    switch (attribute) {
    case SQL_ATTR_CONCURRENCY: return SQL_CONCUR_READ_ONLY;
    case SQL_ATTR_CURSOR_SENSITIVITY: return SQL_UNSPECIFIED;
    case SQL_ATTR_ENABLE_AUTO_IPD:
    case SQL_ATTR_FETCH_BOOKMARK_PTR:
    case SQL_ATTR_KEYSET_SIZE:
    case SQL_ATTR_MAX_LENGTH:
    case SQL_ATTR_SIMULATE_CURSOR:
    case SQL_ATTR_USE_BOOKMARKS: return 0;
    default: return -1;
    }
}

static bool use_descriptor(Descriptor **slot, Descriptor *own, SQLHDESC handle, Error *error) {
    Descriptor *given = handle == NULL ? own : (Descriptor *)handle_check(SQL_HANDLE_DESC, handle);
    if (given == NULL || given->connection != own->connection)
        return error_set(error, ODBC_BAD_VALUE, "that is not a descriptor of this connection");
    if (given != own && given->owner != NULL)
        return error_set(error, ODBC_AUTOMATIC_DESCRIPTOR, "a statement's own descriptor cannot be shared");
    *slot = given;
    return true;
}

static bool set_statement(Statement *statement, SQLINTEGER attribute, void *pointer, Error *error) {
    SQLULEN value = (SQLULEN)pointer, *plain = plain_attribute(statement, attribute);
    HeaderField header = header_field(statement, attribute);
    if (header.descriptor != NULL) return descriptor_set_field(header.descriptor, 0, header.field, pointer, error);
    if (attribute == SQL_ROWSET_SIZE && (value < 1 || value > INT32_MAX))
        return error_set(error, ODBC_BAD_VALUE, "invalid rowset size");
    if (plain != NULL) {
        *plain = value;
        return true;
    }
    if (fixed_attribute(attribute) >= 0)
        return value == (SQLULEN)fixed_attribute(attribute) || substitute(&statement->handle);
    switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC: return use_descriptor(&statement->bindings, &statement->own_bindings, pointer, error);
    case SQL_ATTR_APP_PARAM_DESC: return use_descriptor(&statement->inputs, &statement->own_inputs, pointer, error);
    case SQL_ATTR_CURSOR_SCROLLABLE:
    case SQL_ATTR_CURSOR_TYPE:
        if (statement->result.open) return error_set(error, ODBC_CURSOR_STATE, "the cursor is open");
        statement->cursor_type = value == SQL_CURSOR_FORWARD_ONLY ? SQL_CURSOR_FORWARD_ONLY : SQL_CURSOR_STATIC;
        return attribute != SQL_ATTR_CURSOR_TYPE || value == statement->cursor_type || substitute(&statement->handle);
    default: return unknown_attribute(attribute, error);
    }
}

SQLRETURN SQLSetStmtAttr(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length) {
    ON_STATEMENT(handle, set_statement(statement, attribute, value, error));
}

SQLRETURN SQLSetStmtAttrW(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length) {
    return SQLSetStmtAttr(handle, attribute, value, length);
}

static bool get_statement(Statement *statement, SQLINTEGER attribute, StringOut out, Error *error) {
    const size_t size = sizeof(SQLULEN);
    HeaderField header = header_field(statement, attribute);
    if (header.descriptor != NULL) {
        SQLLEN value = 0;
        TRY(descriptor_get_field(header.descriptor, &statement->handle, 0, header.field, out, &value, error));
        return odbc_give_integer(out, size, value);
    }
    const SQLULEN *plain = plain_attribute(statement, attribute);
    if (plain != NULL) return odbc_give_integer(out, size, (int64_t)*plain);
    if (fixed_attribute(attribute) >= 0) return odbc_give_integer(out, size, fixed_attribute(attribute));
    switch (attribute) {
    case SQL_ATTR_APP_ROW_DESC: return odbc_give_integer(out, size, (intptr_t)statement->bindings);
    case SQL_ATTR_APP_PARAM_DESC: return odbc_give_integer(out, size, (intptr_t)statement->inputs);
    case SQL_ATTR_IMP_ROW_DESC: return odbc_give_integer(out, size, (intptr_t)&statement->columns);
    case SQL_ATTR_IMP_PARAM_DESC: return odbc_give_integer(out, size, (intptr_t)&statement->parameters);
    case SQL_ATTR_CURSOR_TYPE: return odbc_give_integer(out, size, (int64_t)statement->cursor_type);
    case SQL_ATTR_CURSOR_SCROLLABLE: return odbc_give_integer(out, size, statement->cursor_type == SQL_CURSOR_STATIC);
    case SQL_ATTR_ROW_NUMBER: return odbc_give_integer(out, size, statement->result.current);
    default: return unknown_attribute(attribute, error);
    }
}

SQLRETURN SQLGetStmtAttr(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                         SQLINTEGER *length) {
    ON_STATEMENT(handle, get_statement(statement, attribute, (StringOut){value, .length = length}, error));
}

SQLRETURN SQLGetStmtAttrW(SQLHSTMT handle, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                          SQLINTEGER *length) {
    return SQLGetStmtAttr(handle, attribute, value, capacity, length);
}
