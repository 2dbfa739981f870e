/* functions/formatting/number_write.c: to_char for numbers. The value is rounded and printed plainly, and its
 * characters are then dealt out to the template's digit positions. */
#include <float.h>

#include "functions/formatting/number_template.h"
#include "types/float.h"
#include "types/numeric.h"

static bool is_float(TypeId type) { return type == TYPE_FLOAT4 || type == TYPE_FLOAT8; }

static Numeric as_numeric(TypeId type, const Value *value) {
    return type == TYPE_NUMERIC ? value->numeric : numeric_from_int(value->integer);
}

/* a * 10^exponent, exactly. */
static bool shift_numeric(Numeric *a, int exponent, Arena *arena, Error *error) {
    while (exponent != 0) {
        int step = MAX(MIN(exponent, NUMERIC_SMALL_DIGITS), -NUMERIC_SMALL_DIGITS);
        Numeric factor = step > 0 ? numeric_from_int(numeric_powers_of_ten[step]) : numeric_small(1, -step);
        TRY(numeric_multiply(a, &factor, arena, a, error));
        exponent -= step;
    }
    return true;
}

static bool print_rounded(Numeric number, int decimals, Arena *arena, Buffer *out, Error *error) {
    TRY(numeric_rescale(&number, decimals, NUMERIC_ROUND_NEAREST, arena, &number, error));
    numeric_format(&number, out);
    return true;
}

/* Decimals beyond the type's precision are dropped from the layout. */
static void print_float(TypeId type, double real, NumberLayout *layout, Buffer *out) {
    real = type == TYPE_FLOAT4 ? (float)real * (float)pow(10, layout->shift) : real * pow(10, layout->shift);
    if (isfinite(real)) {
        float_format_printf(fabs(real), 'f', 0, out);
    } else {
        float_format(fabs(real), type, out);
    }
    int room = (type == TYPE_FLOAT4 ? FLT_DIG : DBL_DIG) - (int)out->length;
    layout->decimals = MAX(MIN(layout->decimals, room), 0);
    buffer_clear(out);
    if (isfinite(real)) {
        float_format_printf(real, 'f', layout->decimals, out);
    } else {
        float_format(real, type, out);
    }
}

static void print_overflow(Buffer *out, int before_point, int after_point) {
    buffer_append_repeated(out, '#', (size_t)before_point);
    buffer_append_char(out, '.');
    buffer_append_repeated(out, '#', (size_t)after_point);
}

static bool print_scientific(TypeId type, const Value *value, const NumberLayout *layout, Arena *arena, Buffer *out,
                             Error *error) {
    if (is_float(type) ? !isfinite(value->real) : type == TYPE_NUMERIC && !numeric_is_finite(&value->numeric)) {
        buffer_append_char(out, ' ');
        print_overflow(out, layout->whole_digits, layout->decimals + 4);
        return true;
    }
    if (is_float(type) || type == TYPE_INT4) {
        double real = is_float(type) ? value->real : (double)value->integer;
        if (!signbit(real)) buffer_append_char(out, ' ');
        float_format_printf(real, 'e', layout->decimals, out);
        return true;
    }
    Numeric number = as_numeric(type, value);
    int exponent = numeric_is_zero(&number) ? 0 : numeric_exponent(&number);
    if (numeric_sign(&number) >= 0) buffer_append_char(out, ' ');
    TRY(shift_numeric(&number, -exponent, arena, error) && print_rounded(number, layout->decimals, arena, out, error));
    buffer_printf(out, "e%+03d", exponent);
    return true;
}

static bool print_roman(TypeId type, const Value *value, const NumberLayout *layout, Buffer *out, Error *error) {
    int64_t number = 0;
    if (is_float(type)) {
        number = fabs(value->real) < INT32_MAX ? (int64_t)rint(value->real) : 0;
    } else {
        Numeric exact = as_numeric(type, value);
        TRY(numeric_to_integer(&exact, TYPE_INT4, &number, error));
    }
    char room[ROMAN_MAX_LENGTH];
    memset(room, '#', sizeof room);
    Text numeral = number >= 1 && number <= ROMAN_MAX ? template_roman((int)number, room) : (Text){room, sizeof room};
    bool is_compact = number_has(layout, NUMBER_COMPACT);
    for (size_t i = 0; i < layout->template->count; i++) {
        const TemplateNode *node = &layout->template->nodes[i];
        if (node->pattern == NUMBER_TEXT) buffer_append_text(out, node->spelling);
        bool is_padding =
            node->pattern == NUMBER_GROUP || node->pattern == NUMBER_MINUS || node->pattern == NUMBER_PLUS;
        if (node->pattern == NUMBER_CURRENCY || (is_padding && !is_compact)) buffer_append_char(out, ' ');
        if (node->pattern != NUMBER_ROMAN) continue;
        if (!is_compact) buffer_append_repeated(out, ' ', ROMAN_MAX_LENGTH - numeral.length);
        template_append_cased(out, numeral, node->letter_case);
    }
    return true;
}

typedef struct Dealer {
    const NumberLayout *layout;
    Buffer *out;
    Text digits;   /* with the point, without the sign */
    int next;      /* in `digits` */
    int last_kept; /* under FM, the last of `digits` that is no trailing zero; else -1 */
    int padding;   /* positions before the first digit */
    int position, last_position;
    bool is_negative, is_compact, has_brackets, sign_leads;
    bool owes_sign;   /* one still has to go before the digits */
    bool in_number;   /* the last position showed a digit, so a group separator shows too */
    bool is_finished; /* the digits ran out, which ends the output */
} Dealer;

static void pad(Dealer *dealer) {
    if (!dealer->is_compact) buffer_append_char(dealer->out, ' ');
}

static char sign_of(const Dealer *dealer) { return dealer->is_negative ? '-' : '+'; }

/* The 0 of 0.5 shows only if the template asks for it. */
static bool is_at_bare_zero(const Dealer *dealer) {
    return !number_has(dealer->layout, NUMBER_ZERO) && dealer->next == 0 && dealer->digits.data[0] == '0' &&
           dealer->layout->decimals != 0;
}

static bool ends_at_point(const Dealer *dealer) {
    return dealer->last_kept >= 0 && dealer->digits.data[dealer->last_kept] == '.';
}

static void deal_leading_sign(Dealer *dealer) {
    if (number_has(dealer->layout, NUMBER_SIGN_AT_DIGITS)) {
        if (!dealer->sign_leads) return;
        buffer_append_char(dealer->out, sign_of(dealer));
    } else if (dealer->is_negative) {
        buffer_append_char(dealer->out, dealer->has_brackets ? '<' : '-');
    } else {
        pad(dealer);
    }
    dealer->owes_sign = false;
}

static void deal_character(Dealer *dealer, NumberPattern pattern) {
    bool has_more = (size_t)dealer->next < dealer->digits.length;
    bool is_point = has_more && dealer->digits.data[dealer->next] == '.';
    bool is_trailing_zero = dealer->last_kept >= 0 && dealer->next > dealer->last_kept && pattern != NUMBER_ZERO;
    if (is_at_bare_zero(dealer)) {
        if (ends_at_point(dealer)) buffer_append_char(dealer->out, '0');
        pad(dealer);
    } else if (!is_trailing_zero) {
        dealer->is_finished = !has_more;
        dealer->in_number = !is_point;
        if (has_more) buffer_append_char(dealer->out, dealer->digits.data[dealer->next]);
    }
    dealer->next += has_more;
}

static void deal_position(Dealer *dealer, NumberPattern pattern) {
    const NumberLayout *layout = dealer->layout;
    bool fills_zeros = number_has(layout, NUMBER_ZERO) && dealer->position >= layout->first_zero;
    bool is_padding = dealer->position < dealer->padding;
    if (dealer->owes_sign && (!is_padding || fills_zeros) && (!is_at_bare_zero(dealer) || ends_at_point(dealer)))
        deal_leading_sign(dealer);

    dealer->in_number = is_padding && fills_zeros;
    if (!is_padding) {
        deal_character(dealer, pattern);
    } else if (fills_zeros) {
        buffer_append_char(dealer->out, '0');
    } else {
        pad(dealer);
    }

    bool is_last = dealer->position++ == dealer->last_position && dealer->next != dealer->last_kept;
    if (!is_last || dealer->is_finished) return;
    if (dealer->has_brackets && !dealer->owes_sign) {
        buffer_append_char(dealer->out, dealer->is_negative ? '>' : ' ');
    } else if (number_has(layout, NUMBER_SIGN_AT_DIGITS) && !dealer->sign_leads) {
        buffer_append_char(dealer->out, sign_of(dealer));
    }
}

static void deal_if(Dealer *dealer, bool shows, char c) {
    if (shows) {
        buffer_append_char(dealer->out, c);
    } else {
        pad(dealer);
    }
}

static bool deal_ordinal(Dealer *dealer, LetterCase letter_case, Error *error) {
    Text digits = dealer->digits;
    if (digits.data[0] == '#' || dealer->is_negative || number_has(dealer->layout, NUMBER_POINT)) return true;
    if (!ascii_is_digit(digits.data[digits.length - 1]))
        return error_set(error, SQLSTATE_INVALID_TEXT, "\"%.*s\" is not a number", TEXT_ARGS(digits));
    template_append_ordinal(dealer->out, digits, letter_case);
    return true;
}

static bool deal_node(Dealer *dealer, const TemplateNode *node, Error *error) {
    switch (node->pattern) {
    case NUMBER_TEXT: buffer_append_text(dealer->out, node->spelling); break;
    case NUMBER_DIGIT:
    case NUMBER_ZERO:
    case NUMBER_POINT: deal_position(dealer, (NumberPattern)node->pattern); break;
    case NUMBER_GROUP: deal_if(dealer, dealer->in_number, ','); break;
    case NUMBER_CURRENCY: buffer_append_char(dealer->out, ' '); break;
    case NUMBER_MINUS: deal_if(dealer, dealer->is_negative, '-'); break;
    case NUMBER_PLUS: deal_if(dealer, !dealer->is_negative, '+'); break;
    case NUMBER_SIGN: buffer_append_char(dealer->out, sign_of(dealer)); break;
    case NUMBER_ORDINAL: return deal_ordinal(dealer, node->letter_case, error);
    default: break;
    }
    return true;
}

static int whole_length(Text digits) {
    const char *point = memchr(digits.data, '.', digits.length);
    return (int)(point ? (size_t)(point - digits.data) : digits.length);
}

static int find_last_kept(const Dealer *dealer) {
    int last = (int)dealer->digits.length - 1;
    if (!dealer->is_compact || !number_has(dealer->layout, NUMBER_POINT) || whole_length(dealer->digits) > last)
        return -1;
    while (dealer->digits.data[last] == '0' && last > dealer->layout->zeros_end - dealer->padding) last--;
    return last;
}

static bool deal(const NumberLayout *layout, Text digits, bool is_negative, Buffer *out, Error *error) {
    bool is_compact = number_has(layout, NUMBER_COMPACT), has_plus = number_has(layout, NUMBER_PLUS);
    bool has_own_sign = has_plus || number_has(layout, NUMBER_SIGN_AT_DIGITS);
    Dealer dealer = {
        .layout = layout,
        .out = out,
        .digits = digits,
        .padding = layout->whole_digits - whole_length(digits),
        .is_negative = is_negative,
        .is_compact = is_compact,
        .has_brackets = number_has(layout, NUMBER_BRACKETS) && (is_negative || !is_compact),
        .sign_leads = layout->digits_before_sign >= 0 && layout->digits_before_sign != layout->whole_digits,
        .owes_sign = !number_has(layout, NUMBER_MINUS) && (is_negative || !is_compact || has_own_sign),
    };
    dealer.last_kept = find_last_kept(&dealer);
    dealer.last_position = layout->whole_digits + layout->decimals + number_has(layout, NUMBER_POINT) - 1;
    if (!dealer.owes_sign && dealer.padding == 0) dealer.last_position--;
    for (size_t i = 0; i < layout->template->count && !dealer.is_finished; i++)
        TRY(deal_node(&dealer, &layout->template->nodes[i], error));
    return true;
}

static bool print_positional(TypeId type, const Value *value, NumberLayout *layout, Arena *arena, Buffer *out,
                             Error *error) {
    layout->whole_digits += layout->shift;
    if (is_float(type)) {
        print_float(type, value->real, layout, out);
    } else {
        Numeric number = as_numeric(type, value);
        TRY(shift_numeric(&number, layout->shift, arena, error));
        int64_t shifted = 0; /* an integer must still fit its type */
        if (type != TYPE_NUMERIC) TRY(numeric_to_integer(&number, type, &shifted, error));
        TRY(print_rounded(number, layout->decimals, arena, out, error));
    }
    TRY(buffer_check(out, error));
    bool is_negative = out->data[0] == '-';
    Text digits = text_slice(buffer_text(out), is_negative, out->length);
    if (whole_length(digits) > layout->whole_digits) {
        buffer_clear(out);
        print_overflow(out, layout->whole_digits, layout->decimals);
        digits = buffer_text(out);
    }
    TRY(buffer_check(out, error) && arena_copy_text(arena, digits, &digits, error));
    buffer_clear(out);
    return deal(layout, digits, is_negative, out, error);
}

static bool number_to_char(const Call *call, const Value *args, Value *result, Error *error) {
    TypeId type = call->function->args[0];
    NumberLayout layout;
    TRY(number_layout_of_call(call, args[1].text, &layout, error));
    Buffer *out = template_output(call);
    if (number_has(&layout, NUMBER_ROMAN)) {
        TRY(print_roman(type, &args[0], &layout, out, error));
    } else if (number_has(&layout, NUMBER_EXPONENT)) {
        TRY(print_scientific(type, &args[0], &layout, call->arena, out, error));
    } else {
        TRY(print_positional(type, &args[0], &layout, call->arena, out, error));
    }
    return template_finish(call, result, error);
}

const Function number_writing_functions[] = {
    {"to_char", {TYPE_INT4, TYPE_TEXT}, TYPE_TEXT, .row = number_to_char},
    {"to_char", {TYPE_INT8, TYPE_TEXT}, TYPE_TEXT, .row = number_to_char},
    {"to_char", {TYPE_FLOAT4, TYPE_TEXT}, TYPE_TEXT, .row = number_to_char},
    {"to_char", {TYPE_FLOAT8, TYPE_TEXT}, TYPE_TEXT, .row = number_to_char},
    {"to_char", {TYPE_NUMERIC, TYPE_TEXT}, TYPE_TEXT, .row = number_to_char},
    {0},
};
