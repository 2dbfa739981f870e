/* extensions/skipping/skipping.h: min/max indexes, by which a scan passes over the files that cannot match.
 *
 * Under a table, "index NAME" holds the index's columns, and "range COLUMN PATH" what one file has in one column. Each
 * range has the stamp of the file that it was taken from, and counts only while the file still has that. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "weir_extension.h"

#define INDEX_PREFIX "index "

enum { MOST_INDEX_COLUMNS = 32 };

typedef struct Fields {
    int count;
    const char *items[MOST_INDEX_COLUMNS];
} Fields;

typedef struct Range {
    bool has_nulls;
    const char *least, *greatest; /* both NULL if the column has no values */
} Range;

static inline bool same(const char *a, const char *b) { return a != NULL && b != NULL && strcmp(a, b) == 0; }

/* entries.c */

const char *fields_pack(weir_context *c, const Fields *fields);
Fields fields_unpack(weir_context *c, const char *text);
bool fields_have(const Fields *fields, const char *item);

/* With an empty path, what all of a column's keys start with. */
const char *range_key(weir_context *c, const char *column, const char *path);
void range_store(weir_context *c, const weir_plan *scan, const char *column, const WeirFile *file, Range range);

/* False if there is none for the file as it is now. */
bool range_find(weir_context *c, const weir_plan *scan, const char *column, const WeirFile *file, Range *out);

/* Whether an index other than `except`, which may be NULL, has the column. */
bool column_is_indexed(weir_context *c, const weir_plan *scan, const char *column, const char *except);

/* commands.c */
WeirParser parse_index_command;

/* sieve.c */
WeirRule skip_files;
