/* cli/options.h: the command line of `weir` without a subcommand. */
#pragma once

#include "cli/output.h"

enum { EXIT_WRONG_CALL = 2 };

typedef struct Input {
    bool is_file;
    const char *text; /* SQL, or the path of a file that holds it; the path "-" is standard input */
} Input;

typedef struct SourceArgument {
    const char *name; /* NULL if none was given */
    const char *uri;
} SourceArgument;

typedef struct Options {
    bool help, version;
    const Format *format;
    const char *catalog;
    Input *inputs;
    size_t input_count;
    SourceArgument *sources;
    size_t source_count;
} Options;

MUST_CHECK bool options_parse(Arena *arena, int argc, char **argv, Options *out, Error *error);

/* Splits [NAME=]URI. */
MUST_CHECK bool options_parse_source(Arena *arena, const char *argument, SourceArgument *out, Error *error);

extern const char options_help[];
