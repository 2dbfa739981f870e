/* source/settings.h: the options of ATTACH. */
#pragma once

#include "source/source.h"

/* Fills `source->settings` and `source->options` from a List of SourceOption. Seconds above 0 are the default
 * of connect_timeout. */
MUST_CHECK bool settings_read(Source *source, int64_t connect_seconds, List options, Error *error);

/* Reads 'table.column type, ...' into a List of ColumnOverride. */
MUST_CHECK bool settings_parse_column_types(const char *text, Arena *arena, List *out, Error *error);

/* Writes table.column as that option reads it, for the inside of an SQL string in a hint. */
void settings_write_column(const char *table, const char *column, Buffer *out);

/* The type that column_types gives a column, or NULL. */
const Type *settings_column_type(const Source *source, const char *table, const char *column);
