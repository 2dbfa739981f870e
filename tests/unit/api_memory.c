/* unit/api_memory.c: the library under failing allocations, and over many connections. */
#include <sqlite3.h>
#include <unistd.h>

#include "api_support.h"
#include "heap_support.h"

/* The sanitizer would take a minute over as many, and finds a leak in one. */
#ifdef __SANITIZE_ADDRESS__
enum { CYCLES = 100 };
#else
enum { CYCLES = 10000 };
#endif
enum { JOIN_EVERY = 500 };

static char people[] = "/tmp/weir-people-XXXXXX", orders[] = "/tmp/weir-orders-XXXXXX";

static bool make_database(char *path, const char *sql) {
    sqlite3 *database = NULL;
    bool made = close(mkstemp(path)) == 0 && sqlite3_open(path, &database) == SQLITE_OK &&
                sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_close(database);
    return made;
}

static int make_databases(void **state) {
    return !make_database(people, "CREATE TABLE people (id integer PRIMARY KEY, name text);"
                                  "INSERT INTO people VALUES (1, 'Ada'), (2, 'Bo')") ||
           !make_database(orders, "CREATE TABLE orders (person integer, total numeric(10,2));"
                                  "INSERT INTO orders VALUES (1, 2.5), (1, 4), (2, 1)");
}

static int remove_databases(void **state) { return unlink(people) | unlink(orders); }

static bool attach(weir_conn *conn, const char *name, const char *path) {
    char uri[100];
    (void)snprintf(uri, sizeof uri, "sqlite:%s", path);
    return weir_attach(conn, name, uri) == WEIR_OK;
}

typedef struct Outcome {
    char text[100]; /* the answer, or else the error */
} Outcome;

/* Opens a connection, joins two sources with a registered relation, and closes it. */
static void run_cycle(Outcome *outcome) {
    weir_conn *conn;
    weir_stmt *stmt = NULL;
    struct ArrowArrayStream stream;
    const char *answer = NULL;
    if (weir_open(NULL, &conn) == WEIR_OK && attach(conn, "a", people) && attach(conn, "b", orders) &&
        weir_query_arrow(conn, "SELECT 1 AS id, ARRAY['a'] AS tags", &stream) == WEIR_OK &&
        weir_register_arrow(conn, "wanted", &stream) == WEIR_OK &&
        weir_prepare(conn,
                     "SELECT name || sum(total) FROM a.people JOIN wanted USING (id) JOIN b.orders ON person = id "
                     "WHERE name <> $1 GROUP BY name ORDER BY 1",
                     &stmt) == WEIR_OK &&
        weir_bind_text(stmt, 1, "Cy") == WEIR_OK && weir_step(stmt) == WEIR_ROW)
        answer = weir_column_text(stmt, 0);
    (void)snprintf(outcome->text, sizeof outcome->text, "%s", answer != NULL ? answer : weir_errmsg(conn));
    weir_finalize(stmt);
    weir_close(conn);
}

static void each_failed_allocation_is_an_error(void **state) {
    for (long turn = 1; heap.until_failure <= 0; turn++) {
        Outcome outcome;
        heap.until_failure = turn;
        run_cycle(&outcome);
        bool may_fail = heap.until_failure <= 0;
        if (strcmp(outcome.text, "Ada6.50") != 0 && !(may_fail && strstr(outcome.text, "out of memory") != NULL))
            fail_msg("allocation %ld gave \"%s\"", turn, outcome.text);
        if (heap.count > 0) fail_msg("allocation %ld leaked %zu blocks", turn, heap.count);
    }
    heap.until_failure = 0;
}

static void cycles_leak_nothing(void **state) {
    int first_free_descriptor = dup(STDIN_FILENO);
    close(first_free_descriptor);
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        weir_conn *conn;
        assert_int_equal(weir_open(NULL, &conn), WEIR_OK);
        assert_answer(conn, "SELECT 6 * 7", "42");
        weir_close(conn);
        if (cycle % JOIN_EVERY == 0) {
            Outcome outcome;
            run_cycle(&outcome);
            assert_string_equal(outcome.text, "Ada6.50");
        }
        assert_int_equal(heap.count, 0);
        assert_int_equal(sqlite3_memory_used(), 0);
    }
    assert_int_equal(dup(STDIN_FILENO), first_free_descriptor);
    close(first_free_descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_leak_nothing),
        cmocka_unit_test(each_failed_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, make_databases, remove_databases);
}
