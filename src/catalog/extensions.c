#include "catalog/extensions.h"

#include "catalog/state.h"

bool catalog_list_extensions(Catalog *catalog, Arena *arena, List *out, Error *error) {
    List rows = {0};
    TRY(store_select(catalog->store, "SELECT name, target FROM extensions ORDER BY id", NULL, arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        StoredExtension stored = {row[0], row[1]};
        TRY(list_push_made(arena, out, arena_copy(arena, &stored, sizeof stored, error), error));
    }
    return true;
}

static bool insert_extension(Store *store, void *context, Error *error) {
    const StoredExtension *extension = context;
    return store_run(store,
                     "INSERT INTO extensions (name, target) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET target = ?2",
                     STORE_ARGUMENTS(extension->name, extension->target), error);
}

bool catalog_add_extension(Catalog *catalog, StoredExtension extension, Error *error) {
    return catalog_write(catalog, insert_extension, &extension, error);
}

static bool delete_extension(Store *store, void *name, Error *error) {
    return store_run(store, "DELETE FROM extensions WHERE name = ?1", STORE_ARGUMENTS(name), error);
}

static bool delete_with_data(Store *store, void *name, Error *error) {
    return delete_extension(store, name, error) &&
           store_run(store, "DELETE FROM extension_data WHERE extension = ?1", STORE_ARGUMENTS(name), error);
}

bool catalog_remove_extension(Catalog *catalog, const char *name, bool with_data, Error *error) {
    return catalog_write(catalog, with_data ? delete_with_data : delete_extension, (void *)name, error);
}

void catalog_touch(Catalog *catalog) { catalog_changed(catalog); }

/* ---- Data ---- */

bool catalog_get_entry(Catalog *catalog, const char *extension, ExtensionEntry *entry, Arena *arena, Error *error) {
    List rows = {0};
    TRY(store_select(catalog->store,
                     "SELECT value FROM extension_data WHERE schema = ?1 AND name = ?2 AND extension = ?3 AND key = ?4",
                     STORE_ARGUMENTS(entry->table.schema, entry->table.name, extension, entry->key), arena, &rows,
                     error));
    entry->value = rows.count > 0 ? *(const char **)rows.items[0] : NULL;
    return true;
}

/* No UTF-8 holds the byte FF. */
#define LIST_ENTRIES(condition)                                                                               \
    "SELECT schema, name, key, value FROM extension_data WHERE extension = ?1 AND key >= ?2 AND key < ?2 || " \
    "x'ff'" condition " ORDER BY key, schema, name"

bool catalog_list_entries(Catalog *catalog, const char *extension, ExtensionEntry like, Arena *arena, List *out,
                          Error *error) {
    const char *sql = like.table.name[0] == '\0' ? LIST_ENTRIES("") : LIST_ENTRIES(" AND schema = ?3 AND name = ?4");
    List rows = {0};
    TRY(store_select(catalog->store, sql, STORE_ARGUMENTS(extension, like.key, like.table.schema, like.table.name),
                     arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        ExtensionEntry entry = {{row[0], row[1]}, row[2], row[3]};
        TRY(list_push_made(arena, out, arena_copy(arena, &entry, sizeof entry, error), error));
    }
    return true;
}

typedef struct Writing {
    const char *extension;
    List entries;
} Writing;

static bool write_entries(Store *store, void *context, Error *error) {
    const Writing *writing = context;
    LIST_EACH (const ExtensionEntry, entry, writing->entries) {
        const char *sql =
            entry->value != NULL
                ? "INSERT OR REPLACE INTO extension_data VALUES (?1, ?2, ?3, ?4, ?5)"
                : "DELETE FROM extension_data WHERE schema = ?1 AND name = ?2 AND extension = ?3 AND key = ?4";
        TRY(store_run(
            store, sql,
            STORE_ARGUMENTS(entry->table.schema, entry->table.name, writing->extension, entry->key, entry->value),
            error));
    }
    return true;
}

bool catalog_put_entries(Catalog *catalog, const char *extension, List entries, Error *error) {
    return catalog_write(catalog, write_entries, &(Writing){extension, entries}, error);
}

bool extension_data_delete(Store *store, QualifiedName target, Error *error) {
    const char *sql = target.name[0] == '\0'
                          ? "DELETE FROM extension_data WHERE schema = ?1 OR schema >= ?1 || '.' AND schema < ?1 || '/'"
                          : "DELETE FROM extension_data WHERE schema = ?1 AND name = ?2";
    return store_run(store, sql, STORE_ARGUMENTS(target.schema, target.name), error);
}
