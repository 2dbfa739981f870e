/* catalog/views.c: views, which are read from the store at each use and so are never stale. */
#include <stdio.h>

#include "catalog/state.h"
#include "catalog/users.h"

typedef struct Reading {
    const CatalogLookup *lookup;
    const char *name; /* NULL for all */
    List *out;
} Reading;

static bool read_dependencies(Store *store, Arena *arena, View *view, Error *error) {
    List rows = {0};
    TRY(store_query(store, "SELECT schema, name FROM view_dependencies WHERE view = ?1", STORE_ARGUMENTS(view->name),
                    arena, &rows, error));
    LIST_EACH (const char *, row, rows) {
        QualifiedName name = {row[0], row[1]};
        TRY(list_push_made(arena, &view->dependencies, arena_copy(arena, &name, sizeof name, error), error));
    }
    return true;
}

static const View *read_view(Store *store, const CatalogLookup *lookup, const char *const *row, Error *error) {
    Arena *arena = lookup->arena;
    View *view = arena_alloc(arena, sizeof *view, error);
    TRY(view);
    *view = (View){.name = row[0], .query_text = row[1], .owner = row[3]};
    TRY(catalog_oid(lookup->catalog, OBJECT_RELATION, (QualifiedName){CATALOG_OWN_SCHEMA, view->name}, &view->oid,
                    error));
    TRY(store_query_strings(store, "SELECT name FROM view_columns WHERE view = ?1 ORDER BY position", row, arena,
                            &view->column_names, error));
    TRY(read_dependencies(store, arena, view, error));
    if (string_equal(row[2], "0")) return view;
    List *path = arena_alloc(arena, sizeof *path, error);
    TRY(view->search_path = path);
    TRY(store_query_strings(store, "SELECT schema FROM view_search_paths WHERE view = ?1 ORDER BY position", row, arena,
                            path, error));
    return view;
}

static bool read_views(Store *store, void *context, Error *error) {
    const Reading *reading = context;
    Arena *arena = reading->lookup->arena;
    const char *sql = reading->name != NULL ? "SELECT name, query, has_search_path, owner FROM views WHERE name = ?1"
                                            : "SELECT name, query, has_search_path, owner FROM views ORDER BY name";
    List rows = {0};
    TRY(store_query(store, sql, &reading->name, arena, &rows, error));
    LIST_EACH (const char *, row, rows)
        TRY(list_push_made(arena, reading->out, read_view(store, reading->lookup, row, error), error));
    return true;
}

bool views_find(const CatalogLookup *lookup, const char *name, const View **out, Error *error) {
    List views = {0};
    TRY(store_read(lookup->catalog->store, read_views, &(Reading){lookup, name, &views}, error));
    *out = views.count > 0 ? views.items[0] : NULL;
    return true;
}

bool catalog_list_views(const CatalogLookup *lookup, List *out, Error *error) {
    return store_read(lookup->catalog->store, read_views, &(Reading){lookup, NULL, out}, error);
}

typedef struct Change {
    const View *view; /* to create */
    List names;       /* to drop */
    bool is_forced;   /* OR REPLACE, or CASCADE */
} Change;

static bool view_exists(Store *store, const char *name, bool *out, Error *error) {
    return store_has_row(store, "SELECT 1 FROM views WHERE name = ?1", &name, out, error);
}

static bool relation_exists(Store *store, const char *name, bool *out, Error *error) {
    return store_has_row(
        store, "SELECT 1 FROM views WHERE name = ?1 UNION ALL SELECT 1 FROM partitioned_tables WHERE name = ?1", &name,
        out, error);
}

bool views_check_name_is_free(Store *store, const char *name, Error *error) {
    bool exists;
    TRY(relation_exists(store, name, &exists, error));
    return !exists || error_set(error, SQLSTATE_DUPLICATE_TABLE, "relation \"%s\" already exists", name);
}

static bool delete_view(Store *store, const char *name, Error *error) {
    return store_run(store, "DELETE FROM views WHERE name = ?1", &name, error) &&
           target_forget(store, (QualifiedName){CATALOG_OWN_SCHEMA, name}, error);
}

/* The views that need this one, also through others; the nearest first. */
static bool list_dependents(Store *store, const char *name, List *out, Error *error) {
    static const char sql[] =
        "WITH RECURSIVE dependents (view) AS (SELECT view FROM view_dependencies WHERE schema = ?2 AND name = ?1"
        " UNION SELECT d.view FROM dependents JOIN view_dependencies d ON d.schema = ?2 AND d.name = dependents.view)"
        " SELECT view FROM dependents";
    return store_query_strings(store, sql, STORE_ARGUMENTS(name, CATALOG_OWN_SCHEMA), store_scratch(store), out, error);
}

/* `sql` takes the view, a position and a string. */
static bool insert_strings(Store *store, const char *sql, const char *view, List strings, Error *error) {
    LIST_EACH (const char, string, strings) {
        char position[24];
        snprintf(position, sizeof position, "%zu", string_at);
        TRY(store_run(store, sql, STORE_ARGUMENTS(view, position, string), error));
    }
    return true;
}

/* A view that is replaced keeps its owner and its grants. */
static bool insert_view(Store *store, const View *view, Error *error) {
    static const char sql[] =
        "INSERT OR REPLACE INTO views SELECT ?1, ?2, ?3, iif(count(*) > 0, max(owner), nullif(?4, ?5))"
        " FROM views WHERE name = ?1";
    const char *has_search_path = view->search_path != NULL ? "1" : "0";
    TRY(store_run(store, sql,
                  STORE_ARGUMENTS(view->name, view->query_text, has_search_path, view->owner, USER_ADMINISTRATOR),
                  error));
    TRY(insert_strings(store, "INSERT INTO view_columns VALUES (?1, ?2, ?3)", view->name, view->column_names, error));
    LIST_EACH (const QualifiedName, needed, view->dependencies) {
        TRY(store_run(store, "INSERT OR IGNORE INTO view_dependencies VALUES (?1, ?2, ?3)",
                      STORE_ARGUMENTS(view->name, needed->schema, needed->name), error));
    }
    return view->search_path == NULL || insert_strings(store, "INSERT INTO view_search_paths VALUES (?1, ?2, ?3)",
                                                       view->name, *view->search_path, error);
}

static bool no_such_view(const char *name, Error *error) {
    return error_set(error, SQLSTATE_UNDEFINED_TABLE, "view \"%s\" does not exist", name);
}

static bool create_view(Store *store, void *context, Error *error) {
    const Change *change = context;
    const View *view = change->view;
    bool exists;
    TRY(view_exists(store, view->name, &exists, error));
    if (!exists || !change->is_forced) TRY(views_check_name_is_free(store, view->name, error));

    /* Someone else may have dropped a relation since this one's query was bound. */
    LIST_EACH (const QualifiedName, needed, view->dependencies) {
        if (!string_equal(needed->schema, CATALOG_OWN_SCHEMA)) continue;
        TRY(relation_exists(store, needed->name, &exists, error));
        if (!exists) return no_such_view(needed->name, error);
    }
    List dependents = {0};
    TRY(insert_view(store, view, error));
    TRY(list_dependents(store, view->name, &dependents, error));
    LIST_EACH (const char, dependent, dependents) {
        if (!string_equal(dependent, view->name)) continue;
        return error_set(error, SQLSTATE_INVALID_OBJECT_DEFINITION, "view \"%s\" would depend on itself", view->name);
    }
    return true;
}

bool catalog_create_view(Catalog *catalog, const View *view, bool replaces, Error *error) {
    return catalog_write(catalog, create_view, &(Change){.view = view, .is_forced = replaces}, error);
}

bool views_drop_dependents(Store *store, const char *kind, const char *name, bool cascades, Error *error) {
    List dependents = {0};
    TRY(list_dependents(store, name, &dependents, error));
    if (dependents.count > 0 && !cascades) {
        error_write(error, 0, SQLSTATE_DEPENDENT_OBJECTS, "cannot drop %s %s because other objects depend on it", kind,
                    name);
        error_write_detail(error, "view %s depends on %s %s", (const char *)dependents.items[0], kind, name);
        return error_hint(error, "Use DROP ... CASCADE to drop the dependent objects too.");
    }
    LIST_EACH (const char, dependent, dependents) TRY(delete_view(store, dependent, error));
    return true;
}

static bool drop_views(Store *store, void *context, Error *error) {
    const Change *change = context;
    LIST_EACH (const char, name, change->names) {
        bool exists;
        TRY(view_exists(store, name, &exists, error));
        if (!exists) return no_such_view(name, error);
    }
    LIST_EACH (const char, name, change->names) TRY(delete_view(store, name, error));
    LIST_EACH (const char, name, change->names)
        TRY(views_drop_dependents(store, "view", name, change->is_forced, error));
    return true;
}

bool catalog_drop_views(Catalog *catalog, List names, bool cascades, Error *error) {
    return catalog_write(catalog, drop_views, &(Change){.names = names, .is_forced = cascades}, error);
}
