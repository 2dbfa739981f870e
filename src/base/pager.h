/* base/pager.h: memory that is read at random and may be larger than its budget.
 *
 * Blocks come from the heap while the budget allows, and after that are parts of a temporary file, mapped into memory.
 * Their users see no difference, but call pager_trim as they go. A NULL pager stands for the plain heap. One thread at
 * a time. */
#pragma once

#include "base/arena.h"
#include "base/budget.h"

typedef struct Pager Pager;

/* `tally`, which may be NULL, grows by the bytes that go to the file. The pager is freed with the arena, after its
 * blocks. One that `lasts` beyond a statement takes less memory, to leave room for those to come. */
MUST_CHECK Pager *pager_create(Budget *budget, bool lasts, uint64_t *tally, Arena *arena, Error *error);

/* As memory_resize and free. */
MUST_CHECK void *pager_resize(Pager *pager, void *old, size_t count, size_t size, Error *error);
void pager_free(Pager *pager, void *memory);

/* For a large block that is read at random: asks for huge pages, which spare most misses in the TLB. */
void pager_expect_random(const Pager *pager, void *memory, size_t size);

/* As memset, for any amount. It fails as pager_check does. */
MUST_CHECK bool pager_fill(Pager *pager, void *memory, int byte, size_t size, Error *error);

/* Lets go of the file's pages once too many are in memory. Pointers stay valid. To be called after each batch of rows
 * that were used in order, and pager_visit after each row that was used on its own. */
void pager_trim(Pager *pager);
void pager_visit(Pager *pager);

/* Fails if the disk has no room for pages that a trim should have let go. Growing into the file checks this too. */
MUST_CHECK bool pager_check(Pager *pager, Error *error);

/* Whether some block is in the file, and how many bytes the others take. */
bool pager_has_spilled(const Pager *pager);
size_t pager_heap_bytes(const Pager *pager);
