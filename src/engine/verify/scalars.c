/* engine/verify/scalars.c: compares an expression, row by row, as a value or as a filter.
 *
 * Rows for which Weir has an answer go in batches. One for which it raises an error goes alone, and must fail too. */
#include "engine/verify/probe.h"
#include "eval/eval.h"

enum { MOST_FAILING_ROWS = 4 };

typedef struct Trial {
    Probe *probe;
    Question question;
    bool is_filter;
    bool is_loose; /* an equal number will do, or for a filter an extra row */
    bool has_failed;
} Trial;

static const Expr *with_row(Probe *probe, const Expr *expr, const List *row) {
    Builder *builder = &probe->verifier->builder;
    if (expr->kind == EXPR_COLUMN) return row->items[expr->column->position];
    if (expr->kind == EXPR_PARAMETER) return expr_arg(expr, 0);
    List args = {0};
    LIST_EACH (const Expr, arg, expr->args) TRY(builder_push(builder, &args, with_row(probe, arg, row)));
    return args.count == 0 ? expr : expr_with_args(builder, expr, args);
}

static bool evaluate(Probe *probe, const List *row, Value *out) {
    Verifier *verifier = probe->verifier;
    const Expr *expr = with_row(probe, probe->expr, row);
    return expr != NULL && eval_constant(&(EvalContext){verifier->session->environment}, expr, verifier->builder.arena,
                                         out, verifier->error);
}

/* NULL if the row did not come back. */
static const Value *find_row(const Answer *answer, size_t position) {
    for (size_t i = 0; i < answer->count; i++) {
        if (answer->positions[i] == (int64_t)position) return &answer->values[i];
    }
    return NULL;
}

static bool is_right(const Trial *trial, const Value *local, const Value *remote) {
    if (!trial->is_filter)
        return remote != NULL && probe_agrees(trial->question.type.id, local, remote, trial->is_loose);
    bool passes = !local->is_null && local->integer != 0;
    return remote != NULL ? passes || trial->is_loose : !passes;
}

static bool report(Trial *trial, List row, const char *expected, const Answer *answer) {
    const Value *remote = find_row(answer, 0);
    const char *got = answer->failure != NULL ? answer->failure
                      : remote == NULL        ? "drops the row"
                      : trial->is_filter      ? "keeps the row"
                                              : probe_show(trial->probe, trial->question.type.id, remote);
    trial->has_failed = true;
    return probe_fail(trial->probe, row, expected, got, answer);
}

/* Only a row that is wrong alone counts, as a UNION may have changed its values' type. */
static bool check_rows(Trial *trial, List rows, const Value *expected) {
    Answer answer;
    TRY(probe_ask(trial->probe, rows, &trial->question, &answer));
    for (size_t i = 0; i < rows.count && !trial->has_failed; i++) {
        if (answer.failure == NULL && is_right(trial, &expected[i], find_row(&answer, i))) {
            probe_pass(trial->probe, 1);
        } else if (rows.count > 1) {
            TRY(check_rows(trial, list_part(rows, i, 1), &expected[i]));
        } else {
            TRY(report(trial, rows, probe_show(trial->probe, trial->probe->expr->type.id, expected), &answer));
        }
    }
    return true;
}

/* A filter may discard a row before its error is raised, but an exact one must not keep it. */
static bool check_failing_row(Trial *trial, List row) {
    Verifier *verifier = trial->probe->verifier;
    Error *error = verifier->error;
    const char *expected =
        arena_printf(verifier->builder.arena, error, "error %s: %s", error->sqlstate, error->message);
    Answer answer;
    TRY(expected && probe_ask(trial->probe, row, &trial->question, &answer));
    if (answer.failure == NULL && !(trial->is_filter && trial->is_loose)) return report(trial, row, expected, &answer);
    probe_pass(trial->probe, 1);
    return true;
}

static bool run_trial(Trial *trial) {
    Probe *probe = trial->probe;
    Verifier *verifier = probe->verifier;
    Value expected[PROBE_MOST_ROWS];
    List batch = {0};
    size_t failing_rows = 0;
    for (size_t i = 0; i < probe->rows.count && !trial->has_failed; i++) {
        if (evaluate(probe, probe->rows.items[i], &expected[batch.count])) {
            TRY(builder_push(&verifier->builder, &batch, probe->rows.items[i]));
        } else if (error_is(verifier->error, SQLSTATE_OUT_OF_MEMORY)) {
            return false;
        } else if (!error_is(verifier->error, SQLSTATE_NOT_SUPPORTED) && failing_rows++ < MOST_FAILING_ROWS) {
            TRY(check_failing_row(trial, list_part(probe->rows, i, 1)));
        }
        if (batch.count == 0 || (batch.count < PROBE_MOST_ROWS && i + 1 < probe->rows.count)) continue;
        TRY(check_rows(trial, batch, expected));
        batch.count = 0;
    }
    return true;
}

bool probe_check_values(Probe *probe) {
    Writer *writer = &probe->verifier->writer;
    const Term *term = write_expr(writer, probe->scope, probe->expr);
    const Sql *selected = term_value(writer, term) != NULL ? term_form(writer, term, "select") : NULL;
    if (selected != NULL) return run_trial(&(Trial){probe, {selected, probe->expr->type}, .is_loose = term->is_loose});
    TRY(writer_forget(writer));
    return probe->expr->type.id != TYPE_BOOL || probe_check_condition(probe);
}

bool probe_check_condition(Probe *probe) {
    Writer *writer = &probe->verifier->writer;
    bool is_exact = true;
    const Sql *condition = write_condition(writer, probe->scope, probe->expr, &is_exact);
    const Sql *tail = condition != NULL ? sql_around(writer, " WHERE ", condition, "") : NULL;
    if (tail == NULL) return writer_forget(writer);
    return run_trial(&(Trial){probe, {.tail = tail}, .is_filter = true, .is_loose = !is_exact});
}
