/* system/roles.h: the users, and what they may do. */
#pragma once

#include "system/inventory.h"

/* Of User. */
MUST_CHECK bool roles_list(Inventory *inventory, List *out, Error *error);

/* These set NULL if there is none. */
MUST_CHECK bool roles_find(Inventory *inventory, uint32_t oid, const User **out, Error *error);
MUST_CHECK bool roles_find_named(Inventory *inventory, Text name, const User **out, Error *error);

/* The privileges that can be granted on a table, and their letters in an ACL. Ends with a zeroed one. */
typedef struct TablePrivilege {
    const char *word;
    char letter;
    unsigned needs; /* the Privilege that allows it; 0 if only an administrator has it */
    bool applies_to_columns;
} TablePrivilege;

extern const TablePrivilege table_privileges[];

/* Whether it has any of these Privilege flags there. */
MUST_CHECK bool role_holds(Inventory *inventory, User role, QualifiedName target, unsigned privileges, bool *out,
                           Error *error);

MUST_CHECK bool role_has_privilege(Inventory *inventory, User role, const InventoryRelation *relation,
                                   const TablePrivilege *privilege, bool *out, Error *error);

/* Whether it has any privilege on the relation, or on the schema or one of its relations. */
MUST_CHECK bool role_may_use_relation(Inventory *inventory, User role, const InventoryRelation *relation, bool *out,
                                      Error *error);
MUST_CHECK bool role_may_use_schema(Inventory *inventory, User role, InventorySchema *schema, bool *out, Error *error);

static inline User role_current(const Inventory *inventory) {
    return inventory->host->current_user(inventory->connection);
}
