/* source/csv/table.h: the columns that one or more files are read or written as. */
#pragma once

#include "source/csv/options.h"
#include "types/type.h"

typedef struct CsvColumn {
    const char *name; /* matched to the header in any letter case */
    Type type;
    bool is_inferred; /* rather than declared */
} CsvColumn;

/* A file may have further columns, and may have these in any order. */
typedef struct CsvTable {
    const CsvOptions *options;
    const CsvColumn *columns;
    size_t column_count;
    bool is_declared;     /* the names come from a definition, and not from the file's own header */
    struct CsvMemo *memo; /* NULL for a declared table */
} CsvTable;

/* In place of a column's position: a bigint that tells a row from all others of its view, for csv/edit.h. */
#define CSV_ROW_ID SIZE_MAX

enum { CSV_LINE_BITS = 40 }; /* the low bits of a row id are its line, and the rest is its file's number */
