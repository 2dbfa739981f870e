/* binder/array.c: ARRAY[...], and subscripts of arrays and of jsonb. */
#include "types/container/array.h"
#include "binder/expression.h"

static bool cast_elements(Scope *scope, List elements, Type target, int position) {
    bool is_nested = false;
    LIST_EACH (const Expr, element, elements) is_nested |= type_is_array(element->type.id);
    if (!is_nested) target.id = type_element(target.id);
    LIST_EACH (const Expr, element, elements) {
        TRY(elements.items[element_at] = (void *)coerce(scope, element, target, CAST_EXPLICIT, position));
    }
    return true;
}

const Expr *array_bind(Scope *scope, const AstExpr *ast, Type target) {
    TRY(scope_descend(scope));
    List elements = {0};
    LIST_EACH (const AstExpr, arg, ast->args) {
        TRY(scope_push(scope, &elements,
                       arg->kind == AST_ARRAY ? array_bind(scope, arg, target) : expression_bind(scope, arg)));
    }
    if (target.id != TYPE_NONE) {
        TRY(cast_elements(scope, elements, target, ast->position));
        return call_internal(scope, "$array", target, elements);
    }
    if (elements.count == 0) {
        scope_fail(scope, ast->position, SQLSTATE_INDETERMINATE_DATATYPE, "cannot determine type of empty array");
        return scope_hint(scope, "Cast it, as in ARRAY[]::integer[].");
    }
    Type type;
    TRY(coerce_to_common(scope, elements, "ARRAY", ast->position, &type));
    if (type.id == TYPE_VOID)
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT,
                          "could not find array type for data type void");
    type.id = ARRAY_OF(type.id);
    return call_internal(scope, "$array", type, elements);
}

static const Expr *bind_position(Scope *scope, const AstExpr *ast, int32_t omitted) {
    if (ast == NULL) return expr_int(scope->builder, TYPE_INT4, omitted);
    const Expr *position = expression_bind(scope, ast);
    TRY(position);
    if (!coerce_is_possible(scope, position->type.id, TYPE_INT4, CAST_ASSIGNMENT))
        return scope_fail(scope, ast_expr_start(ast), SQLSTATE_DATATYPE_MISMATCH,
                          "array subscript must have type integer");
    return coerce(scope, position, type_of(TYPE_INT4), CAST_ASSIGNMENT, ast->position);
}

static const Expr *subscript_array(Scope *scope, const AstExpr *ast, const Expr *array) {
    TRY(array);
    if (ast->subscripts.count > ARRAY_MAX_DIMENSIONS)
        return scope_fail(scope, ast->position, SQLSTATE_LIMIT_EXCEEDED,
                          "number of array dimensions (%zu) exceeds the maximum allowed (%d)", ast->subscripts.count,
                          ARRAY_MAX_DIMENSIONS);
    bool is_slice = false;
    LIST_EACH (const AstSubscript, subscript, ast->subscripts) is_slice |= subscript->is_slice;
    List args = {0};
    TRY(scope_push(scope, &args, array));
    LIST_EACH (const AstSubscript, subscript, ast->subscripts) {
        /* Beside a slice, [n] means [1:n]. */
        if (is_slice)
            TRY(scope_push(scope, &args, bind_position(scope, subscript->lower, subscript->is_slice ? INT32_MIN : 1)));
        TRY(scope_push(scope, &args, bind_position(scope, subscript->upper, INT32_MAX)));
    }
    Type type = array->type;
    if (!is_slice) type.id = type_element(type.id);
    return call_internal(scope, is_slice ? "$slice" : "$subscript", type, args);
}

static const Expr *subscript_jsonb(Scope *scope, const AstExpr *ast, const Expr *value) {
    LIST_EACH (const AstSubscript, subscript, ast->subscripts) {
        if (subscript->is_slice)
            return scope_fail(scope, ast->position, SQLSTATE_DATATYPE_MISMATCH,
                              "jsonb subscript does not support slices");
        const Expr *key = expression_bind(scope, subscript->upper);
        TRY(key);
        if (!coerce_is_possible(scope, key->type.id, TYPE_TEXT, CAST_IMPLICIT) &&
            !coerce_is_possible(scope, key->type.id, TYPE_INT4, CAST_IMPLICIT)) {
            scope_fail(scope, ast_expr_start(subscript->upper), SQLSTATE_DATATYPE_MISMATCH,
                       "subscript type %s is not supported", type_name(key->type.id));
            return scope_hint(scope, "A jsonb subscript is an integer or text.");
        }
        key = coerce(scope, key, type_of(TYPE_TEXT), CAST_EXPLICIT, ast->position);
        TRY(value = expr_named_as(scope->builder, "$jsonb_subscript", type_of(TYPE_JSONB), EXPRS(value, key)));
    }
    return value;
}

/* Catalog queries write typname[0] for a name's first letter. */
static const Expr *subscript_name(Scope *scope, const AstSubscript *subscript, const Expr *name) {
    const Expr *one = expr_int(scope->builder, TYPE_INT4, 1);
    const Expr *start = operator_apply(scope, "+", bind_position(scope, subscript->upper, 0), one, 0);
    const Expr *letter =
        expr_named(scope->builder, "substr", EXPRS(coerce_implicitly(scope, name, TYPE_TEXT), start, one));
    return coerce(scope, letter, type_of(TYPE_CHAR), CAST_EXPLICIT, 0);
}

const Expr *subscript_bind(Scope *scope, const AstExpr *ast) {
    const Expr *value = expression_bind(scope, ast->args.items[0]);
    TRY(value);
    if (value->type.id == TYPE_JSONB) return subscript_jsonb(scope, ast, value);
    const AstSubscript *first = ast->subscripts.items[0];
    if (value->type.id == TYPE_NAME && ast->subscripts.count == 1 && !first->is_slice)
        return subscript_name(scope, first, value);
    TypeId array = coerce_array_type(value->type.id);
    if (array == TYPE_NONE)
        return scope_fail(scope, ast_expr_start(ast), SQLSTATE_DATATYPE_MISMATCH,
                          "cannot subscript type %s because it does not support subscripting",
                          type_name(value->type.id));
    return subscript_array(scope, ast, coerce_implicitly(scope, value, array));
}
