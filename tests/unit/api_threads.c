/* unit/api_threads.c: 16 threads with a connection each. tests/harness/threads.sh runs it under ThreadSanitizer. */
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "api_support.h"

enum { THREADS = 16, ROUNDS = 2, PATH_SIZE = 100, SQL_SIZE = 500 };

static char folder[] = "/tmp/weir-threads-XXXXXX";
static char database[PATH_SIZE], sheet[PATH_SIZE], attachments[3 * SQL_SIZE];

typedef struct Worker {
    pthread_t thread;
    int number;
    bool is_remote;
    weir_conn *conn;
    atomic_bool has_stopped;
    char failure[SQL_SIZE];
} Worker;

static bool answers(Worker *worker, const char *sql, const char *expected) {
    weir_stmt *stmt;
    bool has_row = weir_prepare(worker->conn, sql, &stmt) == WEIR_OK && weir_step(stmt) == WEIR_ROW;
    const char *answer = has_row ? weir_column_text(stmt, 0) : NULL;
    bool ok = answer != NULL && strcmp(answer, expected) == 0;
    if (answer != NULL && !ok) (void)snprintf(worker->failure, SQL_SIZE, "%s gave %s", sql, answer);
    weir_finalize(stmt);
    return ok;
}

static bool joins_its_own_rows(Worker *worker) {
    char sql[SQL_SIZE], expected[PATH_SIZE];
    struct ArrowArrayStream stream;
    (void)snprintf(sql, sizeof sql, "SELECT 1 AS id, %d AS number", worker->number);
    (void)snprintf(expected, sizeof expected, "Ada 7 %d", worker->number);
    return weir_query_arrow(worker->conn, sql, &stream) == WEIR_OK &&
           weir_register_arrow(worker->conn, "mine", &stream) == WEIR_OK &&
           answers(worker,
                   "SELECT concat_ws(' ', name, sum(total), number) FROM lite.people JOIN files.orders USING (id) "
                   "JOIN mine USING (id) GROUP BY name, number",
                   expected);
}

static void *keep_cancelling(void *context) {
    Worker *worker = context;
    for (; !atomic_load(&worker->has_stopped); usleep(2000)) weir_cancel(worker->conn);
    return NULL;
}

static bool is_cancelled(Worker *worker) {
    pthread_t canceller;
    atomic_store(&worker->has_stopped, false);
    TRY(pthread_create(&canceller, NULL, keep_cancelling, worker) == 0);
    weir_exec(worker->conn, "SELECT pg_sleep(600)");
    atomic_store(&worker->has_stopped, true);
    pthread_join(canceller, NULL);
    return strcmp(weir_sqlstate(worker->conn), "57014") == 0;
}

static bool run_round(Worker *worker) {
    if (worker->is_remote)
        TRY(open_with_password("sesame", &worker->conn) == WEIR_OK);
    else
        TRY(weir_open(NULL, &worker->conn) == WEIR_OK && weir_exec(worker->conn, attachments) == WEIR_OK);
    return joins_its_own_rows(worker) &&
           answers(worker, "SELECT count(*) FROM pg.pg_catalog.pg_am WHERE amname = 'btree'", "1") &&
           answers(worker, "SELECT timestamptz '2024-07-01 00:00Z' AT TIME ZONE 'Europe/Oslo'",
                   "2024-07-01 02:00:00") &&
           answers(worker, "SELECT upper('é') ~ '^É$' AND 2::numeric ^ 200 > 1e60 AND random() < 1", "t") &&
           answers(worker, "SELECT count(*) FROM information_schema.columns WHERE table_schema = 'lite'", "2") &&
           answers(worker, "SELECT count(*) > 0 FROM pg_stat_activity", "t") &&
           weir_exec(worker->conn, "BEGIN; CREATE TEMP TABLE t AS TABLE lite.people; COMMIT") == WEIR_OK &&
           is_cancelled(worker);
}

static void *work(void *context) {
    Worker *worker = context;
    for (int round = 0; round < ROUNDS && worker->failure[0] == '\0'; round++) {
        if (!run_round(worker) && worker->failure[0] == '\0')
            (void)snprintf(worker->failure, SQL_SIZE, "%s: %s", weir_sqlstate(worker->conn), weir_errmsg(worker->conn));
        weir_close(worker->conn);
    }
    return NULL;
}

static void run_workers(bool is_remote) {
    Worker workers[THREADS] = {0};
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        workers[i].is_remote = is_remote;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) assert_string_equal(workers[i].failure, "");
}

static void engines_in_one_process_are_independent(void **state) { run_workers(false); }

static void connections_share_a_gateway(void **state) {
    assert_ok(*state, weir_exec(*state, attachments));
    run_workers(true);
}

static bool make_sources(void) {
    const char *postgres = getenv("WEIR_TEST_POSTGRES");
    TRY(postgres != NULL && mkdtemp(folder) != NULL);
    (void)snprintf(database, sizeof database, "%s/people.db", folder);
    (void)snprintf(sheet, sizeof sheet, "%s/orders.csv", folder);
    (void)snprintf(attachments, sizeof attachments,
                   "ATTACH 'sqlite:%s' AS lite; ATTACH 'csv:%s' AS files; ATTACH '%s/postgres' AS pg", database, folder,
                   postgres);
    sqlite3 *people = NULL;
    bool made = sqlite3_open(database, &people) == SQLITE_OK &&
                sqlite3_exec(people,
                             "CREATE TABLE people (id integer PRIMARY KEY, name text);"
                             "INSERT INTO people VALUES (1, 'Ada'), (2, 'Bo')",
                             NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_close(people);
    FILE *orders = fopen(sheet, "w");
    TRY(orders);
    made = fputs("id,total\n1,3\n1,4\n2,1\n", orders) >= 0 && made;
    return fclose(orders) == 0 && made;
}

static int set_up(void **state) { return make_sources() ? start_gateway(state) : -1; }
static int tear_down(void **state) { return stop_gateway(state) | unlink(database) | unlink(sheet) | rmdir(folder); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(engines_in_one_process_are_independent),
        REMOTELY(connections_share_a_gateway),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
