/* unit/api_stack.c: the depths of docs/limits.md hold on a host's thread with a stack of 256 KB. */
#include <stdlib.h>

#include "api_support.h"
#include "base/buffer.h"

enum { STACK_BYTES = 256 << 10, LEVELS = 1000 };

/* A '#' stands for the level, from 1, and a '@' for the one before. */
typedef struct Nest {
    const char *start, *opening, *core, *closing, *end;
    const char *answer;
} Nest;

static const Nest nests[] = {
    {"SELECT max(", "(", "id", ")", ") FROM t", "10"},
    {"SELECT max(id", " + id", "", "", ") FROM t", "10010"},
    {"SELECT max(", "abs(", "id", ")", ") FROM t", "10"},
    {"SELECT max(", "CASE WHEN id > 0 THEN ", "id", " END", ") FROM t", "10"},
    {"SELECT count(*) FROM t WHERE ", "(id > 1 AND (id = 0 OR ", "id < 5", "))", "", "3"},
    {"SELECT max(id) FROM ", "(SELECT id + 1 AS id FROM ", "t", " WHERE id > 0) s", "", "1010"},
    {"SELECT ", "(SELECT ", "max(id) FROM t", ")", "", "10"},
    {"SELECT count(*) FROM t WHERE ", "id IN (SELECT id FROM t WHERE ", "id < 5", ")", "", "4"},
    {"SELECT count(*) FROM t t0 WHERE ", "EXISTS (SELECT FROM t t# WHERE t#.id = t@.id AND ", "t1000.id < 5", ")", "",
     "4"},
    {"WITH c0 AS (TABLE t)", ", c# AS (SELECT id + 1 AS id FROM c@)", " SELECT max(id) FROM c1000", "", "", "1010"},
    {"SELECT 0", " UNION SELECT #", " EXCEPT SELECT 1000", "", " ORDER BY 1 DESC", "999"},
    {"SELECT length('", "[", "1", "]", "'::jsonb::text)", "2001"},
};

static const Nest deep_cursor = {"BEGIN; DECLARE c CURSOR FOR SELECT generate_series(0, 5000)", " EXCEPT SELECT -#", "",
                                 "", "; FETCH c"};

/* What a thread does and finds. cmocka's assertions are for the main thread. */
typedef struct Visit {
    void (*work)(struct Visit *visit);
    weir_conn *conn;
    const char *sql;
    Buffer answer; /* or the SQLSTATE */
    uintptr_t top; /* of the thread's stack */
    weir_conn *other;
    size_t strays; /* callbacks that ran on another stack */
} Visit;

static char *spell(const Nest *nest, int levels) {
    Buffer sql = {0};
    Error error;
    buffer_append_string(&sql, nest->start);
    for (int level = 1; level <= levels; level++) {
        for (const char *at = nest->opening; *at != '\0'; at++) {
            if (*at == '#' || *at == '@')
                buffer_append_int(&sql, level - (*at == '@'));
            else
                buffer_append_char(&sql, *at);
        }
    }
    buffer_append_string(&sql, nest->core);
    for (int level = 1; level <= levels; level++) buffer_append_string(&sql, nest->closing);
    buffer_append_string(&sql, nest->end);
    assert_non_null(buffer_string(&sql, &error));
    return sql.data;
}

static void *start_visit(void *context) {
    Visit *visit = context;
    visit->top = (uintptr_t)__builtin_frame_address(0);
    visit->work(visit);
    return NULL;
}

static void assert_on_small_stack(Visit visit, const char *expected) {
    pthread_attr_t attributes;
    pthread_t thread;
    Error error;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, start_visit, &visit), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    assert_string_equal(buffer_string(&visit.answer, &error), expected);
    assert_int_equal(visit.strays, 0);
    buffer_free(&visit.answer);
}

static void add_first_value(Visit *visit, weir_conn *conn, const char *sql) {
    weir_stmt *stmt = NULL;
    bool has_row = weir_prepare(conn, sql, &stmt) == WEIR_OK && weir_step(stmt) == WEIR_ROW;
    const char *text = has_row ? weir_column_text(stmt, 0) : NULL;
    buffer_append_string(&visit->answer, text != NULL ? text : weir_sqlstate(conn));
    weir_finalize(stmt);
}

static void ask(Visit *visit) { add_first_value(visit, visit->conn, visit->sql); }

static void deep_statements_give_their_answers(void **state) {
    assert_ok(*state, weir_exec(*state, "CREATE TEMP TABLE t AS SELECT generate_series(1, 10) AS id"));
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        char *sql = spell(&nests[i], LEVELS);
        assert_on_small_stack((Visit){ask, *state, sql}, nests[i].answer);
        free(sql);
    }
}

static void a_deep_value_can_be_read(void **state) {
    char *sql = spell(&(Nest){"SELECT '", "[", "1", "]", "'::jsonb"}, 5 * LEVELS);
    char *json = spell(&(Nest){"", "[", "1", "]", ""}, 5 * LEVELS);
    assert_on_small_stack((Visit){ask, *state, sql}, json);
    free(sql);
    free(json);
}

static void one_too_deep_for_any_stack_is_refused(void **state) {
    char *sql = spell(&(Nest){"SELECT 1", " + 1", "", "", ""}, 200 * LEVELS);
    assert_on_small_stack((Visit){ask, *state, sql}, "54001");
    assert_on_small_stack((Visit){ask, *state, "SELECT 7"}, "7");
    free(sql);
}

static void close_cursors(Visit *visit) {
    weir_conn *conn;
    bool ok = weir_open(NULL, &conn) == WEIR_OK && weir_exec(conn, visit->sql) == WEIR_OK;
    if (ok) add_first_value(visit, conn, "SELECT 1 / 0");
    if (ok && weir_exec(conn, "ROLLBACK") == WEIR_OK) weir_exec(conn, visit->sql);
    buffer_printf(&visit->answer, " %s", weir_sqlstate(conn));
    weir_close(conn);
}

static void a_failure_and_the_end_close_deep_cursors(void **state) {
    char *sql = spell(&deep_cursor, LEVELS);
    assert_on_small_stack((Visit){close_cursors, .sql = sql}, "22012 00000");
    free(sql);
}

static void check_stack(Visit *visit) {
    visit->strays += visit->top - (uintptr_t)__builtin_frame_address(0) > STACK_BYTES;
}

/* It also uses another connection, which moves to a stack of its own in turn. */
static void take_notice(void *visit, const char *severity, const char *sqlstate, const char *message) {
    check_stack(visit);
    add_first_value(visit, ((Visit *)visit)->other, ((Visit *)visit)->sql);
}

static int take_row(void *visit, const char *data, size_t size) {
    check_stack(visit);
    buffer_append(&((Visit *)visit)->answer, data, size);
    return WEIR_OK;
}

static int refuse_rows(void *visit, const char **data, size_t *size) {
    check_stack(visit);
    return WEIR_ERROR;
}

static void call_back(Visit *visit) {
    weir_on_notice(visit->conn, take_notice, visit);
    weir_on_copy(visit->conn, take_row, refuse_rows, visit);
    weir_exec(visit->conn,
              "COMMIT; COPY (VALUES ('a'), ('b')) TO STDOUT; CREATE TEMP TABLE t (n int); COPY t FROM STDIN");
    buffer_append_string(&visit->answer, weir_sqlstate(visit->conn));
    weir_on_notice(visit->conn, NULL, NULL);
}

static void callbacks_run_on_the_threads_own_stack(void **state) {
    Visit visit = {call_back, *state, spell(&(Nest){"SELECT ", "(SELECT ", "7", ")", ""}, LEVELS)};
    assert_int_equal(weir_open(NULL, &visit.other), WEIR_OK);
    assert_on_small_stack(visit, "7a\nb\n58030");
    weir_close(visit.other);
    free((char *)visit.sql);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_PROCESS(deep_statements_give_their_answers),
        IN_BOTH_MODES(a_deep_value_can_be_read),
        IN_PROCESS(one_too_deep_for_any_stack_is_refused),
        cmocka_unit_test(a_failure_and_the_end_close_deep_cursors),
        IN_BOTH_MODES(callbacks_run_on_the_threads_own_stack),
    };
    return cmocka_run_group_tests(tests, start_gateway, stop_gateway);
}
