/* engine/commands/view.h: what other commands need to know of a view. */
#pragma once

#include "engine/portal.h"

/* Its columns as they are now, as a List of Output that lasts as long as the portal. */
MUST_CHECK bool view_outputs(Portal *portal, const View *view, List *out, Error *error);
