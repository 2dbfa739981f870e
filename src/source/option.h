/* source/option.h: what the readers of ATTACH's options share. */
#pragma once

#include "base/error.h"

/* Fails with 22023, and hints "It takes EXPECTED." */
void option_report_invalid(const char *name, const char *value, const char *expected, Error *error);
#define option_invalid(...) (option_report_invalid(__VA_ARGS__), error_failed())

/* Reads leading digits, and returns what follows them; NULL if there are none or more than nine. */
const char *option_read_digits(const char *text, size_t *out);

/* The same for a text that must hold nothing else. */
MUST_CHECK bool option_read_count(const char *text, size_t *out);
