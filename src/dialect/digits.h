/* dialect/digits.h: how wide a numeric can be, for sources whose decimals have a fixed precision and scale. */
#pragma once

#include "dialect/term.h"

/* Also for an integer. */
Digits term_digits(const Term *term);

/* Of its result; for a comparison, of the type that holds all its arguments. */
Digits site_digits(const Writer *writer, const Site *site);

/* The guards `fits` and `one_scale`. */
bool site_fits(const Writer *writer, const Site *site);
bool site_has_one_scale(const Site *site);
