/* engine/template.c: compares a template's plan with that of a statement that it came from. */
#include "engine/template.h"

#include "base/stack.h"
#include "engine/write/prepared.h"
#include "plan/plan_walk.h"
#include "sql/lexer.h"

bool template_plan(Statement *statement) {
    Error ignored;
    Binding *binding = statement->binding;
    return binding->write != NULL ? write_prepare(binding->write, &ignored) : binding_optimize(binding, &ignored);
}

/* ---- Remote SQL ---- */

/* The next of what decides how a source can run a statement: a name, an operator, a function or a column's cast.
 * Values are left out, along with the casts that say their types. */
static Lexeme next_bone(Text sql, Lexeme previous) {
    for (Lexeme lexeme;; previous = lexeme) {
        lexeme = lexer_scan(sql, previous.end);
        bool is_call = lexeme.kind == LEXEME_WORD && lexeme.end < sql.length && sql.data[lexeme.end] == '(' &&
                       !lexeme_is(sql, lexeme, "cast") && !lexeme_is(sql, previous, "as");
        if (lexeme.kind == LEXEME_END || lexeme.kind == LEXEME_QUOTED_NAME || is_call ||
            (lexeme.kind == LEXEME_OPERATOR && sql.data[lexeme.start] != '?') || previous.kind == LEXEME_QUOTED_NAME)
            return lexeme;
    }
}

/* A dialect may write a comparison with a constant in a way that an index serves, and one with a parameter not. */
static bool same_skeleton(const char *first, const char *second) {
    if (first == NULL || second == NULL) return first == second;
    Text a = text_of(first), b = text_of(second);
    Lexeme in_a = {0}, in_b = {0};
    do {
        in_a = next_bone(a, in_a);
        in_b = next_bone(b, in_b);
        if (!text_equal(lexeme_text(a, in_a), lexeme_text(b, in_b))) return false;
    } while (in_a.kind != LEXEME_END);
    return true;
}

/* ---- Plans ---- */

static bool same_plan(const Plan *a, const Plan *b, bool weighs_estimates, Error *error) {
    if (!stack_check(error) || a->kind != b->kind || a->inputs.count != b->inputs.count) return false;
    if (weighs_estimates && a->estimated_rows != b->estimated_rows) return false;
    if (a->kind == PLAN_REMOTE)
        return a->remote.query.source == b->remote.query.source &&
               same_skeleton(a->remote.query.sql, b->remote.query.sql);
    LIST_EACH (const Plan, input, a->inputs) {
        if (!same_plan(input, plan_input(b, input_at), weighs_estimates, error)) return false;
    }
    return true;
}

static bool is_join(const Plan *plan, const void *context) { return plan->kind == PLAN_JOIN; }

/* Estimates decide how sources are joined and whether a query is offloaded, so those must not depend on the values. */
static bool same_query(const Binding *template, const Plan *own, const Plan *original) {
    Error ignored;
    if (own == NULL || original == NULL) return own == original;
    return same_plan(own, original, template->offload != NULL || plan_any(own, is_join, NULL), &ignored);
}

static bool same_write(const PreparedWrite *own, const PreparedWrite *original) {
    if (own->is_whole != original->is_whole || own->plan->mode != original->plan->mode ||
        own->plan->changes.count != original->plan->changes.count)
        return false;
    for (size_t i = 0; i < own->plan->changes.count; i++) {
        if (!same_skeleton(own->statements[i].text, original->statements[i].text)) return false;
    }
    return own->is_whole || same_query(own->binding, own->plan->rows.plan, original->plan->rows.plan);
}

/* ---- Lookups by key ---- */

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
        if (name != NULL && string_equal_folded(name, column->name)) return true;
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

/* With a whole unique key given, the source's best plan does not depend on its value. */
static bool is_lookup_by_key(const Statement *template) {
    List uses = template->binding->binder.uses;
    const AstQuery *query = template->ast->query;
    if (query->kind != AST_QUERY_SELECT || query->select.where == NULL || query->select.from.count != 1) return false;
    const AstFrom *from = query->select.from.items[0];
    if (from->kind != AST_FROM_RELATION || from->alias.columns.count > 0 || uses.count != 1) return false;
    void *where = query->select.where;
    List terms = query->select.where->kind == AST_AND ? query->select.where->args : (List){&where, 1, 1};
    const Table *table = ((const RelationUse *)uses.items[0])->relation.table;
    return table != NULL && covers_unique_key(terms, table);
}

/* Without an estimate, a source plans the statement anew for each value, as it would for literals. */
static void forget_estimate(Plan *plan) {
    while (plan->inputs.count == 1) plan = plan_input(plan, 0);
    if (plan->kind == PLAN_REMOTE) plan->remote.query.rows = -1;
}

/* ---- Meaning ---- */

/* A literal of another type may be read by its column's modifier, as an interval is, or name an object. */
static bool reads_as_parameter(TypeId type) {
    return (type >= TYPE_BOOL && type <= TYPE_NAME) || (type >= TYPE_DATE && type <= TYPE_TIMESTAMPTZ) ||
           type == TYPE_BYTEA || type == TYPE_UUID || type == TYPE_JSON || type == TYPE_JSONB;
}

bool template_suits(Statement *template, const Statement *original) {
    for (size_t i = 0; i < template->parameters.count; i++) {
        if (!reads_as_parameter(template->parameters.types[i])) return false;
    }
    Binding *binding = template->binding;
    if (template->ast->kind == STATEMENT_EXECUTE) return true; /* its plan never knew the values */
    if (!template_plan(template)) return false;
    if (binding->write != NULL) return same_write(binding->write, original->binding->write);
    if (!same_query(binding, binding->query.plan, original->binding->query.plan)) return false;
    if (!is_lookup_by_key(template)) forget_estimate(binding->query.plan);
    return true;
}
