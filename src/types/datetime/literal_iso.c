/* types/datetime/literal_iso.c: reads YYYY-MM-DD HH:MM:SS.FFFFFF+HH:MM, and parts of it, in one pass. */
#include "types/datetime/literal.h"
#include "types/datetime/scan.h"
#include "types/datetime/zone.h"

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static inline bool accept(Cursor *cursor, char c) {
    if (cursor->at == cursor->end || *cursor->at != c) return false;
    cursor->at++;
    return true;
}

static inline bool read_pair(Cursor *cursor, int most, int *out) {
    TRY(cursor->end - cursor->at >= 2 && ascii_is_digit(cursor->at[0]) && ascii_is_digit(cursor->at[1]));
    *out = (cursor->at[0] - '0') * 10 + (cursor->at[1] - '0');
    cursor->at += 2;
    return *out <= most;
}

static inline bool read_date(Cursor *cursor, int64_t *days) {
    int century = 0;
    CivilDate date;
    TRY(read_pair(cursor, 99, &century) && read_pair(cursor, 99, &date.year) && accept(cursor, '-') &&
        read_pair(cursor, 12, &date.month) && accept(cursor, '-') && read_pair(cursor, 31, &date.day));
    date.year += century * 100;
    TRY(date.year > 0 && calendar_date_is_valid(date));
    *days = calendar_days(date.year, date.month, date.day);
    return true;
}

static inline bool read_time(Cursor *cursor, int64_t *micros) {
    int hour = 0, minute = 0, second = 0, micro = 0;
    TRY(read_pair(cursor, 23, &hour) && accept(cursor, ':') && read_pair(cursor, 59, &minute));
    if (accept(cursor, ':')) {
        TRY(read_pair(cursor, 59, &second));
        int weight = accept(cursor, '.') ? 100000 : 0;
        for (; weight > 0 && cursor->at < cursor->end && ascii_is_digit(*cursor->at); weight /= 10) {
            micro += (*cursor->at++ - '0') * weight;
        }
    }
    *micros = calendar_micros((CivilTime){hour, minute, second, micro});
    return true;
}

static inline bool read_offset(Cursor *cursor, int32_t *offset) {
    if (accept(cursor, 'Z')) return true;
    bool is_west = accept(cursor, '-');
    int hours = 0, minutes = 0;
    TRY((is_west || accept(cursor, '+')) && read_pair(cursor, MAX_OFFSET_HOURS, &hours));
    if (accept(cursor, ':')) TRY(read_pair(cursor, 59, &minutes));
    *offset = (hours * 60 + minutes) * (is_west ? -60 : 60);
    return true;
}

bool literal_read_iso(const Environment *environment, TypeId type, Text text, Moment *out) {
    TRY(text.length > 0);
    Cursor cursor = {text.data, text.data + text.length};
    *out = (Moment){0};
    if (type == TYPE_TIME || type == TYPE_TIMETZ) {
        TRY(read_time(&cursor, &out->micros));
    } else {
        TRY(read_date(&cursor, &out->days));
        if (cursor.at < cursor.end)
            TRY((accept(&cursor, ' ') || accept(&cursor, 'T')) && read_time(&cursor, &out->micros));
    }
    if (cursor.at < cursor.end) return read_offset(&cursor, &out->offset) && cursor.at == cursor.end;
    if (type == TYPE_TIMESTAMPTZ) out->offset = zone_offset_of_local(environment->zone, out->days, out->micros);
    return type != TYPE_TIMETZ;
}
