/* source/csv/log.c: a cell is its position and its length, and then its text. */
#include "source/csv/log.h"

#include <unistd.h>

#include "source/files/io.h"

enum { MOST_HELD_BYTES = 8 << 20 };
enum { POSITION_BYTES = 2, LENGTH_BYTES = 4, END_OF_ROW = UINT16_MAX, NULL_LENGTH = INT32_MAX };

static bool add_cell(Buffer *out, Environment *iso, const Vector *vector, size_t row, Error *error) {
    Value value = vector_get(vector, row);
    buffer_append_big_endian(out, NULL_LENGTH, LENGTH_BYTES);
    if (value.is_null) return true;
    size_t start = out->length;
    if (vector->type == TYPE_BOOL) {
        buffer_append_string(out, value.integer ? "true" : "false");
    } else {
        TRY(value_format(iso, vector->type, &value, out, error));
    }
    TRY(buffer_check(out, error));
    for (size_t i = 0; i < LENGTH_BYTES; i++) out->data[start - 1 - i] = (char)((out->length - start) >> 8 * i);
    return true;
}

static bool spill(CsvLog *log, Error *error) {
    if (log->descriptor < 0) TRY(file_store_scratch(log->store, &log->descriptor, error));
    TRY(io_write(log->descriptor, buffer_text(&log->tail), "a scratch file", error));
    log->spilled += log->tail.length;
    buffer_clear(&log->tail);
    return true;
}

bool csv_log_add(CsvLog *log, const Batch *rows, size_t row, const size_t *positions, CsvSpan *out, Error *error) {
    if (log->tail.length >= MOST_HELD_BYTES) TRY(spill(log, error));
    size_t start = log->tail.length;
    Environment iso = {0};
    bool is_added = true;
    for (size_t i = 0; is_added && i < rows->column_count; i++) {
        buffer_append_big_endian(&log->tail, positions != NULL ? positions[i] : i, POSITION_BYTES);
        is_added = add_cell(&log->tail, &iso, &rows->columns[i], row, error);
    }
    environment_free(&iso);
    buffer_append_big_endian(&log->tail, END_OF_ROW, POSITION_BYTES);
    *out = (CsvSpan){log->spilled + start, log->tail.length - start};
    return is_added && buffer_check(&log->tail, error);
}

bool csv_log_read(const CsvLog *log, CsvSpan span, Buffer *room, Text *out, Error *error) {
    if (span.offset >= log->spilled) {
        *out = (Text){log->tail.data + (span.offset - log->spilled), span.length};
        return true;
    }
    size_t in_file = MIN(span.length, log->spilled - span.offset);
    buffer_clear(room);
    TRY(io_read(log->descriptor, span.offset, in_file, room, error));
    buffer_append(room, log->tail.data, span.length - in_file);
    *out = buffer_text(room);
    TRY(buffer_check(room, error));
    return out->length == span.length || error_set(error, SQLSTATE_IO_ERROR, "a scratch file was cut short");
}

static size_t take_number(Text *rows, size_t width) {
    size_t number = bytes_read_big_endian(rows->data, width);
    *rows = text_slice(*rows, width, rows->length);
    return number;
}

bool csv_log_next_cell(Text *rows, CsvCell *out) {
    out->position = take_number(rows, POSITION_BYTES);
    if (out->position == END_OF_ROW) return false;
    size_t length = take_number(rows, LENGTH_BYTES);
    out->is_null = length == NULL_LENGTH;
    out->text = text_slice(*rows, 0, out->is_null ? 0 : length);
    *rows = text_slice(*rows, out->text.length, rows->length);
    return true;
}

void csv_log_free(CsvLog *log) {
    if (log->descriptor >= 0) close(log->descriptor);
    buffer_free(&log->tail);
}
