#include "base/utf8.h"

static size_t sequence_length(unsigned char lead) { return lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4; }

uint32_t utf8_next(Text text, size_t *offset) {
    unsigned char lead = (unsigned char)text.data[(*offset)++];
    size_t length = sequence_length(lead);
    if (length == 1) return lead;
    uint32_t code_point = lead & (0xffU >> (length + 1));
    for (; length > 1 && *offset < text.length; length--)
        code_point = code_point << 6 | (text.data[(*offset)++] & 0x3f);
    return code_point;
}

size_t utf8_encode(uint32_t code_point, char out[UTF8_MAX_BYTES]) {
    if (code_point < 0x80) {
        out[0] = (char)code_point;
        return 1;
    }
    size_t length = code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6) out[i] = (char)(0x80 | (code_point & 0x3f));
    out[0] = (char)((0xf00U >> length) | code_point);
    return length;
}

size_t utf8_count(Text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) count += !utf8_is_continuation(text.data[i]);
    return count;
}

size_t utf8_offset(Text text, size_t characters) {
    for (size_t i = 0; i < text.length; i++) {
        if (!utf8_is_continuation(text.data[i]) && characters-- == 0) return i;
    }
    return text.length;
}

size_t utf8_clip(Text text, size_t max_bytes) {
    if (text.length <= max_bytes) return text.length;
    while (max_bytes > 0 && utf8_is_continuation(text.data[max_bytes])) max_bytes--;
    return max_bytes;
}

size_t utf8_valid_length(Text text) {
    static const uint32_t least[] = {0, 1, 0x80, 0x800, 0x10000};
    size_t at = 0;
    while (at < text.length) {
        unsigned char lead = (unsigned char)text.data[at];
        if (lead > 0 && lead < 0x80) {
            at++;
            continue;
        }
        size_t length = sequence_length(lead), next = at;
        if (length == 1 || lead > 0xf4 || length > text.length - at) return at;
        for (size_t i = 1; i < length; i++) {
            if (!utf8_is_continuation(text.data[at + i])) return at;
        }
        uint32_t code_point = utf8_next(text, &next);
        if (code_point < least[length] || code_point > 0x10ffff || (code_point & ~0x7ffU) == 0xd800) return at;
        at = next;
    }
    return at;
}

bool utf8_validate(Text text, Error *error) {
    size_t valid = utf8_valid_length(text);
    if (valid == text.length) return true;
    return error_set(error, SQLSTATE_INVALID_ENCODING, "invalid byte sequence for encoding \"UTF8\": 0x%02x",
                     (unsigned char)text.data[valid]);
}
