#include "optimizer/properties.h"

#include "plan/join_keys.h"

bool plan_is_empty(const Plan *plan) { return plan->kind == PLAN_VALUES && plan->rows.count == 0; }

bool plan_is_one_row(const Plan *plan) {
    return plan->kind == PLAN_VALUES && plan->rows.count == 1 && plan->columns.count == 0;
}

bool plan_is_scalar_aggregate(const Plan *plan) {
    return plan->kind == PLAN_AGGREGATE && plan->groups.count == 0 && plan->grouping_sets.count == 0;
}

static bool is_count(const Expr *expr) {
    return expr != NULL && expr->kind == EXPR_CONSTANT && !expr->constant.is_null && expr->constant.integer >= 0;
}

bool plan_limit_cap(const Plan *limit, int64_t *cap) {
    const Expr *count = limit->limit.count, *offset = limit->limit.offset;
    if (limit->order.count > 0 || !is_count(count) || (offset != NULL && !is_count(offset))) return false;
    return !__builtin_add_overflow(count->constant.integer, offset != NULL ? offset->constant.integer : 0, cap);
}

bool plan_has_at_most(const Plan *plan, int64_t rows) {
    for (;; plan = plan_input(plan, 0)) {
        switch (plan->kind) {
        case PLAN_VALUES: return plan->rows.count <= (uint64_t)rows;
        case PLAN_AGGREGATE:
            if (plan_is_scalar_aggregate(plan)) return rows >= 1;
            if (plan->grouping_sets.count > 0) return false;
            break;
        case PLAN_LIMIT:
            if (plan->order.count == 0 && is_count(plan->limit.count) && plan->limit.count->constant.integer <= rows) {
                return true;
            }
            break;
        case PLAN_JOIN:
            if (plan->join.kind <= JOIN_FULL) return false;
            break;
        case PLAN_FILTER:
        case PLAN_PROJECT:
        case PLAN_WINDOW:
        case PLAN_SORT:
        case PLAN_DISTINCT_ON: break;
        default: return false;
        }
    }
}

/* Values that a source holds apart can read as one in Weir: a rounded decimal, two spellings of a time, or 1 and '1'
 * in a column without a type. */
static bool keeps_values_apart(const TableColumn *column) {
    TypeId type = column->type.id;
    if (column->remote_type == NULL || column->remote_type[0] == '\0') return false;
    return type_is_integer(type) || type == TYPE_TEXT || type == TYPE_VARCHAR || type == TYPE_UUID || type == TYPE_OID;
}

static bool scan_has_column(const Plan *scan, const IndexPart *part, Bitset columns) {
    if (part->column < 0 || !keeps_values_apart(&scan->scan.table->columns[part->column])) return false;
    LIST_EACH (const Column, column, scan->columns) {
        if (column->position == (size_t)part->column) return bitset_has(columns, column->id);
    }
    return false;
}

static bool scan_is_unique_on(const Plan *scan, Bitset columns) {
    if (scan->scan.table->has_children) return false;
    LIST_EACH (const TableIndex, index, scan->scan.table->indexes) {
        bool covered = index->is_unique && index->predicate == NULL && index->parts.count > 0;
        LIST_EACH (const IndexPart, part, index->parts) covered = covered && scan_has_column(scan, part, columns);
        if (covered) return true;
    }
    return false;
}

bool plan_is_unique_on(const Plan *plan, Bitset columns) {
    for (;; plan = plan_input(plan, 0)) {
        switch (plan->kind) {
        case PLAN_SCAN: return scan_is_unique_on(plan, columns);
        case PLAN_AGGREGATE:
            LIST_EACH (const Assignment, group, plan->groups) {
                if (!bitset_has(columns, group->column->id)) return false;
            }
            return plan->grouping_sets.count == 0;
        case PLAN_JOIN:
            if (plan->join.kind <= JOIN_FULL) return false;
            break;
        case PLAN_LIMIT:
            if (plan_has_at_most(plan, 1)) return true;
            break;
        case PLAN_FILTER:
        case PLAN_PROJECT:
        case PLAN_WINDOW:
        case PLAN_SORT:
        case PLAN_DISTINCT_ON: break;
        default: return plan_has_at_most(plan, 1);
        }
    }
}

bool expr_pinned_columns(Builder *builder, const Expr *condition, Bitset own, Bitset *pinned) {
    List terms = {0};
    TRY(expr_conjuncts(builder, condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        if (term->kind != EXPR_CALL || !expr_is_equality(term) || expr_is_volatile(term)) continue;
        for (size_t side = 0; side < 2; side++) {
            const Expr *operand = expr_without_relabel(expr_arg(term, side));
            if (operand->kind != EXPR_COLUMN || !bitset_has(own, operand->column->id)) continue;
            if (expr_names_any(expr_arg(term, 1 - side), own)) continue;
            TRY(bitset_add(builder->arena, pinned, operand->column->id, builder->error));
        }
    }
    return true;
}

bool plan_is_ordered(const Plan *plan) {
    for (;; plan = plan_input(plan, plan->kind == PLAN_WITH ? 1 : 0)) {
        switch (plan->kind) {
        case PLAN_SORT: return true;
        case PLAN_REMOTE: return plan->remote.fragment != NULL && plan_is_ordered(plan->remote.fragment);
        case PLAN_JOIN:
        case PLAN_FILTER:
        case PLAN_PROJECT:
        case PLAN_LIMIT:
        case PLAN_DISTINCT_ON:
        case PLAN_EXPAND:
        case PLAN_WITH: break;
        default: return false;
        }
    }
}

bool aggregate_ignores_order(const Plan *plan) {
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        const Expr *call = assignment->expr;
        if ((call->function->flags & FUNCTION_ORDER_MATTERS) || call->function->aggregate->combine == NULL)
            return false;
    }
    return true;
}

bool type_equality_is_identity(Type type) {
    switch (type_element(type.id)) {
    case TYPE_NUMERIC:
    case TYPE_BPCHAR: return type.modifier != -1;
    case TYPE_FLOAT4:
    case TYPE_FLOAT8:
    case TYPE_INTERVAL:
    case TYPE_JSONB:
    case TYPE_RECORD: return false;
    default: return type_is_comparable(type);
    }
}

bool expr_is_comparison(const Expr *expr) {
    static const char *const names[] = {"=", "<>", "<", "<=", ">", ">="};
    if (expr->kind != EXPR_CALL || expr->args.count != 2) return false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (string_equal(expr->function->name, names[i])) return true;
    }
    return false;
}

static bool is_varying_text(const Expr *expr) { return expr->type.id == TYPE_TEXT || expr->type.id == TYPE_VARCHAR; }

const Expr *expr_without_relabel(const Expr *expr) {
    while (expr->kind == EXPR_CALL && function_is_cast(expr->function) && is_varying_text(expr) &&
           is_varying_text(expr_arg(expr, 0))) {
        expr = expr_arg(expr, 0);
    }
    return expr;
}
