/* cli/format_csv.c: rows as `psql --csv` prints them. NULL and the empty string are both an empty field. */
#include "cli/output.h"

static void append_field(Output *output, int column, const char *value) {
    size_t plain = strcspn(value, ",\"\r\n");
    /* COPY would take a bare \. for the end of the data. */
    if (value[plain] != '\0' || (value[0] == '\\' && string_equal(value, "\\.")))
        buffer_append_quoted(&output->text, text_of(value), '"');
    else
        buffer_append(&output->text, value, plain);
    buffer_append_char(&output->text, column + 1 < output->column_count ? ',' : '\n');
}

static bool csv_begin(Output *output, Error *error) {
    for (int i = 0; i < output->column_count; i++) append_field(output, i, weir_column_name(output->statement, i));
    if (output->column_count == 0) buffer_append_char(&output->text, '\n');
    return true;
}

static bool csv_row(Output *output, Error *error) {
    for (int i = 0; i < output->column_count; i++) {
        const char *value = NULL;
        TRY(output_value(output, i, &value, error));
        append_field(output, i, value != NULL ? value : "");
    }
    return true;
}

static bool csv_end(Output *output, Error *error) { return true; }

const Format format_csv = {.name = "csv", .prints_tags = true, .begin = csv_begin, .row = csv_row, .end = csv_end};
