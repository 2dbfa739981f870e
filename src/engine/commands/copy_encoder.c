/* engine/commands/copy_encoder.c: rows in COPY's three formats. */
#include "engine/commands/copy_encoder.h"

#include <endian.h>

#include "types/numeric.h"

enum { COUNT_BYTES = 2, LENGTH_BYTES = 4, MESSAGE_HEADER_BYTES = 5, SHORT_FIELD = 16, FLAGS_AND_EXTENSION_BYTES = 8 };

static const char escaped_controls[] = "\b\f\n\r\t\v", control_letters[] = "bfnrtv";

static bool force_quotes(CopyEncoder *encoder, const char *name, Error *error) {
    LIST_EACH (const Output, output, encoder->outputs) {
        if (!string_equal(output->name, name)) continue;
        encoder->always_quoted[output_at] = true;
        return true;
    }
    return error_set(error, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
}

/* Their text has only letters, digits and punctuation, so no more than a printable delimiter can be special in it. */
static bool is_written_plainly(TypeId type) {
    return (type >= TYPE_BOOL && type <= TYPE_NUMERIC) || (type >= TYPE_DATE && type <= TYPE_TIMESTAMP) ||
           type == TYPE_UUID;
}

static bool describe_columns(CopyEncoder *encoder, Arena *arena, Error *error) {
    const CopyOptions *options = &encoder->options;
    size_t count = encoder->outputs.count;
    TRY((encoder->always_quoted = arena_array(arena, count, sizeof(bool), error)) &&
        (encoder->is_never_special = arena_array(arena, count, sizeof(bool), error)) &&
        (encoder->formats = arena_array(arena, count, sizeof *encoder->formats, error)));
    bool has_tabs = options->format != COPY_CSV && options->delimiter == '\t';
    LIST_EACH (const Output, output, encoder->outputs) {
        encoder->always_quoted[output_at] = options->quotes_all;
        encoder->is_never_special[output_at] = has_tabs && is_written_plainly(output->type.id);
        encoder->formats[output_at] = options->format == COPY_BINARY;
    }
    return true;
}

bool copy_encoder_start(CopyEncoder *encoder, Arena *arena, Error *error) {
    const CopyOptions *options = &encoder->options;
    bool is_csv = options->format == COPY_CSV;
    for (const char *at = is_csv ? "\n\r" : escaped_controls; *at != '\0'; at++)
        encoder->is_special[(unsigned char)*at] = true;
    encoder->is_special[(unsigned char)options->delimiter] = true;
    encoder->is_special[(unsigned char)(is_csv ? options->quote : '\\')] = true;

    TRY(describe_columns(encoder, arena, error));
    LIST_EACH (const char, name, options->force_quote) TRY(force_quotes(encoder, name, error));
    return true;
}

void copy_encoder_free(CopyEncoder *encoder) {
    buffer_free(&encoder->out);
    buffer_free(&encoder->field);
}

static size_t next_special(const CopyEncoder *encoder, Text text, size_t at) {
    while (at < text.length && !encoder->is_special[(unsigned char)text.data[at]]) at++;
    return at;
}

static void append_escaped(CopyEncoder *encoder, Text text) {
    for (size_t start = 0; start < text.length;) {
        size_t at = next_special(encoder, text, start);
        buffer_append_text(&encoder->out, text_slice(text, start, at));
        if (at == text.length) return;
        const char *control = strchr(escaped_controls, text.data[at]);
        char escape[] = {'\\', control != NULL ? control_letters[control - escaped_controls] : text.data[at]};
        buffer_append(&encoder->out, escape, sizeof escape);
        start = at + 1;
    }
}

static void append_csv(CopyEncoder *encoder, Text text, bool is_forced) {
    const CopyOptions *options = &encoder->options;
    bool looks_like_the_end = encoder->outputs.count == 1 && text_is(text, "\\.");
    if (!is_forced && !looks_like_the_end && !text_is(text, options->null) &&
        next_special(encoder, text, 0) == text.length) {
        buffer_append_text(&encoder->out, text);
        return;
    }
    buffer_append_char(&encoder->out, options->quote);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == options->quote || text.data[i] == options->escape)
            buffer_append_char(&encoder->out, options->escape);
        buffer_append_char(&encoder->out, text.data[i]);
    }
    buffer_append_char(&encoder->out, options->quote);
}

static void append_field(CopyEncoder *encoder, Text text, bool forces_quotes) {
    if (encoder->options.format == COPY_CSV)
        append_csv(encoder, text, forces_quotes);
    else
        append_escaped(encoder, text);
}

void copy_encode_header(CopyEncoder *encoder) {
    if (encoder->options.format == COPY_BINARY) {
        buffer_append(&encoder->out, COPY_SIGNATURE, sizeof COPY_SIGNATURE);
        buffer_append_repeated(&encoder->out, '\0', FLAGS_AND_EXTENSION_BYTES);
    }
    if (encoder->options.header == COPY_NO_HEADER) return;
    LIST_EACH (const Output, output, encoder->outputs) {
        if (output_at > 0) buffer_append_char(&encoder->out, encoder->options.delimiter);
        append_field(encoder, text_of(output->name), false);
    }
    buffer_append_char(&encoder->out, '\n');
}

/* Appends the text as it is, unless it has a special character. */
static inline bool append_if_plain(CopyEncoder *encoder, Text text) {
    char *room = buffer_reserve(&encoder->out, text.length + 1);
    if (room == NULL) return false;
    bool has_special = false;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        has_special |= encoder->is_special[(unsigned char)byte];
        room[i] = byte;
    }
    if (!has_special) encoder->out.length += text.length;
    return !has_special;
}

static bool convert_field(CopyEncoder *encoder, const Vector *vector, size_t row, TypeId type, Error *error) {
    Value value = vector_get(vector, row);
    buffer_clear(&encoder->field);
    return (encoder->options.format == COPY_BINARY ? value_send : value_format)(encoder->environment, type, &value,
                                                                                &encoder->field, error);
}

static bool encode_binary_row(CopyEncoder *encoder, const Batch *batch, size_t row, Error *error) {
    Buffer *out = &encoder->out;
    buffer_append_big_endian(out, encoder->outputs.count, COUNT_BYTES);
    LIST_EACH (const Output, output, encoder->outputs) {
        const Vector *vector = &batch->columns[output_at];
        if (vector->nulls[row]) {
            buffer_append_big_endian(out, UINT64_MAX, LENGTH_BYTES);
            continue;
        }
        TRY(convert_field(encoder, vector, row, output->type.id, error));
        buffer_append_big_endian(out, encoder->field.length, LENGTH_BYTES);
        buffer_append_text(out, buffer_text(&encoder->field));
    }
    return true;
}

static inline void append_text(CopyEncoder *encoder, size_t column, Text text) {
    if (encoder->options.format == COPY_CSV || !append_if_plain(encoder, text))
        append_field(encoder, text, encoder->always_quoted[column]);
}

bool copy_encode_row(CopyEncoder *encoder, const Batch *batch, size_t row, Error *error) {
    const CopyOptions *options = &encoder->options;
    if (options->format == COPY_BINARY) return encode_binary_row(encoder, batch, row, error);
    Buffer *out = &encoder->out;
    LIST_EACH (const Output, output, encoder->outputs) {
        const Vector *vector = &batch->columns[output_at];
        TypeId type = output->type.id;
        if (output_at > 0) buffer_append_char(out, options->delimiter);
        if (vector->nulls[row]) {
            buffer_append_string(out, options->null);
        } else if (!encoder->is_never_special[output_at]) {
            bool is_string = type_is_string(type);
            if (!is_string) TRY(convert_field(encoder, vector, row, type, error));
            append_text(encoder, output_at, is_string ? vector->texts[row] : buffer_text(&encoder->field));
        } else if (type_is_integer(type)) {
            buffer_append_int(out, vector->ints[row]);
        } else if (type == TYPE_NUMERIC) {
            numeric_format(&vector->numerics[row], out);
        } else {
            Value value = vector_get(vector, row);
            TRY(value_format(encoder->environment, type, &value, out, error));
        }
    }
    buffer_append_char(out, '\n');
    return true;
}

static inline int32_t read_length(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return (int32_t)be32toh(value);
}

static bool fail_garbled(Error *error) {
    return error_set(error, SQLSTATE_PROTOCOL_VIOLATION, "a source sent a row of an unexpected form");
}

/* The common row of the text format, which has nothing to escape and so fits in the room of its fields' lengths.
 * False leaves it to the general way. */
static bool append_plain_row(CopyEncoder *encoder, const char *at, const char *end) {
    Buffer *out = &encoder->out;
    char *to = buffer_reserve(out, (size_t)(end - at) + SHORT_FIELD), delimiter = encoder->options.delimiter;
    if (to == NULL) return false;
    bool has_special = false;
    for (size_t i = 0, count = encoder->outputs.count; i < count; i++) {
        if (end - at < LENGTH_BYTES) return false;
        ptrdiff_t length = read_length(at);
        at += LENGTH_BYTES;
        if (length < 0 || length > end - at) return false;
        if (length <= SHORT_FIELD && end - at >= SHORT_FIELD)
            memcpy(to, at, SHORT_FIELD); /* a fixed size needs no call */
        else
            memcpy(to, at, (size_t)length);
        for (ptrdiff_t j = encoder->is_never_special[i] ? length : 0; j < length; j++)
            has_special |= encoder->is_special[(unsigned char)at[j]];
        at += length;
        to += length;
        *to++ = (char)(i + 1 < count ? delimiter : '\n');
    }
    if (!has_special) out->length = (size_t)(to - out->data);
    return !has_special;
}

/* A DataRow's body is a row of the binary format as it stands. */
bool copy_encode_relayed_row(CopyEncoder *encoder, Text *messages, Error *error) {
    const CopyOptions *options = &encoder->options;
    Buffer *out = &encoder->out;
    size_t size = (size_t)(uint32_t)read_length(messages->data + 1) + 1;
    if (size < MESSAGE_HEADER_BYTES + COUNT_BYTES) return fail_garbled(error);
    const char *at = messages->data + MESSAGE_HEADER_BYTES, *end = messages->data + size;
    *messages = text_slice(*messages, size, messages->length);
    if (options->format == COPY_BINARY) {
        buffer_append(out, at, (size_t)(end - at));
        return true;
    }
    at += COUNT_BYTES;
    if (options->format != COPY_CSV && append_plain_row(encoder, at, end)) return true;
    for (size_t i = 0; i < encoder->outputs.count; i++) {
        if (UNLIKELY(end - at < LENGTH_BYTES || read_length(at) > end - at - LENGTH_BYTES)) return fail_garbled(error);
        int32_t length = read_length(at);
        Text text = {at + LENGTH_BYTES, (size_t)MAX(length, 0)};
        at = text.data + text.length;
        if (i > 0) buffer_append_char(out, options->delimiter);
        if (length < 0)
            buffer_append_string(out, options->null);
        else if (encoder->is_never_special[i])
            buffer_append_text(out, text);
        else
            append_text(encoder, i, text);
    }
    buffer_append_char(out, '\n');
    return true;
}

void copy_encode_trailer(CopyEncoder *encoder) {
    if (encoder->options.format == COPY_BINARY) buffer_append_big_endian(&encoder->out, UINT64_MAX, COUNT_BYTES);
}
