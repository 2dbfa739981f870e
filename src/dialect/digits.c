#include "dialect/digits.h"

#include "types/numeric.h"

/* A sum has room for a trillion of the largest values, or else for as many as the dialect's limit leaves. */
enum { SUM_DIGITS = 12, INT2_DIGITS = 5, INT4_DIGITS = 10, INT8_DIGITS = 19 };

static Digits exactly(int whole, int scale) { return (Digits){whole, scale, .is_known = true, .is_padded = true}; }

static Digits declared_digits(Type type) {
    if (type_is_integer(type.id))
        return exactly(type.id == TYPE_INT2 ? INT2_DIGITS : type.id == TYPE_INT4 ? INT4_DIGITS : INT8_DIGITS, 0);
    if (type.id != TYPE_NUMERIC || type.modifier < 0) return (Digits){0};
    int precision = numeric_modifier_precision(type.modifier), scale = numeric_modifier_scale(type.modifier);
    return scale >= 0 && scale <= precision ? exactly(precision - scale, scale) : (Digits){0};
}

static bool is_null(const Term *term) { return term_constant(term) != NULL && term_constant(term)->is_null; }

Digits term_digits(const Term *term) {
    if (term->digits.is_known) return term->digits;
    if (term->type.id != TYPE_NUMERIC || term_constant(term) == NULL) return declared_digits(term->type);
    if (is_null(term)) return (Digits){1, 0, .is_known = true};
    const Numeric *number = &term_constant(term)->numeric;
    if (!numeric_is_finite(number)) return (Digits){0};
    return exactly(numeric_is_zero(number) ? 1 : MAX(numeric_exponent(number) + 1, 1), number->scale);
}

/* What holds each of the numeric arguments. */
static Digits common_digits(const Site *site) {
    Digits common = {0};
    bool has_value = false;
    LIST_EACH (const Term, arg, site->args) {
        if (arg->type.id != TYPE_NUMERIC) continue;
        Digits own = term_digits(arg);
        if (!own.is_known) return own;
        if (!is_null(arg))
            common.is_padded = own.is_padded && (!has_value || (common.is_padded && common.scale == own.scale));
        has_value |= !is_null(arg);
        common = (Digits){MAX(common.whole, own.whole), MAX(common.scale, own.scale), true, common.is_padded};
    }
    return common;
}

static bool is_among(const char *name, const char *names) {
    for (size_t length; *names != '\0'; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (text_is((Text){names, length}, name)) return true;
    }
    return false;
}

static Digits arithmetic_digits(const char *name, Digits left, Digits right) {
    bool multiplies = string_equal(name, "*");
    return (Digits){multiplies ? left.whole + right.whole : MAX(left.whole, right.whole) + 1,
                    multiplies ? left.scale + right.scale : MAX(left.scale, right.scale),
                    left.is_known && right.is_known, left.is_padded && right.is_padded};
}

static Digits rounded_digits(const Site *site, Digits number) {
    const Value *scale = site->args.count > 1 ? term_constant(site->args.items[1]) : &(Value){0};
    bool is_known = number.is_known && scale != NULL && !scale->is_null && scale->integer >= 0 &&
                    scale->integer <= NUMERIC_MAX_PRECISION;
    return is_known ? exactly(number.whole + 1, (int)scale->integer) : (Digits){0};
}

Digits site_digits(const Writer *writer, const Site *site) {
    static const char choosers[] = "case coalesce nullif greatest least min max lag lead first_value last_value "
                                   "nth_value $single $any_value abs @ + - literal";
    if (site->result.id != TYPE_NUMERIC || site->args.count == 0) return common_digits(site);
    const char *name = site->name;
    Digits first = term_digits(site->args.items[0]);
    if (site->args.count == 2 && is_among(name, "+ - *"))
        return arithmetic_digits(name, first, term_digits(site->args.items[1]));
    if (is_among(name, choosers)) return common_digits(site);
    if (is_among(name, "round trunc floor ceil ceiling")) return rounded_digits(site, first);
    if (is_among(name, "$modify $assign")) return declared_digits(site->result);
    if (string_equal(name, "extract")) return exactly(INT4_DIGITS, 0);
    if (string_equal(name, "sum")) {
        int room = (int)dialect_limit(writer->dialect, LIMIT_DIGITS) - first.scale;
        first.whole = MAX(first.whole, MIN(first.whole + SUM_DIGITS, room));
    }
    return is_among(name, "sum ::") ? first : (Digits){0};
}

bool site_fits(const Writer *writer, const Site *site) {
    Digits digits = site_digits(writer, site);
    return digits.is_known && digits.whole + digits.scale <= (int)dialect_limit(writer->dialect, LIMIT_DIGITS);
}

bool site_has_one_scale(const Site *site) { return common_digits(site).is_padded; }
