/* base/stack.h: keeps recursion inside the calling thread's stack, whatever size the host program gave it. */
#pragma once

#include "base/error.h"

/* Whether going one level deeper would leave too little for the libraries that a leaf may call. */
bool stack_is_low(void);

/* Every function that recurses on a user's input starts with this. Fails with 54001. */
MUST_CHECK bool stack_check(Error *error);

/* The addresses of the stack that this thread runs on. Only base/spare_stack.c moves it to another. */
typedef struct StackBounds {
    uintptr_t low, high;
} StackBounds;

StackBounds stack_bounds(void);
void stack_set_bounds(StackBounds moved);
