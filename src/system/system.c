/* system/system.c: adds the built-in sources and the catalog functions to a gateway. */
#include "system/system.h"

#include "system/functions/functions.h"
#include "system/names.h"
#include "system/scan.h"

bool system_install(Catalog *catalog, FunctionRegistry *functions, Error *error) {
    for (const SystemSchema *schema = system_schemas; schema->name != NULL; schema++) {
        Source *source = source_create_builtin(schema->name, &system_source_ops, (void *)schema, error);
        bool added = source != NULL && catalog_add_builtin(catalog, source, schema->oid == OID_PG_CATALOG, error);
        source_release(source);
        TRY(added);
    }
    return registry_add(functions, definition_functions, error) && registry_add(functions, object_functions, error) &&
           registry_add(functions, privilege_functions, error) && registry_add(functions, server_functions, error);
}

void system_session_start(SystemSession *session, const SystemHost *host, Environment *environment) {
    *session = (SystemSession){{names_find, names_format}, host, environment, NULL};
    environment->object_names = &session->names;
}

bool source_is_system(const Source *source) { return source->ops == &system_source_ops; }
