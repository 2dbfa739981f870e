/* engine/extension/exprs.c: the calls of WeirApi on expressions. */
#include "engine/extension/api.h"
#include "plan/plan_walk.h"
#include "sql/parse.h"

static bool is_special(const Expr *expr) { return expr->kind == EXPR_AGGREGATE || gives_set(expr); }

bool context_check_operand(Context *context, const Expr *expr) {
    if (expr == NULL) return context_misuse(context, "an expression is NULL");
    return !is_special(expr) || context_misuse(context, "%s cannot be moved out of its own node", expr->function->name);
}

bool context_check_type(Context *context, const Expr *expr, Type type, const char *place) {
    if (expr->type.id == type.id && expr->type.shape == type.shape) return true;
    return context_misuse(context, "%s must be of type %s, not %s", place, type_name(type.id),
                          type_name(expr->type.id));
}

/* ---- Reading ---- */

static const char *syntax_name(ExprKind kind) {
    static const char *const names[] = {[EXPR_AND] = "AND",         [EXPR_OR] = "OR", [EXPR_NOT] = "NOT",
                                        [EXPR_IS_NULL] = "IS NULL", [EXPR_IN] = "IN", [EXPR_COALESCE] = "COALESCE"};
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

int extension_expr_kind(weir_context *c, const weir_expr *expr) {
    TRY(ENTER(WITH_BUILDER) && expr);
    const Expr *node = expr_of(expr);
    switch (node->kind) {
    case EXPR_COLUMN: return WEIR_EXPR_COLUMN;
    case EXPR_CONSTANT: return WEIR_EXPR_CONSTANT;
    case EXPR_PARAMETER: return WEIR_EXPR_PARAMETER;
    case EXPR_AGGREGATE:
        return node->aggregate.is_distinct || node->args.count > node->aggregate.argument_count ? WEIR_EXPR_OTHER
                                                                                                : WEIR_EXPR_CALL;
    default: return node->function != NULL || syntax_name(node->kind) != NULL ? WEIR_EXPR_CALL : WEIR_EXPR_OTHER;
    }
}

/* These two answer "" after a failure, so that a caller can compare them untested. */
const char *extension_expr_name(weir_context *c, const weir_expr *expr) {
    int kind = extension_expr_kind(c, expr);
    const Expr *node = expr_of(expr);
    if (kind == WEIR_EXPR_COLUMN) return node->column->name;
    if (kind != WEIR_EXPR_CALL) return "";
    if (node->function == NULL) return syntax_name(node->kind);
    if (node->kind != EXPR_ANY && node->kind != EXPR_ALL) return node->function->name;
    const char *name = extension_print(c, "%s %s", node->function->name, node->kind == EXPR_ANY ? "ANY" : "ALL");
    return name != NULL ? name : "";
}

const char *extension_expr_type(weir_context *c, const weir_expr *expr) {
    return ENTER(WITH_BUILDER) != NULL && expr != NULL ? type_name(expr_of(expr)->type.id) : "";
}

const weir_expr *extension_expr_arg(weir_context *c, const weir_expr *expr, int i) {
    TRY(ENTER(WITH_BUILDER) && expr && is_index(i, expr_of(expr)->args.count));
    return expr_of(expr)->args.items[i];
}

const char *extension_expr_value(weir_context *c, const weir_expr *constant) {
    Context *context = ENTER(WITH_BUILDER);
    const Expr *node = expr_of(constant);
    TRY(context && node && node->kind == EXPR_CONSTANT && !node->constant.is_null);
    return context_format(context, node->type.id, &node->constant, context_strings(context));
}

int extension_expr_equal(weir_context *c, const weir_expr *a, const weir_expr *b) {
    return ENTER(WITH_BUILDER) && a && b && expr_equal(expr_of(a), expr_of(b));
}

int extension_expr_reads(weir_context *c, const weir_expr *expr, const weir_expr *column) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && expr);
    if (expr_of(expr)->kind == EXPR_CONSTANT) return 0;
    Builder builder = {&context->scratch, context->builder->functions, context->error};
    Bitset named = {0};
    TRY(context_check(context, expr_columns(&builder, expr_of(expr), &named)));
    if (column == NULL) return !bitset_is_empty(named);
    return expr_of(column)->kind == EXPR_COLUMN && bitset_has(named, expr_of(column)->column->id);
}

int extension_expr_is_volatile(weir_context *c, const weir_expr *expr) {
    TRY(ENTER(WITH_BUILDER) && expr);
    return plan_is_volatile_itself(&(Plan){PLAN_FILTER, .condition = expr_of(expr)}); /* which enters subqueries */
}

/* ---- Making ---- */

static const Expr *put_argument(Builder *builder, const Expr *expr, void *args) {
    return expr->kind == EXPR_PARAMETER ? ((const Expr **)args)[expr->parameter] : expr;
}

static bool find_no_relation(void *context, const AstRelation *name, const Relation *within, Relation *out,
                             Error *error) {
    return error_set(error, SQLSTATE_UNDEFINED_TABLE, "an extension's expression names columns only as $1, $2, ...");
}

static const Expr *bind_template(Context *context, const char *sql, size_t count, const Expr *const *args) {
    Builder *builder = context->builder;
    TypeId *types = arena_array(builder->arena, count, sizeof *types, builder->error);
    TRY(types);
    for (size_t i = 0; i < count; i++) {
        TRY(context_check_operand(context, args[i]));
        types[i] = args[i]->type.id;
    }
    const AstExpr *ast = sql_parse_expr(builder->arena, text_of(sql), builder->error);
    TRY(ast);
    Environment *environment = context->run != NULL ? context->run->environment : &context->connection->environment;
    Binder binder = {builder, environment, find_no_relation, .parameter_types = types, .parameter_count = count};
    const Expr *bound = binder_bind_value(&binder, ast, type_of(TYPE_NONE), "an extension's expressions");
    return bound != NULL ? expr_rewrite(builder, bound, put_argument, (void *)args) : NULL;
}

const weir_expr *extension_expr_make(weir_context *c, const char *sql, int count, const weir_expr *const *args) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && context_check_text(context, sql, "expr_make"));
    if (count < 0 || (count > 0 && args == NULL)) return context_misuse(context, "weir_expr_make lacks its arguments");
    return context_made(context, bind_template(context, sql, (size_t)count, (const Expr *const *)args));
}

const weir_expr *extension_expr_with_arg(weir_context *c, const weir_expr *expr, int i, const weir_expr *arg) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && context_check_operand(context, expr_of(arg)));
    const Expr *node = expr_of(expr);
    if (node == NULL || !is_index(i, node->args.count)) return context_misuse(context, "there is no argument %d", i);
    TRY(context_check_type(context, expr_of(arg), expr_arg(node, (size_t)i)->type, "the new argument"));
    if (i > 0 && expr_is_call_to(node, "$field"))
        return context_misuse(context, "a field's position cannot be replaced");
    List args = {0};
    TRY(context_check(context, list_copy(context->builder->arena, node->args, &args, context->error)));
    args.items[i] = (void *)arg;
    return context_made(context, expr_with_args(context->builder, node, args));
}

/* ---- Comparing ---- */

static bool varies_by_run(const Expr *expr, const void *context) {
    return expr->kind == EXPR_PARAMETER || (expr->function != NULL && (expr->function->flags & FUNCTION_STABLE));
}

/* NULL stands for a value that is not known. */
static bool evaluate(Context *context, const Expr *expr, Value *out) {
    *out = expr->kind == EXPR_CONSTANT ? expr->constant : value_null();
    const weir_expr *shown = (const weir_expr *)expr;
    if (expr->kind == EXPR_CONSTANT || extension_expr_reads(&context->base, shown, NULL) || expr_is_volatile(expr) ||
        expr_has_kind(expr, EXPR_SUBQUERY) || is_special(expr))
        return true;
    TRY(!context->has_failed);
    if (context->run == NULL && expr_any(expr, varies_by_run, NULL)) return true;
    EvalContext planning = {&context->plain};
    return context_check(context, eval_constant(context->run != NULL ? context->run : &planning, expr,
                                                &context->scratch, out, context->error));
}

int extension_expr_compare(weir_context *c, const weir_expr *a, const weir_expr *b) {
    Context *context = ENTER(WITH_BUILDER);
    if (context == NULL || a == NULL || b == NULL) return WEIR_UNORDERED;
    Type type = expr_of(a)->type;
    TypeId other = expr_of(b)->type.id;
    Value left, right;
    if (type_is_comparable(type) && (type.id == other || (type_is_integer(type.id) && type_is_integer(other)))) {
        if (!evaluate(context, expr_of(a), &left) || !evaluate(context, expr_of(b), &right) || left.is_null ||
            right.is_null)
            return WEIR_UNORDERED;
        int order = value_compare(type.id, &left, &right);
        return (order > 0) - (order < 0);
    }
    const weir_expr *order = extension_expr_make(c, "($1 > $2)::int - ($1 < $2)::int", 2, (const weir_expr *[]){a, b});
    return order != NULL && evaluate(context, expr_of(order), &left) && !left.is_null ? (int)left.integer
                                                                                      : WEIR_UNORDERED;
}
