/* source/postgres/prepared.c: picks the queries that a link keeps prepared. */
#include "source/postgres/prepared.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"

/* Beyond the first two, planning is a small part of the server's work. */
enum { MOST_LOOKUP_ROWS = 10, LONGEST_LOOKUP_SQL = 4096, RUNS_BEFORE_PREPARING = 3 };

void prepared_set_free(PreparedSet *set) {
    for (size_t i = 0; i < MOST_PREPARED; i++) buffer_free(&set->entries[i].key);
    buffer_free(&set->key);
}

/* A server may come to run a prepared statement by one plan for all values. That is safe for fetching a few rows of a
 * table, but not for totals or lists of keys, where the values decide how much is read. */
static bool is_lookup(const RemoteQuery *query) {
    if (query->rows < 0 || query->rows > MOST_LOOKUP_ROWS) return false;
    LIST_EACH (const Expr, parameter, query->parameters) {
        if (type_is_array(parameter->type.id)) return false;
    }
    bool has_stored_column = false;
    LIST_EACH (const Column, column, query->columns) has_stored_column |= column->table != NULL;
    return (has_stored_column || query->parameters.count == 0) &&
           strnlen(query->sql, LONGEST_LOOKUP_SQL) < LONGEST_LOOKUP_SQL;
}

/* It has the columns' types, as those are checked only when the query is prepared. */
static bool write_key(const RemoteQuery *query, Buffer *out) {
    buffer_clear(out);
    buffer_append(out, query->sql, strlen(query->sql) + 1);
    LIST_EACH (const Expr, parameter, query->parameters) buffer_append(out, &parameter->type.id, sizeof(TypeId));
    LIST_EACH (const Column, column, query->columns) buffer_append(out, &column->type.id, sizeof(TypeId));
    return out->failure == NULL;
}

static bool is_due(PreparedSet *set, uint64_t hash) {
    size_t at = hash % MOST_COUNTED;
    set->counts[at].runs = set->counts[at].hash == hash ? set->counts[at].runs + 1 : 1;
    set->counts[at].hash = hash;
    if (set->counts[at].runs <= RUNS_BEFORE_PREPARING) return false;
    set->counts[at].runs = 0;
    return true;
}

/* Behind a pooler, links share a server's statements, so the name depends on the query too. */
static Prepared *replace(PreparedSet *set, Prepared *entry, uint64_t hash) {
    memcpy(set->replaced, entry->name, sizeof set->replaced);
    Buffer spare = entry->key;
    *entry = (Prepared){.hash = hash, .last_use = ++set->uses, .key = set->key};
    set->key = spare;
    (void)snprintf(entry->name, sizeof entry->name, "weir_%" PRIu64 "_%" PRIx64, entry->last_use, hash);
    return entry;
}

Prepared *prepared_find(PreparedSet *set, const RemoteQuery *query) {
    if (!is_lookup(query) || !write_key(query, &set->key)) return NULL;
    Text key = buffer_text(&set->key);
    uint64_t hash = hash_text(key);
    Prepared *oldest = set->entries;
    for (Prepared *entry = set->entries; entry < set->entries + MOST_PREPARED; entry++) {
        if (!entry->is_ready) entry->last_use = 0;
        if (entry->last_use < oldest->last_use) oldest = entry;
        if (!entry->is_ready || entry->hash != hash || !text_equal(buffer_text(&entry->key), key)) continue;
        entry->last_use = ++set->uses;
        return entry;
    }
    return is_due(set, hash) ? replace(set, oldest, hash) : NULL;
}
