/* system/routines.h: the registry's functions as objects with OIDs. */
#pragma once

#include "system/definition.h"

/* Clients tell types apart by the names of the functions that read and write them, so pg_proc lists those too. */
typedef enum TypeRoutine { TYPE_INPUT, TYPE_OUTPUT, TYPE_RECEIVE, TYPE_SEND, TYPE_ROUTINE_COUNT } TypeRoutine;

typedef struct Routine {
    uint32_t oid, schema_oid;
    const char *name; /* without its schema */
    const Function *function;
} Routine;

/* Appends each Routine: operators and casts too, but not what only Weir itself calls. */
MUST_CHECK bool routines_list(const Environment *environment, Arena *arena, List *out, Error *error);

/* Sets NULL if there is none. */
MUST_CHECK bool routines_find(const Environment *environment, uint32_t oid, Arena *arena, const Routine **out,
                              Error *error);

uint32_t routine_of_type(TypeId type, TypeRoutine which);

/* Whether it is called by name, and so belongs in pg_proc. */
bool routine_is_named(const Routine *routine);

/* The type of a parameter, which for a repeated one is its array. */
TypeId routine_parameter_type(const Function *function, size_t position);

/* The name of a parameter and its default, either of which may be empty. `data` is NULL where there is no default. */
void routine_parameter_name(const Function *function, size_t position, Text *name, Text *default_text);
