/* cli/script.c: gathers lines into statements and backslash commands, and runs each as soon as it is whole. */
#include "cli/script.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "cli/backslash.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The length of the comment that `text` starts with; 0 if there is none, or it is still open. */
static size_t comment_length(const char *text) {
    if (text[0] == '-' && text[1] == '-') return strcspn(text, "\r\n");
    size_t at = 0, depth = 0;
    do {
        bool opens = text[at] == '/' && text[at + 1] == '*', closes = text[at] == '*' && text[at + 1] == '/';
        if (text[at] == '\0' || (depth == 0 && !opens)) return 0;
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    } while (depth > 0);
    return at;
}

static char *advance(Script *script, char *text, size_t length) {
    for (size_t i = 0; i < length; i++) script->lines_done += text[i] == '\n';
    return text + length;
}

static char *skip_blanks(Script *script, char *text) {
    for (;;) {
        size_t length = ascii_is_space(*text) ? 1 : comment_length(text);
        if (length == 0) return text;
        text = advance(script, text, length);
    }
}

static bool run_statement(Script *script, char *sql, size_t length) {
    char next = sql[length];
    sql[length] = '\0';
    Origin origin = {.sql = sql, .file = script->file, .line = script->lines_done + 1};
    script->client->copy.lines_read = 0;
    bool ok = client_run(script->client, sql, origin, EMPTY_SHOWN);
    sql[length] = next;
    script->lines_done += script->client->copy.lines_read;
    return ok;
}

/* Runs what is whole, and keeps the rest waiting. */
static bool run_waiting(Script *script, bool at_end) {
    Error error;
    Buffer *waiting = &script->waiting;
    bool ok = buffer_string(waiting, &error) != NULL || report_error(&error);
    char *next = waiting->data;
    while (ok && !script->client->quit) {
        next = skip_blanks(script, next);
        bool is_command = *next == '\\';
        size_t length = is_command ? strcspn(next, "\n") : weir_statement_length(next);
        if (length == 0 && at_end) length = text_trim(text_of(next)).length;
        if (length == 0) break;
        ok = is_command ? backslash_run(script->client, (Text){next, length}) : run_statement(script, next, length);
        next = advance(script, next, length);
    }
    if (!ok || script->client->quit) {
        buffer_clear(waiting);
        return ok;
    }
    waiting->length = strlen(next);
    memmove(waiting->data, next, waiting->length);
    return true;
}

bool script_feed(Script *script, Text lines) {
    Error error;
    if (!utf8_validate(lines, &error)) {
        buffer_clear(&script->waiting);
        return report_error(&error);
    }
    /* A long statement is not scanned again for each line that cannot end it. */
    bool in_statement = script->waiting.length > 0 && script->waiting.data[0] != '/';
    buffer_append_text(&script->waiting, lines);
    return (in_statement && memchr(lines.data, ';', lines.length) == NULL) || run_waiting(script, false);
}

/* Runs a last statement that has no semicolon. */
static bool script_finish(Script *script) { return run_waiting(script, true); }

void script_free(Script *script) { buffer_free(&script->waiting); }

static bool fail_to_read(const char *path) {
    Error error;
    const char *sqlstate = errno == ENOENT  ? SQLSTATE_UNDEFINED_FILE
                           : errno == EINTR ? SQLSTATE_QUERY_CANCELED
                                            : SQLSTATE_IO_ERROR;
    if (path != NULL)
        error_write(&error, 0, sqlstate, "could not read file \"%s\": %s", path, strerror(errno));
    else
        error_write(&error, 0, sqlstate, "could not read standard input: %s", strerror(errno));
    return report_error(&error);
}

static bool feed_stream(Script *script, FILE *stream) {
    char *line = NULL;
    size_t capacity = 0;
    bool ok = true;
    for (bool is_first = true; ok && !script->client->quit; is_first = false) {
        ssize_t length = getline(&line, &capacity, stream);
        if (length < 0 || ferror(stream)) {
            ok = feof(stream) || fail_to_read(script->file);
            break;
        }
        Text text = {line, (size_t)length};
        size_t mark = is_first && text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        ok = script_feed(script, text_slice(text, mark, text.length));
    }
    free(line);
    return ok;
}

static bool feed_input(Script *script, Input input) {
    if (!input.is_file) return script_feed(script, text_of(input.text));
    if (string_equal(input.text, "-")) return feed_stream(script, stdin);
    script->file = input.text;
    FILE *stream = fopen(input.text, "re");
    if (stream == NULL) return fail_to_read(input.text);
    script->client->copy.input = stream;
    bool ok = feed_stream(script, stream) && script_finish(script);
    script->client->copy.input = stdin;
    (void)fclose(stream);
    return ok;
}

bool script_run_input(Client *client, Input input) {
    Script script = {.client = client};
    bool ok = feed_input(&script, input) && script_finish(&script);
    script_free(&script);
    return ok;
}
