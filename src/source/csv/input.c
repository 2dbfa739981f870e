#include "source/csv/input.h"

#include <zlib.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "source/files/io.h"

enum { BLOCK_BYTES = 64 << 10 };

const uint16_t csv_windows_1252[32] = {0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021,
                                       0x2c6,  0x2030, 0x160,  0x2039, 0x152,  0x8d,   0x17d,  0x8f,
                                       0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                       0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};

static bool read_bytes(CsvInput *input, Buffer *out, Error *error) {
    size_t before = out->length, wanted = MIN(input->end - input->offset, BLOCK_BYTES);
    TRY(io_read(input->descriptor, input->offset, wanted, out, error));
    input->offset += out->length - before;
    return out->length - before == wanted ||
           error_set(error, SQLSTATE_IO_ERROR, "another program cut the file short while it was being read");
}

static bool start_inflating(CsvInput *input, Error *error) {
    TRY(input->zip = memory_alloc(1, sizeof *input->zip, error));
    input->packed = input->raw;
    input->raw = (Buffer){0};
    input->zip->next_in = (Bytef *)input->packed.data;
    input->zip->avail_in = (uInt)input->packed.length;
    return inflateInit2(input->zip, 16 + MAX_WBITS) == Z_OK || error_out_of_memory(error);
}

/* A file may be several gzip members, and zeros may follow the last. */
static bool inflate_block(CsvInput *input, Error *error) {
    z_stream *zip = input->zip;
    zip->next_out = (Bytef *)buffer_reserve(&input->raw, BLOCK_BYTES);
    TRY(buffer_check(&input->raw, error));
    for (zip->avail_out = BLOCK_BYTES; zip->avail_out > 0;) {
        if (zip->avail_in == 0) {
            buffer_clear(&input->packed);
            TRY(read_bytes(input, &input->packed, error));
            zip->next_in = (Bytef *)input->packed.data;
            zip->avail_in = (uInt)input->packed.length;
        }
        input->is_drained = input->is_between_members && (zip->avail_in == 0 || zip->next_in[0] == 0);
        if (input->is_drained) break;
        if (input->is_between_members) inflateReset(zip);
        int status = inflate(zip, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) return error_out_of_memory(error);
        input->is_between_members = status == Z_STREAM_END;
        if (status != Z_OK && status != Z_STREAM_END)
            return error_set(error, SQLSTATE_BAD_COPY_FORMAT, "the gzip data is damaged or cut short");
    }
    input->raw.length += BLOCK_BYTES - zip->avail_out;
    return true;
}

static bool read_block(CsvInput *input, Error *error) {
    if (input->zip != NULL) return inflate_block(input, error);
    input->has_started |= input->offset > 0;
    TRY(read_bytes(input, &input->raw, error));
    if (!input->has_started && text_starts_with(buffer_text(&input->raw), "\x1f\x8b"))
        return start_inflating(input, error) && inflate_block(input, error);
    input->is_drained = input->offset == input->end;
    return true;
}

static void consume(Buffer *raw, size_t count) {
    raw->length -= count;
    memmove(raw->data, raw->data + count, raw->length);
}

/* Drops a byte order mark. UTF-16 without one shows by the zero byte in its first character. */
static bool read_signature(CsvInput *input, Error *error) {
    static const struct {
        const char *bytes;
        CsvEncoding encoding;
    } marks[] = {{"\xef\xbb\xbf", CSV_UTF8}, {"\xff\xfe", CSV_UTF16_LITTLE}, {"\xfe\xff", CSV_UTF16_BIG}};
    Text start = buffer_text(&input->raw);
    input->has_started = true;
    if (text_starts_with(start, "PK\3\4") || text_starts_with(start, "\xd0\xcf\x11\xe0")) {
        error_write(error, 0, SQLSTATE_BAD_COPY_FORMAT, "this is a workbook or a zip archive, not text");
        return error_hint(error, "Save it as CSV.");
    }
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!text_starts_with(start, marks[i].bytes)) continue;
        input->encoding = marks[i].encoding;
        input->has_mark = true;
        consume(&input->raw, strlen(marks[i].bytes));
        return true;
    }
    if (input->encoding == CSV_ENCODING_UNKNOWN && start.length >= 2 && (start.data[0] == 0) != (start.data[1] == 0)) {
        input->encoding = start.data[0] == 0 ? CSV_UTF16_BIG : CSV_UTF16_LITTLE;
    }
    return true;
}

/* Of the prefix that is ASCII and not NUL. */
static size_t ascii_length(Text raw) {
    const uint64_t ones = UINT64_MAX / 0xff;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= raw.length; at += sizeof word) {
        memcpy(&word, raw.data + at, sizeof word);
        if (((word - ones) | word) & ones << 7) break;
    }
    while (at < raw.length && (signed char)raw.data[at] > 0) at++;
    return at;
}

/* Each decoder returns how many bytes it used, and stops before what is invalid or incomplete. */
static size_t decode_windows_1252(Text raw, Buffer *out) {
    size_t at = 0;
    for (;;) {
        size_t plain = ascii_length(text_slice(raw, at, raw.length));
        buffer_append(out, raw.data + at, plain);
        at += plain;
        if (at == raw.length || raw.data[at] == 0) return at;
        unsigned byte = (unsigned char)raw.data[at++];
        buffer_append_code_point(out, byte < 0xa0 ? csv_windows_1252[byte - 0x80] : byte);
    }
}

static uint32_t utf16_unit(const char *bytes, bool is_big) {
    return (uint32_t)(unsigned char)bytes[!is_big] << 8 | (unsigned char)bytes[is_big];
}

static size_t decode_utf16(Text raw, bool is_big, Buffer *out) {
    size_t at = 0;
    for (; at + 2 <= raw.length; at += 2) {
        uint32_t code = utf16_unit(raw.data + at, is_big);
        if (code == 0 || (code & 0xfc00) == 0xdc00) break;
        if ((code & 0xfc00) == 0xd800) {
            uint32_t low = at + 4 <= raw.length ? utf16_unit(raw.data + at + 2, is_big) : 0;
            if ((low & 0xfc00) != 0xdc00) break;
            code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
            at += 2;
        }
        buffer_append_code_point(out, code);
    }
    return at;
}

static size_t decode(CsvInput *input, Buffer *out) {
    Text raw = buffer_text(&input->raw);
    if (csv_is_utf16(input->encoding)) {
        return decode_utf16(raw, input->encoding == CSV_UTF16_BIG, out);
    }
    size_t used = ascii_length(raw);
    Text rest = text_slice(raw, used, raw.length);
    bool can_tell = rest.length >= UTF8_MAX_BYTES || (input->is_drained && rest.length > 0);
    if (input->encoding == CSV_ENCODING_UNKNOWN && can_tell) {
        input->encoding = utf8_valid_length(rest) > 0 ? CSV_UTF8 : CSV_WINDOWS_1252;
    }
    if (input->encoding == CSV_WINDOWS_1252) return decode_windows_1252(raw, out);
    if (input->encoding == CSV_UTF8) used += utf8_valid_length(rest);
    buffer_append(out, raw.data, used);
    return used;
}

bool csv_input_read(CsvInput *input, Buffer *out, Error *error) {
    if (!input->is_drained) TRY(read_block(input, error));
    if (!input->has_started) TRY(read_signature(input, error));
    if (input->raw.length == 0) return true;
    size_t used = decode(input, out);
    consume(&input->raw, used);
    if (used > 0) return buffer_check(out, error);
    static const char *const names[] = {"text", "UTF-8", "UTF-16", "UTF-16", "text"};
    error_write(error, 0, SQLSTATE_INVALID_ENCODING, "byte 0x%02x is not valid in %s",
                (unsigned char)input->raw.data[0], names[input->encoding]);
    return error_hint(error, "If the whole file has another encoding, name it, as in WITH (encoding 'windows-1252').");
}

double csv_input_progress(const CsvInput *input, size_t unused) {
    double done = (double)input->offset - (double)(input->zip != NULL ? input->zip->avail_in : unused);
    return done <= 0 ? 1 : done / (double)input->end;
}

void csv_input_close(CsvInput *input) {
    if (input->zip != NULL) inflateEnd(input->zip);
    free(input->zip);
    input->zip = NULL;
    buffer_free(&input->packed);
    buffer_free(&input->raw);
}
