/* types/container/cell.h: what arrays and records share: one value packed into unaligned bytes, and its forms.
 * Identical values pack into the same bytes. */
#pragma once

#include "types/value.h"

static inline uint32_t cell_load_u32(const char *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline void cell_store_u32(char *bytes, size_t number) {
    uint32_t narrow = (uint32_t)number;
    memcpy(bytes, &narrow, sizeof narrow);
}

static inline bool cell_has_fixed_size(Storage storage) {
    return storage != STORAGE_TEXT && storage != STORAGE_NUMERIC;
}

/* These three are not for NULLs. */
size_t cell_size(Storage storage, const Value *value);
void cell_write(Storage storage, const Value *value, char *out);
Value cell_read(Storage storage, Text bytes);

/* A container's first byte says how deeply containers nest in it. As that is limited, comparing and hashing, which
 * cannot fail, may recurse. Raises `*depth` so that it can hold this value. */
MUST_CHECK bool cell_deepen(TypeId type, const Value *value, uint8_t *depth, Error *error);

typedef enum CellQuoting { CELL_IN_ARRAY, CELL_IN_RECORD } CellQuoting;

/* The text form, in double quotes if it needs them. */
MUST_CHECK bool cell_format(Environment *environment, TypeId type, const Value *value, CellQuoting quoting, Buffer *out,
                            Error *error);

/* The binary form after its length, which is -1 for a NULL. Reading takes from the front of `bytes`. */
MUST_CHECK bool cell_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
MUST_CHECK bool cell_receive(Environment *environment, Type type, Text *bytes, Arena *arena, Value *out, Error *error);
MUST_CHECK bool cell_receive_int32(Text *bytes, int32_t *out, Error *error);
MUST_CHECK bool cell_receive_type(Text *bytes, TypeId expected, Error *error);
MUST_CHECK bool cell_receive_end(Text bytes, Error *error);
