/* engine/commands/explain_writer.h: lays out EXPLAIN's nodes and their fields, as text or as JSON. */
#pragma once

#include "base/buffer.h"

/* Start as {.is_json = ...}. */
typedef struct ExplainWriter {
    bool is_json;
    Buffer out;
    size_t indent; /* of the next line */
    bool has_item; /* JSON: the innermost object or array needs a comma before its next item */
    Buffer value;  /* the value being written */
    size_t list_items;
} ExplainWriter;

/* JSON's objects and arrays, which text ignores. `key` is NULL inside an array. */
void writer_open(ExplainWriter *writer, const char *key, char bracket);
void writer_close(ExplainWriter *writer, char bracket);

void writer_string(ExplainWriter *writer, const char *key, const char *value);
void writer_number(ExplainWriter *writer, const char *key, double value, int decimals, const char *unit);

/* A field with the text that the caller has put in `writer->value`. */
void writer_value(ExplainWriter *writer, const char *key);

/* A field that is a list: for each item, write it to `writer->value` and call writer_item. An empty list is left out.
 */
void writer_item(ExplainWriter *writer, const char *key);
void writer_end_list(ExplainWriter *writer);

/* Appends a number with a fixed number of decimals, whatever the locale. */
void writer_append_fixed(Buffer *out, double value, int decimals);

void writer_free(ExplainWriter *writer);
