/* source/postgres/shadows.h: the built-in functions and operators whose names a database's own objects can take. */
#pragma once

#include "source/describe.h"
#include "source/libpq/link.h"

/* Gives the table a trait `shadowed=NAME` for each. */
MUST_CHECK bool postgres_add_shadows(Link *link, Description *description);
