/* functions/string/regex/regex.h: PostgreSQL's regular expressions, compiled once for each call site. */
#pragma once

#include "functions/function.h"
#include "functions/string/regex/engine.h"

typedef struct Regex {
    RegexSyntax syntax;
    RegexEngine *engine;
    RegexSpan *spans; /* of the latest match, and then of each of its groups */
} Regex;

/* Takes over `call->site`. The result is good until the next call. */
MUST_CHECK Regex *regex_compile(const Call *call, Text pattern, RegexOptions options, Error *error);

/* How much of `spans` must be right. Each level costs more. */
typedef enum RegexDetail { REGEX_WHETHER, REGEX_WHERE, REGEX_GROUPS } RegexDetail;

/* Looks for the first match at or after the byte offset `from`, which may lie beyond the subject. */
MUST_CHECK bool regex_find(const Call *call, Regex *regex, Text subject, size_t from, RegexDetail detail,
                           bool *is_found, Error *error);

/* Where to look for the match after the latest one: an empty match is not found twice. */
size_t regex_resume_offset(const Regex *regex, Text subject);
