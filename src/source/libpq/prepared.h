/* source/libpq/prepared.h: the small queries that a link repeats, kept as prepared statements in its server. */
#pragma once

#include "source/libpq/stream.h"

/* The name of the prepared statement for this query, which lasts until the next call; or NULL if it is to be sent as
 * text. One that has come often enough is prepared now. The link must be idle and outside a transaction, where a
 * statement that the server refuses does no harm. */
MUST_CHECK bool link_find_prepared(Link *link, const char *sql, const LinkParameters *parameters, const char **name,
                                   Error *error);

/* For when the server has refused to run one of them. It may be prepared again later, under a new name. */
void link_distrust_prepared(Link *link, const char *name);
