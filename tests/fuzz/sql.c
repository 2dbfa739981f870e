/* A statement, through every stage. */
#include "fuzz/statements.h"
#include "sql/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text sql = {(const char *)data, size};
    Error error;
    if (sql_split(sql).end > size) abort();
    Connection *connection = connect_as(shared_engine(), GUEST);
    require(settings_set(connection, "statement_timeout", "100", false, &error), &error);
    tolerate(run(connection, sql, &error), &error);
    connection_close(connection);
    return 0;
}
