/* functions/string/convert.c: conversions between character encodings, by iconv, through UTF-8. */
#include <iconv.h>

#include "base/utf8.h"
#include "functions/string/support.h"
#include "functions/string/tables.h"

typedef struct Encoding {
    const char *name;       /* PostgreSQL's */
    const char *iconv_name; /* also accepted. NULL for the two that need no conversion */
    const char *aliases[4];
    bool is_multibyte;
} Encoding;

static const Encoding encodings[] = {
    {"UTF8", NULL, {"unicode"}, true},
    {"SQL_ASCII"},
    {"LATIN1", "ISO-8859-1"},
    {"LATIN2", "ISO-8859-2"},
    {"LATIN3", "ISO-8859-3"},
    {"LATIN4", "ISO-8859-4"},
    {"LATIN5", "ISO-8859-9"},
    {"LATIN6", "ISO-8859-10"},
    {"LATIN7", "ISO-8859-13"},
    {"LATIN8", "ISO-8859-14"},
    {"LATIN9", "ISO-8859-15"},
    {"LATIN10", "ISO-8859-16"},
    {"ISO_8859_5", "ISO-8859-5"},
    {"ISO_8859_6", "ISO-8859-6"},
    {"ISO_8859_7", "ISO-8859-7"},
    {"ISO_8859_8", "ISO-8859-8"},
    {"WIN866", "CP866", {"windows866", "alt"}},
    {"WIN874", "WINDOWS-874"},
    {"WIN1250", "WINDOWS-1250"},
    {"WIN1251", "WINDOWS-1251", {"win"}},
    {"WIN1252", "WINDOWS-1252"},
    {"WIN1253", "WINDOWS-1253"},
    {"WIN1254", "WINDOWS-1254"},
    {"WIN1255", "WINDOWS-1255"},
    {"WIN1256", "WINDOWS-1256"},
    {"WIN1257", "WINDOWS-1257"},
    {"WIN1258", "WINDOWS-1258", {"abc", "tcvn", "tcvn5712", "vscii"}},
    {"KOI8R", "KOI8-R", {"koi8"}},
    {"KOI8U", "KOI8-U"},
    {"EUC_JP", "EUC-JP-MS", {0}, true},
    {"EUC_CN", "EUC-CN", {0}, true},
    {"EUC_KR", "EUC-KR", {0}, true},
    {"EUC_TW", "EUC-TW", {0}, true},
    {"SJIS", "CP932", {"shiftjis", "mskanji", "win932", "windows932"}, true},
    {"BIG5", "BIG5", {"win950", "windows950"}, true},
    {"GBK", "GBK", {"win936", "windows936"}, true},
    {"UHC", "UHC", {"win949", "windows949"}, true},
    {"GB18030", "GB18030", {0}, true},
    {"JOHAB", "JOHAB", {0}, true},
};

static const Encoding *const UTF8 = &encodings[0], *const SQL_ASCII = &encodings[1];

static bool is_alphanumeric(char c) { return ascii_is_alpha(c) || ascii_is_digit(c); }

/* Letter case and punctuation do not count. */
static bool name_matches(Text given, const char *name) {
    if (name == NULL) return false;
    for (size_t at = 0;; at++, name++) {
        while (at < given.length && !is_alphanumeric(given.data[at])) at++;
        while (*name != 0 && !is_alphanumeric(*name)) name++;
        if (at == given.length || *name == 0) return at == given.length && *name == 0;
        if (ascii_lower(given.data[at]) != ascii_lower(*name)) return false;
    }
}

static const Encoding *encoding_find(Text name, const char *role, Error *error) {
    for (const Encoding *encoding = encodings; encoding < encodings + COUNT_OF(encodings); encoding++) {
        if (name_matches(name, encoding->name) || name_matches(name, encoding->iconv_name)) return encoding;
        for (size_t i = 0; i < COUNT_OF(encoding->aliases); i++) {
            if (name_matches(name, encoding->aliases[i])) return encoding;
        }
    }
    error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid %sencoding name \"%.*s\"", role, TEXT_ARGS(name));
    return NULL;
}

static bool invalid_byte(const Encoding *encoding, char byte, Error *error) {
    return error_set(error, SQLSTATE_INVALID_ENCODING, "invalid byte sequence for encoding \"%s\": 0x%02x",
                     encoding->name, (unsigned char)byte);
}

static bool validate(Text bytes, const Encoding *encoding, Error *error) {
    if (encoding == UTF8) return utf8_validate(bytes, error);
    return bytes.length == 0 || memchr(bytes.data, 0, bytes.length) == NULL || invalid_byte(encoding, 0, error);
}

/* One of the two encodings is UTF-8. */
static bool transcode(const Call *call, const Encoding *from, const Encoding *to, Text *text, Error *error) {
    if (from == to || string_is_ascii(*text)) return true;
    size_t in_left = text->length, out_left = UTF8_MAX_BYTES * text->length;
    char *in = (char *)text->data, *start = arena_bytes(call->arena, out_left, error), *out = start;
    TRY(start);
    iconv_t converter = iconv_open(to == UTF8 ? "UTF-8" : to->iconv_name, from == UTF8 ? "UTF-8" : from->iconv_name);
    if ((intptr_t)converter == -1) {
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "this system cannot convert from encoding \"%s\" to \"%s\"",
                         from->name, to->name);
    }
    bool failed = iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1;
    if (!failed) iconv(converter, NULL, NULL, &out, &out_left);
    iconv_close(converter);
    if (failed && from != UTF8 && from->is_multibyte) return invalid_byte(from, *in, error);
    if (failed) {
        return error_set(
            error, SQLSTATE_UNTRANSLATABLE_CHARACTER,
            "character that starts with byte 0x%02x in encoding \"%s\" has no equivalent in encoding \"%s\"",
            (unsigned char)*in, from->name, to->name);
    }
    *text = (Text){start, (size_t)(out - start)};
    return text->length <= TEXT_MAX_LENGTH ||
           error_set(error, SQLSTATE_LIMIT_EXCEEDED, "the converted string is too long");
}

/* PostgreSQL converts to and from UTF-8, and otherwise only among the encodings of one script. */
static bool check_conversion(const Encoding *from, const Encoding *to, Error *error) {
    static const char *const families[] = {"ISO_8859_5 KOI8R WIN866 WIN1251", "LATIN2 WIN1250", "EUC_JP SJIS",
                                           "EUC_TW BIG5"};
    if (from == UTF8 || to == UTF8) return true;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strstr(families[i], from->name) != NULL && strstr(families[i], to->name) != NULL) return true;
    }
    return error_set(error, SQLSTATE_UNDEFINED_FUNCTION,
                     "default conversion function for encoding \"%s\" to \"%s\" does not exist", from->name, to->name);
}

static bool string_convert(const Call *call, const Value *args, Value *result, Error *error) {
    bool takes_text = call->function->args[0] == TYPE_TEXT, gives_text = call->function->result == TYPE_TEXT;
    const Encoding *from = takes_text ? UTF8 : encoding_find(args[1].text, "source ", error);
    TRY(from);
    const Encoding *to = gives_text ? UTF8 : encoding_find(args[call->arg_count - 1].text, "destination ", error);
    TRY(to);
    result->text = args[0].text;
    TRY(validate(result->text, from, error));
    if (from == SQL_ASCII) return validate(result->text, to, error);
    if (from == to || to == SQL_ASCII || result->text.length == 0) return true;
    TRY(check_conversion(from, to, error));
    return transcode(call, from, UTF8, &result->text, error) && transcode(call, UTF8, to, &result->text, error);
}

static bool string_encoded_length(const Call *call, const Value *args, Value *result, Error *error) {
    const Encoding *encoding = encoding_find(args[1].text, "", error);
    Text text = args[0].text;
    TRY(encoding && validate(text, encoding, error));
    if (encoding->is_multibyte) TRY(transcode(call, encoding, UTF8, &text, error));
    result->integer = (int64_t)(encoding->is_multibyte ? utf8_count(text) : text.length);
    return true;
}

const Function string_convert_functions[] = {
    {"convert_from", {TYPE_BYTEA, TYPE_NAME}, TYPE_TEXT, .row = string_convert},
    {"convert_to", {TYPE_TEXT, TYPE_NAME}, TYPE_BYTEA, .row = string_convert},
    {"convert", {TYPE_BYTEA, TYPE_NAME, TYPE_NAME}, TYPE_BYTEA, .row = string_convert},
    {"length", {TYPE_BYTEA, TYPE_NAME}, TYPE_INT4, .row = string_encoded_length},
    {0},
};
