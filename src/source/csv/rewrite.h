/* source/csv/rewrite.h: stages the next version of one file. All that does not change is copied byte for byte. */
#pragma once

#include "source/csv/log.h"
#include "source/csv/table.h"

#define CSV_APPENDED UINT64_MAX

typedef struct CsvChange {
    uint64_t line; /* of the row to change, or CSV_APPENDED */
    CsvSpan span;  /* the new values, or the new rows; empty to delete */
} CsvChange;

typedef struct CsvRevision {
    const char *path;
    const CsvTable *table;
    bool is_new, is_truncated;
    bool declares_types; /* a new file's, in its notes */
    Buffer changes;      /* of CsvChange, in any order */
} CsvRevision;

MUST_CHECK bool csv_rewrite(CsvRevision *revision, const CsvLog *log, const Cancel *cancel, Error *error);
