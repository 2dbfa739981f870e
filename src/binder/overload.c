/* binder/overload.c: chooses among the functions or operators of one name. */
#include "binder/overload.h"

#include "base/suggest.h"

/* A function whose parameters fit the call's number and names of arguments. */
typedef struct Candidate {
    const Function *function;
    TypeId *declared; /* for each argument, in the call's order */
    size_t score;
} Candidate;

typedef struct Parameter {
    Text name, default_text;
    bool has_default;
} Parameter;

static TypeId argument_type(const CallSite *site, size_t index) {
    return ((const Expr *)site->args.items[index])->type.id;
}

static Parameter parameter_at(const Function *function, size_t index) {
    const char *at = function->parameters != NULL ? function->parameters : "";
    for (; index > 0 && *at != '\0'; index--) {
        at += strcspn(at, ",");
        if (*at == ',') at++;
    }
    Text whole = {at, strcspn(at, ",")};
    size_t name_length = strcspn(at, ",=");
    if (name_length == whole.length) return (Parameter){.name = whole};
    return (Parameter){text_slice(whole, 0, name_length), text_slice(whole, name_length + 1, whole.length), true};
}

/* Which parameter an argument is for, counting a variadic one's repeats; SIZE_MAX if none has its name. */
static size_t argument_slot(const CallSite *site, const Function *function, size_t index) {
    size_t positional = site->args.count - site->names.count;
    if (index < positional) return index;
    for (size_t slot = positional; slot < function_parameter_count(function); slot++)
        if (text_is(parameter_at(function, slot).name, site->names.items[index - positional])) return slot;
    return SIZE_MAX;
}

static bool declared_types(const CallSite *site, const Function *function, TypeId *declared) {
    size_t parameters = function_parameter_count(function), count = site->args.count;
    bool is_variadic = function->flags & FUNCTION_VARIADIC;
    if (count > parameters && (!is_variadic || site->spreads_array)) return false;
    if (is_variadic && !site->spreads_array && site->names.count > 0) return false;
    bool is_given[FUNCTION_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t slot = argument_slot(site, function, i);
        if (slot == SIZE_MAX) return false;
        slot = MIN(slot, parameters - 1);
        is_given[slot] = true;
        declared[i] = function->args[slot];
        if (is_variadic && site->spreads_array && slot == parameters - 1 && declared[i] != TYPE_ANY)
            declared[i] = ARRAY_OF(declared[i]);
    }
    for (size_t slot = 0; slot < parameters; slot++)
        if (!is_given[slot] && !parameter_at(function, slot).has_default) return false;
    return true;
}

static bool is_exact(const CallSite *site, const TypeId *declared) {
    for (size_t i = 0; i < site->args.count; i++) {
        TypeId actual = argument_type(site, i);
        if (actual == TYPE_UNKNOWN && site->is_operator && site->args.count == 2) actual = argument_type(site, 1 - i);
        if (actual != declared[i]) return false;
    }
    return true;
}

const Function *overload_find_exact(const Scope *scope, const CallSite *site) {
    const Function *variadic = NULL;
    List overloads = registry_overloads(scope->builder->functions, site->name);
    LIST_EACH (const Function, function, overloads) {
        TypeId declared[FUNCTION_MAX_ARGUMENTS];
        if (!declared_types(site, function, declared) || !is_exact(site, declared)) continue;
        if (!(function->flags & FUNCTION_VARIADIC)) return function;
        variadic = function;
    }
    return variadic;
}

static bool accepts(const Scope *scope, const TypeId *declared, List args) {
    LIST_EACH (const Expr, arg, args) {
        if (!type_is_polymorphic(declared[arg_at]))
            TRY(coerce_is_possible(scope, arg->type.id, declared[arg_at], CAST_IMPLICIT));
    }
    Polymorphism polymorphism;
    return polymorphism_infer(scope, declared, args, &polymorphism);
}

bool overload_exists(const Scope *scope, const CallSite *site) {
    List overloads = registry_overloads(scope->builder->functions, site->name);
    LIST_EACH (const Function, function, overloads) {
        TypeId declared[FUNCTION_MAX_ARGUMENTS] = {0};
        if (declared_types(site, function, declared) && accepts(scope, declared, site->args)) return true;
    }
    return false;
}

static bool gather_candidates(const Scope *scope, const CallSite *site, List *candidates) {
    List overloads = registry_overloads(scope->builder->functions, site->name);
    LIST_EACH (const Function, function, overloads) {
        TypeId declared[FUNCTION_MAX_ARGUMENTS] = {0};
        if (!declared_types(site, function, declared) || !accepts(scope, declared, site->args)) continue;
        Candidate candidate = {function, scope_copy(scope, declared, site->args.count * sizeof *declared)};
        TRY(candidate.declared);
        TRY(scope_push(scope, candidates, scope_copy(scope, &candidate, sizeof candidate)));
    }
    return true;
}

/* Keeps those with the highest score, which is all of them if none scored. */
static void keep_best(List *candidates) {
    size_t best = 0, kept = 0;
    LIST_EACH (const Candidate, candidate, *candidates) best = MAX(best, candidate->score);
    LIST_EACH (Candidate, candidate, *candidates) {
        if (candidate->score == best) candidates->items[kept++] = candidate;
        candidate->score = 0;
    }
    candidates->count = kept;
}

static void keep_most_matches(const CallSite *site, bool counts_preferred, List *candidates) {
    LIST_EACH (Candidate, candidate, *candidates) {
        for (size_t i = 0; i < site->args.count; i++) {
            TypeId actual = argument_type(site, i);
            const TypeInfo *declared = type_info(candidate->declared[i]);
            bool is_preferred = declared->is_preferred && declared->category == type_info(actual)->category;
            if (actual != TYPE_UNKNOWN && (actual == candidate->declared[i] || (counts_preferred && is_preferred)))
                candidate->score++;
        }
    }
    keep_best(candidates);
}

/* The category for an untyped argument: strings if any candidate takes one, else the one that all take, else 0. */
static char untyped_category(List candidates, size_t index, bool *has_preferred) {
    char category = 0;
    bool conflicts = false;
    LIST_EACH (const Candidate, candidate, candidates) {
        char offered = type_info(candidate->declared[index])->category;
        conflicts |= category != 0 && offered != category;
        if (category == 0 || offered == 'S') category = offered;
    }
    *has_preferred = false;
    LIST_EACH (const Candidate, candidate, candidates) {
        const TypeInfo *info = type_info(candidate->declared[index]);
        *has_preferred |= info->category == category && info->is_preferred;
    }
    return conflicts && category != 'S' ? 0 : category;
}

static void keep_untyped_categories(const CallSite *site, List *candidates) {
    char categories[FUNCTION_MAX_ARGUMENTS] = {0};
    bool has_preferred[FUNCTION_MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < site->args.count; i++) {
        if (argument_type(site, i) != TYPE_UNKNOWN) continue;
        categories[i] = untyped_category(*candidates, i, &has_preferred[i]);
        if (categories[i] == 0) return;
    }
    LIST_EACH (Candidate, candidate, *candidates) {
        candidate->score = 1;
        for (size_t i = 0; i < site->args.count; i++) {
            const TypeInfo *info = type_info(candidate->declared[i]);
            if (categories[i] != 0 && (info->category != categories[i] || (has_preferred[i] && !info->is_preferred)))
                candidate->score = 0;
        }
    }
    keep_best(candidates);
}

/* If the typed arguments are all of one type, supposes that the untyped ones are too. */
static void keep_uniform(const Scope *scope, const CallSite *site, List *candidates) {
    const Expr *typed = NULL;
    LIST_EACH (const Expr, arg, site->args) {
        if (arg->type.id == TYPE_UNKNOWN) continue;
        if (typed != NULL && typed->type.id != arg->type.id) return;
        typed = arg;
    }
    if (typed == NULL) return;
    void *items[FUNCTION_MAX_ARGUMENTS];
    for (size_t i = 0; i < site->args.count; i++) items[i] = (void *)typed;
    List uniform = {items, site->args.count, site->args.count};
    LIST_EACH (Candidate, candidate, *candidates) candidate->score = accepts(scope, candidate->declared, uniform);
    keep_best(candidates);
}

static void narrow_candidates(const Scope *scope, const CallSite *site, List *candidates) {
    keep_most_matches(site, false, candidates);
    keep_most_matches(site, true, candidates);
    keep_untyped_categories(site, candidates);
    keep_uniform(scope, site, candidates);
    LIST_EACH (Candidate, candidate, *candidates) candidate->score = !(candidate->function->flags & FUNCTION_VARIADIC);
    keep_best(candidates);
}

static void describe_call(const Scope *scope, const CallSite *site, Buffer *out) {
    const char *name = site->written_name.count > 0 ? dotted_name(scope, site->written_name) : site->name;
    size_t count = site->args.count, positional = count - site->names.count;
    if (site->is_operator) {
        if (count == 2) buffer_printf(out, "%s ", type_name(argument_type(site, 0)));
        buffer_printf(out, "%s %s", name, type_name(argument_type(site, count - 1)));
        return;
    }
    buffer_printf(out, "%s(", name);
    for (size_t i = 0; i < count; i++) {
        if (i > 0) buffer_append_string(out, ", ");
        if (i >= positional) buffer_printf(out, "%s => ", (const char *)site->names.items[i - positional]);
        buffer_append_string(out, type_name(argument_type(site, i)));
    }
    buffer_append_char(out, ')');
}

static bool hint_function_name(const Scope *scope, const char *name) {
    Suggestion suggestion = {.wanted = name};
    List all = registry_all(scope->builder->functions);
    LIST_EACH (const Function, function, all) {
        if (ascii_is_alpha(function->name[0])) suggestion_offer(&suggestion, function->name);
    }
    if (suggestion.best != NULL) scope_hint(scope, "Did you mean \"%s\"?", suggestion.best);
    return false;
}

static bool fail_choice(const Scope *scope, const CallSite *site, bool is_ambiguous) {
    TRY(schema_check(scope, site->written_name, site->position));
    Buffer description = {0};
    describe_call(scope, site, &description);
    const char *call = buffer_finish_string(&description, scope->builder->arena, scope->builder->error);
    TRY(call);
    const char *sqlstate = is_ambiguous ? SQLSTATE_AMBIGUOUS_FUNCTION : SQLSTATE_UNDEFINED_FUNCTION;
    const char *fault = is_ambiguous ? "is not unique" : "does not exist";
    if (site->is_operator)
        scope_fail(scope, site->position, sqlstate, "operator %s: %s", fault, call);
    else
        scope_fail(scope, site->position, sqlstate, "function %s %s", call, fault);
    if (registry_overloads(scope->builder->functions, site->name).count == 0)
        return !site->is_operator && hint_function_name(scope, site->name);
    return scope_hint(scope, is_ambiguous ? "Cast the arguments to choose one."
                                          : "None of that name takes these types. An explicit cast may help.");
}

bool overload_choose(const Scope *scope, const CallSite *site, Overload *out) {
    const Function *function = overload_find_exact(scope, site);
    if (function == NULL) {
        List candidates = {0};
        TRY(gather_candidates(scope, site, &candidates));
        if (candidates.count > 1) narrow_candidates(scope, site, &candidates);
        if (candidates.count != 1) return fail_choice(scope, site, candidates.count > 1);
        function = ((const Candidate *)candidates.items[0])->function;
    }
    TypeId *types = builder_alloc(scope->builder, (site->args.count + 1) * sizeof *types);
    TRY(types);
    Polymorphism polymorphism;
    declared_types(site, function, types);
    polymorphism_infer(scope, types, site->args, &polymorphism);
    for (size_t i = 0; i < site->args.count; i++) {
        Type type = type_of(types[i]);
        TRY(polymorphism_apply(scope, &polymorphism, &type));
        types[i] = type.id;
    }
    *out = (Overload){function, types, type_of(function->result)};
    if (function->result == TYPE_RECORD) out->result.shape = function->shape;
    return polymorphism_apply(scope, &polymorphism, &out->result);
}

const Expr *overload_call(const Scope *scope, const CallSite *site, const Overload *overload) {
    const Function *function = overload->function;
    const Expr *slots[FUNCTION_MAX_ARGUMENTS] = {0};
    LIST_EACH (const Expr, arg, site->args) {
        TypeId type = overload->types[arg_at];
        TRY(slots[argument_slot(site, function, arg_at)] =
                type == TYPE_ANY ? coerce_for_any(scope, arg) : coerce_implicitly(scope, arg, type));
    }
    List args = {0};
    size_t count = MAX(site->args.count, function_parameter_count(function));
    for (size_t slot = 0; slot < count; slot++) {
        const Expr *arg = slots[slot];
        if (arg == NULL) {
            Value text = value_text(parameter_at(function, slot).default_text);
            arg = coerce_implicitly(scope, untyped_literal(scope, text, site->position), function->args[slot]);
        }
        TRY(scope_push(scope, &args, arg));
    }
    Expr *call = expr_make(scope->builder, EXPR_CALL, overload->result, args);
    TRY(call);
    call->function = function;
    call->spreads_array = site->spreads_array && (function->flags & FUNCTION_VARIADIC);
    if (call->spreads_array && !type_is_array(expr_arg(call, count - 1)->type.id))
        return scope_fail(scope, site->position, SQLSTATE_DATATYPE_MISMATCH, "VARIADIC argument must be an array");
    return call;
}

const Expr *overload_resolve(const Scope *scope, const CallSite *site) {
    Overload overload;
    TRY(overload_choose(scope, site, &overload));
    return overload_call(scope, site, &overload);
}
