/* harness/records.c: checks each record of a test file against Weir, or fills in its answer from the reference. */
#include "harness/records.h"

#include <libgen.h>

#include "harness/answer.h"
#include "harness/database.h"
#include "harness/plan_check.h"
#include "harness/test_file.h"

#define ARROW " --> "
#define DIVIDER "----"

enum { MOST_LINES_SHOWN = 12 };

/* One check. It reports its own failure, and `mode` goes at the start of the report. */
typedef bool Attempt(Run *run, const void *check, const char *mode);

static bool holds_both_ways(Run *run, Attempt *attempt, const void *check) {
    TRY(attempt(run, check, ""));
    if (weir_exec(run->weir, "SET weir.pushdown = off") != WEIR_OK) {
        if (string_equal(weir_sqlstate(run->weir), SQLSTATE_IN_FAILED_TRANSACTION)) return true;
        run_abort(run, "%s", weir_errmsg(run->weir));
    }
    bool holds = attempt(run, check, "with pushdown off, ");
    if (weir_exec(run->weir, "SET weir.pushdown = on") != WEIR_OK) run_abort(run, "%s", weir_errmsg(run->weir));
    return holds;
}

static const char *join_lines(Run *run, const Record *record, size_t from, size_t to) {
    if (from >= to) run_abort(run, "the record has no SQL");
    return run_join(run, test_file_lines(run, record->file, from, to), "\n");
}

static const char *body(Run *run, const Record *record) {
    return join_lines(run, record, record->header + 1, record->end);
}

/* ---- statement ---- */

typedef struct Statement {
    const char *sql, *sqlstate, *text;
} Statement;

static bool attempt_statement(Run *run, const void *check, const char *mode) {
    const Statement *statement = check;
    Answer answer = answer_script(run, statement->sql);
    if (statement->sqlstate == NULL ? answer.sqlstate == NULL
                                    : answer.sqlstate != NULL && string_equal(answer.sqlstate, statement->sqlstate) &&
                                          strstr(answer.message, statement->text) != NULL)
        return true;
    run_fail(run, "%sexpected %s %s, got %s %s\n  %s", mode, statement->sqlstate ? statement->sqlstate : "success",
             statement->text, answer.sqlstate ? answer.sqlstate : "success", answer.sqlstate ? answer.message : "",
             statement->sql);
    return false;
}

static void record_error(Run *run, const Record *record, const Answer *answer) {
    if (answer->sqlstate == NULL)
        run_fail(run, "the reference does not fail");
    else
        test_file_replace_line(record->file, record->header, run_printf(run, "statement error %s", answer->sqlstate));
}

static void run_statement(Run *run, const Record *record) {
    Statement statement = {.sql = body(run, record), .text = record->arguments};
    const char *outcome = run_next_word(run, &statement.text);
    bool fails = outcome != NULL && string_equal(outcome, "error");
    if (!fails && (outcome == NULL || !string_equal(outcome, "ok"))) run_abort(run, "a statement is ok or error");
    if (fails) statement.sqlstate = run_next_word(run, &statement.text);
    if (run->recording) {
        Answer answer = answer_script(run, statement.sql);
        if (fails && statement.sqlstate == NULL) record_error(run, record, &answer);
    } else if (fails && statement.sqlstate == NULL) {
        run_fail(run, "the statement has no SQLSTATE: run with --record");
    } else {
        run->score->passed +=
            fails ? holds_both_ways(run, attempt_statement, &statement) : attempt_statement(run, &statement, "");
    }
}

/* ---- query ---- */

typedef struct Query {
    const char *sql;
    AnswerShape shape;
    bool once, has_answer;
    List plan_checks, expected;
} Query;

static void read_query_option(Run *run, Query *query, const char *word) {
    const PlanCheck *check = plan_check_parse(run, word);
    if (check != NULL)
        run_push(run, &query->plan_checks, check);
    else if (string_equal(word, "rowsort"))
        query->shape.rowsort = true;
    else if (string_equal(word, "names"))
        query->shape.names = true;
    else if (string_equal(word, "types"))
        query->shape.types = true;
    else if (string_equal(word, "once"))
        query->once = true;
    else
        run_abort(run, "unknown option \"%s\"", word);
}

static Query read_query(Run *run, const Record *record) {
    Query query = {0};
    const char *options = record->arguments;
    for (const char *word = run_next_word(run, &options); word != NULL; word = run_next_word(run, &options))
        read_query_option(run, &query, word);
    void **lines = record->file->lines.items;
    size_t start = record->header + 1;
    for (; start < record->end; start++) {
        const PlanCheck *check = plan_check_parse(run, run_expand(run, lines[start]));
        if (check == NULL) break;
        run_push(run, &query.plan_checks, check);
    }
    size_t divider = start;
    while (divider < record->end && !string_equal(lines[divider], DIVIDER)) divider++;
    query.sql = join_lines(run, record, start, divider);
    query.has_answer = divider < record->end;
    query.expected = test_file_lines(run, record->file, divider + 1, record->end);
    if (query.shape.rowsort) answer_sort(query.expected, (size_t)query.shape.names + query.shape.types);
    return query;
}

static const char *excerpt(Run *run, List lines, size_t first) {
    Buffer text = {0};
    for (size_t i = first; i < MIN(lines.count, first + MOST_LINES_SHOWN); i++)
        buffer_printf(&text, "\n    %s", (const char *)lines.items[i]);
    return run_finish(run, &text);
}

static bool attempt_query(Run *run, const void *check, const char *mode) {
    const Query *query = check;
    Answer answer = answer_query(run, query->sql);
    if (answer.sqlstate != NULL) {
        run_fail(run, "%serror %s %s\n  %s", mode, answer.sqlstate, answer.message, query->sql);
        return false;
    }
    List expected = query->expected, got = answer_lines(run, &answer, query->shape);
    size_t same = 0;
    while (same < MIN(expected.count, got.count) && string_equal(expected.items[same], got.items[same])) same++;
    if (same == expected.count && same == got.count) return true;
    run_fail(run, "%swrong from line %zu of the answer\n  %s\n  expected %zu lines:%s\n  got %zu lines:%s", mode,
             same + 1, query->sql, expected.count, excerpt(run, expected, same), got.count, excerpt(run, got, same));
    return false;
}

static void record_query(Run *run, const Record *record, const Query *query) {
    Answer answer = answer_query(run, query->sql);
    if (query->has_answer) return;
    if (answer.sqlstate != NULL && query->plan_checks.count > 0) {
        run_fail(run, "the reference fails: %s", answer.message);
    } else if (answer.sqlstate != NULL) {
        record_error(run, record, &answer);
    } else {
        List lines = answer_lines(run, &answer, query->shape);
        const char *last = record->file->lines.items[record->end - 1];
        test_file_replace_line(
            record->file, record->end - 1,
            run_printf(run, "%s\n" DIVIDER "%s%s", last, lines.count > 0 ? "\n" : "", run_join(run, lines, "\n")));
    }
}

static void run_query(Run *run, const Record *record) {
    Query query = read_query(run, record);
    if (run->recording)
        record_query(run, record, &query);
    else if (!query.has_answer)
        run_fail(run, "the query has no answer: run with --record");
    else if (query.once ? attempt_query(run, &query, "") : holds_both_ways(run, attempt_query, &query))
        run->score->passed += plan_check_all(run, query.sql, query.plan_checks);
}

/* ---- expressions ---- */

typedef struct Expression {
    const char *sql, *expected;
    bool with_type;
} Expression;

static bool attempt_expression(Run *run, const void *check, const char *mode) {
    const Expression *expression = check;
    Answer answer = answer_query(run, expression->sql);
    const char *got = answer_inline(run, &answer, expression->with_type);
    if (string_equal(got, expression->expected)) return true;
    run_fail(run, "%s%s\n  expected %s\n  got      %s %s", mode, expression->sql, expression->expected, got,
             answer.sqlstate != NULL ? answer.message : "");
    return false;
}

static void run_expression(Run *run, TestFile *file, size_t at, bool with_type) {
    const char *written = file->lines.items[at], *line = run_expand(run, written), *arrow = strstr(line, ARROW);
    if (line[0] == '#') return;
    test_file_mark(run, file, at);
    Expression expression = {
        .sql = run_printf(run, "SELECT %.*s", (int)(arrow ? (size_t)(arrow - line) : strlen(line)), line),
        .expected = arrow != NULL ? arrow + strlen(ARROW) : NULL,
        .with_type = with_type};
    if (run->recording) {
        Answer answer = answer_query(run, expression.sql);
        if (arrow == NULL)
            test_file_replace_line(file, at,
                                   run_printf(run, "%s" ARROW "%s", written, answer_inline(run, &answer, with_type)));
    } else if (arrow == NULL) {
        run_fail(run, "the expression has no answer: run with --record");
    } else {
        run->score->passed += holds_both_ways(run, attempt_expression, &expression);
    }
}

static void run_expressions(Run *run, const Record *record) {
    bool with_type = string_equal(record->arguments, "types");
    if (!with_type && record->arguments[0] != '\0') run_abort(run, "unknown option \"%s\"", record->arguments);
    for (size_t at = record->header + 1; at < record->end; at++) run_expression(run, record->file, at, with_type);
}

/* ---- The other records ---- */

static void run_native(Run *run, const Record *record) {
    (run->recording ? database_run_reference : database_run_native)(run, record->arguments, body(run, record));
}

static void run_reference(Run *run, const Record *record) {
    if (run->recording) database_run_reference(run, record->arguments, body(run, record));
}

static void run_include(Run *run, const Record *record) {
    const char *rest = record->arguments, *path = run_next_word(run, &rest), *source = run_next_word(run, &rest);
    const char *outer_source = run->source, *outer_here = run->here;
    if (path == NULL) run_abort(run, "include needs a path");
    if (source != NULL) run->source = source;
    records_run_file(run, run_printf(run, "%s/%s", run->here, path));
    run->source = outer_source;
    run->here = outer_here;
}

/* The repeats are separate runs, which have begun by now. */
static void run_repeat(Run *run, const Record *record) {
    if (run->source == NULL) run_abort(run, "repeat must be the first record, and name a source");
}

static void run_record(Run *run, const Record *record) {
    static const struct {
        const char *keyword;
        void (*run)(Run *run, const Record *record);
    } handlers[] = {
        {"statement", run_statement}, {"query", run_query},         {"expressions", run_expressions},
        {"native", run_native},       {"reference", run_reference}, {"include", run_include},
        {"repeat", run_repeat},
    };
    size_t i = 0;
    while (i < COUNT_OF(handlers) && !string_equal(handlers[i].keyword, record->keyword)) i++;
    if (i == COUNT_OF(handlers)) run_abort(run, "unknown record \"%s\"", record->keyword);
    handlers[i].run(run, record);
}

void records_run_file(Run *run, const char *path) {
    TestFile file = test_file_read(run, path);
    run->here = dirname(run_printf(run, "%s", path));
    for (Record record = {.file = &file}; test_file_next_record(run, &record);) run_record(run, &record);
    test_file_save(run, &file);
}
