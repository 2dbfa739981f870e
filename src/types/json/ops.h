/* types/json/ops.h: the operations of the JSON types, for the type table. */
#pragma once

#include "types/value.h"

extern const TypeOps json_ops;
extern const TypeOps jsonb_ops;
extern const TypeOps jsonpath_ops;
