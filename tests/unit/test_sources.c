/* unit/test_sources.c: pools, cursors and snapshots, on real servers, with remote SQL written by hand. */
#include <pthread.h>

#include "source/source.h"
#include "unit/source_support.h"

/* One bigint column. The long ones would outlast any test. */
typedef struct Server {
    const char *variable; /* holds its URI; NULL for SQLite */
    const char *database;
    const char *count_sql; /* 1 to 10,000 */
    const char *endless_sql, *silent_sql;
} Server;

#define SQLITE_SERIES "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s) "

static const Server servers[] = {
    {"WEIR_TEST_POSTGRES", "postgres", "SELECT generate_series(1, 10000::int8)",
     "SELECT generate_series(1, 1e15::int8)", "SELECT 1::int8 FROM pg_sleep(3600)"},
    {"WEIR_TEST_H2", "sources", "SELECT * FROM system_range(1, 10000)", "SELECT * FROM system_range(1, 1e15)",
     "SELECT count(*) FROM system_range(1, 1e15) WHERE rand() > 2"},
    {NULL, NULL, SQLITE_SERIES "SELECT n FROM s LIMIT 10000", SQLITE_SERIES "SELECT n FROM s",
     SQLITE_SERIES "SELECT count(*) FROM s"},
};

typedef struct Fixture {
    const Server *server;
    const char *uri;
    Source *source; /* with one connection */
    Cancel cancel;
    Environment environment;
    SourceSession session;
    Arena arena;
    Error error;
} Fixture;

static Source *make_source(Fixture *fixture) {
    void *options[] = {&(SourceOption){"pool_size", "1"}};
    Source *source = source_create("s", fixture->uri, (List){options, 1}, &fixture->error);
    assert_done(fixture, source);
    return source;
}

static int set_up(void **state) {
    Fixture *fixture = calloc(1, sizeof *fixture);
    const Server *server = fixture->server = *state;
    fixture->uri = test_source_uri(server->variable, server->database, &fixture->arena, &fixture->error);
    fixture->source = make_source(fixture);
    fixture->environment.cancel = &fixture->cancel;
    fixture->session.environment = &fixture->environment;
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    assert_null(fixture->session.leases);
    source_release(fixture->source);
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

/* An estimate of -1 makes PostgreSQL use COPY. */
static Plan *remote_plan(Fixture *fixture, const char *sql, double rows) {
    static const Column column = {.type = {TYPE_INT8, -1}, .name = "n"};
    Plan *plan = arena_alloc(&fixture->arena, sizeof *plan, &fixture->error);
    *plan = (Plan){.kind = PLAN_REMOTE, .remote.query = {fixture->source, sql, .rows = rows}};
    assert_done(fixture, list_push(&fixture->arena, &plan->remote.query.columns, &column, &fixture->error));
    return plan;
}

/* With `is_shared`, its statements share a snapshot. */
static SourceScope *open_scope(Fixture *fixture, bool is_shared) {
    void *scans[] = {remote_plan(fixture, "", 0), remote_plan(fixture, "", 0)};
    Plan plan = {.kind = PLAN_UNION_ALL, .inputs = {scans, 2}};
    SourceScope *scope = source_scope_open(&fixture->session, is_shared ? &plan : NULL, &fixture->error);
    assert_done(fixture, scope);
    return scope;
}

static SourceCursor *open_cursor(Fixture *fixture, SourceScope *scope, const char *sql, double rows) {
    SourceCursor *cursor =
        source_cursor_open(scope, &remote_plan(fixture, sql, rows)->remote.query, NULL, &fixture->error);
    assert_done(fixture, cursor);
    return cursor;
}

static int64_t batch_sum(const Batch *batch) {
    int64_t sum = 0;
    for (size_t i = 0; i < batch->row_count; i++) sum += batch->columns[0].ints[i];
    return sum;
}

/* Closes the cursor. -1 if it fails. */
static int64_t sum_rest(SourceCursor *cursor, Error *error) {
    int64_t sum = 0;
    Batch batch;
    bool fetched;
    while ((fetched = source_cursor_fetch(cursor, &batch, error)) && batch.row_count > 0) sum += batch_sum(&batch);
    source_cursor_close(cursor);
    return fetched ? sum : -1;
}

static int64_t sum_of(Fixture *fixture, SourceScope *scope, const char *sql) {
    return sum_rest(open_cursor(fixture, scope, sql, 1), &fixture->error);
}

enum { COUNT_SUM = 10000 * 10001 / 2 };

static void open_cursors_share_one_connection(void **state) {
    Fixture *fixture = *state;
    SourceScope *scope = open_scope(fixture, true);
    SourceCursor *first = open_cursor(fixture, scope, fixture->server->count_sql, -1);
    Batch held;
    assert_done(fixture, source_cursor_fetch(first, &held, &fixture->error));
    SourceCursor *unread = open_cursor(fixture, scope, fixture->server->count_sql, 1);
    assert_int_equal(sum_of(fixture, scope, fixture->server->count_sql), COUNT_SUM);
    int64_t start = batch_sum(&held);
    assert_int_equal(start + sum_rest(first, &fixture->error), COUNT_SUM);
    assert_int_equal(sum_rest(unread, &fixture->error), COUNT_SUM);
    assert_int_equal(fixture->session.rows_received, 30000);
    source_scope_close(scope);
}

static void closing_early_leaves_the_rest_unread(void **state) {
    Fixture *fixture = *state;
    for (int round = 0; round < 4; round++) {
        SourceScope *scope = open_scope(fixture, round / 2);
        SourceCursor *cursor = open_cursor(fixture, scope, fixture->server->endless_sql, round % 2 ? 1 : -1);
        Batch batch;
        assert_done(fixture, source_cursor_fetch(cursor, &batch, &fixture->error));
        source_cursor_close(cursor);
        assert_int_equal(sum_of(fixture, scope, fixture->server->count_sql), COUNT_SUM);
        source_scope_close(scope);
    }
}

static void a_silent_statement_can_be_cancelled(void **state) {
    Fixture *fixture = *state;
    SourceScope *scope = open_scope(fixture, false);
    SourceCursor *cursor = open_cursor(fixture, scope, fixture->server->silent_sql, 1);
    cancel_arm(&fixture->cancel, 100);
    assert_int_equal(sum_rest(cursor, &fixture->error), -1);
    assert_string_equal(fixture->error.sqlstate, "57014");
    cancel_arm(&fixture->cancel, 0);
    assert_int_equal(sum_of(fixture, scope, fixture->server->count_sql), COUNT_SUM);
    source_scope_close(scope);
}

static void a_wait_for_the_pool_can_be_cancelled(void **state) {
    Fixture *fixture = *state;
    SourceScope *holder = open_scope(fixture, true);
    SourceSession other = {.environment = &fixture->environment};
    cancel_arm(&fixture->cancel, 100);
    assert_false(source_execute(&other, fixture->source, "SELECT 1", &fixture->error));
    assert_string_equal(fixture->error.sqlstate, "57014");
    cancel_arm(&fixture->cancel, 0);
    source_scope_close(holder);
    assert_done(fixture, source_execute(&other, fixture->source, "SELECT 1", &fixture->error));
}

static void *read_repeatedly(void *query) {
    Environment environment = {0};
    SourceSession session = {.environment = &environment};
    Error error;
    SourceScope *scope = source_scope_open(&session, NULL, &error);
    bool is_right = scope != NULL;
    for (int i = 0; i < 3 && is_right; i++) {
        SourceCursor *cursor = source_cursor_open(scope, query, NULL, &error);
        is_right = cursor != NULL && sum_rest(cursor, &error) == COUNT_SUM;
    }
    source_scope_close(scope);
    return is_right ? query : NULL;
}

static void threads_take_turns(void **state) {
    Fixture *fixture = *state;
    RemoteQuery *query = &remote_plan(fixture, fixture->server->count_sql, -1)->remote.query;
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_repeatedly, query), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

static void statements_of_a_scope_share_a_snapshot(void **state) {
    Fixture *fixture = *state;
    Source *writer = make_source(fixture);
    SourceSession *session = &fixture->session;
    if (fixture->server->variable == NULL)
        assert_done(fixture, source_execute(session, writer, "PRAGMA journal_mode = WAL", &fixture->error));
    assert_done(fixture, source_execute(session, writer,
                                        "CREATE TABLE snapshot_rows (n bigint); INSERT INTO snapshot_rows VALUES (1)",
                                        &fixture->error));
    SourceScope *scope = open_scope(fixture, true);
    assert_int_equal(sum_of(fixture, scope, "SELECT n FROM snapshot_rows"), 1);
    assert_done(fixture, source_execute(session, writer, "INSERT INTO snapshot_rows VALUES (2)", &fixture->error));
    SourceCursor *abandoned = open_cursor(fixture, scope, fixture->server->endless_sql, -1);
    Batch batch;
    assert_done(fixture, source_cursor_fetch(abandoned, &batch, &fixture->error));
    source_cursor_close(abandoned);
    assert_int_equal(sum_of(fixture, scope, "SELECT n FROM snapshot_rows"), 1);
    source_scope_close(scope);

    scope = open_scope(fixture, false);
    assert_int_equal(sum_of(fixture, scope, "SELECT n FROM snapshot_rows"), 3);
    source_scope_close(scope);
    assert_done(fixture, source_execute(session, writer, "DROP TABLE snapshot_rows", &fixture->error));
    source_release(writer);
}

static void end_backend(Fixture *fixture, int64_t process) {
    Source *other = make_source(fixture);
    const char *sql =
        arena_printf(&fixture->arena, &fixture->error, "SELECT pg_terminate_backend(%d, 60000)", (int)process);
    assert_done(fixture, source_execute(&fixture->session, other, sql, &fixture->error));
    source_release(other);
}

static void a_dead_connection_is_replaced(void **state) {
    Fixture *fixture = *state;
    SourceScope *scope = open_scope(fixture, false);
    int64_t first = sum_of(fixture, scope, "SELECT pg_backend_pid()::int8");
    assert_int_equal(sum_of(fixture, scope, "SELECT pg_backend_pid()::int8"), first);
    end_backend(fixture, first);
    int64_t second = sum_of(fixture, scope, "SELECT pg_backend_pid()::int8");
    assert_true(second > 0 && second != first);

    SourceCursor *cursor = open_cursor(fixture, scope, fixture->server->endless_sql, -1);
    end_backend(fixture, second);
    assert_int_equal(sum_rest(cursor, &fixture->error), -1);
    assert_string_equal(fixture->error.sqlstate, "08006");
    assert_int_equal(sum_of(fixture, scope, fixture->server->count_sql), COUNT_SUM);
    source_scope_close(scope);
}

static void a_wrong_type_or_a_late_error_fails_the_scan(void **state) {
    Fixture *fixture = *state;
    SourceScope *scope = open_scope(fixture, true);
    for (int rows = -1; rows <= 1; rows += 2) {
        assert_int_equal(sum_rest(open_cursor(fixture, scope, "SELECT 1.5::float8", rows), &fixture->error), -1);
        assert_string_equal(fixture->error.sqlstate, "42804");
        const char *sql = "SELECT 1 / (9000 - n) FROM generate_series(1, 10000::int8) n";
        SourceCursor *drained = open_cursor(fixture, scope, sql, rows);
        assert_int_equal(sum_of(fixture, scope, fixture->server->count_sql), COUNT_SUM);
        assert_int_equal(sum_rest(drained, &fixture->error), -1);
        assert_string_equal(fixture->error.sqlstate, "22012");
    }
    source_scope_close(scope);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(open_cursors_share_one_connection),
        ON_ALL(closing_early_leaves_the_rest_unread),
        ON_ALL(a_silent_statement_can_be_cancelled),
        ON_ALL(a_wait_for_the_pool_can_be_cancelled),
        ON_ALL(threads_take_turns),
        ON_ALL(statements_of_a_scope_share_a_snapshot),
        ON_POSTGRES(a_dead_connection_is_replaced),
        ON_POSTGRES(a_wrong_type_or_a_late_error_fails_the_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
