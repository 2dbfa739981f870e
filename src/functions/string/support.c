#include "functions/string/support.h"

#include <wctype.h>

#include "types/container/array.h"
#include "types/string/character.h"

char *string_allocate(const Call *call, size_t length, Text *out, Error *error) {
    enum { HEADER_SIZE = 4 }; /* which PostgreSQL counts against the limit */
    TRY(length <= TEXT_MAX_LENGTH - HEADER_SIZE ||
        error_set(error, SQLSTATE_LIMIT_EXCEEDED, "requested length too large"));
    char *bytes = arena_bytes(call->arena, length, error);
    *out = (Text){bytes, length};
    return bytes;
}

bool string_join(const Call *call, const Text *parts, size_t count, Text *out, Error *error) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) length += parts[i].length;
    char *to = string_allocate(call, length, out, error);
    TRY(to);
    for (size_t i = 0; i < count; to += parts[i++].length) bytes_copy(to, parts[i].data, parts[i].length);
    return true;
}

bool string_cast(const Call *call, TypeId type, const Value *value, Text *out, Error *error) {
    Value text = *value;
    if (type == TYPE_BOOL) {
        text.text = text_of(value->integer ? "true" : "false");
    } else if (type == TYPE_BPCHAR) {
        text.text = bpchar_trim(value->text);
    } else if (!type_is_string(type)) {
        Buffer buffer = {0};
        TRY(buffer_finish_if(value_format(call->environment, type, value, &buffer, error), &buffer, call->arena,
                             &text.text, error));
    }
    *out = text.text;
    return true;
}

static bool change_ascii_case(const Call *call, Text text, LetterCase wanted, Text *out, Error *error) {
    char *to = string_allocate(call, text.length, out, error);
    TRY(to);
    if (wanted == CASE_UPPER) {
        for (size_t i = 0; i < text.length; i++) to[i] = ascii_upper(text.data[i]);
    } else {
        for (size_t i = 0; i < text.length; i++) to[i] = ascii_lower(text.data[i]);
    }
    return true;
}

bool string_change_case(const Call *call, Text text, LetterCase wanted, Text *out, Error *error) {
    if (wanted != CASE_TITLE && string_is_ascii(text)) return change_ascii_case(call, text, wanted, out, error);
    locale_t ctype = environment_ctype(call->environment, error);
    TRY(ctype);
    Buffer buffer = {0};
    bool is_in_word = false;
    for (size_t at = 0; at < text.length;) {
        wint_t letter = utf8_next(text, &at);
        bool raises = wanted == CASE_UPPER || (wanted == CASE_TITLE && !is_in_word);
        letter = raises ? towupper_l(letter, ctype) : towlower_l(letter, ctype);
        is_in_word = wanted == CASE_TITLE && iswalnum_l(letter, ctype);
        buffer_append_code_point(&buffer, letter);
    }
    return buffer_finish(&buffer, call->arena, out, error);
}

bool string_check_index(int64_t index, size_t count, const char *what, Error *error) {
    if (index >= 0 && (uint64_t)index < count) return true;
    return error_set(error, SQLSTATE_ARRAY_SUBSCRIPT_ERROR, "%s %lld out of valid range, 0..%lld", what,
                     (long long)index, (long long)count - 1);
}

bool string_check_bit(int64_t bit, Error *error) {
    return bit == 0 || bit == 1 || error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "new bit must be 0 or 1");
}

bool string_gather_rows(const Call *call, const Value *args, const TableOps *table, void *state, Value *result,
                        Error *error) {
    ArrayBuilder rows = {0};
    for (;;) {
        Value row = {0};
        bool done = false;
        TRY(table->next(call, args, state, &row, &done, error));
        if (done) return array_make(TYPE_TEXT, NULL, rows.elements, rows.count, call->arena, result, error);
        TRY(array_builder_add(&rows, row, call->arena, error));
    }
}

bool string_check_escape(size_t characters, Error *error) {
    if (characters <= 1) return true;
    error_set(error, SQLSTATE_INVALID_ESCAPE_SEQUENCE, "invalid escape string");
    return error_hint(error, "Escape string must be empty or one character.");
}
