/* engine/access.h: what a connection's user may do. It is asked each time a statement runs, so no plan outlives a
 * REVOKE. A refusal is 42501. */
#pragma once

#include "catalog/users.h"
#include "engine/connection.h"

/* The verifier with which a user logs in; NULL if there is no such user, or one who has no password or may not log in.
 * The administrator's is the server's own concern. */
MUST_CHECK bool access_verifier(Engine *engine, const char *user, Arena *arena, const char **out, Error *error);

/* False also when the catalog cannot tell. */
bool access_is_administrator(Connection *connection);

/* `action` completes "... is for administrators". */
MUST_CHECK bool access_require_administrator(Connection *connection, const char *action, Error *error);

/* `privileges` are Privilege flags, all of which are needed. */
MUST_CHECK bool access_require_on_table(Connection *connection, const Table *table, unsigned privileges, Error *error);
MUST_CHECK bool access_require_on_source(Connection *connection, const Source *source, unsigned privileges,
                                         Error *error);

/* SELECT on each of a binder's uses. What a view names is checked against the view's owner. */
MUST_CHECK bool access_require_reads(Connection *connection, List uses, Error *error);
