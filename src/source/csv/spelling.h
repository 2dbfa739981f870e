/* source/csv/spelling.h: numbers and dates as people write them. The text is trimmed and not empty. */
#pragma once

#include "base/text.h"
#include "source/csv/options.h"

enum { CSV_MAX_NUMBER_BYTES = 400 };

typedef struct CsvNumber {
    char plain[CSV_MAX_NUMBER_BYTES]; /* as SQL writes it */
    size_t length;
    bool is_whole; /* has neither a decimal mark nor an exponent */
    bool is_code;  /* as a number it would lose something: 007, +4930123, 12E3 */
} CsvNumber;

/* `decimal` is one mark. The other one, a space or an apostrophe may group thousands. */
MUST_CHECK bool csv_spell_number(Text text, unsigned decimal, CsvNumber *out);

typedef struct CsvMoment {
    int64_t days, micros; /* the date, and the time of day */
    int offset;           /* seconds east of UTC */
    bool has_time, has_offset;
} CsvMoment;

/* `order` is one order, and matters only to a date of three numbers that does not start with a whole year. Unless the
 * user stated it, a date with dots has its day first, and 01-02-03 is no date. */
MUST_CHECK bool csv_spell_moment(Text text, unsigned order, bool is_order_stated, CsvMoment *out);

/* Under any decimal mark, and with the day or the month first. */
bool csv_is_number(Text text);
bool csv_is_moment(Text text);

static inline bool csv_is_boolean(Text text) { return text_is_folded(text, "true") || text_is_folded(text, "false"); }
