/* source/trino/values.h: Trino's types, and its values as they come in JSON. */
#pragma once

#include "source/describe.h"

/* Sets a column's type and traits from its `remote_type`. */
MUST_CHECK bool trino_set_type(Description *description, TableColumn *column);

/* The value points into the arena, and not into the JSON. */
MUST_CHECK bool trino_read_value(Environment *environment, Type type, Text json, Arena *arena, Value *out,
                                 Error *error);
