/* binder/write/write.h: binds a statement that changes rows, as a query and what to do with each row that it gives. */
#pragma once

#include "binder/binder.h"
#include "dialect/write/change.h"
#include "dialect/write/table_ddl.h"
#include "sql/ast_statement.h"

typedef enum WriteMode {
    WRITE_NATIVE, /* the source is to pick the rows to change, and to settle conflicts */
    WRITE_BY_ROW, /* the query locks and identifies them, and finds the conflicts */
} WriteMode;

/* Columns in which no two rows that make a change may agree, unless one of them is NULL. */
typedef struct RowKey {
    List columns;
    const char *command; /* that fails with 21000 at a second row; NULL to pass that row over */
} RowKey;

/* RETURNING: a query over a row for each change, which has the changes' `returned` columns and then the carried. */
typedef struct Returning {
    Query query; /* has no plan if the statement returns nothing */
    struct RowFeed *feed;
    List carried; /* of Column, of the feeding query */
} Returning;

/* INSERT OVERWRITE: the rows that agree with a new one in these columns go first. */
typedef struct Overwrite {
    List fixed;   /* of ColumnValue, which name no column */
    List varying; /* of ColumnValue, which are columns of the feeding query */
} Overwrite;

typedef struct WritePlan {
    const Table *table;
    WriteMode mode; /* WRITE_BY_ROW also where the two are the same */
    Query rows;
    List columns;           /* of Column: the outputs of `rows` */
    List changes;           /* of Change */
    const Column *selector; /* the index of each row's change; NULL if there is only one */
    const Column *anchor;   /* see dialect_change_all */
    List keys;              /* of RowKey */
    Returning returning;
    const Overwrite *overwrite;
    bool reads_table; /* the statement names a column of its target */
} WritePlan;

/* INSERT, UPDATE, DELETE or MERGE. The caller has found the target. */
MUST_CHECK WritePlan *binder_bind_write(Binder *binder, const AstStatement *ast, const Table *table, WriteMode mode);

/* Inserts a query's rows into the table's first columns. */
MUST_CHECK WritePlan *binder_bind_load(Binder *binder, const Table *table, Query query);

/* Deletes the rows that have one of the keys, which are arrays with a Value for each of a List of ColumnValue. */
MUST_CHECK WritePlan *binder_bind_clearing(Binder *binder, const Table *table, List columns, List keys, WriteMode mode);

/* A column by the name that a statement gives it, or 42703. */
MUST_CHECK bool binder_find_column(const Table *table, const char *name, int position, size_t *out, Error *error);

/* These two fill in a definition whose table has its names and its source. */
MUST_CHECK bool binder_define_table(Binder *binder, const AstCreateTable *ast, TableDefinition *definition);
MUST_CHECK bool binder_define_table_as(Binder *binder, const AstCreateTable *ast, List outputs,
                                       TableDefinition *definition);
