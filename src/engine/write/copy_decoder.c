#include "engine/write/copy_decoder.h"

enum { SIGNATURE_SIZE = sizeof COPY_SIGNATURE, FLAG_HAS_OIDS = 1 << 16 };

static Text unread(const CopyDecoder *decoder) {
    return text_slice(buffer_text(&decoder->input), decoder->consumed, decoder->input.length);
}

/* Reads until that many bytes are unread, or the input ends. */
static bool fill(CopyDecoder *decoder, size_t count, Error *error) {
    Buffer *input = &decoder->input;
    while (input->length - decoder->consumed < count && !decoder->input_ended) {
        Text chunk = {0};
        TRY(decoder->channel->read(decoder->channel->context, &chunk, error));
        decoder->input_ended = chunk.length == 0;
        if (decoder->consumed > 0)
            memmove(input->data, input->data + decoder->consumed, input->length - decoder->consumed);
        input->length -= decoder->consumed;
        decoder->consumed = 0;
        buffer_append_text(input, chunk);
        TRY(buffer_check(input, error));
    }
    return true;
}

static void add_field(CopyDecoder *decoder, CopyField field) { buffer_append(&decoder->fields, &field, sizeof field); }

static bool bad_format(const char *message, Error *error) {
    return error_set(error, SQLSTATE_BAD_COPY_FORMAT, "%s", message);
}

/* ---- Binary ---- */

static bool need(CopyDecoder *decoder, size_t count, Error *error) {
    return fill(decoder, count, error) &&
           (unread(decoder).length >= count || bad_format("unexpected EOF in COPY data", error));
}

static bool read_signed(CopyDecoder *decoder, size_t *at, size_t width, int32_t *out, Error *error) {
    TRY(need(decoder, *at + width, error));
    uint64_t bits = bytes_read_big_endian(unread(decoder).data + *at, width);
    *out = width == 2 ? (int16_t)bits : (int32_t)bits;
    *at += width;
    return true;
}

static bool read_binary_header(CopyDecoder *decoder, Error *error) {
    size_t at = SIGNATURE_SIZE;
    int32_t flags, extension;
    TRY(fill(decoder, at, error));
    if (unread(decoder).length < at || memcmp(unread(decoder).data, COPY_SIGNATURE, at) != 0)
        return bad_format("COPY file signature not recognized", error);
    TRY(read_signed(decoder, &at, 4, &flags, error) && read_signed(decoder, &at, 4, &extension, error));
    if ((uint32_t)flags >= FLAG_HAS_OIDS) return bad_format("unrecognized critical flags in COPY file header", error);
    if (extension < 0) return bad_format("invalid COPY file header (wrong length)", error);
    TRY(need(decoder, at + (size_t)extension, error));
    decoder->consumed += at + (size_t)extension;
    return true;
}

static bool decode_binary(CopyDecoder *decoder, bool *at_end, Error *error) {
    size_t at = 0;
    int32_t count = -1, length;
    if (!decoder->has_started) TRY(read_binary_header(decoder, error));
    TRY(fill(decoder, 1, error));
    if (unread(decoder).length > 0) TRY(read_signed(decoder, &at, 2, &count, error));
    *at_end = count == -1;
    if (*at_end)
        return fill(decoder, at + 1, error) &&
               (unread(decoder).length == at || bad_format("received copy data after EOF marker", error));
    if (count < 0) return bad_format("invalid row field count", error);
    for (int32_t i = 0; i < count; i++) {
        TRY(read_signed(decoder, &at, 4, &length, error));
        if (length < -1) return bad_format("invalid field size", error);
        add_field(decoder, (CopyField){at, (size_t)MAX(length, 0), length < 0});
        at += (size_t)MAX(length, 0);
    }
    TRY(need(decoder, at, error));
    decoder->bytes = unread(decoder).data;
    decoder->consumed += at;
    return true;
}

/* ---- Lines ---- */

/* How far the next line goes: to a line break that is neither escaped nor quoted, or to the end of the input. */
static bool find_line_end(CopyDecoder *decoder, size_t *out, Error *error) {
    const CopyOptions *options = &decoder->options;
    bool is_csv = options->format == COPY_CSV, is_quoted = false, is_escaped = false;
    for (size_t at = 0;;) {
        TRY(fill(decoder, at + 1, error));
        Text text = unread(decoder);
        if (at == text.length) {
            *out = at;
            return true;
        }
        for (; at < text.length; at++) {
            char c = text.data[at];
            if (is_escaped) {
                is_escaped = false;
            } else if (!is_quoted && (c == '\n' || c == '\r')) {
                *out = at;
                return true;
            } else if (is_csv && c == options->quote) {
                is_quoted = !is_quoted;
            } else {
                is_escaped = is_csv ? is_quoted && c == options->escape : c == '\\';
            }
        }
    }
}

static bool read_line(CopyDecoder *decoder, Text *line, bool *at_end, Error *error) {
    size_t length;
    TRY(find_line_end(decoder, &length, error));
    bool ends_in_return = length < unread(decoder).length && unread(decoder).data[length] == '\r';
    if (ends_in_return) TRY(fill(decoder, length + 2, error));
    Text text = unread(decoder);
    size_t end = MIN(length + 1, text.length);
    if (ends_in_return && end < text.length && text.data[end] == '\n') end++;
    *line = text_slice(text, 0, length);
    decoder->consumed += end;
    *at_end = end == 0 || text_is(*line, "\\.");
    while (*at_end && !decoder->input_ended) {
        decoder->consumed = decoder->input.length;
        TRY(fill(decoder, 1, error));
    }
    return true;
}

static int digit_in_base(Text line, size_t at, int base) {
    int value = at < line.length ? ascii_hex_value(line.data[at]) : -1;
    return value < base ? value : -1;
}

/* `at` is just after a backslash, and moves past what that starts. */
static char read_escape(Text line, size_t *at) {
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    bool is_hex = line.data[*at] == 'x' && digit_in_base(line, *at + 1, 16) >= 0;
    if (is_hex || digit_in_base(line, *at, 8) >= 0) {
        int base = is_hex ? 16 : 8, value = 0;
        size_t end = *at + 3;
        for (*at += is_hex; *at < end && digit_in_base(line, *at, base) >= 0; ++*at)
            value = value * base + digit_in_base(line, *at, base);
        return (char)value;
    }
    char c = line.data[(*at)++];
    const char *letter = c != '\0' ? strchr(letters, c) : NULL;
    return letter != NULL ? meanings[letter - letters] : c;
}

/* Each of these two decodes the field at `at` to `out`, and stops at its delimiter. */
static bool decode_text_field(const CopyOptions *options, Text line, size_t *at, char *out, CopyField *field,
                              Error *error) {
    while (*at < line.length && line.data[*at] != options->delimiter) {
        char c = line.data[(*at)++];
        if (c == '\\' && *at == line.length) break;
        if (c == '\\' && line.data[*at] == '.') return bad_format("end-of-copy marker corrupt", error);
        out[field->length++] = c == '\\' ? read_escape(line, at) : c;
    }
    return true;
}

static bool decode_csv_field(const CopyOptions *options, Text line, size_t *at, char *out, CopyField *field,
                             Error *error) {
    bool is_open = false;
    while (*at < line.length && (is_open || line.data[*at] != options->delimiter)) {
        char c = line.data[(*at)++];
        bool escapes = is_open && c == options->escape && *at < line.length &&
                       (line.data[*at] == options->escape || line.data[*at] == options->quote);
        if (escapes || c != options->quote) {
            out[field->length++] = escapes ? line.data[(*at)++] : c;
        } else {
            is_open = !is_open;
            field->is_quoted = true;
        }
    }
    return !is_open || bad_format("unterminated CSV quoted field", error);
}

static bool decode_line(CopyDecoder *decoder, bool *at_end, Error *error) {
    const CopyOptions *options = &decoder->options;
    Text line, null = text_of(options->null);
    TRY(read_line(decoder, &line, at_end, error));
    if (*at_end) return true;
    char *out = buffer_reserve(&decoder->decoded, line.length);
    TRY(buffer_check(&decoder->decoded, error));
    decoder->bytes = out;
    for (size_t at = 0; at <= line.length; at++) {
        CopyField field = {at};
        TRY((options->format == COPY_CSV ? decode_csv_field : decode_text_field)(options, line, &at, out + at, &field,
                                                                                 error));
        field.is_null = text_equal(text_slice(line, field.start, at), null);
        add_field(decoder, field);
    }
    return true;
}

bool copy_decode_row(CopyDecoder *decoder, bool *at_end, Error *error) {
    buffer_clear(&decoder->fields);
    decoder->line++;
    TRY((decoder->options.format == COPY_BINARY ? decode_binary : decode_line)(decoder, at_end, error));
    decoder->has_started = true;
    return buffer_check(&decoder->fields, error);
}

void copy_decoder_free(CopyDecoder *decoder) {
    buffer_free(&decoder->input);
    buffer_free(&decoder->fields);
    buffer_free(&decoder->decoded);
}
