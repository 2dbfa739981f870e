/* eval/cell.h: compares and hashes values where they lie, without a call for the common types.
 * A cell is the 8 or 16 bytes of a value that is not NULL: in a vector, in a stored row, or at the start of a Value. */
#pragma once

#include "base/hash.h"
#include "functions/function.h"
#include "types/batch.h"
#include "types/float.h"
#include "types/numeric.h"

typedef enum CellKind { CELL_INT, CELL_FLOAT, CELL_NUMERIC, CELL_BYTES, CELL_OTHER } CellKind;

typedef struct CellType {
    TypeId id;
    uint8_t kind, storage, width;
} CellType;

static inline CellType cell_type(TypeId id) {
    const TypeInfo *info = type_info(id);
    CellKind kind = CELL_OTHER;
    if (info->storage == STORAGE_INT) kind = CELL_INT;
    if (info->storage == STORAGE_FLOAT) kind = CELL_FLOAT;
    if (info->storage == STORAGE_NUMERIC) kind = CELL_NUMERIC;
    if (info->storage == STORAGE_TEXT && info->ops->compare == value_compare_bytes) kind = CELL_BYTES;
    return (CellType){id, (uint8_t)kind, (uint8_t)info->storage, (uint8_t)storage_width(info->storage)};
}

static inline void *vector_cell(const Vector *vector, size_t row) {
    return (char *)vector->data + row * storage_width(vector->storage);
}

static inline void cell_copy(size_t width, void *to, const void *from) {
    if (width == 8) {
        memcpy(to, from, 8);
    } else {
        memcpy(to, from, 16);
    }
}

static inline Value cell_value(CellType type, const void *cell) {
    Value value = {0};
    cell_copy(type.width, &value, cell);
    return value;
}

static inline int cell_compare(CellType type, const void *a, const void *b) {
    switch ((CellKind)type.kind) {
    case CELL_INT: return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
    case CELL_FLOAT: return float_compare(*(const double *)a, *(const double *)b);
    case CELL_NUMERIC: return numeric_compare(a, b);
    case CELL_BYTES: return text_compare(*(const Text *)a, *(const Text *)b);
    case CELL_OTHER: break;
    }
    Value left = cell_value(type, a), right = cell_value(type, b);
    return value_compare(type.id, &left, &right);
}

enum { SHORT_TEXT = 16 };

/* A text of at most SHORT_TEXT bytes, read by overlapping loads. With its length, they determine it. */
typedef struct TextWords {
    uint64_t first, last;
} TextWords;

ALWAYS_INLINE TextWords text_words(Text text) {
    TextWords words = {0};
    if (text.length >= 8) {
        memcpy(&words.first, text.data, 8);
        memcpy(&words.last, text.data + text.length - 8, 8);
    } else if (text.length >= 4) {
        uint32_t first, last;
        memcpy(&first, text.data, 4);
        memcpy(&last, text.data + text.length - 4, 4);
        words = (TextWords){first, last};
    } else if (text.length > 0) {
        const unsigned char *bytes = (const unsigned char *)text.data;
        words = (TextWords){(uint64_t)bytes[0] << 8 | bytes[text.length / 2], bytes[text.length - 1]};
    }
    return words;
}

ALWAYS_INLINE bool cell_text_equal(Text a, Text b) {
    if (a.length != b.length || a.length > SHORT_TEXT) return text_equal(a, b);
    TextWords left = text_words(a), right = text_words(b);
    return ((left.first ^ right.first) | (left.last ^ right.last)) == 0;
}

ALWAYS_INLINE uint64_t cell_text_hash(Text text) {
    if (text.length > SHORT_TEXT) return hash_text(text);
    TextWords words = text_words(text);
    return hash_int((hash_int(words.first) + text.length) ^ words.last);
}

ALWAYS_INLINE bool cell_equal(CellType type, const void *a, const void *b) {
    if (type.kind == CELL_INT) return *(const int64_t *)a == *(const int64_t *)b;
    if (type.kind == CELL_BYTES) return cell_text_equal(*(const Text *)a, *(const Text *)b);
    return cell_compare(type, a, b) == 0;
}

ALWAYS_INLINE uint64_t cell_hash(CellType type, const void *cell) {
    switch ((CellKind)type.kind) {
    case CELL_INT: return hash_int(*(const uint64_t *)cell);
    case CELL_FLOAT: return float_hash(*(const double *)cell);
    case CELL_NUMERIC: return numeric_hash(cell);
    case CELL_BYTES: return cell_text_hash(*(const Text *)cell);
    case CELL_OTHER: break;
    }
    Value value = cell_value(type, cell);
    return value_hash(type.id, &value);
}
