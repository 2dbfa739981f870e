/* dialect/rewrite.h: what can follow the dot in a template's $1.NAME, besides the dialect's own forms.
 * Most are spellings of a constant. */
#pragma once

#include "dialect/term.h"

bool rewrite_exists(const char *name);

/* Declines if the rewrite does not apply to this term. */
MUST_CHECK const Sql *rewrite_write(Writer *writer, const Term *term, const char *name);

/* A refusal that only means that this entry does not apply. Returns false. */
bool rewrite_decline(Writer *writer);
bool rewrite_was_declined(const Writer *writer);
