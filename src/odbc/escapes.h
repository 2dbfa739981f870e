/* odbc/escapes.h: ODBC's SQL as Weir's: escape sequences rewritten, markers numbered, and a batch split. */
#pragma once

#include "base/list.h"

/* One statement of a batch. Its markers are $1 and up. */
typedef struct Part {
    const char *sql;
    size_t first_marker, marker_count;
    bool changes_rows; /* it starts with INSERT, UPDATE or DELETE */
} Part;

typedef struct EscapeOptions {
    const char *const *casts; /* for each marker, its type or NULL */
    size_t cast_count;
    bool no_scan;      /* leave braces alone */
    bool keep_markers; /* leave ? and ?? alone */
} EscapeOptions;

/* Gives at least one Part. */
MUST_CHECK bool escapes_translate(Arena *arena, const char *text, EscapeOptions options, List *parts, Error *error);
