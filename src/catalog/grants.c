/* catalog/grants.c: who may do what. */
#include <stdio.h>
#include <stdlib.h>

#include "catalog/state.h"
#include "catalog/users.h"

unsigned privilege_from_name(const char *name) {
    static const char *const names[] = {"select", "insert", "update", "delete",
                                        "create"}; /* in the order of their bits */
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        if (string_equal_folded(names[i], name)) return 1U << i;
    }
    return string_equal_folded(name, "all") ? PRIVILEGE_ALL : 0;
}

typedef struct Change {
    const char *sql; /* takes a user, a schema, a name and privileges */
    List users, targets;
    unsigned privileges;
    Arena scratch;
} Change;

static bool change_grants(Store *store, void *context, Error *error) {
    Change *change = context;
    char privileges[16];
    snprintf(privileges, sizeof privileges, "%u", change->privileges & PRIVILEGE_ALL);
    LIST_EACH (const char, user, change->users) {
        if (!string_equal(user, USER_PUBLIC)) TRY(users_require(store, user, &change->scratch, error));
        LIST_EACH (const QualifiedName, target, change->targets) {
            TRY(store_run(store, change->sql, STORE_ARGUMENTS(user, target->schema, target->name, privileges), error));
        }
    }
    return store_run(store, "DELETE FROM grants WHERE privileges = 0", NULL, error);
}

static bool apply_change(Catalog *catalog, Change change, Error *error) {
    bool applied = catalog_write(catalog, change_grants, &change, error);
    arena_free(&change.scratch);
    return applied;
}

bool catalog_grant(Catalog *catalog, List users, List targets, unsigned privileges, Error *error) {
    static const char sql[] =
        "INSERT INTO grants VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET privileges = privileges | ?4";
    return apply_change(catalog, (Change){sql, users, targets, privileges}, error);
}

bool catalog_revoke(Catalog *catalog, List users, List targets, unsigned privileges, Error *error) {
    static const char sql[] =
        "UPDATE grants SET privileges = privileges & ~?4 WHERE user = ?1 AND schema = ?2 AND name = ?3";
    return apply_change(catalog, (Change){sql, users, targets, privileges}, error);
}

/* The source that a schema such as crm.sales is in. */
#define SOURCE_OF(schema) "substr(" schema ", 1, instr(" schema " || '.', '.') - 1)"

bool grants_delete(Store *store, QualifiedName target, Error *error) {
    const char *sql = target.name[0] == '\0' ? "DELETE FROM grants WHERE " SOURCE_OF("schema") " = ?1"
                                             : "DELETE FROM grants WHERE schema = ?1 AND name = ?2";
    return store_run(store, sql, STORE_ARGUMENTS(target.schema, target.name), error) &&
           extension_data_delete(store, target, error);
}

static bool delete_target(Store *store, void *target, Error *error) {
    return grants_delete(store, *(QualifiedName *)target, error);
}

bool catalog_revoke_all(Catalog *catalog, QualifiedName target, Error *error) {
    return catalog_write(catalog, delete_target, &target, error);
}

typedef struct Inquiry {
    const char *user;
    QualifiedName target;
    Arena scratch;
    unsigned privileges;
} Inquiry;

/* clang-format off */
static const char privileges_sql[] =
    "SELECT -1 FROM users WHERE name = ?1 AND is_administrator"
    " UNION ALL SELECT -1 FROM views WHERE ?2 = '" VIEW_SCHEMA "' AND name = ?3 AND owner = ?1"
    " UNION ALL SELECT privileges FROM grants WHERE user IN (?1, '" USER_PUBLIC "')"
    "  AND (schema = ?2 AND name = ?3 OR schema = " SOURCE_OF("?2") " AND name = '')"
    "  AND EXISTS (SELECT 1 FROM users WHERE name = ?1)";
/* clang-format on */

static bool read_privileges(Store *store, void *context, Error *error) {
    Inquiry *inquiry = context;
    List masks = {0};
    TRY(store_query_strings(store, privileges_sql,
                            STORE_ARGUMENTS(inquiry->user, inquiry->target.schema, inquiry->target.name),
                            &inquiry->scratch, &masks, error));
    LIST_EACH (const char, mask, masks) inquiry->privileges |= (unsigned)strtol(mask, NULL, 10) & PRIVILEGE_ALL;
    return true;
}

bool catalog_privileges(Catalog *catalog, const char *user, QualifiedName target, unsigned *out, Error *error) {
    bool is_administrator = string_equal(user, USER_ADMINISTRATOR);
    Inquiry inquiry = {user, target, .privileges = is_administrator ? PRIVILEGE_ALL : 0};
    bool is_read = is_administrator || store_read(catalog->store, read_privileges, &inquiry, error);
    arena_free(&inquiry.scratch);
    *out = is_read ? inquiry.privileges : 0;
    return is_read;
}

typedef struct Listing {
    Arena *arena;
    List *out;
} Listing;

static bool read_grants(Store *store, void *context, Error *error) {
    const Listing *listing = context;
    List rows = {0};
    TRY(store_query(store, "SELECT user, schema, name, privileges FROM grants ORDER BY schema, name, user", NULL,
                    listing->arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        Grant grant = {row[0], {row[1], row[2]}, (unsigned)strtol(row[3], NULL, 10)};
        TRY(list_push_made(listing->arena, listing->out, arena_copy(listing->arena, &grant, sizeof grant, error),
                           error));
    }
    return true;
}

bool catalog_list_grants(const CatalogLookup *lookup, List *out, Error *error) {
    return store_read(lookup->catalog->store, read_grants, &(Listing){lookup->arena, out}, error);
}
