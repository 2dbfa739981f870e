/* engine/relations/store.h: the relations that a client has sent, which only its own connection can see.
 *
 * A relation never changes, and stands outside transactions. One that has had a name goes with its last name. */
#pragma once

#include "engine/connection.h"
#include "engine/relations/hash.h"
#include "source/memory/feed.h"

#define RELATION_DEFAULT_QUOTA (INT64_C(4) << 30)

typedef struct ClientRelation {
    char hash[RELATION_HASH_SIZE];
    RowFeed *feed; /* has its table and its rows */
    Arena arena;
    size_t references;
    struct ClientRelation *next;
} ClientRelation;

/* The SQL functions weir.relation_cached and weir.name_relation. */
extern const Function relation_functions[];

void relation_release(void *object);

/* The bytes that the connection's relations take. */
uint64_t relations_size(const Connection *connection);

/* NULL if the connection has none with this hash. */
ClientRelation *relations_with_hash(const Connection *connection, Text hash);

/* Takes a reference. */
MUST_CHECK bool relations_add(Connection *connection, ClientRelation *relation, Error *error);

/* The table for a dotted name from the binder, which the arena keeps alive. Sets NULL if it is no relation's name;
 * but an unknown hash is 42P01. */
MUST_CHECK bool relations_find(const Connection *connection, List name, Arena *arena, const Table **out, Error *error);

bool relations_own_table(const Connection *connection, const Table *table);

void relations_free(Connection *connection);
