#include "base/stack.h"

#include <pthread.h>

enum { RESERVE = 64 * 1024, ASSUMED_SIZE = 192 * 1024 };

/* Asking is slow on the main thread, and the answer never changes for a thread. */
static _Thread_local uintptr_t lowest_address;

static uintptr_t find_lowest_address(uintptr_t here) {
    pthread_attr_t attributes;
    void *base = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return here - ASSUMED_SIZE;
    int status = pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    return status == 0 ? (uintptr_t)base : here - ASSUMED_SIZE;
}

bool stack_is_low(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (lowest_address == 0) lowest_address = find_lowest_address(here);
    return here - lowest_address < RESERVE;
}

bool stack_check(Error *error) {
    if (!stack_is_low()) return true;
    error_set(error, SQLSTATE_TOO_COMPLEX, "stack depth limit exceeded");
    return error_hint(error, "The statement or value is nested too deeply for this thread's stack.");
}
