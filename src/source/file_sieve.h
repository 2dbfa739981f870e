/* source/file_sieve.h: lets a higher floor rule out the files of a scan, as the scan comes to them. */
#pragma once

#include "eval/eval.h"
#include "plan/plan.h"

typedef struct FileSieve FileSieve;

struct FileSieve {
    /* Sets false only for a file in which no row can meet the scan's condition. */
    bool (*keeps)(const FileSieve *sieve, const Plan *scan, const EvalContext *context, const char *path, bool *out,
                  Error *error);
};

/* A scan asks this before it opens a file, by its absolute path, and never opens one that is not kept. */
MUST_CHECK static inline bool file_sieve_keeps(const Plan *scan, const EvalContext *context, const char *path,
                                               bool *out, Error *error) {
    const FileSieve *sieve = scan->scan.sieve;
    *out = true;
    return sieve == NULL || sieve->keeps(sieve, scan, context, path, out, error);
}
