/* base/memory.h: heap memory, for what outlives an arena or grows in place. Release it with free(). */
#pragma once

#include <stdlib.h>

#include "base/error.h"

/* Zeroed. A size of 0 still gives a pointer. */
MUST_CHECK void *memory_alloc(size_t count, size_t size, Error *error);

/* Like realloc: on failure `old` stays valid, and new bytes are not zeroed. */
MUST_CHECK void *memory_resize(void *old, size_t count, size_t size, Error *error);

MUST_CHECK char *memory_strdup(const char *string, Error *error);
