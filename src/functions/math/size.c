/* functions/math/size.c: between a number of bytes and text such as "12 MB". */
#include "functions/math/tables.h"
#include "types/numeric.h"

static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB"};

enum { UNIT_LIMIT = 10 * 1024 }; /* a count this large moves on to the next unit */

static Numeric unit_size(size_t unit) { return numeric_from_int(INT64_C(1) << (10 * unit)); }

static bool size_pretty(const Call *call, const Value *args, Value *result, Error *error) {
    Numeric bytes = call->args[0].type == TYPE_INT8 ? numeric_from_int(args[0].integer) : args[0].numeric;
    Numeric count = bytes, limit = numeric_from_int(UNIT_LIMIT), magnitude;
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units)) {
        TRY(numeric_abs(&count, call->arena, &magnitude, error));
        if (numeric_compare(&magnitude, &limit) < 0) break;
        Numeric size = unit_size(++unit);
        if (numeric_is_finite(&bytes)) {
            TRY(numeric_divide_to_scale(&bytes, &size, 0, NUMERIC_ROUND_NEAREST, call->arena, &count, error));
        }
    }
    Buffer text = {0};
    numeric_format(&count, &text);
    buffer_printf(&text, " %s", units[unit]);
    return buffer_finish(&text, call->arena, &result->text, error);
}

static size_t skip_digits(Text text, size_t at) {
    while (at < text.length && ascii_is_digit(text.data[at])) at++;
    return at;
}

static size_t skip_one_of(Text text, size_t at, const char *choices) {
    return at + (at < text.length && strchr(choices, text.data[at]) != NULL);
}

static size_t number_length(Text text) {
    size_t end = skip_digits(text, skip_one_of(text, skip_digits(text, skip_one_of(text, 0, "+-")), "."));
    if (skip_one_of(text, end, "eE") == end) return end;
    size_t exponent = skip_one_of(text, end + 1, "+-"), exponent_end = skip_digits(text, exponent);
    return exponent_end > exponent ? exponent_end : end;
}

static bool invalid_size(Text text, Error *error) {
    error_write(error, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid size: \"%.*s\"", TEXT_ARGS(text));
    return error_hint(error, "Give a number, and optionally one of bytes, kB, MB, GB, TB and PB.");
}

static bool size_bytes(const Call *call, const Value *args, Value *result, Error *error) {
    Text text = text_trim(args[0].text);
    size_t length = number_length(text);
    Numeric count;
    if (!numeric_parse(text_slice(text, 0, length), call->arena, &count, error)) {
        return error_is(error, SQLSTATE_INVALID_TEXT) && invalid_size(args[0].text, error);
    }
    Text name = text_trim(text_slice(text, length, text.length));
    for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
        if (name.length > 0 && !text_is_folded(name, units[unit])) continue;
        Numeric size = unit_size(unit);
        TRY(numeric_multiply(&count, &size, call->arena, &count, error));
        return numeric_to_integer(&count, TYPE_INT8, &result->integer, error);
    }
    return invalid_size(args[0].text, error);
}

const Function size_functions[] = {
    {"pg_size_pretty", {TYPE_INT8}, TYPE_TEXT, .row = size_pretty},
    {"pg_size_pretty", {TYPE_NUMERIC}, TYPE_TEXT, .row = size_pretty},
    {"pg_size_bytes", {TYPE_TEXT}, TYPE_INT8, .row = size_bytes},
    {0},
};
