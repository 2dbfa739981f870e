/* functions/string/regex/similar.h: turns a SIMILAR TO pattern into a regular expression. */
#pragma once

#include "base/arena.h"

/* The part between two escaped double quotes becomes the only group. */
MUST_CHECK bool similar_translate(Text pattern, Text escape, Arena *arena, Text *out, Error *error);
