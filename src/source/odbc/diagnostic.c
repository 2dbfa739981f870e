/* source/odbc/diagnostic.c: turns a driver's diagnostic into PostgreSQL's SQLSTATE and a message without secrets. */
#include <stdio.h>

#include "base/utf8.h"
#include "source/odbc/connection.h"

enum { MOST_MESSAGE_BYTES = 4096 };

typedef struct Diagnostic {
    char state[SQL_SQLSTATE_SIZE + 1];
    SQLINTEGER native;
    char message[MOST_MESSAGE_BYTES];
} Diagnostic;

static const char *translate(const Dialect *dialect, const Diagnostic *diagnostic) {
    /* By prefix. What is left is the standard's, which PostgreSQL shares. */
    static const char *const states[][2] = {
        {"42S01", "42P07"}, {"42S02", "42P01"}, {"42S11", "42P07"}, {"42S12", "42704"}, {"42S21", "42701"},
        {"42S22", "42703"}, {"22018", "22P02"}, {"21S", "42601"},   {"08S01", "08006"}, {"HY001", "53200"},
        {"HY008", "57014"}, {"HYT00", "57014"}, {"HYT01", "08006"}, {"HYC00", "0A000"}, {"IM001", "0A000"},
        {"HY", "HV000"},    {"IM", "HV000"},    {"S1", "HV000"},
    };
    char native[16];
    snprintf(native, sizeof native, "%d", (int)diagnostic->native);
    const char *listed = dialect_sqlstate(dialect, native);
    if (listed == NULL) listed = dialect_sqlstate(dialect, diagnostic->state);
    for (size_t i = 0; listed == NULL && i < COUNT_OF(states); i++) {
        if (text_starts_with(text_of(diagnostic->state), states[i][0])) listed = states[i][1];
    }
    return listed != NULL ? listed : diagnostic->state;
}

/* Drops the [vendor][component] marks before it. */
static const char *tidy(char *message, List secrets) {
    LIST_EACH (const char, secret, secrets) {
        size_t length = strlen(secret);
        for (char *at = message; length > 0 && (at = strstr(at, secret)) != NULL; at += length) memset(at, '*', length);
    }
    for (size_t at = 0, length = strlen(message); at < length; at++) {
        at += utf8_valid_length((Text){message + at, length - at});
        if (at < length) message[at] = '?';
    }
    for (char *at = message; (at = strpbrk(at, "\n\t")) != NULL;) *at = ' ';
    while (*message == '[' && strchr(message, ']') != NULL) message = strchr(message, ']') + 1;
    return message + strspn(message, " ");
}

/* ODBC has no code for a server that is full, so only the words tell. */
static const char *refusal_sqlstate(const char *sqlstate, const char *message) {
    static const char *const phrases[] = {"too many connections", "too many clients", "connection slots",
                                          "max_user_connections"};
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (strcasestr(message, phrases[i]) != NULL) return SQLSTATE_TOO_MANY_CONNECTIONS;
    }
    return text_starts_with(text_of(sqlstate), "28") ? sqlstate : SQLSTATE_UNABLE_TO_CONNECT;
}

bool odbc_check(OdbcConnection *connection, SQLHSTMT statement, SQLRETURN result, Error *error) {
    if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return true;
    Diagnostic diagnostic = {"HY000", 0, "the driver gave no reason"};
    SQLSMALLINT length = 0;
    connection->manager.SQLGetDiagRec(statement != NULL ? SQL_HANDLE_STMT : SQL_HANDLE_DBC,
                                      statement != NULL ? statement : connection->handle, 1,
                                      (SQLCHAR *)diagnostic.state, &diagnostic.native, (SQLCHAR *)diagnostic.message,
                                      sizeof diagnostic.message, &length);
    const Source *source = connection->base.source;
    const char *sqlstate = translate(source->dialect, &diagnostic);
    const char *message = tidy(diagnostic.message, connection->secrets);
    if (!connection->is_connected) {
        return error_set(error, refusal_sqlstate(sqlstate, message), "could not connect to source \"%s\": %s",
                         source->name, message);
    }
    const Environment *environment = connection->base.environment;
    if (environment != NULL && !cancel_check(environment->cancel, error)) {
        connection->base.is_broken = true; /* some drivers cancel by dropping the connection */
        return false;
    }
    if (connection->watch.has_lost_patience) {
        connection->base.is_broken = true;
        return source_fail_silent(&connection->base, error);
    }
    if (string_equal(sqlstate, SQLSTATE_QUERY_CANCELED))
        source_fail_stopped(&connection->base, text_of(message), error);
    else
        error_write(error, 0, sqlstate, "source \"%s\": %s", source->name, message);
    /* A driver may give a lost connection only the general HY000. */
    if (!error_is(error, "08") && !error_is(error, "57P") && odbc_is_alive(&connection->base)) return false;
    connection->base.is_broken = true;
    return error_set(error, SQLSTATE_CONNECTION_FAILURE, "lost the connection to source \"%s\": %s", source->name,
                     message);
}
