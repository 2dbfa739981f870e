#include "types/container/ops.h"

const TypeOps array_ops = {0};
const TypeOps record_ops = {0};
const TypeOps int2vector_ops = {0};
const TypeOps oidvector_ops = {0};
