#include "plan/join_keys.h"

#include "plan/plan_walk.h"

static bool is_float(TypeId type) { return type == TYPE_FLOAT4 || type == TYPE_FLOAT8; }

bool expr_is_equality(const Expr *expr) {
    if (expr->kind != EXPR_NOT_DISTINCT && !(expr_is_call_to(expr, "=") && expr->args.count == 2)) return false;
    TypeId left = expr_arg(expr, 0)->type.id, right = expr_arg(expr, 1)->type.id;
    return left == right || (type_is_integer(left) && type_is_integer(right)) || (is_float(left) && is_float(right));
}

static bool split(Builder *builder, const Bitset sides[2], const Expr *condition, List *keys, List *rest) {
    List terms = {0};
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

/* It is asked about each join many times, so the sets would add up in a long chain of wide ones. */
bool join_split_keys(Builder *builder, const Plan *join, const Expr *condition, List *keys, List *rest) {
    Arena scratch = {0};
    Builder sets = {&scratch, .error = builder->error};
    Bitset sides[2] = {{0}};
    bool ok = true;
    for (size_t i = 0; ok && i < 2 && !expr_is_true(condition); i++) {
        ok = columns_to_set(&sets, plan_input(join, i)->columns, &sides[i]);
    }
    ok = ok && split(builder, sides, condition, keys, rest);
    arena_free(&scratch);
    return ok;
}
