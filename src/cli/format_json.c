/* cli/format_json.c: a result as a JSON array with an object for each row.
 * Numbers, booleans and JSON keep their kind; every other value is a string in its usual text form. */
#include "cli/output.h"
#include "types/json/json.h"

typedef enum ValueKind { VALUE_STRING, VALUE_NUMBER, VALUE_BOOLEAN, VALUE_DOCUMENT } ValueKind;

static void append_value(Buffer *text, ValueKind kind, const char *value) {
    if (value == NULL)
        buffer_append_string(text, "null");
    else if (kind == VALUE_BOOLEAN)
        buffer_append_string(text, value[0] == 't' ? "true" : "false");
    else if (kind == VALUE_DOCUMENT || (kind == VALUE_NUMBER && ascii_is_digit(value[value[0] == '-'])))
        buffer_append_string(text, value);
    else
        json_write_string(text_of(value), text); /* also NaN and Infinity, which JSON has no numbers for */
}

static ValueKind kind_of_column(const Output *output, int column) {
    const char *type = weir_column_type(output->statement, column);
    if (output_column_is_number(output, column)) return VALUE_NUMBER;
    if (string_equal(type, "boolean")) return VALUE_BOOLEAN;
    return string_equal(type, "json") || string_equal(type, "jsonb") ? VALUE_DOCUMENT : VALUE_STRING;
}

static bool json_begin(Output *output, Error *error) {
    ValueKind *kinds = arena_array(&output->arena, (size_t)output->column_count, sizeof *kinds, error);
    TRY(kinds);
    for (int i = 0; i < output->column_count; i++) kinds[i] = kind_of_column(output, i);
    output->state = kinds;
    buffer_append_char(&output->text, '[');
    return true;
}

static bool json_row(Output *output, Error *error) {
    const ValueKind *kinds = output->state;
    buffer_append_string(&output->text, output->row_count == 0 ? "\n{" : ",\n{");
    for (int i = 0; i < output->column_count; i++) {
        const char *value = NULL;
        TRY(output_value(output, i, &value, error));
        if (i > 0) buffer_append_char(&output->text, ',');
        json_write_string(text_of(weir_column_name(output->statement, i)), &output->text);
        buffer_append_char(&output->text, ':');
        append_value(&output->text, kinds[i], value);
    }
    buffer_append_char(&output->text, '}');
    return true;
}

static bool json_end(Output *output, Error *error) {
    buffer_append_string(&output->text, output->row_count == 0 ? "]\n" : "\n]\n");
    return true;
}

const Format format_json = {.name = "json", .begin = json_begin, .row = json_row, .end = json_end};
