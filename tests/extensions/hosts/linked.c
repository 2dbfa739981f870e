/* linked EXTENSION SQL: a program of weir.h that loads an extension, adds one of its own, and prints a query's values.
 */
#include <stdio.h>
#include <weir.h>
#include <weir_extension.h>

static void own(weir_context *c, void *data, void *state) { weir_set_text(c, 0, "linked in"); }

static void init(weir_context *c) { weir_inject_function(c, &(WeirFunction){"own", .result = "text", .scalar = own}); }

int main(int argc, char **argv) {
    weir_conn *conn;
    weir_stmt *stmt = NULL;
    if (weir_open(NULL, &conn) == WEIR_OK && argc == 3 && weir_load_extension(conn, argv[1]) == WEIR_OK &&
        weir_add_extension(conn, "own", init) == WEIR_OK && weir_prepare(conn, argv[2], &stmt) == WEIR_OK) {
        while (weir_step(stmt) == WEIR_ROW) puts(weir_column_text(stmt, 0));
    }
    if (weir_errmsg(conn)[0] != '\0') puts(weir_sqlstate(conn));
    weir_finalize(stmt);
    weir_close(conn);
    return 0;
}
