/* functions/json/path_run.h: evaluates a path on a jsonb document. */
#pragma once

#include "functions/function.h"
#include "types/json/path.h"

/* Gives the path's items in `out`, which starts empty. A fault in the document is a class 22 error, and what was found
 * before it stays. If the caller `only_asks` whether there is an item, a lax path stops at the first. */
MUST_CHECK bool json_path_run(const Call *call, const JsonPath *path, Text document, Text variables, bool only_asks,
                              Arena *arena, JsonMembers *out, Error *error);
