/* source/libpq/prepared.c: the small queries that a link repeats, kept as prepared statements in its server. */
#include "source/libpq/prepared.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"

enum { MOST_PREPARED = 32, MOST_COUNTED = 128, RUNS_BEFORE_PREPARING = 3, NAME_SIZE = 64 };

typedef struct Prepared {
    char name[NAME_SIZE]; /* empty for a free entry */
    uint64_t hash;
    uint64_t last_use; /* 0 if it is not to be used */
    Text sql, types;
    Arena arena;
} Prepared;

typedef struct PreparedSet {
    Prepared entries[MOST_PREPARED];
    struct {
        uint64_t hash;
        int runs;
    } counts[MOST_COUNTED]; /* of queries that are not prepared, by hash */
    uint64_t uses;
} PreparedSet;

static void free_entries(void *object) {
    PreparedSet *set = object;
    for (size_t i = 0; i < MOST_PREPARED; i++) arena_free(&set->entries[i].arena);
}

static PreparedSet *set_of(Link *link, Error *error) {
    if (link->prepared != NULL) return link->prepared;
    PreparedSet *set = arena_alloc(&link->arena, sizeof *set, error);
    TRY(set && arena_defer(&link->arena, free_entries, set, error));
    return link->prepared = set;
}

static bool is_due(PreparedSet *set, uint64_t hash) {
    size_t at = hash % MOST_COUNTED;
    set->counts[at].runs = set->counts[at].hash == hash ? set->counts[at].runs + 1 : 1;
    set->counts[at].hash = hash;
    if (set->counts[at].runs <= RUNS_BEFORE_PREPARING) return false;
    set->counts[at].runs = 0;
    return true;
}

/* After a failure here, the query can still be sent as text, and will raise any error that is its own. */
static bool can_go_on(const Link *link, const Error *error) {
    return !link->base.is_broken && !error_is(error, "57") && !error_is(error, "55P03");
}

static bool vacate(Link *link, Prepared *entry, Error *error) {
    if (entry->name[0] == '\0') return true;
    char sql[NAME_SIZE + sizeof "DEALLOCATE "];
    (void)snprintf(sql, sizeof sql, "DEALLOCATE %s", entry->name);
    arena_free(&entry->arena);
    *entry = (Prepared){0};
    return link_query(link, sql, NULL, NULL, 0, error) || can_go_on(link, error);
}

/* Behind a pooler, links share a server's statements, so the name depends on the query too. */
static bool prepare(Link *link, Prepared *entry, Prepared wanted, const LinkParameters *parameters, Error *error) {
    TRY(arena_copy_text(&entry->arena, wanted.sql, &entry->sql, error) &&
        arena_copy_text(&entry->arena, wanted.types, &entry->types, error));
    (void)snprintf(entry->name, sizeof entry->name, "weir_%" PRIu64 "_%" PRIx64, wanted.last_use, wanted.hash);
    TRY(link_sent(link, PQsendPrepare(link->pg, entry->name, wanted.sql.data, parameters->count, parameters->types),
                  error));
    for (PGresult *result; link->is_busy; PQclear(result)) TRY(link_next_result(link, &result, error));
    entry->hash = wanted.hash;
    entry->last_use = wanted.last_use;
    return true;
}

bool link_find_prepared(Link *link, const char *sql, const LinkParameters *parameters, const char **name,
                        Error *error) {
    *name = NULL;
    PreparedSet *set = set_of(link, error);
    TRY(set);
    Prepared wanted = {.sql = text_of(sql), .types = text_of(""), .last_use = ++set->uses};
    if (parameters->count > 0)
        wanted.types = (Text){(const char *)parameters->types, (size_t)parameters->count * sizeof(Oid)};
    wanted.hash = hash_combine(hash_text(wanted.sql), hash_text(wanted.types));
    Prepared *oldest = set->entries;
    for (Prepared *entry = set->entries; entry < set->entries + MOST_PREPARED; entry++) {
        if (entry->last_use < oldest->last_use) oldest = entry;
        if (entry->last_use == 0 || entry->hash != wanted.hash || !text_equal(entry->sql, wanted.sql) ||
            !text_equal(entry->types, wanted.types))
            continue;
        entry->last_use = wanted.last_use;
        *name = entry->name;
        return true;
    }
    if (!is_due(set, wanted.hash)) return true;
    TRY(vacate(link, oldest, error));
    if (!prepare(link, oldest, wanted, parameters, error)) return can_go_on(link, error);
    *name = oldest->name;
    return true;
}

void link_distrust_prepared(Link *link, const char *name) {
    for (size_t i = 0; i < MOST_PREPARED; i++) {
        Prepared *entry = &link->prepared->entries[i];
        if (string_equal(entry->name, name)) entry->last_use = 0;
    }
}
