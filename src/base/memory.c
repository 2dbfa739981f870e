#include "base/memory.h"

#include <string.h>

static void *checked(void *memory, Error *error) {
    if (memory == NULL) error_out_of_memory(error);
    return memory;
}

void *memory_alloc(size_t count, size_t size, Error *error) {
    return checked(calloc(MAX(count, 1), MAX(size, 1)), error);
}

void *memory_resize(void *old, size_t count, size_t size, Error *error) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return checked(NULL, error);
    return checked(realloc(old, MAX(bytes, 1)), error);
}

char *memory_strdup(const char *string, Error *error) { return checked(strdup(string), error); }
