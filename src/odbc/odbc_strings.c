/* odbc/odbc_strings.c: strings on their way in from the application and out to it. */
#include "odbc/odbc_strings.h"

#include "base/utf8.h"
#include "odbc/diagnostics.h"

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_MASK = 0xfc00, SUPPLEMENTARY = 0x10000 };

static uint32_t unit_at(const void *data, size_t index) {
    SQLWCHAR unit;
    memcpy(&unit, (const char *)data + index * sizeof unit, sizeof unit);
    return unit;
}

static bool append_wide(Buffer *buffer, const void *data, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        uint32_t point = unit_at(data, i);
        if ((point & SURROGATE_MASK) == HIGH_SURROGATE && i + 1 < count &&
            (unit_at(data, i + 1) & SURROGATE_MASK) == LOW_SURROGATE)
            point = SUPPLEMENTARY + ((point - HIGH_SURROGATE) << 10) + (unit_at(data, ++i) - LOW_SURROGATE);
        else if (point == 0 || (point >= HIGH_SURROGATE && point <= 0xdfff))
            return error_set(error, SQLSTATE_INVALID_ENCODING, "invalid UTF-16 code unit 0x%04x in text", point);
        buffer_append_code_point(buffer, point);
    }
    return true;
}

bool odbc_string_append(Buffer *buffer, StringIn in, Error *error) {
    if (in.length < 0 && in.length != SQL_NTS) return error_set(error, ODBC_BAD_LENGTH, "invalid string length");
    size_t length = (size_t)in.length;
    if (in.wide) {
        if (in.length == SQL_NTS)
            for (length = 0; unit_at(in.data, length) != 0;) length++;
        return append_wide(buffer, in.data, length, error);
    }
    Text text = in.length == SQL_NTS ? text_of(in.data) : (Text){in.data, length};
    TRY(utf8_validate(text, error));
    buffer_append_text(buffer, text);
    return true;
}

bool odbc_string_read(Arena *arena, StringIn in, const char **out, Error *error) {
    *out = NULL;
    if (in.data == NULL) return true;
    /* Some applications count the terminator. */
    size_t unit = in.wide ? sizeof(SQLWCHAR) : 1;
    while (in.length > 0 && odbc_read_integer((const char *)in.data + (size_t)(in.length - 1) * unit, unit) == 0)
        in.length--;
    Buffer buffer = {0};
    if (odbc_string_append(&buffer, in, error)) *out = buffer_finish_string(&buffer, arena, error);
    buffer_free(&buffer);
    return *out != NULL;
}

/* The next character as one or two code units. */
static size_t next_units(Text text, size_t *offset, SQLWCHAR units[2]) {
    uint32_t point = (unsigned char)text.data[*offset];
    if (point < 0x80)
        ++*offset;
    else
        point = utf8_next(text, offset);
    if (point < SUPPLEMENTARY) {
        units[0] = (SQLWCHAR)point;
        return 1;
    }
    units[0] = (SQLWCHAR)(HIGH_SURROGATE + ((point - SUPPLEMENTARY) >> 10));
    units[1] = (SQLWCHAR)(LOW_SURROGATE + (point & 0x3ff));
    return 2;
}

void odbc_append_utf16(Buffer *buffer, Text text) {
    /* No character has more code units than bytes. */
    SQLWCHAR *units = (SQLWCHAR *)(void *)buffer_reserve(buffer, (text.length + 1) * sizeof *units);
    if (units == NULL) return;
    size_t count = 0;
    for (size_t offset = 0; offset < text.length;) count += next_units(text, &offset, units + count);
    buffer->length += count * sizeof *units;
}

/* Returns the length of the whole text in code units. */
static size_t copy_wide(Text text, char *to, size_t room) {
    size_t total = 0, written = 0;
    for (size_t offset = 0; offset < text.length;) {
        SQLWCHAR units[2];
        size_t count = next_units(text, &offset, units);
        total += count;
        if (total >= room) continue;
        memcpy(to + written * sizeof *units, units, count * sizeof *units);
        written = total;
    }
    if (room > 0) memset(to + written * sizeof(SQLWCHAR), 0, sizeof(SQLWCHAR));
    return total;
}

bool odbc_string_copy(const char *string, StringOut out) {
    Text text = text_of(string != NULL ? string : "");
    size_t unit = out.form == STRING_WIDE_BYTES ? sizeof(SQLWCHAR) : 1;
    size_t room = out.data == NULL || out.capacity < 0 ? 0 : (size_t)out.capacity / unit, total = text.length;
    if (out.form != STRING_NARROW) {
        total = copy_wide(text, out.data, room);
    } else if (room > 0) {
        size_t length = utf8_clip(text, room - 1);
        memcpy(out.data, text.data, length);
        ((char *)out.data)[length] = '\0';
    }
    if (out.short_length != NULL) *out.short_length = (SQLSMALLINT)MIN(total * unit, INT16_MAX);
    if (out.length != NULL) *out.length = (SQLINTEGER)MIN(total * unit, INT32_MAX);
    return out.data == NULL || total < room;
}

bool odbc_string_write(Handle *handle, const char *string, StringOut out, Error *error) {
    if (out.data != NULL && out.capacity < 0) return error_set(error, ODBC_BAD_LENGTH, "invalid buffer length");
    if (!odbc_string_copy(string, out)) diagnostics_add(handle, ODBC_TRUNCATED, "string data, right truncated");
    return true;
}

void odbc_write_integer(void *to, size_t size, int64_t value) {
    if (to == NULL) return;
    switch (size) {
    case 1: memcpy(to, &(uint8_t){(uint8_t)value}, 1); break;
    case 2: memcpy(to, &(uint16_t){(uint16_t)value}, 2); break;
    case 4: memcpy(to, &(uint32_t){(uint32_t)value}, 4); break;
    default: memcpy(to, &value, 8);
    }
}

int64_t odbc_read_integer(const void *from, size_t size) {
    union {
        int8_t one;
        int16_t two;
        int32_t four;
        int64_t eight;
    } value = {.eight = 0};
    memcpy(&value, from, size);
    return size == 1 ? value.one : size == 2 ? value.two : size == 4 ? value.four : value.eight;
}

bool odbc_give_integer(StringOut out, size_t size, int64_t value) {
    odbc_write_integer(out.data, size, value);
    if (out.short_length != NULL) *out.short_length = (SQLSMALLINT)size;
    if (out.length != NULL) *out.length = (SQLINTEGER)size;
    return true;
}
