/* source/file_sieve.h: lets a higher floor rule out the files of a scan, as the scan comes to them. */
#pragma once

#include "eval/eval.h"
#include "plan/plan.h"

/* A file of a table, and how a scan would read it. */
typedef struct ScannedFile {
    struct FileView *view;
    const char *path; /* absolute */
    const struct CsvTable *columns;
} ScannedFile;

typedef struct FileSieve FileSieve;

struct FileSieve {
    /* Sets false only for a file in which no row can meet the scan's condition. */
    bool (*keeps)(const FileSieve *sieve, const Plan *scan, const EvalContext *context, ScannedFile file, bool *out,
                  Error *error);
};

/* A scan asks this before it opens a file, and never opens one that is not kept. */
MUST_CHECK static inline bool file_sieve_keeps(const Plan *scan, const EvalContext *context, ScannedFile file,
                                               bool *out, Error *error) {
    const FileSieve *sieve = scan->scan.sieve;
    *out = true;
    return sieve == NULL || sieve->keeps(sieve, scan, context, file, out, error);
}
