/* engine/verify/names.c: finds every call that an entry's name can stand for. */
#include "engine/verify/edges.h"
#include "engine/verify/shapes.h"

/* What SQL spells as syntax. The letters are its result and then its arguments: T for any one type, A for its array,
 * b for boolean, i for integer and l for bigint. */
typedef struct Construct {
    const char *name;
    ExprKind kind;
    const char *letters;
} Construct;

static const Construct constructs[] = {
    {"is_null", EXPR_IS_NULL, "bT"},
    {"not_distinct", EXPR_NOT_DISTINCT, "bTT"},
    {"in", EXPR_IN, "bTTT"},
    {"case", EXPR_CASE, "TbTT"},
    {"coalesce", EXPR_COALESCE, "TTT"},
    {"nullif", EXPR_CALL, "TTT"},
    {"greatest", EXPR_CALL, "TTT"},
    {"least", EXPR_CALL, "TTT"},
    {"$array", EXPR_CALL, "ATT"},
    {"$subscript", EXPR_CALL, "TAi"},
    {"$single", EXPR_CALL, "TTl"},
    {"$modify", EXPR_CALL, "TT"},
    {"$assign", EXPR_CALL, "TT"},
};

static TypeId type_of_letter(char letter, TypeId element) {
    switch (letter) {
    case 'T': return element;
    case 'A': return ARRAY_OF(element);
    case 'b': return TYPE_BOOL;
    default: return letter == 'i' ? TYPE_INT4 : TYPE_INT8;
    }
}

static int32_t small_modifier(TypeId type) {
    if (type == TYPE_NUMERIC) return numeric_modifier(3, 1);
    if (type == TYPE_VARCHAR || type == TYPE_BPCHAR) return length_modifier(2);
    return type == TYPE_TIME || type == TYPE_TIMESTAMP || type == TYPE_TIMESTAMPTZ ? 0 : -1;
}

static bool check_construct(Verifier *verifier, const Construct *construct, const char *function, TypeId element) {
    Callee callee = {construct->kind, .result = type_of(type_of_letter(construct->letters[0], element))};
    TypeId ids[PROBE_MOST_COLUMNS];
    for (const char *letter = construct->letters + 1; *letter != '\0'; letter++, callee.count++) {
        ids[callee.count] = type_of_letter(*letter, element);
        callee.args[callee.count] = type_of(ids[callee.count]);
    }
    if (!type_is_comparable(type_of(element))) return true;
    if (string_equal(construct->letters, "TT") && (callee.result.modifier = small_modifier(element)) < 0) return true;
    if (construct->kind == EXPR_ANY || construct->kind == EXPR_ALL) ids[1] = element;
    if (function != NULL &&
        (callee.function = registry_find(verifier->builder.functions, function, ids, callee.count)) == NULL)
        return true;
    return verify_callee(verifier, construct->name, &callee);
}

static bool check_casts(Verifier *verifier, TypeId from) {
    for (TypeId to = TYPE_BOOL; to <= TYPE_JSONPATH; to++) {
        const Function *cast =
            to != from ? registry_find_cast(verifier->builder.functions, from, to, CAST_EXPLICIT) : NULL;
        if (cast == NULL || edges_of(to) == NULL) continue;
        TRY(verify_callee(verifier, "::", &(Callee){EXPR_CALL, cast, {type_of(from)}, type_of(to), 1}));
    }
    return true;
}

static Type resolve(TypeId declared, TypeId element) {
    if (declared == TYPE_ANYARRAY || declared == TYPE_ANYCOMPATIBLEARRAY) return type_of(ARRAY_OF(element));
    return type_of(type_is_polymorphic(declared) ? element : declared);
}

static bool is_testable(const Function *function) {
    return function->table == NULL && function->result != TYPE_RECORD &&
           !(function->flags & (FUNCTION_VOLATILE | FUNCTION_ORDERED_SET)) &&
           (function->name[0] != '$' || !type_is_polymorphic(function->result));
}

static bool check_function(Verifier *verifier, const Function *function, TypeId element) {
    size_t declared = function_parameter_count(function);
    bool aggregates = function->aggregate != NULL || function->window != WINDOW_NONE, is_polymorphic = false;
    Callee callee = {aggregates ? EXPR_AGGREGATE : EXPR_CALL, function, .result = resolve(function->result, element),
                     .count = MIN(declared + ((function->flags & FUNCTION_VARIADIC) != 0), PROBE_MOST_COLUMNS)};
    for (size_t i = 0; i < callee.count; i++) {
        TypeId type = function->args[MIN(i, declared - 1)];
        is_polymorphic |= type_is_polymorphic(type);
        callee.args[i] = resolve(type, element);
    }
    if (!is_testable(function) || (!is_polymorphic && element != TYPE_INT4)) return true;
    TRY(verify_callee(verifier, function->name, &callee));
    callee.is_distinct =
        string_equal(function->name, "count") && callee.count == 1 && type_is_comparable(callee.args[0]);
    return !callee.is_distinct || verify_callee(verifier, function->name, &callee);
}

static bool check_name_with(Verifier *verifier, const char *name, TypeId type) {
    if (string_equal(name, "::")) return check_casts(verifier, type);
    for (const Construct *construct = constructs; construct < constructs + COUNT_OF(constructs); construct++) {
        if (string_equal(construct->name, name))
            return check_construct(verifier, construct, construct->kind == EXPR_CALL ? name : NULL, type);
    }
    bool is_any = text_starts_with(text_of(name), "any");
    if ((is_any || text_starts_with(text_of(name), "all")) && !ascii_is_alpha(name[3])) {
        return check_construct(verifier, &(Construct){name, is_any ? EXPR_ANY : EXPR_ALL, "bTA"}, name + 3, type);
    }
    bool is_typical = type == TYPE_INT4 || type == TYPE_TEXT || type == TYPE_NUMERIC;
    List overloads = registry_overloads(verifier->builder.functions, name);
    LIST_EACH (const Function, function, overloads) {
        if (is_typical || string_equal(name, "count")) TRY(check_function(verifier, function, type));
    }
    return true;
}

bool verify_name(Verifier *verifier, const char *name) {
    for (TypeId type = TYPE_BOOL; type <= TYPE_JSONPATH; type++) {
        if (edges_of(type) != NULL) TRY(check_name_with(verifier, name, type));
    }
    return true;
}
