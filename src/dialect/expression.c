#include "dialect/expression.h"

#include "base/stack.h"
#include "dialect/digits.h"
#include "types/container/array.h"
#include "types/datetime/zone.h"

enum { MOST_LISTED_ELEMENTS = 15 };

const Binding *scope_find_binding(List scope, const Column *column) {
    LIST_EACH (const Binding, binding, scope) {
        if (binding->column == column) return binding;
    }
    return NULL;
}

const Term *scope_term(Writer *writer, List scope, const Column *column) {
    const Binding *binding = scope_find_binding(scope, column);
    if (binding == NULL) TRY(writer_refuse(writer, "it reads a value that is computed locally"));
    return binding->term;
}

/* `is_lazy`: CASE or COALESCE may keep every row from reaching it. */
static const Term *write_node(Writer *writer, List scope, const Expr *expr, bool is_lazy);

static bool has_default_styles(const Environment *environment) {
    return environment->date_style == DATE_STYLE_ISO && environment->date_order == DATE_ORDER_MDY &&
           environment->interval_style == INTERVAL_STYLE_POSTGRES;
}

static bool prints_differently(const Environment *environment, TypeId type) {
    type = type_element(type);
    return type == TYPE_BYTEA ? environment->escapes_bytea
                              : type_storage(type) == STORAGE_FLOAT && environment->rounds_floats;
}

static bool is_temporal(TypeId type) { return type_element(type) >= TYPE_DATE && type_element(type) <= TYPE_INTERVAL; }

/* A source computes in UTC and with PostgreSQL's default styles. */
static bool check_settings(Writer *writer, const Expr *call) {
    if (dialect_has(writer->dialect, FEATURE_SHARED_SETTINGS)) return true;
    const Environment *environment = writer->environment;
    bool is_utc = environment->zone == NULL || zone_is_utc(environment->zone);
    bool reads_clock_settings =
        (call->function->flags & FUNCTION_STABLE) && !(is_utc && has_default_styles(environment));
    bool differs = reads_clock_settings && is_temporal(call->type.id);
    LIST_EACH (const Expr, arg, call->args) {
        differs |= reads_clock_settings && is_temporal(arg->type.id);
        differs |= type_storage(call->type.id) == STORAGE_TEXT && prints_differently(environment, arg->type.id);
    }
    return !differs || writer_refuse(writer, "%s depends on a setting of the session, such as TimeZone",
                                     function_is_cast(call->function) ? "a cast" : call->function->name);
}

static bool check_function(Writer *writer, const Expr *call) {
    const char *name = call->function->name;
    if (call->function->flags & FUNCTION_VOLATILE) return writer_refuse(writer, "%s is volatile", name);
    if (call->spreads_array) return writer_refuse(writer, "%s is given a VARIADIC array", name);
    return check_settings(writer, call);
}

static const char *site_name(Builder *builder, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_IS_NULL: return "is_null";
    case EXPR_NOT_DISTINCT: return "not_distinct";
    case EXPR_IN: return "in";
    case EXPR_CASE: return "case";
    case EXPR_COALESCE: return "coalesce";
    case EXPR_ANY:
    case EXPR_ALL:
        return arena_printf(builder->arena, builder->error, "%s%s", expr->kind == EXPR_ANY ? "any" : "all",
                            expr->function->name);
    default: return expr->function->name;
    }
}

static bool fill_site(Writer *writer, List scope, const Expr *expr, bool is_lazy, Site *site) {
    if (expr->function != NULL) TRY(check_function(writer, expr));
    if (expr->args.count > FUNCTION_MAX_ARGUMENTS && expr->kind != EXPR_IN && expr->kind != EXPR_CASE) {
        return writer_refuse(writer, "a call has more than %d arguments", FUNCTION_MAX_ARGUMENTS);
    }
    *site = (Site){site_name(writer->builder, expr), .result = expr->type};
    TRY(site->name);
    if (expr->function != NULL) site->spellings = expr->function->spellings;
    if (expr->kind == EXPR_ANY || expr->kind == EXPR_ALL) site->operator_name = expr->function->name;
    bool chooses = expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE;
    size_t count = expr->kind == EXPR_AGGREGATE ? expr->aggregate.argument_count : expr->args.count;
    for (size_t i = 0; i < count; i++) {
        const Term *arg = write_node(writer, scope, expr_arg(expr, i), is_lazy || (chooses && i > 0));
        TRY(builder_push(writer->builder, &site->args, arg));
    }
    return true;
}

bool write_site(Writer *writer, List scope, const Expr *expr, Site *site) {
    return fill_site(writer, scope, expr, false, site);
}

static bool is_number(TypeId type) { return type == TYPE_NUMERIC || type_storage(type) == STORAGE_FLOAT; }
static bool is_varying_text(TypeId type) { return type == TYPE_TEXT || type == TYPE_VARCHAR; }

static void inherit(Term *term, const Term *arg) {
    term->varies |= arg->varies;
    term->has_aggregate |= arg->has_aggregate;
    term->is_loose |= arg->is_loose && is_number(term->type.id);
}

/* A cast that changes no value leaves its column within reach of the entries that keep an index. */
static void keep_origin(Term *term, const Site *site) {
    if (site->args.count != 1 || !string_equal(site->name, "::")) return;
    const Term *arg = site->args.items[0];
    if (!is_varying_text(arg->type.id) || !is_varying_text(term->type.id)) return;
    term->bare = arg->bare;
    term->stored = arg->stored;
    term->is_converted = arg->is_converted;
    term->is_column = arg->is_column && sql_equal(arg->value, term->value);
}

static bool is_never_true(const Term *condition) {
    const Value *constant = term_constant(condition);
    return constant != NULL && (constant->is_null || constant->integer == 0);
}

/* CASE and COALESCE give one of several arguments. Any other call may give its first, as NULLIF, min and lag do. */
static bool may_give_argument(const Site *site, size_t at) {
    if (!string_equal(site->name, "case")) return at == 0 || string_equal(site->name, "coalesce");
    return at % 2 == 0 ? at + 1 == site->args.count : !is_never_true(site->args.items[at - 1]);
}

static bool hands_on_null(const Site *site) {
    LIST_EACH (const Term, arg, site->args) {
        if (may_give_argument(site, arg_at) && !term_may_fold_to_null(arg)) return false;
    }
    return site->args.count > 0;
}

/* Tries the kinds from the best down. If none serves, the reason is that of the first. */
static bool write_best(Writer *writer, const Site *site, Term *term) {
    if ((term->value = site_write(writer, ENTRY_EXACT, site)) != NULL) return true;
    const char *refusal = writer->refusal;
    TRY(writer_forget(writer));
    term->is_loose = true;
    if ((term->value = site_write(writer, ENTRY_EQUIVALENT, site)) != NULL) return true;
    TRY(writer_forget(writer));
    if ((term->approximate = site_write(writer, ENTRY_APPROXIMATE, site)) != NULL) return true;
    TRY(writer_forget(writer));
    writer->refusal = refusal;
    return false;
}

const Term *write_call(Writer *writer, const Site *site) {
    Term term = {.type = site->result, .hands_on_null = hands_on_null(site)};
    TRY(write_best(writer, site, &term));
    LIST_EACH (const Term, arg, site->args) {
        inherit(&term, arg);
        if (!arg->is_loose || type_storage(term.type.id) != STORAGE_TEXT) continue;
        TRY(writer_refuse(writer, "the source may print a number differently"));
    }
    keep_origin(&term, site);
    if (term.type.id == TYPE_NUMERIC) term.digits = site_digits(writer, site);
    return term_copy(writer, term);
}

static const Term *write_logic(Writer *writer, List scope, const Expr *expr, bool is_lazy) {
    Term term = {.type = expr->type};
    List operands = {0};
    LIST_EACH (const Expr, arg, expr->args) {
        const Term *operand = write_node(writer, scope, arg, is_lazy);
        TRY(builder_push(writer->builder, &operands, term_value(writer, operand)));
        inherit(&term, operand);
    }
    TRY(term.value = expr->kind == EXPR_NOT
                         ? sql_around(writer, "NOT ", operands.items[0], "")
                         : sql_junction(writer, operands, expr->kind == EXPR_AND ? " AND " : " OR "));
    return term_copy(writer, term);
}

/* Nothing volatile is ever written, so the operand may be repeated. */
static const Term *write_let(Writer *writer, List scope, const Expr *expr, bool is_lazy) {
    Binding binding = {expr->column, write_node(writer, scope, expr_arg(expr, 0), is_lazy)};
    scope.capacity = scope.count;
    TRY(binding.term && builder_push(writer->builder, &scope, &binding));
    return write_node(writer, scope, expr_arg(expr, 1), is_lazy);
}

static bool is_known_at_run_time(const Expr *expr, const void *context) {
    return expr->kind == EXPR_PARAMETER || (expr->function != NULL && (expr->function->flags & FUNCTION_STABLE));
}

/* A long array is cheaper to send whole, but only a list of strings keeps every kind of index. */
static bool is_sent_whole(const Writer *writer, const Array *array) {
    return array->count > MOST_LISTED_ELEMENTS && array->storage != STORAGE_TEXT &&
           dialect_entries_named(writer->dialect, ENTRY_EXACT, "any=").count > 0;
}

const Expr *expr_in_plain_form(Writer *writer, const Expr *expr) {
    Builder *builder = writer->builder;
    bool is_any = expr->kind == EXPR_ANY && string_equal(expr->function->name, "=");
    if (!is_any && !(expr->kind == EXPR_ALL && string_equal(expr->function->name, "<>"))) return expr;
    const Expr *tested = expr_arg(expr, 0), *given = expr_arg(expr, 1);
    if (given->kind != EXPR_CONSTANT || given->constant.is_null) return expr;
    Array array = array_open(given->constant.text);
    bool is_alike =
        array.element == tested->type.id || (type_is_integer(array.element) && type_is_integer(tested->type.id));
    if (array.count == 0 || !is_alike || is_sent_whole(writer, &array)) return expr;
    List args = {0};
    TRY(builder_push(builder, &args, tested));
    for (size_t i = 0; i < array.count; i++) {
        TRY(builder_push(builder, &args, expr_constant(builder, type_of(array.element), array_get(&array, i))));
    }
    const Expr *in = expr_make(builder, EXPR_IN, expr->type, args);
    return is_any ? in : expr_not(builder, in);
}

static const Term *write_node(Writer *writer, List scope, const Expr *expr, bool is_lazy) {
    if (stack_is_low()) TRY(writer_refuse(writer, "the expression is too deep"));
    if (expr->kind == EXPR_CONSTANT || expr->kind == EXPR_PARAMETER) return term_fixed(writer, expr);
    if (expr->kind == EXPR_COLUMN) return scope_term(writer, scope, expr->column);
    if (expr_is_fixed(expr)) {
        /* A parameter is evaluated even if no row comes. Constants that folding has left are those that fail. */
        if (!expr_can_fail(expr)) return term_fixed(writer, expr);
        if (!expr_any(expr, is_known_at_run_time, NULL)) TRY(writer_refuse(writer, "a constant expression may fail"));
        if (!is_lazy) return term_fixed(writer, expr);
    }
    TRY(expr = expr_in_plain_form(writer, expr));
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_NOT) {
        return write_logic(writer, scope, expr, is_lazy);
    }
    if (expr->kind == EXPR_LET) return write_let(writer, scope, expr, is_lazy);
    if (expr->kind == EXPR_SUBQUERY) TRY(writer_refuse(writer, "it holds a subquery"));
    Site site;
    return fill_site(writer, scope, expr, is_lazy, &site) ? write_call(writer, &site) : NULL;
}

const Term *write_expr(Writer *writer, List scope, const Expr *expr) {
    return expr == NULL ? NULL : write_node(writer, scope, expr, false);
}
