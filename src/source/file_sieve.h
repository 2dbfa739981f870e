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

/* One run of a scan. It starts without a state. */
typedef struct Sifting {
    const Plan *scan;
    const EvalContext *context;
    Arena *arena; /* lasts as long as the run */
    void *state;  /* the sieve's own */
} Sifting;

typedef struct FileSieve {
    /* Sets false only for a file in which no row can meet the scan's condition. */
    bool (*keeps)(Sifting *sifting, ScannedFile file, bool *out, Error *error);
} FileSieve;

/* A scan asks this before it opens a file, and never opens one that is not kept. */
MUST_CHECK static inline bool file_sieve_keeps(Sifting *sifting, ScannedFile file, bool *out, Error *error) {
    const FileSieve *sieve = sifting->scan->scan.sieve;
    *out = true;
    return sieve == NULL || sieve->keeps(sifting, file, out, error);
}
