/* binder/write/write.c: the entry points for writes, and the query's outputs. */
#include "binder/write/writing.h"

#include "source/write.h"

/* Beyond this many keys of several columns, a join finds a row's faster than a chain of ORs. */
enum { MOST_SPELT_KEYS = 64 };

Plan *writing_scan(Writing *writing, LockStrength lock) {
    const Table *table = writing->plan->table;
    const Table *scanned =
        lock == LOCK_NONE ? table : source_identified_table(table, writing->builder->arena, writing->builder->error);
    TRY(scanned);
    Plan *scan = plan_scan(writing->builder, scanned, writing->name);
    TRY(writing->target = from_scan(writing->scope, scan, writing->name, NULL));
    scan->scan.lock.strength = lock;
    writing->target->has_alias = !string_equal_folded(writing->name, table->name);
    writing->target->fields.count = table->column_count;
    LIST_EACH (const Column, column, scan->columns) {
        TRY(builder_push(writing->builder, column_at < table->column_count ? &writing->row : &writing->identity,
                         column));
    }
    return scan;
}

bool writing_show_target(Writing *writing) {
    Scope *scope = writing->scope;
    List visible = {0};
    TRY(scope_push(scope, &visible, writing->target) && join_check_names(scope, visible, scope->ranges));
    TRY(scope_extend(scope, &visible, scope->ranges));
    scope->ranges = visible;
    return true;
}

const Expr *writing_output(Writing *writing, const Expr *value) {
    TRY(value);
    if (value->kind == EXPR_COLUMN) {
        LIST_EACH (const Assignment, output, writing->outputs) {
            if (expr_equal(output->expr, value)) return expr_column(writing->builder, output->column);
        }
    }
    const char *name = value->kind == EXPR_COLUMN ? value->column->name : "value";
    return expr_column(writing->builder, assignments_add(writing->builder, &writing->outputs, name, value));
}

static const Expr *only_for_change(Writing *writing, const Expr *value, const Expr *selector) {
    if (selector == NULL || value->kind == EXPR_COLUMN || value->kind == EXPR_CONSTANT) return value;
    Builder *builder = writing->builder;
    const Expr *index = expr_int(builder, TYPE_INT4, (int64_t)writing->plan->changes.count);
    return expr_make_of(builder, EXPR_CASE, value->type,
                        EXPRS(expr_compare(builder, "=", selector, index), value, expr_null(builder, value->type)));
}

Change *writing_add_change(Writing *writing, ChangeKind kind, List values, const Expr *selector) {
    Builder *builder = writing->builder;
    Change *change = builder_alloc(builder, sizeof *change);
    TRY(change);
    *change = (Change){kind, writing->plan->table};
    LIST_EACH (const ColumnValue, given, values) {
        const Expr *value = given->value;
        if (value != NULL) TRY(value = writing_output(writing, only_for_change(writing, value, selector)));
        TRY(column_values_add(writing, &change->values, given->position, value));
    }
    LIST_EACH (const Column, column, writing->identity) {
        if (kind == CHANGE_INSERT) break;
        const Expr *value = writing_output(writing, expr_column(builder, column));
        TRY(value && column_values_add(writing, &change->identity, column->position, value));
        change->table = column->table;
    }
    /* A partitioned table checks the whole new row itself, and may have to move it. */
    LIST_EACH (const Column, column, writing->row) {
        if (kind != CHANGE_UPDATE || change->table->partitioning == NULL) break;
        if (column_values_find(values, column->position) != NULL) continue;
        const Expr *value = writing_output(writing, expr_column(builder, column));
        TRY(value && column_values_add(writing, &change->identity, column->position, value));
    }
    if (kind != CHANGE_INSERT && writing->plan->mode == WRITE_NATIVE && writing->row.count > 0) {
        const Expr *anchor = writing_output(writing, expr_column(builder, writing->row.items[0]));
        TRY(anchor);
        writing->plan->anchor = anchor->column;
    }
    TRY(builder_push(builder, &writing->plan->changes, change));
    return change;
}

bool writing_add_key(Writing *writing, List values, const char *command) {
    RowKey key = {.command = command};
    LIST_EACH (const Expr, value, values) {
        const Expr *output = writing_output(writing, value);
        TRY(output && builder_push(writing->builder, &key.columns, output->column));
    }
    return builder_push(writing->builder, &writing->plan->keys, scope_copy(writing->scope, &key, sizeof key));
}

Plan *writing_select(Writing *writing, Plan *input, const Expr *selector, const Expr **selected) {
    Builder *builder = writing->builder;
    List assignments = {0};
    TRY(*selected = expr_column(builder, assignments_add(builder, &assignments, "change", selector)));
    const Expr *output = writing_output(writing, *selected);
    TRY(output);
    writing->plan->selector = output->column;
    return plan_filter(builder, plan_extend(builder, input, assignments),
                       expr_not(builder, expr_is_null(builder, *selected)));
}

const Expr *writing_condition(Writing *writing, const AstExpr *ast, const char *clause) {
    writing->scope->clause = (Clause){clause, ALLOW_SUBQUERIES};
    return ast != NULL ? expression_bind_condition(writing->scope, ast, clause) : expr_bool(writing->builder, true);
}

bool writing_exprs(Writing *writing, List columns, List *out) {
    LIST_EACH (const Column, column, columns)
        TRY(builder_push(writing->builder, out, expr_column(writing->builder, column)));
    return true;
}

static bool begin(Binder *binder, const Table *table, WriteMode mode, Writing *out) {
    Scope *root = binder_begin(binder);
    TRY(root);
    *out = (Writing){scope_nest(root), binder->builder, .name = table->name};
    TRY(out->scope);
    out->scope->clause = (Clause){"FROM", ALLOW_SUBQUERIES};
    return (out->plan = scope_copy(root, &(WritePlan){table, mode}, sizeof(WritePlan))) != NULL;
}

static WritePlan *finish(Writing *writing, Plan *input) {
    Builder *builder = writing->builder;
    WritePlan *plan = writing->plan;
    TRY(input && returning_plan(writing, input));
    if (writing->shared.count > 0) input = plan_extend(builder, input, writing->shared);
    LIST_EACH (const Assignment, assignment, writing->outputs) {
        Output output = {assignment->column->name, assignment->column, assignment->column->type};
        TRY(builder_push(builder, &plan->rows.outputs, scope_copy(writing->scope, &output, sizeof output)));
        TRY(builder_push(builder, &plan->columns, assignment->column));
    }
    TRY(plan->rows.plan = ctes_plan(writing->scope, plan_project(builder, input, writing->outputs)));
    LIST_EACH (const Reference, reference, *writing->scope->references) {
        plan->reads_table |= reference->range != NULL && reference->range == writing->target;
    }
    return plan;
}

static Plan *bind_statement(Writing *writing, const AstStatement *ast) {
    switch (ast->kind) {
    case STATEMENT_INSERT: return insert_bind(writing, &ast->write);
    case STATEMENT_UPDATE: return update_bind(writing, &ast->write, CHANGE_UPDATE);
    case STATEMENT_DELETE: return update_bind(writing, &ast->write, CHANGE_DELETE);
    default: return merge_bind(writing, &ast->write);
    }
}

WritePlan *binder_bind_write(Binder *binder, const AstStatement *ast, const Table *table, WriteMode mode) {
    const AstWrite *write = &ast->write;
    Writing writing;
    TRY(begin(binder, table, mode, &writing));
    writing.name = write->alias != NULL ? write->alias : list_last(write->table->name);
    if (write->table->only && table->has_children)
        return scope_fail(writing.scope, write->table->position, SQLSTATE_NOT_SUPPORTED,
                          "ONLY is not supported for a table that others inherit from");
    if (write->with != NULL) TRY(ctes_bind(writing.scope, write->with));
    WritePlan *plan = finish(&writing, bind_statement(&writing, ast));
    bool is_inside_with = ast->text == NULL; /* so the rest of the statement may yet give a parameter its type */
    TRY(plan && (is_inside_with || binder_finish(writing.scope, (BoundQuery){0}, &(Query){0})));
    if (binder->hooks != NULL)
        TRY(binder->hooks->review(binder->finder_context, &plan->rows, &plan->returning.query, ast, table));
    return plan;
}

WritePlan *binder_bind_load(Binder *binder, const Table *table, Query query) {
    Writing writing;
    List values = {0};
    TRY(begin(binder, table, WRITE_BY_ROW, &writing));
    LIST_EACH (const Output, output, query.outputs) {
        /* A source's nearest type may be one that only an explicit cast reaches. */
        const Expr *value = expr_column(binder->builder, output->column);
        TRY(value = coerce(writing.scope, value, type_of(table->columns[output_at].type.id), CAST_EXPLICIT, 0));
        TRY(assign_inserted(&writing, value, output_at, AST_OVERRIDING_NONE, 0, &values));
    }
    TRY(writing_add_change(&writing, CHANGE_INSERT, values, NULL));
    return finish(&writing, query.plan);
}

/* ---- The rows that an overwrite replaces ---- */

static const Expr *stored_value(Writing *writing, List columns, size_t index) {
    const ColumnValue *column = columns.items[index];
    const Expr *stored = expr_column(writing->builder, writing->row.items[column->position]);
    TRY(stored && require_equality(writing->scope, stored->type, 0));
    return stored;
}

static const Expr *has_key(Writing *writing, List columns, const Value *key) {
    Builder *builder = writing->builder;
    const Expr *all = expr_bool(builder, true);
    for (size_t i = 0; i < columns.count; i++) {
        const Expr *stored = stored_value(writing, columns, i);
        TRY(stored);
        const Expr *wanted = expr_constant(builder, stored->type, key[i]);
        all = expr_and(builder, all,
                       key[i].is_null ? expr_is_null(builder, stored) : expr_compare(builder, "=", stored, wanted));
    }
    return all;
}

static const Expr *has_any_key(Writing *writing, List columns, List keys) {
    Builder *builder = writing->builder;
    List terms = {0}, listed = {0};
    const Expr *stored = NULL;
    if (columns.count == 1 && keys.count > 1)
        TRY(builder_push(builder, &listed, stored = stored_value(writing, columns, 0)));
    LIST_EACH (const Value, key, keys) {
        if (stored != NULL && !key->is_null)
            TRY(builder_push(builder, &listed, expr_constant(builder, stored->type, *key)));
        else
            TRY(builder_push(builder, &terms, has_key(writing, columns, key)));
    }
    if (listed.count > 1) TRY(builder_push(builder, &terms, expr_make(builder, EXPR_IN, type_of(TYPE_BOOL), listed)));
    return expr_junction(builder, EXPR_OR, terms);
}

static Plan *join_keys(Writing *writing, Plan *scan, List columns, List keys) {
    Builder *builder = writing->builder;
    Plan *values = plan_make(builder, PLAN_VALUES);
    const Expr *condition = expr_bool(builder, true);
    TRY(values);
    for (size_t i = 0; i < columns.count; i++) {
        const Expr *stored = stored_value(writing, columns, i);
        TRY(stored && builder_push(builder, &values->columns, column_make(builder, "key", stored->type)));
        const Expr *wanted = expr_column(builder, list_last(values->columns));
        condition = expr_and(builder, condition, expr_not_distinct(builder, stored, wanted));
    }
    LIST_EACH (const Value, key, keys) {
        List *row = builder_alloc(builder, sizeof *row);
        TRY(builder_push(builder, &values->rows, row));
        LIST_EACH (const Column, column, values->columns)
            TRY(builder_push(builder, row, expr_constant(builder, column->type, key[column_at])));
    }
    return plan_join(builder, JOIN_SEMI, scan, values, condition);
}

WritePlan *binder_bind_clearing(Binder *binder, const Table *table, List columns, List keys, WriteMode mode) {
    Writing writing;
    TRY(begin(binder, table, mode, &writing));
    Plan *scan = writing_scan(&writing, mode == WRITE_BY_ROW ? LOCK_UPDATE : LOCK_NONE);
    TRY(scan && writing_add_change(&writing, CHANGE_DELETE, (List){0}, NULL));
    if (columns.count > 1 && keys.count > MOST_SPELT_KEYS)
        return finish(&writing, join_keys(&writing, scan, columns, keys));
    return finish(&writing, plan_filter(binder->builder, scan, has_any_key(&writing, columns, keys)));
}
