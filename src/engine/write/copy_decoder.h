/* engine/write/copy_decoder.h: splits COPY's text, CSV or binary data into rows of fields. */
#pragma once

#include "engine/connection.h"
#include "engine/copy_options.h"

typedef struct CopyField {
    size_t start, length; /* in `bytes` */
    bool is_null, is_quoted;
} CopyField;

/* Set the first two. */
typedef struct CopyDecoder {
    CopyOptions options;
    const CopyChannel *channel;

    Buffer input;
    size_t consumed;
    bool has_started, input_ended;
    uint64_t line; /* of the latest row, from 1 */

    /* The latest row. It lasts until the next. */
    const char *bytes;
    Buffer fields;  /* of CopyField */
    Buffer decoded; /* where escapes and quotes keep `bytes` from being the input's own */
} CopyDecoder;

/* Sets `at_end` instead after the last row, by which time all the input has been read. */
MUST_CHECK bool copy_decode_row(CopyDecoder *decoder, bool *at_end, Error *error);

static inline size_t copy_field_count(const CopyDecoder *decoder) { return decoder->fields.length / sizeof(CopyField); }

static inline CopyField copy_field(const CopyDecoder *decoder, size_t index) {
    return ((const CopyField *)(const void *)decoder->fields.data)[index];
}

static inline Text copy_field_text(const CopyDecoder *decoder, CopyField field) {
    return (Text){field.length > 0 ? decoder->bytes + field.start : "", field.length};
}

void copy_decoder_free(CopyDecoder *decoder);
