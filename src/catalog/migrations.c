#include "catalog/migrations.h"

#include "base/compiler.h"

/* Files exist in every released format: add an entry, and never edit one that was released. */
const char *const catalog_migrations[] = {
    /* An id is never used again, so that another process can tell a source that was attached anew. */
    "CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, uri TEXT NOT NULL);"
    "CREATE TABLE source_options (source TEXT NOT NULL REFERENCES sources (name) ON DELETE CASCADE,"
    "  name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (source, name)) WITHOUT ROWID;"
    "CREATE TABLE views (name TEXT PRIMARY KEY, query TEXT NOT NULL, has_search_path INTEGER NOT NULL,"
    "  owner TEXT REFERENCES users) WITHOUT ROWID;"
    "CREATE TABLE view_columns (view TEXT NOT NULL REFERENCES views ON DELETE CASCADE,"
    "  position INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (view, position)) WITHOUT ROWID;"
    "CREATE TABLE view_search_paths (view TEXT NOT NULL REFERENCES views ON DELETE CASCADE,"
    "  position INTEGER NOT NULL, schema TEXT NOT NULL, PRIMARY KEY (view, position)) WITHOUT ROWID;"
    "CREATE TABLE view_dependencies (view TEXT NOT NULL REFERENCES views ON DELETE CASCADE,"
    "  schema TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (view, schema, name)) WITHOUT ROWID;"
    "CREATE INDEX view_dependents ON view_dependencies (schema, name);"
    "CREATE TABLE users (name TEXT PRIMARY KEY, verifier TEXT, is_administrator INTEGER NOT NULL,"
    "  can_log_in INTEGER NOT NULL) WITHOUT ROWID;"
    /* An empty name means the whole source. The privileges are the bits of Privilege. */
    "CREATE TABLE grants (user TEXT NOT NULL, schema TEXT NOT NULL, name TEXT NOT NULL,"
    "  privileges INTEGER NOT NULL, PRIMARY KEY (schema, name, user)) WITHOUT ROWID;",
};

const size_t catalog_format_version = COUNT_OF(catalog_migrations);
