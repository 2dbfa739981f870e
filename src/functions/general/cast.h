/* functions/general/cast.h: the casts that no table lists. Each takes its target from the call's result type. */
#pragma once

#include "functions/function.h"

/* NULL unless one of the two is a string type, or `from` is unknown. */
const Function *cast_through_text(TypeId from, TypeId to);

const Function *cast_between_arrays(const Function *element_cast);
