/* types/batch.c: makes vectors. */
#include "types/batch.h"

#define ROWS_4(first) (first), (first) + 1, (first) + 2, (first) + 3
#define ROWS_16(first) ROWS_4(first), ROWS_4((first) + 4), ROWS_4((first) + 8), ROWS_4((first) + 12)
#define ROWS_64(first) ROWS_16(first), ROWS_16((first) + 16), ROWS_16((first) + 32), ROWS_16((first) + 48)
#define ROWS_256(first) ROWS_64(first), ROWS_64((first) + 64), ROWS_64((first) + 128), ROWS_64((first) + 192)
#define ROWS_1024(first) ROWS_256(first), ROWS_256((first) + 256), ROWS_256((first) + 512), ROWS_256((first) + 768)

_Static_assert(BATCH_CAPACITY == 2048, "batch_all_rows lists every position");
const RowIndex batch_all_rows[BATCH_CAPACITY] = {ROWS_1024(0), ROWS_1024(1024)};

bool vector_init(Vector *vector, TypeId type, size_t capacity, Arena *arena, Error *error) {
    Storage storage = type_storage(type);
    size_t width = storage_width(storage);
    char *data = arena_array(arena, capacity, width + sizeof(bool), error);
    TRY(data);
    *vector =
        (Vector){.data = data, .nulls = (bool *)(data + capacity * width), .type = type, .storage = (uint8_t)storage};
    return true;
}
