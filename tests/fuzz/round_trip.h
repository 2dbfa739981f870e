/* tests/fuzz/round_trip.h: a value that was read must print in a form that reads back to the same.
 *
 * The input's first byte picks a type, and whether it is an array and whether it is in binary form. */
#pragma once

#include "base/utf8.h"
#include "fuzz/fuzz.h"
#include "types/value.h"

enum { PICKS_ARRAY = 0x40, PICKS_BINARY = 0x80 };

/* In PostgreSQL too, the zone PST131 prints as -131, which reads back as -01:31. */
static inline bool has_offset_of_100_hours(TypeId type, Text text) {
    if (type != TYPE_TIMETZ && type != ARRAY_OF(TYPE_TIMETZ)) return false;
    for (size_t i = 0; i + 3 < text.length; i++) {
        if ((text.data[i] == '+' || text.data[i] == '-') && ascii_is_digit(text.data[i + 3])) return true;
    }
    return false;
}

static inline void check_text_form(Environment *environment, TypeId type, const Value *value, Arena *arena) {
    Buffer first = {0}, second = {0};
    Value again;
    Error error;
    if (tolerate(value_format(environment, type, value, &first, &error), &error) && first.failure == NULL &&
        !has_offset_of_100_hours(type, buffer_text(&first)) &&
        tolerate(value_parse(environment, type_of(type), buffer_text(&first), arena, &again, &error), &error) &&
        value_format(environment, type, &again, &second, &error) && second.failure == NULL) {
        error_write(&error, 0, SQLSTATE_INTERNAL_ERROR, "%s \"%.*s\" reads back as \"%.*s\"", type_name(type),
                    TEXT_ARGS(buffer_text(&first)), TEXT_ARGS(buffer_text(&second)));
        require(text_equal(buffer_text(&first), buffer_text(&second)), &error);
    }
    buffer_free(&first);
    buffer_free(&second);
}

static inline int round_trip(const TypeId *types, size_t type_count, const uint8_t *data, size_t size) {
    static Environment environment;
    if (size == 0) return 0;
    TypeId type = types[data[0] % PICKS_ARRAY % type_count];
    if (data[0] & PICKS_ARRAY) type = ARRAY_OF(type);
    Text input = {(const char *)data + 1, size - 1};
    Arena arena = {0};
    Value value;
    Error error;
    bool is_read = data[0] & PICKS_BINARY ? value_receive(&environment, type_of(type), input, &arena, &value, &error)
                                          : utf8_validate(input, &error) &&
                                                value_parse(&environment, type_of(type), input, &arena, &value, &error);
    if (tolerate(is_read, &error)) check_text_form(&environment, type, &value, &arena);
    arena_free(&arena);
    return 0;
}
