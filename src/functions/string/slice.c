/* functions/string/slice.c: lengths, positions and parts of text, bytea and bit strings. */
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "types/integer.h"
#include "types/string/character.h"

static bool in_bytes(const Call *call) { return string_counts_bytes(call->function->args[0]); }

static size_t count_units(Text text, bool is_bytes) {
    return is_bytes || string_is_ascii(text) ? text.length : utf8_count(text);
}

/* Where the first `units` end. */
static size_t skip_units(Text text, int64_t units, bool is_bytes) {
    if (units <= 0) return 0;
    if ((uint64_t)units >= text.length) return text.length;
    return is_bytes || string_is_ascii(text_slice(text, 0, (size_t)units)) ? (size_t)units
                                                                           : utf8_offset(text, (size_t)units);
}

static Text first_units(Text text, int64_t units, bool is_bytes) {
    return text_slice(text, 0, skip_units(text, units, is_bytes));
}
static Text after_units(Text text, int64_t units, bool is_bytes) {
    return text_slice(text, skip_units(text, units, is_bytes), text.length);
}

static bool string_length(const Call *call, Vector *result, Error *error) {
    bool is_bytes = in_bytes(call), trims = call->function->args[0] == TYPE_BPCHAR;
    const Text *in = call->args[0].texts;
    CALL_EACH_ROW (row, call)
        result->ints[row] = (int64_t)count_units(trims ? bpchar_trim(in[row]) : in[row], is_bytes);
    return true;
}

static bool string_octet_length(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) result->ints[row] = (int64_t)call->args[0].texts[row].length;
    return true;
}

static bool string_bit_length(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = 8 * (int64_t)args[0].text.length;
    return result->integer <= INT32_MAX || integer_out_of_range(TYPE_INT4, error);
}

static bool negative_length(Error *error) {
    return error_set(error, SQLSTATE_SUBSTRING_ERROR, "negative substring length not allowed");
}

static bool string_substring(const Call *call, Vector *result, Error *error) {
    bool is_bytes = in_bytes(call);
    CALL_EACH_ROW (row, call) {
        int64_t skipped = call->args[1].ints[row] - 1;
        Text text = after_units(call->args[0].texts[row], skipped, is_bytes);
        if (call->arg_count > 2) {
            int64_t length = call->args[2].ints[row];
            if (length < 0) return negative_length(error);
            text = first_units(text, length + MIN(skipped, 0), is_bytes);
        }
        result->texts[row] = text;
    }
    return true;
}

static bool string_left(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        Text text = call->args[0].texts[row];
        int64_t count = call->args[1].ints[row];
        result->texts[row] = first_units(text, count < 0 ? (int64_t)count_units(text, false) + count : count, false);
    }
    return true;
}

static bool string_right(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        Text text = call->args[0].texts[row];
        int64_t count = call->args[1].ints[row];
        int64_t skipped = count < 0 ? -count : (int64_t)count_units(text, false) - count;
        result->texts[row] = after_units(text, skipped, false);
    }
    return true;
}

static bool string_position(const Call *call, Vector *result, Error *error) {
    bool is_bytes = in_bytes(call), is_bits = call->function->args[0] == TYPE_BIT;
    CALL_EACH_ROW (row, call) {
        Text text = call->args[0].texts[row];
        size_t at = is_bits && text.length == 0 ? STRING_NOT_FOUND : string_find(text, call->args[1].texts[row], 0);
        result->ints[row] = at == STRING_NOT_FOUND ? 0 : (int64_t)count_units(text_slice(text, 0, at), is_bytes) + 1;
    }
    return true;
}

static bool string_overlay(const Call *call, const Value *args, Value *result, Error *error) {
    bool is_bytes = in_bytes(call);
    int64_t start = args[2].integer;
    int64_t end = start + (call->arg_count > 3 ? args[3].integer : (int64_t)count_units(args[1].text, is_bytes));
    if (start <= 0) return negative_length(error);
    if (end > INT32_MAX) return integer_out_of_range(TYPE_INT4, error);
    Text parts[] = {first_units(args[0].text, start - 1, is_bytes), args[1].text,
                    after_units(args[0].text, end - 1, is_bytes)};
    return string_join(call, parts, COUNT_OF(parts), &result->text, error);
}

static bool string_starts_with(const Call *call, Vector *result, Error *error) {
    CALL_EACH_ROW (row, call) {
        Text text = call->args[0].texts[row], prefix = call->args[1].texts[row];
        result->ints[row] = text_equal(text_slice(text, 0, MIN(text.length, prefix.length)), prefix);
    }
    return true;
}

enum { TRIM_LEFT = 1, TRIM_RIGHT = 2, TRIM_BOTH = TRIM_LEFT | TRIM_RIGHT };

static Text trim_text(Text text, Text set, int sides, bool is_bytes) {
    while ((sides & TRIM_LEFT) && text.length > 0) {
        Text first = is_bytes ? text_slice(text, 0, 1) : text_character_at(text, 0);
        if (string_find(set, first, 0) == STRING_NOT_FOUND) break;
        text = text_slice(text, first.length, text.length);
    }
    while ((sides & TRIM_RIGHT) && text.length > 0) {
        size_t last = text.length - 1;
        while (!is_bytes && last > 0 && utf8_is_continuation(text.data[last])) last--;
        if (string_find(set, text_slice(text, last, text.length), 0) == STRING_NOT_FOUND) break;
        text.length = last;
    }
    return text;
}

static bool string_trim(const Call *call, Vector *result, Error *error) {
    bool is_bytes = in_bytes(call);
    CALL_EACH_ROW (row, call) {
        Text set = call->arg_count > 1 ? call->args[1].texts[row] : text_of(" ");
        result->texts[row] = trim_text(call->args[0].texts[row], set, call->function->variant, is_bytes);
    }
    return true;
}

#define SAFE FUNCTION_NEVER_FAILS
#define SUBSTRINGS(name, type)                                              \
    {name, {type, TYPE_INT4}, type, SAFE, .batch = string_substring}, {     \
        name, {type, TYPE_INT4, TYPE_INT4}, type, .batch = string_substring \
    }
#define OVERLAYS(type)                                                             \
    {"overlay", {type, type, TYPE_INT4}, type, .row = string_overlay}, {           \
        "overlay", {type, type, TYPE_INT4, TYPE_INT4}, type, .row = string_overlay \
    }
#define TRIMS(name, sides)                                                                           \
    {name, {TYPE_TEXT}, TYPE_TEXT, SAFE, .batch = string_trim, .variant = (sides)},                  \
        {name, {TYPE_TEXT, TYPE_TEXT}, TYPE_TEXT, SAFE, .batch = string_trim, .variant = (sides)}, { \
        name, {TYPE_BYTEA, TYPE_BYTEA}, TYPE_BYTEA, SAFE, .batch = string_trim, .variant = (sides)   \
    }

const Function string_slice_functions[] = {
    {"length", {TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_length},
    {"length", {TYPE_BPCHAR}, TYPE_INT4, SAFE, .batch = string_length},
    {"length", {TYPE_BYTEA}, TYPE_INT4, SAFE, .batch = string_length},
    {"length", {TYPE_BIT}, TYPE_INT4, SAFE, .batch = string_length},
    {"char_length", {TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_length},
    {"char_length", {TYPE_BPCHAR}, TYPE_INT4, SAFE, .batch = string_length},
    {"character_length", {TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_length},
    {"character_length", {TYPE_BPCHAR}, TYPE_INT4, SAFE, .batch = string_length},
    {"octet_length", {TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_octet_length},
    {"octet_length", {TYPE_BPCHAR}, TYPE_INT4, SAFE, .batch = string_octet_length},
    {"octet_length", {TYPE_BYTEA}, TYPE_INT4, SAFE, .batch = string_octet_length},
    {"bit_length", {TYPE_TEXT}, TYPE_INT4, .row = string_bit_length},
    {"bit_length", {TYPE_BYTEA}, TYPE_INT4, .row = string_bit_length},
    {"bit_length", {TYPE_BIT}, TYPE_INT4, SAFE, .batch = string_length},
    SUBSTRINGS("substring", TYPE_TEXT),
    SUBSTRINGS("substring", TYPE_BYTEA),
    SUBSTRINGS("substring", TYPE_BIT),
    SUBSTRINGS("substr", TYPE_TEXT),
    SUBSTRINGS("substr", TYPE_BYTEA),
    {"left", {TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, SAFE, .batch = string_left},
    {"right", {TYPE_TEXT, TYPE_INT4}, TYPE_TEXT, SAFE, .batch = string_right},
    {"strpos", {TYPE_TEXT, TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_position},
    {"position", {TYPE_TEXT, TYPE_TEXT}, TYPE_INT4, SAFE, .batch = string_position},
    {"position", {TYPE_BYTEA, TYPE_BYTEA}, TYPE_INT4, SAFE, .batch = string_position},
    {"position", {TYPE_BIT, TYPE_BIT}, TYPE_INT4, SAFE, .batch = string_position},
    OVERLAYS(TYPE_TEXT),
    OVERLAYS(TYPE_BYTEA),
    OVERLAYS(TYPE_BIT),
    {"starts_with", {TYPE_TEXT, TYPE_TEXT}, TYPE_BOOL, SAFE, .batch = string_starts_with},
    {"^@", {TYPE_TEXT, TYPE_TEXT}, TYPE_BOOL, SAFE, .batch = string_starts_with},
    TRIMS("ltrim", TRIM_LEFT),
    TRIMS("rtrim", TRIM_RIGHT),
    TRIMS("btrim", TRIM_BOTH),
    {0},
};
