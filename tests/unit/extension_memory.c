/* unit/extension_memory.c: extensions under failing allocations. */
#include <ftw.h>
#include <stdio.h>

#include "api_support.h"
#include "heap_support.h"

static const char *const script[] = {
    "LOAD 'probe'",
    "LOAD 'constraints'",
    "LOAD 'skipping'",
    "REMEMBER answer AS 'twice(21)'",
    "SELECT answer, sum_squares(n), max(word) FROM up_to.n3, words('a b') WHERE unsent(n > 1) GROUP BY 1",
    "SELECT n FROM (SELECT n::text FROM up_to.n3) t ORDER BY backwards(n)",
    "HOW MANY accounts WHERE card = '*34'",
    "ALTER TABLE sales ADD FOREIGN KEY (id) REFERENCES keys (id) RELY",
    "CREATE INDEX IF NOT EXISTS by_id ON sales USING minmax (id)",
    "SELECT count(*) FROM sales JOIN keys USING (id) WHERE id > 5",
    "SELECT * FROM weir.extensions",
    "UNLOAD 'probe' CASCADE",
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static void each_failed_allocation_is_an_error(void **state) {
    char folder[] = "/tmp/weir-extension-XXXXXX", text[4096];
    const char *build = getenv("WEIR_TEST_BUILD");
    (void)snprintf(text, sizeof text, "%s/lib/weir", build != NULL ? build : ".");
    assert_int_equal(setenv("WEIR_EXTENSION_PATH", text, 1), 0);
    weir_conn *conn;
    assert_int_equal(weir_open(NULL, &conn), WEIR_OK);
    assert_ok(conn, weir_attach(conn, "files", mkdtemp(folder)));
    assert_ok(conn,
              weir_exec(conn, "CREATE TABLE files.sales AS SELECT 1 AS id; CREATE TABLE files.keys AS SELECT 1 AS id;"
                              "CREATE TEMP TABLE accounts AS SELECT 'weir' AS owner, '1234' AS card"));
    for (size_t i = 0; i < sizeof script / sizeof *script; i++) {
        int status = WEIR_ERROR;
        for (long turn = 1; status != WEIR_OK; turn++) {
            heap.until_failure = turn;
            status = weir_exec(conn, script[i]);
            if (status != WEIR_OK && (heap.until_failure > 0 || strcmp(weir_sqlstate(conn), "53200") != 0))
                fail_msg("allocation %ld of %s gave \"%s\"", turn, script[i], weir_errmsg(conn));
        }
    }
    heap.until_failure = 0;
    assert_answer(conn, "SELECT count(*) FROM weir.extensions WHERE loaded", "2");
    weir_close(conn);
    assert_int_equal(heap.count, 0);
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failed_allocation_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
