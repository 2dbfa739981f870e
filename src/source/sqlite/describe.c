/* source/sqlite/describe.c: a SQLite file's tables, from its pragmas.
 *
 * Traits of a table:
 *     encoding=utf8, encoding=utf16
 *     version=3.40           of the library
 *     rowid                  it has one: it is no view, virtual table or WITHOUT ROWID table
 *     strict, view
 * Traits of a column:
 *     collation=binary, collation=nocase, collation=rtrim, collation=other (also every column of a view)
 *     affinity=integer, affinity=real, affinity=numeric, affinity=text, affinity=none
 *     declared=none          it has no declared type
 *     type=foreign           it reads as text but may hold numbers, as its affinity is not text
 *     type=overridden        column_types gave it its type
 *     checked                SQLite itself keeps misfits out: a rowid alias, or a STRICT table's column
 *     rowid_alias, generated
 */
#include "source/describe.h"

#include <stdio.h>

#include "source/settings.h"
#include "source/sqlite/connection.h"
#include "source/sqlite/declared.h"
#include "source/sqlite/sample.h"

/* Tables up to this size are counted. The others are guessed from the file's size when nothing better is known. */
enum { MOST_COUNTED_ROWS = 1000, LEAST_ROW_BYTES = 8, USUAL_ROW_BYTES = 100 };

typedef struct Describer {
    Description description;
    SqliteConnection *connection;
    Arena scratch; /* holds the statements */
    bool has_rowid, is_strict;
    double file_bytes;
} Describer;

typedef bool RowHandler(Describer *describer, sqlite3_stmt *row);

static const char *field(sqlite3_stmt *row, int position) { return (const char *)sqlite3_column_text(row, position); }

static const char *field_or_empty(sqlite3_stmt *row, int position) {
    const char *text = field(row, position);
    return text != NULL ? text : "";
}

/* `argument` is bound to ?1, if the statement has one. */
static bool for_each_row(Describer *describer, const char *sql, const char *argument, RowHandler *handle) {
    Error *error = describer->description.error;
    TRY(sql);
    sqlite3_stmt *statement = sqlite_prepare(describer->connection, sql, &describer->scratch, error);
    TRY(statement);
    if (sqlite3_bind_parameter_count(statement) > 0) sqlite3_bind_text(statement, 1, argument, -1, SQLITE_STATIC);
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) TRY(handle(describer, statement));
    return code == SQLITE_DONE || sqlite_failed(describer->connection, error);
}

static bool add_trait(Describer *describer, List *traits, bool holds, const char *trait) {
    return !holds || describe_trait(&describer->description, traits, trait);
}

#define TABLE_KIND "CASE WHEN type = 'view' THEN 'v' WHEN rootpage = 0 THEN 'f' ELSE 'r' END"

/* pragma_table_list would compile every view in the file. */
static const char table_sql[] = "SELECT name, " TABLE_KIND ", sql, (SELECT encoding FROM pragma_encoding),"
                                " (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size)"
                                " FROM sqlite_schema WHERE name = ?1 AND type IN ('table', 'view')";

static bool read_table(Describer *describer, sqlite3_stmt *row) {
    Table *table = describer->description.table;
    const char *sql = field_or_empty(row, 2);
    table->kind = *field_or_empty(row, 1);
    TableOptions options = declared_table_options(sql);
    describer->has_rowid = table->kind == 'r' && !options.is_without_rowid;
    describer->is_strict = table->kind == 'r' && options.is_strict;
    describer->file_bytes = sqlite3_column_double(row, 4);
    if (table->kind == 'v') {
        Text query = declared_view_query(sql);
        TRY(table->definition = arena_string(describer->description.arena, query, describer->description.error));
    }
    char version[32];
    int number = sqlite3_libversion_number();
    snprintf(version, sizeof version, "version=%d.%d", number / 1000000, number / 1000 % 1000);
    bool is_utf8 = string_equal(field_or_empty(row, 3), "UTF-8");
    return describe_copy(&describer->description, field_or_empty(row, 0), &table->name) &&
           add_trait(describer, &table->traits, true, is_utf8 ? "encoding=utf8" : "encoding=utf16") &&
           add_trait(describer, &table->traits, true, version) &&
           add_trait(describer, &table->traits, describer->has_rowid, "rowid") &&
           add_trait(describer, &table->traits, describer->is_strict, "strict") &&
           add_trait(describer, &table->traits, table->kind == 'v', "view");
}

static const char *collation_trait(Describer *describer, const char *column) {
    const char *name = NULL;
    int code = sqlite3_table_column_metadata(describer->connection->database, "main",
                                             describer->description.table->name, column, NULL, &name, NULL, NULL, NULL);
    if (code != SQLITE_OK || name == NULL) return "collation=other";
    if (string_equal_folded(name, "binary")) return "collation=binary";
    if (string_equal_folded(name, "nocase")) return "collation=nocase";
    return string_equal_folded(name, "rtrim") ? "collation=rtrim" : "collation=other";
}

static bool set_column_type(Describer *describer, TableColumn *column, bool is_rowid) {
    Description *description = &describer->description;
    const Type *override = settings_column_type(description->source, description->table->name, column->name);
    column->type = override != NULL ? *override : declared_type(column->remote_type);
    if (column->type.id == TYPE_NONE) column->type = type_of(TYPE_TEXT);

    const char *affinity = declared_affinity(column->remote_type);
    char affinity_trait[32];
    snprintf(affinity_trait, sizeof affinity_trait, "affinity=%s", affinity);
    bool is_foreign = type_is_string(column->type.id) && !string_equal(affinity, "text");
    bool is_checked = override == NULL && !is_foreign && (is_rowid || describer->is_strict);
    List *traits = &column->traits;
    return add_trait(describer, traits, true, affinity_trait) &&
           add_trait(describer, traits, true, collation_trait(describer, column->name)) &&
           add_trait(describer, traits, column->remote_type[0] == '\0', "declared=none") &&
           add_trait(describer, traits, is_foreign, "type=foreign") &&
           add_trait(describer, traits, override != NULL, "type=overridden") &&
           add_trait(describer, traits, is_checked, "checked");
}

/* A primary key that has no index of its own is the rowid. Hidden 1 marks a virtual table's arguments. */
static const char columns_sql[] = "SELECT name, type, \"notnull\", dflt_value, hidden, count(*) OVER (),"
                                  " pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')"
                                  " FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid";

static const char *primary_key_name(Describer *describer) {
    return arena_printf(&describer->scratch, describer->description.error, "%s_pkey",
                        describer->description.table->name);
}

static bool add_rowid_key(Describer *describer, int column) {
    const char *name = primary_key_name(describer);
    TRY(name);
    TableIndex *index = describe_index(&describer->description, name);
    TRY(index);
    index->is_unique = index->is_primary = index->is_constraint = true;
    return describe_index_part(&describer->description, index, (IndexPart){.column = column});
}

static bool read_column(Describer *describer, sqlite3_stmt *row) {
    Description *description = &describer->description;
    Table *table = description->table;
    if (table->columns == NULL) {
        size_t count = (size_t)sqlite3_column_int(row, 5);
        TRY(table->columns = arena_array(description->arena, count, sizeof *table->columns, description->error));
    }
    TableColumn *column = &table->columns[table->column_count];
    bool is_rowid = describer->has_rowid && sqlite3_column_int(row, 6);
    column->not_null = is_rowid || sqlite3_column_int(row, 2);
    TRY(describe_copy(description, field_or_empty(row, 0), &column->name));
    TRY(describe_copy(description, field_or_empty(row, 1), &column->remote_type));
    TRY(describe_copy(description, field(row, 3), &column->default_text));
    TRY(set_column_type(describer, column, is_rowid));
    TRY(add_trait(describer, &column->traits, is_rowid, "rowid_alias"));
    TRY(add_trait(describer, &column->traits, sqlite3_column_int(row, 4) != 0, "generated"));
    if (is_rowid) TRY(add_rowid_key(describer, (int)table->column_count));
    table->column_count++;
    return true;
}

static const char indexes_sql[] =
    "SELECT i.name, i.\"unique\", i.origin, i.partial, k.seqno, k.name, k.\"desc\", CASE WHEN i.partial OR k.cid < 0"
    " THEN (SELECT s.sql FROM sqlite_schema s WHERE s.type = 'index' AND s.name = i.name) END"
    " FROM pragma_index_list(?1) i, pragma_index_xinfo(i.name) k WHERE k.key ORDER BY i.name, k.seqno";

static bool read_index_part(Describer *describer, sqlite3_stmt *row) {
    Description *description = &describer->description;
    TableIndex *index = describe_index(description, field_or_empty(row, 0));
    TRY(index);
    const char *origin = field_or_empty(row, 2), *sql = field_or_empty(row, 7);
    index->is_unique = sqlite3_column_int(row, 1);
    index->is_primary = string_equal(origin, "pk");
    index->is_constraint = !string_equal(origin, "c");
    if (sqlite3_column_int(row, 3) && index->predicate == NULL) {
        TRY(index->predicate = arena_string(description->arena, declared_index_predicate(sql), description->error));
    }
    IndexPart part = {describe_find_column(description->table, field(row, 5)), NULL, sqlite3_column_int(row, 6)};
    if (part.column < 0) {
        Text key = declared_index_key(sql, (size_t)sqlite3_column_int(row, 4));
        TRY(part.expression = arena_string(&describer->scratch, key, description->error));
    }
    return describe_index_part(description, index, part);
}

/* A key that names no target columns means the target's primary key. Keys have no names, so make PostgreSQL's. */
static const char foreign_keys_sql[] =
    "SELECT ?1 || '_' || first_value(f.\"from\") OVER (PARTITION BY f.id ORDER BY f.seq) || '_fkey' ||"
    "   iif(EXISTS (SELECT 1 FROM pragma_foreign_key_list(?1) a, pragma_foreign_key_list(?1) b WHERE a.id = f.id"
    "     AND b.id > f.id AND a.seq = 0 AND b.seq = 0 AND a.\"from\" = b.\"from\"), f.id + 1, ''),"
    " (SELECT name FROM sqlite_schema WHERE type = 'table' AND name = f.\"table\" COLLATE NOCASE),"
    " f.\"from\", (SELECT c.name FROM pragma_table_info(f.\"table\") c"
    "   WHERE iif(f.\"to\" IS NULL, c.pk = f.seq + 1, c.name = f.\"to\" COLLATE NOCASE)), f.on_update, f.on_delete"
    " FROM pragma_foreign_key_list(?1) f ORDER BY f.id DESC, f.seq";

static bool read_foreign_key_pair(Describer *describer, sqlite3_stmt *row) {
    Description *description = &describer->description;
    if (field(row, 1) == NULL || field(row, 3) == NULL) return true; /* SQLite lets a key point at nothing */
    ForeignKey *key = describe_foreign_key(description, field_or_empty(row, 0));
    TRY(key && describe_copy(description, field(row, 1), &key->target_table));
    key->on_update = describe_key_action(field_or_empty(row, 4));
    key->on_delete = describe_key_action(field_or_empty(row, 5));
    return describe_key_pair(description, key, field_or_empty(row, 2), field_or_empty(row, 3));
}

/* Each row of sqlite_stat1 starts with the rows in an index and the rows for each value of its first key. */
static const char statistics_sql[] = "SELECT idx, CAST(stat AS INTEGER), CAST(substr(stat, instr(stat, ' ')) AS "
                                     "INTEGER) FROM sqlite_stat1 WHERE tbl = ?1";

static bool read_statistics(Describer *describer, sqlite3_stmt *row) {
    Table *table = describer->description.table;
    double rows = sqlite3_column_double(row, 1), rows_per_value = sqlite3_column_double(row, 2);
    if (table->rows < 0 && rows >= MOST_COUNTED_ROWS) table->rows = rows;
    LIST_EACH (const TableIndex, index, table->indexes) {
        if (!string_equal(index->name, field_or_empty(row, 0)) || index->predicate != NULL) continue;
        const IndexPart *first = index->parts.items[0];
        if (first->column >= 0 && rows_per_value >= 1)
            table->columns[first->column].distinct_values = rows / rows_per_value;
    }
    return true;
}

static bool read_count(Describer *describer, sqlite3_stmt *row) {
    double rows = sqlite3_column_double(row, 0);
    if (rows < MOST_COUNTED_ROWS) describer->description.table->rows = rows;
    return true;
}

static bool read_rowid_span(Describer *describer, sqlite3_stmt *row) {
    double span = sqlite3_column_double(row, 1) - sqlite3_column_double(row, 0) + 1;
    if (span <= describer->file_bytes / LEAST_ROW_BYTES) describer->description.table->rows = span;
    return true;
}

/* Takes no longer for a big table than for a small one. */
static bool read_estimates(Describer *describer) {
    Table *table = describer->description.table;
    Arena *scratch = &describer->scratch;
    Error *error = describer->description.error;
    Buffer quoted = {0};
    buffer_append_quoted(&quoted, text_of(table->name), '"');
    const char *name = buffer_finish_string(&quoted, scratch, error);
    TRY(name);
    const char *sql =
        arena_printf(scratch, error, "SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)", name, MOST_COUNTED_ROWS);
    TRY(for_each_row(describer, sql, NULL, read_count));
    if (sqlite3_table_column_metadata(describer->connection->database, "main", "sqlite_stat1", NULL, NULL, NULL, NULL,
                                      NULL, NULL) == SQLITE_OK) {
        TRY(for_each_row(describer, statistics_sql, table->name, read_statistics));
    }
    bool can_seek = describer->has_rowid && describe_find_column(table, "_rowid_") < 0;
    if (table->rows < 0 && can_seek) {
        sql = arena_printf(scratch, error, "SELECT (SELECT min(_rowid_) FROM %s), (SELECT max(_rowid_) FROM %s)", name,
                           name);
        TRY(for_each_row(describer, sql, NULL, read_rowid_span));
    }
    if (table->rows < 0) table->rows = MAX(MOST_COUNTED_ROWS, describer->file_bytes / USUAL_ROW_BYTES);
    return !can_seek || sqlite_sample_columns(describer->connection, &describer->description);
}

static bool describe_table(Describer *describer, const char *name) {
    const Table *table = describer->description.table;
    TRY(for_each_row(describer, table_sql, name, read_table));
    if (table->name == NULL) return true;
    TRY(for_each_row(describer, columns_sql, name, read_column));
    if (table->kind != 'r') return true;
    return for_each_row(describer, indexes_sql, name, read_index_part) &&
           for_each_row(describer, foreign_keys_sql, name, read_foreign_key_pair) && read_estimates(describer);
}

bool sqlite_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                     Error *error) {
    Describer describer = {{base->source, out, arena, error}, (SqliteConnection *)base};
    bool described = describe_table(&describer, name);
    arena_free(&describer.scratch);
    return described;
}

static const char list_tables_sql[] =
    "SELECT name, NULL, " TABLE_KIND " FROM sqlite_schema"
    " WHERE type IN ('table', 'view') AND iif(?1 IS NULL, name NOT GLOB 'sqlite_*', name = ?1 COLLATE NOCASE)";

/* Also the primary keys that sqlite_schema leaves out: a rowid's, and a WITHOUT ROWID table's. */
static const char list_indexes_sql[] =
    "SELECT name, tbl_name, 'i' FROM (SELECT name, tbl_name FROM sqlite_schema WHERE type = 'index' UNION"
    " SELECT coalesce((SELECT name FROM pragma_index_list(s.name) WHERE origin = 'pk'), s.name || '_pkey'), s.name"
    " FROM sqlite_schema s WHERE s.type = 'table' AND s.rootpage <> 0"
    "   AND (?1 IS NULL OR instr(lower(?1), lower(s.name)) > 0)"
    "   AND EXISTS (SELECT 1 FROM pragma_table_info(s.name) WHERE pk > 0))"
    " WHERE ?1 IS NULL OR name = ?1 COLLATE NOCASE";

typedef struct Lister {
    Describer describer;
    List *names;
} Lister;

static bool read_name(Describer *describer, sqlite3_stmt *row) {
    RemoteName name = {.name = field_or_empty(row, 0), .table = field(row, 1), .kind = *field_or_empty(row, 2)};
    return describe_name(describer->description.arena, name, ((Lister *)describer)->names,
                         describer->description.error);
}

static bool list_names(SourceConnection *base, const char *sql, const char *name, Arena *arena, List *out,
                       Error *error) {
    Lister lister = {{{base->source, NULL, arena, error}, (SqliteConnection *)base}, out};
    bool listed = for_each_row(&lister.describer, sql, name, read_name);
    arena_free(&lister.describer.scratch);
    return listed;
}

bool sqlite_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error) {
    return list_names(base, filter.indexes ? list_indexes_sql : list_tables_sql, filter.name, arena, out, error);
}

bool sqlite_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out, Error *error) {
    static const char sql[] =
        "SELECT name, NULL, 'r' FROM sqlite_schema s WHERE type = 'table' AND sql LIKE '%references%'"
        " AND EXISTS (SELECT 1 FROM pragma_foreign_key_list(s.name) WHERE \"table\" = ?1 COLLATE NOCASE)";
    return list_names(base, sql, table->name, arena, out, error);
}
