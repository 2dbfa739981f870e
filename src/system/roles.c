/* system/roles.c: users as roles with OIDs, and what they may do. */
#include "system/roles.h"

const TablePrivilege table_privileges[] = {
    {"INSERT", 'a', "INSERT", true}, {"SELECT", 'r', "SELECT", true},
    {"UPDATE", 'w', "UPDATE", true}, {"DELETE", 'd', "DELETE"},
    {"TRUNCATE", 'D', "DELETE"},     {"REFERENCES", 'x', NULL, true},
    {"TRIGGER", 't', NULL},          {0},
};

bool roles_list(Inventory *inventory, List *out, Error *error) {
    if (!inventory->roles.is_read) {
        Arena *arena = &inventory->arena;
        List users = {0}, roles = {0};
        TRY(inventory->host->list_roles(inventory->connection, arena, &users, error));
        LIST_EACH (const SystemRole, user, users) {
            Role role = {user->name, OID_OWNER, user->is_administrator};
            if (!string_equal(user->name, inventory->host->owner))
                TRY(catalog_oid(inventory->lookup.catalog, OBJECT_ROLE, (QualifiedName){"", user->name}, &role.oid,
                                error));
            TRY(list_push_made(arena, &roles, arena_copy(arena, &role, sizeof role, error), error));
        }
        inventory->roles = (Listing){true, roles};
    }
    *out = inventory->roles.items;
    return true;
}

bool roles_find(Inventory *inventory, uint32_t oid, const Role **out, Error *error) {
    List roles;
    *out = NULL;
    TRY(roles_list(inventory, &roles, error));
    LIST_EACH (const Role, role, roles) {
        if (role->oid == oid) *out = role;
    }
    return true;
}

bool roles_find_named(Inventory *inventory, Text name, const Role **out, Error *error) {
    List roles;
    *out = NULL;
    TRY(roles_list(inventory, &roles, error));
    LIST_EACH (const Role, role, roles) {
        if (text_is(name, role->name)) *out = role;
    }
    return true;
}

bool role_has_privilege(Inventory *inventory, SystemRole role, const InventoryRelation *relation,
                        const TablePrivilege *privilege, bool *out, Error *error) {
    const SystemSchema *builtin = relation->schema->builtin;
    *out = role.is_administrator;
    if (*out || privilege->needs == NULL || relation->kind == 'i') return true;
    if (builtin != NULL) {
        *out = privilege->letter == 'r' &&
               !(system_table_named(builtin, relation->name)->flags & TABLE_FOR_ADMINISTRATORS);
        return true;
    }
    QualifiedName name = {relation->schema->name, relation->name};
    return inventory->host->has_privilege(inventory->connection, role.name, name, privilege->needs, out, error);
}

bool role_may_use_relation(Inventory *inventory, SystemRole role, const InventoryRelation *relation, bool *out,
                           Error *error) {
    *out = false;
    for (const TablePrivilege *privilege = table_privileges; !*out && privilege->word != NULL; privilege++)
        TRY(role_has_privilege(inventory, role, relation, privilege, out, error));
    return true;
}

bool role_may_use_schema(Inventory *inventory, SystemRole role, InventorySchema *schema, bool *out, Error *error) {
    static const char *const words[] = {"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE"};
    QualifiedName whole = {schema->name, NULL};
    List tables = {0};
    *out = role.is_administrator || schema->source == NULL;
    for (size_t i = 0; !*out && i < COUNT_OF(words); i++)
        TRY(inventory->host->has_privilege(inventory->connection, role.name, whole, words[i], out, error));
    TRY(*out || inventory_tables(inventory, schema, &tables, error));
    for (size_t i = 0; !*out && i < tables.count; i++)
        TRY(role_may_use_relation(inventory, role, tables.items[i], out, error));
    return true;
}
