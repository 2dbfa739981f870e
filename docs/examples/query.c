/* Lists the orders above a total, from a SQLite file, with the engine in this process: query shop.db */
#include <stdio.h>
#include <weir.h>

static int list_orders(weir_conn *conn, const char *uri) {
    weir_stmt *stmt;
    if (weir_attach(conn, "shop", uri) != WEIR_OK ||
        weir_prepare(conn, "SELECT id, total FROM shop.orders WHERE total > $1 ORDER BY id", &stmt) != WEIR_OK)
        return WEIR_ERROR;
    int status = weir_bind_int64(stmt, 1, 100);
    while (status != WEIR_ERROR && (status = weir_step(stmt)) == WEIR_ROW)
        printf("order %lld: %s\n", (long long)weir_column_int64(stmt, 0), weir_column_text(stmt, 1));
    weir_finalize(stmt);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    weir_conn *conn;
    int failed = weir_open(NULL, &conn) != WEIR_OK || list_orders(conn, argv[1]) != WEIR_DONE;
    if (failed) (void)fprintf(stderr, "%s: %s\n", weir_sqlstate(conn), weir_errmsg(conn));
    weir_close(conn);
    return failed;
}
