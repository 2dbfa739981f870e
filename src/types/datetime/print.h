/* types/datetime/print.h: writes dates and times, whole and in pieces. */
#pragma once

#include "types/datetime/calendar.h"
#include "types/datetime/zone.h"
#include "types/value.h"

/* The number's size, without its sign, led by zeros to fill `width`. */
void print_padded(Buffer *out, int64_t number, int width);

/* Without a sign, and with as much of the fraction as it has. */
void print_seconds(Buffer *out, CivilTime time, int width);

/* HH:MM:SS.F, without a sign. */
void print_clock(Buffer *out, CivilTime time, int hour_width);

/* +HH, with minutes and seconds as far as it has them. */
void print_offset(Buffer *out, int32_t seconds, bool needs_minutes);

void print_date(Buffer *out, int64_t days, DateStyle style, DateOrder order);

/* `offset` is that of the instant, or NULL for a timestamp without a zone. */
void print_timestamp(Buffer *out, int64_t micros, const ZoneOffset *offset, DateStyle style, DateOrder order);

/* A date, timestamp or timestamptz as JSON has it, whatever the DateStyle: 2024-01-31T12:00:00+00:00. */
void print_xsd(Buffer *out, const TimeZone *zone, TypeId type, int64_t value);
