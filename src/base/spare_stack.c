#include "base/spare_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "base/stack.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

/* AMPLE is enough for the sizes in docs/limits.md. MARGIN covers what a suspended function keeps below its frame. */
enum { AMPLE = 4 << 20, SIZE = 8 << 20, GUARD = 64 << 10, MARGIN = 1024 };

typedef struct Move {
    StackWork *work;
    void *context;
    Error *error;
    bool has_started, result;
    const void *origin; /* the stack that it came from, as AddressSanitizer knows it */
    size_t origin_size;
} Move;

/* makecontext can pass no pointer. */
static _Thread_local Move *starting;

/* While this thread is away from the host's stack: the thread's own bounds, and the part of that stack that is free. */
typedef struct Host {
    StackBounds bounds, rest;
} Host;

static _Thread_local Host host;

static void start_switch(void **saved, const void *low, size_t size) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(saved, low, size);
#endif
}

static void finish_switch(void *saved, const void **low, size_t *size) {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(saved, low, size);
#endif
}

static void arrive(void) {
    Move *move = starting;
    finish_switch(NULL, &move->origin, &move->origin_size);
    move->result = move->work(move->context, move->error);
    start_switch(NULL, move->origin, move->origin_size);
}

__attribute__((noinline)) static uintptr_t below_caller(void) { return (uintptr_t)__builtin_frame_address(0) - MARGIN; }

/* It does without swapcontext, which AddressSanitizer warns about on standard error. */
static void switch_to(StackBounds stack, Move *move, bool leaves_host) {
    ucontext_t there, back;
    void *saved = NULL;
    if (leaves_host) host.rest.high = below_caller();
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = (void *)stack.low, .ss_size = stack.high - stack.low};
    there.uc_link = &back;
    makecontext(&there, arrive, 0);
    getcontext(&back);
    if (!move->has_started) {
        move->has_started = true;
        starting = move;
        start_switch(&saved, there.uc_stack.ss_sp, there.uc_stack.ss_size);
        setcontext(&there);
    }
    finish_switch(saved, NULL, NULL);
}

static bool allocate(SpareStack *spare) {
    char *memory = mmap(NULL, GUARD + SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return false;
    spare->memory = memory;
    if (mprotect(memory + GUARD, SIZE, PROT_READ | PROT_WRITE) != 0) spare_stack_free(spare);
    return spare->memory != NULL;
}

bool spare_stack_run(SpareStack *spare, StackWork *work, void *context, Error *error) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    StackBounds bounds = stack_bounds();
    /* A coroutine runs outside its thread's stack, on one whose size nothing tells. */
    bool is_inside = here > bounds.low && here <= bounds.high;
    if ((is_inside && here - bounds.low >= AMPLE) || spare->is_in_use || (spare->memory == NULL && !allocate(spare)))
        return work(context, error);

    StackBounds own = {(uintptr_t)spare->memory + GUARD, (uintptr_t)spare->memory + GUARD + SIZE};
    Move move = {work, context, error};
    spare->is_in_use = true;
    Host outer = host;
    bool leaves_host = outer.rest.high == 0;
    if (leaves_host) host = (Host){bounds, {is_inside ? bounds.low : here - MIN(here, (uintptr_t)AMPLE)}};
    stack_set_bounds(own);
    switch_to(own, &move, leaves_host);
    stack_set_bounds(bounds);
    host = outer;
    spare->is_in_use = false;
    return move.result;
}

bool spare_stack_leave(StackWork *work, void *context, Error *error) {
    if (host.rest.high == 0) return work(context, error);
    Host left = host;
    StackBounds own = stack_bounds();
    Move move = {work, context, error};
    host = (Host){0};
    stack_set_bounds(left.bounds);
    switch_to(left.rest, &move, false);
    stack_set_bounds(own);
    host = left;
    return move.result;
}

void spare_stack_free(SpareStack *spare) {
    if (spare->memory != NULL) munmap(spare->memory, GUARD + SIZE);
    spare->memory = NULL;
}
