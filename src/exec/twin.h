/* exec/twin.h: second copies of a chain of operators, for another thread. See exec/crew.h.
 * A chain is named by its first operator, which gives the rows; each twin's parent is the next. */
#pragma once

#include "exec/operator.h"

/* The aggregate that the operator's rows stream up to, if it and all between can have twins; or NULL. */
Operator *twins_aggregate_above(const Operator *feeder);

/* Makes a twin of each operator above the inlet's original, in the inlet's execution. Returns the aggregate's. */
MUST_CHECK Operator *twins_open(Operator *inlet, const Operator *aggregate, Error *error);

/* After the inlet has run dry: gets them ready for more. */
void twins_restart(Operator *inlet);

/* Adds what they did to their originals' statistics, and frees them. */
void twins_close(Operator *inlet);
