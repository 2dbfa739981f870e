/* catalog/migrations.h: the tables of the catalog file. */
#pragma once

#include <stddef.h>

/* Entry N takes a file from format version N to N + 1, so the count is the current version. */
extern const char *const catalog_migrations[];
extern const size_t catalog_format_version;
