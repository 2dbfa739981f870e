#include "plan/expr_index.h"

/* Those of one hash are chained, oldest first. */
typedef struct Entry {
    uint64_t hash;
    const Expr *expr;
    size_t position;
    struct Entry *next;
} Entry;

static Text hash_key(const uint64_t *hash) { return (Text){(const char *)hash, sizeof *hash}; }

ptrdiff_t expr_index_find(const ExprIndex *index, const Expr *expr) {
    if (index->by_hash.used == 0) return -1;
    uint64_t hash = expr_hash(expr);
    for (const Entry *entry = map_get(&index->by_hash, hash_key(&hash)); entry != NULL; entry = entry->next) {
        if (expr_equal(entry->expr, expr)) return (ptrdiff_t)entry->position;
    }
    return -1;
}

bool expr_index_add(Builder *builder, ExprIndex *index, const Expr *expr, size_t position) {
    Entry *entry = builder_alloc(builder, sizeof *entry);
    TRY(entry);
    *entry = (Entry){expr_hash(expr), expr, position};
    Entry *last = map_get(&index->by_hash, hash_key(&entry->hash));
    if (last == NULL) return map_put(builder->arena, &index->by_hash, hash_key(&entry->hash), entry, builder->error);
    while (last->next != NULL) last = last->next;
    last->next = entry;
    return true;
}
