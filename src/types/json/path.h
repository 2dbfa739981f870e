/* types/json/path.h: SQL/JSON path expressions. A jsonpath value is stored as its normal text form. */
#pragma once

#include "base/list.h"
#include "types/json/jsonb.h"

typedef enum PathKind {
    PATH_LITERAL, /* `text` is jsonb */
    PATH_ROOT,
    PATH_CURRENT,
    PATH_LAST,
    PATH_VARIABLE, /* named `text` */
    /* Accessors, each applied to the items of `left`. */
    PATH_KEY, /* named `text` */
    PATH_ANY_KEY,
    PATH_ANY_ELEMENT,
    PATH_SUBSCRIPTS, /* `ranges` */
    PATH_DESCEND,    /* .** between two levels */
    PATH_FILTER,     /* `right` is the predicate */
    PATH_METHOD,     /* named `text` */
    /* `text` is the operator. */
    PATH_SIGN,
    PATH_ARITHMETIC,
    /* Predicates. */
    PATH_COMPARISON,
    PATH_STARTS_WITH,
    PATH_AND,
    PATH_OR,
    PATH_NOT,
    PATH_IS_UNKNOWN,
    PATH_EXISTS,
    PATH_LIKE_REGEX, /* `text` is the pattern */
} PathKind;

/* Stands for `last` among the levels of .** */
#define PATH_LAST_LEVEL UINT32_MAX

typedef struct PathNode {
    PathKind kind;
    const struct PathNode *left, *right;
    Text text;
    Text flags;  /* of like_regex */
    List ranges; /* of PathNode: from `left`, to `right` if that is set */
    uint32_t first_level, last_level;
} PathNode;

typedef struct JsonPath {
    bool is_strict;
    const PathNode *root;
} JsonPath;

static inline bool path_is_predicate(const PathNode *node) { return node->kind >= PATH_COMPARISON; }

/* The result may point into the text. */
MUST_CHECK bool json_path_parse(Text text, Arena *arena, JsonPath *out, Error *error);
MUST_CHECK bool json_path_format(const JsonPath *path, Buffer *out, Error *error);
