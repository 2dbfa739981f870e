/* exec/crew.h: shares the work between a long input and the aggregate above it with the workers.
 *
 *     feeder -> filter -> join's probe -> project -> aggregate      the statement's own thread
 *        '----> filter -> join's probe -> project -> aggregate      a lane's twins of them, on a worker
 *
 * The feeder is any operator, and stays on the statement's thread, as it may wait on a source. Some of its batches are
 * copied to a queue for the lanes, and the rest go on as usual, so nothing depends on a free worker. A twin join probes
 * the original's table. When the feeder ends, the twins' groups are merged into the original's. */
#pragma once

#include "exec/operator.h"

typedef struct Crew Crew;

/* An operator that has given fewer has no crew, so a small statement pays nothing. */
enum { CREW_LEAST_ROWS = 16 * BATCH_CAPACITY };

/* Gives the operator and its aggregate a crew, if there is such an aggregate. */
MUST_CHECK bool crew_form(Operator *feeder, Error *error);

/* Stands in for the feeder's `next`. */
MUST_CHECK bool crew_feed(Crew *crew, Batch *out, Error *error);

/* Finishes the lanes' work and merges it. From then on the statement's thread works alone. */
MUST_CHECK bool crew_dismiss(Crew *crew, Error *error);
