/* source/postgres/prepared.h: which of the queries that a link repeats are prepared statements in its server. */
#pragma once

#include "plan/plan.h"

enum { MOST_PREPARED = 32, MOST_COUNTED = 128, PREPARED_NAME_SIZE = 48 };

typedef struct Prepared {
    char name[PREPARED_NAME_SIZE]; /* empty for a free entry */
    bool is_ready;                 /* the server has it, and its columns are checked. The caller keeps this true */
    uint64_t hash, last_use;
    Buffer key;
} Prepared;

/* A zeroed one is empty. */
typedef struct PreparedSet {
    Prepared entries[MOST_PREPARED];
    struct {
        uint64_t hash;
        int runs;
    } counts[MOST_COUNTED]; /* of queries that are not prepared, by hash */
    uint64_t uses;
    Buffer key;                        /* of the query that was last looked for */
    char replaced[PREPARED_NAME_SIZE]; /* the name that the newest entry had before, or empty */
} PreparedSet;

/* The query's entry, or NULL if it is to be sent as text. For one that is not ready, the caller closes `replaced` and
 * prepares the query. */
Prepared *prepared_find(PreparedSet *set, const RemoteQuery *query);

void prepared_set_free(PreparedSet *set);
