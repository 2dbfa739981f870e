/* binder/target.c: the items of a select list, and the names of their columns. */
#include "base/stack.h"
#include "binder/query.h"

enum { MAX_TARGETS = 1664 };

/* A weak name, such as a cast's type, gives way to that of a cast or CASE around it. */
typedef struct Label {
    const char *name;
    bool is_strong;
} Label;

static Label find_label(const AstExpr *ast, const Expr *bound);

static Label strong(const char *name) { return (Label){name, true}; }

static const char *first_column_name(const AstQuery *query, const Expr *bound) {
    while (bound != NULL && bound->kind == EXPR_CALL && bound->args.count > 0) bound = expr_arg(bound, 0);
    if (bound != NULL && bound->kind == EXPR_SUBQUERY && bound->column != NULL) return bound->column->name;
    while (query->kind != AST_QUERY_SELECT && query->kind != AST_QUERY_VALUES) query = query->set.left;
    if (query->kind == AST_QUERY_VALUES) return "column1";
    const AstTarget *first = query->select.targets.items[0];
    return first->label != NULL ? first->label : target_name(first->expr, NULL);
}

static Label unless_strong(const AstExpr *inner, const Expr *bound, const char *name) {
    Label label = inner != NULL ? find_label(inner, bound) : (Label){0};
    return label.is_strong ? label : (Label){name, false};
}

static Label find_label(const AstExpr *ast, const Expr *bound) {
    if (stack_is_low()) return (Label){0};
    switch (ast->kind) {
    case AST_COLUMN:
    case AST_CALL: return strong(list_last(ast->name));
    case AST_STAR: return ast->name.count > 0 ? strong(list_last(ast->name)) : (Label){0};
    case AST_FIELD: return strong(ast->text);
    case AST_SUBSCRIPT:
    case AST_COLLATE: return find_label(ast->args.items[0], bound);
    case AST_CAST: return unless_strong(ast->args.items[0], bound, list_last(ast->type->name));
    case AST_CASE: return unless_strong(ast->choice.otherwise, NULL, "case");
    case AST_NULLIF: return strong("nullif");
    case AST_COALESCE: return strong("coalesce");
    case AST_GREATEST: return strong("greatest");
    case AST_LEAST: return strong("least");
    case AST_GROUPING: return strong("grouping");
    case AST_ROW: return strong("row");
    case AST_EXISTS: return strong("exists");
    case AST_ARRAY:
    case AST_ARRAY_SUBQUERY: return strong("array");
    case AST_SQL_VALUE: return strong(ast_sql_value_name(ast->sql_value));
    case AST_SCALAR_SUBQUERY: return strong(first_column_name(ast->query, bound));
    default: return (Label){0};
    }
}

const char *target_name(const AstExpr *ast, const Expr *bound) {
    const char *name = find_label(ast, bound).name;
    return name != NULL ? name : "?column?";
}

static bool bind_target(Scope *scope, const AstTarget *ast, List *targets) {
    const Expr *expr = expression_bind(scope, ast->expr);
    TRY(expr);
    Field target = {.position = ast->position};
    target.name = ast->label != NULL ? ast->label : target_name(ast->expr, expr);
    if (ast->expr->kind == AST_COLUMN && references_mark(scope) > 0) {
        const Reference *mention = list_last(*scope->references);
        const Field *origin = mention->expr == expr ? mention->field : NULL;
        if (origin != NULL) {
            target.table_oid = origin->table_oid;
            target.table_position = origin->table_position;
            target.folds_case = origin->folds_case && ast->label == NULL;
        }
    }
    return fields_add(scope, targets, target, expr);
}

bool targets_check_count(const Scope *scope, size_t count, int position) {
    if (count <= MAX_TARGETS) return true;
    return scope_fail(scope, position, SQLSTATE_TOO_MANY_COLUMNS, "target lists can have at most %d entries",
                      MAX_TARGETS);
}

bool targets_bind(Scope *scope, List asts, List *targets) {
    LIST_EACH (const AstTarget, ast, asts) {
        bool is_star = ast->expr->kind == AST_STAR || ast->expr->kind == AST_ALL_FIELDS;
        TRY(is_star ? fields_expand(scope, ast->expr, targets) : bind_target(scope, ast, targets));
        TRY(targets_check_count(scope, targets->count, ast->position));
    }
    return true;
}
