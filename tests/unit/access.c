/* unit/access.c: users and grants, with an administrator and the user ann on one engine. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/access.h"
#include "engine/cursor.h"
#include "engine/scram.h"

#define DENIED SQLSTATE_INSUFFICIENT_PRIVILEGE
#define DONE "00000"

typedef struct Gateway {
    char path[64];
    Engine *engine;
    Connection *admin, *ann;
    Arena arena;
    Error error;
} Gateway;

/* Runs a statement to its end, as a door would, and gives its SQLSTATE. */
static const char *finish(Gateway *gateway, Connection *connection, Portal *portal) {
    bool ok = portal != NULL;
    for (Batch batch = {.row_count = 1}; ok && batch.row_count > 0;) ok = portal_fetch(portal, &batch, &gateway->error);
    portal_close(portal);
    if (ok && transaction_end_implicit(connection, &gateway->error)) return DONE;
    transaction_fail(connection);
    return gateway->error.sqlstate;
}

static Statement *prepare(Gateway *gateway, Connection *connection, const char *sql) {
    connection_start_request(connection);
    return statement_prepare_plain(connection, text_of(sql), &gateway->error);
}

static const char *run(Gateway *gateway, Connection *connection, const char *sql) {
    Statement *statement = prepare(gateway, connection, sql);
    Portal *portal = statement != NULL ? portal_open(statement, NULL, &gateway->error) : NULL;
    statement_release(statement);
    return finish(gateway, connection, portal);
}

#define ADMIN(sql) assert_string_equal(run(gateway, gateway->admin, sql), DONE)
#define ANN(sql, sqlstate) assert_string_equal(run(gateway, gateway->ann, sql), sqlstate)

static int set_up(void **state) {
    Gateway *gateway = *state = calloc(1, sizeof *gateway);
    strcpy(gateway->path, "/tmp/weir-access-XXXXXX.db");
    close(mkstemps(gateway->path, strlen(".db")));
    sqlite3 *file = NULL;
    sqlite3_open(gateway->path, &file);
    sqlite3_exec(file,
                 "CREATE TABLE pay (name text, amount integer, note text); CREATE TABLE rooms (name text);"
                 "INSERT INTO pay VALUES ('ann', 10, '1'), ('boss', 99, 'secret')",
                 NULL, NULL, NULL);
    sqlite3_close(file);
    assert_non_null(gateway->engine = engine_open(NULL, &gateway->error));
    assert_non_null(gateway->admin = connection_open(gateway->engine, USER_ADMINISTRATOR, &gateway->error));
    assert_true(connection_attach(gateway->admin, "hr", gateway->path, &gateway->error));
    ADMIN("CREATE USER ann PASSWORD 'pencil'");
    ADMIN("CREATE VIEW own_pay AS SELECT amount, note FROM hr.pay WHERE md5(name) = md5(current_user)");
    assert_non_null(gateway->ann = connection_open(gateway->engine, "ann", &gateway->error));
    return 0;
}

static int tear_down(void **state) {
    Gateway *gateway = *state;
    connection_close(gateway->ann);
    connection_close(gateway->admin);
    engine_close(gateway->engine);
    unlink(gateway->path);
    arena_free(&gateway->arena);
    free(gateway);
    return 0;
}

static void a_new_user_reads_nothing(void **state) {
    static const char *const attempts[] = {
        "TABLE hr.pay",
        "TABLE own_pay",
        "SELECT (SELECT count(*) FROM hr.pay)",
        "WITH p AS (TABLE hr.pay) SELECT 1 FROM p WHERE false",
        "EXPLAIN TABLE hr.pay",
        "EXPLAIN ANALYZE TABLE own_pay",
        "COPY hr.pay TO STDOUT",
        "DECLARE c CURSOR WITH HOLD FOR TABLE hr.pay",
        "CREATE VIEW mine AS TABLE hr.pay",
        "CREATE INDEX ON hr.pay (amount)",
    };
    Gateway *gateway = *state;
    for (size_t i = 0; i < COUNT_OF(attempts); i++) ANN(attempts[i], DENIED);
    ANN("SELECT 1", DONE);
}

static void administering_is_for_administrators(void **state) {
    static const char *const attempts[] = {
        "ATTACH 'other.db' AS other",
        "DETACH hr",
        "CREATE USER bob",
        "DROP USER ann",
        "ALTER USER ann SUPERUSER",
        "ALTER USER ann PASSWORD 'x' LOGIN",
        "ALTER USER weir PASSWORD 'x'",
        "GRANT SELECT ON SOURCE hr TO ann",
        "REVOKE SELECT ON SOURCE hr FROM ann",
        "DROP VIEW own_pay",
        "COPY (SELECT 1) TO '/dev/null'",
        "SELECT pg_cancel_backend(1)",
    };
    Gateway *gateway = *state;
    ADMIN("GRANT ALL ON SOURCE hr TO ann");
    for (size_t i = 0; i < COUNT_OF(attempts); i++) ANN(attempts[i], DENIED);
    ANN("ALTER USER ann PASSWORD 'her own'", DONE);
    ADMIN("ALTER USER ann SUPERUSER");
    ANN("CREATE USER bob", DONE);
    ADMIN("ALTER USER ann NOSUPERUSER");
    ANN("DROP USER bob", DENIED);
}

static void a_grant_covers_only_its_target(void **state) {
    Gateway *gateway = *state;
    ADMIN("GRANT INSERT, UPDATE ON hr.pay TO ann");
    ADMIN("GRANT SELECT ON hr.rooms, own_pay TO ann");
    ANN("SELECT * FROM hr.rooms, own_pay", DONE);
    ANN("SELECT * FROM own_pay, hr.pay", DENIED);
    ADMIN("GRANT SELECT ON SOURCE hr TO PUBLIC");
    ANN("TABLE hr.pay", DONE);
}

static void a_view_hides_rows_from_errors(void **state) {
    Gateway *gateway = *state;
    ADMIN("GRANT SELECT ON own_pay TO ann");
    ANN("SELECT * FROM own_pay WHERE note::int = 1", DONE);
    /* The source could apply the user's condition, though not the view's. */
    ANN("SELECT 1 FROM own_pay WHERE amount * 100000000000000000 > 0", DONE);
    ANN("SELECT * FROM own_pay WHERE 1 / (amount - 99) = 0", DONE);
    ANN("SELECT * FROM own_pay WHERE sqrt(50 - amount) > 0", DONE);
    ANN("SELECT * FROM own_pay JOIN (VALUES (0)) AS v (n) ON 1 / (amount - 99) = n", DONE);
}

static void a_view_has_only_its_owners_rights(void **state) {
    Gateway *gateway = *state;
    ADMIN("ALTER USER ann SUPERUSER");
    ANN("CREATE VIEW all_pay AS TABLE hr.pay", DONE);
    ADMIN("ALTER USER ann NOSUPERUSER");
    ANN("TABLE all_pay", DENIED);
}

static void nothing_prepared_outlives_a_revoke(void **state) {
    Gateway *gateway = *state;
    ADMIN("GRANT SELECT ON hr.pay TO ann");
    ANN("PREPARE p AS TABLE hr.pay", DONE);
    ANN("EXECUTE p", DONE);
    Statement *planned = prepare(gateway, gateway->ann, "TABLE hr.pay");
    assert_string_equal(finish(gateway, gateway->ann, portal_open(planned, NULL, &gateway->error)), DONE);
    Portal *bound = portal_create(planned, NULL, &gateway->error);
    assert_non_null(bound);

    ADMIN("REVOKE SELECT ON hr.pay FROM ann");
    assert_string_equal(finish(gateway, gateway->ann, bound), DENIED);
    assert_string_equal(finish(gateway, gateway->ann, portal_open(planned, NULL, &gateway->error)), DENIED);
    ANN("EXECUTE p", DENIED);
    ANN("EXPLAIN EXECUTE p", DENIED);
    statement_release(planned);
}

static void a_dropped_user_loses_everything(void **state) {
    Gateway *gateway = *state;
    ADMIN("GRANT SELECT ON SOURCE hr TO ann, PUBLIC");
    ADMIN("DROP USER ann");
    ANN("TABLE hr.pay", DENIED);
}

static const char *verifier_of(Gateway *gateway, const char *user) {
    const char *verifier = NULL;
    assert_true(access_verifier(gateway->engine, user, &gateway->arena, &verifier, &gateway->error));
    return verifier;
}

static void only_verifiers_are_kept(void **state) {
    Gateway *gateway = *state;
    ScramVerifier parsed;
    const char *verifier = verifier_of(gateway, "ann");
    assert_true(scram_parse(verifier, &parsed));
    assert_string_equal(scram_format(&parsed, &gateway->arena, &gateway->error), verifier);
    assert_false(scram_parse("SCRAM-SHA-256$4096:c2FsdA==$short:short", &parsed));

    ADMIN(arena_printf(&gateway->arena, &gateway->error, "CREATE USER bob PASSWORD '%s'", verifier));
    assert_string_equal(verifier_of(gateway, "bob"), verifier);
    ADMIN("ALTER USER bob NOLOGIN");
    assert_null(verifier_of(gateway, "bob"));
    assert_null(verifier_of(gateway, "nobody"));
}

static void statements_are_shown_only_to_their_user(void **state) {
    Gateway *gateway = *state;
    ANN("SELECT generate_series(1, 3)", DONE);
    ANN("SELECT generate_series(1, 3)", DONE);
    List own = {0}, all = {0}, connections = {0};
    assert_true(activity_list_totals(gateway->ann, &gateway->arena, &own, &gateway->error));
    assert_int_equal(own.count, 1);
    const StatementTotals *totals = own.items[0];
    assert_int_equal(totals->calls, 2);
    assert_int_equal(totals->rows, 6);

    assert_true(activity_list_totals(gateway->admin, &gateway->arena, &all, &gateway->error));
    assert_int_equal(all.count, 3);
    LIST_EACH (const StatementTotals, other, all) assert_null(strstr(other->query, "pencil"));
    assert_true(activity_list(gateway->ann, &gateway->arena, &connections, &gateway->error));
    assert_int_equal(connections.count, 2);
    LIST_EACH (const Activity, activity, connections) assert_null(strstr(activity->query, "own_pay"));
}

#define WITH_GATEWAY(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_GATEWAY(a_new_user_reads_nothing),
        WITH_GATEWAY(administering_is_for_administrators),
        WITH_GATEWAY(a_grant_covers_only_its_target),
        WITH_GATEWAY(a_view_hides_rows_from_errors),
        WITH_GATEWAY(a_view_has_only_its_owners_rights),
        WITH_GATEWAY(nothing_prepared_outlives_a_revoke),
        WITH_GATEWAY(a_dropped_user_loses_everything),
        WITH_GATEWAY(only_verifiers_are_kept),
        WITH_GATEWAY(statements_are_shown_only_to_their_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
