/* engine/plan_cache.h: the plans of the queries that one connection repeats. It never holds a result.
 *
 * As it serves one connection, it serves one user. A plan is reused only while binding_is_current, which covers the
 * settings, the catalog and the tables' metadata; portals check permissions on every run. */
#pragma once

#include "engine/statement.h"

enum { PLAN_CACHE_SIZE = 32 };

typedef struct CachedPlan {
    uint64_t hash;        /* of the text, with the types that were declared for its parameters */
    uint64_t last_use;    /* 0 for a free entry */
    Statement *statement; /* NULL until the text has come twice */
    Text sql;             /* these two belong to the statement */
    ParameterTypes declared;
    bool is_unsuitable;
} CachedPlan;

/* A zeroed one is empty. Clear it before its connection closes. */
typedef struct PlanCache {
    CachedPlan plans[PLAN_CACHE_SIZE];
    uint64_t uses;
} PlanCache;

/* As statement_prepare, for a statement that will get no name. */
MUST_CHECK Statement *plan_cache_prepare(PlanCache *cache, Connection *connection, Text sql, ParameterTypes declared,
                                         Error *error);

/* As statement_prepare_plain, but the statement must be run with `parameters`, which are made in the arena. */
MUST_CHECK Statement *plan_cache_prepare_plain(PlanCache *cache, Connection *connection, Text sql, Arena *arena,
                                               const Value **parameters, Error *error);

void plan_cache_clear(PlanCache *cache);
