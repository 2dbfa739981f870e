/* functions/registry.c: indexes the function tables by name, and the casts by their two types. */
#include "functions/registry.h"

#include "base/memory.h"
#include "functions/aggregate/tables.h"
#include "functions/container/tables.h"
#include "functions/datetime/tables.h"
#include "functions/formatting/tables.h"
#include "functions/general/cast.h"
#include "functions/general/tables.h"
#include "functions/json/tables.h"
#include "functions/math/tables.h"
#include "functions/string/tables.h"

struct FunctionRegistry {
    Arena arena;
    Map overloads; /* of List */
    List all;
    List casts_from[TYPE_ID_COUNT]; /* an array's are with its element's */
};

static const Function *const *const built_in_tables[] = {
    general_function_tables,   math_function_tables,     aggregate_function_tables,  string_function_tables,
    container_function_tables, datetime_function_tables, formatting_function_tables, json_function_tables,
};

FunctionRegistry *registry_create(Error *error) {
    FunctionRegistry *registry = memory_alloc(1, sizeof *registry, error);
    TRY(registry);
    for (size_t i = 0; i < COUNT_OF(built_in_tables); i++) {
        for (const Function *const *table = built_in_tables[i]; *table != NULL; table++) {
            if (registry_add(registry, *table, error)) continue;
            registry_destroy(registry);
            return NULL;
        }
    }
    return registry;
}

void registry_destroy(FunctionRegistry *registry) {
    if (registry == NULL) return;
    arena_free(&registry->arena);
    free(registry);
}

static bool add_function(FunctionRegistry *registry, const Function *function, Error *error) {
    Arena *arena = &registry->arena;
    Text name = text_of(function->name);
    List *overloads = map_get(&registry->overloads, name);
    if (overloads == NULL) {
        TRY(overloads = arena_alloc(arena, sizeof *overloads, error));
        TRY(map_put(arena, &registry->overloads, name, overloads, error));
    }
    TRY(list_push(arena, overloads, function, error) && list_push(arena, &registry->all, function, error));
    return !function_is_cast(function) ||
           list_push(arena, &registry->casts_from[type_element(function->args[0])], function, error);
}

bool registry_add(FunctionRegistry *registry, const Function *table, Error *error) {
    for (const Function *function = table; function->name != NULL; function++)
        TRY(add_function(registry, function, error));
    return true;
}

FunctionRegistry *registry_copy(const FunctionRegistry *registry, Error *error) {
    FunctionRegistry *copy = memory_alloc(1, sizeof *copy, error);
    TRY(copy);
    LIST_EACH (const Function, function, registry->all) {
        if (add_function(copy, function, error)) continue;
        registry_destroy(copy);
        return NULL;
    }
    return copy;
}

List registry_overloads(const FunctionRegistry *registry, const char *name) {
    const List *overloads = map_get(&registry->overloads, text_of(name));
    return overloads != NULL ? *overloads : (List){0};
}

List registry_all(const FunctionRegistry *registry) { return registry->all; }

/* The first argument of a polymorphic family settles its type, and the rest must agree. */
static bool settle(TypeId *family, TypeId type) {
    if (*family == TYPE_NONE) *family = type;
    return type != TYPE_NONE && *family == type;
}

static bool takes_without_casts(const Function *function, const TypeId *types, size_t count) {
    size_t parameters = function_parameter_count(function);
    if (function->flags & FUNCTION_VARIADIC ? count < parameters : count != parameters) return false;
    TypeId element = TYPE_NONE, compatible = TYPE_NONE;
    for (size_t i = 0; i < count; i++) {
        TypeId parameter = function->args[MIN(i, parameters - 1)], type = types[i];
        switch (parameter) {
        case TYPE_ANY: break;
        case TYPE_ANYELEMENT: TRY(settle(&element, type)); break;
        case TYPE_ANYNONARRAY: TRY(type_stored_element(type) == TYPE_NONE && settle(&element, type)); break;
        case TYPE_ANYARRAY: TRY(settle(&element, type_stored_element(type))); break;
        case TYPE_ANYCOMPATIBLE: TRY(settle(&compatible, type)); break;
        case TYPE_ANYCOMPATIBLEARRAY: TRY(settle(&compatible, type_stored_element(type))); break;
        default: TRY(parameter == type);
        }
    }
    return true;
}

static bool takes_exactly(const Function *function, const TypeId *types, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (function->args[i] == TYPE_NONE || function->args[i] != types[i]) return false;
    }
    return function->args[count] == TYPE_NONE;
}

const Function *registry_find(const FunctionRegistry *registry, const char *name, const TypeId *types, size_t count) {
    List overloads = registry_overloads(registry, name);
    LIST_EACH (const Function, function, overloads) {
        if (takes_exactly(function, types, count)) return function;
    }
    LIST_EACH (const Function, function, overloads) {
        if (takes_without_casts(function, types, count)) return function;
    }
    return NULL;
}

static const Function *if_allowed(const Function *cast, CastContext context) {
    CastContext needed = cast->flags & FUNCTION_IMPLICIT_CAST     ? CAST_IMPLICIT
                         : cast->flags & FUNCTION_ASSIGNMENT_CAST ? CAST_ASSIGNMENT
                                                                  : CAST_EXPLICIT;
    return context >= needed ? cast : NULL;
}

const Function *registry_find_cast(const FunctionRegistry *registry, TypeId from, TypeId to, CastContext context) {
    LIST_EACH (const Function, cast, registry->casts_from[type_element(from)]) {
        if (cast->args[0] == from && cast->result == to) return if_allowed(cast, context);
    }
    TypeId element = type_stored_element(from);
    if (element != TYPE_NONE && type_is_array(to)) {
        const Function *element_cast = registry_find_cast(registry, element, type_element(to), context);
        return element_cast != NULL ? cast_between_arrays(element_cast) : NULL;
    }
    const Function *through_text = cast_through_text(from, to);
    return through_text != NULL ? if_allowed(through_text, context) : NULL;
}
