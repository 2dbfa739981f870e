/* api/arrow_field.h: a field of an Arrow schema, the SQL type that it becomes, and the reading of its values.
 *
 * A list of scalars becomes an array. Any other nesting, of lists, structs or maps, becomes jsonb. */
#pragma once

#include "types/value.h"
#include "weir.h"

typedef enum ArrowEncoding {
    AS_NULLS,
    AS_BITS,
    AS_SIGNED,
    AS_UNSIGNED,
    AS_FIXED,
    AS_OFFSETS,
    AS_VIEWS,
    /* The rest have children. */
    AS_LIST,
    AS_LIST_VIEW,
    AS_FIXED_LIST,
    AS_MAP,
    AS_STRUCT,
} ArrowEncoding;

typedef struct ArrowType {
    const char *format; /* one that ends with a colon is a prefix */
    TypeId type;
    ArrowEncoding encoding;
    size_t width;  /* of a value, or of an offset; the length of a fixed list */
    int64_t nanos; /* in a unit of time */
} ArrowType;

typedef struct ArrowField {
    const char *name, *column; /* its own, and that of the column which it is part of */
    Type type;
    ArrowType values, index; /* the second has no format unless there is a dictionary */
    size_t child_count;
    struct ArrowField *children;
} ArrowField;

/* The field points into the schema. */
MUST_CHECK bool arrow_read_field(const struct ArrowSchema *schema, Arena *arena, ArrowField *out, Error *error);

typedef struct ArrowReading {
    Environment *environment;
    Arena *arena;
    Error *error;
} ArrowReading;

/* The value may point into the array and the arena. */
MUST_CHECK bool arrow_read_value(const ArrowReading *reading, const ArrowField *field, const struct ArrowArray *array,
                                 int64_t row, Value *out);
