/* source/describe.h: helps a driver to build a Table. Each call copies the strings that it is given. */
#pragma once

#include "source/driver.h"

typedef struct Description {
    const Source *source;
    Table *table;
    Arena *arena;
    Error *error;
} Description;

/* Sets NULL for NULL. */
MUST_CHECK bool describe_copy(Description *description, const char *text, const char **out);

MUST_CHECK bool describe_trait(Description *description, List *traits, const char *trait);
MUST_CHECK bool describe_traits(Description *description, List *traits, List more);

/* Appends each word of a text that has blanks between them. Accepts NULL. */
MUST_CHECK bool describe_words(Arena *arena, const char *text, List *out, Error *error);

/* The position of a column, or -1. An exact match wins over one in another case. */
int describe_find_column(const Table *table, const char *name);

/* These two return the table's last index or foreign key if it has this name, and else append one. */
MUST_CHECK TableIndex *describe_index(Description *description, const char *name);
MUST_CHECK ForeignKey *describe_foreign_key(Description *description, const char *name);

MUST_CHECK bool describe_index_part(Description *description, TableIndex *index, IndexPart part);
MUST_CHECK bool describe_key_pair(Description *description, ForeignKey *key, const char *column, const char *target);

/* pg_constraint's letter for "CASCADE", "SET NULL" and so on. */
char describe_key_action(const char *rule);

/* For SourceOps.row_identity. The name is not copied. */
MUST_CHECK TableColumn *describe_identity(Arena *arena, const char *name, TypeId type, List *out, Error *error);

MUST_CHECK bool describe_name(Arena *arena, RemoteName name, List *out, Error *error);
