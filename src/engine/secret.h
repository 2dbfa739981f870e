/* engine/secret.h: finds passwords in text that is about to be shown or kept.
 *
 * It goes by their look, as the text may be a statement that does not parse: scheme://user:PASSWORD@host,
 * password=PASSWORD, PWD={PASSWORD} and PASSWORD 'PASSWORD'. */
#pragma once

#include "base/text.h"

/* What stands in for a password. */
#define SECRET_MASK "***"

/* Finds the first password whose introduction starts at or after `from`, as the bytes from `*start` to `*end`. */
bool secret_find(Text text, size_t from, size_t *start, size_t *end);

/* Replaces each password with as much of the mask as fits in its place. */
void secret_mask(char *string);
