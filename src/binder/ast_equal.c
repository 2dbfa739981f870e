/* binder/ast_equal.c: compares syntax trees, positions aside. */
#include "base/stack.h"
#include "binder/expression.h"

typedef bool ItemsEqual(const void *a, const void *b);

static bool queries_equal(const AstQuery *a, const AstQuery *b);

static bool each_equal(List a, List b, ItemsEqual *equal) {
    if (a.count != b.count) return false;
    LIST_EACH (const void, item, a) TRY(equal(item, b.items[item_at]));
    return true;
}

static bool names_equal(const void *a, const void *b) { return a == NULL || b == NULL ? a == b : string_equal(a, b); }
static bool nodes_equal(const void *a, const void *b) { return ast_equal(a, b); }

static bool sort_keys_equal(const void *first, const void *second) {
    const AstSortKey *a = first, *b = second;
    return a->descending == b->descending && a->nulls == b->nulls && ast_equal(a->expr, b->expr) &&
           each_equal(a->using_operator, b->using_operator, names_equal);
}

static bool subscripts_equal(const void *first, const void *second) {
    const AstSubscript *a = first, *b = second;
    return a->is_slice == b->is_slice && ast_equal(a->lower, b->lower) && ast_equal(a->upper, b->upper);
}

static bool targets_equal(const void *first, const void *second) {
    const AstTarget *a = first, *b = second;
    return names_equal(a->label, b->label) && ast_equal(a->expr, b->expr);
}

static bool from_functions_equal(const void *first, const void *second) {
    const AstFromFunction *a = first, *b = second;
    return a->definitions.count + b->definitions.count == 0 && ast_equal(a->call, b->call);
}

static bool from_items_equal(const void *first, const void *second) {
    const AstFrom *a = first, *b = second;
    TRY(!stack_is_low() && a->kind == b->kind && a->lateral == b->lateral);
    TRY(names_equal(a->alias.name, b->alias.name) && each_equal(a->alias.columns, b->alias.columns, names_equal));
    switch (a->kind) {
    case AST_FROM_RELATION:
        return a->table.sample == NULL && b->table.sample == NULL &&
               each_equal(a->table.relation->name, b->table.relation->name, names_equal);
    case AST_FROM_SUBQUERY: return queries_equal(a->subquery, b->subquery);
    case AST_FROM_FUNCTION:
        return a->function.with_ordinality == b->function.with_ordinality &&
               a->function.definitions.count + b->function.definitions.count == 0 &&
               each_equal(a->function.functions, b->function.functions, from_functions_equal);
    case AST_FROM_JOIN:
        return a->join.kind == b->join.kind && a->join.natural == b->join.natural &&
               names_equal(a->join.using_alias, b->join.using_alias) && ast_equal(a->join.on, b->join.on) &&
               each_equal(a->join.using_columns, b->join.using_columns, names_equal) &&
               from_items_equal(a->join.left, b->join.left) && from_items_equal(a->join.right, b->join.right);
    }
    return false;
}

static bool selects_equal(const AstSelect *a, const AstSelect *b) {
    return a->distinct == b->distinct && a->group_distinct == b->group_distinct &&
           a->windows.count + b->windows.count == 0 && each_equal(a->distinct_on, b->distinct_on, nodes_equal) &&
           each_equal(a->targets, b->targets, targets_equal) && each_equal(a->from, b->from, from_items_equal) &&
           ast_equal(a->where, b->where) && each_equal(a->group_by, b->group_by, nodes_equal) &&
           ast_equal(a->having, b->having);
}

static bool queries_equal(const AstQuery *a, const AstQuery *b) {
    TRY(!stack_is_low() && a->kind == b->kind && a->with == NULL && b->with == NULL && a->with_ties == b->with_ties);
    TRY(a->locks.count + b->locks.count == 0 && each_equal(a->order_by, b->order_by, sort_keys_equal));
    TRY(ast_equal(a->limit, b->limit) && ast_equal(a->offset, b->offset));
    if (a->kind == AST_QUERY_SELECT) return selects_equal(&a->select, &b->select);
    if (a->kind == AST_QUERY_VALUES) return each_equal(a->rows, b->rows, nodes_equal);
    return a->set.all == b->set.all && queries_equal(a->set.left, b->set.left) &&
           queries_equal(a->set.right, b->set.right);
}

static bool calls_equal(const AstCall *a, const AstCall *b) {
    return a->star == b->star && a->distinct == b->distinct && a->variadic == b->variadic &&
           a->within_group == b->within_group && a->over == NULL && b->over == NULL &&
           each_equal(a->order_by, b->order_by, sort_keys_equal) && ast_equal(a->filter, b->filter);
}

static bool details_equal(const AstExpr *a, const AstExpr *b) {
    switch (a->kind) {
    case AST_BOOLEAN: return a->boolean == b->boolean;
    case AST_INTEGER:
    case AST_PARAMETER: return a->integer == b->integer;
    case AST_DECIMAL:
    case AST_STRING:
    case AST_BITS:
    case AST_NAMED_ARGUMENT:
    case AST_FIELD: return string_equal(a->text, b->text);
    case AST_BETWEEN: return a->symmetric == b->symmetric;
    case AST_ROW: return a->explicit_row == b->explicit_row;
    case AST_SQL_VALUE: return a->sql_value == b->sql_value;
    case AST_CALL: return calls_equal(a->call, b->call);
    case AST_SUBSCRIPT: return each_equal(a->subscripts, b->subscripts, subscripts_equal);
    case AST_CASE:
        return ast_equal(a->choice.subject, b->choice.subject) && ast_equal(a->choice.otherwise, b->choice.otherwise);
    case AST_CAST:
        return a->type->is_array == b->type->is_array && each_equal(a->type->name, b->type->name, names_equal) &&
               each_equal(a->type->modifiers, b->type->modifiers, nodes_equal);
    case AST_SCALAR_SUBQUERY:
    case AST_EXISTS:
    case AST_ARRAY_SUBQUERY:
    case AST_ANY_SUBQUERY:
    case AST_ALL_SUBQUERY: return queries_equal(a->query, b->query);
    default: return true;
    }
}

bool ast_equal(const AstExpr *a, const AstExpr *b) {
    if (a == NULL || b == NULL) return a == b;
    return !stack_is_low() && a->kind == b->kind && a->negated == b->negated &&
           each_equal(a->name, b->name, names_equal) && details_equal(a, b) &&
           each_equal(a->args, b->args, nodes_equal);
}
