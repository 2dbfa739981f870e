#include "source/csv/output.h"

#include <zlib.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "source/csv/input.h"
#include "source/files/io.h"

enum { BLOCK_BYTES = 128 << 10, PACKED_BYTES = 16 << 10, ZLIB_MEMORY_LEVEL = 8 };

static void append_unit(Buffer *out, uint32_t unit, bool is_big) {
    char bytes[2];
    bytes[!is_big] = (char)(unit >> 8);
    bytes[is_big] = (char)unit;
    buffer_append(out, bytes, sizeof bytes);
}

static void encode_utf16(Text text, bool is_big, Buffer *out) {
    for (size_t at = 0; at < text.length;) {
        uint32_t code = utf8_next(text, &at);
        if (code >= 0x10000) append_unit(out, 0xd800 | (code - 0x10000) >> 10, is_big);
        append_unit(out, code >= 0x10000 ? 0xdc00 | (code & 0x3ff) : code, is_big);
    }
}

/* -1 if there is none. */
static int windows_1252_byte(uint32_t code) {
    if (code < 0x80 || (code >= 0xa0 && code <= 0xff)) return (int)code;
    for (int i = 0; i < (int)COUNT_OF(csv_windows_1252); i++) {
        if (csv_windows_1252[i] == code) return 0x80 + i;
    }
    return -1;
}

static bool encode_windows_1252(CsvOutput *output, Text text, Error *error) {
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        int byte = windows_1252_byte(utf8_next(text, &at));
        if (byte < 0) {
            error_write(error, 0, SQLSTATE_UNTRANSLATABLE_CHARACTER,
                        "cannot write \"%.*s\" to file \"%s\", whose encoding is Windows-1252",
                        TEXT_ARGS(text_slice(text, start, at)), output->path);
            return error_hint(error, "Save the file as UTF-8 first.");
        }
        buffer_append_char(&output->encoded, (char)byte);
    }
    Text encoded = buffer_text(&output->encoded);
    for (size_t at = 0; at < encoded.length && !output->is_past_ascii; at++) {
        output->is_past_ascii = (signed char)encoded.data[at] < 0;
        output->seems_utf8 = output->is_past_ascii && utf8_valid_length(text_slice(encoded, at, encoded.length)) > 0;
    }
    return true;
}

static bool write_packed(CsvOutput *output, Text bytes, bool is_last, Error *error) {
    if (output->zip == NULL) {
        TRY(output->zip = memory_alloc(1, sizeof *output->zip, error));
        if (deflateInit2(output->zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, ZLIB_MEMORY_LEVEL,
                         Z_DEFAULT_STRATEGY) != Z_OK) {
            return error_out_of_memory(error);
        }
    }
    z_stream *zip = output->zip;
    zip->next_in = (Bytef *)bytes.data;
    zip->avail_in = (uInt)bytes.length;
    do {
        char packed[PACKED_BYTES];
        zip->next_out = (Bytef *)packed;
        zip->avail_out = sizeof packed;
        deflate(zip, is_last ? Z_FINISH : Z_NO_FLUSH);
        zip->next_out = NULL;
        TRY(io_write(output->descriptor, (Text){packed, sizeof packed - zip->avail_out}, output->path, error));
    } while (zip->avail_out == 0);
    return true;
}

static bool flush(CsvOutput *output, bool is_last, Error *error) {
    Text bytes = buffer_text(&output->text);
    TRY(buffer_check(&output->text, error));
    buffer_clear(&output->text);
    buffer_clear(&output->encoded);
    if (csv_is_utf16(output->encoding)) encode_utf16(bytes, output->encoding == CSV_UTF16_BIG, &output->encoded);
    if (output->encoding == CSV_WINDOWS_1252) TRY(encode_windows_1252(output, bytes, error));
    TRY(buffer_check(&output->encoded, error));
    if (output->encoded.length > 0) bytes = buffer_text(&output->encoded);
    return output->is_gzipped ? write_packed(output, bytes, is_last, error)
                              : io_write(output->descriptor, bytes, output->path, error);
}

bool csv_output_drain(CsvOutput *output, Error *error) {
    return output->text.length < BLOCK_BYTES || flush(output, false, error);
}

bool csv_output_finish(CsvOutput *output, Error *error) { return flush(output, true, error); }

void csv_output_free(CsvOutput *output) {
    if (output->zip != NULL) deflateEnd(output->zip);
    free(output->zip);
    buffer_free(&output->text);
    buffer_free(&output->encoded);
}
