#include "plan/expr_walk.h"

#include "base/hash.h"
#include "base/stack.h"
#include "plan/plan_walk.h"

static bool clauses_equal(const AggregateClauses *a, const AggregateClauses *b) {
    if (a->argument_count != b->argument_count || a->order_count != b->order_count) return false;
    if (a->is_distinct != b->is_distinct || a->has_filter != b->has_filter) return false;
    for (size_t i = 0; i < a->order_count; i++) {
        SortDirection x = a->directions[i], y = b->directions[i];
        if (x.descending != y.descending || x.nulls_first != y.nulls_first) return false;
    }
    return true;
}

/* Field names show in row_to_json, so they are part of a record's type. */
static bool shapes_equal(const RecordShape *a, const RecordShape *b) {
    if (a == b) return true;
    if (a == NULL || b == NULL || a->count != b->count) return false;
    for (size_t i = 0; i < a->count; i++) {
        if (a->fields[i].type.id != b->fields[i].type.id) return false;
        if (!string_equal(a->fields[i].name, b->fields[i].name)) return false;
    }
    return true;
}

static bool nodes_equal(const Expr *a, const Expr *b) {
    if (a->kind != b->kind || a->args.count != b->args.count || a->column != b->column) return false;
    if (a->kind == EXPR_COLUMN) return true;
    if (a->type.id != b->type.id || a->type.modifier != b->type.modifier) return false;
    if (a->function != b->function || a->spreads_array != b->spreads_array) return false;
    switch (a->kind) {
    case EXPR_CONSTANT: return value_identical(a->type.id, &a->constant, &b->constant);
    case EXPR_PARAMETER: return a->parameter == b->parameter;
    case EXPR_AGGREGATE: return clauses_equal(&a->aggregate, &b->aggregate);
    case EXPR_SUBQUERY: return a->subquery.kind == b->subquery.kind && a->subquery.plan == b->subquery.plan;
    default: return shapes_equal(a->type.shape, b->type.shape);
    }
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a == b) return true;
    if (!nodes_equal(a, b) || stack_is_low()) return false;
    LIST_EACH (const Expr, arg, a->args) {
        if (!expr_equal(arg, expr_arg(b, arg_at))) return false;
    }
    return true;
}

static uint64_t hash_to_depth(const Expr *expr, int depth) {
    uint64_t hash = hash_combine(expr->kind, (uintptr_t)expr->function);
    if (expr->kind == EXPR_COLUMN) return hash_combine(hash, expr->column->id);
    if (expr->kind == EXPR_PARAMETER) return hash_combine(hash, expr->parameter);
    if (expr->kind == EXPR_CONSTANT && type_is_comparable(expr->type) && !expr->constant.is_null) {
        bool is_bytes = type_storage(expr->type.id) == STORAGE_TEXT;
        return hash_combine(hash,
                            is_bytes ? hash_text(expr->constant.text) : value_hash(expr->type.id, &expr->constant));
    }
    if (depth == 0) return hash;
    LIST_EACH (const Expr, arg, expr->args) hash = hash_combine(hash, hash_to_depth(arg, depth - 1));
    return hash;
}

uint64_t expr_hash(const Expr *expr) { return hash_to_depth(expr, 8); }

bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, const void *context), const void *context) {
    if (test(expr, context)) return true;
    if (expr->args.count > 0 && stack_is_low()) return true;
    LIST_EACH (const Expr, arg, expr->args) {
        if (expr_any(arg, test, context)) return true;
    }
    return false;
}

static bool is_of_kind(const Expr *expr, const void *kind) { return expr->kind == *(const ExprKind *)kind; }

bool expr_has_kind(const Expr *expr, ExprKind kind) { return expr_any(expr, is_of_kind, &kind); }

static bool is_volatile(const Expr *expr, const void *context) {
    return expr->function != NULL && (expr->function->flags & FUNCTION_VOLATILE);
}

bool expr_is_volatile(const Expr *expr) { return expr_any(expr, is_volatile, NULL); }

static bool can_fail(const Expr *expr, const void *context) {
    return expr->kind == EXPR_SUBQUERY || (expr->function != NULL && !(expr->function->flags & FUNCTION_NEVER_FAILS));
}

bool expr_can_fail(const Expr *expr) { return expr_any(expr, can_fail, NULL); }

static bool names_one_of(const Expr *expr, const void *columns) {
    return expr->kind == EXPR_COLUMN && bitset_has(*(const Bitset *)columns, expr->column->id);
}

bool expr_names_any(const Expr *expr, Bitset columns) { return expr_any(expr, names_one_of, &columns); }

static bool varies(const Expr *expr, const void *context) {
    return expr->kind == EXPR_COLUMN || expr->kind == EXPR_SUBQUERY || expr->kind == EXPR_AGGREGATE ||
           is_volatile(expr, NULL) || (expr->function != NULL && expr->function->table != NULL);
}

bool expr_is_fixed(const Expr *expr) { return !expr_any(expr, varies, NULL); }

/* A LET and a subquery each bring columns of their own, which their args may name. */
static bool scoped_columns(Builder *builder, const Expr *expr, Bitset *columns) {
    Bitset inner = {0};
    LIST_EACH (const Expr, arg, expr->args) TRY(expr_columns(builder, arg, &inner));
    if (expr->kind == EXPR_LET) {
        bitset_remove(&inner, expr->column->id);
    } else {
        LIST_EACH (const Column, column, expr->subquery.plan->columns) bitset_remove(&inner, column->id);
        TRY(plan_free_columns(builder, expr->subquery.plan, &inner));
    }
    return bitset_add_all(builder->arena, columns, inner, builder->error);
}

bool expr_columns(Builder *builder, const Expr *expr, Bitset *columns) {
    if (expr->kind == EXPR_COLUMN) return bitset_add(builder->arena, columns, expr->column->id, builder->error);
    if (expr->kind == EXPR_CONSTANT) return true;
    TRY(stack_check(builder->error));
    if (expr->kind == EXPR_LET || expr->kind == EXPR_SUBQUERY) return scoped_columns(builder, expr, columns);
    LIST_EACH (const Expr, arg, expr->args) TRY(expr_columns(builder, arg, columns));
    return true;
}

const Expr *expr_map_args(Builder *builder, const Expr *expr, ExprRewrite *rewrite, void *context) {
    TRY(expr);
    if (expr->args.count == 0) return expr;
    TRY(stack_check(builder->error));
    List args = {0};
    LIST_EACH (const Expr, arg, expr->args) {
        const Expr *rewritten = rewrite(builder, arg, context);
        TRY(rewritten);
        if (rewritten == arg) continue;
        if (args.count == 0) TRY(list_copy(builder->arena, expr->args, &args, builder->error));
        args.items[arg_at] = (void *)rewritten;
    }
    return args.count == 0 ? expr : expr_with_args(builder, expr, args);
}

typedef struct Rewriting {
    ExprRewrite *rewrite;
    void *context;
} Rewriting;

static const Expr *rewrite_upwards(Builder *builder, const Expr *expr, void *context) {
    const Rewriting *rewriting = context;
    TRY(expr = expr_map_args(builder, expr, rewrite_upwards, context));
    return rewriting->rewrite(builder, expr, rewriting->context);
}

const Expr *expr_rewrite(Builder *builder, const Expr *expr, ExprRewrite *rewrite, void *context) {
    return rewrite_upwards(builder, expr, &(Rewriting){rewrite, context});
}

static Text id_key(const Column *column) { return (Text){(const char *)&column->id, sizeof column->id}; }

bool substitution_add(Builder *builder, Substitution *substitution, const Column *column, const Expr *expr) {
    return expr != NULL && map_put(builder->arena, &substitution->by_id, id_key(column), expr, builder->error);
}

bool columns_substitution(Builder *builder, List from, List to, Substitution *out) {
    LIST_EACH (const Column, column, from) {
        TRY(substitution_add(builder, out, column, expr_column(builder, to.items[column_at])));
    }
    return true;
}

const Expr *substitution_get(const Substitution *substitution, const Column *column) {
    return map_get(&substitution->by_id, id_key(column));
}

static const Expr *substitute(Builder *builder, const Expr *expr, void *substitution) {
    if (expr->kind != EXPR_COLUMN) return expr_map_args(builder, expr, substitute, substitution);
    const Expr *replacement = substitution_get(substitution, expr->column);
    return replacement != NULL ? replacement : expr;
}

const Expr *expr_substitute(Builder *builder, const Expr *expr, const Substitution *substitution) {
    return expr == NULL ? NULL : substitute(builder, expr, (void *)substitution);
}
