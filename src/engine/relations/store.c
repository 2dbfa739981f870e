/* engine/relations/store.c: keeps a connection's relations, and finds them by hash or by name. */
#include "engine/relations/store.h"

#include <stdio.h>

#include "base/memory.h"
#include "binder/binder.h"
#include "source/memory/store.h"
#include "sql/parse.h"

enum { MOST_RELATIONS = 1000, MOST_NAMES = 10000 };

typedef struct NameEntry {
    char name[SQL_MAX_NAME_LENGTH + 1];
    ClientRelation *relation;
    struct NameEntry *next;
} NameEntry;

typedef struct RelationStore {
    ClientRelation *relations;
    NameEntry *names;
    size_t relation_count, name_count;
} RelationStore;

static ClientRelation *first_relation(const Connection *connection) {
    return connection->relations != NULL ? connection->relations->relations : NULL;
}

void relation_release(void *object) {
    ClientRelation *relation = object;
    if (--relation->references > 0) return;
    arena_free(&relation->arena);
    free(relation);
}

uint64_t relations_size(const Connection *connection) {
    uint64_t size = 0;
    for (const ClientRelation *each = first_relation(connection); each != NULL; each = each->next)
        size += spool_size(each->feed->rows);
    return size;
}

ClientRelation *relations_with_hash(const Connection *connection, Text hash) {
    ClientRelation *each = first_relation(connection);
    while (each != NULL && !text_is_folded(hash, each->hash)) each = each->next;
    return each;
}

bool relations_own_table(const Connection *connection, const Table *table) {
    const ClientRelation *each = first_relation(connection);
    while (each != NULL && each->feed->table.source != table->source) each = each->next;
    return each != NULL;
}

bool relations_add(Connection *connection, ClientRelation *relation, Error *error) {
    if (connection->relations == NULL) TRY(connection->relations = memory_alloc(1, sizeof(RelationStore), error));
    RelationStore *store = connection->relations;
    if (store->relation_count == MOST_RELATIONS)
        return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "a connection may keep at most %d relations", MOST_RELATIONS);
    relation->references++;
    relation->next = store->relations;
    store->relations = relation;
    store->relation_count++;
    return true;
}

static ClientRelation *require_hash(const Connection *connection, Text hash, Error *error) {
    ClientRelation *relation = relations_with_hash(connection, hash);
    if (relation != NULL) return relation;
    error_write(error, 0, SQLSTATE_UNDEFINED_TABLE, "this connection has no relation \"%.*s\"", TEXT_ARGS(hash));
    error_write_hint(error, "Send it with COPY weir.relation('hash', 'columns') FROM STDIN.");
    return NULL;
}

/* Where the name is in the chain, or else the chain's end. */
static NameEntry **link_of_name(RelationStore *store, const char *name) {
    NameEntry **link = &store->names;
    while (*link != NULL && !string_equal((*link)->name, name)) link = &(*link)->next;
    return link;
}

bool relations_find(const Connection *connection, List name, Arena *arena, const Table **out, Error *error) {
    ClientRelation *relation = NULL;
    *out = NULL;
    if (name.count == 2 && string_equal(name.items[0], BINDER_HASHED_RELATION)) {
        TRY(relation = require_hash(connection, text_of(name.items[1]), error));
    } else if (name.count == 1 && connection->relations != NULL) {
        const NameEntry *entry = *link_of_name(connection->relations, name.items[0]);
        if (entry != NULL) relation = entry->relation;
    }
    if (relation == NULL) return true;
    relation->references++;
    TRY(arena_defer(arena, relation_release, relation, error));
    *out = &relation->feed->table;
    return true;
}

static void drop_if_unnamed(RelationStore *store, ClientRelation *relation) {
    for (const NameEntry *entry = store->names; entry != NULL; entry = entry->next) {
        if (entry->relation == relation) return;
    }
    ClientRelation **link = &store->relations;
    while (*link != relation) link = &(*link)->next;
    *link = relation->next;
    store->relation_count--;
    relation_release(relation);
}

/* A NULL relation removes the name. */
static bool set_name(RelationStore *store, const char *name, ClientRelation *relation, Error *error) {
    NameEntry **link = link_of_name(store, name), *entry = *link;
    if (entry == NULL) {
        if (store->name_count == MOST_NAMES)
            return error_set(error, SQLSTATE_LIMIT_EXCEEDED, "a connection may name at most %d relations", MOST_NAMES);
        TRY(entry = *link = memory_alloc(1, sizeof *entry, error));
        (void)snprintf(entry->name, sizeof entry->name, "%s", name);
        store->name_count++;
    }
    ClientRelation *old = entry->relation;
    entry->relation = relation;
    if (relation == NULL) {
        *link = entry->next;
        store->name_count--;
        free(entry);
    }
    if (old != NULL) drop_if_unnamed(store, old);
    return true;
}

void relations_free(Connection *connection) {
    RelationStore *store = connection->relations;
    if (store == NULL) return;
    for (NameEntry *entry; (entry = store->names) != NULL; free(entry)) store->names = entry->next;
    for (ClientRelation *each; (each = store->relations) != NULL; relation_release(each)) store->relations = each->next;
    free(store);
}

/* ---- SQL functions ---- */

static bool relation_cached(const Call *call, const Value *args, Value *result, Error *error) {
    result->integer = relations_with_hash(call->environment->connection, args[0].text) != NULL;
    return true;
}

static bool name_relation(const Call *call, const Value *args, Value *result, Error *error) {
    Connection *connection = call->environment->connection;
    if (args[0].is_null || args[0].text.length == 0 || args[0].text.length > SQL_MAX_NAME_LENGTH)
        return error_set(error, SQLSTATE_INVALID_NAME, "a relation's name has 1 to %d bytes", SQL_MAX_NAME_LENGTH);
    void *name = arena_string(call->arena, args[0].text, error);
    const Table *temporary;
    TRY(name && memory_store_find(connection->temporary, (List){&name, 1}, call->arena, &temporary, error));
    ClientRelation *relation = NULL;
    if (args[1].is_null) {
        if (connection->relations == NULL || *link_of_name(connection->relations, name) == NULL)
            return error_set(error, SQLSTATE_UNDEFINED_TABLE, "relation \"%s\" is not registered", (char *)name);
    } else {
        if (temporary != NULL)
            return error_set(error, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", (char *)name);
        TRY(relation = require_hash(connection, args[1].text, error));
    }
    connection->version++;
    *result = value_text(text_of(""));
    return set_name(connection->relations, name, relation, error);
}

const Function relation_functions[] = {
    {"weir.relation_cached", {TYPE_TEXT}, TYPE_BOOL, FUNCTION_VOLATILE, .row = relation_cached},
    {"weir.name_relation",
     {TYPE_TEXT, TYPE_TEXT},
     TYPE_VOID,
     FUNCTION_VOLATILE | FUNCTION_TAKES_NULLS,
     .row = name_relation},
    {0},
};
