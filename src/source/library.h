/* source/library.h: a client library that is loaded when a source first needs it, and so costs nothing until then. */
#pragma once

#include "base/error.h"

typedef struct LibraryFunction {
    const char *name;
    size_t offset; /* of its pointer in the caller's struct */
} LibraryFunction;

typedef struct Library {
    const char *file;
    const char *title, *hint; /* for the error: "could not load TITLE" */
    const LibraryFunction *functions;
    size_t function_count;
} Library;

/* Fills the struct `out`. The library is never unloaded: it may leave thread and exit handlers behind. */
MUST_CHECK bool library_load(const Library *library, void *out, Error *error);
