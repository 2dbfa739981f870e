/* system/row.h: builds the rows of a system table, by column name.
 *
 * A value for a column that the scan does not read is dropped, and one that is never given is the column's constant or
 * else NULL. Values stay from one row to the next. Giving one cannot fail on the spot: row_emit reports it. */
#pragma once

#include "base/list.h"
#include "types/value.h"

typedef struct RowSlot {
    const char *fact; /* the name under which it is given */
    TypeId type;
} RowSlot;

typedef struct SystemRow {
    Environment *environment;
    RowSlot *slots; /* one for each column that the scan reads */
    Value *values;
    size_t count;
    List emitted; /* of arrays of Value */
    Arena arena;  /* for the emitted rows, and for scratch: reset when they have been read */
    Error *error;
    bool has_failed;
} SystemRow;

bool row_wants(const SystemRow *row, const char *fact);

/* What the value points to must last until the arena is reset. */
void row_put(SystemRow *row, const char *fact, Value value);

/* Copies it, or reads it as the column's type. NULL is NULL. */
void row_put_text(SystemRow *row, const char *fact, const char *text);

/* Frees the buffer. */
void row_put_buffer(SystemRow *row, const char *fact, Buffer *buffer);

/* A text column gets YES or NO, as information_schema has them. */
void row_put_bool(SystemRow *row, const char *fact, bool value);

/* For an array, an int2vector or an oidvector. */
void row_put_array(SystemRow *row, const char *fact, const Value *elements, size_t count);

/* For whatever is stored as an integer: also an OID, a "char" or a timestamp. */
static inline void row_put_int(SystemRow *row, const char *fact, int64_t value) {
    row_put(row, fact, value_int(value));
}

static inline void row_put_int_if(SystemRow *row, const char *fact, bool is_known, int64_t value) {
    row_put(row, fact, is_known ? value_int(value) : value_null());
}

MUST_CHECK bool row_emit(SystemRow *row);
