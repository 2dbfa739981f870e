/* system/roles.h: users as roles with OIDs, and what they may do. */
#pragma once

#include "system/inventory.h"

typedef struct Role {
    const char *name;
    uint32_t oid;
    bool is_administrator;
} Role;

/* Of Role. */
MUST_CHECK bool roles_list(Inventory *inventory, List *out, Error *error);

/* These set NULL if there is none. */
MUST_CHECK bool roles_find(Inventory *inventory, uint32_t oid, const Role **out, Error *error);
MUST_CHECK bool roles_find_named(Inventory *inventory, Text name, const Role **out, Error *error);

/* The privileges that can be granted on a table, and their letters in an ACL. Ends with a zeroed one. */
typedef struct TablePrivilege {
    const char *word;
    char letter;
    const char *needs; /* the privilege of Weir's that allows it; NULL if only an administrator has it */
    bool applies_to_columns;
} TablePrivilege;

extern const TablePrivilege table_privileges[];

MUST_CHECK bool role_has_privilege(Inventory *inventory, SystemRole role, const InventoryRelation *relation,
                                   const TablePrivilege *privilege, bool *out, Error *error);

/* Whether it has any privilege on the relation, or on the schema or one of its relations. */
MUST_CHECK bool role_may_use_relation(Inventory *inventory, SystemRole role, const InventoryRelation *relation,
                                      bool *out, Error *error);
MUST_CHECK bool role_may_use_schema(Inventory *inventory, SystemRole role, InventorySchema *schema, bool *out,
                                    Error *error);

static inline SystemRole role_current(const Inventory *inventory) {
    return inventory->host->current_role(inventory->connection);
}

static inline SystemRole role_identity(const Role *role) { return (SystemRole){role->name, role->is_administrator}; }
