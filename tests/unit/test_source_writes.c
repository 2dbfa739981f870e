/* unit/test_source_writes.c: transactions and batched changes, on real servers, with remote SQL written by hand. */
#include "catalog/catalog.h"
#include "source/transaction.h"
#include "source/write.h"
#include "unit/source_support.h"

typedef struct Server {
    const char *variable; /* holds its URI; NULL for SQLite */
    const char *database;
    const char *double_sql; /* doubles n where id is the parameter, and returns it */
    const char *endless_sql;
} Server;

#define DOUBLE_SQL "UPDATE written SET n = n * 2 WHERE id = $1"

static const Server servers[] = {
    {"WEIR_TEST_POSTGRES", "postgres", DOUBLE_SQL " RETURNING n", "SELECT generate_series(1, 1e15::int8)"},
    {"WEIR_TEST_H2", "writes", "SELECT n FROM FINAL TABLE (" DOUBLE_SQL ")", "SELECT * FROM system_range(1, 1e15)"},
    {NULL, NULL, DOUBLE_SQL " RETURNING n",
     "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n FROM s) SELECT n FROM s"},
};

/* `source` and `twin` are one database, which has the table written (id, n, note). */
typedef struct Fixture {
    const Server *server;
    Environment environment;
    SourceSession session, onlooker;
    Catalog *catalog;
    Source *source, *twin;
    const Table *table;
    List bigint; /* one such Column */
    Arena arena;
    Error error;
} Fixture;

static Source *attach(Fixture *fixture, const char *name, const char *uri) {
    Source *source = NULL;
    CatalogLookup lookup = {fixture->catalog, &fixture->session, NULL, &fixture->arena};
    assert_done(fixture, catalog_attach(fixture->catalog, name, uri, (List){0}, false, &fixture->error));
    assert_done(fixture, catalog_find_source(&lookup, name, &source, &fixture->error));
    return source;
}

static const Table *find(Fixture *fixture, SourceSession *session, const char *name) {
    CatalogLookup lookup = {fixture->catalog, session, NULL, &fixture->arena};
    CatalogRelation found;
    assert_done(fixture,
                catalog_find(&lookup, (RelationName){{(void *[]){"s", (void *)name}, 2}}, &found, &fixture->error));
    return found.table;
}

static void execute(Fixture *fixture, const char *sql) {
    assert_done(fixture, source_execute(&fixture->session, fixture->source, sql, &fixture->error));
}

static int set_up(void **state) {
    static const Column column = {.type = {TYPE_INT8, -1}, .name = "n"};
    Fixture *fixture = calloc(1, sizeof *fixture);
    const Server *server = fixture->server = *state;
    const char *uri = test_source_uri(server->variable, server->database, &fixture->arena, &fixture->error);
    fixture->session.environment = fixture->onlooker.environment = &fixture->environment;
    fixture->catalog = catalog_open(NULL, &fixture->error);
    fixture->source = attach(fixture, "s", uri);
    fixture->twin = attach(fixture, "twin", uri);
    execute(fixture,
            "DROP TABLE IF EXISTS written;"
            "CREATE TABLE written (id bigint PRIMARY KEY, n bigint CHECK (n < 10000), note text DEFAULT 'none')");
    fixture->table = find(fixture, &fixture->session, "written");
    assert_done(fixture, list_push(&fixture->arena, &fixture->bigint, &column, &fixture->error));
    *state = fixture;
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    assert_null(fixture->session.leases);
    execute(fixture, "DROP TABLE written");
    catalog_close(fixture->catalog);
    arena_free(&fixture->arena);
    free(fixture);
    return 0;
}

/* Reads only the first value, and closes the scan. */
static int64_t ask(Fixture *fixture, SourceSession *session, const char *sql) {
    RemoteQuery query = {fixture->source, sql, .columns = fixture->bigint};
    SourceScope *scope = source_scope_open(session, NULL, &fixture->error);
    SourceCursor *cursor = source_cursor_open(scope, &query, NULL, &fixture->error);
    Batch batch = {0};
    assert_done(fixture, cursor != NULL && source_cursor_fetch(cursor, &batch, &fixture->error));
    int64_t value = batch.row_count > 0 ? batch.columns[0].ints[0] : -1;
    source_cursor_close(cursor);
    source_scope_close(scope);
    return value;
}

static int64_t count_rows(Fixture *fixture, SourceSession *session) {
    return ask(fixture, session, "SELECT count(*) FROM written");
}

/* Two equal columns that count up from `first`. */
static Batch counting(Fixture *fixture, int64_t first, size_t count) {
    Vector *columns = arena_array(&fixture->arena, 2, sizeof *columns, &fixture->error);
    assert_done(fixture, vector_init(columns, TYPE_INT8, count, &fixture->arena, &fixture->error));
    for (size_t i = 0; i < count; i++) columns->ints[i] = first + (int64_t)i;
    columns[1] = columns[0];
    return (Batch){columns, 2, batch_all_rows, count};
}

static SourceWrite *begin_write(Fixture *fixture) {
    SourceWrite *write = source_write_begin(&fixture->session, fixture->source, NULL, &fixture->error);
    assert_done(fixture, write);
    return write;
}

static bool add_rows(Fixture *fixture, SourceWrite *write, int64_t first, size_t count) {
    Batch rows = counting(fixture, first, count);
    return source_write_insert(write, fixture->table, (size_t[]){1, 0}, &rows, &fixture->error);
}

/* As one statement. */
static bool insert(Fixture *fixture, int64_t first, size_t count) {
    SourceWrite *write = begin_write(fixture);
    if (add_rows(fixture, write, first, count)) return source_write_finish(write, &fixture->error);
    source_write_abort(write);
    return false;
}

static void inserts_of_any_size_are_counted(void **state) {
    Fixture *fixture = *state;
    SourceWrite *write = begin_write(fixture);
    assert_done(fixture, add_rows(fixture, write, 0, 3) && add_rows(fixture, write, 3, BATCH_CAPACITY));
    assert_int_equal(count_rows(fixture, &fixture->session), 3 + BATCH_CAPACITY);
    assert_done(fixture, add_rows(fixture, write, 5000, 200) && add_rows(fixture, write, 6000, 1));
    uint64_t count = 0;
    assert_done(fixture, source_write_inserted(write, &count, &fixture->error));
    assert_int_equal(count, 204 + BATCH_CAPACITY);
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 0);
    assert_done(fixture, source_write_finish(write, &fixture->error));
    assert_int_equal(ask(fixture, &fixture->onlooker, "SELECT count(*) FROM written WHERE id = n AND note = 'none'"),
                     count);
}

static void a_failed_or_abandoned_write_leaves_nothing(void **state) {
    Fixture *fixture = *state;
    assert_done(fixture, insert(fixture, 300, 1));
    assert_false(insert(fixture, 0, 1000));
    assert_string_equal(fixture->error.sqlstate, "23505");
    assert_false(insert(fixture, 9001, 1000));
    assert_string_equal(fixture->error.sqlstate, "23514");
    SourceWrite *write = begin_write(fixture);
    assert_done(fixture, add_rows(fixture, write, 1000, 1000));
    source_write_abort(write);
    assert_int_equal(count_rows(fixture, &fixture->session), 1);
}

static bool expect_doubles(void *next, const Batch *rows, Error *error) {
    for (size_t i = 0; i < rows->row_count; i++, *(int64_t *)next += 2)
        assert_int_equal(rows->columns[0].ints[i], *(int64_t *)next);
    return true;
}

static void each_row_runs_a_statement(void **state) {
    Fixture *fixture = *state;
    assert_done(fixture, insert(fixture, 0, 2000));
    Batch keys = counting(fixture, 0, BATCH_CAPACITY);
    int64_t next = 0;
    uint64_t count = 0;
    WriteStatement returning = {
        fixture->server->double_sql, (TypeId[]){TYPE_INT8}, 1, fixture->bigint, expect_doubles, &next};
    WriteStatement silent = {DOUBLE_SQL, returning.parameter_types, 1};
    SourceWrite *write = begin_write(fixture);
    assert_done(fixture, source_write_each(write, &returning, &keys, &count, &fixture->error));
    assert_true(count == 2000 && next == 4000);
    assert_done(fixture, source_write_each(write, &silent, &keys, &count, &fixture->error));
    assert_done(fixture, source_write_run(write, &silent, &(Value){.integer = 1}, &count, &fixture->error));
    assert_int_equal(count, 4001);
    assert_done(fixture, source_write_finish(write, &fixture->error));

    /* The CHECK stops this in the middle, and the transaction survives. */
    source_transaction_begin(&fixture->session, (SourceTransactionMode){0});
    assert_done(fixture, insert(fixture, -1, 1));
    size_t savepoint = source_savepoint(&fixture->session);
    write = begin_write(fixture);
    assert_false(source_write_each(write, &silent, &keys, &count, &fixture->error));
    assert_true(error_is(&fixture->error, "23"));
    source_write_abort(write);
    assert_done(fixture, source_savepoint_rollback(&fixture->session, savepoint, &fixture->error));
    assert_done(fixture, source_transaction_commit(&fixture->session, &fixture->error));
    assert_int_equal(ask(fixture, &fixture->onlooker, "SELECT n FROM written WHERE id = 1"), 8);
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 2001);
}

static void savepoints_undo_part_of_a_transaction(void **state) {
    Fixture *fixture = *state;
    SourceSession *session = &fixture->session;
    source_transaction_begin(session, (SourceTransactionMode){0});
    assert_int_equal(count_rows(fixture, session), 0);
    assert_null(session->leases);

    size_t outer = source_savepoint(session);
    assert_done(fixture, insert(fixture, 0, 1));
    size_t inner = source_savepoint(session);
    assert_done(fixture, insert(fixture, 10, 2) && source_savepoint_rollback(session, inner, &fixture->error));
    assert_done(fixture, insert(fixture, 20, 4) && source_savepoint_release(session, outer, &fixture->error));
    assert_int_equal(ask(fixture, session, fixture->server->endless_sql), 1);
    size_t last = source_savepoint(session);
    assert_false(insert(fixture, 19, 2));
    assert_done(fixture, source_savepoint_rollback(session, last, &fixture->error));
    assert_int_equal(count_rows(fixture, session), 5);
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 0);
    assert_done(fixture, source_transaction_commit(session, &fixture->error));
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 5);
}

static void a_transaction_with_a_failed_write_cannot_commit(void **state) {
    Fixture *fixture = *state;
    source_transaction_begin(&fixture->session, (SourceTransactionMode){0});
    assert_done(fixture, insert(fixture, 0, 1));
    assert_false(insert(fixture, 0, 1));
    assert_false(source_transaction_commit(&fixture->session, &fixture->error));
    assert_int_equal(count_rows(fixture, &fixture->session), 0);
}

static void a_transaction_writes_to_one_source(void **state) {
    Fixture *fixture = *state;
    SourceSession *session = &fixture->session;
    source_transaction_begin(session, (SourceTransactionMode){0});
    size_t start = source_savepoint(session);
    assert_done(fixture, insert(fixture, 0, 1));
    assert_null(source_write_begin(session, fixture->twin, NULL, &fixture->error));
    assert_string_equal(fixture->error.sqlstate, "0A000");
    assert_done(fixture, source_savepoint_rollback(session, start, &fixture->error));
    SourceWrite *write = source_write_begin(session, fixture->twin, NULL, &fixture->error);
    assert_done(fixture, write != NULL && source_write_finish(write, &fixture->error));
    assert_done(fixture,
                source_transaction_set_mode(session, (SourceTransactionMode){.read_only = true}, &fixture->error));
    assert_null(source_write_begin(session, fixture->twin, NULL, &fixture->error));
    assert_string_equal(fixture->error.sqlstate, "25006");
    source_session_close(session);
    assert_int_equal(count_rows(fixture, session), 0);
}

static void repeatable_read_keeps_its_snapshot(void **state) {
    Fixture *fixture = *state;
    if (fixture->server->variable == NULL) execute(fixture, "PRAGMA journal_mode = WAL");
    source_transaction_begin(&fixture->onlooker, (SourceTransactionMode){SOURCE_REPEATABLE_READ});
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 0);
    assert_done(fixture, insert(fixture, 0, 1));
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 0);
    assert_done(fixture, source_transaction_commit(&fixture->onlooker, &fixture->error));
    assert_int_equal(count_rows(fixture, &fixture->onlooker), 1);
}

static void uncommitted_tables_stay_out_of_the_cache(void **state) {
    Fixture *fixture = *state;
    source_transaction_begin(&fixture->session, (SourceTransactionMode){0});
    if (source_execute(&fixture->session, fixture->source, "CREATE TABLE uncommitted (a integer)", &fixture->error)) {
        assert_non_null(find(fixture, &fixture->session, "uncommitted"));
    } else {
        assert_string_equal(source_kind(fixture->source), "h2");
        assert_string_equal(fixture->error.sqlstate, "25001");
    }
    assert_null(find(fixture, &fixture->onlooker, "uncommitted"));
    source_transaction_rollback(&fixture->session);
    assert_null(find(fixture, &fixture->session, "uncommitted"));
}

static void rows_written_after_ddl_are_still_undone(void **state) {
    Fixture *fixture = *state;
    SourceWrite *write = begin_write(fixture);
    assert_done(fixture, source_write_define(write, "CREATE INDEX written_n ON written (n)", &fixture->error));
    assert_done(fixture, add_rows(fixture, write, 0, 2));
    source_write_abort(write);
    assert_int_equal(count_rows(fixture, &fixture->session), 0);
}

static void end_backend(Fixture *fixture) {
    int64_t process = ask(fixture, &fixture->session, "SELECT pg_backend_pid()::int8");
    const char *sql = arena_printf(&fixture->arena, &fixture->error,
                                   "SELECT pg_terminate_backend(%d, 60000)::int::int8", (int)process);
    assert_int_equal(ask(fixture, &fixture->onlooker, sql), 1);
}

static void a_lost_connection_is_never_hidden(void **state) {
    Fixture *fixture = *state;
    source_transaction_begin(&fixture->session, (SourceTransactionMode){0});
    assert_done(fixture, insert(fixture, 0, 1));
    end_backend(fixture);
    assert_false(source_transaction_commit(&fixture->session, &fixture->error));
    assert_string_equal(fixture->error.sqlstate, "08007");

    source_transaction_begin(&fixture->session, (SourceTransactionMode){0});
    assert_done(fixture, insert(fixture, 0, 1));
    end_backend(fixture);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_false(insert(fixture, 1, 1));
        assert_string_equal(fixture->error.sqlstate, "08006");
    }
    source_transaction_rollback(&fixture->session);
    assert_int_equal(count_rows(fixture, &fixture->session), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_ALL(inserts_of_any_size_are_counted),
        ON_ALL(a_failed_or_abandoned_write_leaves_nothing),
        ON_ALL(each_row_runs_a_statement),
        ON_ALL(savepoints_undo_part_of_a_transaction),
        ON_ALL(a_transaction_with_a_failed_write_cannot_commit),
        ON_ALL(a_transaction_writes_to_one_source),
        ON_ALL(repeatable_read_keeps_its_snapshot),
        ON_ALL(uncommitted_tables_stay_out_of_the_cache),
        ON_ALL(rows_written_after_ddl_are_still_undone),
        ON_POSTGRES(a_lost_connection_is_never_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
