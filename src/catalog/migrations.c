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
    /* One row, from which users that do not exist get their salts. */
    "CREATE TABLE login_secret (value TEXT NOT NULL);"
    "INSERT INTO login_secret VALUES (hex(randomblob(32)));"
    /* A type is its OID. See partitions/stored.h for the index, and partitions/registry.c for a partition's folder. */
    "CREATE TABLE partitioned_tables (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, location TEXT,"
    "  home TEXT, first_key INTEGER NOT NULL, partition_count INTEGER NOT NULL DEFAULT 0,"
    "  member_count INTEGER NOT NULL DEFAULT 0, rows INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE partitioned_columns (table_id INTEGER NOT NULL REFERENCES partitioned_tables ON DELETE CASCADE,"
    "  position INTEGER NOT NULL, name TEXT NOT NULL, type INTEGER NOT NULL, modifier INTEGER NOT NULL,"
    "  not_null INTEGER NOT NULL, default_text TEXT, is_generated INTEGER NOT NULL,"
    "  PRIMARY KEY (table_id, position)) WITHOUT ROWID;"
    "CREATE TABLE partitioned_checks (table_id INTEGER NOT NULL REFERENCES partitioned_tables ON DELETE CASCADE,"
    "  name TEXT NOT NULL, expression TEXT NOT NULL, PRIMARY KEY (table_id, name)) WITHOUT ROWID;"
    "CREATE TABLE partitions (table_id INTEGER NOT NULL REFERENCES partitioned_tables ON DELETE CASCADE,"
    "  name TEXT NOT NULL, rows INTEGER NOT NULL, folder TEXT, member_schema TEXT, member_name TEXT,"
    "  PRIMARY KEY (table_id, name)) WITHOUT ROWID;"
    "CREATE TABLE partition_index (table_id INTEGER NOT NULL REFERENCES partitioned_tables ON DELETE CASCADE,"
    "  rotation INTEGER NOT NULL, sort_key TEXT NOT NULL, name TEXT NOT NULL,"
    "  PRIMARY KEY (table_id, rotation, sort_key, name)) WITHOUT ROWID;"
    "CREATE TABLE extensions (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, target TEXT NOT NULL);"
    /* The schema and the name are those of the table that an entry belongs to, or else empty. */
    "CREATE TABLE extension_data (schema TEXT NOT NULL, name TEXT NOT NULL, extension TEXT NOT NULL,"
    "  key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (schema, name, extension, key)) WITHOUT ROWID;"
    "CREATE INDEX extension_keys ON extension_data (extension, key);"
    /* An empty name means the whole source. The privileges are the bits of Privilege. */
    "CREATE TABLE grants (user TEXT NOT NULL, schema TEXT NOT NULL, name TEXT NOT NULL,"
    "  privileges INTEGER NOT NULL, PRIMARY KEY (schema, name, user)) WITHOUT ROWID;",
};

const size_t catalog_format_version = COUNT_OF(catalog_migrations);
