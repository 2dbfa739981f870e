/* engine/engine.c: what the connections of one gateway share. */
#include "engine/engine.h"

#include "base/memory.h"
#include "base/workers.h"
#include "engine/connection_functions.h"
#include "engine/extension/extension.h"
#include "engine/relations/store.h"
#include "system/system.h"

Engine *engine_open(const char *catalog_path, Error *error) {
    Engine *engine = memory_alloc(1, sizeof *engine, error);
    TRY(engine);
    monitor_init(&engine->monitor);
    engine->budget.memory_limit = budget_default_memory();
    engine->workers = workers_create(error);
    if (engine->workers != NULL) engine->functions = registry_create(error);
    if (engine->functions != NULL && registry_add(engine->functions, connection_functions, error) &&
        registry_add(engine->functions, relation_functions, error))
        engine->catalog = catalog_open(catalog_path, error);
    if (engine->catalog != NULL && (engine->extensions = extensions_create(error)) != NULL &&
        system_install(engine->catalog, engine->functions, error))
        return engine;
    engine_close(engine);
    return NULL;
}

void engine_close(Engine *engine) {
    if (engine == NULL) return;
    extensions_destroy(engine->extensions);
    catalog_close(engine->catalog);
    if (engine->functions != NULL) registry_destroy(engine->functions);
    workers_destroy(engine->workers);
    monitor_free(&engine->monitor);
    free(engine);
}

const char *engine_version(void) { return PACKAGE_VERSION; }
