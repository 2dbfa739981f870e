#include "source/odbc/catalog.h"

#include "source/odbc/rows.h"

/* The fields of the catalog calls' rows. */
enum { FIELD_SCHEMA = 2, FIELD_TABLE };
enum { TABLE_TYPE = 4, TABLE_REMARKS };
enum { KEY_COLUMN = 4, KEY_NAME = 6 };
enum { INDEX_NON_UNIQUE = 4, INDEX_NAME = 6, INDEX_TYPE, INDEX_COLUMN = 9, INDEX_ORDER, INDEX_ROWS, INDEX_FILTER = 13 };
enum {
    FOREIGN_TARGET_COLUMN = 4,
    FOREIGN_COLUMN = 8,
    FOREIGN_POSITION,
    FOREIGN_ON_UPDATE,
    FOREIGN_ON_DELETE,
    FOREIGN_NAME
};

typedef enum CatalogCall { CALL_TABLES, CALL_COLUMNS, CALL_PRIMARY_KEY, CALL_INDEXES, CALL_FOREIGN_KEYS } CatalogCall;

#define NAME(text) (SQLCHAR *)(text), (SQLSMALLINT)((text) != NULL ? SQL_NTS : 0)

static bool ask(OdbcConnection *connection, CatalogCall call, const char *schema, const char *table, Arena *arena,
                List *rows, Error *error) {
    const Manager *manager = &connection->manager;
    const char *catalog = connection->catalog;
    SQLHSTMT statement = odbc_statement_make(connection, error);
    TRY(statement);
    SQLRETURN result = SQL_ERROR;
    odbc_watch(connection, statement);
    switch (call) {
    case CALL_TABLES: result = manager->SQLTables(statement, NAME(catalog), NAME(schema), NAME(table), NULL, 0); break;
    case CALL_COLUMNS:
        result = manager->SQLColumns(statement, NAME(catalog), NAME(schema), NAME(table), NULL, 0);
        break;
    case CALL_PRIMARY_KEY: result = manager->SQLPrimaryKeys(statement, NAME(catalog), NAME(schema), NAME(table)); break;
    case CALL_INDEXES:
        result = manager->SQLStatistics(statement, NAME(catalog), NAME(schema), NAME(table), SQL_INDEX_ALL, SQL_QUICK);
        break;
    case CALL_FOREIGN_KEYS:
        result =
            manager->SQLForeignKeys(statement, NULL, 0, NULL, 0, NULL, 0, NAME(catalog), NAME(schema), NAME(table));
        break;
    }
    watch_end(&connection->watch);
    bool is_optional = call != CALL_TABLES && call != CALL_COLUMNS;
    return rows_collect(connection, statement, result, arena, rows, error) ||
           (is_optional && error_is(error, SQLSTATE_NOT_SUPPORTED));
}

/* Drivers disagree on escapes, so a backslash or a quote becomes a wildcard. */
static const char *widen(const char *name, Arena *arena, Error *error) {
    char *pattern = arena_strdup(arena, name, error);
    for (char *at = pattern; at != NULL && (at = strpbrk(at, "\\'\"")) != NULL;) *at = '_';
    return pattern;
}

/* For the two calls that take patterns: keeps the rows of this very table. */
static bool ask_exactly(OdbcConnection *connection, CatalogCall call, const char *schema, const char *table,
                        Arena *arena, List *out, Error *error) {
    const char *schema_pattern = NULL, *table_pattern = widen(table, arena, error);
    if (schema != NULL) TRY(schema_pattern = widen(schema, arena, error));
    List rows = {0};
    TRY(table_pattern && ask(connection, call, schema_pattern, table_pattern, arena, &rows, error));
    LIST_EACH (const List, row, rows) {
        if (!rows_field_is(row, FIELD_TABLE, table) || (schema != NULL && !rows_field_is(row, FIELD_SCHEMA, schema)))
            continue;
        TRY(list_push(arena, out, row, error));
    }
    return true;
}

/* As pg_class.relkind; 0 for what is not a user's table or view. */
static char table_kind(const List *row) {
    const char *type = rows_field(row, TABLE_TYPE);
    if (type == NULL || rows_field(row, FIELD_TABLE) == NULL || text_starts_with(text_of(type), "SYSTEM")) return 0;
    return strstr(type, "VIEW") != NULL ? 'v' : strstr(type, "TABLE") != NULL ? 'r' : 0;
}

static bool ask_all_tables(OdbcConnection *connection, Arena *arena, List *rows, Error *error) {
    return ask(connection, CALL_TABLES, connection->has_schemas ? "%" : NULL, "%", arena, rows, error);
}

static bool has_string(List strings, const char *wanted) {
    LIST_EACH (const char, string, strings) {
        if (string_equal(string, wanted)) return true;
    }
    return false;
}

bool odbc_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error) {
    OdbcConnection *connection = (OdbcConnection *)base;
    List rows = {0};
    TRY(!connection->has_schemas || ask_all_tables(connection, arena, &rows, error));
    LIST_EACH (const List, row, rows) {
        const char *schema = rows_field(row, FIELD_SCHEMA);
        if (schema != NULL && table_kind(row) != 0 && !has_string(*out, schema))
            TRY(list_push(arena, out, schema, error));
    }
    return true;
}

static bool name_matches(NameFilter filter, const char *name) {
    return name != NULL && (filter.name == NULL || string_equal_folded(filter.name, name));
}

static bool list_indexes(OdbcConnection *connection, RemoteName table, NameFilter filter, Arena *arena, List *out,
                         Error *error) {
    List rows = {0}, seen = {0};
    TRY(ask(connection, CALL_INDEXES, table.schema, table.name, arena, &rows, error));
    LIST_EACH (const List, row, rows) {
        const char *name = rows_field(row, INDEX_NAME);
        if (!name_matches(filter, name) || has_string(seen, name)) continue;
        TRY(list_push(arena, &seen, name, error));
        TRY(describe_name(arena, (RemoteName){table.schema, name, table.name, 'i'}, out, error));
    }
    return true;
}

bool odbc_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error) {
    OdbcConnection *connection = (OdbcConnection *)base;
    if (filter.schema != NULL && !connection->has_schemas) return true;
    const char *schema = filter.schema != NULL ? filter.schema : base->default_schema;
    List rows = {0};
    TRY(ask_all_tables(connection, arena, &rows, error));
    LIST_EACH (const List, row, rows) {
        RemoteName table = {schema != NULL ? rows_field(row, FIELD_SCHEMA) : NULL, rows_field(row, FIELD_TABLE), NULL,
                            table_kind(row)};
        if (table.kind == 0 || (schema != NULL && (table.schema == NULL || !string_equal_folded(schema, table.schema))))
            continue;
        if (filter.indexes && table.kind == 'r') TRY(list_indexes(connection, table, filter, arena, out, error));
        if (!filter.indexes && name_matches(filter, table.name)) TRY(describe_name(arena, table, out, error));
    }
    return true;
}

static bool ask_about(OdbcConnection *connection, CatalogCall call, Description *description, List *rows) {
    const Table *table = description->table;
    return ask(connection, call, table->remote_schema, table->name, description->arena, rows, description->error);
}

static bool add_index_column(Description *description, TableIndex *index, const char *name, bool descending) {
    int column = describe_find_column(description->table, name);
    return describe_index_part(description, index, (IndexPart){column, column < 0 ? name : NULL, descending});
}

static bool describe_primary_key(OdbcConnection *connection, Description *description) {
    List rows = {0};
    TRY(ask_about(connection, CALL_PRIMARY_KEY, description, &rows));
    LIST_EACH (const List, row, rows) {
        const char *name = rows_field(row, KEY_NAME);
        if (name == NULL)
            TRY(name = arena_printf(description->arena, description->error, "%s_pkey", description->table->name));
        TableIndex *index = describe_index(description, name);
        TRY(index && add_index_column(description, index, rows_field(row, KEY_COLUMN), false));
        index->is_primary = index->is_unique = index->is_constraint = true;
    }
    return true;
}

static bool describe_indexes(OdbcConnection *connection, Description *description) {
    const TableIndex *key = table_primary_key(description->table);
    List rows = {0};
    TRY(ask_about(connection, CALL_INDEXES, description, &rows));
    LIST_EACH (const List, row, rows) {
        const char *name = rows_field(row, INDEX_NAME);
        int64_t type = rows_number(row, INDEX_TYPE, SQL_INDEX_OTHER), count = rows_number(row, INDEX_ROWS, 0);
        if (count > 0) description->table->rows = MAX(description->table->rows, (double)count);
        if (name == NULL || type == SQL_TABLE_STAT || (key != NULL && string_equal(name, key->name))) continue;
        TableIndex *index = describe_index(description, name);
        TRY(index &&
            add_index_column(description, index, rows_field(row, INDEX_COLUMN), rows_field_is(row, INDEX_ORDER, "D")));
        index->is_unique = rows_number(row, INDEX_NON_UNIQUE, 1) == 0;
        /* Drivers leave out a partial index's condition, and the optimizer must not take such an index for a key. */
        index->predicate = rows_field(row, INDEX_FILTER);
        if (index->predicate == NULL && !traits_have(connection->traits, "whole_indexes")) index->is_unique = false;
        if (type == SQL_INDEX_HASHED) index->method = "hash";
    }
    return true;
}

static char key_action(const List *row, size_t field) {
    static const char letters[] = {[SQL_CASCADE] = 'c',
                                   [SQL_RESTRICT] = 'r',
                                   [SQL_SET_NULL] = 'n',
                                   [SQL_NO_ACTION] = 'a',
                                   [SQL_SET_DEFAULT] = 'd'};
    uint64_t rule = (uint64_t)rows_number(row, field, SQL_NO_ACTION);
    return letters[rule < sizeof letters ? rule : SQL_NO_ACTION];
}

/* The columns of two keys to one table come interleaved. */
static ForeignKey *find_foreign_key(Description *description, const List *row) {
    const Table *table = description->table;
    const char *name = rows_field(row, FOREIGN_NAME);
    if (name == NULL && table->foreign_keys.count > 0 && rows_number(row, FOREIGN_POSITION, 1) > 1)
        return list_last(table->foreign_keys);
    if (name == NULL)
        TRY(name = arena_printf(description->arena, description->error, "%s_%s_fkey", table->name,
                                rows_field(row, FOREIGN_COLUMN)));
    LIST_EACH (ForeignKey, key, table->foreign_keys) {
        if (string_equal(key->name, name)) return key;
    }
    return describe_foreign_key(description, name);
}

static bool describe_foreign_keys(OdbcConnection *connection, Description *description) {
    List rows = {0};
    TRY(ask_about(connection, CALL_FOREIGN_KEYS, description, &rows));
    LIST_EACH (const List, row, rows) {
        const char *column = rows_field(row, FOREIGN_COLUMN), *target = rows_field(row, FOREIGN_TARGET_COLUMN);
        if (column == NULL || target == NULL || rows_field(row, FIELD_TABLE) == NULL) continue;
        ForeignKey *key = find_foreign_key(description, row);
        TRY(key && describe_key_pair(description, key, column, target));
        key->target_schema = connection->has_schemas ? rows_field(row, FIELD_SCHEMA) : NULL;
        key->target_table = rows_field(row, FIELD_TABLE);
        key->on_update = key_action(row, FOREIGN_ON_UPDATE);
        key->on_delete = key_action(row, FOREIGN_ON_DELETE);
    }
    return true;
}

bool odbc_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                   Error *error) {
    OdbcConnection *connection = (OdbcConnection *)base;
    if (schema != NULL && !connection->has_schemas) return true;
    if (schema == NULL) schema = base->default_schema;
    List tables = {0}, columns = {0};
    TRY(ask_exactly(connection, CALL_TABLES, schema, name, arena, &tables, error));
    if (tables.count == 0) return true;
    const List *row = tables.items[0];
    out->name = rows_field(row, FIELD_TABLE);
    out->remote_schema = schema != NULL ? rows_field(row, FIELD_SCHEMA) : NULL;
    out->kind = table_kind(row) == 'r' ? 'r' : 'v';
    out->comment = rows_field(row, TABLE_REMARKS);
    Description description = {base->source, out, arena, error};
    TRY(describe_traits(&description, &out->traits, connection->traits));
    TRY(ask_exactly(connection, CALL_COLUMNS, schema, name, arena, &columns, error));
    TRY(odbc_describe_columns(connection, columns, &description));
    return out->kind != 'r' ||
           (describe_primary_key(connection, &description) && describe_indexes(connection, &description) &&
            describe_foreign_keys(connection, &description));
}
