/* extensions/skipping/commands.c:
 *
 *     CREATE INDEX [IF NOT EXISTS] [name] ON t USING minmax (a, ...)
 *     REINDEX {INDEX name | TABLE t}
 *     DROP INDEX [IF EXISTS] name [ON t]
 *     SHOW INDEXES FROM t */
#include <strings.h>

#include "skipping.h"

typedef struct Request {
    const char *schema, *name; /* of the index; either may be NULL */
    const char *table;         /* as SQL; may be NULL but in CREATE INDEX */
    Fields columns;
    bool is_optional; /* IF EXISTS, or IF NOT EXISTS */
} Request;

/* ---- Finding indexes ---- */

/* The length of the schema in a name that weir_plan_table gave. */
static size_t schema_length(const char *table) {
    bool is_quoted = false;
    size_t length = 0;
    for (; table[length] != '\0' && (is_quoted || table[length] != '.'); length++) is_quoted ^= table[length] == '"';
    return length;
}

static bool is_in_schema(const char *table, const char *schema, size_t length) {
    return schema != NULL && schema_length(table) == length && strncmp(table, schema, length) == 0;
}

/* The next entry, from this one on, of an index that the request names. The schema is as SQL. */
static const WeirEntry *next_named(const WeirEntry *entry, const char *schema, size_t length, const char *name) {
    for (; entry->key != NULL; entry++) {
        if (same(entry->key + strlen(INDEX_PREFIX), name) &&
            (schema == NULL || is_in_schema(entry->table, schema, length)))
            return entry;
    }
    return NULL;
}

static const WeirEntry *find_index(weir_context *c, const weir_plan *scan, const Request *request) {
    size_t length = request->schema != NULL ? strlen(request->schema) : 0;
    const WeirEntry *found = next_named(weir_store_list(c, scan, INDEX_PREFIX), request->schema, length, request->name);
    if (found != NULL && next_named(found + 1, request->schema, length, request->name) != NULL)
        weir_fail(c, "42P09", "index name \"%s\" is ambiguous\nPut its table's schema before it.", request->name);
    return found;
}

/* ---- Building ---- */

static bool is_current(weir_context *c, const weir_plan *scan, const Fields *columns, const WeirFile *file) {
    Range range;
    for (int i = 0; i < columns->count; i++) {
        if (!range_find(c, scan, columns->items[i], file, &range)) return false;
    }
    return true;
}

/* Those that are stored again afterwards stay. */
static void remove_ranges(weir_context *c, const weir_plan *scan, const char *column) {
    for (const WeirEntry *entry = weir_store_list(c, scan, range_key(c, column, "")); entry->key != NULL; entry++)
        weir_store_put(c, scan, entry->key, NULL);
}

static void index_file(weir_context *c, const weir_plan *scan, const Fields *columns, const char *select,
                       const WeirFile *file) {
    bool is_kept = is_current(c, scan, columns, file);
    if (!is_kept) {
        weir_query_file(c, scan, file, select);
        if (!weir_read(c, 0)) return;
    }
    for (int i = 0; i < columns->count; i++) {
        Range range = {0};
        if (is_kept && !range_find(c, scan, columns->items[i], file, &range)) continue;
        if (!is_kept)
            range = (Range){weir_get_int64(c, 3 * i) != 0, weir_get_text(c, 3 * i + 1), weir_get_text(c, 3 * i + 2)};
        range_store(c, scan, columns->items[i], file, range);
    }
}

/* Reads only the files that have changed since their ranges were taken. */
static void build(weir_context *c, const weir_plan *scan, const Fields *columns, const WeirFile *files) {
    const char *select = "";
    for (int i = 0; i < columns->count; i++) {
        const char *name = weir_quote(c, columns->items[i], '"');
        select =
            weir_print(c, "%s%scount(*) > count(%s), min(%s), max(%s)", select, i > 0 ? ", " : "", name, name, name);
        remove_ranges(c, scan, columns->items[i]);
    }
    for (const WeirFile *file = files; file != NULL && file->path != NULL && !weir_failed(c); file++)
        index_file(c, scan, columns, select, file);
}

/* ---- Commands ---- */

static bool has_range(const char *type) {
    static const char *const types[] = {"smallint",
                                        "integer",
                                        "bigint",
                                        "numeric",
                                        "real",
                                        "double precision",
                                        "text",
                                        "character varying",
                                        "character",
                                        "date",
                                        "time without time zone",
                                        "timestamp without time zone",
                                        "timestamp with time zone",
                                        "interval"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (same(types[i], type)) return true;
    }
    return false;
}

/* As the table spells it. A name without an exact match finds the column that has it in another case. */
static const char *find_column(weir_context *c, const weir_plan *scan, const char *name) {
    const weir_expr *column, *found = NULL;
    for (int i = 0; (column = weir_plan_column(c, scan, i)) != NULL; i++) {
        const char *own = weir_expr_name(c, column);
        if (same(own, name) || (found == NULL && strcasecmp(own, name) == 0)) found = column;
    }
    if (found == NULL) weir_fail(c, "42703", "column \"%s\" does not exist", name);
    if (!has_range(weir_expr_type(c, found)))
        weir_fail(c, "0A000", "a minmax index on type %s is not supported", weir_expr_type(c, found));
    return weir_expr_name(c, found);
}

static bool is_taken(weir_context *c, const char *table, const char *name) {
    return next_named(weir_store_list(c, NULL, INDEX_PREFIX), table, schema_length(table), name) != NULL;
}

static const char *make_up_name(weir_context *c, const char *table, const Fields *columns) {
    const char *own = table + schema_length(table) + 1;
    own += *own == '"';
    for (int number = 0;; number++) {
        const char *name = weir_print(c, "%.*s_%s_idx%.0d", (int)strcspn(own, "\""), own, columns->items[0], number);
        if (name == NULL || !is_taken(c, table, name)) return name;
    }
}

static void create_index(weir_context *c, void *data, void *state) {
    Request request = *(const Request *)data;
    const weir_plan *scan = weir_plan_scan(c, request.table, "CREATE");
    const char *table = weir_plan_table(c, scan);
    const WeirFile *files = weir_files(c, scan);
    if (files == NULL)
        weir_fail(c, "0A000", "a minmax index is not supported on %s, whose rows are not in files", table);
    for (int i = 0; i < request.columns.count; i++)
        request.columns.items[i] = find_column(c, scan, request.columns.items[i]);
    if (weir_failed(c)) return;
    if (request.name == NULL) request.name = make_up_name(c, table, &request.columns);
    if (!is_taken(c, table, request.name)) {
        build(c, scan, &request.columns, files);
        weir_store_put(c, scan, weir_print(c, INDEX_PREFIX "%s", request.name), fields_pack(c, &request.columns));
    } else if (request.is_optional) {
        weir_notice(c, weir_print(c, "relation \"%s\" already exists, skipping", request.name));
    } else {
        weir_fail(c, "42P07", "relation \"%s\" already exists", request.name);
    }
}

static const WeirEntry *require_index(weir_context *c, const Request *request) {
    const WeirEntry *entry =
        find_index(c, request->table != NULL ? weir_plan_scan(c, request->table, "CREATE") : NULL, request);
    if (entry == NULL && request->is_optional)
        weir_notice(c, weir_print(c, "index \"%s\" does not exist, skipping", request->name));
    else if (entry == NULL)
        weir_fail(c, "42704", "minmax index \"%s\" does not exist", request->name);
    return entry;
}

static void reindex(weir_context *c, void *data, void *state) {
    const Request *request = data;
    const WeirEntry *only = request->name != NULL ? require_index(c, request) : NULL;
    const weir_plan *scan = weir_plan_scan(c, only != NULL ? only->table : request->table, "CREATE");
    const WeirFile *files = weir_files(c, scan);
    if (files == NULL) weir_fail(c, "0A000", "REINDEX is supported only for minmax indexes");
    for (const WeirEntry *entry = weir_store_list(c, scan, INDEX_PREFIX); entry->key != NULL; entry++) {
        Fields columns = fields_unpack(c, entry->value);
        if (only == NULL || same(entry->key, only->key)) build(c, scan, &columns, files);
    }
}

static void drop_index(weir_context *c, void *data, void *state) {
    const WeirEntry *entry = require_index(c, data);
    if (entry == NULL) return;
    const weir_plan *scan = weir_plan_scan(c, entry->table, "CREATE");
    Fields columns = fields_unpack(c, entry->value);
    for (int i = 0; i < columns.count; i++) {
        if (!column_is_indexed(c, scan, columns.items[i], entry->key)) remove_ranges(c, scan, columns.items[i]);
    }
    weir_store_put(c, scan, entry->key, NULL);
}

/* ---- Parsing ---- */

static void take(weir_context *c, const char *tag, WeirAction *run, Request request) {
    weir_expect(c, "");
    Request *kept = weir_alloc(c, sizeof *kept);
    if (kept != NULL) *kept = request;
    weir_command(c, tag, run, kept);
}

static void parse_create(weir_context *c, bool is_unique) {
    Request request = {.is_optional = weir_accept(c, "if not exists")};
    if (!weir_accept(c, "on") && ((request.name = weir_take(c, WEIR_TOKEN_NAME)) == NULL || !weir_accept(c, "on")))
        return;
    request.table = weir_take(c, WEIR_TOKEN_TABLE);
    if (request.table == NULL || !weir_accept(c, "using minmax")) return;
    if (is_unique) weir_fail(c, "0A000", "a minmax index cannot be unique");
    weir_expect(c, "(");
    bool is_plain = true;
    do {
        const char *column = weir_take(c, WEIR_TOKEN_NAME);
        is_plain = column != NULL && request.columns.count < MOST_INDEX_COLUMNS;
        if (is_plain) request.columns.items[request.columns.count++] = column;
    } while (is_plain && weir_accept(c, ","));
    if (!is_plain || !weir_accept(c, ")") || !weir_accept(c, ""))
        weir_fail(c, "0A000", "a minmax index takes only a list of up to %d columns", MOST_INDEX_COLUMNS);
    take(c, "CREATE INDEX", create_index, request);
}

static bool parse_index_name(weir_context *c, Request *request) {
    request->name = weir_take(c, WEIR_TOKEN_NAME);
    if (request->name != NULL && weir_accept(c, ".")) {
        request->schema = weir_quote(c, request->name, '"');
        request->name = weir_take(c, WEIR_TOKEN_NAME);
    }
    return request->name != NULL;
}

/* The table's scan, if it has a minmax index. One that by its name cannot is not looked up, and so is left to Weir. */
static const weir_plan *find_indexed_table(weir_context *c, const char *name, const char *privilege) {
    const char *dot = strrchr(name, '.'), *last = dot != NULL ? dot + 1 : name;
    last += *last == '"';
    for (const WeirEntry *entry = weir_store_list(c, NULL, INDEX_PREFIX); entry->key != NULL; entry++) {
        const char *own = strrchr(entry->table, '.') + 1;
        own += *own == '"';
        if (strcspn(own, "\"") != strcspn(last, "\"") || strncasecmp(own, last, strcspn(own, "\"")) != 0) continue;
        const weir_plan *scan = weir_plan_scan(c, name, privilege);
        return weir_store_list(c, scan, INDEX_PREFIX)->key != NULL ? scan : NULL;
    }
    return NULL;
}

/* An index of any other kind is left to Weir. */
static void parse_drop(weir_context *c) {
    Request request = {.is_optional = weir_accept(c, "if exists")};
    bool is_list = false, has_own = false;
    while (parse_index_name(c, &request) && weir_accept(c, ",")) {
        is_list = true;
        has_own |= find_index(c, NULL, &request) != NULL;
        request.schema = NULL;
    }
    if (request.name == NULL) return;
    if (is_list && (has_own || find_index(c, NULL, &request) != NULL))
        weir_fail(c, "0A000", "a minmax index must be dropped by itself");
    if (is_list) return;
    if (weir_accept(c, "on") && (request.table = weir_take(c, WEIR_TOKEN_TABLE)) == NULL) return;
    if (!weir_accept(c, "cascade")) weir_accept(c, "restrict");
    if (!weir_accept(c, "")) return;
    if (request.table != NULL ? find_indexed_table(c, request.table, "CREATE") != NULL
                              : find_index(c, NULL, &request) != NULL)
        take(c, "DROP INDEX", drop_index, request);
}

/* A table in files has no index of another kind. */
static const char *parse_show(weir_context *c) {
    bool names_table = weir_accept(c, "from") || weir_accept(c, "in") || weir_accept(c, "on");
    const char *name = names_table ? weir_take(c, WEIR_TOKEN_TABLE) : NULL;
    const char *table =
        name != NULL && weir_accept(c, "") ? weir_plan_table(c, find_indexed_table(c, name, "SELECT")) : NULL;
    if (table == NULL) return NULL;
    return weir_print(c,
                      "SELECT name, columns AS keys, 'index' AS kind, 'minmax' AS method, NULL AS predicate"
                      " FROM minmax_indexes() WHERE table_name = %s ORDER BY 1",
                      weir_quote(c, table, '\''));
}

const char *parse_index_command(weir_context *c, void *data, const char *sql) {
    Request request = {0};
    if (weir_accept(c, "show indexes") || weir_accept(c, "show index")) return parse_show(c);
    if (weir_accept(c, "create index"))
        parse_create(c, false);
    else if (weir_accept(c, "create unique index"))
        parse_create(c, true);
    else if (weir_accept(c, "drop index"))
        parse_drop(c);
    else if ((weir_accept(c, "reindex index") && parse_index_name(c, &request)) ||
             (weir_accept(c, "reindex table") && (request.table = weir_take(c, WEIR_TOKEN_TABLE)) != NULL))
        take(c, "REINDEX", reindex, request);
    return NULL;
}
