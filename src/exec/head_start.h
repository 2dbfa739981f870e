/* exec/head_start.h: sends a remote statement before its rows are needed, so that several sources, or
 * several connections to one, work at once. */
#pragma once

#include "exec/operator.h"

/* For an operator that is about to read all its inputs, one after the other from `first` on, wrapping around. */
MUST_CHECK bool head_start_inputs(Operator *op, size_t first, Error *error);

/* For a UNION ALL that turns to its next input: the same for the few that follow it. */
MUST_CHECK bool head_start_following(Operator *op, size_t current, Error *error);

/* Whether the first scan of an input has been sent. */
bool head_start_was_given(const Operator *input);
