/* dialect/entry.h: a dialect file, parsed.
 *
 *     KIND NAME... [(TYPES, ...)] [returns TYPES] [if GUARD, ...] => TEMPLATE
 */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "dialect/dialect.h"
#include "types/type.h"

typedef enum EntryKind {
    ENTRY_EXACT,       /* PostgreSQL's value, or its error */
    ENTRY_EQUIVALENT,  /* an equal number that may print differently: 1.00 for 1, or 0 for -0 */
    ENTRY_APPROXIMATE, /* a float near the number, for a superset to read */
    ENTRY_FILTER,      /* true for the same rows; false and NULL may be confused */
    ENTRY_SUPERSET,    /* true for at least the same rows */
    ENTRY_SPLIT,       /* an aggregate as an operator between two others */
    ENTRY_FORM,        /* one way to spell a value of a type */
    ENTRY_CLAUSE,      /* a part of a statement */
    ENTRY_KIND_COUNT,
} EntryKind;

/* A bit for each TypeId. */
typedef struct TypeSet {
    uint64_t scalars, arrays;
} TypeSet;

static inline bool type_set_has(TypeSet set, TypeId type) {
    return (type_is_array(type) ? set.arrays : set.scalars) >> type_element(type) & 1;
}

/* $1, or with `is_list` $1*: that argument and all after it. */
typedef struct ArgumentRange {
    size_t first; /* from 0 */
    bool is_list;
} ArgumentRange;

typedef struct Guard {
    bool is_negated;
    bool has_subject; /* else it is about the source or the call */
    ArgumentRange subject;
    const char *comparison; /* "=", "<=" or ">=" if the words are values; NULL if they are traits */
    List words;             /* of char: one of them must hold */
} Guard;

typedef enum PartKind {
    PART_TEXT,
    PART_ARGUMENT,
    PART_NAME,
    PART_TYPE,
    PART_TYPE_NAME,
    PART_DECLARED_TYPE,
    PART_DIGITS,
    PART_SIGNATURE,
    PART_TABLE,
    PART_COLUMN,
    PART_MARKER,
    PART_BRANCHES,
    PART_OPERATOR,
    PART_OPEN, /* an aggregate's own brackets, which take DISTINCT, ORDER BY, FILTER and OVER */
    PART_CLOSE,
} PartKind;

typedef struct TemplatePart {
    PartKind kind;
    const char *text; /* TEXT; ARGUMENT: what follows the dot, or NULL */
    ArgumentRange arguments;
    bool is_delimited;  /* commas or brackets surround it already */
    bool is_whole_word; /* no letter, digit, dot or quote touches it */
} TemplatePart;

typedef struct Entry {
    EntryKind kind;
    List names;         /* of char */
    bool has_signature; /* else it takes any arguments */
    bool is_variadic;   /* the last parameter repeats, zero or more times */
    List parameters;    /* of TypeSet */
    TypeSet result;
    List guards;  /* of Guard */
    List parts;   /* of TemplatePart; none for `local`. A split's are three TEXTs: aggregate, operator, aggregate */
    bool is_atom; /* what it writes needs no brackets */
    const char *text, *file; /* as written, on one line */
    int line;
} Entry;

struct Dialect {
    const char *name;
    List bases; /* of char: the dialects that it extends, the nearest first */
    char quote;
    const char *marker; /* "$n", "?n" or "?" */
    bool features[FEATURE_COUNT];
    size_t limits[LIMIT_COUNT];
    Map sqlstates;                 /* of char */
    Map families;                  /* of TypeSet */
    List odbc_lines;               /* of char: what follows "odbc" on each such line, inherited ones first */
    List entries;                  /* of Entry, in the order in which they are tried */
    Map by_name[ENTRY_KIND_COUNT]; /* of List of Entry, likewise */
};

/* Of Entry; not to be changed. */
List dialect_entries_named(const Dialect *dialect, EntryKind kind, const char *name);

const char *entry_kind_name(EntryKind kind);
