/* dialect/dialect.c: answers questions about a loaded dialect. */
#include "dialect/entry.h"

const char *dialect_name(const Dialect *dialect) { return dialect->name; }

bool dialect_has(const Dialect *dialect, Feature feature) { return dialect->features[feature]; }

size_t dialect_limit(const Dialect *dialect, Limit limit) { return dialect->limits[limit]; }

const char *feature_name(Feature feature) {
    static const char *const names[FEATURE_COUNT] = {
        [FEATURE_JOIN] = "join",
        [FEATURE_LEFT_JOIN] = "left_join",
        [FEATURE_FULL_JOIN] = "full_join",
        [FEATURE_NESTED_JOIN] = "nested_join",
        [FEATURE_HASH_JOIN] = "hash_join",
        [FEATURE_AUTOMATIC_INDEX] = "automatic_index",
        [FEATURE_SUBQUERY] = "subquery",
        [FEATURE_EXISTS] = "exists",
        [FEATURE_SUBQUERIES_AS_JOINS] = "subqueries_as_joins",
        [FEATURE_PLAIN_LIMITS] = "plain_limits",
        [FEATURE_VALUES] = "values",
        [FEATURE_GROUP_BY] = "group_by",
        [FEATURE_GROUP_BY_EXPRESSION] = "group_by_expression",
        [FEATURE_GROUP_BY_NAME] = "group_by_name",
        [FEATURE_GROUPING_SETS] = "grouping_sets",
        [FEATURE_AGGREGATE_FILTER] = "aggregate_filter",
        [FEATURE_AGGREGATE_ORDER] = "aggregate_order",
        [FEATURE_WINDOW] = "window",
        [FEATURE_FRAME_GROUPS] = "frame_groups",
        [FEATURE_FRAME_EXCLUSION] = "frame_exclusion",
        [FEATURE_FRAME_RANGE_OFFSET] = "frame_range_offset",
        [FEATURE_UNION_ALL] = "union_all",
        [FEATURE_INTERSECT] = "intersect_except",
        [FEATURE_INTERSECT_ALL] = "intersect_except_all",
        [FEATURE_SELECT_WITHOUT_FROM] = "select_without_from",
        [FEATURE_WITH] = "with",
        [FEATURE_RECURSIVE] = "with_recursive",
        [FEATURE_SHARED_SETTINGS] = "shared_settings",
        [FEATURE_SLOW_ARITHMETIC] = "slow_arithmetic",
        [FEATURE_UNTYPED_NULL] = "untyped_null",
        [FEATURE_BACKSLASH_ESCAPES] = "backslash_escapes",
        [FEATURE_TRANSACTIONAL_DDL] = "transactional_ddl",
        [FEATURE_INDEX_EXPRESSION] = "index_expression",
        [FEATURE_INDEX_WHERE] = "index_where",
        [FEATURE_INDEX_INCLUDE] = "index_include",
        [FEATURE_ON_CONFLICT] = "on_conflict",
        [FEATURE_UPDATE_FROM] = "update_from",
        [FEATURE_DELETE_USING] = "delete_using",
        [FEATURE_DELETE_NAMES_ALIAS] = "delete_names_alias",
        [FEATURE_QUALIFIED_RETURNING] = "qualified_returning",
        [FEATURE_ASSIGNMENT_CHECKS] = "assignment_checks",
        [FEATURE_STATEMENT_SNAPSHOT] = "statement_snapshot",
        [FEATURE_WEIR_EXPRESSIONS] = "weir_expressions",
        [FEATURE_INDEX_NULLS] = "index_nulls",
        [FEATURE_INDEX_OPTIONS] = "index_options",
    };
    return names[feature];
}

const char *limit_name(Limit limit) {
    static const char *const names[LIMIT_COUNT] = {
        [LIMIT_DEPTH] = "depth",   [LIMIT_HEIGHT] = "height",     [LIMIT_SUBQUERIES] = "subqueries",
        [LIMIT_LENGTH] = "length", [LIMIT_COLUMNS] = "columns",   [LIMIT_PARAMETERS] = "parameters",
        [LIMIT_TABLES] = "tables", [LIMIT_BRANCHES] = "branches", [LIMIT_DIGITS] = "digits",
    };
    return names[limit];
}

const char *entry_kind_name(EntryKind kind) {
    static const char *const names[ENTRY_KIND_COUNT] = {
        [ENTRY_EXACT] = "exact",   [ENTRY_EQUIVALENT] = "equivalent", [ENTRY_APPROXIMATE] = "approximate",
        [ENTRY_FILTER] = "filter", [ENTRY_SUPERSET] = "superset",     [ENTRY_SPLIT] = "split",
        [ENTRY_FORM] = "form",     [ENTRY_CLAUSE] = "clause",
    };
    return names[kind];
}

List dialect_entries_named(const Dialect *dialect, EntryKind kind, const char *name) {
    const List *entries = map_get(&dialect->by_name[kind], text_of(name));
    return entries != NULL ? *entries : (List){0};
}

void dialect_write_name(const Dialect *dialect, const char *name, Buffer *out) {
    buffer_append_quoted(out, text_of(name), dialect->quote);
}

void dialect_write_string(const Dialect *dialect, Text text, Buffer *out) {
    bool doubles_backslashes = dialect->features[FEATURE_BACKSLASH_ESCAPES];
    buffer_append_char(out, '\'');
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c == '\'' || (c == '\\' && doubles_backslashes)) buffer_append_char(out, c);
        buffer_append_char(out, c);
    }
    buffer_append_char(out, '\'');
}

const char *dialect_sqlstate(const Dialect *dialect, const char *remote_code) {
    return map_get(&dialect->sqlstates, text_of(remote_code));
}
