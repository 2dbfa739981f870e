/* engine/access.c: what a connection's user may do. */
#include "engine/access.h"

#include "binder/binder.h"
#include "engine/names.h"

bool access_verifier(Engine *engine, const char *user, Arena *arena, const char **out, Error *error) {
    const User *found = NULL;
    TRY(catalog_find_user(&(CatalogLookup){.catalog = engine->catalog, .arena = arena}, user, &found, error));
    *out = found != NULL && found->can_log_in ? found->verifier : NULL;
    return true;
}

bool access_is_administrator(Connection *connection) {
    if (string_equal(connection->user, USER_ADMINISTRATOR)) return true;
    uint64_t version = catalog_version(connection->engine->catalog) + 1;
    if (connection->administrator_version == version) return connection->is_administrator;
    Error ignored;
    Arena arena = {0};
    CatalogLookup lookup = connection_lookup(connection, &arena);
    const User *user = NULL;
    bool is_known = catalog_find_user(&lookup, connection->user, &user, &ignored);
    connection->is_administrator = is_known && user != NULL && user->is_administrator;
    connection->administrator_version = is_known ? version : 0;
    arena_free(&arena);
    return connection->is_administrator;
}

bool access_require_administrator(Connection *connection, const char *action, Error *error) {
    return access_is_administrator(connection) ||
           error_set(error, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied: %s is for administrators", action);
}

typedef struct Demand {
    const char *user;
    const char *kind; /* of the target, for the message */
    QualifiedName target;
    unsigned privileges;
} Demand;

static bool require(Connection *connection, Demand demand, Error *error) {
    if (string_equal(demand.user, USER_ADMINISTRATOR)) return true;
    unsigned held = 0;
    TRY(catalog_privileges(connection->engine->catalog, demand.user, demand.target, &held, error));
    const char *name = demand.target.name[0] != '\0' ? demand.target.name : demand.target.schema;
    return (demand.privileges & ~held) == 0 ||
           error_set(error, SQLSTATE_INSUFFICIENT_PRIVILEGE, "permission denied for %s %s", demand.kind, name);
}

static bool require_on_table(Connection *connection, const char *user, const Table *table, unsigned privileges,
                             Error *error) {
    /* A built-in source decides for itself which rows a user sees. */
    if (source_is_system(table->source) && privileges == PRIVILEGE_SELECT) return true;
    if (table_is_private(connection, table)) return true;
    const char *kind = table->kind == 'v' ? "view" : "table";
    return require(connection, (Demand){user, kind, {table->schema, table->name}, privileges}, error);
}

bool access_require_on_table(Connection *connection, const Table *table, unsigned privileges, Error *error) {
    return require_on_table(connection, connection->user, table, privileges, error);
}

bool access_require_on_source(Connection *connection, const Source *source, unsigned privileges, Error *error) {
    return require(connection, (Demand){connection->user, "source", {source->name, ""}, privileges}, error);
}

static const char *reader_of(const Connection *connection, const RelationUse *use) {
    if (use->within == NULL) return connection->user;
    const View *view = use->within->view;
    return view != NULL && view->owner != NULL ? view->owner : USER_ADMINISTRATOR;
}

bool access_require_reads(Connection *connection, List uses, Error *error) {
    LIST_EACH (const RelationUse, use, uses) {
        const Relation *used = &use->relation;
        if (used->resolutions > 0) continue;
        const char *user = reader_of(connection, use);
        TRY(used->table != NULL
                ? require_on_table(connection, user, used->table, PRIVILEGE_SELECT, error)
                : require(connection, (Demand){user, "view", {used->schema, used->name}, PRIVILEGE_SELECT}, error));
    }
    return true;
}
