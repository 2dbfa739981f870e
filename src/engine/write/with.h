/* engine/write/with.h: writes in a statement's WITH.
 *
 * Each runs to its end before the next, and the rest of the statement reads what it returned from a feed. In PostgreSQL
 * no part sees another's changes, so a statement in which that could be told is refused. */
#pragma once

#include "engine/portal.h"

/* Before and after the statement itself is bound. `with` may be NULL. */
MUST_CHECK bool with_writes_bind(Binding *binding, const AstWith *with, Error *error);
MUST_CHECK bool with_writes_check(const Binding *binding, Error *error);

/* Before the statement itself runs. */
MUST_CHECK bool with_writes_run(Portal *portal, Error *error);
