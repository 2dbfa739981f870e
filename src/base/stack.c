#include "base/stack.h"

#include <pthread.h>

enum { RESERVE = 64 * 1024, ASSUMED_SIZE = 192 * 1024 };

/* Zero until they are needed, as asking is slow on the main thread. */
static _Thread_local StackBounds bounds;

static StackBounds find_bounds(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    StackBounds assumed = {here - ASSUMED_SIZE, here};
    pthread_attr_t attributes;
    void *base = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return assumed;
    int status = pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
    return status == 0 ? (StackBounds){(uintptr_t)base, (uintptr_t)base + size} : assumed;
}

StackBounds stack_bounds(void) {
    if (UNLIKELY(bounds.low == 0)) bounds = find_bounds();
    return bounds;
}

void stack_set_bounds(StackBounds moved) { bounds = moved; }

bool stack_is_low(void) { return (uintptr_t)__builtin_frame_address(0) - stack_bounds().low < RESERVE; }

bool stack_check(Error *error) {
    if (!stack_is_low()) return true;
    error_set(error, SQLSTATE_TOO_COMPLEX, "stack depth limit exceeded");
    return error_hint(error, "The statement or value is nested too deeply for this thread's stack.");
}
