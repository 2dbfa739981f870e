/* sql/ast_statement.h: the syntax tree of statements. The conventions are those of sql/ast.h.
 * A member called `..._text` is a piece of the input, as written, that parses again by itself. */
#pragma once

#include "sql/ast.h"

/* An item of a list such as WITH (a 1, b = 'x', c). The old syntaxes of COPY and EXPLAIN arrive under the new names. */
typedef struct AstOption {
    const char *name;  /* a.b is joined with its dot */
    const char *value; /* the word, string or number; "*" for a star; NULL when there is none, or a list */
    List values;       /* strings: a bracketed list, as in FORCE_QUOTE (a, b) */
    int position;
} AstOption;

/* An item of PARTITION (a = 1, b). */
typedef struct AstPartitionValue {
    const char *column;
    AstExpr *value; /* may be NULL only in INSERT OVERWRITE */
    int position;
} AstPartitionValue;

/* ---- Writes ---- */

typedef struct AstAssignTarget {
    const char *column;
    AstExpr *path; /* for a[1] or a.f: the whole target as an AST_SUBSCRIPT or AST_FIELD; else NULL */
    int position;
} AstAssignTarget;

/* SET a = value, or SET (a, b) = value, where the value should be an AST_ROW or an AST_SCALAR_SUBQUERY. */
typedef struct AstAssignment {
    List targets; /* AstAssignTarget */
    bool is_multiple;
    AstExpr *value;
} AstAssignment;

typedef struct AstIndexKey {
    const char *column; /* NULL for an expression */
    AstExpr *expr;      /* an AST_COLUMN for a column */
    const char *expr_text;
    List collation, operator_class; /* dotted names */
    bool descending;
    AstNullsOrder nulls;
    int position;
} AstIndexKey;

typedef struct AstOnConflict {
    List keys; /* AstIndexKey */
    AstExpr *key_where;
    const char *constraint;
    List assignments; /* AstAssignment; empty for DO NOTHING */
    AstExpr *where;
    int position;
} AstOnConflict;

typedef enum AstOverriding { AST_OVERRIDING_NONE, AST_OVERRIDING_USER, AST_OVERRIDING_SYSTEM } AstOverriding;

typedef enum AstMergeAction { AST_MERGE_NOTHING, AST_MERGE_INSERT, AST_MERGE_UPDATE, AST_MERGE_DELETE } AstMergeAction;

typedef struct AstMergeClause {
    bool matched;
    AstExpr *condition;
    AstMergeAction action;
    List assignments; /* UPDATE: AstAssignment */
    List columns;     /* INSERT: AstAssignTarget */
    List values;      /* INSERT: AstExpr; empty for DEFAULT VALUES */
    AstOverriding overriding;
    int position;
} AstMergeClause;

/* INSERT, UPDATE, DELETE and MERGE. */
typedef struct AstWrite {
    AstWith *with;
    AstRelation *table;
    const char *alias;
    List returning; /* AstTarget */

    List columns;    /* INSERT: AstAssignTarget */
    AstQuery *query; /* INSERT: NULL for DEFAULT VALUES */
    AstOverriding overriding;
    AstOnConflict *on_conflict;
    bool overwrite;
    List partition; /* INSERT OVERWRITE: AstPartitionValue */

    List assignments;   /* UPDATE: AstAssignment */
    List from;          /* AstFrom: UPDATE's FROM, DELETE's USING, or MERGE's one USING item */
    AstExpr *where;     /* for MERGE, its ON */
    List merge_clauses; /* AstMergeClause */
} AstWrite;

/* Exactly one of `table`, `query` and `function` is set. */
typedef struct AstCopy {
    AstRelation *table;
    List columns;        /* names */
    AstStatement *query; /* COPY (query or write) TO */
    AstExpr *function;   /* COPY weir.relation('hash', 'columns') FROM: an AST_CALL with string constants */
    bool is_from;
    bool is_program;
    const char *file; /* NULL for STDIN and STDOUT */
    List options;     /* AstOption */
    AstExpr *where;
} AstCopy;

/* ---- Definitions ---- */

typedef enum AstConstraintKind {
    AST_CONSTRAINT_NULL,
    AST_CONSTRAINT_NOT_NULL,
    AST_CONSTRAINT_DEFAULT,   /* expr */
    AST_CONSTRAINT_CHECK,     /* expr */
    AST_CONSTRAINT_GENERATED, /* GENERATED ALWAYS AS (expr) STORED */
    AST_CONSTRAINT_IDENTITY,  /* always */
    AST_CONSTRAINT_UNIQUE,
    AST_CONSTRAINT_PRIMARY_KEY,
    AST_CONSTRAINT_FOREIGN_KEY,
} AstConstraintKind;

typedef enum AstKeyAction {
    AST_KEY_NO_ACTION,
    AST_KEY_RESTRICT,
    AST_KEY_CASCADE,
    AST_KEY_SET_NULL,
    AST_KEY_SET_DEFAULT,
} AstKeyAction;

typedef struct AstConstraint {
    AstConstraintKind kind;
    const char *name;
    AstExpr *expr;
    const char *expr_text;
    List columns; /* names; empty in a column's own constraint */
    AstRelation *references;
    List referenced_columns; /* names */
    AstKeyAction on_update, on_delete;
    bool match_full, always, nulls_not_distinct, deferrable, initially_deferred;
    int position;
} AstConstraint;

typedef struct AstColumnDefinition {
    const char *name;
    AstType *type;
    List collation;   /* dotted name */
    List constraints; /* AstConstraint */
    int position;
} AstColumnDefinition;

typedef enum AstOnCommit {
    AST_ON_COMMIT_UNSAID,
    AST_ON_COMMIT_PRESERVE_ROWS,
    AST_ON_COMMIT_DELETE_ROWS,
    AST_ON_COMMIT_DROP,
} AstOnCommit;

/* CREATE TABLE, CREATE TABLE AS (also SELECT INTO) and CACHE TABLE. */
typedef struct AstCreateTable {
    AstRelation *table;
    bool temporary, unlogged, if_not_exists;
    List options; /* AstOption */
    AstOnCommit on_commit;

    List columns;           /* AstColumnDefinition */
    List constraints;       /* AstConstraint */
    List partition_columns; /* AstTypedName: PARTITIONED BY */
    const char *location;

    AstQuery *query;   /* NULL in CACHE TABLE without AS */
    List column_names; /* names */
    bool with_no_data;
} AstCreateTable;

typedef struct AstCreateView {
    AstRelation *view;
    bool or_replace, temporary;
    List column_names; /* names */
    List options;      /* AstOption */
    AstQuery *query;
    const char *query_text;
} AstCreateView;

typedef struct AstCreateIndex {
    const char *name; /* NULL to have one made up */
    AstRelation *table;
    bool unique, concurrently, if_not_exists, nulls_not_distinct;
    const char *method;
    List keys;    /* AstIndexKey */
    List include; /* names */
    List options; /* AstOption */
    AstExpr *where;
} AstCreateIndex;

/* DROP TABLE, VIEW and INDEX, TRUNCATE and UNCACHE TABLE. */
typedef struct AstDrop {
    List relations;     /* AstRelation */
    AstRelation *table; /* DROP INDEX ... ON table */
    bool if_exists, cascade, concurrently, restart_identity;
} AstDrop;

/* ALTER TABLE's three partition statements, and SHOW PARTITIONS. */
typedef struct AstPartition {
    AstRelation *table;
    List values;          /* ADD, DROP: AstPartitionValue */
    bool if_exists;       /* DROP */
    bool if_not_exists;   /* ADD */
    AstRelation *member;  /* ADD ... TABLE member */
    const char *location; /* ADD ... LOCATION 'folder' */
    AstExpr *where;       /* SHOW */
} AstPartition;

/* ATTACH, DETACH and ALTER SOURCE. */
typedef struct AstAttach {
    const char *name;
    const char *uri;
    List options;   /* AstOption */
    bool if_exists; /* DETACH */
    bool resets;    /* ALTER SOURCE: RESET rather than SET */
} AstAttach;

/* CREATE, ALTER and DROP USER (or ROLE). */
typedef struct AstUser {
    List names; /* one, except in DROP; CURRENT_USER in ALTER leaves it empty */
    bool if_exists;
    List options; /* AstOption: "password" (no value for PASSWORD NULL), or a word such as "superuser" or "nologin" */
} AstUser;

/* GRANT and REVOKE. */
typedef struct AstGrant {
    List privileges; /* lower-case words, not yet checked; empty for ALL */
    List sources;    /* names: ON SOURCE, or */
    List relations;  /* AstRelation: ON [TABLE] */
    List users;      /* names; PUBLIC is "public" */
} AstGrant;

/* ---- The connection's state ---- */

/* SET and RESET. The special forms arrive under their settings' names: TIME ZONE is "timezone", NAMES is
 * "client_encoding", SCHEMA is "search_path", ROLE is "role", SESSION AUTHORIZATION is "session_authorization", and
 * TRANSACTION ISOLATION LEVEL is "transaction_isolation". The same goes for SHOW. */
typedef struct AstSet {
    const char *name; /* a.b is joined with its dot; NULL for RESET ALL */
    bool local;
    /* AstExpr: AST_STRING (words too), AST_INTEGER or AST_DECIMAL; for SET TIME ZONE INTERVAL '...', an AST_CAST.
     * Empty for DEFAULT, and in RESET. */
    List values;
} AstSet;

typedef enum AstIsolation {
    AST_ISOLATION_UNSAID,
    AST_READ_UNCOMMITTED,
    AST_READ_COMMITTED,
    AST_REPEATABLE_READ,
    AST_SERIALIZABLE,
} AstIsolation;

typedef enum AstSwitch { AST_UNSAID, AST_ON, AST_OFF } AstSwitch;

typedef struct AstTransaction {
    AstIsolation isolation;
    AstSwitch read_only, deferrable;
    bool is_start; /* BEGIN was spelt START TRANSACTION, which is then its command tag */
    bool chain;    /* COMMIT and ROLLBACK AND CHAIN */
} AstTransaction;

typedef struct AstDeclare {
    const char *name;
    AstSwitch scroll;
    bool binary, with_hold;
    AstQuery *query;
    const char *query_text;
} AstDeclare;

typedef enum AstDirection { AST_FORWARD, AST_BACKWARD, AST_ABSOLUTE, AST_RELATIVE } AstDirection;

#define AST_FETCH_ALL INT64_MAX

/* FETCH and MOVE. NEXT is FORWARD 1, PRIOR is BACKWARD 1, FIRST is ABSOLUTE 1 and LAST is ABSOLUTE -1. */
typedef struct AstFetch {
    const char *name;
    AstDirection direction;
    int64_t count; /* may be negative */
} AstFetch;

typedef struct AstPrepare {
    const char *name;
    List types;              /* AstType */
    AstStatement *statement; /* with its own text */
} AstPrepare;

typedef struct AstExecute {
    const char *name;
    List args; /* AstExpr */
} AstExecute;

typedef struct AstExplain {
    List options; /* AstOption */
    AstStatement *statement;
} AstExplain;

/* LOAD and UNLOAD. */
typedef struct AstLoad {
    const char *name;
    bool cascade;
} AstLoad;

typedef enum AstDiscard { AST_DISCARD_ALL, AST_DISCARD_PLANS, AST_DISCARD_SEQUENCES, AST_DISCARD_TEMP } AstDiscard;

/* ---- Statements ---- */

/* Each comment names the member of AstStatement that this kind and those below it use. */
typedef enum AstStatementKind {
    STATEMENT_QUERY,  /* query */
    STATEMENT_INSERT, /* write */
    STATEMENT_UPDATE,
    STATEMENT_DELETE,
    STATEMENT_MERGE,
    STATEMENT_COPY,         /* copy */
    STATEMENT_EXPLAIN,      /* explain */
    STATEMENT_CREATE_TABLE, /* create_table */
    STATEMENT_CREATE_TABLE_AS,
    STATEMENT_CACHE_TABLE,
    STATEMENT_CREATE_VIEW,  /* create_view */
    STATEMENT_CREATE_INDEX, /* create_index */
    STATEMENT_DROP_TABLE,   /* drop */
    STATEMENT_DROP_VIEW,
    STATEMENT_DROP_INDEX,
    STATEMENT_TRUNCATE,
    STATEMENT_UNCACHE_TABLE,
    STATEMENT_SHOW_COLUMNS, /* relation; also spelt DESCRIBE */
    STATEMENT_SHOW_INDEXES, /* relation, which from here on may be NULL */
    STATEMENT_SHOW_TABLES,  /* relation: a schema */
    STATEMENT_SHOW_SOURCES,
    STATEMENT_REFRESH,       /* relation: a source or a table */
    STATEMENT_ADD_PARTITION, /* partition */
    STATEMENT_DROP_PARTITION,
    STATEMENT_RECOVER_PARTITIONS,
    STATEMENT_SHOW_PARTITIONS,
    STATEMENT_ATTACH, /* attach */
    STATEMENT_DETACH,
    STATEMENT_ALTER_SOURCE,
    STATEMENT_CREATE_USER, /* user */
    STATEMENT_ALTER_USER,
    STATEMENT_DROP_USER,
    STATEMENT_GRANT, /* grant */
    STATEMENT_REVOKE,
    STATEMENT_SET, /* set */
    STATEMENT_RESET,
    STATEMENT_BEGIN, /* transaction */
    STATEMENT_COMMIT,
    STATEMENT_ROLLBACK,
    STATEMENT_SET_TRANSACTION,
    STATEMENT_SET_CHARACTERISTICS, /* SET SESSION CHARACTERISTICS AS TRANSACTION */
    STATEMENT_DECLARE,             /* declare */
    STATEMENT_FETCH,               /* fetch */
    STATEMENT_MOVE,
    STATEMENT_PREPARE,   /* prepare */
    STATEMENT_EXECUTE,   /* execute */
    STATEMENT_DISCARD,   /* discard */
    STATEMENT_SAVEPOINT, /* name */
    STATEMENT_RELEASE,
    STATEMENT_ROLLBACK_TO,
    STATEMENT_SHOW, /* name, which from here on is NULL for ALL or a star */
    STATEMENT_CLOSE,
    STATEMENT_DEALLOCATE,
    STATEMENT_UNLISTEN,
    STATEMENT_LOAD, /* load */
    STATEMENT_UNLOAD,
    STATEMENT_EXTENSION, /* extension */
} AstStatementKind;

struct AstStatement {
    AstStatementKind kind;
    int position;     /* of its first token */
    const char *text; /* from its first token to its last, without the semicolon; NULL for a write inside WITH */
    union {
        AstQuery *query;
        AstWrite write;
        AstCopy copy;
        AstExplain explain;
        AstCreateTable create_table;
        AstCreateView create_view;
        AstCreateIndex create_index;
        AstDrop drop;
        AstRelation *relation;
        AstPartition partition;
        AstAttach attach;
        AstUser user;
        AstGrant grant;
        AstSet set;
        AstTransaction transaction;
        AstDeclare declare;
        AstFetch fetch;
        AstPrepare prepare;
        AstExecute execute;
        AstDiscard discard;
        AstLoad load;
        const struct ExtensionCommand *extension; /* no grammar rule makes one */
        const char *name;
    };
    const char *rewriter; /* the extension's parser that put it in the place of the user's text, or NULL */
};

/* The statement's keywords, such as "CREATE VIEW"; PostgreSQL's command tag, where it has one. */
const char *ast_statement_name(AstStatementKind kind);
