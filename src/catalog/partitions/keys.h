/* catalog/partitions/keys.h: the two spellings of a partition's key values, neither of which depends on a setting.
 *
 * Its name is Hive's path for it: day=2024-01-31/region=eu. Every value has a name of its own, which is one folder
 * for each key whatever the value holds.
 *
 * Its sort key is a string for the catalog's index. Those order byte by byte as the values do, with NULL last, and
 * that of one value is never the start of another's. */
#pragma once

#include "plan/partitioning.h"

bool partition_key_type_is_supported(TypeId type);

/* Whether equal values of the type are spelt alike, as 1.0 and 1.00 are not. */
bool partition_key_has_one_name(TypeId type);

/* Appends the name for a value of each key. */
MUST_CHECK bool partition_name_write(const Table *table, const Value *keys, Buffer *out, Error *error);

/* Fills `keys` from a name. */
MUST_CHECK bool partition_name_read(const Table *table, Text name, Arena *arena, Value *keys, Error *error);

/* Undoes the escapes in one side of key=value. */
MUST_CHECK bool partition_unescape(Text escaped, Arena *arena, Text *out, Error *error);

/* Reads what follows the = in a folder's name. */
MUST_CHECK bool partition_value_read(Type type, Text escaped, Arena *arena, Value *out, Error *error);

/* A sort key starts with one of the first two and ends with the third. With the fourth in place of that, it comes after
 * every string that starts with the sort key, and before that of any greater value. */
enum { SORT_KEY_VALUE = 'v', SORT_KEY_NULL = 'w', SORT_KEY_END = 1, SORT_KEY_PAST = 2 };

MUST_CHECK bool sort_key_write(TypeId type, const Value *value, Buffer *out, Error *error);

/* The value that a sort key starts with, which is stored as an integer and is not NULL. */
int64_t sort_key_read_integer(const char *sort_key);
