/* types/value.h: one value of any type, with its text form, binary form, order and hash.
 * A Value does not know its type and owns no memory. */
#pragma once

#include "types/environment.h"
#include "types/type.h"

typedef enum NumericKind {
    NUMERIC_SMALL, /* coefficient / 10^scale. Every value whose coefficient fits in 64 bits has this kind */
    NUMERIC_BIG,   /* the same with GMP limbs */
    NUMERIC_NAN,
    NUMERIC_INFINITY,
    NUMERIC_MINUS_INFINITY,
} NumericKind;

/* Operations are in types/numeric.h. */
typedef struct Numeric {
    union {
        int64_t coefficient;
        const char *limbs; /* 8 bytes each, least significant first; not aligned, so that any bytes can hold them */
    };
    int32_t limb_count; /* negative for a negative value; 0 unless NUMERIC_BIG */
    int16_t scale;      /* digits shown after the point, never negative */
    uint8_t kind;
} Numeric;

typedef struct Interval {
    int64_t micros;
    int32_t days, months;
} Interval;

typedef struct Value {
    union {
        int64_t integer;
        double real;
        Numeric numeric;
        Interval interval;
        Text text;
    };
    bool is_null;
} Value;

static inline Value value_null(void) { return (Value){.is_null = true}; }
static inline Value value_int(int64_t integer) { return (Value){.integer = integer}; }
static inline Value value_float(double real) { return (Value){.real = real}; }
static inline Value value_text(Text text) { return (Value){.text = text}; }

/* What each type provides. No operation sees a NULL. Callers go through the value_* functions below. */
typedef struct TypeOps {
    bool (*parse)(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error);
    bool (*format)(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
    bool (*receive)(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error);
    bool (*send)(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
    /* Optional. Rounds, pads or cuts to type.modifier, which is not -1. Only an explicit cast may cut text. */
    bool (*modify)(Type type, bool is_explicit, Arena *arena, Value *value, Error *error);
    /* Both NULL for a type without equality. Values that compare equal hash alike: 1.0 and 1.00, 0 and -0. */
    int (*compare)(const Value *a, const Value *b);
    uint64_t (*hash)(const Value *value);
} TypeOps;

/* PostgreSQL's text and binary forms. Reading applies the type's modifier as an assignment would. The result may
 * point into the input. `text` must be valid UTF-8; value_receive checks `bytes`. */
MUST_CHECK bool value_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error);
MUST_CHECK bool value_receive(Environment *environment, Type type, Text bytes, Arena *arena, Value *out, Error *error);
MUST_CHECK bool value_format(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);
MUST_CHECK bool value_send(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);

/* Does nothing to a NULL, or for a modifier of -1. */
MUST_CHECK bool value_modify(Type type, bool is_explicit, Arena *arena, Value *value, Error *error);

/* NULL equals NULL and is greater than all else. */
int value_compare(TypeId type, const Value *a, const Value *b);
uint64_t value_hash(TypeId type, const Value *value);

/* Whether nothing could tell the two apart: 1.0 and 1.00 are equal but not identical. Works for every type. */
bool value_identical(TypeId type, const Value *a, const Value *b);

/* Copies whatever the value points to into the arena. */
MUST_CHECK bool value_keep(TypeId type, Arena *arena, Value *value, Error *error);

/* For operations whose type is STORAGE_INT, or whose order is that of their bytes. */
int value_compare_ints(const Value *a, const Value *b);
uint64_t value_hash_int(const Value *value);
int value_compare_bytes(const Value *a, const Value *b);
uint64_t value_hash_bytes(const Value *value);

typedef struct SortDirection {
    bool descending, nulls_first;
} SortDirection;

/* The failures of a `parse` (22P02) and of a `receive` (22P03). */
static inline bool value_invalid_text(TypeId type, Text text, Error *error) {
    return error_set(error, SQLSTATE_INVALID_TEXT, "invalid input syntax for type %s: \"%.*s\"", type_name(type),
                     TEXT_ARGS(text));
}
static inline bool value_invalid_binary(TypeId type, Error *error) {
    return error_set(error, SQLSTATE_INVALID_BINARY, "incorrect binary data format for type %s", type_name(type));
}
