/* dialect/term.h: a value written in a source's SQL, and the entries that write it. */
#pragma once

#include "dialect/writer.h"

/* The most digits that a numeric has before and after its point. See dialect/digits.h. */
typedef struct Digits {
    int whole, scale;
    bool is_known;
    bool is_padded; /* every value shows all of `scale` */
} Digits;

/* It never changes once made. */
typedef struct Term {
    Type type;
    const Sql *value;       /* means what it means in Weir; NULL if the source cannot compute with it */
    const Sql *bare;        /* a stored column, literal or parameter before its `read` form; else NULL */
    const Sql *approximate; /* see ENTRY_APPROXIMATE; only where there is no value */
    const Column *stored;   /* the table's column that `bare` names */
    const Expr *fixed;      /* the constant or parameter that `bare` spells */
    bool is_column;         /* a table's or a subquery's */
    bool is_converted;      /* a stored column that its `read` form changes */
    bool varies;            /* it depends on the row */
    bool is_loose;          /* see ENTRY_EQUIVALENT */
    bool hands_on_null;     /* it may be no more than a NULL literal, passed along; see FEATURE_UNTYPED_NULL */
    bool has_aggregate;
    Digits digits; /* of a computed numeric */
} Term;

/* What an entry is asked to write. */
typedef struct Site {
    const char *name;
    List args; /* of Term */
    Type result;
    const char *operator_name;                              /* of ANY and ALL */
    bool is_distinct, is_filtered, is_ordered, is_windowed; /* the guards of these names */
    bool is_aggregate;                                      /* or a window function */
    const Sql *inside, *after;         /* an aggregate's clauses, around its closing bracket; or NULL */
    const struct Spellings *spellings; /* the function's own, or NULL */
} Site;

/* Whether the entry's signature and guards accept the site. */
bool entry_matches(Writer *writer, const Entry *entry, const Site *site);

/* By the first entry of the kind that accepts the site and whose template can be filled. */
MUST_CHECK const Sql *site_write(Writer *writer, EntryKind kind, const Site *site);

/* A `clause` entry, with its arguments. */
MUST_CHECK const Sql *clause_write(Writer *writer, const char *name, const Sql *const *args, size_t count);

/* clause_write(writer, name, SQLS(a, b)) */
#define SQLS(...) (const Sql *const[]){__VA_ARGS__}, sizeof((const Sql *const[]){__VA_ARGS__}) / sizeof(Sql *)

MUST_CHECK const Term *term_copy(Writer *writer, Term term);

/* A value that varies and is not a column. NULL for a NULL `value`. */
MUST_CHECK const Term *term_computed(Writer *writer, const Sql *value, Type type);

/* These two never refuse, but may give a term without a value. */
MUST_CHECK const Term *term_stored(Writer *writer, const Sql *reference, const Column *column);
MUST_CHECK const Term *term_fixed(Writer *writer, const Expr *expr);

/* These refuse if there is none, and return NULL for a NULL term. A form that the dialect leaves out may stand for
 * another: `sort` for `order`, `group` for `equal`, `export` for the value, and `fetch` for the bare column. */
MUST_CHECK const Sql *term_value(Writer *writer, const Term *term);
MUST_CHECK const Sql *term_form(Writer *writer, const Term *term, const char *form);

/* Refuses unless the form is the value itself. */
MUST_CHECK bool term_form_is_value(Writer *writer, const Term *term, const char *form);

static inline const Value *term_constant(const Term *term) {
    return term->fixed != NULL && term->fixed->kind == EXPR_CONSTANT ? &term->fixed->constant : NULL;
}

static inline bool term_may_fold_to_null(const Term *term) {
    return term->hands_on_null || (term_constant(term) != NULL && term_constant(term)->is_null);
}
