/* A dialect file. */
#include "dialect/dialect.h"
#include "fuzz/fuzz.h"

/* It would read some file of this machine's. */
static bool extends_a_path(const char *text, size_t size) {
    const char *line = memmem(text, size, "extends", strlen("extends"));
    return line != NULL && memchr(line, '/', size - (size_t)(line - text)) != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error error;
    if (extends_a_path((const char *)data, size)) return 0;
    write_file("input.dialect", data, size);
    tolerate(dialect_load("./input.dialect", &arena, &error) != NULL, &error);
    arena_free(&arena);
    return 0;
}
