/* api/registration.h: an application's rows on their way to becoming a relation.
 * They are put aside as COPY data and hashed, and then sent unless the gateway has them. */
#pragma once

#include "api/handles.h"
#include "engine/relations/hash.h"
#include "source/memory/spool.h"

typedef struct Registration {
    const char *name, *columns, *format;
    Buffer data; /* the caller appends rows to it */
    RelationHasher *hasher;
    Spool *chunks;
    uint64_t size;
} Registration;

/* Copies the strings. It is freed with the arena. */
MUST_CHECK Registration *registration_start(const char *name, const char *columns, const char *format, Arena *arena,
                                            Error *error);

/* After each row. */
MUST_CHECK bool registration_end_row(Registration *registration, Error *error);

/* Returns WEIR_OK, or WEIR_ERROR with the failure reported. `arena` is the one that it was started with. */
int registration_finish(weir_conn *conn, Registration *registration, Arena *arena);
