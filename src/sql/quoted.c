/* sql/quoted.c: decodes strings and quoted names, whose shape the lexer has checked. No escape is shorter than what it
 * stands for, so the result always fits in the lexeme's length. */
#include "base/utf8.h"
#include "sql/parser.h"

typedef struct Decoder {
    Parser *parser;
    Text in;
    size_t at;
    size_t origin; /* the offset of `in` in the SQL text */
    char *out;
    size_t length;
    uint32_t high_surrogate; /* waiting for its other half, or 0 */
    size_t escape_at;        /* where errors point */
} Decoder;

static char peek(const Decoder *decoder) {
    return decoder->at < decoder->in.length ? decoder->in.data[decoder->at] : 0;
}

static bool fail(const Decoder *decoder, const char *sqlstate, const char *message) {
    return error_at(decoder->parser->error, (int)(decoder->origin + decoder->escape_at) + 1, sqlstate, "%s", message);
}

static bool check_pair_closed(const Decoder *decoder) {
    return decoder->high_surrogate == 0 || fail(decoder, SQLSTATE_SYNTAX_ERROR, "invalid Unicode surrogate pair");
}

static bool put_byte(Decoder *decoder, char byte) {
    TRY(check_pair_closed(decoder));
    decoder->out[decoder->length++] = byte;
    return true;
}

static bool put_code_point(Decoder *decoder, uint32_t code_point) {
    if (code_point >= 0xdc00 && code_point <= 0xdfff) {
        if (decoder->high_surrogate == 0) return fail(decoder, SQLSTATE_SYNTAX_ERROR, "invalid Unicode surrogate pair");
        code_point = 0x10000 + ((decoder->high_surrogate & 0x3ff) << 10) + (code_point & 0x3ff);
        decoder->high_surrogate = 0;
    }
    TRY(check_pair_closed(decoder));
    if (code_point == 0 || code_point > 0x10ffff) {
        return fail(decoder, SQLSTATE_SYNTAX_ERROR, "invalid Unicode escape value");
    }
    if (code_point >= 0xd800 && code_point <= 0xdbff) {
        decoder->high_surrogate = code_point;
    } else {
        char bytes[UTF8_MAX_BYTES];
        size_t length = utf8_encode(code_point, bytes);
        bytes_copy(decoder->out + decoder->length, bytes, length);
        decoder->length += length;
    }
    return true;
}

/* Reads at most `limit` digits, and returns how many there were. */
static size_t read_digits(Decoder *decoder, int base, size_t limit, uint32_t *value) {
    size_t count = 0;
    for (*value = 0; count < limit; count++, decoder->at++) {
        int digit = ascii_hex_value(peek(decoder));
        if (digit < 0 || digit >= base) break;
        *value = *value * (uint32_t)base + (uint32_t)digit;
    }
    return count;
}

/* What follows a backslash in E'...'. */
static bool decode_backslash(Decoder *decoder) {
    uint32_t value;
    if (read_digits(decoder, 8, 3, &value) > 0) return put_byte(decoder, (char)(value & 0xff));
    char c = decoder->in.data[decoder->at++];
    switch (c) {
    case 'b': return put_byte(decoder, '\b');
    case 'f': return put_byte(decoder, '\f');
    case 'n': return put_byte(decoder, '\n');
    case 'r': return put_byte(decoder, '\r');
    case 't': return put_byte(decoder, '\t');
    case 'x': return put_byte(decoder, (char)(read_digits(decoder, 16, 2, &value) > 0 ? value : 'x'));
    case 'u':
    case 'U': {
        size_t width = c == 'u' ? 4 : 8;
        if (read_digits(decoder, 16, width, &value) == width) return put_code_point(decoder, value);
        return fail(decoder, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid Unicode escape") ||
               error_hint(decoder->parser->error, "Unicode escapes must be \\uXXXX or \\UXXXXXXXX.");
    }
    default: return put_byte(decoder, c);
    }
}

/* From after one string's closing quote to after the opening quote of the string that continues it. */
static void skip_seam(Decoder *decoder) {
    bool in_comment = false;
    for (;;) {
        char c = decoder->in.data[decoder->at++];
        if (c == '\'' && !in_comment) return;
        in_comment = c == '-' || (in_comment && c != '\n' && c != '\r');
    }
}

static bool decode_quotes(Decoder *decoder, char quote, bool has_backslashes) {
    while (decoder->at < decoder->in.length) {
        decoder->escape_at = decoder->at;
        char c = decoder->in.data[decoder->at++];
        if (c == '\\' && has_backslashes) {
            TRY(decode_backslash(decoder));
        } else if (c == quote && peek(decoder) != quote) {
            skip_seam(decoder);
        } else {
            decoder->at += c == quote;
            TRY(put_byte(decoder, c));
        }
    }
    decoder->escape_at = decoder->at;
    return check_pair_closed(decoder);
}

/* A second pass over the output, in place, for U&. */
static bool decode_unicode_escapes(Decoder *decoder, char escape) {
    decoder->in = (Text){decoder->out, decoder->length};
    decoder->at = decoder->length = 0;
    while (decoder->at < decoder->in.length) {
        decoder->escape_at = decoder->at;
        char c = decoder->in.data[decoder->at++];
        if (c != escape || peek(decoder) == escape) {
            decoder->at += c == escape;
            TRY(put_byte(decoder, c));
            continue;
        }
        bool is_long = peek(decoder) == '+';
        size_t width = is_long ? 6 : 4;
        decoder->at += is_long;
        uint32_t value;
        if (read_digits(decoder, 16, width, &value) < width) {
            return fail(decoder, SQLSTATE_SYNTAX_ERROR, "invalid Unicode escape") ||
                   error_hint(decoder->parser->error, "Unicode escapes must be \\XXXX or \\+XXXXXX.");
        }
        TRY(put_code_point(decoder, value));
    }
    decoder->escape_at = decoder->at;
    return check_pair_closed(decoder);
}

static char *dollar_contents(Parser *parser, Text text) {
    size_t tag_length = 2;
    while (text.data[tag_length - 1] != '$') tag_length++;
    return arena_string(parser->arena, text_slice(text, tag_length, text.length - tag_length), parser->error);
}

char *parser_unquote(Parser *parser, Lexeme lexeme, char escape) {
    Text text = lexeme_text(parser->sql, lexeme);
    if (lexeme.kind == LEXEME_DOLLAR_STRING) return dollar_contents(parser, text);

    char quote = text.data[text.length - 1];
    size_t first = 1;
    while (text.data[first - 1] != quote) first++;
    Decoder decoder = {parser, text_slice(text, first, text.length - 1), .origin = lexeme.start + first};
    TRY(decoder.out = arena_bytes(parser->arena, text.length, parser->error));

    if (lexeme.kind == LEXEME_BIT_STRING) decoder.out[decoder.length++] = ascii_lower(text.data[0]);
    TRY(decode_quotes(&decoder, quote, lexeme.kind == LEXEME_ESCAPE_STRING));
    if (lexeme.kind == LEXEME_ESCAPE_STRING) TRY(utf8_validate((Text){decoder.out, decoder.length}, parser->error));
    if (lexeme.kind == LEXEME_UNICODE_STRING || lexeme.kind == LEXEME_UNICODE_NAME) {
        TRY(decode_unicode_escapes(&decoder, escape));
    }
    decoder.out[decoder.length] = '\0';
    return decoder.out;
}
