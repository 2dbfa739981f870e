/* wire/rows.h: a result's columns and rows as messages. */
#pragma once

#include "engine/cursor.h"
#include "wire/message.h"

/* Format codes as Bind gives them: none for all text, one for all, or one each. */
typedef struct FormatCodes {
    const int16_t *codes;
    size_t count;
} FormatCodes;

static inline int16_t format_code_at(FormatCodes formats, size_t index) {
    if (formats.count == 0) return WIRE_FORMAT_TEXT;
    return formats.codes[formats.count == 1 ? 0 : index];
}

/* RowDescription, for a List of Output. */
void rows_describe(Buffer *out, List outputs, FormatCodes formats);

/* Writes a NOT_NULL_NOTICE, if there is any such column. */
void rows_report_not_null(Buffer *out, List outputs);

/* How to write each column, decided once for a result. */
typedef struct RowWriter {
    Environment *environment;
    struct ColumnWriter *columns;
    size_t column_count;
} RowWriter;

MUST_CHECK bool rows_start(RowWriter *writer, Environment *environment, List outputs, FormatCodes formats, Arena *arena,
                           Error *error);

/* The same as rows_write, for rows that are DataRow messages already. */
MUST_CHECK bool rows_relay(const RowWriter *writer, Text messages, Transport *transport, Error *error);

/* A DataRow for each row, flushing as the output fills. A failure leaves no half-written message. */
MUST_CHECK bool rows_write(const RowWriter *writer, const Batch *batch, Transport *transport, Error *error);
