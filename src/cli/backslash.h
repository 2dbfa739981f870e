/* cli/backslash.h: the commands that start with a backslash, such as \d. */
#pragma once

#include "cli/client.h"

typedef struct BackslashCommand {
    const char *name;
    const char *argument; /* its name in the help, or NULL if it takes none */
    const char *summary;
    bool (*run)(Client *client, Text argument); /* prints its own errors */
} BackslashCommand;

/* Ends with a zeroed entry. */
extern const BackslashCommand backslash_commands[];

/* Runs a line that starts with a backslash. On failure it has printed why. */
MUST_CHECK bool backslash_run(Client *client, Text line);
