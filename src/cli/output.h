/* cli/output.h: one result on its way to standard output, and the formats that it can take.
 *
 * Text is held back until there is a good deal of it, so that a statement that fails early prints nothing. */
#pragma once

#include "base/buffer.h"
#include "weir.h"

typedef struct Output {
    weir_stmt *statement;
    int column_count;
    int64_t row_count; /* the rows before the current one */
    Buffer text;       /* formatted, and not yet written */
    Arena arena;       /* lasts as long as the result */
    void *state;       /* the format's own */
} Output;

/* Each operation appends to the output's text. */
typedef struct Format {
    const char *name;
    bool prints_tags; /* whether a command prints its tag, such as SET */
    bool (*begin)(Output *output, Error *error);
    bool (*row)(Output *output, Error *error);
    bool (*end)(Output *output, Error *error);
} Format;

extern const Format format_table, format_csv, format_json;

/* NULL if there is none. */
const Format *format_named(const char *name);

/* The current row's value as text, or NULL for SQL's NULL. */
MUST_CHECK bool output_value(Output *output, int column, const char **out, Error *error);

bool output_column_is_number(const Output *output, int column);

/* Whether enough text has gathered to write it. */
bool output_is_full(const Output *output);
MUST_CHECK bool output_flush(Output *output, Error *error);
void output_free(Output *output);

/* Writes to standard output at once. */
MUST_CHECK bool output_write(Text text, Error *error);
MUST_CHECK bool output_printf(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
