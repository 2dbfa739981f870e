/* catalog/users.c: the users in the store. */
#include "catalog/users.h"

#include "catalog/state.h"

static bool user_exists(Store *store, const char *name, bool *out, Error *error) {
    *out = string_equal(name, USER_ADMINISTRATOR);
    return *out || store_has_row(store, "SELECT 1 FROM users WHERE name = ?1", &name, out, error);
}

bool users_require(Store *store, const char *name, Error *error) {
    bool exists;
    TRY(user_exists(store, name, &exists, error));
    return exists || error_set(error, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
}

static bool require_stored(Store *store, const char *name, Error *error) {
    if (!string_equal(name, USER_ADMINISTRATOR)) return users_require(store, name, error);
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
    const User *user = context;
    bool exists;
    TRY(user_exists(store, user->name, &exists, error));
    if (exists) return error_set(error, SQLSTATE_DUPLICATE_OBJECT, "role \"%s\" already exists", user->name);
    return save_user(store, user, error);
}

bool catalog_create_user(Catalog *catalog, const User *user, Error *error) {
    if (string_equal(user->name, USER_PUBLIC) || string_equal(user->name, "none") ||
        text_starts_with(text_of(user->name), "pg_")) {
        return error_set(error, SQLSTATE_RESERVED_NAME, "role name \"%s\" is reserved", user->name);
    }
    return catalog_write(catalog, create_user, (void *)user, error);
}

static bool alter_user(Store *store, void *context, Error *error) {
    const User *user = context;
    return require_stored(store, user->name, error) && save_user(store, user, error);
}

bool catalog_alter_user(Catalog *catalog, const User *user, Error *error) {
    return catalog_write(catalog, alter_user, (void *)user, error);
}

static bool drop_users(Store *store, void *names, Error *error) {
    LIST_EACH (const char, name, *(const List *)names) {
        List views = {0};
        TRY(require_stored(store, name, error));
        TRY(store_query_strings(store, "SELECT name FROM views WHERE owner = ?1 LIMIT 1", &name, store_scratch(store),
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
    return catalog_write(catalog, drop_users, &names, error);
}

enum { ADMINISTRATOR_OID = 10 }; /* that of PostgreSQL's first user, who owns the built-in objects */

static const User administrator = {USER_ADMINISTRATOR, NULL, true, true, ADMINISTRATOR_OID};

/* Appends the one of this name, or with NULL all. */
static bool read_users(const CatalogLookup *lookup, const char *name, List *out, Error *error) {
    const char *sql = name != NULL ? "SELECT * FROM users WHERE name = ?1" : "SELECT * FROM users ORDER BY name";
    List rows = {0};
    TRY(store_select(lookup->catalog->store, sql, &name, lookup->arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        User user = {row[0], row[1], string_equal(row[2], "1"), string_equal(row[3], "1")};
        TRY(catalog_oid(lookup->catalog, OBJECT_ROLE, (QualifiedName){"", user.name}, &user.oid, error));
        TRY(list_push_made(lookup->arena, out, arena_copy(lookup->arena, &user, sizeof user, error), error));
    }
    return true;
}

bool catalog_find_user(const CatalogLookup *lookup, const char *name, const User **out, Error *error) {
    List users = {0};
    *out = &administrator;
    if (string_equal(name, USER_ADMINISTRATOR)) return true;
    *out = NULL;
    TRY(read_users(lookup, name, &users, error));
    if (users.count > 0) *out = users.items[0];
    return true;
}

const char *catalog_login_secret(const CatalogLookup *lookup, Error *error) {
    List rows = {0};
    TRY(store_select(lookup->catalog->store, "SELECT value FROM login_secret", NULL, lookup->arena, &rows, error));
    TRY(rows.count > 0 || error_set(error, SQLSTATE_DATA_CORRUPTED, "the catalog has lost its login secret"));
    return *(const char **)rows.items[0];
}

bool catalog_list_users(const CatalogLookup *lookup, List *out, Error *error) {
    return list_push(lookup->arena, out, &administrator, error) && read_users(lookup, NULL, out, error);
}
