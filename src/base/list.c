#include "base/list.h"

#include <stdlib.h>

static bool reserve(Arena *arena, List *list, size_t count, Error *error) {
    if (count <= list->capacity) return true;
    size_t capacity = MAX(MAX(count, list->capacity * 2), 2);
    void **items = arena_array(arena, capacity, sizeof *items, error);
    TRY(items);
    bytes_copy(items, list->items, list->count * sizeof *items);
    list->items = items;
    list->capacity = capacity;
    return true;
}

bool list_push(Arena *arena, List *list, const void *item, Error *error) {
    TRY(reserve(arena, list, list->count + 1, error));
    list->items[list->count++] = (void *)item;
    return true;
}

bool list_push_unique(Arena *arena, List *list, const void *item, Error *error) {
    return list_contains(*list, item) || list_push(arena, list, item, error);
}

bool list_extend(Arena *arena, List *list, List more, Error *error) {
    if (more.count == 0) return true;
    TRY(reserve(arena, list, list->count + more.count, error));
    bytes_copy(list->items + list->count, more.items, more.count * sizeof *more.items);
    list->count += more.count;
    return true;
}

bool list_copy(Arena *arena, List list, List *out, Error *error) {
    *out = (List){0};
    return list_extend(arena, out, list, error);
}

void list_remove(List *list, size_t index) {
    list->count--;
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof *list->items);
}

ptrdiff_t list_find(List list, const void *item) {
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i] == item) return (ptrdiff_t)i;
    }
    return -1;
}

bool lists_equal(List a, List b) {
    return a.count == b.count && (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

static int compare_strings(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

void list_sort_strings(List list) {
    if (list.count > 1) qsort(list.items, list.count, sizeof *list.items, compare_strings);
}
