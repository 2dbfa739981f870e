/* engine/engine.h: what the connections of one gateway share. Any number of threads may use it at once. */
#pragma once

#include "base/budget.h"
#include "catalog/users.h"
#include "engine/activity.h"
#include "functions/registry.h"

/* The name of the one database. */
#define ENGINE_DATABASE CATALOG_DATABASE
#define ENGINE_ADMINISTRATOR USER_ADMINISTRATOR

/* The release of PostgreSQL whose answers Weir gives, as text and as a number. */
#define ENGINE_POSTGRES_VERSION "15.0"
#define ENGINE_POSTGRES_VERSION_NUMBER "150000"

typedef struct Engine {
    Catalog *catalog;
    FunctionRegistry *functions;
    struct Extensions *extensions;
    _Atomic int32_t connections_opened;
    Monitor monitor;
    struct Workers *workers;
    Budget budget; /* of all its connections together */
} Engine;

/* With a NULL path the catalog lasts until the engine is closed. */
MUST_CHECK Engine *engine_open(const char *catalog_path, Error *error);

/* After its connections. Accepts NULL. */
void engine_close(Engine *engine);

/* Weir's own version. */
const char *engine_version(void);
