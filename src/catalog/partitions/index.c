#include "catalog/partitions/index.h"

#include <stdio.h>

#include "catalog/partitions/keys.h"
#include "catalog/state.h"

enum { MOST_SEARCHES = 1024 }; /* in one transaction */

typedef struct Reading {
    IndexCursor *cursor;
    size_t most;
    List *rows;
} Reading;

static bool go_past(IndexCursor *cursor, const char *const *row, Error *error) {
    const char *sort_key = row[PARTITION_FIELD_COUNT];
    cursor->after = row[0];
    cursor->low = sort_key;
    if (!cursor->skips_values) return true;
    int length = (int)(strchrnul(sort_key, SORT_KEY_END) - sort_key);
    return (cursor->low = arena_printf(&cursor->page, error, "%.*s%c", length, sort_key, SORT_KEY_PAST)) != NULL;
}

static bool read_page(Store *store, void *context, Error *error) {
    static const char sql[] = "SELECT " PARTITION_FIELDS ", i.sort_key FROM partition_index i"
                              " CROSS JOIN partitions p USING (table_id, name)"
                              " WHERE i.table_id = ?1 AND i.rotation = ?2 AND (i.sort_key, i.name) > (?3, ?4)"
                              " AND i.sort_key < ?5 ORDER BY i.sort_key, i.name LIMIT ?6 + 0";
    const Reading *reading = context;
    IndexCursor *cursor = reading->cursor;
    List *rows = reading->rows;
    char rotation[24], limit[24];
    snprintf(rotation, sizeof rotation, "%zu", cursor->rotation);
    for (int i = 0; i < MOST_SEARCHES && cursor->range < cursor->ranges.count && rows->count < reading->most; i++) {
        const KeyRange *range = cursor->ranges.items[cursor->range];
        size_t wanted = cursor->skips_values ? 1 : reading->most - rows->count, before = rows->count;
        const char *low = cursor->low != NULL ? cursor->low : range->low,
                   *after = cursor->low != NULL ? cursor->after : "";
        snprintf(limit, sizeof limit, "%zu", wanted);
        TRY(store_query(store, sql,
                        STORE_ARGUMENTS(cursor->table->partitioning->id, rotation, low, after, range->high, limit),
                        &cursor->page, rows, error));
        if (rows->count - before == wanted) {
            TRY(go_past(cursor, list_last(*rows), error));
        } else {
            cursor->range++;
            cursor->low = NULL;
        }
    }
    return true;
}

bool index_read(IndexCursor *cursor, size_t most, List *rows, Error *error) {
    Arena previous = cursor->page; /* has the place to go on from */
    bool done = true;
    cursor->page = (Arena){0};
    *rows = (List){0};
    while (done && rows->count == 0 && cursor->range < cursor->ranges.count) {
        done = cancel_check(cursor->cancel, error) && store_read(cursor->table->partitioning->catalog->store, read_page,
                                                                 &(Reading){cursor, most, rows}, error);
    }
    arena_free(&previous);
    return done;
}

#define VALUES_OF_KEY " FROM partition_index WHERE table_id = ?1 AND rotation = ?2 AND sort_key < ?3"

bool index_extent(const Table *table, size_t key, int64_t *least, int64_t *greatest, Error *error) {
    char rotation[24];
    snprintf(rotation, sizeof rotation, "%zu", key);
    Arena scratch = {0};
    List rows = {0};
    bool done = store_select(table->partitioning->catalog->store,
                             "SELECT (SELECT min(sort_key)" VALUES_OF_KEY "), (SELECT max(sort_key)" VALUES_OF_KEY ")",
                             STORE_ARGUMENTS(table->partitioning->id, rotation, (const char[]){SORT_KEY_NULL, 0}),
                             &scratch, &rows, error);
    const char *const *row = done ? rows.items[0] : NULL;
    *least = done && row[0] != NULL ? sort_key_read_integer(row[0]) : 1;
    *greatest = done && row[1] != NULL ? sort_key_read_integer(row[1]) : 0;
    arena_free(&scratch);
    return done;
}
