/* functions/registry.h: finds functions by name. It is filled at start-up and then only read, by any thread.
 *
 * Besides PostgreSQL's functions it has these, for what SQL spells as syntax. Their result type is the caller's to
 * state. A position is an int4.
 *
 *     nullif(any, any)  greatest(any...)  least(any...)    arguments already of one type
 *     $array(any...)  $array()          ARRAY[...]: elements, or arrays to stack
 *     $subscript(array, position...)    a[1][2]
 *     $slice(array, from, to, ...)      a[1:2]; an omitted bound is INT32_MIN or INT32_MAX
 *     $jsonb_subscript(jsonb, text)     j['a']; an integer is passed as text
 *     $row(any...)  $row()              a record of the result type's shape
 *     $field(record, position)          counts from 0
 *     $row_is_null(record)  $row_is_not_null(record)
 *     $modify(any)  $assign(any)        applies the result type's modifier, as an explicit cast or an assignment
 *     $single(any, int8)                the first argument; raises 21000 if the second, a row count, is above 1
 *     $limit(int8)  $offset(int8)       the count to apply, also for NULL; raises 2201W or 2201X if negative
 *     $any_value(any)                   aggregate: the first row's value, NULL or not
 *     $array_of_rows(any)               aggregate: ARRAY(subquery), so '{}' for no rows
 */
#pragma once

#include "base/list.h"
#include "functions/function.h"

typedef struct FunctionRegistry FunctionRegistry;

/* Holds every function of this folder. */
MUST_CHECK FunctionRegistry *registry_create(Error *error);
void registry_destroy(FunctionRegistry *registry);

/* Another with the same functions, to add to while this one is being read. */
MUST_CHECK FunctionRegistry *registry_copy(const FunctionRegistry *registry, Error *error);

/* Adds a table of a higher floor, which must outlive the registry. */
MUST_CHECK bool registry_add(FunctionRegistry *registry, const Function *table, Error *error);

/* Lists of Function, not to be changed. */
List registry_overloads(const FunctionRegistry *registry, const char *name);
List registry_all(const FunctionRegistry *registry);

/* The overload that takes exactly these types, or else a polymorphic or variadic one that takes them with no cast.
 * NULL if none. Choosing among casts is the binder's job. */
const Function *registry_find(const FunctionRegistry *registry, const char *name, const TypeId *types, size_t count);

typedef enum CastContext { CAST_IMPLICIT, CAST_ASSIGNMENT, CAST_EXPLICIT } CastContext;

/* The cast between two different types that PostgreSQL allows in this context, or NULL. Besides the tables' rows there
 * are general ones: through the text form, and between arrays. It applies no modifier. */
const Function *registry_find_cast(const FunctionRegistry *registry, TypeId from, TypeId to, CastContext context);
