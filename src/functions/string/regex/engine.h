/* functions/string/regex/engine.h: runs a translated pattern on PCRE2's two matchers, under a watch that can stop them.
 * Positions are byte offsets in the subject. */
#pragma once

#include "base/cancel.h"
#include "functions/string/regex/syntax.h"

#define REGEX_NONE SIZE_MAX

/* `start` is REGEX_NONE for no match, or for a group that took no part in it. */
typedef struct RegexSpan {
    size_t start, end;
} RegexSpan;

typedef struct RegexEngine RegexEngine;

/* It lasts as long as the arena and the syntax. */
MUST_CHECK RegexEngine *regex_engine_create(const RegexSyntax *syntax, Arena *arena, Error *error);

/* What the calls below work on. */
MUST_CHECK bool regex_engine_load(RegexEngine *engine, Text subject, const Cancel *cancel, Error *error);

typedef enum RegexOutcome { REGEX_FAILED, REGEX_FINISHED, REGEX_GAVE_UP } RegexOutcome;

/* Fills a span for the match and one for each group. The match starts where PostgreSQL's does. It also ends there if
 * the pattern is plain, or if it has back references and `wants_best`. Gives up when its work outgrows the text that it
 * has seen, unless there are back references, which only backtracking can match. */
MUST_CHECK RegexOutcome regex_backtrack(RegexEngine *engine, size_t from, bool wants_best, RegexSpan *spans,
                                        Error *error);

/* Where the node's longest or shortest match from `start` ends, among those that end within `ends`; else REGEX_NONE.
 * A NULL node is the whole pattern, starting anywhere from `start` on. One pass over the text, by the DFA matcher. */
MUST_CHECK bool regex_scan(RegexEngine *engine, RegexNode *node, size_t start, RegexSpan ends, bool wants_shortest,
                           size_t *end, Error *error);
