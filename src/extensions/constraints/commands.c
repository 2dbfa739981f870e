/* extensions/constraints/commands.c:
 *
 *     ALTER TABLE t ADD [CONSTRAINT name] FOREIGN KEY (a, ...) REFERENCES u [(b, ...)] [NOT ENFORCED] RELY
 *     ALTER TABLE t ADD [CONSTRAINT name] {PRIMARY KEY | UNIQUE} (a, ...) [NOT ENFORCED] RELY
 *     ALTER TABLE t DROP CONSTRAINT [IF EXISTS] name */
#include <strings.h>

#include "constraints.h"

#define TAG "ALTER TABLE"

typedef struct Drop {
    const char *table, *name;
    bool if_exists;
} Drop;

/* ---- Running ---- */

/* A key changes every user's answers if it is wrong. */
static const weir_plan *open_table(weir_context *c, const char *name) {
    if (!weir_statement(c)->is_administrator)
        weir_fail(c, "42501", "permission denied: RELY constraints are for administrators");
    const weir_plan *scan = weir_plan_scan(c, name, "SELECT");
    const char *table = weir_plan_table(c, scan);
    if (table != NULL && strncmp(table, "pg_temp.", strlen("pg_temp.")) == 0)
        weir_fail(c, "0A000", "RELY constraints on temporary tables are not supported");
    return weir_failed(c) ? NULL : scan;
}

/* As in a query, a name without an exact match finds the only column that has it in another case. */
static const weir_expr *find_column(weir_context *c, const weir_plan *scan, const char *name) {
    const weir_expr *column, *folded = NULL;
    int folded_count = 0;
    for (int i = 0; (column = weir_plan_column(c, scan, i)) != NULL; i++) {
        if (same(weir_expr_name(c, column), name)) return column;
        if (strcasecmp(weir_expr_name(c, column), name) == 0 && folded_count++ == 0) folded = column;
    }
    if (folded_count != 1)
        weir_fail(c, "42703", "column \"%s\" of table %s does not exist", name, weir_plan_table(c, scan));
    return folded;
}

static bool has_name(const Names *names, int count, const char *name) {
    for (int i = 0; i < count; i++) {
        if (same(names->items[i], name)) return true;
    }
    return false;
}

static void spell_as_source(weir_context *c, const weir_plan *scan, Names *names) {
    for (int i = 0; i < names->count; i++) {
        names->items[i] = weir_expr_name(c, find_column(c, scan, names->items[i]));
        if (has_name(names, i, names->items[i]))
            weir_fail(c, "42701", "column \"%s\" appears twice in the key", names->items[i]);
    }
}

static const Key *find_key(weir_context *c, const weir_plan *table, const char *name) {
    const Key *key = keys_list(c, table);
    while (key->name != NULL && !same(key->name, name)) key++;
    return key->name != NULL ? key : NULL;
}

static const Key *find_primary_key(weir_context *c, const weir_plan *table) {
    const Key *key = keys_list(c, table);
    while (key->name != NULL && key->kind != KEY_PRIMARY) key++;
    return key->name != NULL ? key : NULL;
}

/* Starts a query of the columns of the table's own unique indexes: the index, whether it is primary, and a name. */
static void query_source_keys(weir_context *c, const char *table) {
    weir_query(
        c, weir_print(c,
                      "SELECT i.indexrelid::int8, i.indisprimary, a.attname FROM pg_catalog.pg_index i"
                      " CROSS JOIN pg_catalog.unnest(i.indkey::int2[]) WITH ORDINALITY AS k (attnum, place)"
                      " LEFT JOIN (SELECT * FROM pg_catalog.pg_attribute WHERE attrelid = %1$s::regclass) a"
                      " ON a.attnum = k.attnum"
                      " WHERE i.indrelid = %1$s::regclass AND i.indisunique AND i.indpred IS NULL ORDER BY 1, k.place",
                      weir_quote(c, table, '\'')));
}

static Names primary_key_of(weir_context *c, const weir_plan *table) {
    const Key *declared = find_primary_key(c, table);
    if (declared != NULL) return declared->columns;
    Names names = {0};
    query_source_keys(c, weir_plan_table(c, table));
    while (weir_read(c, 0) && names.count < MOST_KEY_COLUMNS) {
        if (weir_get_int64(c, 1)) names.items[names.count++] = weir_print(c, "%s", weir_get_text(c, 2));
    }
    if (names.count == 0)
        weir_fail(c, "42704", "there is no primary key for referenced table %s", weir_plan_table(c, table));
    return names;
}

static bool has_source_key(weir_context *c, const char *table, const Names *columns) {
    bool is_covered = false;
    query_source_keys(c, table);
    for (int64_t index = 0; weir_read(c, 0);) {
        if (weir_get_int64(c, 0) != index && is_covered) break;
        is_covered =
            (is_covered || weir_get_int64(c, 0) != index) && has_name(columns, columns->count, weir_get_text(c, 2));
        index = weir_get_int64(c, 0);
    }
    return is_covered;
}

static bool has_declared_key(weir_context *c, const weir_plan *table, const Names *columns) {
    for (const Key *key = keys_list(c, table); key->name != NULL; key++) {
        bool is_covered = key->kind != KEY_FOREIGN;
        for (int i = 0; i < key->columns.count; i++)
            is_covered &= has_name(columns, columns->count, key->columns.items[i]);
        if (is_covered) return true;
    }
    return false;
}

/* A file has no keys, so where none is known the rows are asked. */
static void require_unique(weir_context *c, const Key *key, const weir_plan *target) {
    if (has_declared_key(c, target, &key->target_columns) || has_source_key(c, key->target, &key->target_columns))
        return;
    const char *columns = names_text(c, &key->target_columns);
    weir_query(c, weir_print(c, "SELECT 1 FROM %s WHERE ROW(%s) IS NOT NULL GROUP BY %s HAVING count(*) > 1 LIMIT 1",
                             key->target, columns, columns));
    if (weir_read(c, 0))
        weir_fail(c, "42830", "the referenced columns (%s) of table %s are not unique", columns, key->target);
}

static const weir_plan *settle_target(weir_context *c, Key *key, const weir_plan *table) {
    const weir_plan *target = open_table(c, key->target);
    key->target = weir_plan_table(c, target);
    if (key->target_columns.count == 0) key->target_columns = primary_key_of(c, target);
    if (weir_failed(c)) return NULL;
    spell_as_source(c, target, &key->target_columns);
    if (key->target_columns.count != key->columns.count)
        weir_fail(c, "42830", "number of referencing and referenced columns for foreign key disagree");
    for (int i = 0; i < key->columns.count && !weir_failed(c); i++) {
        const weir_expr *pair[] = {find_column(c, table, key->columns.items[i]),
                                   find_column(c, target, key->target_columns.items[i])};
        weir_expr_make(c, "$1 = $2", 2, pair); /* fails for types that cannot be compared */
    }
    if (!weir_failed(c)) require_unique(c, key, target);
    return target;
}

static const char *make_up_name(weir_context *c, const Key *key, const weir_plan *table) {
    const char *stem = "";
    for (int i = 0; key->kind != KEY_PRIMARY && i < key->columns.count; i++)
        stem = weir_print(c, "%s%.20s_", stem, key->columns.items[i]);
    const char *suffix = key->kind == KEY_PRIMARY ? "pkey" : key->kind == KEY_UNIQUE ? "key" : "fkey";
    for (int number = 0;; number++) {
        const char *name = weir_print(c, "%s%s%.0d", key->columns.count <= 2 ? stem : "", suffix, number);
        if (find_key(c, table, name) == NULL) return name;
    }
}

static void add_key(weir_context *c, void *data, void *state) {
    Key key = *(const Key *)data;
    const weir_plan *table = open_table(c, key.table);
    key.table = weir_plan_table(c, table);
    spell_as_source(c, table, &key.columns);
    if (weir_failed(c)) return;
    if (key.name == NULL) key.name = make_up_name(c, &key, table);
    if (find_key(c, table, key.name) != NULL)
        weir_fail(c, "42710", "constraint \"%s\" for table %s already exists", key.name, key.table);
    if (key.kind == KEY_PRIMARY && find_primary_key(c, table) != NULL)
        weir_fail(c, "42P16", "multiple primary keys for table %s are not allowed", key.table);
    const weir_plan *target = key.kind == KEY_FOREIGN ? settle_target(c, &key, table) : NULL;
    if (!weir_failed(c)) key_store(c, &key, table, target);
}

/* A foreign key's mark stays, as its table may be out of reach, and means nothing without the key. */
static void drop_key(weir_context *c, void *data, void *state) {
    const Drop *drop = data;
    const weir_plan *table = open_table(c, drop->table);
    if (table == NULL) return;
    const char *missing =
        weir_print(c, "RELY constraint \"%s\" of table %s does not exist", drop->name, weir_plan_table(c, table));
    if (find_key(c, table, drop->name) != NULL)
        weir_store_put(c, table, key_entry_name(c, drop->name), NULL);
    else if (drop->if_exists)
        weir_notice(c, weir_print(c, "%s, skipping", missing));
    else
        weir_fail(c, "42704", "%s", missing);
}

/* ---- Parsing ---- */

static const char *require(weir_context *c, int token) {
    const char *text = weir_take(c, token);
    if (text == NULL) weir_expect(c, NULL);
    return text;
}

/* After the opening bracket. */
static void parse_names(weir_context *c, Names *names) {
    do {
        if (names->count == MOST_KEY_COLUMNS)
            weir_fail(c, "54011", "a key can have at most %d columns", MOST_KEY_COLUMNS);
        else
            names->items[names->count++] = require(c, WEIR_TOKEN_NAME);
    } while (weir_accept(c, ","));
    weir_expect(c, ")");
}

/* A key without RELY is one to be enforced, and so is left to Weir. */
static void parse_add(weir_context *c, Key key) {
    if (weir_accept(c, "constraint")) key.name = weir_take(c, WEIR_TOKEN_NAME);
    key.kind = weir_accept(c, "foreign key (")   ? KEY_FOREIGN
               : weir_accept(c, "primary key (") ? KEY_PRIMARY
               : weir_accept(c, "unique (")      ? KEY_UNIQUE
                                                 : 0;
    if (key.kind == 0) return;
    parse_names(c, &key.columns);
    if (key.kind == KEY_FOREIGN) {
        weir_expect(c, "references");
        key.target = require(c, WEIR_TOKEN_TABLE);
        if (weir_accept(c, "(")) parse_names(c, &key.target_columns);
    }
    weir_accept(c, "not enforced");
    if (!weir_accept(c, "rely")) return;
    weir_expect(c, "");
    Key *kept = weir_alloc(c, sizeof *kept);
    if (kept != NULL) *kept = key;
    weir_command(c, TAG, add_key, kept);
}

static void parse_drop(weir_context *c, const char *table) {
    Drop *drop = weir_alloc(c, sizeof *drop);
    if (drop == NULL) return;
    drop->table = table;
    drop->if_exists = weir_accept(c, "if exists");
    drop->name = require(c, WEIR_TOKEN_NAME);
    weir_expect(c, "");
    weir_command(c, TAG, drop_key, drop);
}

const char *parse_alter_table(weir_context *c, void *data, const char *sql) {
    if (weir_accept(c, "show constraints")) {
        weir_expect(c, "");
        return "SELECT * FROM rely_constraints() ORDER BY 1, 2";
    }
    if (!weir_accept(c, "alter table")) return NULL;
    weir_accept(c, "only");
    const char *table = weir_take(c, WEIR_TOKEN_TABLE);
    if (table != NULL && weir_accept(c, "add"))
        parse_add(c, (Key){table});
    else if (table != NULL && weir_accept(c, "drop constraint"))
        parse_drop(c, table);
    return NULL;
}
