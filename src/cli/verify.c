#include "cli/verify.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/options.h"
#include "cli/report.h"
#include "engine/verify/report.h"

static const char help[] =
    "Usage: weir verify [--dialect FILE] [NAME=]URI\n\n"
    "Runs each entry of the source's dialect on edge values, and compares the answers with Weir's own.\n"
    "It only reads. The exit status is 1 if an entry is wrong.\n\n"
    "  --dialect FILE   test this file, or a bundled dialect by its name\n";

typedef struct VerifyOptions {
    bool help;
    const char *dialect;
    SourceArgument source;
} VerifyOptions;

static bool parse_arguments(Arena *arena, int argc, char **argv, VerifyOptions *out, Error *error) {
    for (int i = 1; i < argc; i++) {
        if (string_equal(argv[i], "--help") || string_equal(argv[i], "-h")) {
            out->help = true;
        } else if (text_starts_with(text_of(argv[i]), "--dialect=")) {
            out->dialect = strchr(argv[i], '=') + 1;
        } else if (string_equal(argv[i], "--dialect")) {
            if (++i == argc) return error_set(error, SQLSTATE_SYNTAX_ERROR, "--dialect needs a file");
            out->dialect = argv[i];
        } else if (argv[i][0] == '-') {
            return error_set(error, SQLSTATE_SYNTAX_ERROR, "unknown option \"%.*s\"", (int)strcspn(argv[i], "="),
                             argv[i]);
        } else if (out->source.uri != NULL) {
            return error_set(error, SQLSTATE_SYNTAX_ERROR, "verify takes one source");
        } else {
            TRY(options_parse_source(arena, argv[i], &out->source, error));
        }
    }
    return out->help || out->source.uri != NULL ||
           error_set(error, SQLSTATE_SYNTAX_ERROR, "verify needs a source's URI");
}

static bool run(const VerifyOptions *options, Arena *arena, size_t *wrong, Error *error) {
    VerifyRequest request = {options->source.name, options->source.uri, options->dialect};
    Text report;
    return verify_report(request, arena, &report, wrong, error) && output_write(report, error);
}

int verify_main(int argc, char **argv) {
    Error error;
    Arena arena = {0};
    VerifyOptions options = {0};
    int status = EXIT_WRONG_CALL;
    if (parse_arguments(&arena, argc, argv, &options, &error)) {
        size_t wrong = 0;
        bool ok = options.help ? output_write(text_of(help), &error) : run(&options, &arena, &wrong, &error);
        status = (ok || report_error(&error)) && wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } else {
        (void)fprintf(stderr, "weir: %s\nTry \"weir verify --help\".\n", error.message);
    }
    arena_free(&arena);
    return status;
}
