/* exec/head_start.h: sends a remote statement before its rows are needed, so that several sources work at once. */
#pragma once

#include "exec/operator.h"

/* For an operator that is about to read all its inputs, one after the other from `first` on, wrapping around. */
MUST_CHECK bool head_start_inputs(Operator *op, size_t first, Error *error);
