/* source/h2/describe.c: each call is one round trip.
 *
 * Traits of a table:
 *     version=2.1
 *     database_collation=none, database_collation=other     the latter after SET COLLATION
 *     ignorecase             after SET IGNORECASE TRUE, which also rules CAST AS VARCHAR
 * Traits of a column:
 *     collation=binary, collation=ignorecase, collation=other     on all text; the last after SET COLLATION
 *     type=ignorecase        VARCHAR_IGNORECASE, whatever the database's collation
 *     type=foreign           Weir lacks the type, so it must be selected as CAST(c AS VARCHAR)
 *     type=enum              beside type=foreign
 *     type=blob              must be selected as CAST(c AS VARBINARY)
 *     type=array             must be selected as CAST(c AS JSON): the server garbles an array's own text
 *     type=char, type=clob, type=tinyint, type=decfloat, type=json, type=interval
 *     nanoseconds            it may hold finer times than Weir reads
 *     pseudo                 the row identity _ROWID_, whose name must not be quoted
 *     generated, identity, identity=always
 */
#include "source/h2/describe.h"

#include "source/libpq/catalog_rows.h"
#include "types/numeric.h"

enum { LONGEST_VARCHAR = 10485760, OLD_UNBOUNDED_LENGTH = 1048576 };

#define SETTING(name) \
    "(SELECT max(setting_value) FROM information_schema.settings WHERE upper(setting_name) = '" name "')"

bool h2_set_up(Link *link, Error *error) {
    static const char sql[] =
        "SET LAZY_QUERY_EXECUTION 1; SET TIME ZONE 'UTC'; SET " H2_OWN_LOCK_TIMEOUT " = LOCK_TIMEOUT();"
        "SELECT current_schema, concat_ws(' ', 'version=' || regexp_substr(h2version(), '^\\d+\\.\\d+'),"
        " CASE WHEN coalesce(" SETTING("COLLATION") ", 'OFF') = 'OFF' THEN 'database_collation=none'"
                                                    "   ELSE 'database_collation=other' END)";
    return catalog_rows_set_up(link, sql, error);
}

bool h2_list_schemas(SourceConnection *base, Arena *arena, List *out, Error *error) {
    static const char sql[] = "SELECT schema_name FROM information_schema.schemata"
                              " WHERE lower(schema_name) NOT IN ('information_schema', 'pg_catalog')";
    return catalog_rows_list_strings((Link *)base, sql, arena, out, error);
}

#define TABLE_KIND "CASE table_type WHEN 'VIEW' THEN 'v' ELSE 'r' END"
#define NAME_FILTER(column) \
    " WHERE lower(table_schema) = lower(@schema) AND (@name IS NULL OR lower(" column ") = lower(@name))"

bool h2_list_names(SourceConnection *base, NameFilter filter, Arena *arena, List *out, Error *error) {
    static const char tables[] = "SELECT table_schema, table_name, NULL, " TABLE_KIND
                                 ", nullif(remarks, '') FROM information_schema.tables" NAME_FILTER("table_name");
    static const char indexes[] =
        "SELECT table_schema, index_name, table_name, 'i', NULL FROM information_schema.indexes" NAME_FILTER(
            "index_name");
    return catalog_rows_list_names((Link *)base, filter.indexes ? indexes : tables, filter, arena, out, error);
}

/* clang-format off */
/* The plain test lets H2 look at one table only. The bytes decide, as the database's collation rules names too. */
#define OF_TABLE(t) \
    " " t ".table_name = @name AND stringtoutf8(" t ".table_name) = stringtoutf8(@name) AND" \
    " stringtoutf8(" t ".table_schema) = stringtoutf8(@schema)"

#define TABLE_SQL \
    "SELECT table_schema, table_name, " TABLE_KIND ", nullif(remarks, '')," \
    " CASE table_type WHEN 'VIEW' THEN -1 ELSE coalesce(row_count_estimate, -1) END," \
    " CASE WHEN upper(" SETTING("IGNORECASE") ") IN ('1', 'TRUE') THEN 'ignorecase' END, FALSE," \
    " CASE table_type WHEN 'VIEW' THEN (SELECT view_definition FROM information_schema.views v" \
    "   WHERE" OF_TABLE("v") ") END" \
    " FROM information_schema.tables t WHERE" OF_TABLE("t") ";"

/* A selectivity is the percentage of distinct values, and 50 until the table is analyzed. */
#define COLUMNS_SQL \
    "SELECT column_name, data_type_sql(table_schema, table_name, 'TABLE', dtd_identifier), is_nullable = 'NO'," \
    " column_default, nullif(remarks, ''), CASE WHEN selectivity <> 50 THEN selectivity * (SELECT row_count_estimate" \
    "   FROM information_schema.tables t WHERE" OF_TABLE("t") ") / 100 END," \
    " concat_ws(' ', CASE lower(data_type) WHEN 'varchar_ignorecase' THEN 'type=ignorecase' WHEN 'character' THEN 'type=char'" \
    "   WHEN 'character large object' THEN 'type=clob' WHEN 'binary large object' THEN 'type=blob' END," \
    "  CASE WHEN lower(data_type) IN ('enum', 'array', 'tinyint', 'decfloat', 'json', 'interval')" \
    "   THEN 'type=' || lower(data_type) END, CASE WHEN datetime_precision > 6 THEN 'nanoseconds' END," \
    "  CASE WHEN is_generated = 'ALWAYS' THEN 'generated' END, CASE WHEN is_identity = 'YES' THEN 'identity' END," \
    "  CASE identity_generation WHEN 'ALWAYS' THEN 'identity=always' END)," \
    " data_type, character_maximum_length, numeric_precision, numeric_scale, datetime_precision," \
    " CASE WHEN lower(data_type) = 'array' THEN (SELECT e.data_type FROM information_schema.element_types e" \
    "   WHERE e.object_name = @name AND e.object_schema = @schema AND e.object_type = 'TABLE'" \
    "   AND e.collection_type_identifier = c.dtd_identifier) END" \
    " FROM information_schema.columns c WHERE" OF_TABLE("c") " ORDER BY ordinal_position;"

#define INDEXES_SQL \
    "SELECT i.index_name, CASE WHEN i.index_type_name LIKE '%HASH%' THEN 'hash' ELSE 'btree' END," \
    " i.index_type_name = 'PRIMARY KEY' OR (i.index_type_name LIKE 'UNIQUE%'), i.index_type_name = 'PRIMARY KEY'," \
    " i.is_generated AND i.index_type_name <> 'INDEX', NULL, k.column_name, NULL, k.ordering_specification = 'DESC'" \
    " FROM information_schema.indexes i JOIN information_schema.index_columns k" \
    "  ON stringtoutf8(k.index_name) = stringtoutf8(i.index_name) WHERE" OF_TABLE("i") " AND" OF_TABLE("k") \
    " ORDER BY stringtoutf8(i.index_name), k.ordinal_position;"

#define CHECKS_SQL \
    "SELECT k.constraint_name, c.check_clause FROM information_schema.table_constraints k" \
    " LEFT JOIN information_schema.check_constraints c" \
    "  ON c.constraint_name = k.constraint_name AND c.constraint_schema = k.constraint_schema" \
    " WHERE" OF_TABLE("k") " AND k.constraint_type = 'CHECK' ORDER BY 1;"

/* The outer joins fix the order, so that a table without keys reads nothing more. */
#define FOREIGN_KEYS_SQL \
    "SELECT k.constraint_name, t.table_schema, t.table_name, r.update_rule, r.delete_rule, k.column_name, t.column_name" \
    " FROM information_schema.key_column_usage k LEFT JOIN information_schema.referential_constraints r" \
    "  ON r.constraint_name = k.constraint_name AND r.constraint_schema = k.constraint_schema" \
    " LEFT JOIN information_schema.key_column_usage t ON t.constraint_name = r.unique_constraint_name" \
    "  AND t.constraint_schema = r.unique_constraint_schema AND t.ordinal_position = k.position_in_unique_constraint" \
    " WHERE" OF_TABLE("k") " AND k.position_in_unique_constraint IS NOT NULL" \
    " ORDER BY stringtoutf8(k.constraint_name), k.ordinal_position"

/* clang-format on */

bool h2_list_referrers(SourceConnection *base, const Table *table, Arena *arena, List *out, Error *error) {
    static const char sql[] =
        "SELECT DISTINCT f.table_schema, f.table_name, NULL, 'r', NULL FROM information_schema.table_constraints t"
        " LEFT JOIN information_schema.referential_constraints r ON r.unique_constraint_name = t.constraint_name"
        "  AND r.unique_constraint_schema = t.constraint_schema LEFT JOIN information_schema.table_constraints f"
        "  ON f.constraint_name = r.constraint_name AND f.constraint_schema = r.constraint_schema"
        " WHERE f.table_name IS NOT NULL AND" OF_TABLE("t");
    NameFilter filter = {.schema = table->remote_schema, .name = table->name};
    return catalog_rows_list_names((Link *)base, sql, filter, arena, out, error);
}

enum {
    FIELD_TYPE = CATALOG_COLUMN_OWN_FIELDS,
    FIELD_LENGTH,
    FIELD_PRECISION,
    FIELD_SCALE,
    FIELD_FRACTION,
    FIELD_ELEMENT
};

static TypeId find_type(const char *name) {
    static const struct {
        const char *name;
        TypeId id;
    } types[] = {
        {"tinyint", TYPE_INT2},
        {"decfloat", TYPE_NUMERIC},
        {"varchar_ignorecase", TYPE_VARCHAR},
        {"character large object", TYPE_TEXT},
        {"binary", TYPE_BYTEA},
        {"binary varying", TYPE_BYTEA},
        {"binary large object", TYPE_BYTEA},
        {"time", TYPE_TIME},
        {"timestamp", TYPE_TIMESTAMP},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (string_equal_folded(types[i].name, name)) return types[i].id;
    }
    for (TypeId id = TYPE_BOOL; id <= TYPE_JSON; id++) {
        if (string_equal_folded(type_name(id), name)) return id;
    }
    return TYPE_NONE;
}

/* Only these elements keep their value in JSON. */
static Type array_type(TypeId element) {
    if (element == TYPE_VARCHAR) element = TYPE_TEXT;
    bool is_readable = element == TYPE_BOOL || type_is_integer(element) || element == TYPE_FLOAT8 ||
                       element == TYPE_NUMERIC || element == TYPE_TEXT;
    return type_of(is_readable ? ARRAY_OF(element) : TYPE_NONE);
}

static Type read_column_type(CatalogRow column) {
    const char *name = row_text(column, FIELD_TYPE);
    if (string_equal_folded(name, "array")) return array_type(find_type(row_text(column, FIELD_ELEMENT)));
    Type type = type_of(find_type(name));
    int64_t length = row_integer(column, FIELD_LENGTH), precision = row_integer(column, FIELD_PRECISION);
    int64_t scale = row_integer(column, FIELD_SCALE), fraction = row_integer(column, FIELD_FRACTION);
    if (type.id == TYPE_VARCHAR || type.id == TYPE_BPCHAR) {
        bool is_bounded = length <= LONGEST_VARCHAR && length != OLD_UNBOUNDED_LENGTH;
        if (is_bounded) type.modifier = length_modifier((int)length);
        if (!is_bounded && string_equal_folded(name, "character varying")) type.id = TYPE_TEXT;
    } else if (string_equal_folded(name, "numeric") && MAX(precision, scale) <= NUMERIC_MAX_PRECISION) {
        type.modifier = numeric_modifier((int)precision, (int)scale);
    } else if ((type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ) && fraction < 6) {
        type.modifier = (int32_t)fraction;
    }
    return type;
}

static bool add_collations(Description *description) {
    const Table *table = description->table;
    bool is_collated = traits_have(table->traits, "database_collation=other");
    for (size_t i = 0; i < table->column_count; i++) {
        TableColumn *column = &table->columns[i];
        if (!type_is_string(type_element(column->type.id))) continue;
        bool ignores_case = traits_have(column->traits, "type=ignorecase");
        const char *trait = is_collated    ? "collation=other"
                            : ignores_case ? "collation=ignorecase"
                                           : "collation=binary";
        TRY(describe_trait(description, &column->traits, trait));
    }
    return true;
}

bool h2_describe(SourceConnection *base, const char *schema, const char *name, Arena *arena, Table *out, Error *error) {
    static const char sql[] = TABLE_SQL COLUMNS_SQL INDEXES_SQL CHECKS_SQL FOREIGN_KEYS_SQL;
    Description description = {base->source, out, arena, error};
    return catalog_rows_describe((Link *)base, sql, (CatalogTarget){schema, name}, (ColumnReader){read_column_type},
                                 &description) &&
           add_collations(&description);
}
