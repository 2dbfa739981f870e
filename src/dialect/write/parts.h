/* dialect/write/parts.h: the clauses that writes and DDL share. */
#pragma once

#include "dialect/expression.h"
#include "dialect/write/change.h"

MUST_CHECK const Sql *write_table(Writer *writer, const Table *table);

/* Text that the source itself gave out, or that Weir has parsed and the source reads the same way. */
MUST_CHECK const Sql *write_verbatim(Writer *writer, const char *text);

/* Appends a Binding for each of a List of Column, which are a table's. */
MUST_CHECK bool bind_stored_columns(Writer *writer, const char *qualifier, List columns, List *scope);

/* A parameter that goes into a column, or is matched with it. */
MUST_CHECK const Sql *write_marker(Writer *writer, const Table *table, const ColumnValue *value);

/* A value for a column: a parameter if it is fixed, and else for the source to compute. */
MUST_CHECK const Sql *write_stored(Writer *writer, List scope, const Table *table, const ColumnValue *value);

/* Appends `column = value`, or what stands for DEFAULT if there is no value. */
MUST_CHECK bool add_assignment(Writer *writer, const Table *table, const ColumnValue *column, const Sql *value,
                               List *out);

/* `rows` is a VALUES list or a query; NULL for DEFAULT VALUES. */
MUST_CHECK const Sql *write_insert(Writer *writer, const Change *change, const Sql *rows);

/* VALUES, of a List of Lists of Sql. */
MUST_CHECK const Sql *write_values(Writer *writer, List rows);

/* What an UPDATE or a DELETE is made of. Each List is of Sql. */
typedef struct RowChoice {
    const char *alias; /* NULL for none */
    List assignments, others, conditions;
} RowChoice;

MUST_CHECK const Sql *write_update_or_delete(Writer *writer, const Change *change, const RowChoice *choice);

MUST_CHECK bool change_sql_finish(Writer *writer, const Sql *statement, ChangeSql *out);
