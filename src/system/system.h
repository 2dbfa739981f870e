/* system/system.h: pg_catalog, information_schema and weir.*, the functions that read them, and the reg* types.
 *
 * What only the engine knows comes through a SystemHost, whose callbacks get the Environment's `connection`. */
#pragma once

#include "catalog/users.h"
#include "source/memory/store.h"
#include "system/row.h"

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
    CatalogLookup (*lookup)(void *connection, Arena *arena);
    void (*warn)(void *connection, const char *message);
    User (*current_user)(void *connection);             /* only its name, and whether it is an administrator */
    MemoryStore *(*temporary_tables)(void *connection); /* NULL until it has had one */
                                                        /* Of Output. */
    bool (*view_columns)(void *connection, const View *view, Arena *arena, List *out, Error *error);
    bool (*report)(void *connection, SystemReport report, SystemRow *row, Error *error);
} SystemHost;

/* One for each connection. */
typedef struct SystemSession {
    ObjectNames names; /* first, so that the Environment leads back here */
    const SystemHost *host;
    Environment *environment;
    struct Inventory *inventory; /* the latest statement's, or NULL */

} SystemSession;

/* Adds the three built-in sources and the functions. Each connection then needs a session. */
MUST_CHECK bool system_install(Catalog *catalog, FunctionRegistry *functions, Error *error);

/* The session must not move while the environment is in use. */
void system_session_start(SystemSession *session, const SystemHost *host, Environment *environment);

/* Lets go of the listings that a statement's scans shared. Also called before the connection closes. */
void system_session_end_statement(SystemSession *session);

bool source_is_system(const Source *source);

static inline SystemSession *system_session(const Environment *environment) {
    return (SystemSession *)environment->object_names;
}
