/* cli/shell.h: the interactive shell. */
#pragma once

#include "cli/client.h"

/* Returns when the user quits. A failed statement does not make it fail. */
MUST_CHECK bool shell_run(Client *client);
