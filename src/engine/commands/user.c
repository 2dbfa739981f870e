/* engine/commands/user.c: CREATE, ALTER and DROP USER, GRANT and REVOKE. */
#include "engine/access.h"
#include "engine/commands/command.h"
#include "engine/names.h"
#include "engine/scram.h"

enum { MD5_HASH_LENGTH = 35 };

/* A client may send a verifier in place of the password, which then never reaches the gateway. */
static bool set_password(Portal *portal, const char *password, User *user, Error *error) {
    ScramVerifier verifier;
    user->verifier = NULL;
    if (password == NULL) return true;
    if (password[0] == '\0') {
        connection_notice(portal->connection, SEVERITY_NOTICE, SQLSTATE_WARNING,
                          "empty string is not a valid password, clearing password");
        return true;
    }
    if (strlen(password) == MD5_HASH_LENGTH && text_starts_with(text_of(password), "md5"))
        return error_set(error, SQLSTATE_NOT_SUPPORTED, "MD5 password hashes are not supported");
    TRY(scram_parse(password, &verifier) || scram_make(password, &verifier, error));
    user->verifier = scram_format(&verifier, &portal->arena, error);
    return user->verifier != NULL;
}

static bool apply_option(Portal *portal, const AstOption *option, User *user, Error *error) {
    static const char *const always_so[] = {"inherit", "nobypassrls", "nocreatedb", "nocreaterole", "noreplication"};
    const char *name = option->name;
    bool on = !text_starts_with(text_of(name), "no");
    if (string_equal(name, "password")) return set_password(portal, option->value, user, error);
    if (string_equal(name, on ? "superuser" : "nosuperuser")) {
        user->is_administrator = on;
        return true;
    }
    if (string_equal(name, on ? "login" : "nologin")) {
        user->can_log_in = on;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(always_so); i++)
        if (string_equal(name, always_so[i])) return true;
    /* The word is not shown, in case it is a password that lost its keyword. */
    error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "this user option is not supported");
    return error_hint(error, "The options are PASSWORD, [NO]SUPERUSER and [NO]LOGIN.");
}

/* The same for LOGIN and NOLOGIN. */
static const char *option_subject(const AstOption *option) {
    return option->name + (text_starts_with(text_of(option->name), "no") ? 2 : 0);
}

static bool apply_options(Portal *portal, List options, User *user, Error *error) {
    LIST_EACH (const AstOption, option, options) {
        for (size_t i = 0; i < option_at; i++) {
            if (string_equal(option_subject(options.items[i]), option_subject(option)))
                return error_set(error, SQLSTATE_SYNTAX_ERROR, "conflicting or redundant options");
        }
        TRY(apply_option(portal, option, user, error));
    }
    return true;
}

bool create_user_run(Portal *portal, const AstStatement *ast, Error *error) {
    User user = {.name = ast->user.names.items[0], .can_log_in = true};
    return apply_options(portal, ast->user.options, &user, error) &&
           catalog_create_user(portal->connection->engine->catalog, &user, error);
}

/* Sets NULL, and also fills the Error, if there is none. */
static bool find_user(Portal *portal, const char *name, const User **out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    TRY(catalog_find_user(&lookup, name, out, error));
    if (*out == NULL) error_write(error, 0, SQLSTATE_UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
    return true;
}

bool alter_user_run(Portal *portal, const AstStatement *ast, Error *error) {
    Connection *connection = portal->connection;
    const char *name = ast->user.names.count > 0 ? ast->user.names.items[0] : connection->user;
    bool is_own_password = string_equal(name, connection->user);
    LIST_EACH (const AstOption, option, ast->user.options) is_own_password &= string_equal(option->name, "password");
    if (!is_own_password) TRY(access_require_administrator(connection, "changing more than one's own password", error));
    const User *old = NULL;
    TRY(find_user(portal, name, &old, error) && old != NULL);
    User user = *old;
    return apply_options(portal, ast->user.options, &user, error) &&
           catalog_alter_user(connection->engine->catalog, &user, error);
}

bool drop_user_run(Portal *portal, const AstStatement *ast, Error *error) {
    List names = {0};
    LIST_EACH (const char, name, ast->user.names) {
        if (string_equal(name, portal->connection->user))
            return error_set(error, SQLSTATE_OBJECT_IN_USE, "current user cannot be dropped");
        const User *user = NULL;
        TRY(find_user(portal, name, &user, error));
        TRY(user != NULL ? list_push(&portal->arena, &names, name, error)
                         : command_skip(portal, ast->user.if_exists, error));
    }
    return catalog_drop_users(portal->connection->engine->catalog, names, error);
}

static bool add_target(Portal *portal, QualifiedName name, List *targets, Error *error) {
    return list_push_made(&portal->arena, targets, arena_copy(&portal->arena, &name, sizeof name, error), error);
}

static bool find_targets(Portal *portal, const AstGrant *grant, List *out, Error *error) {
    CatalogLookup lookup = portal_lookup(portal);
    LIST_EACH (const char, name, grant->sources) {
        const Source *source = names_source(&lookup, name, error);
        TRY(source && add_target(portal, (QualifiedName){source->name, ""}, out, error));
    }
    LIST_EACH (const AstRelation, name, grant->relations) {
        CatalogRelation found = {0};
        TRY(names_resolve(&lookup, name, &found, error));
        if (found.table != NULL && table_is_private(portal->connection, found.table))
            continue; /* no other user can see it */
        QualifiedName target = found.table != NULL ? (QualifiedName){found.table->schema, found.table->name}
                                                   : (QualifiedName){NAMES_OWN_SCHEMA, found.view->name};
        TRY(add_target(portal, target, out, error));
    }
    return true;
}

bool grant_run(Portal *portal, const AstStatement *ast, Error *error) {
    const AstGrant *grant = &ast->grant;
    unsigned privileges = grant->privileges.count == 0 ? PRIVILEGE_ALL : 0;
    LIST_EACH (const char, name, grant->privileges) {
        if (privilege_from_name(name) == 0) {
            error_write(error, 0, SQLSTATE_INVALID_GRANT_OPERATION, "invalid privilege type \"%s\"", name);
            return error_hint(error, "The privileges are SELECT, INSERT, UPDATE, DELETE and CREATE.");
        }
        privileges |= privilege_from_name(name);
    }
    List targets = {0};
    TRY(find_targets(portal, grant, &targets, error));
    Catalog *catalog = portal->connection->engine->catalog;
    return (ast->kind == STATEMENT_GRANT ? catalog_grant : catalog_revoke)(catalog, grant->users, targets, privileges,
                                                                           error);
}
