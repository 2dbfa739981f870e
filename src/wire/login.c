/* wire/login.c: a connection's opening: encryption, the startup packet, authentication and the client's settings. */
#include "engine/access.h"
#include "types/integer.h"
#include "wire/session.h"

/* A startup packet opens with the protocol's version, or with one of the other three. */
enum { PROTOCOL_3 = 3 << 16, CANCEL_REQUEST = 80877102, TLS_REQUEST = 80877103, GSS_REQUEST = 80877104 };

typedef struct Parameter {
    const char *name, *value;
} Parameter;

/* What the packet says, in the session's request arena. */
typedef struct Startup {
    const char *user, *database, *options;
    List settings;   /* of Parameter */
    List extensions; /* of char: the protocol options that the client asks for, none of which exists */
} Startup;

static bool answer_encryption_request(Session *session, bool is_granted, Error *error) {
    Transport *transport = &session->transport;
    /* Anyone on the way could have added those bytes, and they would pass for encrypted ones. */
    if (is_granted && transport_buffered(transport) > 0)
        return message_violation(error, "received unencrypted data after SSL request");
    buffer_append_char(&transport->output, is_granted ? 'S' : 'N');
    return transport_flush(transport, NULL, error) &&
           (!is_granted || transport_start_tls(transport, &session->server->tls, error));
}

/* Receives the first packet that does not ask for encryption. Each kind may be asked for once. */
static bool negotiate_encryption(Session *session, Message *packet, int32_t *code, Error *error) {
    for (bool asked_tls = false, asked_gss = false;;) {
        TRY(message_receive_startup(&session->transport, packet, error) && message_take_int32(packet, code, error));
        bool *asked = *code == TLS_REQUEST ? &asked_tls : *code == GSS_REQUEST ? &asked_gss : NULL;
        if (asked == NULL || *asked || session->transport.tls != NULL) return true;
        *asked = true;
        TRY(message_expect_end(packet, error) &&
            answer_encryption_request(session, *code == TLS_REQUEST && session->server->tls.context != NULL, error));
    }
}

/* It gets no answer, so that a key cannot be tried out. */
static bool forward_cancel(Session *session, Message *packet, Error *error) {
    int32_t id = 0, key = 0;
    TRY(message_take_int32(packet, &id, error) && message_take_int32(packet, &key, error) &&
        message_expect_end(packet, error));
    server_cancel(session->server, id, key);
    return true;
}

static bool add_parameter(Arena *arena, Startup *startup, Parameter parameter, Error *error) {
    if (string_equal(parameter.name, "user")) {
        startup->user = parameter.value;
    } else if (string_equal(parameter.name, "database")) {
        startup->database = parameter.value;
    } else if (string_equal(parameter.name, "options")) {
        startup->options = parameter.value;
    } else if (string_equal(parameter.name, "replication")) {
        bool is_wanted = true;
        return (boolean_parse(text_of(parameter.value), &is_wanted) && !is_wanted) ||
               error_set(error, SQLSTATE_NOT_SUPPORTED, "replication connections are not supported");
    } else if (text_starts_with(text_of(parameter.name), "_pq_.")) {
        return list_push(arena, &startup->extensions, parameter.name, error);
    } else {
        return list_push_made(arena, &startup->settings, arena_copy(arena, &parameter, sizeof parameter, error), error);
    }
    return true;
}

static bool read_startup(Arena *arena, Message packet, Startup *startup, Error *error) {
    *startup = (Startup){.user = "", .database = "", .options = ""};
    TRY(arena_copy_text(arena, packet.rest, &packet.rest, error));
    for (;;) {
        Parameter parameter;
        TRY(parameter.name = message_take_string(&packet, error));
        if (parameter.name[0] == '\0') break;
        TRY((parameter.value = message_take_string(&packet, error)) && add_parameter(arena, startup, parameter, error));
    }
    TRY(message_expect_end(&packet, error));
    return startup->user[0] != '\0' ||
           error_set(error, SQLSTATE_INVALID_AUTHORIZATION, "no user name specified in startup packet");
}

static void write_version_offer(Buffer *out, List extensions) {
    size_t start = message_begin(out, SERVER_NEGOTIATE_VERSION);
    message_put_int32(out, PROTOCOL_3);
    message_put_int32(out, (int64_t)extensions.count);
    LIST_EACH (const char, name, extensions) message_put_string(out, name);
    message_end(out, start);
}

static bool check_encryption(const Session *session, Error *error) {
    if (session->transport.tls != NULL || session->server->options.is_insecure || address_is_loopback(&session->peer))
        return true;
    return error_set(error, SQLSTATE_INVALID_AUTHORIZATION, "a connection from another machine must use TLS") ||
           error_hint(error, "Connect with sslmode=require or stricter.");
}

/* Every name takes the same steps, so that neither the answers nor their timing tell which users exist. */
static bool authenticate(Session *session, const char *user, Error *error) {
    const Server *server = session->server;
    ScramVerifier mock, stored;
    const char *text = NULL;
    TRY(sasl_mock_verifier(server->mock_secret, user, &mock, error) &&
        access_verifier(server->engine, user, &session->request, &text, error));
    const ScramVerifier *verifier = text != NULL && scram_parse(text, &stored) ? &stored : &mock;
    if (string_equal(user, ENGINE_ADMINISTRATOR)) verifier = &server->administrator;
    Text end_point = {(const char *)server->tls.end_point,
                      session->transport.tls != NULL ? server->tls.end_point_length : 0};
    bool is_proven = false;
    TRY(sasl_exchange(&session->transport, verifier, end_point, &session->request, &is_proven, error));
    return (is_proven && verifier != &mock) ||
           error_set(error, SQLSTATE_INVALID_PASSWORD, "password authentication failed for user \"%s\"", user);
}

/* Ends the next word of `options` in place; a backslash keeps the character after it. NULL after the last. */
static char *take_word(char **rest) {
    char *from = *rest;
    while (ascii_is_space(*from)) from++;
    if (*from == '\0') return NULL;
    char *word = from, *to = from;
    while (*from != '\0' && !ascii_is_space(*from)) {
        if (*from == '\\' && from[1] != '\0') from++;
        *to++ = *from++;
    }
    *rest = from + (*from != '\0');
    *to = '\0';
    return word;
}

/* Each is -c name=value, -cname=value or --name=value. */
static bool apply_options(Connection *connection, char *options, Error *error) {
    for (char *word; (word = take_word(&options)) != NULL;) {
        bool is_setting = word[0] == '-' && (word[1] == 'c' || word[1] == '-');
        char *name = !is_setting ? NULL : word[2] != '\0' ? word + 2 : take_word(&options);
        char *equals = name == NULL ? NULL : strchr(name, '=');
        if (equals == NULL)
            return error_set(error, SQLSTATE_SYNTAX_ERROR, "invalid connection option \"%s\"", name ? name : word) ||
                   error_hint(error, "Write each setting as -c name=value.");
        *equals = '\0';
        for (char *dash = name; (dash = strchr(dash, '-')) != NULL;) *dash = '_';
        TRY(settings_set_default(connection, name, equals + 1, error));
    }
    return true;
}

static bool open_connection(Session *session, const Startup *startup, Error *error) {
    if (startup->database[0] != '\0' && !string_equal(startup->database, ENGINE_DATABASE))
        return error_set(error, SQLSTATE_INVALID_CATALOG_NAME, "database \"%s\" does not exist", startup->database) ||
               error_hint(error, "The gateway's one database is named \"%s\".", ENGINE_DATABASE);
    char *options = arena_strdup(&session->request, startup->options, error);
    TRY(options && server_admit(session, startup->user, error) && apply_options(session->connection, options, error));
    LIST_EACH (const Parameter, setting, startup->settings) {
        TRY(settings_set_default(session->connection, setting->name, setting->value, error));
    }
    return true;
}

bool login_run(Session *session, Error *error) {
    Message packet;
    Startup startup;
    int32_t code = 0;
    TRY(negotiate_encryption(session, &packet, &code, error));
    if (code == CANCEL_REQUEST) return forward_cancel(session, &packet, error);
    uint32_t major = (uint32_t)code >> 16, minor = (uint32_t)code & 0xffff;
    if (major != PROTOCOL_3 >> 16)
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "unsupported frontend protocol %u.%u: server supports 3.0",
                         major, minor);
    TRY(read_startup(&session->request, packet, &startup, error));
    if (minor > 0 || startup.extensions.count > 0) write_version_offer(&session->transport.output, startup.extensions);
    return check_encryption(session, error) && authenticate(session, startup.user, error) &&
           open_connection(session, &startup, error);
}
