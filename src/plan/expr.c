#include "plan/expr.h"

Column *column_make(Builder *builder, const char *name, Type type) {
    return column_clone(builder, &(Column){.type = type, .name = name});
}

Column *column_clone(Builder *builder, const Column *column) {
    TRY(column);
    Column *clone = arena_copy(builder->arena, column, sizeof *column, builder->error);
    if (clone != NULL) clone->id = builder->column_count++;
    return clone;
}

Expr *expr_make(Builder *builder, ExprKind kind, Type type, List args) {
    Expr *expr = builder_alloc(builder, sizeof *expr);
    TRY(expr);
    expr->kind = kind;
    expr->type = type;
    expr->args = args;
    expr->args.capacity = args.count; /* so that pushing to a copy of the list never writes into this one */
    return expr;
}

Expr *expr_make_of(Builder *builder, ExprKind kind, Type type, const Expr *const *args, size_t count) {
    List list = {0};
    for (size_t i = 0; i < count; i++) TRY(builder_push(builder, &list, args[i]));
    return expr_make(builder, kind, type, list);
}

const Expr *expr_constant(Builder *builder, Type type, Value value) {
    Expr *expr = expr_make(builder, EXPR_CONSTANT, type, (List){0});
    if (expr != NULL) expr->constant = value;
    return expr;
}

const Expr *expr_null(Builder *builder, Type type) { return expr_constant(builder, type, value_null()); }

const Expr *expr_bool(Builder *builder, bool value) { return expr_int(builder, TYPE_BOOL, value); }

const Expr *expr_int(Builder *builder, TypeId type, int64_t value) {
    return expr_constant(builder, type_of(type), value_int(value));
}

const Expr *expr_column(Builder *builder, const Column *column) {
    TRY(column);
    Expr *expr = expr_make(builder, EXPR_COLUMN, column->type, (List){0});
    if (expr != NULL) expr->column = column;
    return expr;
}

const Expr *expr_parameter(Builder *builder, Type type, size_t index) {
    Expr *expr = expr_make(builder, EXPR_PARAMETER, type, (List){0});
    if (expr != NULL) expr->parameter = index;
    return expr;
}

const Expr *expr_call(Builder *builder, const Function *function, Type type, List args) {
    bool is_scalar_or_table = function->aggregate == NULL && function->window == WINDOW_NONE;
    Expr *expr = expr_make(builder, is_scalar_or_table ? EXPR_CALL : EXPR_AGGREGATE, type, args);
    TRY(expr);
    expr->function = function;
    if (!is_scalar_or_table) expr->aggregate = (AggregateClauses){.argument_count = args.count};
    return expr;
}

const Expr *expr_named_as(Builder *builder, const char *name, Type type, const Expr *const *args, size_t count) {
    TypeId types[FUNCTION_MAX_ARGUMENTS] = {0};
    List list = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(builder_push(builder, &list, args[i]));
        if (i < COUNT_OF(types)) types[i] = args[i]->type.id;
    }
    const Function *function = registry_find(builder->functions, name, types, MIN(count, COUNT_OF(types)));
    if (function == NULL) {
        TRY(error_set(builder->error, SQLSTATE_UNDEFINED_FUNCTION, "could not identify %s for type %s", name,
                      count > 0 ? type_name(types[0]) : "void"));
    }
    if (type.id == TYPE_NONE) {
        type = count > 0 && type_is_polymorphic(function->result) ? args[0]->type : type_of(function->result);
    }
    return expr_call(builder, function, type, list);
}

const Expr *expr_named(Builder *builder, const char *name, const Expr *const *args, size_t count) {
    return expr_named_as(builder, name, type_of(TYPE_NONE), args, count);
}

const Expr *expr_cast(Builder *builder, const Expr *expr, TypeId type) {
    if (expr == NULL || expr->type.id == type) return expr;
    const Function *cast = registry_find_cast(builder->functions, expr->type.id, type, CAST_EXPLICIT);
    if (cast == NULL) {
        TRY(error_set(builder->error, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s", type_name(expr->type.id),
                      type_name(type)));
    }
    List args = {0};
    TRY(builder_push(builder, &args, expr));
    return expr_call(builder, cast, type_of(type), args);
}

const Expr *expr_compare(Builder *builder, const char *name, const Expr *left, const Expr *right) {
    TRY(left && right);
    if (registry_find(builder->functions, name, (TypeId[]){left->type.id, right->type.id}, 2) == NULL) {
        TypeId type = type_storage(left->type.id) == STORAGE_INT ? TYPE_OID : TYPE_TEXT;
        left = expr_cast(builder, left, type);
        right = expr_cast(builder, right, type);
    }
    return expr_named(builder, name, EXPRS(left, right));
}

const Expr *expr_not(Builder *builder, const Expr *expr) {
    return expr_make_of(builder, EXPR_NOT, type_of(TYPE_BOOL), EXPRS(expr));
}

const Expr *expr_is_null(Builder *builder, const Expr *expr) {
    return expr_make_of(builder, EXPR_IS_NULL, type_of(TYPE_BOOL), EXPRS(expr));
}

const Expr *expr_not_distinct(Builder *builder, const Expr *left, const Expr *right) {
    return expr_make_of(builder, EXPR_NOT_DISTINCT, type_of(TYPE_BOOL), EXPRS(left, right));
}

const Expr *expr_junction(Builder *builder, ExprKind kind, List terms) {
    bool neutral = kind == EXPR_AND;
    List flat = {0};
    LIST_EACH (const Expr, term, terms) {
        TRY(term);
        if (term->kind == EXPR_CONSTANT && !term->constant.is_null && term->constant.integer == neutral) continue;
        TRY(term->kind == kind ? list_extend(builder->arena, &flat, term->args, builder->error)
                               : builder_push(builder, &flat, term));
    }
    if (flat.count == 0) return expr_bool(builder, neutral);
    return flat.count == 1 ? flat.items[0] : expr_make(builder, kind, type_of(TYPE_BOOL), flat);
}

const Expr *expr_and(Builder *builder, const Expr *left, const Expr *right) {
    return expr_junction(builder, EXPR_AND, (List){(void *[]){(void *)left, (void *)right}, 2, 2});
}

const Expr *expr_or(Builder *builder, const Expr *left, const Expr *right) {
    return expr_junction(builder, EXPR_OR, (List){(void *[]){(void *)left, (void *)right}, 2, 2});
}

bool expr_conjuncts(Builder *builder, const Expr *expr, List *out) {
    TRY(expr);
    if (expr->kind == EXPR_AND) return list_extend(builder->arena, out, expr->args, builder->error);
    return expr_is_true(expr) || builder_push(builder, out, expr);
}

const Expr *expr_with_args(Builder *builder, const Expr *expr, List args) {
    Expr *copy = arena_copy(builder->arena, expr, sizeof *expr, builder->error);
    TRY(copy);
    copy->args = args;
    copy->args.capacity = args.count;
    return copy;
}

bool expr_is_true(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type.id == TYPE_BOOL && !expr->constant.is_null &&
           expr->constant.integer != 0;
}

bool expr_is_null_constant(const Expr *expr) { return expr->kind == EXPR_CONSTANT && expr->constant.is_null; }

bool expr_is_call_to(const Expr *expr, const char *name) {
    return expr->kind == EXPR_CALL && string_equal(expr->function->name, name);
}
