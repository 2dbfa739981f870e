/* engine/literals.c: turns the literals of a lookup by key into parameters. */
#include "engine/literals.h"

#include "base/utf8.h"
#include "sql/lexer.h"

/* So many digits always fit a bigint. */
enum { MOST_DIGITS = 18 };

/* ---- Finding them ---- */

static TypeId type_of_number(Text digits) {
    if (digits.length > MOST_DIGITS) return TYPE_NONE;
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!ascii_is_digit(digits.data[i])) return TYPE_NONE;
        value = value * 10 + (digits.data[i] - '0');
    }
    return value <= INT32_MAX ? TYPE_INT4 : TYPE_INT8;
}

/* Takes only integers, and strings that need no decoding. */
static bool take_literal(Text sql, Lexeme lexeme, Literals *out) {
    Text text = lexeme_text(sql, lexeme);
    TypeId type = lexeme.kind == LEXEME_NUMBER ? type_of_number(text) : TYPE_NONE;
    if (lexeme.kind == LEXEME_STRING) {
        text = text_slice(text, 1, text.length - 1);
        bool is_plain = !memchr(text.data, '\'', text.length) && !memchr(text.data, '\\', text.length);
        if (is_plain && utf8_valid_length(text) == text.length) type = TYPE_UNKNOWN;
    }
    if (type == TYPE_NONE || out->count == MOST_LITERALS) return false;
    out->texts[out->count] = text;
    out->types[out->count++] = type;
    return true;
}

static void append_placeholder(Buffer *out, size_t number) {
    buffer_append_char(out, '$');
    if (number >= 10) buffer_append_char(out, (char)('0' + number / 10));
    buffer_append_char(out, (char)('0' + number % 10));
    buffer_append_char(out, ' ');
}

bool literals_extract(Text sql, Arena *arena, Literals *out, Error *error) {
    out->count = 0;
    Lexeme previous = lexer_scan(sql, 0);
    bool is_execute = lexeme_is(sql, previous, "execute"), is_in_where = false;
    if (!is_execute && !lexeme_is(sql, previous, "select")) return true;
    Buffer template = {0};
    size_t copied = 0;
    for (Lexeme lexeme; (lexeme = lexer_scan(sql, previous.end)).kind != LEXEME_END; previous = lexeme) {
        if (lexeme.kind == LEXEME_PARAMETER) {
            out->count = 0;
            break;
        }
        is_in_where = is_in_where || lexeme_is(sql, lexeme, "where");
        if (lexeme.kind != LEXEME_NUMBER && lexeme.kind != LEXEME_STRING) continue;
        bool is_placed = is_execute ? lexeme_is(sql, previous, "(") || lexeme_is(sql, previous, ",")
                                    : is_in_where && lexeme_is(sql, previous, "=");
        if (!is_placed || !take_literal(sql, lexeme, out)) continue;
        buffer_append(&template, sql.data + copied, lexeme.start - copied);
        append_placeholder(&template, out->count);
        copied = lexeme.end;
    }
    if (out->count > 0) buffer_append(&template, sql.data + copied, sql.length - copied);
    bool ok = out->count == 0 ||
              (buffer_check(&template, error) && arena_copy_text(arena, buffer_text(&template), &out->template, error));
    buffer_free(&template);
    return ok;
}

Value *literals_read(const Literals *literals, const Statement *template, Arena *arena, Error *error) {
    Value *values = arena_array(arena, literals->count, sizeof *values, error);
    TRY(values);
    for (size_t i = 0; i < literals->count; i++) {
        TRY(value_parse(&template->connection->environment, type_of(template->parameters.types[i]), literals->texts[i],
                        arena, &values[i], error));
    }
    return values;
}

/* ---- Judging a template ---- */

/* Every source compares these with a parameter as well as with a literal. */
static bool is_key_type(TypeId type) { return type_is_integer(type) || type_is_string(type) || type == TYPE_UUID; }

/* The column's name if the term is `column = $n`, or else NULL. */
static const char *compared_column(const AstExpr *term) {
    if (term->kind != AST_OPERATOR || term->args.count != 2 || term->name.count != 1) return NULL;
    const AstExpr *left = term->args.items[0], *right = term->args.items[1];
    if (!string_equal(term->name.items[0], "=") || left->kind != AST_COLUMN || right->kind != AST_PARAMETER)
        return NULL;
    return left->name.items[left->name.count - 1];
}

static bool is_compared(List terms, const TableColumn *column) {
    LIST_EACH (const AstExpr, term, terms) {
        const char *name = compared_column(term);
        if (name != NULL && string_equal_folded(name, column->name)) return is_key_type(column->type.id);
    }
    return false;
}

static bool covers_unique_key(List terms, const Table *table) {
    LIST_EACH (const TableIndex, index, table->indexes) {
        bool covers = index->is_unique && index->predicate == NULL && !table->has_children;
        LIST_EACH (const IndexPart, part, index->parts)
            covers = covers && part->column >= 0 && is_compared(terms, &table->columns[part->column]);
        if (covers) return true;
    }
    return false;
}

static bool is_one_remote_statement(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_LIMIT) plan = plan->inputs.items[0];
    return plan->kind == PLAN_REMOTE;
}

/* With a whole unique key given, the best plan does not depend on its value. */
static bool is_lookup_by_key(Statement *template) {
    Binding *binding = template->binding;
    const AstQuery *query = template->ast->query;
    if (query->kind != AST_QUERY_SELECT || query->select.where == NULL || query->select.from.count != 1) return false;
    const AstFrom *from = query->select.from.items[0];
    if (from->kind != AST_FROM_RELATION || from->alias.columns.count > 0 || binding->binder.uses.count != 1)
        return false;
    void *where = query->select.where;
    List terms = query->select.where->kind == AST_AND ? query->select.where->args : (List){&where, 1, 1};
    size_t compared = 0;
    LIST_EACH (const AstExpr, term, terms) compared += compared_column(term) != NULL;
    const Table *table = ((const RelationUse *)binding->binder.uses.items[0])->relation.table;
    if (compared != template->parameters.count || table == NULL || !covers_unique_key(terms, table)) return false;
    Error ignored; /* the original will raise it */
    return binding_optimize(binding, &ignored) && is_one_remote_statement(binding->query.plan);
}

bool literals_suit(Statement *template) {
    for (size_t i = 0; i < template->parameters.count; i++) {
        if (!is_key_type(template->parameters.types[i])) return false;
    }
    if (template->ast->kind == STATEMENT_QUERY) return is_lookup_by_key(template);
    size_t whole_arguments = 0;
    LIST_EACH (const AstExpr, argument, template->ast->execute.args) whole_arguments += argument->kind == AST_PARAMETER;
    return whole_arguments == template->parameters.count;
}
