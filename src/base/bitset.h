/* base/bitset.h: a set of small numbers, in an arena. A zeroed Bitset is an empty one; assigning one shares it. */
#pragma once

#include "base/arena.h"

/* It stores only the words from its least member to its greatest, so a few large numbers cost little. */
typedef struct Bitset {
    uint64_t *words;
    uint32_t first_word, word_count;
} Bitset;

#define BITSET_EACH(member, set) \
    for (size_t member = bitset_next(set, 0); (member) != SIZE_MAX; (member) = bitset_next(set, (member) + 1))

static inline bool bitset_has(Bitset set, size_t member) {
    size_t at = member / 64 - set.first_word;
    return at < set.word_count && (set.words[at] >> (member % 64) & 1);
}

static inline void bitset_remove(Bitset *set, size_t member) {
    size_t at = member / 64 - set->first_word;
    if (at < set->word_count) set->words[at] &= ~(1ULL << (member % 64));
}

MUST_CHECK bool bitset_add(Arena *arena, Bitset *set, size_t member, Error *error);
MUST_CHECK bool bitset_add_all(Arena *arena, Bitset *set, Bitset more, Error *error);
bool bitset_is_subset(Bitset part, Bitset whole);
bool bitset_intersects(Bitset a, Bitset b);
size_t bitset_count(Bitset set);

/* The least member that is at least `from`, or SIZE_MAX. */
size_t bitset_next(Bitset set, size_t from);

static inline bool bitset_is_empty(Bitset set) { return bitset_next(set, 0) == SIZE_MAX; }
