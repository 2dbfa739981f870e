/* cli/client.c: the command's connection, which runs one statement at a time and prints what comes of it. */
#include "cli/client.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "cli/interrupt.h"

#define CLEAR_LINE "\r\033[K"

static const double QUIET_SECONDS = 1.0;

static void clear_progress(Client *client) {
    if (client->shows_progress) (void)fputs(CLEAR_LINE, stderr);
    client->shows_progress = false;
}

static void show_progress(void *context, double seconds, int64_t source_rows) {
    Client *client = context;
    if (seconds < QUIET_SECONDS || client->muted) return;
    (void)fprintf(stderr, CLEAR_LINE "Running for %.1f s, %" PRId64 " rows from sources. Ctrl-C cancels.", seconds,
                  source_rows);
    client->shows_progress = true;
}

static void show_notice(void *context, const char *severity, const char *sqlstate, const char *message) {
    Client *client = context;
    if (client->muted) return;
    clear_progress(client);
    (void)fprintf(stderr, "%s: %s\n", severity, message);
}

static bool can_show_progress(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal != NULL && !string_equal(terminal, "dumb");
}

bool client_open(Client *client, const Options *options) {
    *client = (Client){.format = options->format, .copy.input = stdin};
    if (weir_open(options->catalog, &client->connection) != WEIR_OK)
        return report_failure(client->connection, (Origin){0});
    interrupt_watch(client->connection);
    weir_on_notice(client->connection, show_notice, client);
    weir_on_copy(client->connection, copy_stream_write, copy_stream_read, &client->copy);
    if (can_show_progress()) weir_on_progress(client->connection, show_progress, client);
    LIST_EACH (const char, name, options->extensions) {
        if (weir_load_extension(client->connection, name) != WEIR_OK)
            return report_failure(client->connection, (Origin){0});
    }
    for (size_t i = 0; i < options->source_count; i++) {
        int status = weir_attach(client->connection, options->sources[i].name, options->sources[i].uri);
        clear_progress(client);
        if (status != WEIR_OK) return report_failure(client->connection, (Origin){0});
    }
    return true;
}

void client_close(Client *client) {
    interrupt_watch(NULL);
    weir_close(client->connection);
    copy_stream_free(&client->copy);
}

static int step(Client *client, weir_stmt *statement) {
    int status = weir_step(statement);
    if (UNLIKELY(client->shows_progress)) clear_progress(client);
    return status;
}

/* The library forgets a cancel that comes between statements, so the command checks for itself too. */
static bool check_interrupt(Error *error) {
    return !interrupt_is_pending() ||
           error_set(error, SQLSTATE_QUERY_CANCELED, "canceling statement due to user request");
}

/* `*status` is that of the latest step. A failed statement is left for the caller to find there. */
static bool print_rows(Client *client, Output *output, int *status, Error *error) {
    TRY(client->format->begin(output, error));
    for (; *status == WEIR_ROW; *status = step(client, output->statement)) {
        TRY(check_interrupt(error) && client->format->row(output, error));
        output->row_count++;
        if (output_is_full(output)) TRY(output_flush(output, error));
    }
    return *status == WEIR_ERROR || (client->format->end(output, error) && output_flush(output, error));
}

static bool print_result(Client *client, weir_stmt *statement, EmptyResult empty, int *status, Error *error) {
    TRY(check_interrupt(error));
    *status = step(client, statement);
    bool printed_copy = client->copy.has_written;
    TRY(copy_stream_finish(&client->copy, *status != WEIR_ERROR, error));
    if (printed_copy || *status == WEIR_ERROR || (*status == WEIR_DONE && empty == EMPTY_HIDDEN)) return true;
    if (!weir_returns_rows(statement)) {
        const char *tag = weir_command_tag(statement);
        return !client->format->prints_tags || tag[0] == '\0' || output_printf(error, "%s\n", tag);
    }
    Output output = {.statement = statement, .column_count = weir_column_count(statement)};
    bool printed = print_rows(client, &output, status, error);
    output_free(&output);
    return printed;
}

bool client_run(Client *client, const char *sql, Origin origin, EmptyResult empty) {
    Error error;
    weir_stmt *statement = NULL;
    int64_t started = clock_monotonic();
    int status = weir_prepare(client->connection, sql, &statement);
    clear_progress(client);
    bool ok = status == WEIR_ERROR || print_result(client, statement, empty, &status, &error) || report_error(&error);
    if (ok && status == WEIR_ERROR) ok = report_failure(client->connection, origin);
    weir_finalize(statement);
    /* Standard error, so that timing never breaks CSV or JSON. */
    if (client->timing && origin.sql != NULL)
        (void)fprintf(stderr, "Time: %.3f ms\n", (double)(clock_monotonic() - started) / 1000);
    return ok;
}
