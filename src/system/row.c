/* system/row.c: builds the rows of a system table, by column name. */
#include "system/row.h"

#include "types/container/array.h"

/* NULL if the scan does not read it. Columns that share a fact are stored alike. */
static const RowSlot *find_slot(const SystemRow *row, const char *fact) {
    for (size_t i = 0; i < row->count; i++) {
        if (string_equal(row->slots[i].fact, fact)) return &row->slots[i];
    }
    return NULL;
}

bool row_wants(const SystemRow *row, const char *fact) { return find_slot(row, fact) != NULL; }

void row_put(SystemRow *row, const char *fact, Value value) {
    for (size_t i = 0; i < row->count; i++) {
        if (string_equal(row->slots[i].fact, fact)) row->values[i] = value;
    }
}

static void put_parsed(SystemRow *row, const char *fact, Text text) {
    const RowSlot *slot = find_slot(row, fact);
    if (slot == NULL || row->has_failed) return;
    Value value = {0};
    row->has_failed = !arena_copy_text(&row->arena, text, &value.text, row->error);
    /* Parsing would cut a name at 63 bytes, which a source's names may exceed. */
    if (!row->has_failed && !type_is_string(slot->type))
        row->has_failed =
            !value_parse(row->environment, type_of(slot->type), value.text, &row->arena, &value, row->error);
    row_put(row, fact, value);
}

void row_put_text(SystemRow *row, const char *fact, const char *text) {
    if (text == NULL) {
        row_put(row, fact, value_null());
    } else {
        put_parsed(row, fact, text_of(text));
    }
}

void row_put_buffer(SystemRow *row, const char *fact, Buffer *buffer) {
    if (!buffer_check(buffer, row->error)) row->has_failed = true;
    put_parsed(row, fact, buffer_text(buffer));
    buffer_free(buffer);
}

void row_put_bool(SystemRow *row, const char *fact, bool value) {
    const RowSlot *slot = find_slot(row, fact);
    if (slot == NULL) return;
    row_put(row, fact, slot->type == TYPE_BOOL ? value_int(value) : value_text(text_of(value ? "YES" : "NO")));
}

void row_put_array(SystemRow *row, const char *fact, const Value *elements, size_t count) {
    const RowSlot *slot = find_slot(row, fact);
    if (slot == NULL || row->has_failed) return;
    bool is_vector = !type_is_array(slot->type);
    TypeId element = type_stored_element(slot->type);
    ArrayBounds from_zero = {count > 0, {(int32_t)count}, {0}};
    Value array = {0};
    row->has_failed =
        !array_make(element, is_vector ? &from_zero : NULL, elements, count, &row->arena, &array, row->error);
    row_put(row, fact, array);
}

bool row_emit(SystemRow *row) {
    TRY(!row->has_failed);
    const Value *copy = arena_copy(&row->arena, row->values, row->count * sizeof *copy, row->error);
    return list_push_made(&row->arena, &row->emitted, copy, row->error);
}
