/* unit/api.c: the promises of weir.h, in process and in remote mode. */
#include "api_support.h"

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
    assert_int_equal(weir_bind_null(stmt, 3), WEIR_OK);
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

static void columns_and_parameters_are_described(void **state) {
    assert_ok(*state, weir_exec(*state, "CREATE TEMP TABLE t (id int, name varchar(20))"));
    weir_stmt *stmt = prepare(*state, "SELECT name, id + 1 FROM t WHERE id = $1");
    assert_int_equal(weir_parameter_oid(stmt, 1), 23);
    assert_int_equal(weir_parameter_oid(stmt, 2), 0);
    assert_int_equal(weir_column_oid(stmt, 0), 1043);
    assert_int_equal(weir_column_modifier(stmt, 0), 24);
    assert_int_not_equal(weir_column_table(stmt, 0), 0);
    assert_int_equal(weir_column_position(stmt, 0), 2);
    assert_int_equal(weir_column_table(stmt, 1), 0);
    weir_finalize(stmt);
}

static void assert_not_null(weir_conn *conn, const char *sql, const char *expected) {
    weir_stmt *stmt = prepare(conn, sql);
    for (int run = 0; run < 2; run++) {
        char found[16] = "";
        for (int i = 0; i < weir_column_count(stmt); i++) found[i] = (char)('0' + weir_column_not_null(stmt, i));
        assert_string_equal(found, expected);
        assert_int_not_equal(weir_step(stmt), WEIR_ERROR);
    }
    weir_finalize(stmt);
}

static void columns_that_cannot_be_null_are_known(void **state) {
    assert_ok(*state, weir_exec(*state, "CREATE TEMP TABLE t (a int NOT NULL, b int); INSERT INTO t VALUES (1)"));
    assert_not_null(*state, "SELECT a, b, 1, NULL FROM t ORDER BY b", "1010");
    assert_not_null(*state, "SELECT b FROM t", "0");
    assert_not_null(*state, "SELECT b FROM t WHERE b > 0", "1");
    assert_not_null(*state, "SELECT x.a, y.a FROM t x LEFT JOIN t y ON false", "10");
    assert_not_null(*state, "SELECT x.a, y.a FROM t x RIGHT JOIN t y ON false", "01");
    assert_not_null(*state, "SELECT x.a, y.a FROM t x FULL JOIN t y ON x.b = y.b", "00");
    assert_not_null(*state, "SELECT z.a FROM t x LEFT JOIN t y ON false, LATERAL (SELECT y.a FROM t) z", "0");
    assert_not_null(*state, "SELECT a, max(a) FROM t GROUP BY a", "10");
    assert_not_null(*state, "SELECT a FROM t GROUP BY ROLLUP (a)", "0");
    assert_not_null(*state, "SELECT a FROM t UNION ALL SELECT b FROM t", "0");
    assert_not_null(*state, "SELECT (SELECT a FROM t WHERE false)", "0");
}

static void writes_count_rows_and_transactions_show(void **state) {
    assert_ok(*state, weir_exec(*state, "CREATE TEMP TABLE t (id int)"));
    weir_stmt *stmt = first_row(*state, "INSERT INTO t SELECT generate_series(1, 9000) RETURNING id");
    assert_int_equal(weir_rows_affected(stmt), -1);
    weir_finalize(stmt);
    assert_int_equal(weir_transaction_status(*state), WEIR_IDLE);
    assert_ok(*state, weir_exec(*state, "BEGIN"));
    weir_finalize(first_row(*state, "TABLE t"));
    stmt = prepare(*state, "DELETE FROM t WHERE id > 10");
    assert_int_equal(weir_step(stmt), WEIR_DONE);
    assert_int_equal(weir_rows_affected(stmt), 8990);
    weir_finalize(stmt);
    assert_int_equal(weir_transaction_status(*state), WEIR_IN_TRANSACTION);
    assert_fails(*state, weir_exec(*state, "SELECT 1 / 0"), "22012");
    assert_int_equal(weir_transaction_status(*state), WEIR_IN_FAILED_TRANSACTION);
    assert_ok(*state, weir_exec(*state, "ROLLBACK"));
    assert_answer(*state, "SELECT count(*) FROM t", "9000");
}

static void bytes_go_both_ways(void **state) {
    weir_stmt *stmt = prepare(*state, "SELECT $1::bytea, $2::text, 12, ''");
    assert_ok(*state, weir_bind_bytes(stmt, 1, "a\0\xff", 3));
    assert_fails(*state, weir_bind_bytes(stmt, 2, "a\0b", 3), "22021");
    assert_ok(*state, weir_bind_bytes(stmt, 2, "abc", 2));
    assert_int_equal(weir_step(stmt), WEIR_ROW);
    size_t size;
    const void *bytes = weir_column_bytes(stmt, 0, &size);
    assert_string_equal(weir_column_text(stmt, 0), "\\x6100ff");
    assert_int_equal(size, 3);
    assert_memory_equal(bytes, "a\0\xff", 3);
    assert_string_equal(weir_column_text(stmt, 1), "ab");
    assert_memory_equal(weir_column_bytes(stmt, 2, &size), "12", 2);
    assert_non_null(weir_column_bytes(stmt, 3, &size));
    assert_int_equal(size, 0);
    weir_finalize(stmt);
}

static void decimals_and_times_read_as_fields(void **state) {
    assert_ok(*state, weir_exec(*state, "SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'SQL, DMY'"));
    weir_stmt *stmt = first_row(*state, "SELECT -12.50, 1e30, timestamptz '2024-02-29 20:00:01.5+00', "
                                        "date '0001-02-03 BC', timetz '04:05-02', date 'infinity'");
    int64_t coefficient;
    int scale;
    assert_ok(*state, weir_column_decimal(stmt, 0, &coefficient, &scale));
    assert_true(coefficient == -1250 && scale == 2);
    assert_fails(*state, weir_column_decimal(stmt, 1, &coefficient, &scale), "22003");
    WeirDateTime fields;
    const WeirDateTime expected[] = {{2024, 3, 1, 5, 0, 1, 500000, 32400}, {0, 2, 3}, {0, 0, 0, 4, 5, 0, 0, -7200}};
    for (int i = 0; i < 3; i++) {
        assert_ok(*state, weir_column_datetime(stmt, 2 + i, &fields));
        assert_memory_equal(&fields, &expected[i], sizeof fields);
    }
    assert_fails(*state, weir_column_datetime(stmt, 5, &fields), "22008");
    weir_finalize(stmt);
}

static void an_endless_query_streams_and_stops(void **state) {
    weir_finalize(first_row(*state, "SELECT generate_series(1, 1000000000000)"));
    assert_answer(*state, "SELECT 1", "1");
}

static void an_error_may_follow_rows(void **state) {
    weir_stmt *stmt = first_row(*state, "SELECT 1 / (9000 - generate_series(1, 9000))");
    assert_answer(*state, "SELECT 1", "1");
    int status;
    while ((status = weir_step(stmt)) == WEIR_ROW) continue;
    assert_fails(*state, status, "22012");
    weir_finalize(stmt);
}

static int give_once(void *context, const char **data, size_t *size) {
    const char **text = context;
    if (*text == NULL) return WEIR_ERROR;
    *data = *text;
    *size = strlen(*text);
    *text = "";
    return WEIR_OK;
}

static int expect_row(void *context, const char *data, size_t size) {
    return size == 2 && memcmp(data, "7\n", 2) == 0 ? WEIR_OK : WEIR_ERROR;
}

static void copy_uses_the_callbacks(void **state) {
    const char *text = "7\n8\n";
    assert_ok(*state, weir_exec(*state, "CREATE TEMP TABLE t (id int)"));
    assert_fails(*state, weir_exec(*state, "COPY t FROM STDIN"), "0A000");
    assert_ok(*state, weir_on_copy(*state, expect_row, give_once, &text));
    assert_ok(*state, weir_exec(*state, "COPY t FROM STDIN; COPY (SELECT min(id) FROM t) TO STDOUT"));
    assert_fails(*state, weir_exec(*state, "COPY t TO STDOUT"), "58030");
    text = NULL;
    assert_fails(*state, weir_exec(*state, "COPY t FROM STDIN"), "58030");
    assert_answer(*state, "SELECT sum(id) FROM t", "15");
}

static void count_warning(void *count, const char *severity, const char *sqlstate, const char *message) {
    *(int *)count += strcmp(severity, "WARNING") == 0 && strcmp(sqlstate, "25P01") == 0;
}

static void notices_reach_the_callback(void **state) {
    int count = 0;
    assert_ok(*state, weir_on_notice(*state, count_warning, &count));
    assert_ok(*state, weir_exec(*state, "COMMIT"));
    assert_int_equal(count, 1);
}

static void a_failed_login_hides_the_password(void **state) {
    const char *const attempts[][2] = {{"hunter2", "28P01"}, {"hunter2%zz", "22023"}};
    for (size_t i = 0; i < COUNT_OF(attempts); i++) {
        weir_conn *conn;
        int status = open_with_password(attempts[i][0], &conn);
        assert_fails(conn, status, attempts[i][1]);
        assert_null(strstr(weir_errmsg(conn), "hunter2"));
        assert_int_equal(weir_transaction_status(conn), WEIR_DISCONNECTED);
        assert_int_equal(weir_exec(conn, "SELECT 1"), WEIR_ERROR);
        weir_close(conn);
    }
}

static void a_lost_gateway_is_an_error(void **state) {
    assert_int_equal(weir_exec(*state, "SELECT pg_terminate_backend(pg_backend_pid()); SELECT pg_sleep(600)"),
                     WEIR_ERROR);
    assert_fails(*state, weir_exec(*state, "SELECT 1"), "08006");
    assert_int_equal(weir_transaction_status(*state), WEIR_DISCONNECTED);
}

static void other_types_read_as_times_and_doubles(void **state) {
    weir_stmt *stmt = first_row(*state, "SELECT time '04:05:06.5', text '1999-01-08 04:05', 2.5");
    WeirDateTime read;
    assert_ok(*state, weir_column_datetime(stmt, 0, &read));
    assert_memory_equal(&read, (&(WeirDateTime){0, 0, 0, 4, 5, 6, 500000}), sizeof read);
    assert_ok(*state, weir_column_datetime(stmt, 1, &read));
    assert_memory_equal(&read, (&(WeirDateTime){1999, 1, 8, 4, 5}), sizeof read);
    assert_true(weir_column_double(stmt, 2) == 2.5);
    assert_fails(*state, weir_column_datetime(stmt, 0, NULL), "22004");
    weir_finalize(stmt);
}

static void a_failed_statement_waits_for_its_reset(void **state) {
    weir_stmt *stmt = prepare(*state, "SELECT 1 / (random() * 0)::int");
    assert_fails(*state, weir_step(stmt), "22012");
    assert_fails(*state, weir_step(stmt), "55000");
    weir_finalize(stmt);
}

static void a_gateway_is_set_up_only_by_sql(void **state) {
    assert_fails(*state, weir_attach(*state, "shop", "shop.db"), "0A000");
    assert_fails(*state, weir_load_extension(*state, "guard"), "0A000");
    weir_conn *other;
    int status = weir_open("h2://host/database", &other);
    assert_fails(other, status, "22023");
    weir_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH_MODES(preparing_describes_without_running),
        IN_BOTH_MODES(parameters_outlast_a_reset),
        IN_BOTH_MODES(values_convert_as_casts_do),
        IN_BOTH_MODES(other_types_read_as_times_and_doubles),
        IN_BOTH_MODES(a_failed_statement_waits_for_its_reset),
        REMOTELY(a_gateway_is_set_up_only_by_sql),
        IN_BOTH_MODES(statements_interleave),
        IN_BOTH_MODES(a_statement_follows_the_catalog),
        IN_BOTH_MODES(positions_count_characters_of_the_whole_text),
        cmocka_unit_test(statement_length_skips_quotes),
        IN_BOTH_MODES(a_cancel_stops_one_statement),
        IN_BOTH_MODES(misuse_is_an_error),
        IN_BOTH_MODES(columns_and_parameters_are_described),
        IN_BOTH_MODES(columns_that_cannot_be_null_are_known),
        IN_BOTH_MODES(writes_count_rows_and_transactions_show),
        IN_BOTH_MODES(bytes_go_both_ways),
        IN_BOTH_MODES(decimals_and_times_read_as_fields),
        IN_BOTH_MODES(an_endless_query_streams_and_stops),
        IN_BOTH_MODES(an_error_may_follow_rows),
        IN_BOTH_MODES(copy_uses_the_callbacks),
        IN_BOTH_MODES(notices_reach_the_callback),
        cmocka_unit_test(a_failed_login_hides_the_password),
        REMOTELY(a_lost_gateway_is_an_error),
    };
    return cmocka_run_group_tests(tests, start_gateway, stop_gateway);
}
