/* engine/offload/offload.h: runs a big query in the cluster that mirrors its sources.
 *
 * The binding's own plan is always the direct one. A second plan reads the same tables through the cluster, and each
 * run chooses between the two. Privileges are checked on the tables that the query names, before either starts. */
#pragma once

#include "engine/portal.h"

/* Before the binding's query is optimized: keeps a copy of it, if one of its sources has a mirror. */
MUST_CHECK bool offload_prepare(Binding *binding, Error *error);

/* After that: sets the portal's `offloaded` and `offload_note`. */
MUST_CHECK bool offload_choose(Portal *portal, Error *error);

/* The plan that the portal runs. */
const Query *offload_query(const Portal *portal);

/* The next rows of the portal's execution. If the cluster fails before the first, the direct plan takes over. */
MUST_CHECK bool offload_next(Portal *portal, Batch *out, Error *error);
