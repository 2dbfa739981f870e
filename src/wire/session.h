/* wire/session.h: what the server and each client's thread share, and the replies that any request may end in. */
#pragma once

#include "engine/cursor.h"
#include "wire/message.h"
#include "wire/sasl.h"
#include "wire/server.h"

typedef enum SessionState {
    SESSION_LOGGING_IN,
    SESSION_BUSY,
    SESSION_WAITING,   /* for a message, inside a transaction or a pipeline */
    SESSION_IDLE,      /* nothing would be lost by closing it */
    SESSION_DISMISSED, /* told to leave; it stays so */
} SessionState;

typedef struct Session {
    Server *server;
    Address peer;
    Transport transport;
    _Atomic SessionState state;
    atomic_bool has_ended; /* its thread can be joined */

    /* Only the accepting thread uses these, and changes `next` under the server's lock. */
    struct Session *next;
    pthread_t thread;
    bool has_left; /* it had hung up at the last look */

    /* Set under the server's lock, as other threads cancel through them. */
    Connection *connection;
    int32_t cancel_key;

    Arena request;        /* lasts for one message */
    Text sql;             /* what an error's position refers to, if anything */
    Statement *unnamed;   /* the prepared statement without a name */
    bool is_in_pipeline;  /* extended messages have come since the last Sync */
    bool skips_to_sync;   /* after one of them failed */
    bool is_copying_out;  /* CopyDone is owed */
    bool is_writing_rows; /* a message may be half written, so notices must wait */
    Buffer notices;
    Buffer reported_settings; /* the values that the client was last told, as strings in setting_table's order */
    uint64_t reported_version;
} Session;

struct Server {
    Engine *engine;
    ServerOptions options;
    Tls tls;
    ScramVerifier administrator;
    unsigned char mock_secret[SCRAM_KEY_SIZE]; /* from which users that do not exist get their salts */
    int wakeup;                                /* an eventfd, for the accepting thread */
    atomic_int stop_requests;
    int64_t next_trim; /* when the accepting thread next gives free memory back, on clock_monotonic() */

    pthread_mutex_t lock;
    Session *sessions; /* chained, newest first */
    int64_t connection_count;
};

/* ---- server.c, for any thread ---- */

void server_log(const Server *server, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives the session its connection, unless there are too many (53300). */
MUST_CHECK bool server_admit(Session *session, const char *user, Error *error);

/* Does nothing unless a connection has this id and key. */
void server_cancel(Server *server, int32_t id, int32_t key);

/* Stops whatever the session is doing, and has it leave with 57P01. */
void server_dismiss(Session *session);

/* ---- login.c ---- */

/* From the first byte to AuthenticationOk. A cancel request succeeds without a connection. */
MUST_CHECK bool login_run(Session *session, Error *error);

/* ---- session.c ---- */

/* The whole conversation. The caller closes the connection and the transport. */
void session_run(Session *session);

/* Moves the notices that have waited to the output. */
void session_write_notices(Session *session);

/* ---- requests.c ---- */

/* Answers a Query or an extended message, short of ReadyForQuery. On failure the caller reports the error. */
MUST_CHECK bool request_answer(Session *session, Message *message, Error *error);

/* ---- copy.c ---- */

CopyChannel copy_channel_to(Session *session);
