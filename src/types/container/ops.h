/* types/container/ops.h: the operations of arrays and records, for the type table. */
#pragma once

#include "types/value.h"

extern const TypeOps array_ops;
extern const TypeOps record_ops;
extern const TypeOps int2vector_ops;
extern const TypeOps oidvector_ops;
