/* dialect/dialect.h: a whitelist of what one kind of source may be sent. It never changes once read. */
#pragma once

#include "base/buffer.h"

typedef struct Dialect Dialect;

/* A built-in dialect by its name, or a file by its path. It lives in the arena. An error gives the file and line. */
MUST_CHECK const Dialect *dialect_load(const char *name_or_path, Arena *arena, Error *error);

const char *dialect_name(const Dialect *dialect);

/* Writes a name in quotes. */
void dialect_write_name(const Dialect *dialect, const char *name, Buffer *out);

/* PostgreSQL's SQLSTATE for one of the source's own codes, or NULL if the dialect does not list it. */
const char *dialect_sqlstate(const Dialect *dialect, const char *remote_code);
