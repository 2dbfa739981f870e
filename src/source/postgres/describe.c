/* source/postgres/describe.c: each call is one round trip, and now and then one more for shadows.h.
 *
 * Traits of a table:
 *     encoding=utf8, encoding=other
 *     version=15
 *     database_collation=c, database_collation=other      what a constant or an expression without a column gets
 *     has_c_utf8                                          COLLATE "C.utf8" can be used
 *     cheap_seeks                                         random_page_cost is at most 1.5
 *     rewritten                                           it has rules or row security, which COPY FROM ignores
 *     shadowed=count, shadowed=@>                         one of the database's own objects has this built-in name
 * Traits of a column:
 *     collation=c, collation=deterministic, collation=nondeterministic      also of arrays, and through a domain
 *     collation=own          not the database's default, so it may conflict with another column's
 *     type=foreign           Weir lacks the type, so it must be selected as ::text
 *     type=citext, type=enum beside type=foreign
 *     domain                 it has the domain's base type
 *     generated, identity, identity=always
 */
#include "source/postgres/describe.h"

#include "source/postgres/shadows.h"
#include "source/postgres/statistics.h"

enum { OLDEST_SERVER = 120000 };

static const char settings_sql[] =
    "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET extra_float_digits = 3; SET IntervalStyle = 'postgres';"
    "SET bytea_output = 'hex'; SET standard_conforming_strings = on; SET array_nulls = on;"
    "SET transform_null_equals = off; SET timezone_abbreviations = 'Default';";

/* Only since version 15 can a database take its collation from ICU, whatever datcollate says. */
#define DATABASE_SQL(uses_libc)                                                                                 \
    "SELECT current_schema(), concat_ws(' ', 'version=' || current_setting('server_version_num')::int / 10000," \
    " CASE d.encoding WHEN pg_char_to_encoding('UTF8') THEN 'encoding=utf8' ELSE 'encoding=other' END,"         \
    " CASE WHEN d.datcollate IN ('C', 'POSIX') AND " uses_libc " THEN 'database_collation=c'"                   \
    "   ELSE 'database_collation=other' END, (SELECT 'has_c_utf8' FROM pg_catalog.pg_collation"                 \
    "   WHERE collname = 'C.utf8' AND collencoding IN (d.encoding, -1) LIMIT 1),"                               \
    " CASE WHEN current_setting('random_page_cost')::float8 <= 1.5 THEN 'cheap_seeks' END)"                     \
    " FROM pg_catalog.pg_database d WHERE d.datname = current_database()"

bool postgres_set_up(Link *link, Error *error) {
    const Source *source = link->base.source;
    int version = PQserverVersion(link->pg);
    if (version < OLDEST_SERVER) {
        error_write(error, 0, SQLSTATE_NOT_SUPPORTED, "source \"%s\" is not PostgreSQL 12 or later", source->name);
        return error_hint(error, "An H2 server takes a URI that starts with h2://.");
    }
    const char *sql = arena_printf(&link->arena, error, "%s%s%s", settings_sql,
                                   source->settings.read_only ? "SET default_transaction_read_only = on;" : "",
                                   version >= 150000 ? DATABASE_SQL("d.datlocprovider = 'c'") : DATABASE_SQL("true"));
    return sql != NULL && catalog_rows_set_up(link, sql, error);
}

bool postgres_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error) {
    static const char sql[] = "SELECT nspname FROM pg_catalog.pg_namespace"
                              " WHERE nspname NOT LIKE 'pg\\_%' AND nspname <> 'information_schema'";
    return catalog_rows_list_strings((Link *)base, sql, arena, out, error);
}

/* A name's collation is "C", so lower() maps only ASCII. */
#define NAME_FILTER                                                                                           \
    " JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE lower(n.nspname) = lower(@schema::name)" \
    " AND (@name::name IS NULL OR lower(c.relname) = lower(@name::name))"

#define COMMENT_OF_C                                                                                                  \
    "(SELECT description FROM pg_catalog.pg_description WHERE objoid = c.oid AND classoid = c.tableoid AND objsubid " \
    "= 0)"

#define READABLE_KINDS "('r', 'v', 'm', 'f', 'p')"

bool postgres_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error) {
    static const char tables[] = "SELECT n.nspname, c.relname, NULL, c.relkind, " COMMENT_OF_C
                                 " FROM pg_catalog.pg_class c" NAME_FILTER " AND c.relkind IN " READABLE_KINDS;
    static const char indexes[] = "SELECT n.nspname, c.relname, t.relname, 'i', NULL FROM pg_catalog.pg_index i"
                                  " JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid"
                                  " JOIN pg_catalog.pg_class t ON t.oid = i.indrelid" NAME_FILTER " AND i.indisvalid";
    return catalog_rows_list_names((Link *)base, filter.indexes ? indexes : tables, filter, arena, out, error);
}

/* clang-format off */
#define TABLE_OID \
    "(SELECT r.oid FROM pg_catalog.pg_class r WHERE r.relname = @name AND r.relkind IN " READABLE_KINDS \
    " AND r.relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = @schema))"

/* The last known rows in a page, or a guess, times the present number of pages. */
#define ROWS_OF(c) \
    "pg_relation_size(" c ".oid) / current_setting('block_size')::float8 * CASE WHEN " c ".relpages > 0" \
    " AND " c ".reltuples > 0 THEN " c ".reltuples / " c ".relpages ELSE 8000 / (28 + 12 * " c ".relnatts) + 1 END"

#define TABLE_SQL \
    "SELECT @schema, c.relname, c.relkind, " COMMENT_OF_C "," \
    " (CASE WHEN c.relkind IN ('r', 'm') THEN " ROWS_OF("c") " WHEN c.reltuples > 0 THEN c.reltuples" \
    "   WHEN c.relkind = 'p' THEN coalesce((SELECT nullif(sum(" ROWS_OF("p") "), 0) FROM pg_catalog.pg_inherits i" \
    "     JOIN pg_catalog.pg_class p ON p.oid = i.inhrelid WHERE i.inhparent = c.oid), -1) ELSE -1 END)::int8," \
    " CASE WHEN c.relhasrules OR c.relrowsecurity THEN 'rewritten' END," \
    " c.relhassubclass AND c.relkind <> 'p', CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) END" \
    " FROM pg_catalog.pg_class c WHERE c.oid = " TABLE_OID ";"

/* `b` follows each column through its domains to the base type. A foreign table does not enforce NOT NULL. */
#define COLUMNS_SQL \
    "WITH RECURSIVE b AS (SELECT attrelid, attnum, atttypid AS type, atttypmod AS modifier" \
    "   FROM pg_catalog.pg_attribute WHERE attrelid = " TABLE_OID " AND attnum > 0 AND NOT attisdropped" \
    "  UNION ALL SELECT b.attrelid, b.attnum, t.typbasetype, t.typtypmod FROM b," \
    "   LATERAL (SELECT * FROM pg_catalog.pg_type WHERE oid = b.type AND typtype = 'd' OFFSET 0) t)" \
    "SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull AND a.relkind <> 'f'," \
    " (SELECT pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE adrelid = b.attrelid AND adnum = b.attnum)," \
    " (SELECT description FROM pg_catalog.pg_description" \
    "   WHERE objoid = b.attrelid AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = b.attnum)," \
    " (CASE WHEN s.n_distinct < 0 THEN -s.n_distinct * greatest(a.reltuples, 0) ELSE s.n_distinct END)::int8," \
    " concat_ws(' ', CASE WHEN b.type <> a.atttypid THEN 'domain' END," \
    "  CASE WHEN t.typtype = 'e' THEN 'type=enum' WHEN t.typname = 'citext' THEN 'type=citext' END," \
    "  CASE WHEN a.attgenerated <> '' THEN 'generated' END, " \
    "  CASE a.attidentity WHEN 'a' THEN 'identity identity=always' WHEN 'd' THEN 'identity' END," \
    "  (SELECT CASE WHEN NOT collisdeterministic THEN 'collation=nondeterministic'" \
    "     WHEN collprovider = 'c' AND collcollate IN ('C', 'POSIX') THEN 'collation=c'" \
    "     ELSE 'collation=deterministic' END || ' collation=own'" \
    "   FROM pg_catalog.pg_collation WHERE oid = a.attcollation AND collprovider <> 'd'))," \
    " b.type, b.modifier, " POSTGRES_SUMMARY_FIELDS " FROM b," \
    " LATERAL (SELECT typtype, typname FROM pg_catalog.pg_type WHERE oid = b.type AND typtype <> 'd' OFFSET 0) t," \
    " LATERAL (SELECT a.*, c.relkind, c.reltuples FROM pg_catalog.pg_attribute a, pg_catalog.pg_class c" \
    "   WHERE a.attrelid = b.attrelid AND a.attnum = b.attnum AND c.oid = b.attrelid OFFSET 0) a" \
    " LEFT JOIN LATERAL (SELECT * FROM pg_catalog.pg_stats WHERE schemaname = @schema AND tablename = @name" \
    "   AND attname = a.attname LIMIT 1) s ON true ORDER BY b.attnum;"

#define COLUMN_NAME(table, number) \
    "(SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = " table " AND attnum = " number ")"

#define INDEXES_SQL \
    "SELECT c.relname, (SELECT amname FROM pg_catalog.pg_am WHERE oid = c.relam), i.indisunique, i.indisprimary," \
    " EXISTS (SELECT FROM pg_catalog.pg_constraint" \
    "   WHERE conrelid = i.indrelid AND conindid = c.oid AND contype <> 'f')," \
    " pg_get_expr(i.indpred, i.indrelid), " COLUMN_NAME("i.indrelid", "i.indkey[k]") "," \
    " CASE WHEN i.indkey[k] = 0 THEN pg_get_indexdef(c.oid, k + 1, true) END, i.indoption[k] & 1 = 1" \
    " FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid," \
    " unnest(ARRAY(SELECT generate_series(0, i.indnkeyatts - 1))) k" \
    " WHERE i.indrelid = " TABLE_OID " AND i.indisvalid ORDER BY 1, k;"

#define CHECKS_SQL \
    "SELECT conname, pg_get_expr(conbin, conrelid, true) FROM pg_catalog.pg_constraint" \
    " WHERE conrelid = " TABLE_OID " AND contype = 'c' ORDER BY 1;"

#define KEY_ACTION(letter) \
    "CASE " letter " WHEN 'c' THEN 'CASCADE' WHEN 'r' THEN 'RESTRICT' WHEN 'n' THEN 'SET NULL'" \
    " WHEN 'd' THEN 'SET DEFAULT' END"

#define FOREIGN_KEYS_SQL \
    "SELECT f.conname, (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = t.relnamespace), t.relname, " \
    KEY_ACTION("f.confupdtype") ", " KEY_ACTION("f.confdeltype") ", " \
    COLUMN_NAME("f.conrelid", "k.own") ", " COLUMN_NAME("f.confrelid", "k.target") \
    " FROM pg_catalog.pg_constraint f JOIN pg_catalog.pg_class t ON t.oid = f.confrelid," \
    " unnest(f.conkey, f.confkey) WITH ORDINALITY k(own, target, position)" \
    " WHERE f.conrelid = " TABLE_OID " AND f.contype = 'f' AND (f.conparentid = 0 OR NOT t.relispartition)" \
    " ORDER BY 1, k.position"
/* clang-format on */

bool postgres_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out, Error *error) {
    static const char sql[] = "SELECT n.nspname, c.relname, NULL, c.relkind, NULL FROM pg_catalog.pg_class c"
                              " JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid IN"
                              " (SELECT conrelid FROM pg_catalog.pg_constraint WHERE confrelid = " TABLE_OID ")";
    NameFilter filter = {.schema = table->remote_schema, .name = table->name};
    return catalog_rows_list_names((Link *)base, sql, filter, arena, out, error);
}

/* The types after jsonb mean something only in their own database, or have no binary form. */
static Type read_column_type(CatalogRow column) {
    TypeId id = type_from_oid((uint32_t)row_integer(column, CATALOG_COLUMN_OWN_FIELDS));
    TypeId element = type_element(id);
    if (element < TYPE_BOOL || (element > TYPE_JSONB && element != TYPE_OID)) return type_of(TYPE_NONE);
    return (Type){id, (int32_t)row_integer(column, CATALOG_COLUMN_OWN_FIELDS + 1), NULL};
}

static bool read_summary(Description *description, CatalogRow row, TableColumn *column) {
    return postgres_read_summary(description, row, CATALOG_COLUMN_OWN_FIELDS + 2, column);
}

/* A cast to text gives the default collation to a type that has none. */
static bool add_default_collations(Description *description) {
    const Table *table = description->table;
    const char *trait = traits_have(table->traits, "database_collation=c") ? "collation=c" : "collation=deterministic";
    for (size_t i = 0; i < table->column_count; i++) {
        TableColumn *column = &table->columns[i];
        if (!type_is_string(type_element(column->type.id)) || traits_have(column->traits, "collation=own")) continue;
        TRY(describe_trait(description, &column->traits, trait));
    }
    return true;
}

bool postgres_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out,
                       Error *error) {
    static const char sql[] = TABLE_SQL COLUMNS_SQL INDEXES_SQL CHECKS_SQL FOREIGN_KEYS_SQL;
    Description description = {base->source, out, arena, error};
    return catalog_rows_describe((Link *)base, sql, (CatalogTarget){schema, name},
                                 (ColumnReader){read_column_type, read_summary}, &description) &&
           add_default_collations(&description) &&
           (out->name == NULL || postgres_add_shadows((Link *)base, &description));
}
