/* types/datetime/ops.h: the operations of the date and time types, for the type table. */
#pragma once

#include "types/value.h"

extern const TypeOps date_ops;
extern const TypeOps time_ops;
extern const TypeOps timetz_ops;
extern const TypeOps timestamp_ops; /* also timestamptz */
extern const TypeOps interval_ops;
