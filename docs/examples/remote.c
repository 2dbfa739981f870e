/* Joins the program's own rows with a source of a running gateway: remote postgresql://weir@localhost:5439/weir */
#include <stdio.h>
#include <weir.h>

static int register_couriers(weir_conn *conn) {
    static const char *const couriers[] = {"Ada", "Bo"};
    weir_stmt *rows;
    int status = weir_append_begin(conn, "couriers", "order_id bigint, name text", &rows);
    for (int i = 0; i < 2 && status == WEIR_OK; i++) {
        status = weir_bind_int64(rows, 1, i + 1);
        if (status == WEIR_OK) status = weir_bind_text(rows, 2, couriers[i]);
        if (status == WEIR_OK) status = weir_append_row(rows);
    }
    if (status == WEIR_OK) status = weir_append_end(rows);
    weir_finalize(rows);
    return status;
}

static int list_deliveries(weir_conn *conn) {
    weir_stmt *stmt;
    int status =
        weir_prepare(conn, "SELECT name, total FROM couriers JOIN shop.orders ON id = order_id ORDER BY id", &stmt);
    while (status != WEIR_ERROR && (status = weir_step(stmt)) == WEIR_ROW)
        printf("%s carries %s\n", weir_column_text(stmt, 0), weir_column_text(stmt, 1));
    weir_finalize(stmt);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    weir_conn *conn;
    int failed = weir_open(argv[1], &conn) != WEIR_OK || register_couriers(conn) != WEIR_OK ||
                 list_deliveries(conn) != WEIR_DONE;
    if (failed) (void)fprintf(stderr, "%s: %s\n", weir_sqlstate(conn), weir_errmsg(conn));
    weir_close(conn);
    return failed;
}
