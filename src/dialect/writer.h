/* dialect/writer.h: pieces of remote SQL, and refusing to write them.
 *
 * Whatever takes a Writer can fail in two ways, and returns NULL or false for both. If `refusal` is set, the dialect
 * cannot say the thing exactly and the caller may go on without it. Otherwise the builder's Error is filled. */
#pragma once

#include "dialect/entry.h"
#include "plan/plan.h"

/* One for each source in a statement. The caller sets the first three. */
typedef struct Writer {
    const Dialect *dialect;
    Builder *builder;
    Environment *environment;
    const Table *table; /* the latest scanned, whose traits stand for the source's */
    bool is_for_index;  /* the guard `index` holds */
    List *used_entries; /* if not NULL, gains each Entry that writes something */

    const char *refusal;
    List reasons; /* of char: the refusals that were gone on from; the caller may take them */
    size_t alias_count, form_depth;
} Writer;

/* Text with its measures. It never changes once made. */
typedef struct Sql {
    Text text; /* holds a parameter as a NUL and the address of its Expr, so only sql_finish may show it */
    size_t depth, height, subqueries, parameters;
    bool is_atom; /* it needs no brackets as an operand */
} Sql;

/* A pointer to a copy of the variable, in the statement's arena. */
#define WRITER_COPY(writer, variable) \
    arena_copy((writer)->builder->arena, &(variable), sizeof(variable), (writer)->builder->error)

void writer_set_refusal(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
#define writer_refuse(...) (writer_set_refusal(__VA_ARGS__), error_failed())

/* After a failure: if it was a refusal, moves that to `reasons` and returns true. */
MUST_CHECK bool writer_recover(Writer *writer);

/* The same, for a refusal that is of no interest. */
MUST_CHECK bool writer_forget(Writer *writer);

/* These refuse if the dialect lacks the feature, or the count is past its limit. */
MUST_CHECK bool writer_require(Writer *writer, Feature feature);
MUST_CHECK bool writer_within(Writer *writer, Limit limit, size_t count);

/* Builds one Sql. Start as {writer}, and always end with compose_finish. Given NULL, a call remembers the failure. */
typedef struct Composer {
    Writer *writer;
    Buffer buffer;
    Sql measures;
    size_t open_brackets, open_subqueries;
    bool is_quoted, has_failed;
} Composer;

/* Keywords and punctuation, never a user's text. */
void compose_text(Composer *composer, const char *text);
void compose_number(Composer *composer, size_t number);
void compose_name(Composer *composer, const char *name);
void compose_column(Composer *composer, const TableColumn *column);
void compose_string(Composer *composer, Text text);
void compose_table(Composer *composer, const Table *table);
void compose_parameter(Composer *composer, const Expr *expr);
void compose_sql(Composer *composer, const Sql *sql);

/* In brackets, unless it is an atom. */
void compose_operand(Composer *composer, const Sql *sql);
void compose_subquery(Composer *composer, const Sql *query);

/* A List of Sql, after `lead` unless it is empty: with commas, or as the operands of AND or OR. */
void compose_list(Composer *composer, const char *lead, List items);
void compose_junction(Composer *composer, const char *lead, List terms, const char *keyword);

/* These two refuse what is past the dialect's limits. The first leaves the buffer to be freed. */
MUST_CHECK bool compose_fits(const Composer *composer);
MUST_CHECK const Sql *compose_finish(Composer *composer, bool is_atom);

/* The same without the limits, for what has to be sent in any case. */
MUST_CHECK const Sql *compose_finish_unlimited(Composer *composer, bool is_atom);

/* `before`, the operand, then `after`. */
MUST_CHECK const Sql *sql_around(Writer *writer, const char *before, const Sql *operand, const char *after);

/* One or more terms, joined by " AND " or " OR ". */
MUST_CHECK const Sql *sql_junction(Writer *writer, List terms, const char *keyword);

static inline bool sql_equal(const Sql *a, const Sql *b) {
    return a != NULL && b != NULL && text_equal(a->text, b->text);
}

/* The text to send. Appends the Expr of each parameter marker to `parameters`. */
MUST_CHECK const char *sql_finish(Writer *writer, const Sql *sql, List *parameters);
