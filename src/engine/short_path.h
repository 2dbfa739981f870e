/* engine/short_path.h: runs a query that is one remote statement and nothing more, without the executor. */
#pragma once

#include "engine/portal.h"

/* Of an optimized query. */
bool short_path_suits(const Query *query);

/* The first call sends the statement. */
RowProducer short_path_produce;

/* At any point, also if the portal never took this path. */
void short_path_stop(Portal *portal);
