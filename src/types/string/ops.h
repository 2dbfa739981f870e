/* types/string/ops.h: the operations of the character, binary and bit string types, for the type table. */
#pragma once

#include "types/value.h"

enum { UUID_LENGTH = 16 };

extern const TypeOps text_ops;
extern const TypeOps varchar_ops;
extern const TypeOps bpchar_ops;
extern const TypeOps name_ops;
extern const TypeOps char_ops;
extern const TypeOps bytea_ops;
extern const TypeOps uuid_ops;
extern const TypeOps bit_ops;
extern const TypeOps varbit_ops;
