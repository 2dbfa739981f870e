/* functions/string/transform.c: functions that make new text from text. */
#include <inttypes.h>

#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/string/character.h"

static bool string_case(const Call *call, Vector *result, Error *error) {
    LetterCase wanted = (LetterCase)call->function->variant;
    CALL_EACH_ROW (row, call)
        TRY(string_change_case(call, call->args[0].texts[row], wanted, &result->texts[row], error));
    return true;
}

/* Repeats a pattern that is not empty over `length` bytes, doubling what is written at each step. */
static void fill_with(char *to, size_t length, Text pattern) {
    size_t written = MIN(length, pattern.length);
    bytes_copy(to, pattern.data, written);
    for (; written < length; written *= 2) memcpy(to + written, to, MIN(written, length - written));
}

static bool string_repeat(const Call *call, const Value *args, Value *result, Error *error) {
    char *to = string_allocate(call, args[0].text.length * (size_t)MAX(args[1].integer, 0), &result->text, error);
    TRY(to);
    fill_with(to, result->text.length, args[0].text);
    return true;
}

static bool string_pad(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text, fill = call->arg_count > 2 ? args[2].text : text_of(" ");
    size_t width = (size_t)MAX(args[1].integer, 0), characters = utf8_count(text), fill_characters = utf8_count(fill);
    if (characters >= width || fill_characters == 0) {
        result->text = text_slice(text, 0, utf8_offset(text, width));
        return true;
    }
    size_t missing = width - characters;
    size_t padding = missing / fill_characters * fill.length + utf8_offset(fill, missing % fill_characters);
    /* PostgreSQL refuses a width that would not fit if every character took four bytes. */
    bool is_too_wide = width >= TEXT_MAX_LENGTH / UTF8_MAX_BYTES;
    char *to = string_allocate(call, is_too_wide ? SIZE_MAX : text.length + padding, &result->text, error);
    TRY(to);
    bool pads_left = call->function->variant;
    fill_with(pads_left ? to : to + text.length, padding, fill);
    bytes_copy(pads_left ? to + padding : to, text.data, text.length);
    return true;
}

static bool string_replace(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text, from = args[1].text;
    size_t copied = 0, at = from.length == 0 ? STRING_NOT_FOUND : string_find(text, from, 0);
    result->text = text;
    if (at == STRING_NOT_FOUND) return true;
    Buffer out = {0};
    for (; at != STRING_NOT_FOUND; at = string_find(text, from, copied)) {
        buffer_append_text(&out, text_slice(text, copied, at));
        buffer_append_text(&out, args[2].text);
        copied = at + from.length;
    }
    buffer_append_text(&out, text_slice(text, copied, text.length));
    return buffer_finish(&out, call->arena, &result->text, error);
}

static bool translate_characters(const Call *call, Text text, Text from, Text to, Buffer *out, Error *error) {
    for (size_t at = 0, steps = 1; at < text.length; steps++) {
        if (steps % 1024 == 0) TRY(cancel_check(call->environment->cancel, error));
        Text character = text_character_at(text, at);
        at += character.length;
        size_t found = string_find(from, character, 0);
        if (found != STRING_NOT_FOUND) {
            size_t offset = utf8_offset(to, utf8_count(text_slice(from, 0, found)));
            if (offset == to.length) continue;
            character = text_character_at(to, offset);
        }
        buffer_append_text(out, character);
    }
    return true;
}

static bool string_translate(const Call *call, const Value *args, Value *result, Error *error) {
    Buffer out = {0};
    return buffer_finish_if(translate_characters(call, args[0].text, args[1].text, args[2].text, &out, error), &out,
                            call->arena, &result->text, error);
}

static bool string_reverse(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = args[0].text;
    char *to = string_allocate(call, text.length, &result->text, error);
    TRY(to);
    for (size_t at = 0; at < text.length;) {
        Text character = text_character_at(text, at);
        at += character.length;
        memcpy(to + text.length - at, character.data, character.length);
    }
    return true;
}

static bool string_ascii(const Call *call, const Value *args, Value *result, Error *error) {
    size_t at = 0;
    result->integer = args[0].text.length == 0 ? 0 : utf8_next(args[0].text, &at);
    return true;
}

static bool string_chr(const Call *call, const Value *args, Value *result, Error *error) {
    int code = (int)args[0].integer;
    if (code < 0) return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "character number must be positive");
    if (code == 0) return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "null character not permitted");
    if (code > 0x10ffff)
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "requested character too large for encoding: %d", code);
    if (code >= 0xd800 && code <= 0xdfff)
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "requested character not valid for encoding: %d", code);
    char bytes[UTF8_MAX_BYTES];
    return arena_copy_text(call->arena, (Text){bytes, utf8_encode((uint32_t)code, bytes)}, &result->text, error);
}

static bool string_to_hex(const Call *call, const Value *args, Value *result, Error *error) {
    uint64_t number = call->function->args[0] == TYPE_INT4 ? (uint32_t)args[0].integer : (uint64_t)args[0].integer;
    const char *digits = arena_printf(call->arena, error, "%" PRIx64, number);
    TRY(digits);
    result->text = text_of(digits);
    return true;
}

const Function string_transform_functions[] = {
    {"lower", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .batch = string_case, .variant = CASE_LOWER},
    {"upper", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .batch = string_case, .variant = CASE_UPPER},
    {"initcap", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .batch = string_case, .variant = CASE_TITLE},
    {"repeat", {TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, .row = string_repeat},
    {"lpad", {TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, .row = string_pad, .variant = true},
    {"lpad", {TYPE_TEXT, TYPE_INT4, TYPE_TEXT}, TYPE_TEXT, .row = string_pad, .variant = true},
    {"rpad", {TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, .row = string_pad},
    {"rpad", {TYPE_TEXT, TYPE_INT4, TYPE_TEXT}, TYPE_TEXT, .row = string_pad},
    {"replace", {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .row = string_replace},
    {"translate", {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, .row = string_translate},
    {"reverse", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .row = string_reverse},
    {"ascii", {TYPE_TEXT}, TYPE_INT4, FUNCTION_NEVER_FAILS, .row = string_ascii},
    {"chr", {TYPE_INT4}, TYPE_TEXT, .row = string_chr},
    {"to_hex", {TYPE_INT4}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .row = string_to_hex},
    {"to_hex", {TYPE_INT8}, TYPE_TEXT, FUNCTION_NEVER_FAILS, .row = string_to_hex},
    {0},
};
