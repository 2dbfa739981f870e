/* base/budget.h: counts the memory that holds rows, and the bytes in temporary files, against their limits.
 *
 * A connection has a budget, whose parent is the engine's. Whatever can move rows to disk states what it holds through
 * a claim, and is told when to move them. Any thread may use a budget, and a NULL one has no limits. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

/* A limit of 0 is none. */
typedef struct Budget {
    struct Budget *parent;
    size_t memory_limit;
    uint64_t file_limit;
    atomic_size_t memory_used, holder_count;
    _Atomic uint64_t file_used;
} Budget;

/* Half of what the machine, or the process's control group, has. */
size_t budget_default_memory(void);

/* The lowest limit that applies; SIZE_MAX for none. */
size_t budget_memory_limit(const Budget *budget);

/* Fails with 53400, and then counts nothing. */
MUST_CHECK bool budget_take_file_bytes(Budget *budget, uint64_t bytes, Error *error);
void budget_return_file_bytes(Budget *budget, uint64_t bytes);

/* Start as {budget}, and end with claim_release. */
typedef struct Claim {
    Budget *budget;
    size_t bytes;
} Claim;

/* States what the holder now has. Returns false if it should shed that.
 *
 * One holder may have half of a limit, and all together three quarters. The last quarter is shared out evenly, so that
 * those who came first cannot leave a later one with nothing. */
bool claim_hold(Claim *claim, size_t bytes);

/* Takes a Claim. */
void claim_release(void *claim);
