/* base/cancel.h: the request to stop a statement, and its deadline. A zeroed Cancel has neither.
 * Every loop or wait that a user can make long checks it. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

typedef struct Cancel {
    atomic_bool requested;
    _Atomic int64_t deadline;         /* on clock_monotonic(); 0 for none */
    void (*heartbeat)(void *context); /* optional: called at every check, to report progress */
    void *context;
} Cancel;

/* A wait wakes this often to check. */
enum { CANCEL_POLL_MILLISECONDS = 50 };

/* Microseconds since some fixed moment. */
int64_t clock_monotonic(void);

/* Safe from any thread and from a signal handler. */
static inline void cancel_request(Cancel *cancel) { atomic_store(&cancel->requested, true); }

/* Forgets a request and sets the deadline; a timeout of 0 means none. */
void cancel_arm(Cancel *cancel, int64_t timeout_milliseconds);

/* These two accept NULL. The check fails with 57014. */
bool cancel_is_due(const Cancel *cancel);
MUST_CHECK bool cancel_check(const Cancel *cancel, Error *error);
