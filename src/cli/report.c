/* cli/report.c: errors, on standard error. */
#include "cli/report.h"

#include <stdio.h>

#include "base/utf8.h"
#include "cli/display.h"
#include "engine/secret.h"

/* How many characters of a long line show on either side of the caret. */
enum { CHARACTERS_BEFORE = 70, CHARACTERS_AFTER = 40 };

static void print_field(const char *label, const char *text) {
    if (text[0] != '\0') (void)fprintf(stderr, "%s: %s\n", label, text);
}

static void print_headline(const char *message, const char *sqlstate) {
    (void)fprintf(stderr, "ERROR: %s (SQLSTATE %s)\n", message, sqlstate);
}

/* Copies the statement without its passwords, and returns where byte `fault` of it went. */
static size_t append_masked(Buffer *masked, Text sql, size_t fault) {
    size_t from = 0, start = 0, end = 0, moved = fault;
    for (; secret_find(sql, from, &start, &end); from = end) {
        buffer_append_text(masked, text_slice(sql, from, start));
        if (fault >= start) moved = masked->length + (fault >= end ? strlen(SECRET_MASK) + fault - end : 0);
        buffer_append_string(masked, SECRET_MASK);
    }
    buffer_append_text(masked, text_slice(sql, from, sql.length));
    return moved;
}

static void append_excerpt(Buffer *out, Text sql, size_t fault, size_t line_number) {
    size_t start = fault, end = fault;
    while (start > 0 && sql.data[start - 1] != '\n') start--;
    while (end < sql.length && sql.data[end] != '\n' && sql.data[end] != '\r') end++;
    Text before = text_slice(sql, start, fault), after = text_slice(sql, fault, end);
    size_t count = utf8_count(before);
    size_t skipped = count > CHARACTERS_BEFORE ? utf8_offset(before, count - CHARACTERS_BEFORE) : 0;
    size_t kept = utf8_offset(after, CHARACTERS_AFTER);

    buffer_printf(out, "LINE %zu: %s", line_number, skipped > 0 ? "..." : "");
    size_t caret = out->length + display_width(text_slice(before, skipped, before.length));
    display_append(out, text_slice(sql, start + skipped, fault + kept));
    buffer_append_string(out, kept < after.length ? "...\n" : "\n");
    buffer_append_repeated(out, ' ', caret);
    buffer_append_string(out, "^\n");
}

static void print_excerpt(Origin origin, int position) {
    Text sql = text_of(origin.sql);
    size_t fault = utf8_offset(sql, (size_t)position - 1), line_number = origin.line;
    for (size_t i = 0; i < fault; i++) line_number += sql.data[i] == '\n';
    Buffer masked = {0}, excerpt = {0};
    fault = append_masked(&masked, sql, fault);
    if (masked.failure == NULL) append_excerpt(&excerpt, buffer_text(&masked), fault, line_number);
    (void)fprintf(stderr, "%.*s", TEXT_ARGS(buffer_text(&excerpt)));
    buffer_free(&masked);
    buffer_free(&excerpt);
}

bool report_error(const Error *error) {
    Error shown = *error;
    secret_mask(shown.message);
    print_headline(shown.message, shown.sqlstate);
    print_field("DETAIL", shown.detail);
    print_field("HINT", shown.hint);
    return false;
}

bool report_failure(weir_conn *connection, Origin origin) {
    print_headline(weir_errmsg(connection), weir_sqlstate(connection));
    if (origin.sql != NULL && weir_errposition(connection) > 0) print_excerpt(origin, weir_errposition(connection));
    print_field("DETAIL", weir_errdetail(connection));
    print_field("HINT", weir_errhint(connection));
    if (origin.file != NULL) (void)fprintf(stderr, "CONTEXT: statement at %s:%zu\n", origin.file, origin.line);
    return false;
}

void report_wrong_call(const char *command, const Error *error) {
    (void)fprintf(stderr, "weir: %s\nTry \"%s --help\".\n", error->message, command);
}
