/* source/sqlite/declared.h: reads the pieces of a SQLite schema that its pragmas give only as text. */
#pragma once

#include "types/type.h"

/* Weir's type for a declared one; TYPE_NONE for a name that says nothing to Weir. */
Type declared_type(const char *declaration);

/* "integer", "text", "real", "numeric" or "none", by SQLite's own rules. */
const char *declared_affinity(const char *declaration);

/* In a CREATE INDEX statement: one key, from 0, without ASC or DESC; and the condition after WHERE. Empty if absent. */
Text declared_index_key(const char *sql, size_t position);
Text declared_index_predicate(const char *sql);

/* The query in a CREATE VIEW statement. */
Text declared_view_query(const char *sql);

typedef struct TableOptions {
    bool is_without_rowid, is_strict;
} TableOptions;

/* What follows the columns in a CREATE TABLE statement. */
TableOptions declared_table_options(const char *sql);
