#include "base/bitset.h"

static bool reserve(Arena *arena, Bitset *set, size_t word_count, Error *error) {
    if (word_count <= set->word_count) return true;
    word_count = MAX(word_count, set->word_count * 2);
    uint64_t *words = arena_array(arena, word_count, sizeof *words, error);
    TRY(words);
    bytes_copy(words, set->words, set->word_count * sizeof *words);
    *set = (Bitset){words, word_count};
    return true;
}

bool bitset_add(Arena *arena, Bitset *set, size_t member, Error *error) {
    TRY(reserve(arena, set, member / 64 + 1, error));
    set->words[member / 64] |= 1ULL << (member % 64);
    return true;
}

bool bitset_add_all(Arena *arena, Bitset *set, Bitset more, Error *error) {
    while (more.word_count > 0 && more.words[more.word_count - 1] == 0) more.word_count--;
    TRY(reserve(arena, set, more.word_count, error));
    for (size_t i = 0; i < more.word_count; i++) set->words[i] |= more.words[i];
    return true;
}

bool bitset_is_subset(Bitset part, Bitset whole) {
    for (size_t i = 0; i < part.word_count; i++) {
        if (part.words[i] & ~(i < whole.word_count ? whole.words[i] : 0)) return false;
    }
    return true;
}

bool bitset_intersects(Bitset a, Bitset b) {
    for (size_t i = 0; i < MIN(a.word_count, b.word_count); i++) {
        if (a.words[i] & b.words[i]) return true;
    }
    return false;
}

size_t bitset_count(Bitset set) {
    size_t count = 0;
    for (size_t i = 0; i < set.word_count; i++) count += (size_t)__builtin_popcountll(set.words[i]);
    return count;
}

size_t bitset_next(Bitset set, size_t from) {
    for (size_t i = from / 64; i < set.word_count; i++) {
        uint64_t word = i == from / 64 ? set.words[i] & (UINT64_MAX << (from % 64)) : set.words[i];
        if (word != 0) return i * 64 + (size_t)__builtin_ctzll(word);
    }
    return SIZE_MAX;
}
