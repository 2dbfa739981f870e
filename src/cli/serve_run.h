/* cli/serve_run.h: hosts the server in this process. */
#pragma once

#include "weir.h"
#include "wire/server.h"

/* Serves the engine that `owner` has opened, until a signal stops it. After that, `owner` can only be closed. */
MUST_CHECK bool serve_run(weir_conn *owner, ServerOptions options, Error *error);
