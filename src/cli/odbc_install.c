/* cli/odbc_install.c: registers the ODBC driver, and a DSN, in unixODBC's files. Other sections keep every byte. */
#include "cli/odbc_install.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/output.h"
#include "cli/report.h"

static const char help[] =
    "Usage: weir odbc-install [--system] [--driver FILE] [--dsn NAME KEY=VALUE...]\n"
    "\n"
    "Registers the ODBC driver as \"Weir\", and a data source if --dsn is given.\n"
    "\n"
    "  --system       for all users, not only this one\n"
    "  --driver FILE  the driver, if it is not in the lib folder beside this command's\n"
    "  --dsn NAME     a data source with the keys given, such as Server=HOST or Sources=NAME=URI\n";

typedef struct Request {
    bool system, help;
    const char *driver, *dsn;
    Buffer keys;
} Request;

static bool parse(int argc, char **argv, Request *request, Error *error) {
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (string_equal(word, "--system"))
            request->system = true;
        else if (string_equal(word, "--help") || string_equal(word, "-h"))
            request->help = true;
        else if (string_equal(word, "--driver") && i + 1 < argc)
            request->driver = argv[++i];
        else if (string_equal(word, "--dsn") && i + 1 < argc)
            request->dsn = argv[++i];
        else if (ascii_is_alpha(*word) && strchr(word, '=') != NULL && strpbrk(word, "\r\n") == NULL)
            buffer_printf(&request->keys, "%s\n", word);
        else
            return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "argument %d is not an option or KEY=VALUE", i);
    }
    if (request->dsn == NULL ? request->keys.length > 0 : request->keys.length == 0)
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "--dsn and KEY=VALUE need each other");
    if (request->dsn != NULL && (*request->dsn == '\0' || strpbrk(request->dsn, "[]\r\n") != NULL))
        return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "a data source needs a name without brackets");
    return buffer_check(&request->keys, error);
}

static bool file_failed(const char *verb, const char *path, Error *error) {
    return error_set(error, SQLSTATE_IO_ERROR, "could not %s \"%s\": %s", verb, path, strerror(errno));
}

/* Copies every section but the one named. A file that does not exist has none. */
static bool copy_other_sections(const char *path, const char *name, FILE *out, Error *error) {
    FILE *in = fopen(path, "r");
    if (in == NULL) return errno == ENOENT || file_failed("read", path, error);
    char *line = NULL;
    size_t capacity = 0;
    bool keep = true;
    while (getline(&line, &capacity, in) > 0) {
        const char *start = line + strspn(line, " \t");
        if (*start == '[') keep = !text_is_folded(text_trim((Text){start + 1, strcspn(start + 1, "]")}), name);
        if (keep || *start == '#' || *start == ';') (void)fprintf(out, "%s%s", line, strchr(line, '\n') ? "" : "\n");
    }
    bool ok = !ferror(in) || file_failed("read", path, error);
    free(line);
    (void)fclose(in);
    return ok;
}

/* Replaces the file in one step. It keeps its mode; a user's new file is private, since it may hold a password. */
static bool write_section(Arena *arena, const Request *request, const char *path, const char *name, const char *body,
                          Error *error) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved) != NULL) path = resolved;
    char *temporary = arena_printf(arena, error, "%s.XXXXXX", path);
    TRY(temporary);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) return file_failed("write", path, error);
    struct stat old;
    mode_t mode = stat(path, &old) == 0 ? old.st_mode & 0777 : request->system ? 0644 : 0600;
    FILE *out = fchmod(descriptor, mode) == 0 ? fdopen(descriptor, "w") : NULL;
    bool ok = out != NULL ? copy_other_sections(path, name, out, error) : file_failed("write", path, error);
    if (ok &&
        (fprintf(out, "[%s]\n%s", name, body) < 0 || fflush(out) != 0 || ferror(out) || rename(temporary, path) != 0))
        ok = file_failed("write", path, error);
    (void)(out != NULL ? fclose(out) : close(descriptor));
    if (!ok) (void)unlink(temporary);
    return ok && output_printf(error, "Wrote [%s] to %s\n", name, path);
}

static const char *ini_path(Arena *arena, bool system, const char *name, Error *error) {
    const char *folder = getenv(system ? "ODBCSYSINI" : "HOME"), *user_file = getenv("ODBCINI");
    if (system) return arena_printf(arena, error, "%s/%s", folder != NULL ? folder : "/etc", name);
    if (user_file != NULL && string_equal(name, "odbc.ini")) return user_file;
    if (folder != NULL) return arena_printf(arena, error, "%s/.%s", folder, name);
    error_write(error, 0, SQLSTATE_IO_ERROR, "HOME is not set");
    return NULL;
}

static bool install(Arena *arena, const Request *request, Error *error) {
    char driver[PATH_MAX];
    const char *wanted = request->driver, *path, *body;
    if (wanted == NULL) {
        if (realpath("/proc/self/exe", driver) == NULL) return file_failed("find", "/proc/self/exe", error);
        TRY(wanted =
                arena_printf(arena, error, "%.*s/../lib/libweirodbc.so", (int)(strrchr(driver, '/') - driver), driver));
    }
    if (realpath(wanted, driver) == NULL) return file_failed("find the driver", wanted, error);
    TRY(path = ini_path(arena, request->system, "odbcinst.ini", error));
    TRY(body = arena_printf(arena, error, "Driver=%s\n", driver));
    TRY(write_section(arena, request, path, "Weir", body, error));
    if (request->dsn == NULL) return true;
    TRY(path = ini_path(arena, request->system, "odbc.ini", error));
    TRY(body = arena_printf(arena, error, "Driver=%s\n%.*s", driver, TEXT_ARGS(buffer_text(&request->keys))));
    return write_section(arena, request, path, request->dsn, body, error);
}

int odbc_install_main(int argc, char **argv) {
    Error error;
    Arena arena = {0};
    Request request = {0};
    int status = EXIT_WRONG_CALL;
    if (parse(argc, argv, &request, &error)) {
        bool ok = request.help ? output_write(text_of(help), &error) : install(&arena, &request, &error);
        status = ok || report_error(&error) ? EXIT_SUCCESS : EXIT_FAILURE;
    } else {
        report_wrong_call("weir odbc-install", &error);
    }
    buffer_free(&request.keys);
    arena_free(&arena);
    return status;
}
