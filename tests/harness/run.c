/* harness/run.c: one run of one SQL test file. */
#include "harness/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/database.h"

static void print_failure(Run *run, const char *format, va_list arguments) {
    run->score->failed++;
    printf("FAIL %s%s%s: ", run->score->place, run->source ? " with " : "", run->source ? run->source : "");
    vprintf(format, arguments);
    printf("\n");
    (void)fflush(stdout);
}

void run_abort(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_failure(run, format, arguments);
    va_end(arguments);
    database_drop_all(run);
    _Exit(EXIT_FAILURE);
}

void run_fail(Run *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_failure(run, format, arguments);
    va_end(arguments);
}

char *run_printf(Run *run, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0 || !arena_defer(&run->arena, free, text, &run->error)) abort();
    return text;
}

char *run_finish(Run *run, Buffer *buffer) {
    char *text = buffer_finish_string(buffer, &run->arena, &run->error);
    if (text == NULL) abort();
    return text;
}

void run_push(Run *run, List *list, const void *item) {
    if (!list_push(&run->arena, list, item, &run->error)) abort();
}

char *run_join(Run *run, List strings, const char *separator) {
    Buffer joined = {0};
    LIST_EACH (const char, string, strings) buffer_printf(&joined, "%s%s", string_at > 0 ? separator : "", string);
    return run_finish(run, &joined);
}

static const char *variable(Run *run, Text name) {
    if (text_is(name, "source")) return run->source;
    if (text_is(name, "scratch")) return run->scratch;
    if (text_is(name, "here")) return run->here;
    DatabaseKind kind = database_kind(name);
    return kind < DATABASE_COUNT ? run->databases[kind].uri : NULL;
}

char *run_expand(Run *run, const char *text) {
    Buffer expanded = {0};
    for (const char *start = strstr(text, "${"); start != NULL; start = strstr(text, "${")) {
        Text name = {start + 2, strcspn(start + 2, "}")};
        const char *value = name.data[name.length] == '}' ? variable(run, name) : NULL;
        buffer_append(&expanded, text, (size_t)(start - text));
        buffer_append_string(&expanded, value != NULL ? value : "${"); /* dollar-quoted JSON looks the same */
        text = value != NULL ? name.data + name.length + 1 : name.data;
    }
    buffer_append_string(&expanded, text);
    return run_finish(run, &expanded);
}

char *run_next_word(Run *run, const char **rest) {
    const char *start = *rest + strspn(*rest, " ");
    size_t length = strcspn(start, " ");
    *rest = start + length + strspn(start + length, " ");
    return length > 0 ? run_printf(run, "%.*s", (int)length, start) : NULL;
}
