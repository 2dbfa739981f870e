/* functions/formatting/date_template.c: the spellings of the patterns for dates and times. */
#include "functions/formatting/date_template.h"

/* A name comes before those that it starts with. */
const DatePattern date_patterns[] = {
    {0},
    {"A.D.", FIELD_ERA},
    {"A.M.", FIELD_MERIDIEM},
    {"AD", FIELD_ERA},
    {"AM", FIELD_MERIDIEM},
    {"B.C.", FIELD_ERA},
    {"BC", FIELD_ERA},
    {"CC", FIELD_CENTURY, 2},
    {"DAY", FIELD_WEEKDAY_NAME, .letters = LONGEST_NAME},
    {"DDD", FIELD_DAY_OF_YEAR, 3, CONVENTION_GREGORIAN},
    {"DD", FIELD_DAY, 2, CONVENTION_GREGORIAN},
    {"DY", FIELD_WEEKDAY_NAME, .letters = 3},
    {"D", FIELD_WEEKDAY, 1, CONVENTION_GREGORIAN},
    {"FF1", FIELD_FRACTION, 1},
    {"FF2", FIELD_FRACTION, 2},
    {"FF3", FIELD_FRACTION, 3},
    {"FF4", FIELD_FRACTION, 4},
    {"FF5", FIELD_FRACTION, 5},
    {"FF6", FIELD_FRACTION, 6},
    {"FX", FIELD_EXACT},
    {"HH24", FIELD_HOUR_24, 2},
    {"HH12", FIELD_HOUR_12, 2},
    {"HH", FIELD_HOUR_12, 2},
    {"IDDD", FIELD_DAY_OF_YEAR, 3, CONVENTION_ISO},
    {"ID", FIELD_WEEKDAY, 1, CONVENTION_ISO},
    {"IW", FIELD_WEEK, 2, CONVENTION_ISO},
    {"IYYY", FIELD_YEAR, 4, CONVENTION_ISO},
    {"IYY", FIELD_YEAR, 3, CONVENTION_ISO},
    {"IY", FIELD_YEAR, 2, CONVENTION_ISO},
    {"I", FIELD_YEAR, 1, CONVENTION_ISO},
    {"J", FIELD_JULIAN, 1},
    {"MI", FIELD_MINUTE, 2},
    {"MM", FIELD_MONTH, 2, CONVENTION_GREGORIAN},
    {"MONTH", FIELD_MONTH_NAME, 0, CONVENTION_GREGORIAN, LONGEST_NAME},
    {"MON", FIELD_MONTH_NAME, 0, CONVENTION_GREGORIAN, 3},
    {"MS", FIELD_MILLISECOND, 3},
    {"OF", FIELD_ZONE_OFFSET},
    {"P.M.", FIELD_MERIDIEM},
    {"PM", FIELD_MERIDIEM},
    {"Q", FIELD_QUARTER, 1},
    {"RM", FIELD_ROMAN_MONTH, 0, CONVENTION_GREGORIAN},
    {"SSSSS", FIELD_SECOND_OF_DAY, 5},
    {"SSSS", FIELD_SECOND_OF_DAY, 4},
    {"SS", FIELD_SECOND, 2},
    {"TZH", FIELD_ZONE_HOUR},
    {"TZM", FIELD_ZONE_MINUTE, 2},
    {"TZ", FIELD_ZONE_NAME},
    {"US", FIELD_MICROSECOND, 6},
    {"WW", FIELD_WEEK, 2, CONVENTION_GREGORIAN},
    {"W", FIELD_WEEK_OF_MONTH, 1, CONVENTION_GREGORIAN},
    {"Y,YYY", FIELD_YEAR_WITH_COMMA, 4, CONVENTION_GREGORIAN},
    {"YYYY", FIELD_YEAR, 4, CONVENTION_GREGORIAN},
    {"YYY", FIELD_YEAR, 3, CONVENTION_GREGORIAN},
    {"YY", FIELD_YEAR, 2, CONVENTION_GREGORIAN},
    {"Y", FIELD_YEAR, 1, CONVENTION_GREGORIAN},
};

static void read_pattern(Text *rest, TemplateNode *node) {
    LetterCase ignored;
    node->is_compact = template_take(rest, "FM", false, &ignored);
    node->is_translated = !node->is_compact && template_take(rest, "TM", false, &ignored);
    for (size_t i = 1; i < COUNT_OF(date_patterns); i++) {
        const DatePattern *pattern = &date_patterns[i];
        node->spelling = (Text){rest->data, strlen(pattern->name)};
        if (!template_take(rest, pattern->name, pattern->letters > 0, &node->letter_case)) continue;
        node->pattern = (int)i;
        node->is_ordinal = template_take(rest, "TH", false, &node->ordinal_case);
        if (!node->is_ordinal && text_starts_with(*rest, "SP"))
            *rest = text_slice(*rest, 2, rest->length); /* has no effect */
        return;
    }
}

const Template *date_template_of_call(const Call *call, Text text, Error *error) {
    return template_of_call(call, text, read_pattern, error);
}

const char *date_pattern_word(const DatePattern *pattern, bool is_second) {
    static const char *const words[2][2][2] = {{{"AM", "PM"}, {"A.M.", "P.M."}}, {{"AD", "BC"}, {"A.D.", "B.C."}}};
    return words[pattern->field == FIELD_ERA][pattern->name[1] == '.'][is_second];
}
