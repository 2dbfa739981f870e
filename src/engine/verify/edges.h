/* engine/verify/edges.h: the values on which databases tend to disagree. */
#pragma once

#include "types/type.h"

/* The most digits that a numeric edge has before and after its point. */
enum { EDGE_WHOLE_DIGITS = 21, EDGE_SCALE = 6 };

/* Text forms, each ended by "|", with the ordinary ones first. NULL for a type that is not tested. */
const char *edges_of(TypeId type);

/* Values that a function gives a meaning to, in the same form; NULL if there are none. */
const char *edges_for_function(const char *name, size_t argument, TypeId type);
