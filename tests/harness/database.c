/* harness/database.c: the throwaway databases of a run. */
#include "harness/database.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"

#define REFERENCE_PATH "public, pg, lite, h2"

DatabaseKind database_kind(Text source) {
    static const char *const names[DATABASE_COUNT] = {"pg", "lite", "h2"};
    DatabaseKind kind = 0;
    while (kind < DATABASE_COUNT && !text_is(source, names[kind])) kind++;
    return kind;
}

/* A server's URI up to the database's name. */
static const char *server_uri(Run *run, const char *variable) {
    const char *uri = getenv(variable);
    if (uri == NULL) run_abort(run, "%s is not set: see tests/README.md", variable);
    return uri;
}

static void ignore_notice(void *context, const char *message) {}

static PGconn *connect_to(Run *run, const char *uri) {
    PGconn *server = PQconnectdb(run_printf(run, "postgresql%s", strchr(uri, ':')));
    if (PQstatus(server) != CONNECTION_OK) run_abort(run, "%s", PQerrorMessage(server));
    PQsetNoticeProcessor(server, ignore_notice, NULL);
    return server;
}

static bool execute(PGconn *server, const char *sql) {
    PGresult *result = PQexec(server, sql);
    ExecStatusType status = PQresultStatus(result);
    PQclear(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
}

static void administer_postgres(Run *run, const char *sql) {
    PGconn *server = connect_to(run, run_printf(run, "%s/postgres", server_uri(run, "WEIR_TEST_POSTGRES")));
    if (!execute(server, sql)) run_abort(run, "%s", PQerrorMessage(server));
    PQfinish(server);
}

static void make_on_server(Run *run, Database *database, DatabaseKind kind, const char *locale) {
    const char *server = server_uri(run, kind == DATABASE_H2 ? "WEIR_TEST_H2" : "WEIR_TEST_POSTGRES");
    database->name = run_printf(run, "test_%d_%lld", (int)getpid(), (long long)clock_monotonic());
    database->uri = run_printf(run, "%s/%s", server, database->name);
    if (kind == DATABASE_POSTGRES)
        administer_postgres(run, run_printf(run, "CREATE DATABASE %s TEMPLATE template0 %s", database->name, locale));
    database->server = connect_to(run, database->uri);
}

static void make(Run *run, DatabaseKind kind) {
    Database *database = &run->databases[kind];
    if (kind != DATABASE_SQLITE) {
        make_on_server(run, database, kind, "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'");
        return;
    }
    database->name = run_printf(run, "%s/lite.db", run->scratch);
    database->uri = run_printf(run, "sqlite:%s", database->name);
    if (sqlite3_open(database->name, &database->file) != SQLITE_OK ||
        sqlite3_exec(database->file, "PRAGMA synchronous = off", NULL, NULL, NULL) != SQLITE_OK)
        run_abort(run, "%s", sqlite3_errmsg(database->file));
}

void database_run_native(Run *run, const char *source, const char *sql) {
    DatabaseKind kind = database_kind(text_of(source));
    if (kind == DATABASE_COUNT) run_abort(run, "unknown source \"%s\"", source);
    Database *database = &run->databases[kind];
    bool is_new = database->uri == NULL;
    if (is_new) make(run, kind);
    if (kind == DATABASE_SQLITE ? sqlite3_exec(database->file, sql, NULL, NULL, NULL) != SQLITE_OK
                                : !execute(database->server, sql))
        run_abort(run, "%s", database->file ? sqlite3_errmsg(database->file) : PQerrorMessage(database->server));
    if ((is_new ? weir_attach(run->weir, source, database->uri) : weir_exec(run->weir, "REFRESH")) != WEIR_OK)
        run_abort(run, "%s", weir_errmsg(run->weir));
}

void database_make_reference(Run *run) {
    make_on_server(run, &run->reference, DATABASE_POSTGRES, "LC_COLLATE 'C' LC_CTYPE 'C.UTF-8'");
    if (!execute(run->reference.server, "CREATE SCHEMA pg; CREATE SCHEMA lite; CREATE SCHEMA h2; "
                                        "SET TimeZone = 'UTC'; SET search_path = " REFERENCE_PATH))
        run_abort(run, "%s", PQerrorMessage(run->reference.server));
}

void database_run_reference(Run *run, const char *source, const char *sql) {
    if (!execute(run->reference.server, run_printf(run, "SET LOCAL search_path = %s; %s", source, sql)))
        printf("note %s: the reference cannot run this: %s", run->score->place, PQerrorMessage(run->reference.server));
}

static void drop(Run *run, Database *database, DatabaseKind kind) {
    Database dropped = *database;
    *database = (Database){0};
    sqlite3_close(dropped.file);
    if (dropped.server == NULL) return;
    if (kind == DATABASE_H2) execute(dropped.server, "DROP ALL OBJECTS DELETE FILES");
    PQfinish(dropped.server);
    if (kind == DATABASE_POSTGRES)
        administer_postgres(run, run_printf(run, "DROP DATABASE %s WITH (FORCE)", dropped.name));
}

void database_drop_all(Run *run) {
    for (DatabaseKind kind = 0; kind < DATABASE_COUNT; kind++) drop(run, &run->databases[kind], kind);
    drop(run, &run->reference, DATABASE_POSTGRES);
}
