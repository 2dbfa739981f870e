/* base/spare_stack.h: a stack of Weir's own, for calls that come on too small a one.
 *
 * The work stays on the caller's thread, and these calls nest as any others do. */
#pragma once

#include "base/error.h"

/* For one thread at a time. A zeroed one has no memory until it is needed. */
typedef struct SpareStack {
    char *memory;
    bool is_in_use;
} SpareStack;

typedef bool StackWork(void *context, Error *error);

/* Returns what `work` does. That runs where it is if there is room enough, or if no spare stack can be had. */
bool spare_stack_run(SpareStack *spare, StackWork *work, void *context, Error *error);

/* Runs `work` on the stack that the host called from. Its callbacks need that, as runtimes check their bounds. */
bool spare_stack_leave(StackWork *work, void *context, Error *error);

void spare_stack_free(SpareStack *spare);
