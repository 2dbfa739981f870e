/* system/names.h: from an object's name to its OID and back, under the search path. */
#pragma once

#include "system/inventory.h"

/* For a reg* type. The text is SQL's: "crm.orders", "numeric(10,2)". */
MUST_CHECK bool names_find(Environment *environment, TypeId type, Text name, uint32_t *oid, Error *error);
MUST_CHECK bool names_format(Environment *environment, TypeId type, uint32_t oid, Buffer *out, Error *error);

/* Whether the error is that of a name that names nothing. */
bool names_error_is_absence(const Error *error);

typedef enum Visibility {
    NAME_HIDDEN,
    NAME_VISIBLE,
    NAME_AMBIGUOUS, /* under the default search path, two sources have it */
} Visibility;

/* What a relation's name alone would find. Only with `seeks_rivals` is it ever ambiguous. */
MUST_CHECK bool names_visibility(Inventory *inventory, QualifiedName name, bool seeks_rivals, Visibility *out,
                                 Error *error);

/* With its schema only where the name alone would not find it. */
MUST_CHECK bool names_write_relation(Inventory *inventory, QualifiedName name, Buffer *out, Error *error);
void names_write_qualified(QualifiedName name, Buffer *out);
