/* functions/json/path_run.h: evaluates a path on a jsonb document. */
#pragma once

#include "functions/function.h"
#include "types/json/path.h"

/* Appends the items that the path gives, in the arena. A fault in the
 * document is a class 22 error, and what was found before it stays. */
MUST_CHECK bool json_path_run(const Call *call, const JsonPath *path, Text document, Text variables, Arena *arena,
                              JsonMembers *out, Error *error);
