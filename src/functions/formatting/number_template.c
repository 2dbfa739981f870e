/* functions/formatting/number_template.c: the spellings of the patterns for numbers, and which may be combined. */
#include "functions/formatting/number_template.h"

/* A name comes before those that it starts with. */
static const struct {
    const char *name;
    NumberPattern pattern;
} spellings[] = {
    {"9", NUMBER_DIGIT},       {"0", NUMBER_ZERO},     {".", NUMBER_POINT},    {"D", NUMBER_POINT},
    {",", NUMBER_GROUP},       {"G", NUMBER_GROUP},    {"L", NUMBER_CURRENCY}, {"MI", NUMBER_MINUS},
    {"PL", NUMBER_PLUS},       {"SG", NUMBER_SIGN},    {"SP", NUMBER_IGNORED}, {"S", NUMBER_SIGN_AT_DIGITS},
    {"PR", NUMBER_BRACKETS},   {"RN", NUMBER_ROMAN},   {"TH", NUMBER_ORDINAL}, {"V", NUMBER_SHIFT},
    {"EEEE", NUMBER_EXPONENT}, {"FM", NUMBER_COMPACT}, {"B", NUMBER_BLANK},    {"C", NUMBER_IGNORED},
};

enum { SIGNS = 1 << NUMBER_SIGN_AT_DIGITS | 1 << NUMBER_MINUS | 1 << NUMBER_PLUS };

/* A pattern may not come after any of `earlier`. */
static const struct {
    NumberPattern pattern;
    unsigned earlier;
    const char *message;
} conflicts[] = {
    {NUMBER_DIGIT, 1 << NUMBER_BRACKETS, "\"9\" must be ahead of \"PR\""},
    {NUMBER_ZERO, 1 << NUMBER_BRACKETS, "\"0\" must be ahead of \"PR\""},
    {NUMBER_POINT, 1 << NUMBER_POINT, "multiple decimal points"},
    {NUMBER_POINT, 1 << NUMBER_SHIFT, "cannot use \"V\" and decimal point together"},
    {NUMBER_SHIFT, 1 << NUMBER_POINT, "cannot use \"V\" and decimal point together"},
    {NUMBER_SIGN_AT_DIGITS, 1 << NUMBER_SIGN_AT_DIGITS, "cannot use \"S\" twice"},
    {NUMBER_SIGN_AT_DIGITS, SIGNS | 1 << NUMBER_BRACKETS, "cannot use \"S\" and \"PL\"/\"MI\"/\"SG\"/\"PR\" together"},
    {NUMBER_MINUS, 1 << NUMBER_SIGN_AT_DIGITS, "cannot use \"S\" and \"MI\" together"},
    {NUMBER_PLUS, 1 << NUMBER_SIGN_AT_DIGITS, "cannot use \"S\" and \"PL\" together"},
    {NUMBER_SIGN, 1 << NUMBER_SIGN_AT_DIGITS, "cannot use \"S\" and \"SG\" together"},
    {NUMBER_BRACKETS, SIGNS, "cannot use \"PR\" and \"S\"/\"PL\"/\"MI\"/\"SG\" together"},
    {NUMBER_EXPONENT, 1 << NUMBER_EXPONENT, "cannot use \"EEEE\" twice"},
    {NUMBER_EXPONENT,
     SIGNS | 1 << NUMBER_BRACKETS | 1 << NUMBER_BLANK | 1 << NUMBER_COMPACT | 1 << NUMBER_ROMAN | 1 << NUMBER_SHIFT,
     "\"EEEE\" is incompatible with other formats"},
};

static void read_pattern(Text *rest, TemplateNode *node) {
    for (size_t i = 0; i < COUNT_OF(spellings) && node->pattern == 0; i++) {
        if (template_take(rest, spellings[i].name, false, &node->letter_case))
            node->pattern = (int)spellings[i].pattern;
    }
}

static bool check_pattern(const NumberLayout *layout, NumberPattern pattern, Error *error) {
    if (number_has(layout, NUMBER_EXPONENT) && pattern != NUMBER_EXPONENT) {
        return error_set(error, SQLSTATE_SYNTAX_ERROR, "\"EEEE\" must be the last pattern used");
    }
    for (size_t i = 0; i < COUNT_OF(conflicts); i++) {
        if (conflicts[i].pattern == pattern && (conflicts[i].earlier & layout->patterns))
            return error_set(error, SQLSTATE_SYNTAX_ERROR, "%s", conflicts[i].message);
    }
    return true;
}

static void add_pattern(NumberLayout *layout, NumberPattern pattern) {
    bool is_past_point = number_has(layout, NUMBER_POINT);
    int *digits = is_past_point ? &layout->decimals : &layout->whole_digits;
    switch (pattern) {
    case NUMBER_DIGIT: ++*(number_has(layout, NUMBER_SHIFT) ? &layout->shift : digits); break;
    case NUMBER_ZERO:
        if (!number_has(layout, NUMBER_ZERO)) layout->first_zero = layout->whole_digits;
        ++*digits;
        layout->zeros_end = layout->whole_digits + layout->decimals;
        if (is_past_point) return;
        break;
    case NUMBER_SIGN_AT_DIGITS: layout->digits_before_sign = is_past_point ? -1 : layout->whole_digits; break;
    case NUMBER_SIGN: layout->patterns |= 1U << NUMBER_MINUS | 1U << NUMBER_PLUS; break;
    case NUMBER_BLANK:
        if (layout->whole_digits + layout->decimals > 0) return;
        break;
    default: break;
    }
    layout->patterns |= 1U << pattern;
}

bool number_layout_of_call(const Call *call, Text text, NumberLayout *layout, Error *error) {
    *layout = (NumberLayout){.template = template_of_call(call, text, read_pattern, error)};
    TRY(layout->template);
    for (size_t i = 0; i < layout->template->count; i++) {
        NumberPattern pattern = (NumberPattern)layout->template->nodes[i].pattern;
        if (pattern == NUMBER_TEXT) continue;
        TRY(check_pattern(layout, pattern, error));
        add_pattern(layout, pattern);
    }
    return true;
}
