/* unit/api.c: the promises of weir.h. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>

#include "weir.h"

static int open_connection(void **state) { return weir_open(NULL, (weir_conn **)state); }

static int close_connection(void **state) {
    weir_close(*state);
    return 0;
}

static weir_stmt *prepare(weir_conn *conn, const char *sql) {
    weir_stmt *stmt = NULL;
    if (weir_prepare(conn, sql, &stmt) != WEIR_OK) fail_msg("%s", weir_errmsg(conn));
    return stmt;
}

static void assert_fails(weir_conn *conn, int status, const char *sqlstate) {
    assert_int_equal(status, WEIR_ERROR);
    assert_string_equal(weir_sqlstate(conn), sqlstate);
}

static void preparing_describes_without_running(void **state) {
    weir_stmt *stmt = prepare(*state, "SELECT 1 / 0 AS risky, ARRAY[$2::text], $1 + 1.5");
    assert_int_equal(weir_parameter_count(stmt), 2);
    assert_true(weir_returns_rows(stmt));
    assert_int_equal(weir_column_count(stmt), 3);
    assert_string_equal(weir_column_name(stmt, 0), "risky");
    assert_string_equal(weir_column_type(stmt, 1), "text[]");
    assert_string_equal(weir_column_type(stmt, 2), "numeric");
    weir_finalize(stmt);
}

static void parameters_outlast_a_reset(void **state) {
    weir_stmt *stmt = prepare(*state, "SELECT $1 + 1, $2 * 2.0, date '2024-03-01' - $3::date, $4::text");
    assert_fails(*state, weir_step(stmt), "42P02");
    assert_int_equal(weir_reset(stmt), WEIR_OK);
    assert_int_equal(weir_bind_double(stmt, 2, 0.1), WEIR_OK);
    assert_int_equal(weir_bind_text(stmt, 3, "2024-02-01"), WEIR_OK);
    assert_int_equal(weir_bind_null(stmt, 4), WEIR_OK);
    for (int64_t round = 0; round < 2; round++) {
        assert_int_equal(weir_bind_int64(stmt, 1, round), WEIR_OK);
        assert_int_equal(weir_step(stmt), WEIR_ROW);
        assert_int_equal(weir_column_int64(stmt, 0), round + 1);
        assert_string_equal(weir_column_text(stmt, 1), "0.20");
        assert_true(weir_column_double(stmt, 2) == 29);
        assert_true(weir_column_is_null(stmt, 3));
        assert_fails(*state, weir_bind_null(stmt, 1), "55000");
        assert_int_equal(weir_step(stmt), WEIR_DONE);
        assert_int_equal(weir_step(stmt), WEIR_DONE);
        assert_string_equal(weir_command_tag(stmt), "SELECT 1");
        assert_int_equal(weir_reset(stmt), WEIR_OK);
    }
    assert_fails(*state, weir_bind_text(stmt, 3, "\xff"), "22021");
    assert_int_equal(weir_bind_int64(stmt, 1, INT64_MAX), WEIR_OK);
    assert_fails(*state, weir_step(stmt), "22003");
    weir_finalize(stmt);
}

static void values_convert_as_casts_do(void **state) {
    weir_stmt *stmt = prepare(*state, "SELECT 2.5, '12', true, 'abc', date '2024-01-01'");
    assert_int_equal(weir_step(stmt), WEIR_ROW);
    assert_int_equal(weir_column_int64(stmt, 0), 3);
    assert_int_equal(weir_column_int64(stmt, 1), 12);
    assert_int_equal(weir_column_int64(stmt, 2), 1);
    assert_string_equal(weir_errmsg(*state), "");
    assert_int_equal(weir_column_int64(stmt, 3), 0);
    assert_string_equal(weir_sqlstate(*state), "22P02");
    assert_int_equal(weir_column_int64(stmt, 4), 0);
    assert_string_equal(weir_sqlstate(*state), "42846");
    weir_finalize(stmt);
}

static void statements_interleave(void **state) {
    weir_stmt *up = prepare(*state, "SELECT generate_series(1, 5000)");
    weir_stmt *down = prepare(*state, "SELECT generate_series(5000, 1, -1)");
    for (int i = 0; i < 5000; i++) {
        assert_int_equal(weir_step(up), WEIR_ROW);
        assert_int_equal(weir_step(down), WEIR_ROW);
        assert_int_equal(weir_column_int64(up, 0) + weir_column_int64(down, 0), 5001);
        if (i == 100) assert_int_equal(weir_exec(*state, "SET weir.pushdown = off"), WEIR_OK);
    }
    weir_finalize(up);
    weir_finalize(down);
}

static void a_statement_follows_the_catalog(void **state) {
    assert_int_equal(weir_exec(*state, "CREATE VIEW v AS SELECT 1 AS a"), WEIR_OK);
    weir_stmt *stmt = prepare(*state, "TABLE v");
    assert_int_equal(weir_exec(*state, "CREATE OR REPLACE VIEW v AS SELECT 2 AS a, 'new' AS b"), WEIR_OK);
    assert_int_equal(weir_step(stmt), WEIR_ROW);
    assert_string_equal(weir_column_text(stmt, 1), "new");
    assert_int_equal(weir_reset(stmt), WEIR_OK);
    assert_int_equal(weir_exec(*state, "DROP VIEW v"), WEIR_OK);
    assert_fails(*state, weir_step(stmt), "42P01");
    weir_finalize(stmt);
}

static void positions_count_characters_of_the_whole_text(void **state) {
    assert_fails(*state, weir_exec(*state, "SELECT 'éé'; SELECT wrong"), "42703");
    assert_int_equal(weir_errposition(*state), 21);
    assert_fails(*state, weir_exec(*state, "PREPARE p AS SELECT wrong"), "42703");
    assert_int_equal(weir_errposition(*state), 21);
    assert_int_equal(weir_exec(*state, ""), WEIR_OK);
    assert_string_equal(weir_sqlstate(*state), "00000");
    assert_int_equal(weir_errposition(*state), 0);
}

static void statement_length_skips_quotes(void **state) {
    char script[10000];
    assert_int_equal(weir_statement_length("SELECT ';'; SELECT 2;"), 11);
    assert_int_equal(weir_statement_length("SELECT ';"), 0);
    int length = snprintf(script, sizeof script, "SELECT '%9000s';", ";");
    assert_int_equal(weir_statement_length(script), length);
}

static void cancel_on_progress(void *conn, double seconds, int64_t source_rows) { weir_cancel(conn); }

static void a_cancel_stops_one_statement(void **state) {
    weir_stmt *other = prepare(*state, "SELECT generate_series(1, 5000)");
    assert_int_equal(weir_cancel(*state), WEIR_OK);
    assert_int_equal(weir_step(other), WEIR_ROW);
    assert_int_equal(weir_on_progress(*state, cancel_on_progress, *state), WEIR_OK);
    assert_fails(*state, weir_exec(*state, "SELECT pg_sleep(600)"), "57014");
    assert_int_equal(weir_on_progress(*state, NULL, NULL), WEIR_OK);
    while (weir_step(other) == WEIR_ROW) continue;
    assert_string_equal(weir_command_tag(other), "SELECT 5000");
    weir_finalize(other);
}

static void misuse_is_an_error(void **state) {
    weir_stmt *stmt = NULL;
    assert_fails(*state, weir_prepare(*state, "SELECT 1; SELECT 2", &stmt), "42601");
    assert_null(stmt);
    assert_fails(*state, weir_exec(*state, NULL), "22004");
    assert_fails(*state, weir_attach(*state, "name", NULL), "22004");
    assert_int_equal(weir_exec(NULL, "SELECT 1"), WEIR_ERROR);
    assert_int_equal(weir_step(NULL), WEIR_ERROR);
    assert_null(weir_column_text(NULL, 0));

    stmt = prepare(*state, "SELECT generate_series(1, 5000)");
    assert_fails(*state, weir_bind_null(stmt, 1), "42P02");
    assert_null(weir_column_text(stmt, 0));
    assert_string_equal(weir_sqlstate(*state), "24000");
    assert_int_equal(weir_step(stmt), WEIR_ROW);
    assert_null(weir_column_text(stmt, 1));
    assert_null(weir_column_name(stmt, -1));

    weir_close(*state);
    *state = NULL;
    assert_int_equal(weir_step(stmt), WEIR_ERROR);
    assert_null(weir_column_text(stmt, 0));
    weir_finalize(stmt);
}

#define WITH_CONNECTION(test) cmocka_unit_test_setup_teardown(test, open_connection, close_connection)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_CONNECTION(preparing_describes_without_running),
        WITH_CONNECTION(parameters_outlast_a_reset),
        WITH_CONNECTION(values_convert_as_casts_do),
        WITH_CONNECTION(statements_interleave),
        WITH_CONNECTION(a_statement_follows_the_catalog),
        WITH_CONNECTION(positions_count_characters_of_the_whole_text),
        cmocka_unit_test(statement_length_skips_quotes),
        WITH_CONNECTION(a_cancel_stops_one_statement),
        WITH_CONNECTION(misuse_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
