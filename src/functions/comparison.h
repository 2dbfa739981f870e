/* functions/comparison.h: the table rows of the comparison operators for a pair of types. */
#pragma once

#include "functions/function.h"

/* A row's variant is the set of orders that make its operator true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static inline int64_t comparison_holds(int orders, int order) { return orders >> (1 + (order > 0) - (order < 0)) & 1; }

/* clang-format off */
#define EQUALITY(left, right, flags, loop) \
    {"=", {left, right}, TYPE_BOOL, flags, loop, .variant = EQUAL}, \
    {"<>", {left, right}, TYPE_BOOL, flags, loop, .variant = LESS | GREATER}

#define ORDERING(left, right, flags, loop) \
    EQUALITY(left, right, flags, loop), \
    {"<", {left, right}, TYPE_BOOL, flags, loop, .variant = LESS}, \
    {"<=", {left, right}, TYPE_BOOL, flags, loop, .variant = LESS | EQUAL}, \
    {">", {left, right}, TYPE_BOOL, flags, loop, .variant = GREATER}, \
    {">=", {left, right}, TYPE_BOOL, flags, loop, .variant = GREATER | EQUAL}
/* clang-format on */
