/* types/container/array_parse.h: reads an array's text form, as in [0:1]={"a b",NULL}. */
#pragma once

#include "types/value.h"

MUST_CHECK bool array_parse(Environment *environment, Type type, Text text, Arena *arena, Value *out, Error *error);
