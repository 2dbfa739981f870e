/* engine/plan_cache.h: the plans of the queries and writes that one connection repeats. It never holds a result.
 *
 * As it serves one connection, it serves one user. A plan is reused only while binding_is_current, which covers the
 * settings, the catalog and the tables' metadata; portals check permissions on every run. */
#pragma once

#include "engine/statement.h"

/* As statement_prepare, for a statement that will get no name. */
MUST_CHECK Statement *plan_cache_prepare(Connection *connection, Text sql, ParameterTypes declared, Error *error);

/* As statement_prepare_plain. */
MUST_CHECK Statement *plan_cache_prepare_plain(Connection *connection, Text sql, Error *error);

void plan_cache_free(Connection *connection);
