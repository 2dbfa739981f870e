#include "plan/join_keys.h"

#include "plan/plan_walk.h"

static bool is_float(TypeId type) { return type == TYPE_FLOAT4 || type == TYPE_FLOAT8; }

bool expr_is_equality(const Expr *expr) {
    if (expr->kind != EXPR_NOT_DISTINCT && !(expr_is_call_to(expr, "=") && expr->args.count == 2)) return false;
    TypeId left = expr_arg(expr, 0)->type.id, right = expr_arg(expr, 1)->type.id;
    return left == right || (type_is_integer(left) && type_is_integer(right)) || (is_float(left) && is_float(right));
}

bool join_split_keys(Builder *builder, const Plan *join, const Expr *condition, List *keys, List *rest) {
    Bitset sides[2] = {{0}};
    List terms = {0};
    for (size_t i = 0; i < 2; i++) TRY(columns_to_set(builder, plan_input(join, i)->columns, &sides[i]));
    TRY(expr_conjuncts(builder, condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        JoinKey key = {.nulls_match = term->kind == EXPR_NOT_DISTINCT};
        if (expr_is_equality(term) && !expr_is_volatile(term)) {
            LIST_EACH (const Expr, operand, term->args) {
                bool on_left = expr_names_any(operand, sides[0]), on_right = expr_names_any(operand, sides[1]);
                if (on_left && !on_right) key.left = operand;
                if (on_right && !on_left) key.right = operand;
            }
        }
        if (key.left != NULL && key.right != NULL) {
            TRY(builder_push(builder, keys, arena_copy(builder->arena, &key, sizeof key, builder->error)));
        } else {
            TRY(builder_push(builder, rest, term));
        }
    }
    return true;
}
