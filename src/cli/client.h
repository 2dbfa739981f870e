/* cli/client.h: the command's connection, which runs one statement at a time and prints what comes of it.
 * A call that returns false has already printed why. */
#pragma once

#include "cli/copy_stream.h"
#include "cli/options.h"
#include "cli/report.h"

typedef struct Client {
    weir_conn *connection;
    const Format *format;
    CopyStream copy;
    bool timing;         /* print how long each statement took */
    bool quit;           /* the user asked to stop */
    bool muted;          /* drop notices and progress, while the shell asks questions of its own */
    bool shows_progress; /* the terminal's current line is the progress line */
} Client;

/* Opens the catalog and attaches the sources. The client is to be closed even on failure. */
MUST_CHECK bool client_open(Client *client, const Options *options);
void client_close(Client *client);

/* What to print of a result without rows. */
typedef enum EmptyResult { EMPTY_SHOWN, EMPTY_HIDDEN } EmptyResult;

MUST_CHECK bool client_run(Client *client, const char *sql, Origin origin, EmptyResult empty);
