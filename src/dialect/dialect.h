/* dialect/dialect.h: a whitelist of what one kind of source may be sent. It never changes once read.
 * The file format is in docs/dialects.md. */
#pragma once

#include "base/buffer.h"

typedef struct Dialect Dialect;

/* What a file's `has` lines can name. */
typedef enum Feature {
    FEATURE_JOIN,
    FEATURE_LEFT_JOIN,
    FEATURE_FULL_JOIN,
    FEATURE_NESTED_JOIN,
    FEATURE_HASH_JOIN,
    FEATURE_AUTOMATIC_INDEX,
    FEATURE_SUBQUERY,
    FEATURE_EXISTS,
    FEATURE_SUBQUERIES_AS_JOINS,
    FEATURE_PLAIN_LIMITS,
    FEATURE_VALUES,
    FEATURE_GROUP_BY,
    FEATURE_GROUP_BY_EXPRESSION,
    FEATURE_GROUP_BY_NAME,
    FEATURE_GROUPING_SETS,
    FEATURE_AGGREGATE_FILTER,
    FEATURE_AGGREGATE_ORDER,
    FEATURE_WINDOW,
    FEATURE_FRAME_GROUPS,
    FEATURE_FRAME_EXCLUSION,
    FEATURE_FRAME_RANGE_OFFSET,
    FEATURE_UNION_ALL,
    FEATURE_INTERSECT,
    FEATURE_INTERSECT_ALL,
    FEATURE_SELECT_WITHOUT_FROM,
    FEATURE_WITH,
    FEATURE_RECURSIVE,
    FEATURE_SHARED_SETTINGS,
    FEATURE_SLOW_ARITHMETIC,
    FEATURE_UNTYPED_NULL,
    FEATURE_BACKSLASH_ESCAPES,
    FEATURE_TRANSACTIONAL_DDL,
    FEATURE_INDEX_EXPRESSION,
    FEATURE_INDEX_WHERE,
    FEATURE_INDEX_INCLUDE,
    FEATURE_INDEX_NULLS,
    FEATURE_INDEX_OPTIONS,
    FEATURE_ON_CONFLICT,
    FEATURE_UPDATE_FROM,
    FEATURE_DELETE_USING,
    FEATURE_DELETE_NAMES_ALIAS,
    FEATURE_QUALIFIED_RETURNING,
    FEATURE_ASSIGNMENT_CHECKS,
    FEATURE_STATEMENT_SNAPSHOT,
    FEATURE_WEIR_EXPRESSIONS,
    FEATURE_COUNT,
} Feature;

/* What a file's `limit` lines can name. */
typedef enum Limit {
    LIMIT_DEPTH,
    LIMIT_HEIGHT,
    LIMIT_SUBQUERIES,
    LIMIT_LENGTH,
    LIMIT_COLUMNS,
    LIMIT_PARAMETERS,
    LIMIT_TABLES,
    LIMIT_BRANCHES,
    LIMIT_DIGITS,
    LIMIT_COUNT,
} Limit;

/* A built-in dialect by its name, or a file by its path. It lives in the arena. An error gives the file and line. */
MUST_CHECK const Dialect *dialect_load(const char *name_or_path, Arena *arena, Error *error);

/* The name of each built-in dialect, and then NULL. */
const char *dialect_built_in(size_t index);

const char *dialect_name(const Dialect *dialect);

bool dialect_has(const Dialect *dialect, Feature feature);
size_t dialect_limit(const Dialect *dialect, Limit limit);

/* As a file spells them. */
const char *feature_name(Feature feature);
const char *limit_name(Limit limit);

/* Writes a name in quotes. */
void dialect_write_name(const Dialect *dialect, const char *name, Buffer *out);

/* Writes a string constant. */
void dialect_write_string(const Dialect *dialect, Text text, Buffer *out);

/* PostgreSQL's SQLSTATE for one of the source's own codes, or NULL if the dialect does not list it. */
const char *dialect_sqlstate(const Dialect *dialect, const char *remote_code);
