/* unit/planning_time.c: the limit on the time to plan, under a clock that leaps ahead each time that it is read. */
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "api_support.h"

static atomic_int leap_seconds, seconds_ahead;

/* Takes the place of the C library's. */
int read_leaping_clock(clockid_t clock, struct timespec *out) __asm__("clock_gettime");

int read_leaping_clock(clockid_t clock, struct timespec *out) {
    int status = (int)syscall(SYS_clock_gettime, clock, out);
    if (clock == CLOCK_MONOTONIC) out->tv_sec += atomic_fetch_add(&seconds_ahead, atomic_load(&leap_seconds));
    return status;
}

/* Both stages of its planning look at the clock for each branch. */
static const char *long_union(void) {
    static char sql[8000];
    int length = snprintf(sql, sizeof sql, "SELECT 1");
    for (int i = 0; i < 300; i++) length += snprintf(sql + length, sizeof sql - (size_t)length, " UNION SELECT 1");
    return sql;
}

static void assert_refused(weir_conn *conn, int status, const char *sqlstate, const char *text) {
    leap_seconds = 0;
    assert_fails(conn, status, sqlstate);
    assert_non_null(strstr(weir_errmsg(conn), text));
    assert_answer(conn, long_union(), "1");
}

static void resolving_names_is_limited(void **state) {
    weir_stmt *stmt;
    leap_seconds = 1;
    assert_refused(*state, weir_prepare(*state, long_union(), &stmt), "54001", "60 seconds to plan");
}

static void optimizing_is_limited(void **state) {
    weir_stmt *stmt = prepare(*state, long_union());
    leap_seconds = 1;
    assert_refused(*state, weir_step(stmt), "54001", "60 seconds to plan");
    weir_finalize(stmt);
}

static void an_earlier_timeout_keeps_its_name(void **state) {
    weir_stmt *stmt;
    assert_ok(*state, weir_exec(*state, "SET statement_timeout = '50s'"));
    leap_seconds = 1;
    assert_refused(*state, weir_prepare(*state, long_union(), &stmt), "57014", "statement timeout");
}

static void running_is_not_limited(void **state) {
    weir_stmt *stmt = first_row(*state, "SELECT generate_series(1, 10000)");
    int rows = 1;
    seconds_ahead += 3600;
    while (weir_step(stmt) == WEIR_ROW) rows++;
    assert_int_equal(rows, 10000);
    weir_finalize(stmt);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_PROCESS(resolving_names_is_limited),
        IN_PROCESS(optimizing_is_limited),
        IN_PROCESS(an_earlier_timeout_keeps_its_name),
        IN_PROCESS(running_is_not_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
