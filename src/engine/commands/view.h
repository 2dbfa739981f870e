/* engine/commands/view.h: what other commands need to know of a view. */
#pragma once

#include "engine/connection.h"

/* Its columns as they are now, as a List of Output that lasts as long as the arena. */
MUST_CHECK bool view_outputs(Connection *connection, const View *view, Arena *arena, List *out, Error *error);
