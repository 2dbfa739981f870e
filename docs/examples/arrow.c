/* Registers an Arrow stream as a table, and reads a query over it as Arrow arrays.
 * The stream comes from Weir here, but any Arrow library can make one. */
#include <stdio.h>
#include <weir.h>

/* The first column is a bigint without NULLs. */
static int print_sum(struct ArrowArrayStream *stream) {
    long long sum = 0;
    struct ArrowArray records;
    int code;
    while ((code = stream->get_next(stream, &records)) == 0 && records.release != NULL) {
        const struct ArrowArray *column = records.children[0];
        const int64_t *values = (const int64_t *)column->buffers[1];
        for (int64_t row = 0; row < column->length; row++) sum += values[column->offset + row];
        records.release(&records);
    }
    if (code == 0) printf("sum of squares: %lld\n", sum);
    stream->release(stream);
    return code;
}

int main(void) {
    weir_conn *conn;
    struct ArrowArrayStream stream;
    int failed = weir_open(NULL, &conn) != WEIR_OK ||
                 weir_query_arrow(conn, "SELECT generate_series(1, 100)::bigint AS n", &stream) != WEIR_OK ||
                 weir_register_arrow(conn, "numbers", &stream) != WEIR_OK ||
                 weir_query_arrow(conn, "SELECT n * n FROM numbers", &stream) != WEIR_OK || print_sum(&stream) != 0;
    if (failed) (void)fprintf(stderr, "%s: %s\n", weir_sqlstate(conn), weir_errmsg(conn));
    weir_close(conn);
    return failed;
}
