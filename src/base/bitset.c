#include "base/bitset.h"

static size_t end_word(Bitset set) { return (size_t)set.first_word + set.word_count; }

static uint64_t word_at(Bitset set, size_t index) {
    return index - set.first_word < set.word_count ? set.words[index - set.first_word] : 0;
}

/* Makes room for the words from `first` up to `end`. It at least doubles, in the direction in which it grows. */
static bool reserve(Arena *arena, Bitset *set, size_t first, size_t end, Error *error) {
    size_t count = set->word_count, old_first = count > 0 ? set->first_word : first;
    if (count > 0) {
        if (first >= old_first && end <= end_word(*set)) return true;
        first = first >= old_first ? old_first : MIN(first, old_first - MIN(old_first, count));
        end = end <= end_word(*set) ? end_word(*set) : MAX(end, end_word(*set) + count);
    }
    if (end > UINT32_MAX) return error_out_of_memory(error);
    uint64_t *words = arena_array(arena, end - first, sizeof *words, error);
    TRY(words);
    bytes_copy(words + (old_first - first), set->words, count * sizeof *words);
    *set = (Bitset){words, (uint32_t)first, (uint32_t)(end - first)};
    return true;
}

bool bitset_add(Arena *arena, Bitset *set, size_t member, Error *error) {
    TRY(reserve(arena, set, member / 64, member / 64 + 1, error));
    set->words[member / 64 - set->first_word] |= 1ULL << (member % 64);
    return true;
}

bool bitset_add_all(Arena *arena, Bitset *set, Bitset more, Error *error) {
    size_t first = more.first_word, end = end_word(more);
    while (first < end && word_at(more, end - 1) == 0) end--;
    while (first < end && word_at(more, first) == 0) first++;
    if (first == end) return true;
    TRY(reserve(arena, set, first, end, error));
    for (size_t i = first; i < end; i++) set->words[i - set->first_word] |= more.words[i - more.first_word];
    return true;
}

bool bitset_is_subset(Bitset part, Bitset whole) {
    for (size_t i = 0; i < part.word_count; i++) {
        if (part.words[i] & ~word_at(whole, part.first_word + i)) return false;
    }
    return true;
}

bool bitset_intersects(Bitset a, Bitset b) {
    size_t end = MIN(end_word(a), end_word(b));
    for (size_t i = MAX(a.first_word, b.first_word); i < end; i++) {
        if (a.words[i - a.first_word] & b.words[i - b.first_word]) return true;
    }
    return false;
}

size_t bitset_count(Bitset set) {
    size_t count = 0;
    for (size_t i = 0; i < set.word_count; i++) count += (size_t)__builtin_popcountll(set.words[i]);
    return count;
}

size_t bitset_next(Bitset set, size_t from) {
    for (size_t i = MAX(from / 64, set.first_word), end = end_word(set); i < end; i++) {
        uint64_t word = set.words[i - set.first_word];
        if (i == from / 64) word &= UINT64_MAX << (from % 64);
        if (word != 0) return i * 64 + (size_t)__builtin_ctzll(word);
    }
    return SIZE_MAX;
}
