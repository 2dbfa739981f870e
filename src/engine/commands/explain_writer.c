/* engine/commands/explain_writer.c: lays out EXPLAIN's nodes and their fields, as text or as JSON. */
#include "engine/commands/explain_writer.h"

#include "types/float.h"
#include "types/json/json.h"

enum { JSON_INDENT = 2 };

static const double LARGEST_SHOWN = 1e18;

static void start_json_line(ExplainWriter *writer) {
    if (writer->out.length > 0) buffer_append_char(&writer->out, '\n');
    buffer_append_repeated(&writer->out, ' ', writer->indent);
}

static void start_field(ExplainWriter *writer, const char *key) {
    if (!writer->is_json) {
        buffer_append_repeated(&writer->out, ' ', writer->indent);
        buffer_printf(&writer->out, "%s: ", key);
        return;
    }
    if (writer->has_item) buffer_append_char(&writer->out, ',');
    writer->has_item = true;
    start_json_line(writer);
    if (key != NULL) buffer_printf(&writer->out, "\"%s\": ", key);
}

static void end_field(ExplainWriter *writer) {
    if (!writer->is_json) buffer_append_char(&writer->out, '\n');
}

void writer_open(ExplainWriter *writer, const char *key, char bracket) {
    if (!writer->is_json) return;
    start_field(writer, key);
    buffer_append_char(&writer->out, bracket);
    writer->indent += JSON_INDENT;
    writer->has_item = false;
}

void writer_close(ExplainWriter *writer, char bracket) {
    if (!writer->is_json) return;
    writer->indent -= JSON_INDENT;
    if (writer->has_item) start_json_line(writer);
    buffer_append_char(&writer->out, bracket);
    writer->has_item = true;
}

static void append_value(ExplainWriter *writer) {
    Buffer *value = &writer->value;
    buffer_append_char(value, '\0');
    if (value->failure != NULL)
        writer->out.failure = value->failure;
    else if (writer->is_json)
        json_write_string(text_of(value->data), &writer->out);
    else
        buffer_append_string(&writer->out, value->data);
    buffer_clear(value);
}

void writer_value(ExplainWriter *writer, const char *key) {
    start_field(writer, key);
    append_value(writer);
    end_field(writer);
}

void writer_string(ExplainWriter *writer, const char *key, const char *value) {
    buffer_append_string(&writer->value, value);
    writer_value(writer, key);
}

void writer_append_fixed(Buffer *out, double value, int decimals) {
    float_format_printf(fmin(value, LARGEST_SHOWN), 'f', decimals, out);
}

void writer_number(ExplainWriter *writer, const char *key, double value, int decimals, const char *unit) {
    start_field(writer, key);
    writer_append_fixed(&writer->out, value, decimals);
    if (!writer->is_json) buffer_append_string(&writer->out, unit);
    end_field(writer);
}

void writer_item(ExplainWriter *writer, const char *key) {
    if (writer->list_items++ > 0) {
        buffer_append_string(&writer->out, ", ");
    } else {
        start_field(writer, key);
        if (writer->is_json) buffer_append_char(&writer->out, '[');
    }
    append_value(writer);
}

void writer_end_list(ExplainWriter *writer) {
    if (writer->list_items > 0) buffer_append_char(&writer->out, writer->is_json ? ']' : '\n');
    writer->list_items = 0;
}

void writer_free(ExplainWriter *writer) {
    buffer_free(&writer->out);
    buffer_free(&writer->value);
}
