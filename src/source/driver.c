/* source/driver.c: the errors that drivers share. */
#include "source/driver.h"

bool source_fail_silent(const SourceConnection *connection, Error *error) {
    error_write(error, 0, SQLSTATE_CONNECTION_FAILURE, "source \"%s\" did not answer in %lld ms",
                connection->source->name, (long long)connection->patience);
    return error_hint(error, "If the statement is only slow, attach the source with a longer response_timeout.");
}

bool source_fail_stopped(const SourceConnection *connection, Text reason, Error *error) {
    error_write(error, 0, SQLSTATE_QUERY_CANCELED, "source \"%s\" stopped the statement by itself",
                connection->source->name);
    error_write_detail(error, "It said: %.*s", TEXT_ARGS(reason));
    return error_hint(error,
                      "It may be shutting down or have a time limit, or its administrator may have cancelled it.");
}

bool source_fail_commit(const SourceConnection *connection, Error *error) {
    if (!connection->is_broken && !error_is(error, "57") && !error_is(error, SQLSTATE_CONNECTION_FAILURE)) return false;
    error_write(error, 0, SQLSTATE_TRANSACTION_RESOLUTION_UNKNOWN, "COMMIT in source \"%s\" was not confirmed: %s",
                connection->source->name, error->message);
    return error_hint(error, "It may have taken effect. Check the data before trying again.");
}
