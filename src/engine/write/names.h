/* engine/write/names.h: finds the table that a statement is to change. */
#pragma once

#include "engine/connection.h"
#include "sql/ast.h"

/* A temporary table or a source's, never a cached copy. `command` names the statement in the error for a view. */
MUST_CHECK const Table *write_find_table(Connection *connection, const AstRelation *name, const char *command,
                                         Arena *arena, Error *error);

/* For a statement that destroys a table's rows: under the default search path it must name the table's source. */
MUST_CHECK bool write_require_qualified(const Connection *connection, const AstRelation *name, const Table *table,
                                        const char *command, Error *error);
