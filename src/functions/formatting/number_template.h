/* functions/formatting/number_template.h: the patterns of templates for numbers, and what they add up to.
 * The patterns that PostgreSQL takes from a locale have their meanings in the C locale. */
#pragma once

#include "functions/formatting/template.h"

typedef enum NumberPattern {
    NUMBER_TEXT,
    NUMBER_DIGIT,
    NUMBER_ZERO,
    NUMBER_POINT,
    NUMBER_GROUP,
    NUMBER_CURRENCY,
    NUMBER_SIGN_AT_DIGITS, /* S */
    NUMBER_MINUS,
    NUMBER_PLUS,
    NUMBER_SIGN, /* SG */
    NUMBER_BRACKETS,
    NUMBER_ROMAN,
    NUMBER_ORDINAL,
    NUMBER_SHIFT,
    NUMBER_EXPONENT,
    NUMBER_COMPACT,
    NUMBER_BLANK,
    NUMBER_IGNORED,
} NumberPattern;

typedef struct NumberLayout {
    const Template *template;
    unsigned patterns; /* a bit for each that occurs; SG also counts as MI and PL, and 0 only before the point */
    int whole_digits, decimals;
    int shift;                 /* the digits after V */
    int first_zero, zeros_end; /* counted in digits */
    int digits_before_sign;    /* of S; -1 if it follows the point */
} NumberLayout;

static inline bool number_has(const NumberLayout *layout, NumberPattern pattern) {
    return layout->patterns >> pattern & 1;
}

/* Fails with 42601 for patterns that do not go together. */
MUST_CHECK bool number_layout_of_call(const Call *call, Text text, NumberLayout *layout, Error *error);

extern const Function number_writing_functions[];
extern const Function number_reading_functions[];
