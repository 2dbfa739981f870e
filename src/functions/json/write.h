/* functions/json/write.h: a value of any type as JSON text, the way to_json spells it. */
#pragma once

#include "types/value.h"

/* `is_pretty` puts the members of the outermost array or record on lines of their own. */
MUST_CHECK bool json_write_value(Environment *environment, TypeId type, const Value *value, bool is_pretty, Buffer *out,
                                 Error *error);

/* Always a string. Only a scalar that is not NULL can be a key. */
MUST_CHECK bool json_write_key(Environment *environment, TypeId type, const Value *value, Buffer *out, Error *error);

/* Whether to_json makes an array or an object of it. */
bool json_type_is_container(TypeId type);
