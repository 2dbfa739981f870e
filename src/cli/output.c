/* cli/output.c: one result on its way to standard output. */
#include "cli/output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { HELD_BYTES = 256 * 1024 };

const Format *format_named(const char *name) {
    static const Format *const formats[] = {&format_table, &format_csv, &format_json};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (string_equal(formats[i]->name, name)) return formats[i];
    return NULL;
}

bool output_value(Output *output, int column, const char **out, Error *error) {
    *out = weir_column_text(output->statement, column);
    if (*out != NULL || weir_column_is_null(output->statement, column)) return true;
    return error_set(error, SQLSTATE_OUT_OF_MEMORY, "a value of column \"%s\" is too large to print",
                     weir_column_name(output->statement, column));
}

bool output_column_is_number(const Output *output, int column) {
    static const char *const numbers[] = {"smallint",         "integer", "bigint", "real",
                                          "double precision", "numeric", "oid"};
    const char *type = weir_column_type(output->statement, column);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (string_equal(numbers[i], type)) return true;
    return false;
}

bool output_is_full(const Output *output) { return output->text.length >= HELD_BYTES || output->text.failure != NULL; }

bool output_flush(Output *output, Error *error) {
    TRY(buffer_check(&output->text, error) && output_write(buffer_text(&output->text), error));
    buffer_clear(&output->text);
    return true;
}

void output_free(Output *output) {
    buffer_free(&output->text);
    arena_free(&output->arena);
}

static bool fail_to_write(Error *error) {
    return error_set(error, errno == ENOSPC ? SQLSTATE_DISK_FULL : SQLSTATE_IO_ERROR,
                     "could not write to standard output: %s", strerror(errno));
}

bool output_write(Text text, Error *error) {
    for (size_t done = 0; done < text.length;) {
        ssize_t written = write(STDOUT_FILENO, text.data + done, text.length - done);
        if (written < 0 && errno != EINTR) return fail_to_write(error);
        if (written > 0) done += (size_t)written;
    }
    return true;
}

bool output_printf(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int written = vdprintf(STDOUT_FILENO, format, arguments);
    va_end(arguments);
    return written >= 0 || fail_to_write(error);
}
