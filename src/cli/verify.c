#include "cli/verify.h"

#include <stdlib.h>

#include "cli/options.h"
#include "cli/report.h"
#include "engine/verify/report.h"

static const char help[] =
    "Usage: weir verify [--dialect FILE] [NAME=]URI\n\n"
    "Runs each entry of the source's dialect on edge values, and compares the answers with Weir's own.\n"
    "It only reads. The exit status is 1 if an entry is wrong.\n\n"
    "  --dialect FILE   test this file, or a bundled dialect by its name\n";

static const struct option long_options[] = {
    {"dialect", required_argument, NULL, OPTION_FIRST_UNSHARED},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool take_dialect(void *context, const struct option *option, const char *value, Error *error) {
    *(const char **)context = value;
    return true;
}

static bool parse(Arena *arena, int argc, char **argv, Options *options, const char **dialect, Error *error) {
    TRY(options_parse_set(arena, argc, argv, &(OptionSet){"-:h", long_options, take_dialect, dialect}, options, error));
    if (options->source_count > 1) return error_set(error, SQLSTATE_SYNTAX_ERROR, "verify takes one source");
    return options->help || options->source_count == 1 ||
           error_set(error, SQLSTATE_SYNTAX_ERROR, "verify needs a source's URI");
}

/* False also if an entry is wrong. */
static bool run(Arena *arena, const Options *options, const char *dialect) {
    Error error;
    if (options->help) return output_write(text_of(help), &error) || report_error(&error);
    VerifyRequest request = {options->sources->name, options->sources->uri, dialect};
    Text report;
    size_t wrong = 0;
    if (!verify_report(request, arena, &report, &wrong, &error) || !output_write(report, &error))
        return report_error(&error);
    return wrong == 0;
}

int verify_main(int argc, char **argv) {
    Error error;
    Arena arena = {0};
    Options options;
    const char *dialect = NULL;
    int status = EXIT_WRONG_CALL;
    if (parse(&arena, argc, argv, &options, &dialect, &error))
        status = run(&arena, &options, dialect) ? EXIT_SUCCESS : EXIT_FAILURE;
    else
        report_wrong_call("weir verify", &error);
    arena_free(&arena);
    return status;
}
