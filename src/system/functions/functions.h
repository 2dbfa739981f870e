/* system/functions/functions.h: the SQL functions that read the catalogs. Given an OID that names nothing, most give
 * NULL. */
#pragma once

#include "system/inventory.h"

extern const Function definition_functions[], object_functions[], privilege_functions[], server_functions[];

static inline uint32_t argument_oid(Value value) { return (uint32_t)value.integer; }

/* NULL is NULL. */
MUST_CHECK static inline bool give_string(const Call *call, const char *string, Value *result, Error *error) {
    result->is_null = string == NULL;
    return string == NULL || arena_copy_text(call->arena, text_of(string), &result->text, error);
}

/* For a function about a sort of object that Weir never has. */
bool give_null(const Call *call, const Value *args, Value *result, Error *error);
