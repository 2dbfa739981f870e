/* cli/script.h: gathers lines into statements and backslash commands, and runs each as soon as it is whole.
 * A call that returns false has printed why, and has dropped the text that was waiting. */
#pragma once

#include "cli/client.h"

/* Start as {.client = ...}, with `file` if there is one. */
typedef struct Script {
    Client *client;
    const char *file;
    Buffer waiting;    /* the start of a statement; empty between statements */
    size_t lines_done; /* before `waiting` */
} Script;

/* Takes any number of whole lines. */
MUST_CHECK bool script_feed(Script *script, Text lines);

void script_free(Script *script);

/* Runs the whole of a -c or -f, up to its first failure. */
MUST_CHECK bool script_run_input(Client *client, Input input);
