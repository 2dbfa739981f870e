#include "base/cancel.h"

#include <time.h>

int64_t clock_monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void cancel_arm(Cancel *cancel, int64_t timeout_milliseconds) {
    cancel->requested = false;
    cancel->deadline = timeout_milliseconds > 0 ? clock_monotonic() + timeout_milliseconds * 1000 : 0;
}

bool cancel_is_due(const Cancel *cancel) {
    if (cancel == NULL) return false;
    if (cancel->heartbeat != NULL) cancel->heartbeat(cancel->context);
    int64_t deadline = cancel->deadline;
    return cancel->requested || (deadline != 0 && clock_monotonic() >= deadline);
}

bool cancel_check(const Cancel *cancel, Error *error) {
    if (!cancel_is_due(cancel)) return true;
    return error_set(error, SQLSTATE_QUERY_CANCELED, "canceling statement due to %s",
                     cancel->requested ? "user request" : "statement timeout");
}
