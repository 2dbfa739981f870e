/* cli/format_json.c: a result as a JSON array with an object for each row.
 * Numbers, booleans and JSON keep their kind; every other value is a string in its usual text form. */
#include "cli/output.h"
#include "engine/json_string.h"

typedef enum JsonKind { JSON_STRING, JSON_NUMBER, JSON_BOOLEAN, JSON_DOCUMENT } JsonKind;

static void append_value(Buffer *text, JsonKind kind, const char *value) {
    if (value == NULL)
        buffer_append_string(text, "null");
    else if (kind == JSON_BOOLEAN)
        buffer_append_string(text, value[0] == 't' ? "true" : "false");
    else if (kind == JSON_DOCUMENT || (kind == JSON_NUMBER && ascii_is_digit(value[value[0] == '-'])))
        buffer_append_string(text, value);
    else
        json_string_append(text, value); /* also NaN and Infinity, which JSON has no numbers for */
}

static JsonKind kind_of_column(const Output *output, int column) {
    const char *type = weir_column_type(output->statement, column);
    if (output_column_is_number(output, column)) return JSON_NUMBER;
    if (string_equal(type, "boolean")) return JSON_BOOLEAN;
    return string_equal(type, "json") || string_equal(type, "jsonb") ? JSON_DOCUMENT : JSON_STRING;
}

static bool json_begin(Output *output, Error *error) {
    JsonKind *kinds = arena_array(&output->arena, (size_t)output->column_count, sizeof *kinds, error);
    TRY(kinds);
    for (int i = 0; i < output->column_count; i++) kinds[i] = kind_of_column(output, i);
    output->state = kinds;
    buffer_append_char(&output->text, '[');
    return true;
}

static bool json_row(Output *output, Error *error) {
    const JsonKind *kinds = output->state;
    buffer_append_string(&output->text, output->row_count == 0 ? "\n{" : ",\n{");
    for (int i = 0; i < output->column_count; i++) {
        const char *value = NULL;
        TRY(output_value(output, i, &value, error));
        if (i > 0) buffer_append_char(&output->text, ',');
        json_string_append(&output->text, weir_column_name(output->statement, i));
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
