/* binder/coerce.h: type names, conversions between types, and the type that several values have in common.
 * Like the constructors of plan/expr.h, these give NULL when given NULL. */
#pragma once

#include "binder/scope.h"

MUST_CHECK bool type_name_resolve(const Scope *scope, const AstType *ast, Type *out);

/* These two make every expression of TYPE_UNKNOWN. It remembers its position until something gives it a type. */
MUST_CHECK const Expr *untyped_literal(const Scope *scope, Value text, int position);
MUST_CHECK const Expr *untyped_parameter(const Scope *scope, size_t index, int position);

/* int2vector and oidvector count as arrays. TYPE_NONE for a type that is no array. */
TypeId coerce_array_type(TypeId id);

bool coerce_is_possible(const Scope *scope, TypeId from, TypeId to, CastContext context);

/* Converts to the type and applies its modifier, or fails with 42846. */
MUST_CHECK const Expr *coerce(const Scope *scope, const Expr *expr, Type type, CastContext context, int position);
MUST_CHECK const Expr *coerce_implicitly(const Scope *scope, const Expr *expr, TypeId type);

/* Converts as an assignment would, or fails with 42804 for the "argument of" the construct. */
MUST_CHECK const Expr *coerce_argument(const Scope *scope, const Expr *expr, TypeId type, const char *construct,
                                       int position);

/* Makes text of what is untyped. */
MUST_CHECK const Expr *coerce_untyped(const Scope *scope, const Expr *expr);

/* The same where any type would do, so that nothing tells a parameter's: that is 42P18. */
MUST_CHECK const Expr *coerce_for_any(const Scope *scope, const Expr *expr);

/* Folds one more type into a common one that starts as TYPE_UNKNOWN. False if their categories differ. */
bool common_type_add(const Scope *scope, TypeId *common, TypeId next);

/* Keeps the modifier and the shape only where two values of one type agree on them. */
Type common_type_details(Type a, Type b);

/* Converts a List of Expr, in place, to the type that they have in common. `construct` is "CASE" or the like. */
MUST_CHECK bool coerce_to_common(const Scope *scope, List exprs, const char *construct, int position, Type *out);

/* These two fail with 42883 for a type such as json. */
MUST_CHECK bool require_equality(const Scope *scope, Type type, int position);
MUST_CHECK bool require_ordering(const Scope *scope, Type type, int position);
