/* cli/serve_options.c: the command line of `weir serve`. */
#include "cli/serve_options.h"

#include <getopt.h>

#include "engine/settings.h"
#include "types/integer.h"

#define DEFAULT_ADDRESS "127.0.0.1:5439"

const char serve_options_help[] =
    "Serves the sources as one PostgreSQL database, named weir.\n"
    "\n"
    "Usage:\n"
    "  weir serve [OPTION]... [[NAME=]URI]...\n"
    "\n"
    "Options:\n"
    "      --listen HOST:PORT      where to listen (default " DEFAULT_ADDRESS ")\n"
    "      --catalog FILE          keep sources, views, users and grants in FILE\n"
    "      --extension NAME        load a bundled extension, or one by its path; may be repeated\n"
    "  -f, --file FILE             run the SQL in FILE before listening; may be repeated\n"
    "  -c, --command SQL           run SQL before listening; may be repeated\n"
    "      --tls-cert FILE         offer TLS with this PEM certificate chain\n"
    "      --tls-key FILE          the certificate's private key\n"
    "      --insecure              let clients beyond loopback connect without TLS\n"
    "      --max-connections N     refuse clients beyond N (default 1000)\n"
    "      --memory-limit SIZE     hold at most SIZE of rows in memory (default: half the machine's)\n"
    "      --temp-file-limit SIZE  keep at most SIZE in temporary files (default: no limit)\n"
    "      --login-timeout SECS    close a client that has not logged in by then (default 10)\n"
    "      --drain-timeout SECS    how long SIGTERM waits for open transactions (default 10)\n"
    "      --log-slow MILLISECS    log statements that take this long (default 1000; -1 for none)\n"
    "  -h, --help                  show this help\n"
    "\n"
    "The administrator is user weir, with the password in WEIR_PASSWORD. If that is not set,\n"
    "weir makes one up and prints how to connect. The log goes to standard error.\n"
    "\"weir --help\" lists the kinds of source.\n"
    "\n"
    "Example:\n"
    "  weir serve crm=postgresql://app@db1/crm shop=shop.db\n";

static const ServerOptions defaults = {
    .max_connections = 1000, .login_timeout = 10000, .drain_timeout = 10000, .slow_statement = 1000};

enum {
    OPTION_LISTEN = OPTION_FIRST_UNSHARED,
    OPTION_CERTIFICATE,
    OPTION_KEY,
    OPTION_INSECURE,
    OPTION_MAX_CONNECTIONS,
    OPTION_MEMORY_LIMIT,
    OPTION_FILE_LIMIT,
    OPTION_LOGIN_TIMEOUT,
    OPTION_DRAIN_TIMEOUT,
    OPTION_LOG_SLOW,
};

static const struct option long_options[] = {
    {"listen", required_argument, NULL, OPTION_LISTEN},
    {"catalog", required_argument, NULL, OPTION_CATALOG},
    {"extension", required_argument, NULL, OPTION_EXTENSION},
    {"file", required_argument, NULL, 'f'},
    {"command", required_argument, NULL, 'c'},
    {"tls-cert", required_argument, NULL, OPTION_CERTIFICATE},
    {"tls-key", required_argument, NULL, OPTION_KEY},
    {"insecure", no_argument, NULL, OPTION_INSECURE},
    {"max-connections", required_argument, NULL, OPTION_MAX_CONNECTIONS},
    {"memory-limit", required_argument, NULL, OPTION_MEMORY_LIMIT},
    {"temp-file-limit", required_argument, NULL, OPTION_FILE_LIMIT},
    {"login-timeout", required_argument, NULL, OPTION_LOGIN_TIMEOUT},
    {"drain-timeout", required_argument, NULL, OPTION_DRAIN_TIMEOUT},
    {"log-slow", required_argument, NULL, OPTION_LOG_SLOW},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool take_number(const char *name, const char *value, int least, int unit, int64_t *out, Error *error) {
    if (!integer_parse(text_of(value), TYPE_INT4, out, error) || *out < least)
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "option \"--%s\" needs a whole number of at least %d, not \"%s\"", name, least, value);
    *out *= unit;
    return true;
}

static bool take_option(void *context, const struct option *option, const char *value, Error *error) {
    ServeOptions *options = context;
    ServerOptions *server = &options->server;
    switch (option->val) {
    case OPTION_LISTEN: options->address = value; return true;
    case OPTION_CERTIFICATE: server->certificate = value; return true;
    case OPTION_KEY: server->key = value; return true;
    case OPTION_INSECURE: server->is_insecure = true; return true;
    case OPTION_MAX_CONNECTIONS: return take_number(option->name, value, 1, 1, &server->max_connections, error);
    case OPTION_MEMORY_LIMIT: return settings_read_size("--memory-limit", value, &options->memory_limit, error);
    case OPTION_FILE_LIMIT: return settings_read_size("--temp-file-limit", value, &options->file_limit, error);
    case OPTION_LOGIN_TIMEOUT: return take_number(option->name, value, 1, 1000, &server->login_timeout, error);
    case OPTION_DRAIN_TIMEOUT: return take_number(option->name, value, 0, 1000, &server->drain_timeout, error);
    default: return take_number(option->name, value, -1, 1, &server->slow_statement, error);
    }
}

bool serve_options_parse(Arena *arena, int argc, char **argv, ServeOptions *out, Error *error) {
    *out = (ServeOptions){.address = DEFAULT_ADDRESS, .server = defaults};
    OptionSet set = {.short_options = "-:c:f:h", .long_options = long_options, .take = take_option, .context = out};
    TRY(options_parse_set(arena, argc, argv, &set, &out->setup, error));
    return out->setup.help ||
           (listener_resolve(&out->server.listener, out->address, error) && server_check_options(&out->server, error));
}
