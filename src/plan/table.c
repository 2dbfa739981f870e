#include "plan/table.h"

const TableIndex *table_primary_key(const Table *table) {
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (index->is_primary) return index;
    }
    return NULL;
}

bool traits_have(List traits, const char *trait) {
    LIST_EACH (const char, held, traits) {
        if (string_equal(held, trait)) return true;
    }
    return false;
}
