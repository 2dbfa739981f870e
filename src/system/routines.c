/* system/routines.c: the registry's functions as objects with OIDs. */
#include "system/routines.h"

/* Between PostgreSQL's catalogs and its views. Arrays share their routines, and take the place of TYPE_NONE. */
enum { FIRST_TYPE_ROUTINE = 6500, FIRST_REGISTERED = FIRST_TYPE_ROUTINE + TYPE_ID_COUNT * TYPE_ROUTINE_COUNT };

uint32_t routine_of_type(TypeId type, TypeRoutine which) {
    return FIRST_TYPE_ROUTINE + (uint32_t)(type_is_array(type) ? TYPE_NONE : type) * TYPE_ROUTINE_COUNT + which;
}

/* The oldest types have int4in, where later ones have date_in. */
static bool joins_without_underscore(TypeId type) {
    if (type == TYPE_NONE || type == TYPE_NUMERIC) return false;
    return type <= TYPE_BYTEA || (type >= TYPE_OID && type <= TYPE_OIDVECTOR) || type == TYPE_ACLITEM;
}

static const Function *make_type_routine(uint32_t number, Arena *arena, Error *error) {
    static const char *const suffixes[] = {"in", "out", "recv", "send"};
    TypeId type = (TypeId)(number / TYPE_ROUTINE_COUNT), own = type == TYPE_NONE ? TYPE_ANYARRAY : type;
    TypeRoutine which = (TypeRoutine)(number % TYPE_ROUTINE_COUNT);
    TypeId form = which <= TYPE_OUTPUT ? TYPE_TEXT : TYPE_BYTEA;
    bool reads = which == TYPE_INPUT || which == TYPE_RECEIVE;
    Function function = {NULL, {reads ? form : own}, reads ? own : form};
    TRY(function.name = arena_printf(arena, error, "%s%s%s", type == TYPE_NONE ? "array" : type_info(type)->name,
                                     joins_without_underscore(type) ? "" : "_", suffixes[which]));
    return arena_copy(arena, &function, sizeof function, error);
}

bool routines_find(const Environment *environment, uint32_t oid, Arena *arena, const Routine **out, Error *error) {
    List all = registry_all(environment->functions);
    Routine routine = {oid, OID_PG_CATALOG};
    *out = NULL;
    if (oid < FIRST_TYPE_ROUTINE || oid >= FIRST_REGISTERED + all.count) return true;
    TRY(routine.function = oid >= FIRST_REGISTERED ? all.items[oid - FIRST_REGISTERED]
                                                   : make_type_routine(oid - FIRST_TYPE_ROUTINE, arena, error));
    routine.name = routine.function->name;
    if (routine.name[0] == '$') return true;
    if (text_starts_with(text_of(routine.name), "_pg_")) routine.schema_oid = OID_INFORMATION_SCHEMA;
    if (text_starts_with(text_of(routine.name), "weir.")) {
        routine.schema_oid = OID_WEIR;
        routine.name += strlen("weir.");
    }
    return (*out = arena_copy(arena, &routine, sizeof routine, error));
}

bool routines_list(const Environment *environment, Arena *arena, List *out, Error *error) {
    size_t end = FIRST_REGISTERED + registry_all(environment->functions).count;
    for (uint32_t oid = FIRST_TYPE_ROUTINE; oid < end; oid++) {
        const Routine *routine;
        TRY(routines_find(environment, oid, arena, &routine, error) &&
            (routine == NULL || list_push(arena, out, routine, error)));
    }
    return true;
}

bool routine_is_named(const Routine *routine) {
    return !function_is_cast(routine->function) && !function_is_operator(routine->function);
}

TypeId routine_parameter_type(const Function *function, size_t position) {
    TypeId type = function->args[position];
    if (!(function->flags & FUNCTION_VARIADIC) || function->args[position + 1] != TYPE_NONE || type == TYPE_ANY)
        return type;
    if (!type_is_polymorphic(type)) return ARRAY_OF(type);
    return type == TYPE_ANYCOMPATIBLE ? TYPE_ANYCOMPATIBLEARRAY : TYPE_ANYARRAY;
}

void routine_parameter_name(const Function *function, size_t position, Text *name, Text *default_text) {
    const char *item = function->parameters != NULL ? function->parameters : "";
    for (size_t i = 0; i < position; i++) {
        item += strcspn(item, ",");
        item += *item == ',';
    }
    *name = (Text){item, strcspn(item, ",=")};
    item += name->length;
    *default_text = *item == '=' ? (Text){item + 1, strcspn(item + 1, ",")} : (Text){0};
}
