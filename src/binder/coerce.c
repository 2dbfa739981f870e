/* binder/coerce.c: conversions between types, and common types. */
#include "binder/coerce.h"

typedef struct Untyped {
    Expr expr;
    int position;
} Untyped;

static const Function vector_to_array = {
    "::", {TYPE_ANY}, TYPE_ANYARRAY, FUNCTION_IMPLICIT_CAST | FUNCTION_NEVER_FAILS, .batch = function_relabel};

const Expr *untyped_literal(const Scope *scope, Value text, int position) {
    Untyped untyped = {{.kind = EXPR_CONSTANT, .type = type_of(TYPE_UNKNOWN), .constant = text}, position};
    return scope_copy(scope, &untyped, sizeof untyped);
}

const Expr *untyped_parameter(const Scope *scope, size_t index, int position) {
    Untyped untyped = {{.kind = EXPR_PARAMETER, .type = type_of(TYPE_UNKNOWN), .parameter = index}, position};
    return scope_copy(scope, &untyped, sizeof untyped);
}

static int untyped_position(const Expr *expr) { return ((const Untyped *)expr)->position; }

TypeId coerce_array_type(TypeId id) {
    if (id == TYPE_INT2VECTOR) return ARRAY_OF(TYPE_INT2);
    if (id == TYPE_OIDVECTOR) return ARRAY_OF(TYPE_OID);
    return type_is_array(id) ? id : TYPE_NONE;
}

static const Function *find_cast(const Scope *scope, TypeId from, TypeId to, CastContext context) {
    const Function *cast = registry_find_cast(scope->builder->functions, from, to, context);
    return cast == NULL && coerce_array_type(from) == to ? &vector_to_array : cast;
}

bool coerce_is_possible(const Scope *scope, TypeId from, TypeId to, CastContext context) {
    if (from == to || from == TYPE_UNKNOWN) return true;
    return to != TYPE_UNKNOWN && find_cast(scope, from, to, context) != NULL;
}

static const Expr *type_parameter(const Scope *scope, const Expr *expr, TypeId type) {
    TypeId *known = &scope->binder->parameter_types[expr->parameter];
    if (*known != TYPE_UNKNOWN && *known != type) {
        scope_fail(scope, untyped_position(expr), SQLSTATE_AMBIGUOUS_PARAMETER,
                   "inconsistent types deduced for parameter $%zu", expr->parameter + 1);
        return scope_detail(scope, "%s versus %s", type_name(*known), type_name(type));
    }
    *known = type;
    return expr_parameter(scope->builder, type_of(type), expr->parameter);
}

static const Expr *type_literal(const Scope *scope, const Expr *expr, Type target) {
    Builder *builder = scope->builder;
    Type type = type_of(target.id);
    if (expr->constant.is_null) return expr_null(builder, type);
    /* An interval's fields decide how its text is read. Other modifiers apply afterwards, by the rules of casts. */
    if (target.id == TYPE_INTERVAL) type = target;
    Value value = {0};
    if (!value_parse(scope->binder->environment, type, expr->constant.text, builder->arena, &value, builder->error))
        return scope_locate(scope, untyped_position(expr));
    return expr_constant(builder, type, value);
}

static const Expr *convert(const Scope *scope, const Expr *expr, Type type, CastContext context, int position) {
    TypeId from = expr->type.id;
    if (from == type.id) return expr;
    if (from == TYPE_UNKNOWN)
        return expr->kind == EXPR_PARAMETER ? type_parameter(scope, expr, type.id) : type_literal(scope, expr, type);
    if (!coerce_is_possible(scope, from, type.id, context))
        return scope_fail(scope, position, SQLSTATE_CANNOT_COERCE, "cannot cast type %s to %s", type_name(from),
                          type_name(type.id));
    List args = {0};
    TRY(scope_push(scope, &args, expr));
    /* The length tells this one cast which of the integer's bits to keep. */
    bool needs_modifier = type.id == TYPE_BIT && type_is_integer(from);
    return expr_call(scope->builder, find_cast(scope, from, type.id, context), needs_modifier ? type : type_of(type.id),
                     args);
}

const Expr *coerce(const Scope *scope, const Expr *expr, Type type, CastContext context, int position) {
    TRY(expr);
    TRY(expr = convert(scope, expr, type, context, position));
    if (type.modifier == expr->type.modifier) return expr;
    if (type.modifier >= 0)
        return expr_named_as(scope->builder, context == CAST_EXPLICIT ? "$modify" : "$assign", type, EXPRS(expr));
    if (context != CAST_EXPLICIT) return expr;
    /* A call may need its own modifier, to round or cut to it. The optimizer drops this one again. */
    if (expr->args.count > 0 || expr->kind == EXPR_SUBQUERY)
        return expr_named_as(scope->builder, "$modify", type, EXPRS(expr));
    Expr *unmodified = scope_copy(scope, expr, sizeof *expr);
    TRY(unmodified);
    unmodified->type.modifier = -1;
    return unmodified;
}

const Expr *coerce_implicitly(const Scope *scope, const Expr *expr, TypeId type) {
    return coerce(scope, expr, type_of(type), CAST_IMPLICIT, 0);
}

const Expr *coerce_argument(const Scope *scope, const Expr *expr, TypeId type, const char *construct, int position) {
    TRY(expr);
    if (!coerce_is_possible(scope, expr->type.id, type, CAST_ASSIGNMENT))
        return scope_fail(scope, position, SQLSTATE_DATATYPE_MISMATCH, "argument of %s must be type %s, not type %s",
                          construct, type_name(type), type_name(expr->type.id));
    return coerce(scope, expr, type_of(type), CAST_ASSIGNMENT, position);
}

const Expr *coerce_untyped(const Scope *scope, const Expr *expr) {
    TRY(expr);
    return expr->type.id == TYPE_UNKNOWN ? coerce_implicitly(scope, expr, TYPE_TEXT) : expr;
}

const Expr *coerce_for_any(const Scope *scope, const Expr *expr) {
    TRY(expr);
    if (expr->kind == EXPR_PARAMETER && expr->type.id == TYPE_UNKNOWN)
        return scope_fail(scope, untyped_position(expr), SQLSTATE_INDETERMINATE_DATATYPE,
                          "could not determine data type of parameter $%zu", expr->parameter + 1);
    return coerce_untyped(scope, expr);
}

bool common_type_add(const Scope *scope, TypeId *common, TypeId next) {
    if (next == TYPE_UNKNOWN || next == *common) return true;
    if (*common == TYPE_UNKNOWN) {
        *common = next;
        return true;
    }
    if (type_info(*common)->category != type_info(next)->category) return false;
    if (!type_info(*common)->is_preferred && coerce_is_possible(scope, *common, next, CAST_IMPLICIT) &&
        !coerce_is_possible(scope, next, *common, CAST_IMPLICIT))
        *common = next;
    return true;
}

static bool shapes_agree(const RecordShape *a, const RecordShape *b) {
    if (a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->fields[i].type.id != b->fields[i].type.id) return false;
    return true;
}

Type common_type_details(Type a, Type b) {
    if (a.modifier != b.modifier) a.modifier = -1;
    /* A value without a shape is most often a NULL, and $field checks each record that it reads. */
    if (a.shape == NULL)
        a.shape = b.shape;
    else if (b.shape != NULL && !shapes_agree(a.shape, b.shape))
        a.shape = NULL;
    return a;
}

bool coerce_to_common(const Scope *scope, List exprs, const char *construct, int position, Type *out) {
    TypeId common = TYPE_UNKNOWN;
    LIST_EACH (const Expr, expr, exprs) {
        if (!common_type_add(scope, &common, expr->type.id))
            return scope_fail(scope, position, SQLSTATE_DATATYPE_MISMATCH, "%s types %s and %s cannot be matched",
                              construct, type_name(common), type_name(expr->type.id));
    }
    if (common == TYPE_UNKNOWN) common = TYPE_TEXT;
    *out = type_of(common);
    LIST_EACH (const Expr, expr, exprs) {
        if (!coerce_is_possible(scope, expr->type.id, common, CAST_IMPLICIT))
            return scope_fail(scope, position, SQLSTATE_CANNOT_COERCE, "%s could not convert type %s to %s", construct,
                              type_name(expr->type.id), type_name(common));
        TRY(expr = coerce_implicitly(scope, expr, common));
        exprs.items[expr_at] = (void *)expr;
        *out = expr_at == 0 ? expr->type : common_type_details(*out, expr->type);
    }
    return true;
}

bool require_equality(const Scope *scope, Type type, int position) {
    return type_is_comparable(type) ||
           scope_fail(scope, position, SQLSTATE_UNDEFINED_FUNCTION,
                      "could not identify an equality operator for type %s", type_name(type.id));
}

bool require_ordering(const Scope *scope, Type type, int position) {
    return type_is_comparable(type) ||
           scope_fail(scope, position, SQLSTATE_UNDEFINED_FUNCTION,
                      "could not identify an ordering operator for type %s", type_name(type.id));
}
