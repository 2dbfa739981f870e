#include "base/pager.h"

#include <fcntl.h>
#include <stdalign.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/temp_file.h"

enum {
    SMALL_BLOCK = 32 * 1024, /* never worth a mapping */
    STEP = 1 << 20,          /* of a long copy, between two trims */
    LEAST_HUGE_BLOCK = 4 << 20,
    LEAST_RESIDENT = 4 << 20,
    MOST_RESIDENT = 256 << 20,
    VISITS_PER_TRIM = 32, /* a visit touches a few pages, and the kernel maps some more around each */
};

/* Kept apart from its block, so that a trim touches no page of the file. */
typedef struct Mapping {
    void *start;
    size_t size;
    uint64_t offset;
    struct Mapping *next, **link;
} Mapping;

typedef struct Block {
    size_t size;      /* with this header */
    Mapping *mapping; /* NULL on the heap */
    alignas(max_align_t) char data[];
} Block;

struct Pager {
    Claim claim;
    bool lasts;
    size_t heap_bytes;
    TempFile file;
    Mapping *mapped;
    int statistics;        /* /proc/self/statm while a block is mapped, or -1 */
    size_t least_resident; /* since the last trim */
    unsigned visits;
};

static void pager_destroy(void *object) {
    Pager *pager = object;
    claim_release(&pager->claim);
    temp_file_close(&pager->file);
}

Pager *pager_create(Budget *budget, bool lasts, uint64_t *tally, Arena *arena, Error *error) {
    Pager *pager = arena_alloc(arena, sizeof *pager, error);
    TRY(pager);
    *pager = (Pager){{budget}, lasts, .file = {budget}, .statistics = -1};
    pager->file.tally = tally;
    return arena_defer(arena, pager_destroy, pager, error) ? pager : NULL;
}

static Block *block_of(void *memory) { return memory ? (Block *)((char *)memory - offsetof(Block, data)) : NULL; }

/* The bytes of all files that are in the process's memory; SIZE_MAX if that is not known. */
static size_t resident_bytes(const Pager *pager) {
    char text[128] = {0}, *at = text;
    size_t pages = 0;
    if (pager->statistics < 0 || pread(pager->statistics, text, sizeof text - 1, 0) <= 0) return SIZE_MAX;
    for (int field = 0; field < 3; field++) pages = (size_t)strtoull(at, &at, 10);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

static bool map_file(Pager *pager, Mapping *mapping, Error *error) {
    TRY(temp_file_extend(&pager->file, mapping->size, &mapping->offset, error));
    mapping->start =
        mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED, pager->file.descriptor, (off_t)mapping->offset);
    if (mapping->start != MAP_FAILED) return true;
    temp_file_discard(&pager->file, mapping->offset, mapping->size);
    return error_out_of_memory(error);
}

static Block *map_block(Pager *pager, size_t size, Error *error) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    Mapping *mapping = memory_alloc(1, sizeof *mapping, error);
    TRY(mapping);
    *mapping = (Mapping){.size = (size + page - 1) / page * page, .next = pager->mapped, .link = &pager->mapped};
    if (!map_file(pager, mapping, error)) {
        free(mapping);
        return NULL;
    }
    if (mapping->next != NULL) {
        mapping->next->link = &mapping->next;
    } else {
        pager->statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        pager->least_resident = resident_bytes(pager);
    }
    pager->mapped = mapping;
    Block *block = mapping->start;
    *block = (Block){size, mapping};
    return block;
}

static void unmap(Pager *pager, Mapping *mapping) {
    *mapping->link = mapping->next;
    if (mapping->next != NULL) mapping->next->link = mapping->link;
    munmap(mapping->start, mapping->size);
    temp_file_discard(&pager->file, mapping->offset, mapping->size);
    free(mapping);
    if (pager->mapped != NULL) return;
    temp_file_close(&pager->file);
    if (pager->statistics >= 0) close(pager->statistics);
    pager->statistics = -1;
}

static bool may_hold(Pager *pager, size_t bytes) {
    bool is_allowed = claim_hold(&pager->claim, bytes);
    return is_allowed && (!pager->lasts || bytes <= budget_memory_limit(pager->claim.budget) / 4);
}

static void move_block(Pager *pager, Block *to, Block *from, size_t size) {
    size = MIN(size, from->size) - sizeof(Block);
    for (size_t done = 0; done < size; done += STEP) {
        memcpy(to->data + done, from->data + done, MIN(size - done, STEP));
        pager_trim(pager);
    }
    pager_free(pager, from->data);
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
        block = map_block(pager, size, error);
        if (block != NULL && before != NULL) move_block(pager, block, before, size);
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
        unmap(pager, block->mapping);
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

void pager_fill(Pager *pager, void *memory, int byte, size_t size) {
    for (size_t done = 0; done < size; done += STEP) {
        memset((char *)memory + done, byte, MIN(size - done, STEP));
        if (size > SMALL_BLOCK) pager_trim(pager);
    }
}

/* Changed pages stay in the kernel's cache, which writes them out when it needs the room. */
void pager_trim(Pager *pager) {
    if (!pager_has_spilled(pager)) return;
    size_t resident = resident_bytes(pager), limit = budget_memory_limit(pager->claim.budget);
    pager->least_resident = MIN(pager->least_resident, resident);
    if (resident != SIZE_MAX && resident - pager->least_resident < MIN(MAX(limit / 4, LEAST_RESIDENT), MOST_RESIDENT))
        return;
    for (Mapping *each = pager->mapped; each != NULL; each = each->next)
        madvise(each->start, each->size, MADV_DONTNEED);
    pager->least_resident = resident_bytes(pager);
}

void pager_visit(Pager *pager) {
    if (pager_has_spilled(pager) && ++pager->visits % VISITS_PER_TRIM == 0) pager_trim(pager);
}

bool pager_has_spilled(const Pager *pager) { return pager != NULL && pager->mapped != NULL; }
size_t pager_heap_bytes(const Pager *pager) { return pager != NULL ? pager->heap_bytes : 0; }
