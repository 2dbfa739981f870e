/* system/system.h: pg_catalog, information_schema and weir.*, the functions that read them, and the reg* types.
 *
 * What only the engine knows comes through a SystemHost, whose callbacks get the Environment's `connection`. */
#pragma once

#include "catalog/catalog.h"
#include "system/row.h"

typedef struct SystemRole {
    const char *name;
    bool is_administrator;
} SystemRole;

/* The host fills these tables, by the column names in tables/server.c. */
typedef enum SystemReport {
    REPORT_SETTINGS,
    REPORT_PREPARED_STATEMENTS,
    REPORT_CURSORS,
    REPORT_ACTIVITY,
    REPORT_STATEMENTS,
    REPORT_EXTENSIONS,
} SystemReport;

typedef struct SystemHost {
    const char *database, *owner; /* the one database, and the administrator who owns all that is in it */
    CatalogLookup (*lookup)(void *connection, Arena *arena);
    void (*warn)(void *connection, const char *message);
    SystemRole (*current_role)(void *connection);
    bool (*list_roles)(void *connection, Arena *arena, List *out, Error *error);
    /* `privilege` is a word of GRANT's, in capitals. With a NULL `object.name` it is asked of the whole schema. */
    bool (*has_privilege)(void *connection, const char *role, QualifiedName object, const char *privilege, bool *out,
                          Error *error);
    /* Of Output. */
    bool (*view_columns)(void *connection, const View *view, Arena *arena, List *out, Error *error);
    bool (*report)(void *connection, SystemReport report, SystemRow *row, Error *error);
} SystemHost;

/* One for each connection. What it holds is freed with its Environment. */
typedef struct SystemSession {
    ObjectNames names; /* first, so that the Environment leads back here */
    const SystemHost *host;
    Environment *environment;
    struct Inventory *inventory; /* the latest statement's, or NULL */
    bool has_cleanup;
} SystemSession;

/* Adds the three built-in sources and the functions. Each connection then needs a session. */
MUST_CHECK bool system_install(Catalog *catalog, FunctionRegistry *functions, Error *error);

/* The session must not move while the environment is in use. */
void system_session_start(SystemSession *session, const SystemHost *host, Environment *environment);

/* Lets go of the listings that a statement's scans shared. */
void system_session_end_statement(SystemSession *session);

static inline SystemSession *system_session(const Environment *environment) {
    return (SystemSession *)environment->object_names;
}
