/* binder/call.c: function calls: their arguments, and which clauses each kind of function takes. */
#include "binder/expression.h"

const Expr *call_internal(Scope *scope, const char *name, Type type, List args) {
    List overloads = registry_overloads(scope->builder->functions, name);
    LIST_EACH (const Function, function, overloads) {
        size_t count = function_parameter_count(function);
        if (count == args.count || (count < args.count && (function->flags & FUNCTION_VARIADIC)))
            return expr_call(scope->builder, function, type, args);
    }
    return scope_fail(scope, 0, SQLSTATE_INTERNAL_ERROR, "function %s is not registered", name);
}

/* What is registered for SQL's syntax trusts its arguments' types, so a quoted name must not reach it. */
static bool is_internal(const char *name) {
    return (!ascii_is_alpha(name[0]) && name[0] != '_') || string_equal(name, "nullif") ||
           string_equal(name, "greatest") || string_equal(name, "least");
}

/* A function outside pg_catalog is registered under its qualified name, or with information_schema's own prefix. */
static const char *registered_name(Scope *scope, List name) {
    const char *last = list_last(name);
    if (is_internal(last)) return "";
    if (builtin_name(name) != NULL) return last;
    if (name.count == 2 && string_equal(name.items[0], "information_schema") && text_starts_with(text_of(last), "_pg_"))
        return last;
    if (name.count > 2) return dotted_name(scope, name);
    return arena_printf(scope->builder->arena, scope->builder->error, "%s.%s", (const char *)name.items[0], last);
}

static bool add_argument_name(Scope *scope, const AstExpr *arg, CallSite *site) {
    if (arg->kind != AST_NAMED_ARGUMENT)
        return site->names.count == 0 || scope_fail(scope, ast_expr_start(arg), SQLSTATE_SYNTAX_ERROR,
                                                    "positional argument cannot follow named argument");
    LIST_EACH (const char, name, site->names) {
        if (string_equal(name, arg->text))
            return scope_fail(scope, arg->position, SQLSTATE_SYNTAX_ERROR, "argument name \"%s\" used more than once",
                              name);
    }
    return scope_push(scope, &site->names, arg->text);
}

static bool bind_arguments(Scope *scope, const AstExpr *ast, CallSite *site) {
    List ordered = ast->call->within_group ? ast->call->order_by : (List){0};
    if (ast->args.count + ordered.count > FUNCTION_MAX_ARGUMENTS)
        return scope_fail(scope, ast->position, SQLSTATE_TOO_MANY_ARGUMENTS,
                          "cannot pass more than %d arguments to a function", FUNCTION_MAX_ARGUMENTS);
    LIST_EACH (const AstExpr, arg, ast->args) {
        TRY(add_argument_name(scope, arg, site));
        const AstExpr *value = arg->kind == AST_NAMED_ARGUMENT ? arg->args.items[0] : arg;
        TRY(scope_push(scope, &site->args, expression_bind(scope, value)));
    }
    LIST_EACH (const AstSortKey, key, ordered) TRY(scope_push(scope, &site->args, expression_bind(scope, key->expr)));
    return true;
}

/* The first thing written in the call that only an aggregate takes, or NULL. */
static const char *aggregate_syntax(const AstCall *call) {
    if (call->star) return "(*)";
    if (call->distinct) return "DISTINCT";
    if (call->within_group) return "WITHIN GROUP";
    if (call->order_by.count > 0) return "ORDER BY";
    return call->filter != NULL ? "FILTER" : NULL;
}

static bool check_plain_call(Scope *scope, const AstExpr *ast, const char *name) {
    const char *syntax = aggregate_syntax(ast->call);
    if (syntax != NULL)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "%s specified, but %s is not an aggregate function", syntax, name);
    return ast->call->over == NULL ||
           scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                      "OVER specified, but %s is not a window function nor an aggregate function", name);
}

/* The type that name(x) casts to, or TYPE_NONE. */
static TypeId cast_by_call(Scope *scope, const CallSite *site) {
    if (site->args.count != 1 || site->names.count > 0) return TYPE_NONE;
    TypeId from = ((const Expr *)site->args.items[0])->type.id, to = type_from_name(site->name);
    if (to == TYPE_NONE || type_is_polymorphic(to) || from == TYPE_RECORD) return TYPE_NONE;
    return overload_find_exact(scope, site) == NULL && coerce_is_possible(scope, from, to, CAST_EXPLICIT) ? to
                                                                                                          : TYPE_NONE;
}

/* rank(a, b) WITHIN GROUP (ORDER BY x, y) compares a with x and b with y. */
static bool unify_hypothetical_arguments(Scope *scope, const AstExpr *ast, const CallSite *site) {
    size_t count = ast->args.count;
    for (size_t i = 0; i < count; i++) {
        void *pair[] = {site->args.items[count + i], site->args.items[i]};
        Type type;
        TRY(coerce_to_common(scope, (List){pair, 2}, "WITHIN GROUP", ast->position, &type));
        site->args.items[count + i] = pair[0];
        site->args.items[i] = pair[1];
    }
    return true;
}

static bool check_ordered_set(Scope *scope, const AstExpr *ast, const CallSite *site, const Function *function) {
    const AstCall *call = ast->call;
    if (!(function->flags & FUNCTION_ORDERED_SET))
        return !call->within_group ||
               scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", function->name);
    if (!call->within_group)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "WITHIN GROUP is required for ordered-set aggregate %s", function->name);
    if (call->over != NULL)
        return scope_fail(scope, ast->position, SQLSTATE_NOT_SUPPORTED,
                          "OVER is not supported for ordered-set aggregate %s", function->name);
    bool is_hypothetical = function->flags & FUNCTION_VARIADIC;
    if (call->order_by.count != (is_hypothetical ? ast->args.count : 1))
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_FUNCTION,
                          "function %s does not exist for %zu direct and %zu ordered arguments", function->name,
                          ast->args.count, call->order_by.count);
    return !is_hypothetical || unify_hypothetical_arguments(scope, ast, site);
}

static bool check_aggregate_call(Scope *scope, const AstExpr *ast, const CallSite *site, const Function *function) {
    if (function->window != WINDOW_NONE && ast->call->over == NULL)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "window function %s requires an OVER clause", function->name);
    if (function->aggregate != NULL && site->args.count == 0 && !ast->call->star)
        return scope_fail(scope, ast->position, SQLSTATE_WRONG_OBJECT_TYPE,
                          "%s(*) must be used to call a parameterless aggregate function", function->name);
    return check_ordered_set(scope, ast, site, function);
}

/* Under "C" and "POSIX" only ASCII letters have a case. */
static const Expr *restrict_case_to_ascii(Scope *scope, const AstExpr *ast, const Expr *call) {
    static const char *const alphabets[] = {"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"};
    bool is_upper = expr_is_call_to(call, "upper");
    if (ast->args.count != 1 || (!is_upper && !expr_is_call_to(call, "lower"))) return call;
    const AstExpr *arg = ast->args.items[0];
    if (arg->kind != AST_COLLATE) return call;
    if (!string_equal(list_last(arg->name), "C") && !string_equal(list_last(arg->name), "POSIX")) return call;
    const Expr *from = expr_constant(scope->builder, call->type, value_text(text_of(alphabets[!is_upper])));
    const Expr *to = expr_constant(scope->builder, call->type, value_text(text_of(alphabets[is_upper])));
    return expr_named(scope->builder, "translate", EXPRS(expr_arg(call, 0), from, to));
}

static const Expr *resolve_call(Scope *scope, const AstExpr *ast, const CallSite *site, size_t mark) {
    if (string_equal(site->name, "pg_typeof") && site->args.count == 1) {
        TRY(check_plain_call(scope, ast, site->name));
        return expr_int(scope->builder, TYPE_REGTYPE, type_info(((const Expr *)site->args.items[0])->type.id)->oid);
    }
    TypeId cast = cast_by_call(scope, site);
    if (cast != TYPE_NONE) {
        TRY(check_plain_call(scope, ast, site->name));
        return coerce(scope, site->args.items[0], type_of(cast), CAST_EXPLICIT, ast->position);
    }
    Overload overload;
    TRY(overload_choose(scope, site, &overload));
    const Function *function = overload.function;
    if (overload.result.id == TYPE_ANY)
        return scope_fail(scope, ast->position, SQLSTATE_UNDEFINED_FUNCTION, "function %s does not exist", site->name);
    bool is_plain = function->aggregate == NULL && function->window == WINDOW_NONE;
    TRY(is_plain ? check_plain_call(scope, ast, site->name) : check_aggregate_call(scope, ast, site, function));
    const Expr *call = overload_call(scope, site, &overload);
    TRY(call);
    if (function->table != NULL && ast != scope->from_call) return set_call_record(scope, call, mark, ast->position);
    if (is_plain) return restrict_case_to_ascii(scope, ast, call);
    if (ast->call->over != NULL) return window_record(scope, ast, call, mark);
    return aggregate_record(scope, aggregate_complete(scope, ast, call), mark, ast->position);
}

/* name(record) selects a field where there is no such function. */
static ptrdiff_t field_by_call(Scope *scope, const AstExpr *ast, const CallSite *site) {
    if (site->args.count != 1 || site->names.count > 0 || ast->name.count > 1) return -1;
    if (aggregate_syntax(ast->call) != NULL || ast->call->over != NULL) return -1;
    ptrdiff_t index = row_find_field(site->args.items[0], site->name);
    return index >= 0 && !overload_exists(scope, site) ? index : -1;
}

const Expr *call_bind(Scope *scope, const AstExpr *ast) {
    size_t mark = references_mark(scope);
    CallSite site = {.name = registered_name(scope, ast->name),
                     .written_name = ast->name,
                     .spreads_array = ast->call->variadic,
                     .position = ast->position};
    TRY(site.name && bind_arguments(scope, ast, &site));
    ptrdiff_t field = field_by_call(scope, ast, &site);
    if (field >= 0) return row_field(scope, site.args.items[0], (size_t)field);
    return resolve_call(scope, ast, &site, mark);
}

bool call_fits_field_notation(Scope *scope, const char *name, const Expr *value) {
    CallSite site = {.name = name, .args = {(void *[]){(void *)value}, 1}};
    return !is_internal(name) && (overload_exists(scope, &site) || cast_by_call(scope, &site) != TYPE_NONE);
}

const Expr *call_by_field_notation(Scope *scope, const char *name, const Expr *value, size_t mark, int position) {
    CallSite site = {.name = name, .args = {(void *[]){(void *)value}, 1}, .position = position};
    AstExpr ast = {AST_CALL, position, .call = &(AstCall){0}};
    return resolve_call(scope, &ast, &site, mark);
}

const Expr *sql_value_bind(Scope *scope, const AstExpr *ast) {
    CallSite site = {.name = ast_sql_value_name(ast->sql_value), .position = ast->position};
    if (ast->sql_value == AST_USER || ast->sql_value == AST_CURRENT_ROLE) site.name = "current_user";
    if (ast->sql_value == AST_CURRENT_CATALOG) site.name = "current_database";
    const Expr *value = overload_resolve(scope, &site);
    if (value == NULL || ast->args.count == 0) return value;
    int32_t precision = (int32_t)MIN(((const AstExpr *)ast->args.items[0])->integer, INT32_MAX);
    Type type = value->type;
    if (!type_make_modifier(type.id, &precision, 1, &type.modifier, scope->builder->error))
        return scope_locate(scope, ast->position);
    return coerce(scope, value, type, CAST_EXPLICIT, ast->position);
}
