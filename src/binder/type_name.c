/* binder/type_name.c: a type as written, with its modifiers, to a Type. */
#include "base/suggest.h"
#include "binder/coerce.h"

enum { MAX_TYPE_MODIFIERS = 8 };

static bool fail_unknown_type(const Scope *scope, const AstType *ast) {
    TRY(schema_check(scope, ast->name, ast->position));
    scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_OBJECT, "type \"%s%s\" does not exist",
               dotted_name(scope, ast->name), ast->is_array ? "[]" : "");
    Suggestion suggestion = {.wanted = list_last(ast->name)};
    for (TypeId id = TYPE_BOOL; id < TYPE_RECORD; id++) {
        suggestion_offer(&suggestion, type_info(id)->sql_name);
        suggestion_offer(&suggestion, type_info(id)->name);
    }
    if (suggestion.best != NULL) scope_hint(scope, "Did you mean \"%s\"?", suggestion.best);
    return false;
}

static bool read_modifier(const Scope *scope, const AstExpr *ast, int position, int32_t *out) {
    if (ast->kind == AST_INTEGER && ast->integer >= INT32_MIN && ast->integer <= INT32_MAX) {
        *out = (int32_t)ast->integer;
        return true;
    }
    if (ast->kind == AST_INTEGER)
        return scope_fail(scope, position, SQLSTATE_OUT_OF_RANGE, "type modifier is out of range for type integer");
    bool is_word = ast->kind == AST_COLUMN && ast->name.count == 1;
    if (!is_word && ast->kind != AST_STRING && ast->kind != AST_DECIMAL)
        return scope_fail(scope, position, SQLSTATE_SYNTAX_ERROR,
                          "type modifiers must be simple constants or identifiers");
    Value text = value_text(text_of(is_word ? list_last(ast->name) : ast->text));
    const Expr *number = coerce_implicitly(scope, untyped_literal(scope, text, position), TYPE_INT4);
    TRY(number);
    *out = (int32_t)number->constant.integer;
    return true;
}

bool type_name_resolve(const Scope *scope, const AstType *ast, Type *out) {
    const char *name = builtin_name(ast->name);
    TypeId id = name != NULL ? type_from_name(name) : TYPE_NONE;
    if (id == TYPE_NONE || type_is_polymorphic(id)) return fail_unknown_type(scope, ast);
    if (ast->is_array && (type_is_array(id) || type_info(id)->array_oid == 0)) return fail_unknown_type(scope, ast);
    *out = type_of(ast->is_array ? ARRAY_OF(id) : id);
    if (ast->modifiers.count == 0) return true;

    int32_t numbers[MAX_TYPE_MODIFIERS] = {0};
    if (ast->modifiers.count > MAX_TYPE_MODIFIERS)
        return scope_fail(scope, ast->position, SQLSTATE_INVALID_PARAMETER_VALUE, "invalid type modifier");
    LIST_EACH (const AstExpr, modifier, ast->modifiers) {
        TRY(read_modifier(scope, modifier, ast->position, &numbers[modifier_at]));
    }
    return type_make_modifier(type_element(id), numbers, ast->modifiers.count, &out->modifier, scope->builder->error) ||
           scope_locate(scope, ast->position);
}
