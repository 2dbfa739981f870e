#include "base/pager.h"

#include <stdalign.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file_map.h"
#include "base/memory.h"

enum {
    SMALL_BLOCK = 32 * 1024, /* never worth a mapping */
    STEP = 1 << 20,          /* of a long copy, between two trims */
    LEAST_HUGE_BLOCK = 4 << 20,
    VISITS_PER_TRIM = 32, /* a visit touches a few pages, and the kernel maps some more around each */
};

typedef struct Block {
    size_t size;      /* with this header */
    Mapping *mapping; /* NULL on the heap */
    alignas(max_align_t) char data[];
} Block;

struct Pager {
    Claim claim;
    bool lasts;
    size_t heap_bytes;
    FileMap map;
    unsigned visits;
};

Pager *pager_create(Budget *budget, bool lasts, uint64_t *tally, Arena *arena, Error *error) {
    Pager *pager = arena_alloc(arena, sizeof *pager, error);
    TRY(pager);
    *pager = (Pager){{budget}, lasts, .map = {{budget}}};
    pager->map.file.tally = tally;
    return arena_defer(arena, claim_release, &pager->claim, error) ? pager : NULL;
}

static Block *block_of(void *memory) { return memory ? (Block *)((char *)memory - offsetof(Block, data)) : NULL; }

static bool may_hold(Pager *pager, size_t bytes) {
    bool is_allowed = claim_hold(&pager->claim, bytes);
    return is_allowed && (!pager->lasts || bytes <= budget_memory_limit(pager->claim.budget) / 4);
}

static bool trim_and_check(Pager *pager, Error *error) {
    pager_trim(pager);
    return pager_check(pager, error);
}

/* Takes the place of `before`, which may be NULL, and which a failure leaves as it is. */
static Block *map_block(Pager *pager, Block *before, size_t size, Error *error) {
    Mapping *mapping = file_map_add(&pager->map, size, error);
    TRY(mapping);
    Block *block = (Block *)mapping->start;
    *block = (Block){size, mapping};
    if (before == NULL) return block;
    size = MIN(size, before->size) - sizeof(Block);
    for (size_t done = 0; done < size; done += STEP) {
        memcpy(block->data + done, before->data + done, MIN(size - done, STEP));
        if (trim_and_check(pager, error)) continue;
        file_map_remove(&pager->map, mapping);
        return NULL;
    }
    pager_free(pager, before->data);
    return block;
}

void *pager_resize(Pager *pager, void *old, size_t count, size_t size, Error *error) {
    if (pager == NULL) return memory_resize(old, count, size, error);
    if (__builtin_mul_overflow(count, size, &size) || size > SIZE_MAX / 4) TRY(error_out_of_memory(error));
    size += sizeof(Block);
    Block *before = block_of(old), *block;
    bool was_mapped = before != NULL && before->mapping != NULL;
    size_t others = pager->heap_bytes - (before != NULL && !was_mapped ? before->size : 0);
    if (!was_mapped && (may_hold(pager, others + size) || size <= SMALL_BLOCK)) {
        block = memory_resize(before, 1, size, error);
        if (block != NULL) *block = (Block){size};
        if (block != NULL) pager->heap_bytes = others + size;
    } else {
        block = map_block(pager, before, size, error);
    }
    claim_hold(&pager->claim, pager->heap_bytes);
    return block != NULL ? block->data : NULL;
}

void pager_free(Pager *pager, void *memory) {
    if (pager == NULL || memory == NULL) {
        free(memory);
        return;
    }
    Block *block = block_of(memory);
    if (block->mapping != NULL) {
        file_map_remove(&pager->map, block->mapping);
        return;
    }
    pager->heap_bytes -= block->size;
    claim_hold(&pager->claim, pager->heap_bytes);
    free(block);
}

void pager_expect_random(const Pager *pager, void *memory, size_t size) {
    if (size < LEAST_HUGE_BLOCK || (pager != NULL && block_of(memory)->mapping != NULL)) return;
    size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

bool pager_fill(Pager *pager, void *memory, int byte, size_t size, Error *error) {
    for (size_t done = 0; done < size; done += STEP) {
        memset((char *)memory + done, byte, MIN(size - done, STEP));
        if (size > SMALL_BLOCK) TRY(trim_and_check(pager, error));
    }
    return true;
}

void pager_trim(Pager *pager) {
    if (pager != NULL) file_map_trim(&pager->map);
}

void pager_visit(Pager *pager) {
    if (pager_has_spilled(pager) && ++pager->visits % VISITS_PER_TRIM == 0) pager_trim(pager);
}

bool pager_check(Pager *pager, Error *error) { return pager == NULL || file_map_check(&pager->map, error); }
bool pager_has_spilled(const Pager *pager) { return pager != NULL && pager->map.mappings != NULL; }
size_t pager_heap_bytes(const Pager *pager) { return pager != NULL ? pager->heap_bytes : 0; }
