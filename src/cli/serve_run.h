/* cli/serve_run.h: hosts the server in this process. */
#pragma once

#include "weir.h"
#include "wire/server.h"

/* Serves the engine that `owner` has opened, until a signal stops it. After that, `owner` can only be closed. */
MUST_CHECK bool serve_run(weir_conn *owner, ServerOptions options, Error *error);

/* For all the engine's connections together. 0 leaves the default. */
void serve_set_limits(weir_conn *owner, int64_t memory_bytes, int64_t file_bytes);
