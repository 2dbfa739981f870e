/* cli/serve.c: `weir serve`, which attaches its sources and runs its SQL as `weir` does, and then serves them. */
#include "cli/serve.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "cli/script.h"
#include "cli/serve_options.h"
#include "cli/serve_run.h"

/* About what one batch of rows takes. With less, a long result would return and fetch pages for each batch. */
enum { KEPT_HEAP_BYTES = 4 << 20 };

/* Left alone, glibc makes eight heaps for each processor, and lets each keep up to 64 MB at its end, where malloc_trim
 * does not reach. These settings are the whole process's, so the library cannot make them. */
static void bound_free_memory(void) {
    if (getenv("MALLOC_ARENA_MAX") == NULL) (void)mallopt(M_ARENA_MAX, (int)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1));
    (void)mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    (void)mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
}

static bool run_options(const ServeOptions *options) {
    Error error;
    if (options->setup.help) return output_write(text_of(serve_options_help), &error) || report_error(&error);
    bound_free_memory();
    Client client;
    /* A first statement, even an empty one, loads the catalog's extensions and warns of one that is missing. */
    bool ok = client_open(&client, &options->setup) && client_run(&client, "", (Origin){0}, EMPTY_HIDDEN);
    if (ok) serve_set_limits(client.connection, options->memory_limit, options->file_limit);
    for (size_t i = 0; ok && i < options->setup.input_count && !client.quit; i++)
        ok = script_run_input(&client, options->setup.inputs[i]);
    interrupt_watch(NULL);
    ok = ok && (serve_run(client.connection, options->server, &error) || report_error(&error));
    client_close(&client);
    return ok;
}

int serve_main(int argc, char **argv) {
    Error error;
    Arena arena = {0};
    ServeOptions options;
    int status = EXIT_WRONG_CALL;
    if (serve_options_parse(&arena, argc, argv, &options, &error))
        status = run_options(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    else
        (void)fprintf(stderr, "weir serve: %s\nTry \"weir serve --help\".\n", error.message);
    arena_free(&arena);
    return status;
}
