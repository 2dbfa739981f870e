/* bench/key_lookup.c: the processor time of a prepared key lookup, through libweir and on libsqlite3 itself.
 *
 *     cc -O2 key_lookup.c $(pkg-config --cflags --libs weir sqlite3) && ./a.out new-file.db */
#include <sqlite3.h>
#include <stdio.h>
#include <time.h>
#include <weir.h>

enum { ROWS = 100000 };

static double microseconds_each(clock_t start) { return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / ROWS; }

/* These two give 0 for a failure. */
static double time_sqlite(sqlite3 *database) {
    sqlite3_stmt *stmt;
    if (sqlite3_prepare_v2(database, "SELECT name FROM items WHERE id = ?", -1, &stmt, NULL) != SQLITE_OK) return 0;
    int found = 0;
    clock_t start = clock();
    for (int id = 1; id <= ROWS; id++) {
        sqlite3_bind_int64(stmt, 1, id);
        while (sqlite3_step(stmt) == SQLITE_ROW) found += sqlite3_column_text(stmt, 0) != NULL;
        sqlite3_reset(stmt);
    }
    sqlite3_finalize(stmt);
    return found == ROWS ? microseconds_each(start) : 0;
}

static double time_weir(weir_conn *conn) {
    weir_stmt *stmt;
    if (weir_prepare(conn, "SELECT name FROM shop.items WHERE id = $1", &stmt) != WEIR_OK) return 0;
    int found = 0;
    clock_t start = clock();
    for (int id = 1; id <= ROWS; id++) {
        weir_bind_int64(stmt, 1, id);
        while (weir_step(stmt) == WEIR_ROW) found += weir_column_text(stmt, 0) != NULL;
        weir_reset(stmt);
    }
    weir_finalize(stmt);
    return found == ROWS ? microseconds_each(start) : 0;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    sqlite3 *database;
    weir_conn *conn = NULL;
    char *fill = sqlite3_mprintf("CREATE TABLE items (id integer PRIMARY KEY, name text);"
                                 "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
                                 "INSERT INTO items SELECT i, 'item ' || i FROM n",
                                 ROWS);
    double direct = 0, through = 0;
    if (sqlite3_open(argv[1], &database) == SQLITE_OK && sqlite3_exec(database, fill, NULL, NULL, NULL) == SQLITE_OK)
        direct = time_sqlite(database);
    if (weir_open(NULL, &conn) == WEIR_OK && weir_attach(conn, "shop", argv[1]) == WEIR_OK) through = time_weir(conn);
    int failed = direct == 0 || through == 0;
    if (failed)
        (void)fprintf(stderr, "sqlite: %s; weir: %s\n", sqlite3_errmsg(database), weir_errmsg(conn));
    else
        printf("libsqlite3 %.2f us, libweir %.2f us: %.2f times\n", direct, through, through / direct);
    weir_close(conn);
    sqlite3_close(database);
    sqlite3_free(fill);
    return failed;
}
