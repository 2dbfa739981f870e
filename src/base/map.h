/* base/map.h: a hash map from bytes to pointers, in an arena. A zeroed Map is an empty one.
 * Keys are borrowed and must outlive the map. Putting NULL removes a key. */
#pragma once

#include "base/arena.h"

typedef struct MapSlot {
    Text key;
    void *value; /* NULL in a free or emptied slot */
    uint64_t hash;
} MapSlot;

typedef struct Map {
    MapSlot *slots;
    size_t used, capacity;
} Map;

void *map_get(const Map *map, Text key);
MUST_CHECK bool map_put(Arena *arena, Map *map, Text key, const void *value, Error *error);
