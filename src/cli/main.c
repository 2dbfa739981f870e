/* cli/main.c: the `weir` command. */
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/odbc_install.h"
#include "cli/script.h"
#include "cli/serve.h"
#include "cli/shell.h"
#include "cli/verify.h"

/* `weir NAME ...`. Its arguments start at NAME, and it returns the exit status. */
typedef struct Subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
} Subcommand;

static const Subcommand subcommands[] = {
    {"odbc-install", odbc_install_main},
    {"serve", serve_main},
    {"verify", verify_main},
    {0},
};

static bool run_inputs(Client *client, const Options *options) {
    if (options->input_count == 0) {
        if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) return shell_run(client);
        return script_run_input(client, (Input){.is_file = true, .text = "-"});
    }
    for (size_t i = 0; i < options->input_count && !client->quit; i++)
        TRY(script_run_input(client, options->inputs[i]));
    return true;
}

static bool run_options(const Options *options) {
    Error error;
    if (options->help) return output_write(text_of(options_help), &error) || report_error(&error);
    if (options->version) return output_printf(&error, "weir %s\n", weir_version()) || report_error(&error);
    Client client;
    bool ok = client_open(&client, options) && run_inputs(&client, options);
    client_close(&client);
    return ok;
}

static int run_queries(int argc, char **argv) {
    Error error;
    Arena arena = {0};
    Options options;
    int status = EXIT_WRONG_CALL;
    if (options_parse(&arena, argc, argv, &options, &error))
        status = run_options(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    else
        report_wrong_call("weir", &error);
    arena_free(&arena);
    return status;
}

int main(int argc, char **argv) {
    /* Weir's text is UTF-8 whatever the environment says, and libedit and wcwidth must agree. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    (void)signal(SIGXFSZ, SIG_IGN); /* a file that reaches its size limit fails a statement, as a full disk does */
    for (const Subcommand *subcommand = subcommands; argc > 1 && subcommand->name != NULL; subcommand++)
        if (string_equal(argv[1], subcommand->name)) return subcommand->run(argc - 1, argv + 1);
    return run_queries(argc, argv);
}
