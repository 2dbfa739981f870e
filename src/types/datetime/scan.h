/* types/datetime/scan.h: splits a date, time or interval literal into tokens, and reads the numbers in them. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "types/datetime/calendar.h"

enum { SCAN_MAX_TOKENS = 25, SCAN_MAX_BYTES = 256, MAX_OFFSET_HOURS = 15 };

typedef enum ScanKind {
    SCAN_NUMBER,   /* 12  12.5  .5 */
    SCAN_SIGNED,   /* -8  +05:30  -1-6 */
    SCAN_CLOCK,    /* 12:30:45.5 */
    SCAN_COMPOUND, /* 2024-01-31  31-jan-24  europe/paris  utc+2 */
    SCAN_WORD,     /* jan  -infinity */
} ScanKind;

typedef struct ScanToken {
    ScanKind kind;
    char *text; /* in lower case, NUL-terminated */
} ScanToken;

typedef struct ScanTokens {
    ScanToken items[SCAN_MAX_TOKENS];
    size_t count;
    char bytes[SCAN_MAX_BYTES];
} ScanTokens;

/* Why a literal was refused. A reader that returns false without setting one means the first. */
typedef enum ScanFault {
    FAULT_SYNTAX,
    FAULT_FIELD,        /* a field is out of its range */
    FAULT_MONTH_OR_DAY, /* the same, where another DateStyle might help */
    FAULT_OFFSET,
    FAULT_REPORTED, /* the Error is already filled */
} ScanFault;

static inline bool scan_fail(ScanFault *out, ScanFault fault) {
    *out = fault;
    return false;
}

/* Fills the error and returns false. */
bool scan_report(ScanFault fault, const char *type, Text literal, Error *error);

MUST_CHECK bool scan_tokens(Text literal, ScanTokens *tokens);

/* An optional sign and digits. Without digits it gives 0 and does not move. */
MUST_CHECK bool scan_int64(const char **at, int64_t *out, ScanFault *fault);
MUST_CHECK bool scan_int(const char **at, int *out, ScanFault *fault);

/* A decimal number with an optional sign and exponent. */
MUST_CHECK bool scan_real(const char **at, double *out);

/* The rest of a token: nothing, or a point and digits. */
MUST_CHECK bool scan_fraction(const char *at, double *out);
MUST_CHECK bool scan_micros(const char *at, int *out);

/* h:m, h:m:s[.f] or m:s.f. Any hour passes. `prefers_seconds` reads two parts as m:s. */
MUST_CHECK bool scan_clock(const char *at, bool prefers_seconds, CivilTime *out, ScanFault *fault);

/* +h, +hhmm, +h:m or +h:m:s, as seconds east of UTC. */
MUST_CHECK bool scan_offset(const char *at, int32_t *out, ScanFault *fault);
