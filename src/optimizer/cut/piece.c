/* optimizer/cut/piece.c: writes one plan node into the statement of its inputs.
 *
 * Within this file a step fails as a Writer does: by a refusal, which leaves the node local, or by an error. */
#include "optimizer/cut/piece.h"

#include <math.h>

#include "base/stack.h"
#include "optimizer/estimate.h"
#include "optimizer/properties.h"
#include "source/source.h"

/* With fewer, slow arithmetic loses less than a tenth of a second. */
static const double MANY_SLOW_ROWS = 100000;

/* Such a source also compares each call in a statement with all the others, and looks it up among them for each row.
 * Only conditions are worth that, for the rows that they save. */
enum { MOST_SLOW_CALLS = 400 };

/* Merging projections repeats expressions, so that without a bound they could double each time. */
enum { MOST_MERGED_PROJECTIONS = 4 };

static Piece *piece_input(const Piece *piece, size_t index) { return piece->inputs.items[index]; }

/* VALUES, or a SELECT without FROM, which any source can hold. */
static bool is_constant_rows(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) plan = plan_input(plan, 0);
    return plan->kind == PLAN_VALUES;
}

static const Select *write_constant_rows(Writer *writer, const Plan *plan) {
    if (plan->kind == PLAN_VALUES) return select_values(writer, plan);
    TRY(stack_check(writer->builder->error));
    const Select *input = write_constant_rows(writer, plan_input(plan, 0));
    List unsent = {0};
    TRY(input && (input = select_extend(writer, input, plan->assignments, &unsent)));
    return unsent.count == 0 || writer_refuse(writer, "an input is computed locally") ? input : NULL;
}

static const Select *input_select(const Piece *piece, size_t index) {
    const Piece *input = piece_input(piece, index);
    return input->select != NULL ? input->select : write_constant_rows(&piece->target->writer, input->plan);
}

/* An input's local columns can be computed later, wherever its rows come through as they are. */
static bool carry_pending(Piece *piece, const Piece *input) {
    Builder *builder = piece->target->writer.builder;
    piece->pending_depth = MAX(piece->pending_depth, input->pending_depth);
    return list_extend(builder->arena, &piece->pending, input->pending, builder->error) &&
           list_extend(builder->arena, &piece->pending_reasons, input->pending_reasons, builder->error);
}

static bool require_no_pending(Piece *piece, const Piece *input) {
    return input->pending.count == 0 || writer_refuse(&piece->target->writer, "its input is partly computed locally");
}

static const Select *write_project(Piece *piece) {
    Writer *writer = &piece->target->writer;
    Builder *builder = writer->builder;
    const Piece *input = piece_input(piece, 0);
    if (input->pending_depth == MOST_MERGED_PROJECTIONS) TRY(require_no_pending(piece, input));
    Substitution local = {0};
    List merged = {0};
    TRY(assignments_substitution(builder, input->pending, &local));
    LIST_EACH (const Assignment, assignment, piece->plan->assignments) {
        const Expr *expr = expr_substitute(builder, assignment->expr, &local);
        TRY(builder_push(builder, &merged, assignment_make(builder, assignment->column, expr)));
        piece->is_closed |= expr_is_volatile(expr);
    }
    const Select *select = select_extend(writer, input->select, merged, &piece->pending);
    TRY(select);
    piece->pending_depth = piece->pending.count > 0 ? input->pending_depth + 1 : 0;
    piece->pending_reasons = writer->reasons;
    writer->reasons = (List){0};
    return select;
}

static const Select *write_join(Piece *piece) {
    const Plan *join = piece->plan;
    LIST_EACH (const Piece, input, piece->inputs) {
        bool keeps_rows = join->join.kind == JOIN_INNER || (input_at == 0 && join->join.kind != JOIN_FULL);
        TRY(keeps_rows ? carry_pending(piece, input) : require_no_pending(piece, input));
    }
    const Select *left = input_select(piece, 0), *right = left != NULL ? input_select(piece, 1) : NULL;
    return right != NULL ? select_join(&piece->target->writer, join, left, right, &piece->recheck) : NULL;
}

static bool computes_decimal_or_time(const Expr *expr, const void *context) {
    if (expr->kind != EXPR_CALL || expr->args.count == 0 || expr_is_fixed(expr) || expr_is_comparison(expr))
        return false;
    TypeId operand = expr_arg(expr, 0)->type.id;
    return expr->type.id == TYPE_NUMERIC || operand == TYPE_NUMERIC ||
           (operand >= TYPE_DATE && operand <= TYPE_INTERVAL);
}

static bool has_arithmetic(const Expr *expr, const void *context) {
    return expr_any(expr, computes_decimal_or_time, NULL);
}

static const Select *write_aggregate_node(Piece *piece) {
    Writer *writer = &piece->target->writer;
    if (dialect_has(writer->dialect, FEATURE_SLOW_ARITHMETIC) && piece_input(piece, 0)->rows >= MANY_SLOW_ROWS &&
        plan_any_expr(piece->plan, has_arithmetic, NULL))
        TRY(writer_refuse(writer, "the source returns these rows sooner than it computes on them"));
    const Select *select = select_aggregate(writer, piece->plan, piece_input(piece, 0)->select, &piece->pending);
    TRY(select &&
        builder_push(writer->builder, &piece->pending_reasons, "it finishes an aggregate that was sent in parts"));
    return select;
}

static const Select *write_branches(Cutter *cutter, Piece *piece) {
    Writer *writer = &piece->target->writer;
    List selects = {0};
    LIST_EACH (const Piece, input, piece->inputs) {
        TRY(require_no_pending(piece, input) && builder_push(cutter->builder, &selects, input_select(piece, input_at)));
    }
    if (piece->plan->kind != PLAN_RECURSIVE) return select_combine(writer, piece->plan, selects);
    const RemoteCte *remote = cutter_find_cte(cutter, piece->plan->cte);
    if (remote == NULL || remote->target != piece->target) TRY(writer_refuse(writer, "the source cannot recurse"));
    return select_recursive(writer, piece->plan, remote->query, selects.items[0], selects.items[1]);
}

/* The body's statement has the definition in it already. */
static const Select *write_with(Piece *piece) {
    const Piece *body = piece_input(piece, 1);
    if (!list_contains(body->open_ctes, piece->plan->cte))
        TRY(writer_refuse(&piece->target->writer, "the CTE is read locally"));
    return carry_pending(piece, body) ? body->select : NULL;
}

static bool is_one_call_too_many(const Expr *expr, const void *count) {
    return expr->function != NULL && ++*(size_t *)count > MOST_SLOW_CALLS;
}

static bool has_too_many_calls(const Expr *expr, const void *count) {
    return expr_any(expr, is_one_call_too_many, count);
}

static const Select *write_node(Cutter *cutter, Piece *piece) {
    Writer *writer = &piece->target->writer;
    const Plan *plan = piece->plan;
    if (dialect_has(writer->dialect, FEATURE_SLOW_ARITHMETIC) && plan->condition == NULL &&
        plan_any_expr(plan, has_too_many_calls, &(size_t){0}))
        TRY(writer_refuse(writer, "the source is slow to compute so many calls"));
    switch (plan->kind) {
    case PLAN_PROJECT: return write_project(piece);
    case PLAN_JOIN: return write_join(piece);
    case PLAN_AGGREGATE: return write_aggregate_node(piece);
    case PLAN_UNION_ALL:
    case PLAN_INTERSECT:
    case PLAN_EXCEPT:
    case PLAN_RECURSIVE: return write_branches(cutter, piece);
    case PLAN_WITH: return write_with(piece);
    case PLAN_CTE_SCAN:
        TRY(builder_push(cutter->builder, &piece->open_ctes, plan->cte));
        return select_named(writer, cutter_find_cte(cutter, plan->cte)->query, plan);
    default: break;
    }
    const Select *input = piece_input(piece, 0)->select;
    TRY(carry_pending(piece, piece_input(piece, 0)));
    switch (plan->kind) {
    case PLAN_FILTER: return select_filter(writer, input, plan->condition, &piece->recheck);
    case PLAN_WINDOW: return select_window(writer, plan, input);
    case PLAN_SORT: return select_sort(writer, plan, input);
    case PLAN_LIMIT: return select_limit(writer, plan, input);
    case PLAN_DISTINCT_ON: return select_distinct_on(writer, plan, input);
    default: writer_set_refusal(writer, "set-returning functions are not sent"); return NULL;
    }
}

/* As if the source applied none of what is checked again. */
static double rows_before_recheck(const Piece *piece) {
    const Plan *plan = piece->plan;
    if (piece->recheck.count == 0) return plan->estimated_rows;
    double rows = plan->estimated_rows, most = 1;
    const Plan *filtered = plan->kind == PLAN_FILTER ? plan_input(plan, 0) : plan;
    LIST_EACH (const Expr, term, piece->recheck) rows /= fmax(estimate_selectivity(filtered, term), 1e-9);
    LIST_EACH (const Plan, input, plan->inputs) most *= input->estimated_rows;
    return plan->inputs.count > 0 ? fmin(rows, most) : plan->estimated_rows;
}

/* Drops what nothing reads, of both the statement and the local columns. */
static const Select *narrow(Builder *builder, Piece *piece, const Select *select) {
    TRY(select);
    Bitset needed = {0};
    TRY(bitset_add_all(builder->arena, &needed, piece->needed, builder->error));
    LIST_EACH (const Expr, term, piece->recheck) TRY(expr_columns(builder, term, &needed));
    List pending = piece->pending;
    piece->pending = (List){0};
    LIST_EACH (const Assignment, assignment, pending) {
        if (!bitset_has(needed, assignment->column->id) && !expr_is_volatile(assignment->expr)) continue;
        TRY(builder_push(builder, &piece->pending, assignment) && expr_columns(builder, assignment->expr, &needed));
    }
    piece->rows = rows_before_recheck(piece);
    piece->is_closed |= piece->recheck.count > 0;
    return select_keep(&piece->target->writer, select, needed, piece->rows);
}

static void take_reasons(Piece *piece) {
    Writer *writer = &piece->target->writer;
    piece->reasons = writer->reasons;
    writer->reasons = (List){0};
}

/* A repeatable sample is sent even without pushdown, as a local one would pick other rows. */
static bool write_scan(Cutter *cutter, Piece *piece) {
    Builder *builder = cutter->builder;
    const Plan *scan = piece->plan;
    const Sample *sample = scan->scan.sample;
    Source *source = scan->scan.table->source;
    piece->shipped = scan->estimated_rows;
    if (source->dialect == NULL)
        return sample == NULL || builder_push(builder, &piece->recheck, sample_condition(builder, sample));
    TRY(piece->target = cutter_target(cutter, source));
    Writer *writer = &piece->target->writer;
    piece->reads_sql_source = true;
    piece->locks_rows = scan->scan.lock.strength != LOCK_NONE;
    const Select *select = NULL;
    if (sample != NULL && (cutter->optimizer->pushdown || sample->seed != NULL)) {
        TRY((select = select_scan(writer, scan, sample)) != NULL || writer_recover(writer));
    }
    if (select == NULL && sample != NULL)
        TRY(builder_push(builder, &piece->recheck, sample_condition(builder, sample)));
    TRY(select != NULL || (select = select_scan(writer, scan, NULL)) != NULL);
    take_reasons(piece);
    return (piece->select = narrow(builder, piece, select)) != NULL;
}

static bool keeps_table_rows(const Plan *plan) {
    return plan->kind == PLAN_FILTER || plan->kind == PLAN_PROJECT || plan->kind == PLAN_SORT ||
           plan->kind == PLAN_LIMIT;
}

/* Sets the target, or else returns why there is none. */
static const char *find_target(Cutter *cutter, Piece *piece) {
    if (!cutter->optimizer->pushdown) return "weir.pushdown is off";
    if (piece->plan->kind == PLAN_CUSTOM) return "an extension computes it";
    Target *target = NULL;
    if (piece->plan->kind == PLAN_CTE_SCAN) {
        const RemoteCte *remote = cutter_find_cte(cutter, piece->plan->cte);
        if (remote != NULL) target = remote->target;
    }
    LIST_EACH (const Piece, input, piece->inputs) {
        if (input->select == NULL && is_constant_rows(input->plan)) continue;
        if (input->select == NULL) return piece->inputs.count == 1 ? "its input is local" : "an input is local";
        if (target != NULL && input->target != target) return "its inputs are in different sources";
        if (input->recheck.count > 0) return "its input is filtered locally";
        if (input->locks_rows && !keeps_table_rows(piece->plan)) return "its input locks rows";
        piece->locks_rows |= input->locks_rows;
        if (input->is_closed) return "its input calls a volatile function";
        target = input->target;
    }
    piece->target = target;
    return target == NULL ? "its input is local" : NULL;
}

static bool only_passes(const Plan *plan) {
    LIST_EACH (const Assignment, assignment, plan->assignments) {
        if (!assignment_passes(assignment)) return false;
    }
    return plan->kind == PLAN_PROJECT;
}

bool piece_write(Cutter *cutter, Piece *piece) {
    Builder *builder = cutter->builder;
    const Plan *plan = piece->plan;
    if (plan->kind == PLAN_SCAN) return write_scan(cutter, piece);
    bool can_inflate = plan->kind == PLAN_JOIN && plan->join.kind <= JOIN_FULL;
    piece->shipped = plan->inputs.count == 0 ? plan->estimated_rows : 0;
    LIST_EACH (const Piece, input, piece->inputs) {
        piece->shipped += input->shipped;
        piece->reads_sql_source |= input->reads_sql_source;
        can_inflate |= input->is_inflated;
        LIST_EACH (const Cte, cte, input->open_ctes) {
            if (cte != plan->cte) TRY(list_push_unique(builder->arena, &piece->open_ctes, cte, builder->error));
        }
    }
    const char *obstacle = find_target(cutter, piece);
    if (obstacle != NULL)
        return !piece->reads_sql_source || only_passes(plan) || builder_push(builder, &piece->reasons, obstacle);

    Writer *writer = &piece->target->writer;
    const Select *select = narrow(builder, piece, write_node(cutter, piece));
    bool is_written = select_check(writer, select);
    TRY(is_written || writer_recover(writer));
    take_reasons(piece);
    if (!is_written) return true;
    piece->select = select;
    piece->is_inflated = can_inflate && estimate_is_inflated(piece->rows, piece->shipped);
    if (!piece->is_inflated) piece->shipped = piece->rows;
    return true;
}
