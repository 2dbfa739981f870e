#include "functions/kept.h"

#include "types/numeric.h"

static bool copy_bytes(KeptValue *kept, const char **bytes, size_t length, Arena *arena, Error *error) {
    if (length > kept->capacity) {
        size_t capacity = MAX(length, kept->capacity * 2);
        char *room = arena_bytes(arena, capacity, error);
        TRY(room);
        kept->room = room;
        kept->capacity = capacity;
    }
    if (length > 0) memmove(kept->room, *bytes, length);
    *bytes = kept->room;
    return true;
}

bool kept_replace(KeptValue *kept, Storage storage, Value value, Arena *arena, Error *error) {
    if (!value.is_null && storage == STORAGE_TEXT) {
        TRY(copy_bytes(kept, &value.text.data, value.text.length, arena, error));
    } else if (!value.is_null && storage == STORAGE_NUMERIC && value.numeric.kind == NUMERIC_BIG) {
        TRY(copy_bytes(kept, &value.numeric.limbs, numeric_limb_bytes(&value.numeric), arena, error));
    }
    kept->value = value;
    return true;
}

bool kept_append(KeptText *kept, Text text, Arena *arena, Error *error) {
    size_t length = kept->length + text.length;
    if (length > TEXT_MAX_LENGTH)
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "value is longer than the limit of 1 GB");
    if (kept->data == NULL || length > kept->capacity) {
        size_t capacity = MAX(MAX(length, 2 * kept->capacity), 32);
        char *data = arena_bytes(arena, capacity, error);
        TRY(data);
        if (kept->data != NULL) memcpy(data, kept->data, kept->length);
        kept->data = data;
        kept->capacity = capacity;
    }
    bytes_copy(kept->data + kept->length, text.data, text.length);
    kept->length = length;
    return true;
}
