#include "types/string/ops.h"

const TypeOps text_ops = {0};
const TypeOps varchar_ops = {0};
const TypeOps bpchar_ops = {0};
const TypeOps name_ops = {0};
const TypeOps char_ops = {0};
const TypeOps bytea_ops = {0};
const TypeOps uuid_ops = {0};
const TypeOps bit_ops = {0};
const TypeOps varbit_ops = {0};
