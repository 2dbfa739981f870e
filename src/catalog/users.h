/* catalog/users.h: users and what they are granted. Every change makes catalog_version grow.
 *
 * The administrator `weir` always exists, and is not stored: its password is the server's concern. */
#pragma once

#include "catalog/catalog.h"

#define USER_ADMINISTRATOR "weir"
#define USER_PUBLIC "public" /* as a grantee: everyone */

typedef struct User {
    const char *name;
    const char *verifier; /* as in pg_authid: SCRAM-SHA-256$...; NULL for no password */
    bool is_administrator, can_log_in;
    uint32_t oid; /* given by the catalog */
} User;

/* A name in use is 42710, and a reserved one 42939. */
MUST_CHECK bool catalog_create_user(Catalog *catalog, const User *user, Error *error);

/* Replaces all but the name. A missing user is 42704, here and below. */
MUST_CHECK bool catalog_alter_user(Catalog *catalog, const User *user, Error *error);

/* Drops all of a List of char, with their grants, or none. One who owns a view is 2BP01. */
MUST_CHECK bool catalog_drop_users(Catalog *catalog, List names, Error *error);

/* Sets NULL if there is none. These need only the lookup's catalog and arena. */
MUST_CHECK bool catalog_find_user(const CatalogLookup *lookup, const char *name, const User **out, Error *error);
MUST_CHECK bool catalog_list_users(const CatalogLookup *lookup, List *out, Error *error);

typedef enum Privilege {
    PRIVILEGE_SELECT = 1,
    PRIVILEGE_INSERT = 2,
    PRIVILEGE_UPDATE = 4,
    PRIVILEGE_DELETE = 8,
    PRIVILEGE_CREATE = 16,
    PRIVILEGE_ALL = 31,
} Privilege;

/* 0 for a word that names none. */
unsigned privilege_from_name(const char *name);

/* For every pair from a List of char and a List of QualifiedName, or for none. A target is a table or view, or a whole
 * source as {source, ""}, which covers all its schemas. Grants go when their view is dropped or their source detached.
 */
MUST_CHECK bool catalog_grant(Catalog *catalog, List users, List targets, unsigned privileges, Error *error);
MUST_CHECK bool catalog_revoke(Catalog *catalog, List users, List targets, unsigned privileges, Error *error);

/* For a table that was dropped, so that the next of its name starts with no grants and no extension's data. */
MUST_CHECK bool catalog_revoke_all(Catalog *catalog, QualifiedName target, Error *error);

/* What the user may do there: all for an administrator or the view's owner, none for a user who is gone, and else
 * what was granted to the user or to everyone, on the target or on its source. */
MUST_CHECK bool catalog_privileges(Catalog *catalog, const char *user, QualifiedName target, unsigned *out,
                                   Error *error);

/* Random text that lasts as long as the catalog, as a salt that changed would show that its user does not exist. */
MUST_CHECK const char *catalog_login_secret(const CatalogLookup *lookup, Error *error);
