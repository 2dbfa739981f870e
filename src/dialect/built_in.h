/* dialect/built_in.h: names a source's built-in function, operator or type. */
#pragma once

#include "dialect/writer.h"

/* The name is qualified if the source has the trait `shadowed=NAME`, and the dialect a clause for that. */
void compose_built_in(Composer *composer, const char *name);
