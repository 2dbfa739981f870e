/* catalog/users.c: the users in the store. */
#include "catalog/users.h"

#include "catalog/state.h"

typedef struct Change {
    const User *user;
    List names;
    Arena scratch;
} Change;

static bool apply_change(Catalog *catalog, StoreWork *work, Change change, Error *error) {
    bool applied = catalog_write(catalog, work, &change, error);
    arena_free(&change.scratch);
    return applied;
}

static bool user_exists(Store *store, const char *name, Arena *scratch, bool *exists, Error *error) {
    List rows = {0};
    TRY(store_query(store, "SELECT 1 FROM users WHERE name = ?1", &name, scratch, &rows, error));
    *exists = rows.count > 0 || string_equal(name, USER_ADMINISTRATOR);
    return true;
}

bool users_require(Store *store, const char *name, Arena *scratch, Error *error) {
    bool exists;
    TRY(user_exists(store, name, scratch, &exists, error));
    return exists || error_set(error, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
}

static bool require_stored(Store *store, Change *change, const char *name, Error *error) {
    if (!string_equal(name, USER_ADMINISTRATOR)) return users_require(store, name, &change->scratch, error);
    error_write(error, 0, SQLSTATE_RESERVED_NAME, "role \"%s\" is built in, and cannot be changed or dropped", name);
    return error_hint(error, "Its password is in the server's WEIR_PASSWORD.");
}

static bool save_user(Store *store, const User *user, Error *error) {
    static const char sql[] = "INSERT INTO users VALUES (?1, ?2, ?3, ?4)"
                              " ON CONFLICT DO UPDATE SET verifier = ?2, is_administrator = ?3, can_log_in = ?4";
    return store_run(
        store, sql,
        STORE_ARGUMENTS(user->name, user->verifier, user->is_administrator ? "1" : "0", user->can_log_in ? "1" : "0"),
        error);
}

static bool create_user(Store *store, void *context, Error *error) {
    Change *change = context;
    bool exists;
    TRY(user_exists(store, change->user->name, &change->scratch, &exists, error));
    if (exists) return error_set(error, SQLSTATE_DUPLICATE_OBJECT, "role \"%s\" already exists", change->user->name);
    return save_user(store, change->user, error);
}

bool catalog_create_user(Catalog *catalog, const User *user, Error *error) {
    if (string_equal(user->name, USER_PUBLIC) || string_equal(user->name, "none") ||
        text_starts_with(text_of(user->name), "pg_")) {
        return error_set(error, SQLSTATE_RESERVED_NAME, "role name \"%s\" is reserved", user->name);
    }
    return apply_change(catalog, create_user, (Change){.user = user}, error);
}

static bool alter_user(Store *store, void *context, Error *error) {
    Change *change = context;
    return require_stored(store, change, change->user->name, error) && save_user(store, change->user, error);
}

bool catalog_alter_user(Catalog *catalog, const User *user, Error *error) {
    return apply_change(catalog, alter_user, (Change){.user = user}, error);
}

static bool drop_users(Store *store, void *context, Error *error) {
    Change *change = context;
    LIST_EACH (const char, name, change->names) {
        List views = {0};
        TRY(require_stored(store, change, name, error));
        TRY(store_query_strings(store, "SELECT name FROM views WHERE owner = ?1 LIMIT 1", &name, &change->scratch,
                                &views, error));
        if (views.count > 0) {
            error_write(error, 0, SQLSTATE_DEPENDENT_OBJECTS,
                        "role \"%s\" cannot be dropped because some objects depend on it", name);
            return error_detail(error, "owner of view %s", (const char *)views.items[0]);
        }
        TRY(store_run(store, "DELETE FROM grants WHERE user = ?1", &name, error));
        TRY(store_run(store, "DELETE FROM users WHERE name = ?1", &name, error));
    }
    return true;
}

bool catalog_drop_users(Catalog *catalog, List names, Error *error) {
    return apply_change(catalog, drop_users, (Change){.names = names}, error);
}

typedef struct Reading {
    const CatalogLookup *lookup;
    const char *name; /* NULL for all */
    List *out;
} Reading;

enum { ADMINISTRATOR_OID = 10 }; /* that of PostgreSQL's first user, who owns the built-in objects */

static const User administrator = {USER_ADMINISTRATOR, NULL, true, true, ADMINISTRATOR_OID};

static bool read_users(Store *store, void *context, Error *error) {
    const Reading *reading = context;
    const CatalogLookup *lookup = reading->lookup;
    const char *sql =
        reading->name != NULL ? "SELECT * FROM users WHERE name = ?1" : "SELECT * FROM users ORDER BY name";
    List rows = {0};
    TRY(store_query(store, sql, &reading->name, lookup->arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        User user = {row[0], row[1], string_equal(row[2], "1"), string_equal(row[3], "1")};
        TRY(catalog_oid(lookup->catalog, OBJECT_ROLE, (QualifiedName){"", user.name}, &user.oid, error));
        TRY(list_push_made(lookup->arena, reading->out, arena_copy(lookup->arena, &user, sizeof user, error), error));
    }
    return true;
}

bool catalog_find_user(const CatalogLookup *lookup, const char *name, const User **out, Error *error) {
    List users = {0};
    *out = &administrator;
    if (string_equal(name, USER_ADMINISTRATOR)) return true;
    *out = NULL;
    TRY(store_read(lookup->catalog->store, read_users, &(Reading){lookup, name, &users}, error));
    if (users.count > 0) *out = users.items[0];
    return true;
}

static bool read_login_secret(Store *store, void *context, Error *error) {
    Reading *reading = context;
    return store_query_strings(store, "SELECT value FROM login_secret", NULL, reading->lookup->arena, reading->out,
                               error);
}

const char *catalog_login_secret(const CatalogLookup *lookup, Error *error) {
    List values = {0};
    TRY(store_read(lookup->catalog->store, read_login_secret, &(Reading){lookup, NULL, &values}, error));
    TRY(values.count > 0 || error_set(error, SQLSTATE_DATA_CORRUPTED, "the catalog has lost its login secret"));
    return values.items[0];
}

bool catalog_list_users(const CatalogLookup *lookup, List *out, Error *error) {
    return list_push(lookup->arena, out, &administrator, error) &&
           store_read(lookup->catalog->store, read_users, &(Reading){lookup, NULL, out}, error);
}
