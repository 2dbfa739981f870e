/* tests/fuzz/fuzz.h: what the libFuzzer targets share. A fault is a crash, a leak, or an internal error. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const Error *error) {
    if (holds) return;
    (void)fprintf(stderr, "%s: %s\n", error->sqlstate, error->message);
    abort();
}

/* Bad input may fail, but not as a bug of Weir's. */
static inline bool tolerate(bool succeeded, const Error *error) {
    require(succeeded || !error_is(error, SQLSTATE_INTERNAL_ERROR), error);
    return succeeded;
}

static inline void write_file(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wbe");
    if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0) abort();
}
