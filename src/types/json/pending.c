#include "types/json/ops.h"

const TypeOps json_ops = {0};
const TypeOps jsonb_ops = {0};
const TypeOps jsonpath_ops = {0};
