/* dialect/write/table_ddl.h: statements about whole tables, in a source's own SQL. Each call may refuse. */
#pragma once

#include "dialect/writer.h"

/* A table to be made. Its keys are the table's indexes, and a constraint's name may be NULL. Defaults and checks are in
 * Weir's SQL, and a column's traits may be "generated", "identity", "identity=always" and "serial". */
typedef struct TableDefinition {
    Table table;
    List row;              /* of Column, one for each of the table's */
    const Expr **defaults; /* likewise: its default or generated value, or NULL */
    List conditions;       /* of Expr, one for each of the table's checks */
    bool is_unlogged;
} TableDefinition;

MUST_CHECK const char *dialect_create_table(Writer *writer, const TableDefinition *definition);

/* These two take a List of Table, and give one or more statements. */
MUST_CHECK bool dialect_drop_tables(Writer *writer, List tables, bool cascades, List *out);
MUST_CHECK const char *dialect_truncate(Writer *writer, List tables, bool restarts_identity, bool cascades);

/* Keeps other transactions from changing the table until this one ends. */
MUST_CHECK const char *dialect_lock_table(Writer *writer, const Table *table);
