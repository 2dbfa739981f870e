/* source/trino/parameters.h: puts a statement's parameters into its text, as Trino's protocol has no other place. */
#pragma once

#include "source/source.h"

/* Each marker becomes a string or NULL, for the dialect's `parameter` form to cast. */
MUST_CHECK bool trino_write_statement(const RemoteQuery *query, const Value *parameters, Buffer *out, Error *error);
