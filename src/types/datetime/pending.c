#include "types/datetime/ops.h"

const TypeOps date_ops = {0};
const TypeOps time_ops = {0};
const TypeOps timetz_ops = {0};
const TypeOps timestamp_ops = {0};
const TypeOps timestamptz_ops = {0};
const TypeOps interval_ops = {0};
