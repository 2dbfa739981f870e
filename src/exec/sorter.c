/* exec/sorter.c: sorts by 64-bit prefixes that order as the keys do, so that most of the work never touches a row.
 *
 * A radix sort orders the entries by one key's prefix. Each run of equal prefixes is then sorted again: by the next
 * bytes of a string, by the next key, or by comparing rows where a prefix can tell no more. */
#include "exec/sorter.h"

#include <endian.h>

#include "base/memory.h"
#include "base/stack.h"

enum {
    FEW_ROWS = 8,      /* so few are compared as rows */
    FEW_PREFIXES = 48, /* so few prefixes are sorted by insertion */
    STRING_STEP = 7,   /* bytes of a string in a prefix. Its last byte counts them, and is 8 if more follow */
    MAX_STRING_DEPTH = 32 * STRING_STEP,
    WORK_PER_CHECK = 1 << 16,
    LOOKAHEAD = 24,
};

#define SIGN_BIT ((uint64_t)1 << 63)

typedef struct __attribute__((packed, aligned(4))) Entry {
    uint64_t prefix;
    RowId id;
} Entry;

typedef struct Sorter {
    const RowStore *store;
    Entry *spare; /* as many as there are rows */
    const Cancel *cancel;
    size_t work; /* since the last check for cancellation */
    Error *error;
} Sorter;

/* What equal prefixes mean. */
typedef enum Tie { TIE_EQUAL, TIE_STRING, TIE_UNKNOWN } Tie;

static bool sort_range(Sorter *sorter, Entry *entries, size_t count, SortOrder order, size_t depth);

static bool note_work(Sorter *sorter, size_t amount) {
    sorter->work += amount;
    if (sorter->work < WORK_PER_CHECK) return true;
    sorter->work = 0;
    return cancel_check(sorter->cancel, sorter->error);
}

static bool precedes(const Sorter *sorter, SortOrder order, Entry a, Entry b) {
    int sign;
    sort_difference(sorter->store, order, a.id, b.id, &sign);
    return sign < 0;
}

static bool merge_sort(Sorter *sorter, Entry *entries, size_t count, SortOrder order) {
    if (count <= FEW_ROWS) {
        for (size_t i = 1; i < count; i++) {
            Entry moving = entries[i];
            size_t at = i;
            for (; at > 0 && precedes(sorter, order, moving, entries[at - 1]); at--) entries[at] = entries[at - 1];
            entries[at] = moving;
        }
        return note_work(sorter, count);
    }
    size_t half = count / 2;
    TRY(merge_sort(sorter, entries, half, order) && merge_sort(sorter, entries + half, count - half, order));
    if (!precedes(sorter, order, entries[half], entries[half - 1])) return true;
    Entry *left = memcpy(sorter->spare, entries, half * sizeof *entries);
    for (size_t taken = 0, right = half, to = 0; taken < half; to++) {
        bool takes_right = right < count && precedes(sorter, order, entries[right], left[taken]);
        entries[to] = takes_right ? entries[right++] : left[taken++];
        TRY(note_work(sorter, 1));
    }
    return true;
}

static void insertion_sort(Entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Entry moving = entries[i];
        size_t at = i;
        for (; at > 0 && moving.prefix < entries[at - 1].prefix; at--) entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

/* Splits on the top eight bits of the prefixes' range, so it recurses at most eight deep. */
static bool radix_sort(Sorter *sorter, Entry *entries, size_t count) {
    if (count <= FEW_PREFIXES) {
        insertion_sort(entries, count);
        return true;
    }
    TRY(note_work(sorter, count));
    uint64_t least = entries[0].prefix, greatest = least;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t prefix = entries[i].prefix;
        is_sorted &= prefix >= greatest;
        least = MIN(least, prefix);
        greatest = MAX(greatest, prefix);
    }
    if (is_sorted) return true;
    int shift = MAX(56 - __builtin_clzll(greatest - least), 0);
    uint32_t ends[257] = {0};
    for (size_t i = 0; i < count; i++) ends[((entries[i].prefix - least) >> shift) + 1]++;
    for (size_t i = 1; i < 256; i++) ends[i] += ends[i - 1];
    Entry *spare = sorter->spare;
    for (size_t i = 0; i < count; i++) spare[ends[(entries[i].prefix - least) >> shift]++] = entries[i];
    memcpy(entries, spare, count * sizeof *entries);
    for (size_t i = 0, start = 0; shift > 0 && i < 256; start = ends[i++]) {
        if (ends[i] - start > 1) TRY(radix_sort(sorter, entries + start, ends[i] - start));
    }
    return true;
}

static uint64_t float_prefix(double real) {
    if (isnan(real)) return UINT64_MAX;
    if (real == 0) return SIGN_BIT;
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static uint64_t string_prefix(Text text, bool ignores_padding, size_t depth) {
    while (ignores_padding && text.length > 0 && text.data[text.length - 1] == ' ') text.length--;
    size_t left = text.length - depth;
    uint64_t prefix = left;
    if (left > STRING_STEP) {
        memcpy(&prefix, text.data + depth, sizeof prefix);
        return (be64toh(prefix) & ~(uint64_t)0xff) | (STRING_STEP + 1);
    }
    for (size_t i = 0; i < left; i++) {
        prefix |= (uint64_t)(unsigned char)text.data[depth + i] << (56 - 8 * i);
    }
    return prefix;
}

static const char *entry_row(const Sorter *sorter, const Entry *entries, size_t count, size_t index) {
    if (index + LOOKAHEAD < count) __builtin_prefetch(row_store_row(sorter->store, entries[index + LOOKAHEAD].id));
    return row_store_row(sorter->store, entries[index].id);
}

/* Coefficients at one scale, if all the numbers fit that way. */
static bool load_coefficients(const Sorter *sorter, Entry *entries, size_t count, size_t offset) {
    Numeric finest = numeric_small(0, 0);
    for (size_t i = 0; i < count; i++) {
        const Numeric *number = (const Numeric *)(entry_row(sorter, entries, count, i) + offset);
        finest.scale = (int16_t)MAX(finest.scale, number->scale);
    }
    for (size_t i = 0; i < count; i++) {
        int64_t scaled, zero;
        const Numeric *number = (const Numeric *)(entry_row(sorter, entries, count, i) + offset);
        if (!numeric_align_small(number, &finest, &scaled, &zero)) return false;
        entries[i].prefix = (uint64_t)scaled ^ SIGN_BIT;
    }
    return true;
}

static Tie load_prefixes(const Sorter *sorter, Entry *entries, size_t count, const StoreColumn *column, size_t depth) {
    CellKind kind = column->type.id == TYPE_BPCHAR ? CELL_BYTES : column->type.kind;
    if (kind == CELL_NUMERIC && load_coefficients(sorter, entries, count, column->offset)) return TIE_EQUAL;
    for (size_t i = 0; i < count; i++) {
        const void *cell = entry_row(sorter, entries, count, i) + column->offset;
        switch (kind) {
        case CELL_INT: entries[i].prefix = *(const uint64_t *)cell ^ SIGN_BIT; break;
        case CELL_FLOAT: entries[i].prefix = float_prefix(*(const double *)cell); break;
        case CELL_NUMERIC: entries[i].prefix = float_prefix(numeric_to_double(cell)); break;
        case CELL_BYTES:
            if (i + LOOKAHEAD / 2 < count) {
                const char *ahead = row_store_row(sorter->store, entries[i + LOOKAHEAD / 2].id);
                __builtin_prefetch(((const Text *)(ahead + column->offset))->data + depth);
            }
            entries[i].prefix = string_prefix(*(const Text *)cell, column->type.id == TYPE_BPCHAR, depth);
            break;
        case CELL_OTHER: entries[i].prefix = 0; break;
        }
    }
    if (kind == CELL_BYTES) return depth < MAX_STRING_DEPTH ? TIE_STRING : TIE_UNKNOWN;
    return kind == CELL_INT || kind == CELL_FLOAT ? TIE_EQUAL : TIE_UNKNOWN;
}

static SortOrder later_keys(SortOrder order) { return (SortOrder){order.keys + 1, order.count - 1}; }

/* Sorts entries whose first key is not NULL and, if a string, is the same in its first `depth` bytes. */
static bool sort_values(Sorter *sorter, Entry *entries, size_t count, SortOrder order, size_t depth) {
    Tie tie = load_prefixes(sorter, entries, count, &sorter->store->columns[order.keys->column], depth);
    uint64_t flip = order.keys->direction.descending ? UINT64_MAX : 0;
    for (size_t i = 0; flip != 0 && i < count; i++) entries[i].prefix ^= flip;
    TRY(radix_sort(sorter, entries, count));
    if (tie == TIE_EQUAL && order.count == 1) return true;
    for (size_t start = 0, end; start < count; start = end) {
        uint64_t prefix = entries[start].prefix;
        for (end = start + 1; end < count && entries[end].prefix == prefix;) end++;
        if (tie == TIE_UNKNOWN) {
            TRY(merge_sort(sorter, entries + start, end - start, order));
        } else if (tie == TIE_STRING && ((prefix ^ flip) & 0xff) > STRING_STEP) {
            TRY(sort_range(sorter, entries + start, end - start, order, depth + STRING_STEP));
        } else {
            TRY(sort_range(sorter, entries + start, end - start, later_keys(order), 0));
        }
    }
    return true;
}

/* Moves the entries whose key is NULL to their end of the range, and counts them. */
static size_t separate_nulls(Sorter *sorter, Entry *entries, size_t count, const SortColumn *key) {
    size_t null_offset = sorter->store->columns[key->column].null_offset, nulls = 0, values = 0;
    for (size_t i = 0; i < count; i++) {
        if (entry_row(sorter, entries, count, i)[null_offset]) {
            sorter->spare[nulls++] = entries[i];
        } else {
            entries[values++] = entries[i];
        }
    }
    if (key->direction.nulls_first && nulls > 0) memmove(entries + nulls, entries, values * sizeof *entries);
    memcpy(key->direction.nulls_first ? entries : entries + values, sorter->spare, nulls * sizeof *entries);
    return nulls;
}

static bool sort_range(Sorter *sorter, Entry *entries, size_t count, SortOrder order, size_t depth) {
    if (count < 2 || order.count == 0) return true;
    if (count <= FEW_ROWS || stack_is_low()) return merge_sort(sorter, entries, count, order);
    TRY(note_work(sorter, count));
    size_t nulls = depth == 0 ? separate_nulls(sorter, entries, count, order.keys) : 0, values = count - nulls;
    bool nulls_first = order.keys->direction.nulls_first;
    return sort_range(sorter, nulls_first ? entries : entries + values, nulls, later_keys(order), 0) &&
           sort_values(sorter, nulls_first ? entries + nulls : entries, values, order, depth);
}

RowId *sort_rows(const RowStore *store, SortOrder order, const Cancel *cancel, Error *error) {
    size_t count = store->count;
    Entry *entries = memory_alloc(count, sizeof *entries, error);
    TRY(entries);
    for (size_t i = 0; i < count; i++) entries[i].id = (RowId)i;
    Sorter sorter = {store, memory_alloc(count, sizeof *entries, error), cancel, .error = error};
    bool ok = sorter.spare != NULL && sort_range(&sorter, entries, count, order, 0);
    free(sorter.spare);
    RowId *ids = ok ? memory_alloc(count, sizeof *ids, error) : NULL;
    for (size_t i = 0; ids != NULL && i < count; i++) ids[i] = entries[i].id;
    free(entries);
    return ids;
}

bool sort_store(RowStore *store, SortOrder order, size_t limit, const Cancel *cancel, Error *error) {
    RowId *ids = sort_rows(store, order, cancel, error);
    bool ok = ids != NULL && row_store_rearrange(store, ids, MIN(limit, store->count), error);
    free(ids);
    return ok;
}

bool sort_order_project(Projection *projection, List leading, List keys, SortOrder *out, Error *error) {
    out->count = leading.count + keys.count;
    TRY(out->keys = arena_array(&projection->op->arena, out->count, sizeof(SortColumn), error));
    LIST_EACH (const Expr, expr, leading) TRY(projection_add(projection, expr, &out->keys[expr_at].column, error));
    LIST_EACH (const SortKey, key, keys) {
        SortColumn *made = &out->keys[leading.count + key_at];
        made->direction = key->direction;
        TRY(projection_add(projection, key->expr, &made->column, error));
    }
    return true;
}
