/* odbc/literals.h: the text of numbers, dates, GUIDs and intervals, read and written without regard to the locale. */
#pragma once

#include <sqlext.h>

#include "base/buffer.h"

typedef enum LiteralStatus { LITERAL_OK, LITERAL_INVALID, LITERAL_OVERFLOW } LiteralStatus;

typedef struct Decimal {
    Uint128 magnitude; /* below 10^38 */
    bool negative;
    bool inexact; /* digits other than zero were cut off */
} Decimal;

/* The number times 10^scale, cut to an integer. NaN and the infinities overflow. */
LiteralStatus literal_read_decimal(Text text, int scale, Decimal *out);
LiteralStatus literal_read_float(Text text, double *out);

typedef struct Moment {
    SQL_TIMESTAMP_STRUCT at;
    bool has_date, has_time;
} Moment;

/* A date, a time or both, in ISO form. Ignores a zone's offset. BC and the infinities overflow. */
LiteralStatus literal_read_moment(Text text, Moment *out);
bool literal_is_valid(const SQL_TIMESTAMP_STRUCT *at, bool with_date);
void literal_set_today(SQL_TIMESTAMP_STRUCT *at);

LiteralStatus literal_read_guid(Text text, SQLGUID *out);

/* The fields of an interval, from years (0) to seconds. */
enum { INTERVAL_FIRST_OF_DAY = 2, INTERVAL_FIELDS = 6 };

typedef struct FieldRange {
    int first, last;
} FieldRange;

FieldRange literal_interval_range(SQLSMALLINT c_type);
SQLUINTEGER *literal_interval_field(SQL_INTERVAL_STRUCT *interval, int field);

/* An interval as PostgreSQL prints it by default: "1 year 2 mons -3 days +04:05:06.7". A day has 24 hours. */
LiteralStatus literal_read_interval(Text text, int64_t *months, Int128 *microseconds);

void literal_append_decimal(Buffer *out, Uint128 magnitude, int scale);

/* The fewest digits that read back as the same number. */
void literal_append_float(Buffer *out, double value, bool single);
void literal_append_hex(Buffer *out, Text bytes);
