/* exec/scan.h: what other operators may ask of a remote scan. */
#pragma once

#include "exec/operator.h"

/* Opens it on a bonus connection, or leaves it as it is if there is none. */
MUST_CHECK bool scan_open_beside(Operator *op, Error *error);

/* Whether it is open, and has no use for its source's own connection. */
bool scan_is_beside(const Operator *op);
