/* binder/join.c: JOIN, with ON, USING or NATURAL. */
#include "binder/query.h"

/* What USING makes of the two sides. */
typedef struct Merge {
    List conditions; /* of Expr */
    List fields;     /* one for each name */
    List consumed;   /* the sides' Fields that they replace */
} Merge;

bool join_check_names(Scope *scope, List left, List right) {
    LIST_EACH (const Range, a, left) {
        LIST_EACH (const Range, b, right) {
            if (a->name == NULL || b->name == NULL || !string_equal(a->name, b->name)) continue;
            /* crm.orders and shop.orders can be told apart by their full names. */
            if (a->relation != NULL && b->relation != NULL && !a->has_alias && !b->has_alias &&
                !relations_equal(a->relation, b->relation))
                continue;
            return scope_fail(scope, 0, SQLSTATE_DUPLICATE_ALIAS, "table name \"%s\" specified more than once",
                              a->name);
        }
    }
    return true;
}

bool join_is_lateral(const Scope *scope, size_t mark, size_t first, size_t end) {
    for (size_t i = mark; i < scope->references->count; i++) {
        const Reference *reference = scope->references->items[i];
        if (reference->owner == scope && reference->range != NULL && reference->range->ordinal >= first &&
            reference->range->ordinal < end)
            return true;
    }
    return false;
}

static size_t find_any_spelling(const Range *side, const char *name, Field **found) {
    size_t count = fields_find(side->fields, name, false, found);
    return count > 0 ? count : fields_find(side->fields, name, true, found);
}

static Field *find_using_column(Scope *scope, const Range *side, const char *name, const char *which, int position) {
    Field *field = NULL;
    size_t count = find_any_spelling(side, name, &field);
    if (count > 1)
        return scope_fail(scope, position, SQLSTATE_AMBIGUOUS_COLUMN,
                          "common column name \"%s\" appears more than once in %s table", name, which);
    if (count == 0)
        return scope_fail(scope, position, SQLSTATE_UNDEFINED_COLUMN,
                          "column \"%s\" specified in USING clause does not exist in %s table", name, which);
    return field;
}

static bool merge_column(Scope *scope, const AstFrom *ast, const char *name, const Range *const sides[2],
                         Merge *merge) {
    Field *repeated;
    if (fields_find(merge->fields, name, false, &repeated) > 0)
        return scope_fail(scope, ast->position, SQLSTATE_DUPLICATE_COLUMN,
                          "column name \"%s\" appears more than once in USING clause", name);
    const Field *left = find_using_column(scope, sides[0], name, "left", ast->position);
    TRY(left);
    const Field *right = find_using_column(scope, sides[1], name, "right", ast->position);
    TRY(right && scope_push(scope, &merge->consumed, left) && scope_push(scope, &merge->consumed, right));
    List values = {0};
    Type type;
    TRY(scope_push(scope, &values, left->expr) && scope_push(scope, &values, right->expr));
    TRY(coerce_to_common(scope, values, "JOIN/USING", ast->position, &type));
    TRY(scope_push(scope, &merge->conditions, operator_apply(scope, "=", left->expr, right->expr, ast->position)));
    if (ast->join.kind == AST_JOIN_FULL)
        return fields_add(scope, &merge->fields, (Field){.name = name},
                          expr_make(scope->builder, EXPR_COALESCE, type, values));

    /* In an inner join either side will do, so one that needs no conversion is taken. */
    bool takes_right =
        ast->join.kind == AST_JOIN_RIGHT ||
        (ast->join.kind == AST_JOIN_INNER && values.items[0] != left->expr && values.items[1] == right->expr);
    Field field = *(takes_right ? right : left);
    if (values.items[takes_right] != field.expr) field = (Field){0};
    field.name = name;
    return fields_add(scope, &merge->fields, field, coerce(scope, values.items[takes_right], type, CAST_EXPLICIT, 0));
}

static bool merge_columns(Scope *scope, const AstFrom *ast, const Range *const sides[2], Merge *merge) {
    LIST_EACH (const char, name, ast->join.using_columns) TRY(merge_column(scope, ast, name, sides, merge));
    if (!ast->join.natural) return true;
    LIST_EACH (Field, field, sides[0]->fields) {
        LIST_EACH (const Field, other, sides[1]->fields) {
            /* The name is the spelling that finds both. */
            Field *found;
            const char *name = field->name;
            if (fields_find((List){&sides[0]->fields.items[field_at], 1}, other->name, true, &found) > 0)
                name = other->name;
            else if (!string_equal(name, other->name) &&
                     fields_find((List){&sides[1]->fields.items[other_at], 1}, name, true, &found) == 0)
                continue;
            if (!field->is_hidden && !other->is_hidden) TRY(merge_column(scope, ast, name, sides, merge));
            break;
        }
    }
    return true;
}

static bool bind_side(Scope *scope, const AstFrom *ast, bool is_nullable, FromItem *out) {
    const char *barrier = scope->recursion_barrier;
    if (is_nullable) scope->recursion_barrier = "an outer join";
    TRY(from_item_bind(scope, ast, out));
    scope->recursion_barrier = barrier;
    return true;
}

static bool bind_right_side(Scope *scope, const AstFrom *ast, const FromItem *left, FromItem *out) {
    AstJoinKind kind = ast->join.kind;
    List outer = scope->ranges, reachable = {0};
    TRY(scope_extend(scope, &reachable, outer) && scope_extend(scope, &reachable, left->visible));
    scope->ranges = reachable;
    LIST_EACH (Range, range, left->visible) range->refuses_lateral = kind == AST_JOIN_RIGHT || kind == AST_JOIN_FULL;
    TRY(bind_side(scope, ast->join.right, kind == AST_JOIN_LEFT || kind == AST_JOIN_FULL, out));
    LIST_EACH (Range, range, left->visible) range->refuses_lateral = false;
    scope->ranges = outer;
    return join_check_names(scope, left->visible, out->visible);
}

static const Expr *bind_on(Scope *scope, const AstExpr *ast, List visible) {
    List outer = scope->ranges;
    Clause clause = scope->clause;
    scope->ranges = visible;
    scope->clause = (Clause){"JOIN conditions", ALLOW_SUBQUERIES};
    const Expr *condition = expression_bind_condition(scope, ast, "JOIN/ON");
    scope->ranges = outer;
    scope->clause = clause;
    return condition;
}

/* The join answers for unqualified names from here on, and with an alias it hides its sides altogether. */
static bool name_join(Scope *scope, const AstFrom *ast, const Range *const sides[2], const Merge *merge,
                      FromItem *join) {
    List fields = {0}, visible = {0};
    TRY(fields_copy(scope, merge->fields, &fields));
    for (size_t side = 0; side < 2; side++) {
        LIST_EACH (const Field, field, sides[side]->fields) {
            if (!list_contains(merge->consumed, field)) TRY(fields_add(scope, &fields, *field, field->expr));
        }
    }
    if (ast->join.using_alias != NULL) {
        void *merged = range_create(scope, ast->join.using_alias, NULL, merge->fields, join->plan);
        TRY(merged && join_check_names(scope, join->visible, (List){&merged, 1}));
        TRY(scope_push(scope, &join->visible, merged));
    }
    LIST_EACH (Range, range, join->visible) {
        range->hides_fields = true;
        if (range->name != NULL && ast->alias.name == NULL) TRY(scope_push(scope, &visible, range));
    }
    join->visible = visible;
    join->range = range_create(scope, NULL, &ast->alias, fields, join->plan);
    return scope_push(scope, &join->visible, join->range);
}

static void mark_nullable(List ranges) {
    LIST_EACH (Range, range, ranges) range->is_nullable = true;
}

bool join_bind(Scope *scope, const AstFrom *ast, FromItem *out) {
    AstJoinKind kind = ast->join.kind;
    FromItem left, right;
    size_t first = scope->all_ranges.count;
    TRY(bind_side(scope, ast->join.left, kind == AST_JOIN_RIGHT || kind == AST_JOIN_FULL, &left));
    size_t mark = references_mark(scope), end = scope->all_ranges.count;
    TRY(bind_right_side(scope, ast, &left, &right));
    bool is_lateral = join_is_lateral(scope, mark, first, end);

    const Range *const sides[2] = {left.range, right.range};
    Merge merge = {0};
    *out = (FromItem){0};
    TRY(scope_extend(scope, &out->visible, left.visible) && scope_extend(scope, &out->visible, right.visible));
    TRY(merge_columns(scope, ast, sides, &merge));
    const Expr *condition = ast->join.on != NULL ? bind_on(scope, ast->join.on, out->visible)
                                                 : expr_junction(scope->builder, EXPR_AND, merge.conditions);
    if (kind == AST_JOIN_RIGHT || kind == AST_JOIN_FULL) mark_nullable(left.visible);
    if (kind == AST_JOIN_LEFT || kind == AST_JOIN_FULL) mark_nullable(right.visible);

    JoinKind planned = kind == AST_JOIN_INNER ? JOIN_INNER : kind == AST_JOIN_FULL ? JOIN_FULL : JOIN_LEFT;
    out->plan = kind == AST_JOIN_RIGHT ? plan_join(scope->builder, planned, right.plan, left.plan, condition)
                                       : plan_join(scope->builder, planned, left.plan, right.plan, condition);
    TRY(scope_push(scope, &scope->joins, out->plan));
    out->plan->join.is_lateral = is_lateral;
    return name_join(scope, ast, sides, &merge, out);
}
