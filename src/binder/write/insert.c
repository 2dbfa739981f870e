/* binder/write/insert.c: INSERT and INSERT OVERWRITE.
 *
 * A default is the target's to compute, so a row leaves out the columns for which it says DEFAULT. Rows that give the
 * same columns share a pattern, and each pattern is a change of its own. */
#include "binder/write/writing.h"

static bool is_plain_values(const AstQuery *query) {
    return query->kind == AST_QUERY_VALUES && query->with == NULL && query->order_by.count == 0 &&
           query->limit == NULL && query->offset == NULL && query->locks.count == 0;
}

static bool give_same_columns(List a, List b) {
    if (a.count != b.count) return false;
    LIST_EACH (const ColumnValue, value, a) {
        if (value->position != ((const ColumnValue *)b.items[value_at])->position) return false;
    }
    return true;
}

/* `columns` (of ColumnValue) gains a new column of the plan for each that no earlier pattern gave. */
static bool find_pattern(Writing *writing, Proposal *proposal, List row, List *columns, size_t *out) {
    Builder *builder = writing->builder;
    for (*out = 0; *out < proposal->patterns.count; ++*out) {
        if (give_same_columns(*(const List *)proposal->patterns.items[*out], row)) return true;
    }
    List *pattern = builder_alloc(builder, sizeof *pattern);
    TRY(builder_push(builder, &proposal->patterns, pattern));
    LIST_EACH (const ColumnValue, value, row) {
        if (column_values_find(*columns, value->position) == NULL) {
            const TableColumn *stored = &writing->plan->table->columns[value->position];
            const Expr *column = expr_column(builder, column_make(builder, stored->name, stored->type));
            TRY(column && column_values_add(writing, columns, value->position, column));
        }
        TRY(builder_push(builder, pattern, column_values_find(*columns, value->position)));
    }
    return true;
}

static bool add_values_row(Writing *writing, Proposal *proposal, List columns, List given, size_t pattern) {
    Builder *builder = writing->builder;
    List *row = builder_alloc(builder, sizeof *row);
    TRY(builder_push(builder, &proposal->plan->rows, row));
    LIST_EACH (const ColumnValue, column, columns) {
        const ColumnValue *value = column_at < given.count ? given.items[column_at] : NULL;
        if (value == NULL || value->position != column->position) value = column_values_find(given, column->position);
        TRY(builder_push(builder, row, value != NULL ? value->value : expr_null(builder, column->value->type)));
    }
    return proposal->pattern == NULL || builder_push(builder, row, expr_int(builder, TYPE_INT4, (int64_t)pattern));
}

/* For one pattern, whose values are over the input's columns. */
static bool propose_projection(Writing *writing, Plan *input, List *pattern, Proposal *out) {
    Builder *builder = writing->builder;
    List assignments = {0};
    TRY(builder_push(builder, &out->patterns, pattern));
    LIST_EACH (ColumnValue, value, *pattern) {
        const char *name = writing->plan->table->columns[value->position].name;
        TRY(value->value = expr_column(builder, assignments_add(builder, &assignments, name, value->value)));
    }
    return (out->plan = plan_project(builder, input, assignments)) != NULL;
}

static bool propose_values(Writing *writing, const AstWrite *ast, List targets, Proposal *out) {
    Builder *builder = writing->builder;
    List rows = ast->query->rows, columns = {0};
    List *given = arena_array(builder->arena, rows.count, sizeof *given, builder->error);
    size_t *patterns = arena_array(builder->arena, rows.count, sizeof *patterns, builder->error);
    TRY(given && patterns && (out->plan = plan_make(builder, PLAN_VALUES)));
    /* A single row is a select list, and so may return a set. */
    writing->scope->clause = (Clause){"VALUES", ALLOW_SUBQUERIES | (rows.count == 1 ? ALLOW_SETS : 0)};
    LIST_EACH (const AstExpr, row, rows) {
        if (row->args.count != ((const AstExpr *)rows.items[0])->args.count)
            return scope_fail(writing->scope, row->position, SQLSTATE_SYNTAX_ERROR,
                              "VALUES lists must all be the same length");
        TRY(assign_row(writing, row->args, targets, ast->columns.count > 0, ast->overriding, &given[row_at]));
        if (writing->scope->set_calls.count > 0)
            return propose_projection(writing, set_calls_plan(writing->scope, plan_one_row(builder), NULL), given, out);
        TRY(find_pattern(writing, out, given[row_at], &columns, &patterns[row_at]));
    }
    LIST_EACH (const ColumnValue, column, columns)
        TRY(builder_push(builder, &out->plan->columns, column->value->column));
    if (out->patterns.count > 1) {
        TRY(out->pattern = expr_column(builder, column_make(builder, "change", type_of(TYPE_INT4))));
        TRY(builder_push(builder, &out->plan->columns, out->pattern->column));
    }
    for (size_t i = 0; i < rows.count; i++) TRY(add_values_row(writing, out, columns, given[i], patterns[i]));
    return true;
}

static bool propose_query(Writing *writing, const AstWrite *ast, List targets, Proposal *out) {
    Builder *builder = writing->builder;
    BoundQuery query = {plan_one_row(builder)};
    List *pattern = builder_alloc(builder, sizeof *pattern);
    TRY(pattern);
    if (ast->query != NULL) {
        TRY(query_bind(writing->scope, ast->query, (QueryOptions){.keeps_untyped = true}, &query));
        /* An overwrite that filled the missing columns with defaults would lose data unasked. */
        bool needs_all = ast->columns.count > 0 || ast->overwrite;
        TRY(assign_check_count(writing, targets, needs_all, query.fields.count, ast->query->position));
    }
    LIST_EACH (const Field, field, query.fields) {
        size_t column = ((const ColumnValue *)targets.items[field_at])->position;
        TRY(assign_inserted(writing, field->expr, column, ast->overriding, field->position, pattern));
    }
    return propose_projection(writing, query.plan, pattern, out);
}

bool insert_add_changes(Writing *writing, const Proposal *proposal, const Conflict *conflict) {
    LIST_EACH (const List, pattern, proposal->patterns) {
        Change *change = writing_add_change(writing, CHANGE_INSERT, *pattern, NULL);
        TRY(change);
        change->overrides_identity = proposal->overrides_identity;
        change->conflict = conflict;
    }
    if (proposal->pattern == NULL || writing->plan->selector != NULL) return true;
    const Expr *selector = writing_output(writing, proposal->pattern);
    TRY(selector);
    writing->plan->selector = selector->column;
    return true;
}

/* ---- OVERWRITE ---- */

static bool bind_partition(Writing *writing, const AstWrite *ast, Overwrite *out) {
    Scope *scope = writing->scope;
    LIST_EACH (const AstPartitionValue, item, ast->partition) {
        size_t column;
        TRY(binder_find_column(writing->plan->table, item->column, item->position, &column, scope->builder->error));
        TRY(require_equality(scope, writing->plan->table->columns[column].type, item->position));
        if (column_values_find(out->fixed, column) != NULL || column_values_find(out->varying, column) != NULL)
            return scope_fail(scope, item->position, SQLSTATE_DUPLICATE_COLUMN,
                              "partition column \"%s\" specified more than once", item->column);
        if (item->value == NULL) {
            TRY(column_values_add(writing, &out->varying, column, NULL));
            continue;
        }
        const Expr *value = expression_bind_in(scope, item->value, (Clause){"PARTITION", 0});
        TRY(assign_inserted(writing, value, column, AST_OVERRIDING_NONE, ast_expr_start(item->value), &out->fixed));
        if (expr_is_volatile(value))
            return scope_fail(scope, item->position, SQLSTATE_NOT_SUPPORTED,
                              "the value of partition column \"%s\" must not be volatile", item->column);
    }
    return true;
}

static bool complete_overwrite(Writing *writing, Overwrite *overwrite, Proposal *proposal, int position) {
    LIST_EACH (List, pattern, proposal->patterns) {
        TRY(scope_extend(writing->scope, pattern, overwrite->fixed));
        LIST_EACH (ColumnValue, column, overwrite->varying) {
            const ColumnValue *given = column_values_find(*pattern, column->position);
            if (given == NULL)
                return scope_fail(writing->scope, position, SQLSTATE_SYNTAX_ERROR,
                                  "INSERT OVERWRITE gives no value for partition column \"%s\"",
                                  writing->plan->table->columns[column->position].name);
            TRY(column->value = writing_output(writing, given->value));
        }
    }
    return (writing->plan->overwrite = scope_copy(writing->scope, overwrite, sizeof *overwrite)) != NULL;
}

Plan *insert_bind(Writing *writing, const AstWrite *ast) {
    Overwrite overwrite = {0};
    Proposal proposal = {.overrides_identity = ast->overriding == AST_OVERRIDING_SYSTEM};
    List targets = {0};
    if (ast->overwrite && ast->on_conflict != NULL)
        return scope_fail(writing->scope, ast->on_conflict->position, SQLSTATE_NOT_SUPPORTED,
                          "INSERT OVERWRITE with ON CONFLICT is not supported");
    TRY(bind_partition(writing, ast, &overwrite) && assign_targets(writing, ast->columns, overwrite.fixed, &targets));
    bool has_values = ast->query != NULL && is_plain_values(ast->query);
    TRY(has_values ? propose_values(writing, ast, targets, &proposal)
                   : propose_query(writing, ast, targets, &proposal));
    if (ast->overwrite) TRY(complete_overwrite(writing, &overwrite, &proposal, ast->table->position));

    Plan *plan = proposal.plan;
    if (ast->on_conflict != NULL) {
        plan = conflict_bind(writing, ast->on_conflict, &proposal);
    } else {
        writing->plan->mode = WRITE_BY_ROW;
        TRY(insert_add_changes(writing, &proposal, NULL));
        if (ast->returning.count > 0) TRY(writing_scan(writing, LOCK_NONE) && writing_show_target(writing));
    }
    TRY(plan && returning_bind(writing, ast->returning));
    return plan;
}
