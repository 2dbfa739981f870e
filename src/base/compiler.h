/* base/compiler.h: the few compiler extensions and macros that all of Weir uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Passes a failure (false or NULL) on to the caller, whose Error is already filled. */
#define TRY(call)                        \
    do {                                 \
        if (UNLIKELY(!(call))) return 0; \
    } while (0)

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;
