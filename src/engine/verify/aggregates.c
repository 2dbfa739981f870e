/* engine/verify/aggregates.c: compares an aggregate or a window function over runs of a probe's rows. */
#include "engine/verify/probe.h"
#include "exec/exec.h"

static bool is_window(const Probe *probe) { return probe->expr->function->window != WINDOW_NONE; }

static Plan *plan_rows(Probe *probe, List rows, const Column *position) {
    Builder *builder = &probe->verifier->builder;
    Plan *values = plan_make(builder, PLAN_VALUES);
    TRY(values && list_copy(builder->arena, probe->columns, &values->columns, builder->error));
    TRY(builder_push(builder, &values->columns, position));
    LIST_EACH (const List, row, rows) {
        List *cells = builder_alloc(builder, sizeof *cells);
        TRY(builder_push(builder, &values->rows, cells) && list_copy(builder->arena, *row, cells, builder->error));
        TRY(builder_push(builder, cells, expr_int(builder, TYPE_INT4, (int64_t)row_at)));
    }
    return values;
}

static bool plan_query(Probe *probe, List rows, Query *out) {
    Builder *builder = &probe->verifier->builder;
    const Column *position = column_make(builder, "position", type_of(TYPE_INT4));
    Plan *plan = plan_above(builder, is_window(probe) ? PLAN_WINDOW : PLAN_AGGREGATE, plan_rows(probe, rows, position));
    Output *output = builder_alloc(builder, sizeof *output);
    TRY(plan && builder_push(builder, &out->outputs, output));
    *output = (Output){"value", assignments_add(builder, &plan->assignments, "value", probe->expr), probe->expr->type};
    if (is_window(probe)) {
        plan->frame = (Frame){FRAME_RANGE, FRAME_UNBOUNDED_PRECEDING, FRAME_CURRENT_ROW};
        TRY(builder_push(builder, &plan->order,
                         sort_key_make(builder, expr_column(builder, position), (SortDirection){0})));
    }
    return output->column != NULL && (out->plan = plan_refresh(builder, plan)) != NULL;
}

/* Sets the answer's failure if Weir raises an error. */
static bool evaluate(Probe *probe, List rows, Answer *out) {
    Verifier *verifier = probe->verifier;
    Error *error = verifier->error;
    Query query = {0};
    TRY(plan_query(probe, rows, &query));
    Execution *execution = exec_start(&query, &(ExecOptions){.context = {verifier->session->environment}}, error);
    TRY(execution);
    Batch batch = {0};
    bool ok = true;
    while (ok && (ok = exec_next(execution, &batch, error)) && batch.row_count > 0) {
        for (size_t i = 0; ok && i < batch.row_count; i++) {
            out->values[out->count] = vector_get(&batch.columns[0], batch.rows[i]);
            ok = value_keep(probe->expr->type.id, verifier->builder.arena, &out->values[out->count++], error);
        }
    }
    exec_close(execution);
    if (ok || !error_is(error, "22")) return ok;
    return (out->failure =
                arena_printf(verifier->builder.arena, error, "error %s: %s", error->sqlstate, error->message)) != NULL;
}

static const char *show(Probe *probe, const Answer *answer, size_t row) {
    if (answer->failure != NULL) return answer->failure;
    return row < answer->count ? probe_show(probe, probe->expr->type.id, &answer->values[row]) : "no row";
}

static bool check_run(Probe *probe, List rows, const Question *question, bool is_loose) {
    Answer local = {0}, remote;
    TRY(evaluate(probe, rows, &local) && probe_ask(probe, rows, question, &remote));
    size_t row = 0;
    while (row < MIN(local.count, remote.count) &&
           probe_agrees(question->type.id, &local.values[row], &remote.values[row], is_loose))
        row++;
    bool has_failure = local.failure != NULL || remote.failure != NULL;
    if (has_failure ? local.failure == NULL || remote.failure == NULL : row < MAX(local.count, remote.count)) {
        return probe_fail(probe, rows, show(probe, &local, row), show(probe, &remote, row), &remote);
    }
    probe_pass(probe, 1);
    return true;
}

/* Which of two equal numbers min returns is open, so their scale is not compared. */
bool probe_check_aggregate(Probe *probe) {
    enum { RUN_ROWS = 4, MOST_RUNS = 8 };
    Writer *writer = &probe->verifier->writer;
    Question question = {.type = probe->expr->type, .aggregates = !is_window(probe)};
    const Sql *over = NULL;
    if (is_window(probe)) {
        if (!dialect_has(writer->dialect, FEATURE_WINDOW)) return true;
        TRY(over = sql_around(writer, " OVER (ORDER BY ", probe_position(probe), ")"));
        TRY(question.tail = sql_around(writer, " ORDER BY ", probe_position(probe), ""));
    }
    const Term *term = write_aggregate(writer, probe->scope, probe->expr, over, over != NULL);
    question.selected = term_value(writer, term) != NULL ? term_form(writer, term, "select") : NULL;
    if (question.selected == NULL) return writer_forget(writer);
    bool is_loose = question.type.id == TYPE_NUMERIC || type_storage(question.type.id) == STORAGE_FLOAT;
    size_t count = MIN(probe->rows.count, (size_t)RUN_ROWS * MOST_RUNS);
    for (size_t from = 0; from < count; from += RUN_ROWS) {
        TRY(check_run(probe, list_part(probe->rows, from, MIN(RUN_ROWS, count - from)), &question, is_loose));
    }
    return count == 0 || check_run(probe, list_part(probe->rows, probe->rows.count - 1, 1), &question, is_loose);
}
