/* source/postgres/query.h: a query in one round trip, whose rows are decoded or relayed. */
#pragma once

#include "source/libpq/link.h"

/* For a new link. Where it can have no channel, its queries go through libpq. */
MUST_CHECK bool postgres_queries_set_up(Link *link, Error *error);

MUST_CHECK SourceStream *postgres_open(SourceConnection *connection, const RemoteQuery *query, const Value *parameters,
                                       Error *error);
MUST_CHECK bool postgres_fetch(SourceStream *base, RowSink *sink, Error *error);
void postgres_close(SourceStream *base);

extern const RelayOps postgres_relay;
