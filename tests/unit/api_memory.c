/* unit/api_memory.c: the library under failing allocations, many connections and many threads.
 *
 * The linker sends Weir's own calls of the allocator here, where each block is listed until it is freed. */
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "api_support.h"

enum { MOST_BLOCKS = 1 << 16, THREADS = 16, CYCLES = 20 };

static struct {
    pthread_mutex_t lock;
    void *blocks[MOST_BLOCKS];
    size_t count;
    long until_failure; /* the allocation that brings it to 0 fails */
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *listed_malloc(size_t size) __asm__("__wrap_malloc");
void *listed_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *listed_realloc(void *old, size_t size) __asm__("__wrap_realloc");
void listed_free(void *block) __asm__("__wrap_free");

static bool may_allocate(void) {
    pthread_mutex_lock(&heap.lock);
    bool may = --heap.until_failure != 0;
    pthread_mutex_unlock(&heap.lock);
    return may;
}

static void *list_block(void *block) {
    pthread_mutex_lock(&heap.lock);
    if (heap.count == MOST_BLOCKS) abort();
    if (block != NULL) heap.blocks[heap.count++] = block;
    pthread_mutex_unlock(&heap.lock);
    return block;
}

static void *unlist_block(void *block) {
    pthread_mutex_lock(&heap.lock);
    size_t at = block != NULL ? heap.count : 0;
    while (at > 0 && heap.blocks[at - 1] != block) at--;
    if (at > 0) heap.blocks[at - 1] = heap.blocks[--heap.count];
    pthread_mutex_unlock(&heap.lock);
    return block;
}

void *listed_malloc(size_t size) { return may_allocate() ? list_block(real_malloc(size)) : NULL; }
void *listed_calloc(size_t count, size_t size) { return may_allocate() ? list_block(real_calloc(count, size)) : NULL; }
void *listed_realloc(void *old, size_t size) {
    return may_allocate() ? list_block(real_realloc(unlist_block(old), size)) : NULL;
}
void listed_free(void *block) { real_free(unlist_block(block)); }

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
static void *run_cycle(void *outcome) {
    weir_conn *conn;
    weir_stmt *stmt = NULL;
    struct ArrowArrayStream stream;
    const char *answer = NULL;
    if (weir_open(NULL, &conn) == WEIR_OK && attach(conn, "a", people) && attach(conn, "b", orders) &&
        weir_query_arrow(conn, "SELECT 1 AS id", &stream) == WEIR_OK &&
        weir_register_arrow(conn, "wanted", &stream) == WEIR_OK &&
        weir_prepare(conn,
                     "SELECT name || sum(total) FROM a.people JOIN wanted USING (id) JOIN b.orders ON person = id "
                     "WHERE name <> $1 GROUP BY name ORDER BY 1",
                     &stmt) == WEIR_OK &&
        weir_bind_text(stmt, 1, "Cy") == WEIR_OK && weir_step(stmt) == WEIR_ROW)
        answer = weir_column_text(stmt, 0);
    (void)snprintf(((Outcome *)outcome)->text, sizeof(Outcome), "%s", answer != NULL ? answer : weir_errmsg(conn));
    weir_finalize(stmt);
    weir_close(conn);
    return NULL;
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
    const char *wanted = getenv("WEIR_TEST_CYCLES");
    for (long left = wanted != NULL ? strtol(wanted, NULL, 10) : CYCLES; left > 0; left--) {
        Outcome outcome;
        run_cycle(&outcome);
        assert_string_equal(outcome.text, "Ada6.50");
        assert_int_equal(heap.count, 0);
    }
}

static void connections_on_different_threads_are_independent(void **state) {
    pthread_t threads[THREADS];
    Outcome outcomes[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_cycle, &outcomes[i]), 0);
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++) assert_string_equal(outcomes[i].text, "Ada6.50");
    assert_int_equal(heap.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cycles_leak_nothing),
        cmocka_unit_test(connections_on_different_threads_are_independent),
        cmocka_unit_test(each_failed_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, make_databases, remove_databases);
}
