/* functions/formatting/date_template.h: the patterns of templates for dates, times and intervals. */
#pragma once

#include "functions/formatting/template.h"

typedef enum DateField {
    FIELD_NONE,
    FIELD_EXACT, /* FX */
    FIELD_HOUR_12,
    FIELD_HOUR_24,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_MILLISECOND,
    FIELD_MICROSECOND,
    FIELD_FRACTION,
    FIELD_SECOND_OF_DAY,
    FIELD_MERIDIEM,
    FIELD_YEAR,
    FIELD_YEAR_WITH_COMMA,
    FIELD_CENTURY,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_ROMAN_MONTH,
    FIELD_WEEK,
    FIELD_WEEK_OF_MONTH,
    FIELD_DAY,
    FIELD_DAY_OF_YEAR,
    FIELD_JULIAN,
    /* An interval has none of the rest. */
    FIELD_ERA,
    FIELD_MONTH_NAME,
    FIELD_WEEKDAY,
    FIELD_WEEKDAY_NAME,
    FIELD_ZONE_NAME,
    FIELD_ZONE_OFFSET,
    FIELD_ZONE_HOUR,
    FIELD_ZONE_MINUTE,
    FIELD_COUNT,
} DateField;

typedef enum DateConvention { CONVENTION_ANY, CONVENTION_GREGORIAN, CONVENTION_ISO } DateConvention;

typedef struct DatePattern {
    const char *name;
    DateField field;
    int digits; /* 0 if it is no number */
    DateConvention convention;
    int letters; /* of a month's or day's name: 3, or what the longest has */
} DatePattern;

enum { LONGEST_NAME = 9 };

/* By TemplateNode.pattern. */
extern const DatePattern date_patterns[];

MUST_CHECK const Template *date_template_of_call(const Call *call, Text text, Error *error);

/* The word for morning or AD, or else for afternoon or BC, with periods if the pattern has them. */
const char *date_pattern_word(const DatePattern *pattern, bool is_second);

extern const Function date_writing_functions[];
extern const Function date_reading_functions[];
