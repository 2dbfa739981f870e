/* dialect/write/change.h: INSERT, UPDATE and DELETE in a source's own SQL. Each call may refuse; see dialect/writer.h.
 */
#pragma once

#include "dialect/writer.h"

typedef enum ChangeKind { CHANGE_INSERT, CHANGE_UPDATE, CHANGE_DELETE } ChangeKind;

typedef struct ColumnValue {
    size_t position;   /* in the table, from 0 */
    const Expr *value; /* of the column's type; NULL for DEFAULT, which only an update states */
} ColumnValue;

/* ON CONFLICT, for the source to carry out. */
typedef struct Conflict {
    const TableIndex *index; /* NULL for any */
    List existing, proposed; /* of Column, one for each of the table's */
    List values;             /* of ColumnValue, over those; none for DO NOTHING */
    const Expr *condition;
} Conflict;

/* One thing that a statement does to rows. Its values are columns of the query that feeds it. */
typedef struct Change {
    ChangeKind kind;
    const Table *table;
    List values;   /* of ColumnValue */
    List identity; /* of ColumnValue: which row to update or delete */
    bool overrides_identity;
    const Conflict *conflict;
    List returned; /* of Column, of a scan of the table: what to read back from each row that it changes */
} Change;

typedef struct ChangeParameter {
    const Expr *value;         /* names no column, or is a column of the feeding query */
    const TableColumn *column; /* that it goes into or is matched with; NULL if it is an operand */
} ChangeParameter;

typedef struct ChangeSql {
    const char *text;
    List parameters; /* of ChangeParameter */
} ChangeSql;

/* The statement that makes the change for one row. */
MUST_CHECK bool dialect_change_row(Writer *writer, const Change *change, ChangeSql *out);

/* The statement that makes it for all the rows of an optimized plan, which then need not run. For an update or a
 * delete, `anchor` is an output of the plan that is a column of the target's scan, unchanged. */
MUST_CHECK bool dialect_change_all(Writer *writer, const Change *change, const Plan *rows, const Column *anchor,
                                   ChangeSql *out);
