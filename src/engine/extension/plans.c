/* engine/extension/plans.c: the calls of WeirApi on plans. A node that an extension holds is copied, never changed. */
#include "engine/access.h"
#include "engine/extension/api.h"
#include "engine/names.h"
#include "plan/plan_walk.h"
#include "sql/parse.h"

enum { BUILDS = IN_RULE | STAGE_PARSER | STAGE_COMMAND };

static const JoinKind join_kinds[] = {JOIN_INNER, JOIN_LEFT, JOIN_FULL, JOIN_SEMI,
                                      JOIN_ANTI}; /* as the header has them */

/* ---- Reading ---- */

/* Such a scan means more than its table's rows, so an optimization that knows no better must leave it alone. */
static bool is_special_scan(const Context *context, const Plan *scan) {
    const Table *table = scan->scan.table, *target = context->target;
    return (context->stage & (STAGE_OPTIMIZER | STAGE_STRATEGY)) &&
           (scan->scan.sample != NULL || scan->scan.lock.strength != LOCK_NONE ||
            (target != NULL && table->source == target->source && table->oid == target->oid));
}

static int join_kind(const Plan *join) {
    for (size_t i = 0; !join->join.is_lateral && i < COUNT_OF(join_kinds); i++) {
        if (join_kinds[i] == join->join.kind) return WEIR_PLAN_INNER_JOIN + (int)i;
    }
    return WEIR_PLAN_OTHER;
}

int extension_plan_kind(weir_context *c, const weir_plan *plan) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && plan);
    const Plan *node = plan_of(plan);
    switch (node->kind) {
    case PLAN_SCAN: return is_special_scan(context, node) ? WEIR_PLAN_OTHER : WEIR_PLAN_SCAN;
    case PLAN_FILTER: return WEIR_PLAN_FILTER;
    case PLAN_PROJECT: return WEIR_PLAN_PROJECT;
    case PLAN_AGGREGATE: return node->grouping_sets.count == 0 ? WEIR_PLAN_AGGREGATE : WEIR_PLAN_OTHER;
    case PLAN_SORT: return WEIR_PLAN_SORT;
    case PLAN_LIMIT: return node->order.count == 0 ? WEIR_PLAN_LIMIT : WEIR_PLAN_OTHER;
    case PLAN_UNION_ALL: return WEIR_PLAN_UNION_ALL;
    case PLAN_JOIN: return join_kind(node);
    default: return WEIR_PLAN_OTHER;
    }
}

const weir_plan *extension_plan_input(weir_context *c, const weir_plan *plan, int i) {
    TRY(ENTER(WITH_BUILDER) && plan && is_index(i, plan_of(plan)->inputs.count));
    return plan_of(plan)->inputs.items[i];
}

const weir_expr *extension_plan_column(weir_context *c, const weir_plan *plan, int i) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && plan && is_index(i, plan_of(plan)->columns.count));
    return context_made(context, expr_column(context->builder, plan_of(plan)->columns.items[i]));
}

/* One of a node's expressions, by its place among those that plan_map_exprs meets. */
typedef struct Place {
    int left;
    const Expr *old, *new;
} Place;

static const Expr *find_place(Builder *builder, const Expr *expr, void *context) {
    Place *place = context;
    if (place->left-- != 0) return expr;
    place->old = expr;
    return place->new != NULL ? place->new : expr;
}

const weir_expr *extension_plan_expr(weir_context *c, const weir_plan *plan, int i) {
    Context *context = ENTER(WITH_BUILDER);
    TRY(context && plan && i >= 0);
    Plan *node = plan_of(plan);
    Place place = {i};
    if (extension_plan_kind(c, plan) != WEIR_PLAN_LIMIT) {
        TRY(context_check(context, plan_map_exprs(context->builder, node, find_place, &place)));
        return (const weir_expr *)place.old;
    }
    TRY(i < 2);
    const Expr *bound = i == 0 ? node->limit.count : node->limit.offset;
    return context_made(context, bound != NULL ? bound : expr_null(context->builder, type_of(TYPE_INT8)));
}

const char *extension_plan_table(weir_context *c, const weir_plan *scan) {
    TRY(extension_plan_kind(c, scan) == WEIR_PLAN_SCAN);
    const Table *table = plan_of(scan)->scan.table;
    return context_table_name((Context *)c, (QualifiedName){table->schema, table->name});
}

const Table *context_scanned_table(Context *context, const weir_plan *scan) {
    if (scan != NULL && plan_of(scan)->kind == PLAN_SCAN) return plan_of(scan)->scan.table;
    return context_misuse(context, "a node that must be a scan is not");
}

int extension_is_needed(weir_context *c, const weir_expr *column) {
    Context *context = ENTER(IN_RULE);
    TRY(context && column && expr_of(column)->kind == EXPR_COLUMN);
    return context->needed == NULL || bitset_has(*context->needed, expr_of(column)->column->id);
}

/* ---- Changing ---- */

static bool check_plan(Context *context, const weir_plan *plan) {
    return plan != NULL || context_misuse(context, "a plan is NULL");
}

/* The optimizer changes a node's lists in place, so two nodes must not share one. */
static Plan *copy_node(Context *context, const weir_plan *plan) {
    Arena *arena = context->builder->arena;
    TRY(check_plan(context, plan));
    Plan *copy = arena_copy(arena, plan, sizeof(Plan), context->error);
    TRY(copy && list_copy(arena, copy->inputs, &copy->inputs, context->error));
    return list_copy(arena, copy->assignments, &copy->assignments, context->error) &&
                   list_copy(arena, copy->groups, &copy->groups, context->error)
               ? copy
               : NULL;
}

static const Assignment **find_redefinition(const Plan *plan, List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (!assignment_passes(assignment) && list_contains(plan_input(plan, 0)->columns, assignment->column))
            return (const Assignment **)&assignments.items[assignment_at];
    }
    return NULL;
}

/* A column has one value throughout a plan. So where a node gives a new value to a column of its input, the whole is
 * copied under new columns, and a projection on top gives those their old names. */
static Plan *settle_columns(Builder *builder, Plan *plan) {
    TRY(plan_refresh(builder, plan));
    if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_AGGREGATE) return plan;
    const Assignment **slot = find_redefinition(plan, plan->assignments);
    if (slot == NULL && (slot = find_redefinition(plan, plan->groups)) == NULL) return plan;
    List columns = plan->columns, assignments = {0};
    TRY(*slot = assignment_make(builder, column_make(builder, (*slot)->column->name, (*slot)->column->type),
                                (*slot)->expr));
    Plan *copy = plan_copy(builder, plan_refresh(builder, plan), &(Substitution){0});
    TRY(copy);
    LIST_EACH (const Column, column, columns) {
        const Expr *value = expr_column(builder, copy->columns.items[column_at]);
        TRY(builder_push(builder, &assignments, assignment_make(builder, column, value)));
    }
    return plan_project(builder, copy, assignments);
}

/* A column's length or scale is a promise to whatever reads it. */
static const Expr *fit_modifier(Builder *builder, const Expr *value, Type type) {
    if (type.modifier == -1 || type.modifier == value->type.modifier) return value;
    return expr_named_as(builder, "$assign", type, EXPRS(value));
}

static bool check_stand_in(Context *context, const Expr *old, const Expr *new) {
    if (new == NULL || (old->kind != EXPR_AGGREGATE && !gives_set(old))) return context_check_operand(context, new);
    return (new->kind == old->kind &&gives_set(new) == gives_set(old) &&
            new->function->window == old->function->window) ||
           context_misuse(context, "only another call of its kind can replace %s", old->function->name);
}

static Plan *with_expr(Context *context, const weir_plan *plan, int i, const Expr *expr) {
    Builder *builder = context->builder;
    Plan *copy = copy_node(context, plan);
    TRY(copy);
    const Expr *old = expr_of(extension_plan_expr(&context->base, plan, i));
    if (old == NULL) return context->has_failed ? NULL : context_misuse(context, "the node has no expression %d", i);
    TRY(check_stand_in(context, old, expr) && context_check_type(context, expr, old->type, "the new expression"));
    if (copy->kind == PLAN_PROJECT)
        TRY(expr = fit_modifier(builder, expr, ((const Column *)copy->columns.items[i])->type));
    if (extension_plan_kind(&context->base, plan) == WEIR_PLAN_LIMIT)
        *(i == 0 ? &copy->limit.count : &copy->limit.offset) = expr;
    else
        TRY(plan_map_exprs(builder, copy, find_place, &(Place){i, .new = expr}));
    return settle_columns(builder, copy);
}

const weir_plan *extension_plan_with_expr(weir_context *c, const weir_plan *plan, int i, const weir_expr *expr) {
    Context *context = ENTER(BUILDS);
    return context != NULL ? context_made(context, with_expr(context, plan, i, expr_of(expr))) : NULL;
}

const weir_plan *extension_plan_with_input(weir_context *c, const weir_plan *plan, int i, const weir_plan *input) {
    Context *context = ENTER(BUILDS);
    TRY(context && check_plan(context, input));
    Plan *copy = context_made(context, copy_node(context, plan));
    TRY(copy);
    if (!is_index(i, copy->inputs.count)) return context_misuse(context, "the node has no input %d", i);
    /* These read columns other than by their expressions. */
    List read = copy->branches.count > 0            ? *(const List *)copy->branches.items[i]
                : copy->kind == PLAN_WITH && i == 0 ? plan_input(copy, 0)->columns
                                                    : (List){0};
    LIST_EACH (const Column, column, read) {
        if (!list_contains(plan_of(input)->columns, column))
            return context_misuse(context, "the new input lacks column \"%s\"", column->name);
    }
    *plan_slot(copy, (size_t)i) = plan_of(input);
    return context_made(context, plan_refresh(context->builder, copy));
}

/* ---- Making ---- */

static const Table *find_table(Context *context, const char *name) {
    const AstExpr *ast = sql_parse_expr(context->arena, text_of(name), context->error);
    TRY(ast);
    TRY(ast->kind == AST_COLUMN || error_set(context->error, SQLSTATE_INVALID_NAME, "%s does not name a table", name));
    CatalogLookup lookup = connection_lookup(context->connection, context->arena);
    CatalogRelation found;
    TRY(names_resolve(&lookup, &(AstRelation){ast->name, ast->is_quoted}, &found, context->error));
    TRY(found.table != NULL ||
        error_set(context->error, SQLSTATE_WRONG_OBJECT_TYPE, "%s is a view, not a table", name));
    return found.table;
}

const weir_plan *extension_plan_scan(weir_context *c, const char *table, const char *privilege) {
    Context *context = ENTER(BUILDS);
    TRY(context && context_check_text(context, table, "plan_scan") &&
        context_check_text(context, privilege, "plan_scan"));
    unsigned privileges = privilege_from_name(privilege);
    if (privileges == 0) return context_misuse(context, "there is no privilege \"%s\"", privilege);
    RelationUse use = {{.table = context_made(context, find_table(context, table))}};
    TRY(use.relation.table);
    Builder *builder = context->builder;
    /* As a use, it makes the plan stale when the table changes. */
    TRY(context_check(context,
                      access_require_on_table(context->connection, use.relation.table, privileges, context->error) &&
                          (!(context->stage & IN_RULE) ||
                           builder_push(builder, &context->binding->binder.uses,
                                        arena_copy(builder->arena, &use, sizeof use, context->error)))));
    return context_made(context, plan_scan(builder, use.relation.table, NULL));
}

static bool check_condition(Context *context, const weir_expr *condition) {
    return context_check_operand(context, expr_of(condition)) &&
           context_check_type(context, expr_of(condition), type_of(TYPE_BOOL), "a condition");
}

const weir_plan *extension_plan_filter(weir_context *c, const weir_plan *input, const weir_expr *condition) {
    Context *context = ENTER(BUILDS);
    TRY(context && check_plan(context, input) && check_condition(context, condition));
    return context_made(context, plan_filter(context->builder, plan_of(input), expr_of(condition)));
}

const weir_plan *extension_plan_limit(weir_context *c, const weir_plan *input, const weir_expr *count) {
    Context *context = ENTER(BUILDS);
    const Expr *bound = expr_of(count);
    TRY(context && check_plan(context, input) && context_check_operand(context, bound));
    if (!type_is_integer(bound->type.id)) TRY(context_check_type(context, bound, type_of(TYPE_INT8), "a limit"));
    TRY(bound = context_made(context, expr_cast(context->builder, bound, TYPE_INT8)));
    return context_made(context, plan_limit(context->builder, plan_of(input), bound, NULL));
}

const weir_plan *extension_plan_join(weir_context *c, int kind, const weir_plan *left, const weir_plan *right,
                                     const weir_expr *condition) {
    Context *context = ENTER(BUILDS);
    TRY(context && check_plan(context, left) && check_plan(context, right) && check_condition(context, condition));
    if (kind < WEIR_PLAN_INNER_JOIN || kind > WEIR_PLAN_ANTI_JOIN)
        return context_misuse(context, "%d is no kind of join", kind);
    return context_made(context, plan_join(context->builder, join_kinds[kind - WEIR_PLAN_INNER_JOIN], plan_of(left),
                                           plan_of(right), expr_of(condition)));
}

static Plan *compute(Builder *builder, Plan *input, const Column *column, const Expr *value) {
    List assignments = {0};
    const Assignment *computed = assignment_make(builder, column, fit_modifier(builder, value, column->type));
    TRY(computed && assignments_pass(builder, &assignments, input->columns));
    ptrdiff_t at = list_find(input->columns, column);
    if (at >= 0) assignments.items[at] = (void *)computed;
    TRY(at >= 0 || builder_push(builder, &assignments, computed));
    return settle_columns(builder, plan_project(builder, input, assignments));
}

const weir_plan *extension_plan_compute(weir_context *c, const weir_plan *input, const weir_expr *column,
                                        const weir_expr *value) {
    Context *context = ENTER(BUILDS);
    TRY(context && check_plan(context, input) && context_check_operand(context, expr_of(value)));
    if (column == NULL || expr_of(column)->kind != EXPR_COLUMN)
        return context_misuse(context, "only a column can be computed");
    TRY(context_check_type(context, expr_of(value), expr_of(column)->type, "the column's value"));
    return context_made(context, compute(context->builder, plan_of(input), expr_of(column)->column, expr_of(value)));
}
