/* cli/serve_options.h: the command line of `weir serve`. */
#pragma once

#include "cli/options.h"
#include "wire/server.h"

typedef struct ServeOptions {
    Options setup; /* the catalog, the sources and the SQL to run first */
    const char *address;
    int64_t memory_limit, file_limit; /* 0 if not given */
    ServerOptions server;
} ServeOptions;

MUST_CHECK bool serve_options_parse(Arena *arena, int argc, char **argv, ServeOptions *out, Error *error);

extern const char serve_options_help[];
