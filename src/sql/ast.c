/* sql/ast.c: facts about the nodes of a syntax tree. */
#include "sql/ast_statement.h"

const char *ast_sql_value_name(AstSqlValue value) {
    static const char *const names[] = {
        [AST_CURRENT_DATE] = "current_date",
        [AST_CURRENT_TIME] = "current_time",
        [AST_CURRENT_TIMESTAMP] = "current_timestamp",
        [AST_LOCALTIME] = "localtime",
        [AST_LOCALTIMESTAMP] = "localtimestamp",
        [AST_CURRENT_ROLE] = "current_role",
        [AST_CURRENT_USER] = "current_user",
        [AST_SESSION_USER] = "session_user",
        [AST_USER] = "user",
        [AST_CURRENT_CATALOG] = "current_catalog",
        [AST_CURRENT_SCHEMA] = "current_schema",
    };
    return names[value];
}

/* Not always the first: a AT TIME ZONE z has them the other way round. */
static const AstExpr *leftmost_operand(const AstExpr *expr) {
    const AstExpr *first = expr->args.count > 0 ? expr->args.items[0] : NULL;
    if (expr->args.count < 2) return first;
    const AstExpr *second = expr->args.items[1];
    return second->position < first->position ? second : first;
}

int ast_expr_start(const AstExpr *expr) {
    int start = expr->position;
    for (; expr != NULL; expr = leftmost_operand(expr)) {
        start = MIN(start, expr->position);
        if (expr->kind == AST_CAST) start = MIN(start, expr->type->position);
    }
    return start;
}

const char *ast_statement_name(AstStatementKind kind) {
    static const char *const names[] = {
        [STATEMENT_QUERY] = "SELECT",
        [STATEMENT_INSERT] = "INSERT",
        [STATEMENT_UPDATE] = "UPDATE",
        [STATEMENT_DELETE] = "DELETE",
        [STATEMENT_MERGE] = "MERGE",
        [STATEMENT_COPY] = "COPY",
        [STATEMENT_EXPLAIN] = "EXPLAIN",
        [STATEMENT_CREATE_TABLE] = "CREATE TABLE",
        [STATEMENT_CREATE_TABLE_AS] = "CREATE TABLE AS",
        [STATEMENT_CACHE_TABLE] = "CACHE TABLE",
        [STATEMENT_CREATE_VIEW] = "CREATE VIEW",
        [STATEMENT_CREATE_INDEX] = "CREATE INDEX",
        [STATEMENT_DROP_TABLE] = "DROP TABLE",
        [STATEMENT_DROP_VIEW] = "DROP VIEW",
        [STATEMENT_DROP_INDEX] = "DROP INDEX",
        [STATEMENT_TRUNCATE] = "TRUNCATE TABLE",
        [STATEMENT_UNCACHE_TABLE] = "UNCACHE TABLE",
        [STATEMENT_SHOW_COLUMNS] = "SHOW COLUMNS",
        [STATEMENT_SHOW_INDEXES] = "SHOW INDEXES",
        [STATEMENT_SHOW_TABLES] = "SHOW TABLES",
        [STATEMENT_SHOW_SOURCES] = "SHOW SOURCES",
        [STATEMENT_REFRESH] = "REFRESH",
        [STATEMENT_ADD_PARTITION] = "ALTER TABLE",
        [STATEMENT_DROP_PARTITION] = "ALTER TABLE",
        [STATEMENT_RECOVER_PARTITIONS] = "ALTER TABLE",
        [STATEMENT_SHOW_PARTITIONS] = "SHOW PARTITIONS",
        [STATEMENT_ATTACH] = "ATTACH",
        [STATEMENT_DETACH] = "DETACH",
        [STATEMENT_ALTER_SOURCE] = "ALTER SOURCE",
        [STATEMENT_CREATE_USER] = "CREATE ROLE",
        [STATEMENT_ALTER_USER] = "ALTER ROLE",
        [STATEMENT_DROP_USER] = "DROP ROLE",
        [STATEMENT_GRANT] = "GRANT",
        [STATEMENT_REVOKE] = "REVOKE",
        [STATEMENT_SET] = "SET",
        [STATEMENT_RESET] = "RESET",
        [STATEMENT_BEGIN] = "BEGIN",
        [STATEMENT_COMMIT] = "COMMIT",
        [STATEMENT_ROLLBACK] = "ROLLBACK",
        [STATEMENT_SET_TRANSACTION] = "SET",
        [STATEMENT_SET_CHARACTERISTICS] = "SET",
        [STATEMENT_DECLARE] = "DECLARE CURSOR",
        [STATEMENT_FETCH] = "FETCH",
        [STATEMENT_MOVE] = "MOVE",
        [STATEMENT_PREPARE] = "PREPARE",
        [STATEMENT_EXECUTE] = "EXECUTE",
        [STATEMENT_DISCARD] = "DISCARD",
        [STATEMENT_SAVEPOINT] = "SAVEPOINT",
        [STATEMENT_RELEASE] = "RELEASE",
        [STATEMENT_ROLLBACK_TO] = "ROLLBACK",
        [STATEMENT_LOAD] = "LOAD",
        [STATEMENT_UNLOAD] = "UNLOAD",
        [STATEMENT_EXTENSION] = "an extension's command",
        [STATEMENT_SHOW] = "SHOW",
        [STATEMENT_CLOSE] = "CLOSE CURSOR",
        [STATEMENT_DEALLOCATE] = "DEALLOCATE",
        [STATEMENT_UNLISTEN] = "UNLISTEN",
    };
    return names[kind];
}
