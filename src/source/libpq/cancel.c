/* source/libpq/cancel.c: sends a cancel request.
 *
 * PQcancel blocks for as long as a stalled server cares to, so it runs on a thread that can be left behind. */
#include <stdlib.h>
#include <time.h>

#include "base/thread.h"
#include "source/libpq/link.h"

typedef struct Request {
    PGcancel *handle;
    atomic_int references;
    atomic_bool is_sent;
} Request;

static void release(Request *request) {
    if (atomic_fetch_sub(&request->references, 1) > 1) return;
    PQfreeCancel(request->handle);
    free(request);
}

static void *send_request(void *context) {
    Request *request = context;
    char reason[256];
    atomic_store(&request->is_sent, request->handle != NULL && PQcancel(request->handle, reason, sizeof reason));
    release(request);
    return NULL;
}

static bool join_by(pthread_t thread, int64_t deadline) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t nanos = until.tv_nsec + MAX(deadline - clock_monotonic(), 0) * 1000;
    until.tv_sec += nanos / 1000000000;
    until.tv_nsec = nanos % 1000000000;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

bool link_send_cancel(Link *link, int64_t deadline) {
    Request *request = calloc(1, sizeof *request);
    if (request == NULL) return false;
    link->was_cancelled = true;
    request->handle = PQgetCancel(link->pg);
    atomic_init(&request->references, 2);
    pthread_t thread;
    if (!thread_start(&thread, NULL, send_request, request)) {
        atomic_store(&request->references, 1);
    } else if (!join_by(thread, deadline)) {
        pthread_detach(thread);
    }
    bool is_sent = atomic_load(&request->is_sent);
    release(request);
    return is_sent;
}
