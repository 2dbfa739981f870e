/* cli/options.h: the command line of `weir` without a subcommand. */
#pragma once

#include <getopt.h>

#include "base/list.h"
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
    List extensions; /* of char */
} Options;

MUST_CHECK bool options_parse(Arena *arena, int argc, char **argv, Options *out, Error *error);

/* What getopt_long gives for the options without a letter. A subcommand numbers its own from the last. */
enum { OPTION_OPERAND = 1, OPTION_FORMAT = 256, OPTION_CATALOG, OPTION_EXTENSION, OPTION_FIRST_UNSHARED };

/* A subcommand's options: any of the above, and long ones of its own, which go to `take`. */
typedef struct OptionSet {
    const char *short_options; /* starts with "-:" */
    const struct option *long_options;
    bool (*take)(void *context, const struct option *option, const char *value, Error *error);
    void *context;
} OptionSet;

MUST_CHECK bool options_parse_set(Arena *arena, int argc, char **argv, const OptionSet *set, Options *out,
                                  Error *error);

/* Splits [NAME=]URI. */
MUST_CHECK bool options_parse_source(Arena *arena, const char *argument, SourceArgument *out, Error *error);

extern const char options_help[];
