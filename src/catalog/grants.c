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
} Change;

static bool change_grants(Store *store, void *context, Error *error) {
    const Change *change = context;
    char privileges[16];
    snprintf(privileges, sizeof privileges, "%u", change->privileges & PRIVILEGE_ALL);
    LIST_EACH (const char, user, change->users) {
        if (!string_equal(user, USER_PUBLIC)) TRY(users_require(store, user, error));
        LIST_EACH (const QualifiedName, target, change->targets) {
            TRY(store_run(store, change->sql, STORE_ARGUMENTS(user, target->schema, target->name, privileges), error));
        }
    }
    return store_run(store, "DELETE FROM grants WHERE privileges = 0", NULL, error);
}

bool catalog_grant(Catalog *catalog, List users, List targets, unsigned privileges, Error *error) {
    static const char sql[] =
        "INSERT INTO grants VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET privileges = privileges | ?4";
    return catalog_write(catalog, change_grants, &(Change){sql, users, targets, privileges}, error);
}

bool catalog_revoke(Catalog *catalog, List users, List targets, unsigned privileges, Error *error) {
    static const char sql[] =
        "UPDATE grants SET privileges = privileges & ~?4 WHERE user = ?1 AND schema = ?2 AND name = ?3";
    return catalog_write(catalog, change_grants, &(Change){sql, users, targets, privileges}, error);
}

/* The source that a schema such as crm.sales is in. */
#define SOURCE_OF(schema) "substr(" schema ", 1, instr(" schema " || '.', '.') - 1)"

bool target_forget(Store *store, QualifiedName target, Error *error) {
    const char *sql = target.name[0] == '\0' ? "DELETE FROM grants WHERE " SOURCE_OF("schema") " = ?1"
                                             : "DELETE FROM grants WHERE schema = ?1 AND name = ?2";
    return store_run(store, sql, STORE_ARGUMENTS(target.schema, target.name), error) &&
           extension_data_delete(store, target, error);
}

static bool delete_target(Store *store, void *target, Error *error) {
    return target_forget(store, *(QualifiedName *)target, error);
}

bool catalog_revoke_all(Catalog *catalog, QualifiedName target, Error *error) {
    return catalog_write(catalog, delete_target, &target, error);
}

/* clang-format off */
static const char privileges_sql[] =
    "SELECT -1 FROM users WHERE name = ?1 AND is_administrator"
    " UNION ALL SELECT -1 FROM views WHERE ?2 = '" CATALOG_OWN_SCHEMA "' AND name = ?3 AND owner = ?1"
    " UNION ALL SELECT privileges FROM grants WHERE user IN (?1, '" USER_PUBLIC "')"
    "  AND (schema = ?2 AND name = ?3 OR schema = " SOURCE_OF("?2") " AND name = '')"
    "  AND (?1 = '" USER_PUBLIC "' OR EXISTS (SELECT 1 FROM users WHERE name = ?1))";
/* clang-format on */

bool catalog_privileges(Catalog *catalog, const char *user, QualifiedName target, unsigned *out, Error *error) {
    *out = string_equal(user, USER_ADMINISTRATOR) ? PRIVILEGE_ALL : 0;
    if (*out != 0) return true;
    Arena scratch = {0};
    List rows = {0};
    bool is_read = store_select(catalog->store, privileges_sql, STORE_ARGUMENTS(user, target.schema, target.name),
                                &scratch, &rows, error);
    LIST_EACH (const char *, row, rows) *out |= is_read ? (unsigned)strtol(row[0], NULL, 10) & PRIVILEGE_ALL : 0;
    arena_free(&scratch);
    return is_read;
}
