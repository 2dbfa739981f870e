/* A CSV file: its encoding, layout and types, and then its rows. */
#include "fuzz/statements.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    write_file("input.csv", data, size);
    Connection *connection = connect_as(shared_engine(), ENGINE_ADMINISTRATOR);
    if (tolerate(run(connection, text_of("ATTACH 'input.csv' AS file WITH (sample_rows 4)"), &error), &error)) {
        tolerate(run(connection, text_of("SELECT * FROM file.input"), &error), &error);
        tolerate(run(connection, text_of("SELECT count(*) FROM file.input"), &error), &error);
        require(run(connection, text_of("DETACH file"), &error), &error);
    }
    connection_close(connection);
    return 0;
}
