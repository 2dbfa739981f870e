/* system/constraints.h: a table's keys and indexes, as the catalogs number them and as SQL spells them. */
#pragma once

#include "system/inventory.h"

typedef struct Constraint {
    InventoryRelation *owner;
    const char *name;
    uint32_t oid;
    char type;               /* as pg_constraint.contype */
    List columns;            /* of char */
    const TableIndex *index; /* of a primary key or a unique constraint */
    const char *check;       /* the expression of a check */
    const ForeignKey *key;
    QualifiedName target; /* of a foreign key */
} Constraint;

/* Appends each Constraint of a loaded table. */
MUST_CHECK bool constraints_list(Inventory *inventory, InventoryRelation *table, Arena *arena, List *out, Error *error);

/* Sets NULL if there is none. */
MUST_CHECK bool constraints_find(Inventory *inventory, uint32_t oid, Arena *arena, const Constraint **out,
                                 Error *error);

/* Loads the table that a foreign key points to, and finds the unique index on its columns. Either may be NULL. */
MUST_CHECK bool constraint_load_target(Inventory *inventory, const Constraint *constraint, InventoryRelation **table,
                                       const TableIndex **index, Error *error);

/* As pg_get_constraintdef gives it. */
MUST_CHECK bool constraint_write(Inventory *inventory, const Constraint *constraint, Buffer *out, Error *error);

/* "CASCADE" for 'c', and so on. */
const char *constraint_action_name(char action);

/* As pg_get_indexdef gives it, for a loaded index. A pretty one names its table's schema only where that is needed. */
MUST_CHECK bool index_write(Inventory *inventory, const InventoryRelation *index, bool is_pretty, Buffer *out,
                            Error *error);
void index_write_part(const Table *table, const IndexPart *part, Buffer *out);

/* Takes off one pair that encloses it all, as the pretty forms do. */
Text expression_without_brackets(Text text);

/* From 1; 0 if the table has no such column. */
int table_column_number(const Table *table, const char *name);

/* The OID of something that is named only within its table, and the way back, which gives 0 for any other OID. */
MUST_CHECK bool table_part_oid(Inventory *inventory, uint32_t table, char sort, const char *name, uint32_t *out,
                               Error *error);
uint32_t table_part_owner(const Inventory *inventory, uint32_t oid);
