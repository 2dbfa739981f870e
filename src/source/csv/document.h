/* source/csv/document.h: an open file and how it is to be read, from the options, its notes and its contents. */
#pragma once

#include <sys/stat.h>

#include "source/csv/notes.h"
#include "source/csv/subheader.h"

/* It must not move. */
typedef struct CsvDocument {
    const CsvTable *table;
    struct stat status;
    CsvNotes notes;
    CsvOptions options; /* the table's, and for the rest the notes' */
    CsvLayout layout;
    CsvSurvey survey;   /* has no styles until it is surveyed, which a declared table's file may never need */
    const char *totals; /* a warning of a last row that seems to sum up the others, or NULL */
    CsvSubheader subheader;
    Arena arena;
} CsvDocument;

/* A table that is not declared need not have its columns. A missing file is 58P01. Close it also after a failure. */
MUST_CHECK bool csv_document_open(CsvDocument *document, FileView *view, const char *path, const CsvTable *table,
                                  const Cancel *cancel, Error *error);

/* The same in two steps, without notes, for a file that has just been written. It takes over the descriptor. */
MUST_CHECK bool csv_document_adopt(CsvDocument *document, int descriptor, const char *path, const CsvTable *table,
                                   const Cancel *cancel, Error *error);
MUST_CHECK bool csv_document_detect(CsvDocument *document, Error *error);

MUST_CHECK bool csv_document_survey(CsvDocument *document, Error *error);

/* The field of one of the table's columns, or 42703. */
MUST_CHECK bool csv_document_find(const CsvDocument *document, size_t position, size_t *out, Error *error);

/* Of a surveyed file: a field's name and type, as far as the file and its notes tell. */
CsvColumn csv_document_column(const CsvDocument *document, size_t field);

void csv_document_close(CsvDocument *document);
