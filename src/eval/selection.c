#include "eval/selection.h"

Selection selection_without_nulls(Selection selection, const Vector *vectors, size_t count, RowIndex *room) {
    for (size_t i = 0; i < count; i++) {
        if (!vector_may_have_nulls(&vectors[i], selection)) continue;
        const bool *nulls = vectors[i].nulls;
        size_t kept = 0;
        SELECTION_EACH (row, selection) {
            room[kept] = (RowIndex)row;
            kept += !nulls[row];
        }
        selection = (Selection){room, kept};
    }
    return selection;
}

Selection selection_where_true(Selection selection, const Vector *booleans, RowIndex *room) {
    const bool *nulls = booleans->nulls;
    const int64_t *values = booleans->ints;
    size_t kept = 0;
    SELECTION_EACH (row, selection) {
        room[kept] = (RowIndex)row;
        kept += (size_t)(!nulls[row] & (values[row] != 0));
    }
    return (Selection){room, kept};
}

void vector_fill(Vector *vector, Selection selection, const Value *value) {
    Vector target = *vector;
    Value filler = *value;
    SELECTION_EACH (row, selection) vector_set(&target, row, &filler);
}

void vector_copy(Vector *to, const Vector *from, Selection selection) {
    vector_gather(to, from, batch_all_rows, selection);
}

static inline void gather_cells(Vector to, Vector from, const RowIndex *sources, Selection selection, size_t width) {
    SELECTION_EACH (row, selection) {
        size_t source = sources[row];
        to.nulls[row] = from.nulls[source];
        memcpy((char *)to.data + row * width, (const char *)from.data + source * width, width);
    }
}

void vector_gather(Vector *to, const Vector *from, const RowIndex *sources, Selection selection) {
    if (storage_width(to->storage) == 8) {
        gather_cells(*to, *from, sources, selection, 8);
    } else {
        gather_cells(*to, *from, sources, selection, 16);
    }
}
