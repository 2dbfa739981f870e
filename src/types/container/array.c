/* types/container/array.c: the layout of an array's bytes.
 *
 *     header | a length and a lower bound for each dimension | a NULL flag for each element, if any is NULL |
 *     where each cell ends, if their sizes vary | cells */
#include "types/container/array.h"

#include "types/container/cell.h"

typedef struct ArrayHeader {
    uint8_t depth, dimensions, has_nulls, storage;
    uint32_t element;
} ArrayHeader;

enum { DIMENSION_SIZE = 8, END_SIZE = 4 };

Array array_open(Text bytes) {
    ArrayHeader header;
    memcpy(&header, bytes.data, sizeof header);
    Array array = {.element = (TypeId)header.element,
                   .bounds.dimensions = header.dimensions,
                   .count = header.dimensions > 0,
                   .bytes = bytes,
                   .has_nulls = header.has_nulls,
                   .storage = (Storage)header.storage};
    const char *at = bytes.data + sizeof header;
    for (int i = 0; i < header.dimensions; i++, at += DIMENSION_SIZE) {
        array.bounds.lengths[i] = (int32_t)cell_load_u32(at);
        array.bounds.lower[i] = (int32_t)cell_load_u32(at + 4);
        array.count *= (size_t)array.bounds.lengths[i];
    }
    array.nulls = at;
    array.ends = at + (array.has_nulls ? array.count : 0);
    array.cells = array.ends + (cell_has_fixed_size(array.storage) ? 0 : END_SIZE * array.count);
    return array;
}

Value array_get(const Array *array, size_t index) {
    if (array->has_nulls && array->nulls[index]) return value_null();
    size_t width = storage_width(array->storage), start = index * width;
    if (!cell_has_fixed_size(array->storage)) {
        start = index == 0 ? 0 : cell_load_u32(array->ends + END_SIZE * (index - 1));
        width = cell_load_u32(array->ends + END_SIZE * index) - start;
    }
    return cell_read(array->storage, (Text){array->cells + start, width});
}

Value *array_elements(const Array *array, Arena *arena, Error *error) {
    Value *elements = arena_array(arena, array->count + 1, sizeof *elements, error);
    TRY(elements);
    for (size_t i = 0; i < array->count; i++) elements[i] = array_get(array, i);
    return elements;
}

static bool too_large(size_t limit, Error *error) {
    return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "array size exceeds the maximum allowed (%zu)", limit);
}

bool array_check_dimensions(int64_t dimensions, Error *error) {
    if (dimensions <= ARRAY_MAX_DIMENSIONS) return true;
    return error_set(error, SQLSTATE_LIMIT_EXCEEDED,
                     "number of array dimensions (%lld) exceeds the maximum allowed (%d)", (long long)dimensions,
                     ARRAY_MAX_DIMENSIONS);
}

bool array_bounds_count(const ArrayBounds *bounds, size_t *count, Error *error) {
    *count = bounds->dimensions > 0;
    for (int i = 0; i < bounds->dimensions; i++) {
        *count *= (uint32_t)bounds->lengths[i];
        if (bounds->lengths[i] < 0 || *count > INT32_MAX) return too_large(ARRAY_MAX_ELEMENTS, error);
    }
    if (*count > ARRAY_MAX_ELEMENTS) return too_large(ARRAY_MAX_ELEMENTS, error);
    for (int i = 0; i < bounds->dimensions; i++) {
        if ((int64_t)bounds->lower[i] + bounds->lengths[i] > INT32_MAX) {
            return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "array lower bound is too large: %d", bounds->lower[i]);
        }
    }
    return true;
}

bool array_bounds_equal(const ArrayBounds *a, const ArrayBounds *b) {
    size_t size = (size_t)a->dimensions * sizeof(int32_t);
    return a->dimensions == b->dimensions && memcmp(a->lengths, b->lengths, size) == 0 &&
           memcmp(a->lower, b->lower, size) == 0;
}

bool array_bounds_stack(const ArrayBounds *inner, size_t count, ArrayBounds *out, Error *error) {
    TRY(array_check_dimensions(inner->dimensions + 1, error));
    *out = (ArrayBounds){inner->dimensions + 1, {(int32_t)count}, {1}};
    for (int i = 0; i < inner->dimensions; i++) {
        out->lengths[i + 1] = inner->lengths[i];
        out->lower[i + 1] = inner->lower[i];
    }
    return true;
}

void array_bounds_format(const ArrayBounds *bounds, Buffer *out) {
    for (int i = 0; i < bounds->dimensions; i++)
        buffer_printf(out, "[%d:%d]", bounds->lower[i], array_upper_bound(bounds, i));
}

static void write_elements(const ArrayHeader *header, const Value *elements, size_t count, char *at) {
    Storage storage = (Storage)header->storage;
    if (header->has_nulls) {
        for (size_t i = 0; i < count; i++) *at++ = (char)elements[i].is_null;
    }
    bool is_fixed = cell_has_fixed_size(storage);
    char *cells = is_fixed ? at : at + END_SIZE * count;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        if (!elements[i].is_null) {
            cell_write(storage, &elements[i], cells + end);
            end += cell_size(storage, &elements[i]);
        } else if (is_fixed) {
            memset(cells + end, 0, storage_width(storage));
            end += storage_width(storage);
        }
        if (!is_fixed) cell_store_u32(at + END_SIZE * i, end);
    }
}

bool array_make(TypeId element, const ArrayBounds *bounds, const Value *elements, size_t count, Arena *arena,
                Value *out, Error *error) {
    if (count > ARRAY_MAX_ELEMENTS) return too_large(ARRAY_MAX_ELEMENTS, error);
    ArrayBounds plain = {1, {(int32_t)count}, {1}};
    size_t bounded_count;
    if (bounds == NULL) bounds = &plain;
    TRY(array_bounds_count(bounds, &bounded_count, error));

    Storage storage = type_storage(element);
    bool is_fixed = cell_has_fixed_size(storage);
    ArrayHeader header = {
        .dimensions = count == 0 ? 0 : (uint8_t)bounds->dimensions, .storage = (uint8_t)storage, .element = element};
    size_t size = sizeof header + (size_t)DIMENSION_SIZE * header.dimensions +
                  count * (is_fixed ? storage_width(storage) : END_SIZE);
    for (size_t i = 0; i < count; i++) {
        header.has_nulls |= elements[i].is_null;
        if (is_fixed || elements[i].is_null) continue;
        size += cell_size(storage, &elements[i]);
        TRY(cell_deepen(element, &elements[i], &header.depth, error));
    }
    if (header.has_nulls) size += count;
    if (size > TEXT_MAX_LENGTH) return too_large(TEXT_MAX_LENGTH, error);

    char *bytes = arena_bytes(arena, size, error);
    TRY(bytes);
    memcpy(bytes, &header, sizeof header);
    char *at = bytes + sizeof header;
    for (int i = 0; i < header.dimensions; i++, at += DIMENSION_SIZE) {
        memcpy(at, &bounds->lengths[i], 4);
        memcpy(at + 4, &bounds->lower[i], 4);
    }
    write_elements(&header, elements, count, at);
    *out = value_text((Text){bytes, size});
    return true;
}

bool array_builder_add(ArrayBuilder *builder, Value value, Arena *arena, Error *error) {
    if (builder->count == builder->capacity) {
        if (builder->count >= ARRAY_MAX_ELEMENTS) return too_large(ARRAY_MAX_ELEMENTS, error);
        size_t capacity = MAX(4, 2 * builder->capacity);
        Value *elements = arena_array(arena, capacity, sizeof *elements, error);
        TRY(elements);
        bytes_copy(elements, builder->elements, builder->count * sizeof *elements);
        builder->elements = elements;
        builder->capacity = capacity;
    }
    builder->elements[builder->count++] = value;
    return true;
}
