/* engine/write/locks.h: SELECT FOR UPDATE, whose locks have to last until the transaction ends. */
#pragma once

#include "engine/connection.h"

/* Before a query that locks rows of a List of Table. Their source becomes the one that the transaction writes to. */
MUST_CHECK bool locks_begin(Connection *connection, List tables, Error *error);
