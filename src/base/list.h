/* base/list.h: a growing array of pointers in an arena. A zeroed List is an empty one.
 *
 * Assigning a List shares its items, so only one of the two may be changed afterwards; list_copy unshares. */
#pragma once

#include "base/arena.h"

typedef struct List {
    void **items;
    size_t count, capacity;
} List;

/* LIST_EACH(const Expr, argument, call->args) { ... } declares `argument` and its index, `argument_at`. */
#define LIST_EACH(ItemType, item, list)                                                           \
    for (size_t item##_at = 0, item##_go = 1; item##_go && item##_at < (list).count; item##_at++) \
        for (ItemType *item = (item##_go = 0, (list).items[item##_at]); !item##_go; item##_go = 1)

MUST_CHECK bool list_push(Arena *arena, List *list, const void *item, Error *error);

/* For what a constructor returned: fails on NULL, whose Error is already filled. */
MUST_CHECK static inline bool list_push_made(Arena *arena, List *list, const void *item, Error *error) {
    return item != NULL && list_push(arena, list, item, error);
}

MUST_CHECK bool list_push_unique(Arena *arena, List *list, const void *item, Error *error);
MUST_CHECK bool list_extend(Arena *arena, List *list, List more, Error *error);
MUST_CHECK bool list_copy(Arena *arena, List list, List *out, Error *error);
void list_remove(List *list, size_t index);

/* The index of the first item that is this pointer, or -1. */
ptrdiff_t list_find(List list, const void *item);

bool lists_equal(List a, List b);

/* Sorts a list of strings by their bytes. */
void list_sort_strings(List list);

static inline bool list_contains(List list, const void *item) { return list_find(list, item) >= 0; }
static inline void *list_last(List list) { return list.items[list.count - 1]; }
