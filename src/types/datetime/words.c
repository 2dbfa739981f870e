/* types/datetime/words.c: the spellings of words and units. */
#include "types/datetime/words.h"

#include "types/datetime/calendar.h"

/* Letters past these do not count, so "microseconds" and "timezone_hour" are listed short. */
enum { SIGNIFICANT_LETTERS = 10 };

static const char *const unit_spellings[] = {
    [UNIT_MICROSECOND] = "microsecon us usec usecs usecond useconds",
    [UNIT_MILLISECOND] = "millisecon ms msec msecs msecond mseconds",
    [UNIT_SECOND] = "second seconds s sec secs",
    [UNIT_MINUTE] = "minute minutes m min mins",
    [UNIT_HOUR] = "hour hours h hr hrs",
    [UNIT_DAY] = "day days d",
    [UNIT_WEEK] = "week weeks w",
    [UNIT_MONTH] = "month months mon mons",
    [UNIT_QUARTER] = "quarter qtr",
    [UNIT_YEAR] = "year years y yr yrs",
    [UNIT_DECADE] = "decade decades dec decs",
    [UNIT_CENTURY] = "century centuries c cent",
    [UNIT_MILLENNIUM] = "millennium millennia mil mils",
    [UNIT_ZONE] = "timezone",
    [UNIT_ZONE_HOUR] = "timezone_h",
    [UNIT_ZONE_MINUTE] = "timezone_m",
};

/* Besides the names of months and days, whole or of three letters. */
static const struct {
    const char *spellings;
    Word word;
} words[] = {
    {"t", {WORD_LABEL, UNIT_CLOCK}},
    {"at on", {WORD_FILLER}},
    {"sept", {WORD_MONTH, 9}},
    {"tues weds thur thurs", {WORD_WEEKDAY}},
    {"am", {WORD_MERIDIEM, 0}},
    {"pm", {WORD_MERIDIEM, 12}},
    {"ad", {WORD_ERA, 0}},
    {"bc", {WORD_ERA, 1}},
    {"dst", {WORD_DAYLIGHT}},
    {"now", {WORD_NOW}},
    {"yesterday", {WORD_TODAY, -1}},
    {"today", {WORD_TODAY, 0}},
    {"tomorrow", {WORD_TODAY, 1}},
    {"allballs", {WORD_MIDNIGHT}},
    {"epoch", {WORD_EPOCH}},
    {"infinity", {WORD_INFINITY, 1}},
    {"-infinity", {WORD_INFINITY, -1}},
    {"y", {WORD_LABEL, UNIT_YEAR}},
    {"m", {WORD_LABEL, UNIT_MONTH}},
    {"d", {WORD_LABEL, UNIT_DAY}},
    {"h", {WORD_LABEL, UNIT_HOUR}},
    {"mm", {WORD_LABEL, UNIT_MINUTE}},
    {"s", {WORD_LABEL, UNIT_SECOND}},
    {"j jd julian", {WORD_LABEL, UNIT_JULIAN}},
    {"dow", {WORD_LABEL, UNIT_WEEKDAY}},
    {"isodow", {WORD_LABEL, UNIT_ISO_WEEKDAY}},
    {"doy", {WORD_LABEL, UNIT_DAY_OF_YEAR}},
    {"isoyear", {WORD_LABEL, UNIT_ISO_YEAR}},
};

static bool starts_folded(const char *spelling, Text name) {
    for (size_t i = 0; i < name.length; i++) TRY(spelling[i] && ascii_lower(spelling[i]) == ascii_lower(name.data[i]));
    return true;
}

static bool is_among(const char *spellings, Text name) {
    name.length = MIN(name.length, SIGNIFICANT_LETTERS);
    for (const char *at = spellings; *at != '\0'; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (length == name.length && starts_folded(at, name)) return true;
        at += length;
    }
    return false;
}

static int find_name(const char *const *names, int count, Text name) {
    for (int i = 0; i < count; i++) {
        if (starts_folded(names[i], name) && (name.length == 3 || names[i][name.length] == '\0')) return i;
    }
    return -1;
}

Word word_find(Text name) {
    int month = find_name(calendar_month_names, 12, name);
    if (month >= 0) return (Word){WORD_MONTH, month + 1};
    if (find_name(calendar_weekday_names, 7, name) >= 0) return (Word){WORD_WEEKDAY};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_among(words[i].spellings, name)) return words[i].word;
    }
    return (Word){WORD_NONE};
}

TimeUnit unit_find(Text name) {
    for (size_t unit = UNIT_MICROSECOND; unit < COUNT_OF(unit_spellings); unit++) {
        if (is_among(unit_spellings[unit], name)) return (TimeUnit)unit;
    }
    return UNIT_NONE;
}
