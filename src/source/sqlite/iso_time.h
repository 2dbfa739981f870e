/* source/sqlite/iso_time.h: the ISO 8601 spellings in which SQLite files hold dates and times, and no others. */
#pragma once

#include "base/text.h"

/* YYYY-MM-DD, as a date. */
MUST_CHECK bool iso_read_date(Text text, int64_t *days);

/* A date, optionally with 'T' or a blank and HH:MM[:SS[.fraction]], and then 'Z' or an offset; as a timestamp in UTC.
 */
MUST_CHECK bool iso_read_timestamp(Text text, int64_t *micros);

/* Whether a date, or else a timestamp, has such a spelling. */
bool iso_can_spell(int64_t moment, bool is_date);
