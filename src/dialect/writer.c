#include "dialect/writer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

enum { MOST_REASONS = 8, MOST_REASON_BYTES = 256 };

void writer_set_refusal(Writer *writer, const char *format, ...) {
    char reason[MOST_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    Text whole_characters = {reason, utf8_valid_length(text_of(reason))};
    writer->refusal = arena_string(writer->builder->arena, whole_characters, writer->builder->error);
}

bool writer_forget(Writer *writer) {
    bool was_refused = writer->refusal != NULL;
    writer->refusal = NULL;
    return was_refused;
}

bool writer_recover(Writer *writer) {
    const char *refusal = writer->refusal;
    TRY(writer_forget(writer));
    LIST_EACH (const char, reason, writer->reasons) {
        if (string_equal(reason, refusal)) return true;
    }
    return writer->reasons.count == MOST_REASONS || builder_push(writer->builder, &writer->reasons, refusal);
}

bool writer_require(Writer *writer, Feature feature) {
    return dialect_has(writer->dialect, feature) ||
           writer_refuse(writer, "dialect %s lacks %s", writer->dialect->name, feature_name(feature));
}

bool writer_within(Writer *writer, Limit limit, size_t count) {
    size_t most = dialect_limit(writer->dialect, limit);
    return count <= most || writer_refuse(writer, "the statement would pass dialect %s's limit on %s (%zu)",
                                          writer->dialect->name, limit_name(limit), most);
}

void compose_text(Composer *composer, const char *text) {
    for (const char *at = text; *at != '\0'; at++) {
        composer->is_quoted ^= *at == '\'';
        if (composer->is_quoted) continue;
        if (*at == ')') composer->open_brackets--;
        if (*at == '(') composer->open_brackets++;
        composer->measures.depth = MAX(composer->measures.depth, composer->open_brackets);
    }
    buffer_append_string(&composer->buffer, text);
}

void compose_number(Composer *composer, size_t number) { buffer_append_int(&composer->buffer, (int64_t)number); }

void compose_name(Composer *composer, const char *name) {
    dialect_write_name(composer->writer->dialect, name, &composer->buffer);
}

/* A pseudo column's name is a keyword. */
void compose_column(Composer *composer, const TableColumn *column) {
    (traits_have(column->traits, "pseudo") ? compose_text : compose_name)(composer, column->name);
}

void compose_string(Composer *composer, Text text) {
    if (text.length > 0 && memchr(text.data, '\0', text.length) != NULL) {
        composer->has_failed = !writer_refuse(composer->writer, "a string holds a zero byte");
        return;
    }
    dialect_write_string(composer->writer->dialect, text, &composer->buffer);
}

void compose_table(Composer *composer, const Table *table) {
    if (table->remote_catalog != NULL) {
        compose_name(composer, table->remote_catalog);
        compose_text(composer, ".");
    }
    if (table->remote_schema != NULL) {
        compose_name(composer, table->remote_schema);
        compose_text(composer, ".");
    }
    compose_name(composer, table->name);
}

void compose_parameter(Composer *composer, const Expr *expr) {
    buffer_append_char(&composer->buffer, '\0');
    buffer_append(&composer->buffer, &expr, sizeof(const Expr *));
    composer->measures.parameters++;
}

void compose_sql(Composer *composer, const Sql *sql) {
    if (sql == NULL) composer->has_failed = true;
    if (composer->has_failed) return;
    Sql *measures = &composer->measures;
    measures->depth = MAX(measures->depth, composer->open_brackets + sql->depth);
    measures->height = MAX(measures->height, sql->height + 1);
    measures->subqueries = MAX(measures->subqueries, composer->open_subqueries + sql->subqueries);
    measures->parameters += sql->parameters;
    buffer_append_text(&composer->buffer, sql->text);
}

void compose_operand(Composer *composer, const Sql *sql) {
    bool needs_brackets = sql != NULL && !sql->is_atom;
    if (needs_brackets) compose_text(composer, "(");
    compose_sql(composer, sql);
    if (needs_brackets) compose_text(composer, ")");
}

/* A parser holds about twice as much for a subquery as for a bracket. */
void compose_subquery(Composer *composer, const Sql *query) {
    compose_text(composer, "(");
    composer->open_brackets++;
    composer->open_subqueries++;
    compose_sql(composer, query);
    composer->open_brackets--;
    composer->open_subqueries--;
    compose_text(composer, ")");
}

void compose_list(Composer *composer, const char *lead, List items) {
    LIST_EACH (const Sql, item, items) {
        compose_text(composer, item_at == 0 ? lead : ", ");
        compose_sql(composer, item);
    }
}

/* A source may build a flat list into a tree as high as the list is long. */
void compose_junction(Composer *composer, const char *lead, List terms, const char *keyword) {
    LIST_EACH (const Sql, term, terms) {
        compose_text(composer, term_at == 0 ? lead : keyword);
        (terms.count == 1 ? compose_sql : compose_operand)(composer, term);
    }
    composer->measures.height += terms.count;
}

const Sql *compose_finish_unlimited(Composer *composer, bool is_atom) {
    Builder *builder = composer->writer->builder;
    Sql sql = composer->measures;
    sql.is_atom = is_atom;
    if (composer->has_failed) {
        buffer_free(&composer->buffer);
        return NULL;
    }
    TRY(buffer_finish(&composer->buffer, builder->arena, &sql.text, builder->error));
    return WRITER_COPY(composer->writer, sql);
}

bool compose_fits(const Composer *composer) {
    Writer *writer = composer->writer;
    const Sql *sql = &composer->measures;
    return !composer->has_failed && writer_within(writer, LIMIT_DEPTH, sql->depth) &&
           writer_within(writer, LIMIT_HEIGHT, sql->height) &&
           writer_within(writer, LIMIT_SUBQUERIES, sql->subqueries) &&
           writer_within(writer, LIMIT_PARAMETERS, sql->parameters) &&
           writer_within(writer, LIMIT_LENGTH, composer->buffer.length);
}

const Sql *compose_finish(Composer *composer, bool is_atom) {
    composer->has_failed = !compose_fits(composer);
    return compose_finish_unlimited(composer, is_atom);
}

const Sql *sql_around(Writer *writer, const char *before, const Sql *operand, const char *after) {
    Composer composer = {writer};
    compose_text(&composer, before);
    compose_operand(&composer, operand);
    compose_text(&composer, after);
    return compose_finish(&composer, false);
}

const Sql *sql_junction(Writer *writer, List terms, const char *keyword) {
    if (terms.count == 1) return terms.items[0];
    Composer composer = {writer};
    compose_junction(&composer, "", terms, keyword);
    return compose_finish(&composer, false);
}

/* Equal expressions share a number, so that a source can match a GROUP BY key with its uses. */
static bool write_marker(Writer *writer, const Expr *expr, List *parameters, Buffer *out) {
    const char *marker = writer->dialect->marker;
    bool is_numbered = marker[1] == 'n';
    size_t at = is_numbered ? 0 : parameters->count;
    while (at < parameters->count && !expr_equal(parameters->items[at], expr)) at++;
    buffer_append_char(out, marker[0]);
    if (is_numbered) buffer_append_int(out, (int64_t)at + 1);
    return at < parameters->count || builder_push(writer->builder, parameters, expr);
}

const char *sql_finish(Writer *writer, const Sql *sql, List *parameters) {
    TRY(sql);
    Buffer out = {0};
    for (Text rest = sql->text; rest.length > 0;) {
        size_t length = strnlen(rest.data, rest.length);
        buffer_append(&out, rest.data, length);
        if (length == rest.length) break;
        const Expr *expr;
        memcpy(&expr, rest.data + length + 1, sizeof(const Expr *));
        if (!write_marker(writer, expr, parameters, &out)) {
            buffer_free(&out);
            return NULL;
        }
        rest = text_slice(rest, length + 1 + sizeof(const Expr *), rest.length);
    }
    return buffer_finish_string(&out, writer->builder->arena, writer->builder->error);
}
