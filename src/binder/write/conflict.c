/* binder/write/conflict.c: ON CONFLICT.
 *
 * Natively it is handed to the source. By row, DO NOTHING is an anti join with the target for each unique index, and
 * DO UPDATE is a left join with it; a RowKey then deals with proposed rows that conflict with each other. */
#include "binder/write/writing.h"

enum { MOST_LISTED_KEYS = 1000 };

typedef struct Upsert {
    Writing *writing;
    const Proposal *proposal;
    Plan *scan;
    List arbiters;
    Conflict conflict;
    List excluded;         /* of Assignment: by row, how each proposed column is computed */
    Substitution proposed; /* each existing column as the proposed one */
} Upsert;

static bool make_proposed_row(Upsert *upsert) {
    Writing *writing = upsert->writing;
    Builder *builder = writing->builder;
    upsert->conflict.existing = writing->row;
    LIST_EACH (const Column, column, writing->row) {
        Column *proposed = column_clone(builder, column);
        TRY(builder_push(builder, &upsert->conflict.proposed, proposed));
        proposed->qualifier = "excluded";
        if (writing->plan->mode == WRITE_BY_ROW) proposed->table = NULL;
    }
    return columns_substitution(builder, writing->row, upsert->conflict.proposed, &upsert->proposed);
}

static bool bind_action(Upsert *upsert, const AstOnConflict *ast) {
    Writing *writing = upsert->writing;
    Scope *scope = writing->scope;
    List fields = {0};
    LIST_EACH (const Field, field, writing->target->fields) {
        TRY(fields_add(scope, &fields, *field, expr_column(scope->builder, upsert->conflict.proposed.items[field_at])));
    }
    TRY(scope_push(scope, &scope->ranges, range_create(scope, "excluded", NULL, fields, upsert->proposal->plan)));
    TRY(assign_all(writing, ast->assignments, &upsert->conflict.values));
    TRY(upsert->conflict.condition = writing_condition(writing, ast->where, "WHERE"));
    scope->ranges.count--;
    return true;
}

static bool is_named(const Writing *writing, const Column *column) {
    LIST_EACH (const Reference, reference, *writing->scope->references) {
        if (reference->expr->kind == EXPR_COLUMN && reference->expr->column == column) return true;
    }
    return false;
}

/* A default that only the source can compute, such as a sequence's next value, is taken to conflict with no row. */
static const Expr *bind_default(Upsert *upsert, size_t position) {
    Writing *writing = upsert->writing;
    const TableColumn *column = &writing->plan->table->columns[position];
    const Expr *value = NULL;
    if (!traits_have(column->traits, "generated")) TRY(stored_text_bind(writing, column->default_text, &value));
    if (value != NULL) return assign_value(writing, value, position, 0);
    bool has_default = column->default_text != NULL || traits_have(column->traits, "identity") ||
                       traits_have(column->traits, "serial");
    if (has_default && is_named(writing, upsert->conflict.proposed.items[position]))
        return scope_fail(writing->scope, 0, SQLSTATE_NOT_SUPPORTED,
                          "excluded.%s is not supported here unless the INSERT gives its value", column->name);
    return expr_null(writing->builder, column->type);
}

static const Expr *proposed_value(Upsert *upsert, size_t position) {
    Builder *builder = upsert->writing->builder;
    const Proposal *proposal = upsert->proposal;
    const Expr *given = NULL;
    List givers = {0};
    if (proposal->pattern != NULL) TRY(builder_push(builder, &givers, proposal->pattern));
    size_t count = 0;
    LIST_EACH (const List, pattern, proposal->patterns) {
        const ColumnValue *value = column_values_find(*pattern, position);
        if (value == NULL) continue;
        given = value->value;
        count++;
        TRY(builder_push(builder, &givers, expr_int(builder, TYPE_INT4, (int64_t)pattern_at)));
    }
    if (given != NULL && count == proposal->patterns.count) return given;
    const Expr *otherwise = bind_default(upsert, position);
    if (given == NULL) return otherwise;
    const Expr *is_given = expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), givers);
    return expr_make_of(builder, EXPR_CASE, given->type, EXPRS(is_given, given, otherwise));
}

static Plan *compute_proposed_row(Upsert *upsert) {
    Builder *builder = upsert->writing->builder;
    LIST_EACH (const Column, column, upsert->conflict.proposed) {
        TRY(builder_push(builder, &upsert->excluded,
                         assignment_make(builder, column, proposed_value(upsert, column_at))));
    }
    List assignments;
    TRY(list_copy(builder->arena, upsert->excluded, &assignments, builder->error));
    return plan_extend(builder, upsert->proposal->plan, assignments);
}

/* Where the proposed keys are written out, only the rows that have one are read and locked. */
static const Expr *listed_keys(Upsert *upsert, const Expr *key) {
    Builder *builder = upsert->writing->builder;
    const Plan *values = upsert->proposal->plan;
    const Expr *anything = expr_bool(builder, true);
    if (values->kind != PLAN_VALUES || values->rows.count > MOST_LISTED_KEYS || key->kind != EXPR_COLUMN)
        return anything;
    const Expr *given = ((const Assignment *)upsert->excluded.items[key->column->position])->expr;
    if (given->kind != EXPR_COLUMN) return anything;
    List args = {0};
    TRY(builder_push(builder, &args, key));
    LIST_EACH (const List, row, values->rows) {
        const Expr *item = row->items[list_find(values->columns, given->column)];
        if (!expr_is_fixed(item) || expr_has_kind(item, EXPR_SUBQUERY)) return anything;
        TRY(builder_push(builder, &args, item));
    }
    return expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), args);
}

/* Joins the proposed rows to those that they conflict with in one index, and adds its RowKey. */
static Plan *join_arbiter(Upsert *upsert, Plan *proposed, const Arbiter *arbiter, JoinKind kind) {
    Writing *writing = upsert->writing;
    Builder *builder = writing->builder;
    if (arbiter->keys.count == 0)
        return scope_fail(writing->scope, 0, SQLSTATE_NOT_SUPPORTED,
                          "ON CONFLICT is not supported for index \"%s\", whose keys only the source can compute",
                          arbiter->index->name);
    const Expr *is_indexed = expr_substitute(builder, arbiter->predicate, &upsert->proposed);
    const Expr *match = is_indexed, *filter = arbiter->predicate;
    List keys = {0};
    LIST_EACH (const Expr, key, arbiter->keys) {
        const Expr *wanted = expr_substitute(builder, key, &upsert->proposed);
        match = expr_and(builder, match, expr_compare(builder, "=", key, wanted));
        filter = expr_and(builder, filter, listed_keys(upsert, key));
        TRY(builder_push(
            builder, &keys,
            expr_make_of(builder, EXPR_CASE, key->type, EXPRS(is_indexed, wanted, expr_null(builder, key->type)))));
    }
    TRY(writing_add_key(writing, keys, kind == JOIN_LEFT ? "ON CONFLICT DO UPDATE" : NULL));
    Plan *existing = plan_filter(builder, upsert->scan, filter);
    TRY(existing && match);
    if (kind == JOIN_ANTI) {
        Substitution renamed = {0};
        TRY(existing = plan_copy(builder, existing, &renamed));
        match = expr_substitute(builder, match, &renamed);
    }
    return plan_join(builder, kind, proposed, existing, match);
}

static Plan *plan_skipping(Upsert *upsert) {
    Plan *plan = compute_proposed_row(upsert);
    LIST_EACH (const Arbiter, arbiter, upsert->arbiters) TRY(plan = join_arbiter(upsert, plan, arbiter, JOIN_ANTI));
    TRY(insert_add_changes(upsert->writing, upsert->proposal, NULL));
    return plan;
}

static Plan *plan_updating(Upsert *upsert) {
    Writing *writing = upsert->writing;
    Builder *builder = writing->builder;
    const Proposal *proposal = upsert->proposal;
    Plan *plan = join_arbiter(upsert, compute_proposed_row(upsert), upsert->arbiters.items[0], JOIN_LEFT);
    TRY(plan);
    const Expr *is_new = expr_is_null(builder, expr_column(builder, writing->identity.items[0]));
    const Expr *insert = proposal->pattern != NULL ? proposal->pattern : expr_int(builder, TYPE_INT4, 0);
    const Expr *update = expr_int(builder, TYPE_INT4, (int64_t)proposal->patterns.count), *selected;
    const Expr *selector =
        expr_make_of(builder, EXPR_CASE, type_of(TYPE_INT4),
                     EXPRS(is_new, insert, upsert->conflict.condition, update, expr_null(builder, type_of(TYPE_INT4))));
    TRY(plan = writing_select(writing, plan, selector, &selected));
    TRY(insert_add_changes(writing, proposal, NULL));
    TRY(writing_add_change(writing, CHANGE_UPDATE, upsert->conflict.values, selected));
    return plan;
}

/* Rows may be sent one by one, so the source cannot tell that two of them update the same row. */
static bool add_native_key(Upsert *upsert, const Arbiter *arbiter) {
    List keys = {0}, patterns = upsert->proposal->patterns;
    if (patterns.count > 1 || !expr_is_true(upsert->conflict.condition) || arbiter->index->predicate != NULL)
        return true;
    LIST_EACH (const IndexPart, part, arbiter->index->parts) {
        const ColumnValue *given = column_values_find(*(const List *)patterns.items[0], (size_t)part->column);
        if (given == NULL) return true;
        TRY(builder_push(upsert->writing->builder, &keys, given->value));
    }
    return writing_add_key(upsert->writing, keys, "ON CONFLICT DO UPDATE");
}

static Plan *plan_native(Upsert *upsert, const AstOnConflict *ast) {
    Writing *writing = upsert->writing;
    if (ast->keys.count > 0 || ast->constraint != NULL) {
        const Arbiter *arbiter = upsert->arbiters.items[0];
        upsert->conflict.index = arbiter->index;
        if (ast->assignments.count > 0) TRY(add_native_key(upsert, arbiter));
    }
    writing->shared = (List){0}; /* a dialect refuses the values that read them */
    const Conflict *conflict = scope_copy(writing->scope, &upsert->conflict, sizeof upsert->conflict);
    TRY(conflict && insert_add_changes(writing, upsert->proposal, conflict));
    return upsert->proposal->plan;
}

Plan *conflict_bind(Writing *writing, const AstOnConflict *ast, const Proposal *proposal) {
    bool is_native = writing->plan->mode == WRITE_NATIVE, updates = ast->assignments.count > 0;
    Upsert upsert = {writing, proposal, writing_scan(writing, updates && !is_native ? LOCK_NO_KEY_UPDATE : LOCK_NONE)};
    TRY(upsert.scan && writing_show_target(writing) && arbiters_find(writing, ast, &upsert.arbiters));
    TRY(make_proposed_row(&upsert) && bind_action(&upsert, ast));
    if (is_native) return plan_native(&upsert, ast);
    return updates ? plan_updating(&upsert) : plan_skipping(&upsert);
}
