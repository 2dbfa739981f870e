/* harness/answer.c: what Weir or the reference says to a query, in the form that test files use. */
#include "harness/answer.h"

#include <stdlib.h>

static void append_value(Buffer *line, int column, const char *value) {
    if (column > 0) buffer_append_string(line, " | ");
    if (value == NULL) {
        buffer_append_string(line, "NULL");
        return;
    }
    size_t length = strlen(value);
    bool quoted =
        length == 0 || string_equal(value, "NULL") || strchr(" \t", value[0]) || strchr(" \t", value[length - 1]);
    if (quoted) buffer_append_char(line, '\'');
    for (const char *at = value; *at != '\0'; at++)
        buffer_append_text(line, *at == '\n' ? text_of("\\n") : *at == '\r' ? text_of("\\r") : (Text){at, 1});
    if (quoted) buffer_append_char(line, '\'');
}

static const char *finish_line(Run *run, Buffer *line) { return line->length > 0 ? run_finish(run, line) : "()"; }

static const char *weir_line(Run *run, weir_stmt *statement, const char *(*read)(weir_stmt *, int)) {
    Buffer line = {0};
    for (int i = 0; i < weir_column_count(statement); i++) append_value(&line, i, read(statement, i));
    return finish_line(run, &line);
}

static Answer weir_failure(Run *run) {
    return (Answer){.sqlstate = run_printf(run, "%s", weir_sqlstate(run->weir)),
                    .message = run_printf(run, "%s %s %s", weir_errmsg(run->weir), weir_errdetail(run->weir),
                                          weir_errhint(run->weir))};
}

static Answer ask_weir(Run *run, const char *sql) {
    weir_stmt *statement = NULL;
    if (weir_prepare(run->weir, sql, &statement) != WEIR_OK) return weir_failure(run);
    int status = weir_step(statement);
    Answer answer = {.names = weir_line(run, statement, weir_column_name),
                     .types = weir_line(run, statement, weir_column_type)};
    for (; status == WEIR_ROW; status = weir_step(statement))
        run_push(run, &answer.rows, weir_line(run, statement, weir_column_text));
    if (status == WEIR_ERROR) answer = weir_failure(run);
    weir_finalize(statement);
    return answer;
}

static const char *reference_types(Run *run, const PGresult *result) {
    Buffer line = {0};
    for (int i = 0; i < PQnfields(result); i++) {
        PGresult *name = PQexec(run->reference.server, run_printf(run, "SELECT %u::regtype", PQftype(result, i)));
        append_value(&line, i, PQgetvalue(name, 0, 0));
        PQclear(name);
    }
    return finish_line(run, &line);
}

static Answer read_reference_rows(Run *run, const PGresult *result) {
    Buffer line = {0};
    for (int i = 0; i < PQnfields(result); i++) append_value(&line, i, PQfname(result, i));
    Answer answer = {.names = finish_line(run, &line), .types = reference_types(run, result)};
    for (int row = 0; row < PQntuples(result); row++) {
        for (int i = 0; i < PQnfields(result); i++)
            append_value(&line, i, PQgetisnull(result, row, i) ? NULL : PQgetvalue(result, row, i));
        run_push(run, &answer.rows, finish_line(run, &line));
    }
    return answer;
}

static Answer ask_reference(Run *run, const char *sql) {
    PGresult *result = PQexec(run->reference.server, sql);
    if (PQstatus(run->reference.server) != CONNECTION_OK) run_abort(run, "%s", PQerrorMessage(run->reference.server));
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    Answer answer =
        sqlstate == NULL
            ? read_reference_rows(run, result)
            : (Answer){.sqlstate = run_printf(run, "%s", sqlstate),
                       .message = run_printf(run, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY))};
    PQclear(result);
    return answer;
}

Answer answer_query(Run *run, const char *sql) { return run->recording ? ask_reference(run, sql) : ask_weir(run, sql); }

Answer answer_script(Run *run, const char *sql) {
    if (run->recording) return ask_reference(run, sql);
    return weir_exec(run->weir, sql) == WEIR_OK ? (Answer){0} : weir_failure(run);
}

static int compare_lines(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

void answer_sort(List lines, size_t first) {
    if (lines.count > first) qsort(lines.items + first, lines.count - first, sizeof *lines.items, compare_lines);
}

List answer_lines(Run *run, const Answer *answer, AnswerShape shape) {
    List lines = {0};
    if (shape.names) run_push(run, &lines, answer->names);
    if (shape.types) run_push(run, &lines, answer->types);
    LIST_EACH (const char, row, answer->rows) run_push(run, &lines, row);
    if (shape.rowsort) answer_sort(lines, (size_t)shape.names + shape.types);
    return lines;
}

const char *answer_inline(Run *run, const Answer *answer, bool with_type) {
    if (answer->sqlstate != NULL) return run_printf(run, "error %s", answer->sqlstate);
    const char *rows = answer->rows.count > 0 ? run_join(run, answer->rows, " ; ") : "(no rows)";
    return with_type ? run_printf(run, "%s :: %s", rows, answer->types) : rows;
}
