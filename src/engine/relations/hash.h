/* engine/relations/hash.h: the name of a relation's content: the SHA-256 of its column list, format and bytes. */
#pragma once

#include "base/arena.h"

enum { RELATION_HASH_SIZE = 65 }; /* in hex, with a NUL */

typedef struct RelationHasher RelationHasher;

/* It is freed with the arena. */
MUST_CHECK RelationHasher *relation_hash_start(const char *columns, const char *format, Arena *arena, Error *error);
MUST_CHECK bool relation_hash_add(RelationHasher *hasher, Text bytes, Error *error);
MUST_CHECK bool relation_hash_finish(RelationHasher *hasher, char out[RELATION_HASH_SIZE], Error *error);
