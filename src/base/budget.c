#include "base/budget.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { GRAIN = 16 * 1024 }; /* less is not counted, so that small statements do not contend for the counters */

/* SIZE_MAX if the file is missing or says "max". */
static size_t read_group_limit(const char *path) {
    char text[32] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return SIZE_MAX;
    size_t limit = read(file, text, sizeof text - 1) > 0 ? (size_t)strtoull(text, NULL, 10) : 0;
    close(file);
    return limit > 0 ? limit : SIZE_MAX;
}

size_t budget_default_memory(void) {
    long pages = sysconf(_SC_PHYS_PAGES);
    size_t machine = pages > 0 ? (size_t)pages * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX;
    size_t group = read_group_limit("/sys/fs/cgroup/memory.max");
    if (group == SIZE_MAX) group = read_group_limit("/sys/fs/cgroup/memory/memory.limit_in_bytes");
    return MIN(machine, group) / 2;
}

size_t budget_memory_limit(const Budget *budget) {
    size_t limit = SIZE_MAX;
    for (; budget != NULL; budget = budget->parent) {
        if (budget->memory_limit > 0) limit = MIN(limit, budget->memory_limit);
    }
    return limit;
}

bool budget_take_file_bytes(Budget *budget, uint64_t bytes, Error *error) {
    const Budget *exceeded = NULL;
    for (Budget *each = budget; each != NULL; each = each->parent) {
        uint64_t used = atomic_fetch_add(&each->file_used, bytes) + bytes;
        if (exceeded == NULL && each->file_limit > 0 && used > each->file_limit) exceeded = each;
    }
    if (exceeded == NULL) return true;
    budget_return_file_bytes(budget, bytes);
    return error_set(error, SQLSTATE_CONFIGURED_LIMIT_EXCEEDED, "temporary file size exceeds %s (%" PRIu64 "kB)",
                     exceeded == budget ? "temp_file_limit" : "the server's --temp-file-limit",
                     exceeded->file_limit / 1024);
}

void budget_return_file_bytes(Budget *budget, uint64_t bytes) {
    for (; budget != NULL; budget = budget->parent) atomic_fetch_sub(&budget->file_used, bytes);
}

static bool allows(const Budget *budget, size_t bytes) {
    size_t quarter = budget->memory_limit / 4;
    if (budget->memory_limit == 0) return true;
    if (bytes > 2 * quarter) return false;
    return budget->memory_used <= 3 * quarter || bytes <= quarter / (budget->holder_count + 1);
}

bool claim_hold(Claim *claim, size_t bytes) {
    bytes -= bytes % GRAIN;
    bool is_allowed = true;
    for (Budget *budget = claim->budget; budget != NULL && (bytes | claim->bytes) != 0; budget = budget->parent) {
        if (bytes != claim->bytes) atomic_fetch_add(&budget->memory_used, bytes - claim->bytes);
        if (claim->bytes == 0) atomic_fetch_add(&budget->holder_count, 1);
        if (bytes == 0) atomic_fetch_sub(&budget->holder_count, 1);
        is_allowed &= allows(budget, bytes);
    }
    claim->bytes = bytes;
    return is_allowed;
}

void claim_release(void *claim) { claim_hold(claim, 0); }
