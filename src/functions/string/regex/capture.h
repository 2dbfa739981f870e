/* functions/string/regex/capture.h: shares a match out among the groups, by PostgreSQL's rule: from left to right, each
 * part takes as much or as little as it prefers while the rest can still match. */
#pragma once

#include "functions/string/regex/engine.h"

/* The node is known to match exactly `span`. Sets the spans of the groups that take part. */
MUST_CHECK bool regex_capture(RegexEngine *engine, RegexNode *node, RegexSpan span, RegexSpan *spans, Error *error);
