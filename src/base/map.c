#include "base/map.h"

#include "base/hash.h"

/* A hash of 0 marks a free slot. */
static uint64_t hash_key(Text key) { return hash_text(key) | 1ULL << 63; }

static MapSlot *find_slot(const Map *map, Text key, uint64_t hash) {
    for (size_t at = hash;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->hash == 0 || (slot->hash == hash && text_equal(slot->key, key))) return slot;
    }
}

static bool grow(Arena *arena, Map *map, Error *error) {
    Map larger = {.used = map->used, .capacity = MAX(map->capacity * 2, 16)};
    TRY(larger.slots = arena_array(arena, larger.capacity, sizeof *larger.slots, error));
    for (size_t i = 0; i < map->capacity; i++) {
        const MapSlot *slot = &map->slots[i];
        if (slot->hash != 0) *find_slot(&larger, slot->key, slot->hash) = *slot;
    }
    *map = larger;
    return true;
}

void *map_get(const Map *map, Text key) {
    return map->capacity == 0 ? NULL : find_slot(map, key, hash_key(key))->value;
}

bool map_put(Arena *arena, Map *map, Text key, const void *value, Error *error) {
    if (map->used * 2 >= map->capacity) TRY(grow(arena, map, error));
    uint64_t hash = hash_key(key);
    MapSlot *slot = find_slot(map, key, hash);
    map->used += slot->hash == 0;
    *slot = (MapSlot){key, (void *)value, hash};
    return true;
}
