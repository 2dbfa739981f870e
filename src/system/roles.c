/* system/roles.c: the users, and what they may do. */
#include "system/roles.h"

const TablePrivilege table_privileges[] = {
    {"INSERT", 'a', PRIVILEGE_INSERT, true},
    {"SELECT", 'r', PRIVILEGE_SELECT, true},
    {"UPDATE", 'w', PRIVILEGE_UPDATE, true},
    {"DELETE", 'd', PRIVILEGE_DELETE},
    {"TRUNCATE", 'D', PRIVILEGE_DELETE},
    {"REFERENCES", 'x', 0, true},
    {"TRIGGER", 't', 0},
    {0},
};

bool roles_list(Inventory *inventory, List *out, Error *error) {
    if (!inventory->roles.is_read) {
        List roles = {0};
        TRY(catalog_list_users(&inventory->lookup, &roles, error));
        inventory->roles = (Listing){true, roles};
    }
    *out = inventory->roles.items;
    return true;
}

bool roles_find(Inventory *inventory, uint32_t oid, const User **out, Error *error) {
    List roles;
    *out = NULL;
    TRY(roles_list(inventory, &roles, error));
    LIST_EACH (const User, role, roles) {
        if (role->oid == oid) *out = role;
    }
    return true;
}

bool roles_find_named(Inventory *inventory, Text name, const User **out, Error *error) {
    List roles;
    *out = NULL;
    TRY(roles_list(inventory, &roles, error));
    LIST_EACH (const User, role, roles) {
        if (text_is(name, role->name)) *out = role;
    }
    return true;
}

bool role_holds(Inventory *inventory, User role, QualifiedName target, unsigned privileges, bool *out, Error *error) {
    unsigned held = PRIVILEGE_ALL;
    TRY(role.is_administrator || catalog_privileges(inventory->lookup.catalog, role.name, target, &held, error));
    *out = (held & privileges) != 0;
    return true;
}

bool role_has_privilege(Inventory *inventory, User role, const InventoryRelation *relation,
                        const TablePrivilege *privilege, bool *out, Error *error) {
    const SystemSchema *builtin = relation->schema->builtin;
    *out = role.is_administrator ||
           (relation->schema->oid == OID_TEMPORARY && string_equal(role.name, role_current(inventory).name));
    if (*out || privilege->needs == 0 || relation->kind == 'i') return true;
    if (builtin != NULL) {
        *out = privilege->letter == 'r' &&
               !(system_table_named(builtin, relation->name)->flags & TABLE_FOR_ADMINISTRATORS);
        return true;
    }
    QualifiedName name = {relation->schema->name, relation->name};
    return role_holds(inventory, role, name, privilege->needs, out, error);
}

bool role_may_use_relation(Inventory *inventory, User role, const InventoryRelation *relation, bool *out,
                           Error *error) {
    *out = false;
    for (const TablePrivilege *privilege = table_privileges; !*out && privilege->word != NULL; privilege++)
        TRY(role_has_privilege(inventory, role, relation, privilege, out, error));
    return true;
}

bool role_may_use_schema(Inventory *inventory, User role, InventorySchema *schema, bool *out, Error *error) {
    List tables = {0};
    *out = schema->source == NULL;
    TRY(*out || role_holds(inventory, role, (QualifiedName){schema->name, ""}, PRIVILEGE_ALL, out, error));
    TRY(*out || inventory_tables(inventory, schema, &tables, error));
    for (size_t i = 0; !*out && i < tables.count; i++)
        TRY(role_may_use_relation(inventory, role, tables.items[i], out, error));
    return true;
}
