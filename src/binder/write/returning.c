/* binder/write/returning.c: RETURNING, as a query of its own over the rows that were changed.
 *
 * The target's columns are read back from it, as defaults and triggers decide them. The rest are carried along from
 * the feeding query, and so is a deleted row that was read there. */
#include "binder/write/writing.h"
#include "source/memory/feed.h"
#include "source/write.h"

bool returning_bind(Writing *writing, List targets) {
    Scope *scope = writing->scope;
    scope->clause = (Clause){"RETURNING", ALLOW_SUBQUERIES};
    TRY(targets_bind(scope, targets, &writing->returned));
    LIST_EACH (Field, field, writing->returned) TRY(field->expr = coerce_untyped(scope, field->expr));
    return true;
}

/* A file gives back only the values that it is given. */
static bool keeps_old_value(const Writing *writing, const Change *change, const Column *column) {
    const Source *source = writing->plan->table->source;
    if (change->kind != CHANGE_UPDATE || !source_is_files(source)) return false;
    LIST_EACH (const ColumnValue, value, change->values) {
        if (value->position == column->position) return false;
    }
    return true;
}

/* Sorts the columns that RETURNING names into those read back and those carried. */
static bool find_needed(Writing *writing, const Plan *input, List *read_back, List *carried) {
    Builder *builder = writing->builder;
    const Change *first = writing->plan->changes.items[0];
    Bitset named = {0};
    LIST_EACH (const Field, field, writing->returned) TRY(expr_columns(builder, field->expr, &named));
    if (first->kind != CHANGE_DELETE || writing->plan->mode == WRITE_NATIVE) {
        LIST_EACH (const Column, column, writing->row) {
            if (bitset_has(named, column->id) && !keeps_old_value(writing, first, column))
                TRY(builder_push(builder, read_back, column));
        }
        /* A source answers with a row for each change only if it is asked for something. */
        if (read_back->count == 0 && writing->row.count > 0 && !keeps_old_value(writing, first, writing->row.items[0]))
            TRY(builder_push(builder, read_back, writing->row.items[0]));
    }
    LIST_EACH (const Column, column, input->columns) {
        if (bitset_has(named, column->id) && !list_contains(*read_back, column))
            TRY(builder_push(builder, carried, column));
    }
    return true;
}

/* Gives these columns again, from the feed. */
static Plan *scan_feed(Writing *writing, List columns) {
    Builder *builder = writing->builder;
    RowFeed *feed = writing->plan->returning.feed = row_feed_create(columns, builder->arena, builder->error);
    TRY(feed);
    Plan *scan = plan_scan(builder, &feed->table, NULL);
    List assignments = {0};
    TRY(scan);
    LIST_EACH (const Column, column, columns) {
        const Expr *fed = expr_column(builder, scan->columns.items[column_at]);
        TRY(builder_push(builder, &assignments, assignment_make(builder, column, fed)));
    }
    return plan_project(builder, scan, assignments);
}

bool returning_plan(Writing *writing, const Plan *input) {
    Scope *scope = writing->scope;
    Builder *builder = writing->builder;
    Returning *returning = &writing->plan->returning;
    List read_back = {0}, carried = {0}, columns = {0};
    if (writing->returned.count == 0) return true;
    TRY(find_needed(writing, input, &read_back, &carried));
    LIST_EACH (Change, change, writing->plan->changes) change->returned = read_back;
    LIST_EACH (const Column, column, carried) {
        const Expr *output = writing_output(writing, expr_column(builder, column));
        TRY(output && builder_push(builder, &returning->carried, output->column));
    }
    BoundQuery query;
    TRY(scope_extend(scope, &columns, read_back) && scope_extend(scope, &columns, carried));
    TRY(query_project(scope, scan_feed(writing, columns), writing->returned, &query));

    /* A copy shares no node or column with the feeding query, which has the same WITH. */
    Substitution renamed = {0};
    TRY(query.plan = ctes_plan(scope, query.plan));
    TRY(returning->query.plan = plan_copy(builder, query.plan, &renamed));
    LIST_EACH (const Field, field, query.fields) {
        const Column *column = substitution_get(&renamed, field->expr->column)->column;
        Output output = {field->name, column, field->expr->type, field->table_oid, field->table_position};
        TRY(scope_push(scope, &returning->query.outputs, scope_copy(scope, &output, sizeof output)));
    }
    return true;
}
