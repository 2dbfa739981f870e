/* unit/heap_support.h: for a test named *_memory.c. The linker sends Weir's own calls of the allocator here, where each
 * block is listed until it is freed, and any one of them can be made to fail. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_BLOCKS = 1 << 16 };

static struct {
    pthread_mutex_t lock;
    void *blocks[MOST_BLOCKS];
    size_t count;
    long until_failure; /* the allocation that brings it to 0 fails */
} heap = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *listed_malloc(size_t size) __asm__("__wrap_malloc");
void *listed_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *listed_realloc(void *old, size_t size) __asm__("__wrap_realloc");
void listed_free(void *block) __asm__("__wrap_free");

static bool may_allocate(void) {
    pthread_mutex_lock(&heap.lock);
    bool may = --heap.until_failure != 0;
    pthread_mutex_unlock(&heap.lock);
    return may;
}

static void *list_block(void *block) {
    pthread_mutex_lock(&heap.lock);
    if (heap.count == MOST_BLOCKS) abort();
    if (block != NULL) heap.blocks[heap.count++] = block;
    pthread_mutex_unlock(&heap.lock);
    return block;
}

static void *unlist_block(void *block) {
    pthread_mutex_lock(&heap.lock);
    size_t at = block != NULL ? heap.count : 0;
    while (at > 0 && heap.blocks[at - 1] != block) at--;
    if (at > 0) heap.blocks[at - 1] = heap.blocks[--heap.count];
    pthread_mutex_unlock(&heap.lock);
    return block;
}

void *listed_malloc(size_t size) { return may_allocate() ? list_block(real_malloc(size)) : NULL; }
void *listed_calloc(size_t count, size_t size) { return may_allocate() ? list_block(real_calloc(count, size)) : NULL; }
void *listed_realloc(void *old, size_t size) {
    return may_allocate() ? list_block(real_realloc(unlist_block(old), size)) : NULL;
}
void listed_free(void *block) { real_free(unlist_block(block)); }
