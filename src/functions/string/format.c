/* functions/string/format.c: format(), whose specifiers are %[position$][-][width]type. */
#include "functions/string/quote.h"
#include "functions/string/support.h"
#include "functions/string/tables.h"
#include "functions/variadic.h"
#include "types/string/character.h"

typedef struct Formatter {
    Text text;
    size_t at; /* within a specifier, always on a byte of the text */
    Variadic values;
    size_t next_value;
    Buffer out, plain, quoted;
} Formatter;

enum { ABSENT = -1 };

typedef struct Specifier {
    int64_t position, width_position, width; /* each may be ABSENT */
    bool aligns_left, has_width_argument;
} Specifier;

static bool bad_format(const char *message, Error *error) {
    return error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", message);
}

static bool out_of_range(Error *error) { return error_set(error, SQLSTATE_OUT_OF_RANGE, "number is out of range"); }

static char current(const Formatter *formatter) { return formatter->text.data[formatter->at]; }

static bool advance(Formatter *formatter, Error *error) {
    if (++formatter->at < formatter->text.length) return true;
    bad_format("unterminated format() type specifier", error);
    return error_hint(error, "For a single \"%%\" use \"%%%%\".");
}

static bool read_number(Formatter *formatter, int64_t *number, Error *error) {
    for (*number = ABSENT; ascii_is_digit(current(formatter));) {
        *number = MAX(*number, 0) * 10 + (current(formatter) - '0');
        if (*number > INT32_MAX) return out_of_range(error);
        TRY(advance(formatter, error));
    }
    return true;
}

/* At the dollar sign after a position. */
static bool end_position(Formatter *formatter, int64_t position, Error *error) {
    if (position == 0) return bad_format("format specifies argument 0, but arguments are numbered from 1", error);
    return advance(formatter, error);
}

/* Stops on the type's letter. */
static bool read_specifier(Formatter *formatter, Specifier *specifier, Error *error) {
    *specifier = (Specifier){ABSENT, ABSENT, ABSENT};
    int64_t number;
    TRY(read_number(formatter, &number, error));
    if (number != ABSENT && current(formatter) != '$') {
        specifier->width = number;
        return true;
    }
    specifier->position = number;
    if (number != ABSENT) TRY(end_position(formatter, number, error));
    for (; current(formatter) == '-'; specifier->aligns_left = true) TRY(advance(formatter, error));
    if (current(formatter) != '*') return read_number(formatter, &specifier->width, error);
    specifier->has_width_argument = true;
    TRY(advance(formatter, error) && read_number(formatter, &specifier->width_position, error));
    if (specifier->width_position == ABSENT) return true;
    if (current(formatter) != '$') return bad_format("width argument position must be ended by \"$\"", error);
    return end_position(formatter, specifier->width_position, error);
}

/* Leaves the argument's text form in `plain`. */
static bool take_argument(Formatter *formatter, int64_t position, bool *is_null, Error *error) {
    if (position != ABSENT) formatter->next_value = (size_t)position - 1;
    if (formatter->next_value >= formatter->values.count) return bad_format("too few arguments for format()", error);
    TypeId type = variadic_type(&formatter->values, formatter->next_value);
    Value value = variadic_get(&formatter->values, formatter->next_value++);
    *is_null = value.is_null;
    buffer_clear(&formatter->plain);
    if (value.is_null) return true;
    return value_format(formatter->values.call->environment, type, &value, &formatter->plain, error);
}

static bool take_width(Formatter *formatter, Specifier *specifier, Error *error) {
    bool is_null;
    TRY(take_argument(formatter, specifier->width_position, &is_null, error));
    if (is_null) return true;
    const Call *call = formatter->values.call;
    Value width;
    TRY(value_parse(call->environment, type_of(TYPE_INT4), buffer_text(&formatter->plain), call->arena, &width, error));
    specifier->aligns_left |= width.integer < 0;
    specifier->width = width.integer < 0 ? -width.integer : width.integer;
    return specifier->width <= INT32_MAX || out_of_range(error);
}

static bool write_specifier(Formatter *formatter, Error *error) {
    Specifier specifier;
    TRY(read_specifier(formatter, &specifier, error));
    char kind = current(formatter);
    if (kind != 's' && kind != 'I' && kind != 'L') {
        error_set(error, SQLSTATE_INVALID_PARAMETER_VALUE, "unrecognized format() type specifier \"%.*s\"",
                  TEXT_ARGS(text_character_at(formatter->text, formatter->at)));
        return error_hint(error, "For a single \"%%\" use \"%%%%\".");
    }
    if (specifier.has_width_argument) TRY(take_width(formatter, &specifier, error));
    bool is_null;
    TRY(take_argument(formatter, specifier.position, &is_null, error));
    if (is_null && kind == 'I')
        return error_set(error, SQLSTATE_NULL_NOT_ALLOWED, "null values cannot be formatted as an SQL identifier");
    Text text = buffer_text(&formatter->plain);
    if (kind != 's') {
        buffer_clear(&formatter->quoted);
        (kind == 'I' ? quote_identifier : quote_literal)(text, &formatter->quoted);
        TRY(buffer_check(&formatter->quoted, error));
        text = is_null ? text_of("NULL") : buffer_text(&formatter->quoted);
    }
    size_t padding = specifier.width <= 0 ? 0 : (size_t)MAX(specifier.width - (int64_t)utf8_count(text), 0);
    if (!specifier.aligns_left) buffer_append_repeated(&formatter->out, ' ', padding);
    buffer_append_text(&formatter->out, text);
    if (specifier.aligns_left) buffer_append_repeated(&formatter->out, ' ', padding);
    return true;
}

static bool write_format(Formatter *formatter, Error *error) {
    for (; formatter->at < formatter->text.length; formatter->at++) {
        bool is_escape = current(formatter) == '%';
        if (is_escape) TRY(advance(formatter, error));
        if (is_escape && current(formatter) != '%') {
            TRY(write_specifier(formatter, error));
        } else {
            buffer_append_char(&formatter->out, current(formatter));
        }
    }
    return true;
}

static bool string_format(const Call *call, const Value *args, Value *result, Error *error) {
    result->is_null = args[0].is_null;
    if (result->is_null) return true;
    Formatter formatter = {.text = args[0].text, .values = variadic_open(call, args, 1, call->spreads_array)};
    bool is_written = write_format(&formatter, error);
    buffer_free(&formatter.plain);
    buffer_free(&formatter.quoted);
    return buffer_finish_if(is_written, &formatter.out, call->arena, &result->text, error);
}

const Function string_format_functions[] = {
    {"format", {TYPE_TEXT}, TYPE_TEXT, FUNCTION_TAKES_NULLS | FUNCTION_STABLE, .row = string_format},
    {"format",
     {TYPE_TEXT, TYPE_ANY},
     TYPE_TEXT,
     FUNCTION_TAKES_NULLS | FUNCTION_STABLE | FUNCTION_VARIADIC,
     .row = string_format},
    {0},
};
