#include "exec/uniques.h"

static bool start_pass(Uniques *uniques, Error *error) {
    uniques->seen = key_table_create(uniques->like, uniques->key_count, 0, &uniques->overflow->pass, error);
    return uniques->seen != NULL;
}

Uniques *uniques_create(Operator *op, const Vector *like, size_t key_count, Arena *arena, Error *error) {
    Uniques *uniques = arena_alloc(arena, sizeof *uniques, error);
    TRY(uniques);
    *uniques = (Uniques){overflow_create(op, arena, error), like, key_count};
    TRY(uniques->overflow && (uniques->room = batch_array(arena, sizeof(RowIndex), error)));
    return start_pass(uniques, error) ? uniques : NULL;
}

bool uniques_filter(Uniques *uniques, Batch *rows, Error *error) {
    RowId ids[BATCH_CAPACITY];
    Selection added = {uniques->room, 0};
    if (uniques->overflow->is_full) {
        TRY(overflow_sift(uniques->overflow, 0, uniques->seen, rows->columns, rows, ids, uniques->room, error));
    } else {
        TRY(key_table_insert(uniques->seen, rows->columns, selection_of(rows), ids, uniques->room, &added, error));
        overflow_note_size(uniques->overflow, key_table_size(uniques->seen));
    }
    batch_select(rows, added);
    return true;
}

bool uniques_next(Uniques *uniques, Batch *out, Error *error) {
    for (bool found = true; found;) {
        TRY(overflow_read(uniques->overflow, 0, out, error));
        if (out->row_count == 0) {
            TRY(overflow_advance(uniques->overflow, &found, error) && (!found || start_pass(uniques, error)));
            continue;
        }
        TRY(uniques_filter(uniques, out, error));
        if (out->row_count > 0) break;
    }
    return true;
}
