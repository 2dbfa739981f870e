/* system/hints.c: what a scan's condition says about the rows that are wanted. */
#include "system/hints.h"

#include "types/container/array.h"

typedef struct Term {
    const Expr *expr;
    List facts; /* of char: those that it names */
    Evaluator *evaluator;
} Term;

/* NULL for a column that is not the scan's. */
static const char *fact_of(const Hints *hints, const Column *column) {
    LIST_EACH (const Column, each, hints->columns) {
        if (each->id == column->id) return hints->row->slots[each_at].fact;
    }
    return NULL;
}

static bool is_foreign_column(const Expr *expr, const void *hints) {
    return expr->kind == EXPR_COLUMN && fact_of(hints, expr->column) == NULL;
}

static bool is_column(const Expr *expr, const void *column) {
    return expr->kind == EXPR_COLUMN && expr->column->id == ((const Column *)column)->id;
}

static bool add_term(Hints *hints, const Expr *expr, Error *error) {
    if (expr_is_volatile(expr) || expr_any(expr, is_foreign_column, hints)) return true;
    Term *term = arena_alloc(hints->arena, sizeof *term, error);
    TRY(term);
    term->expr = expr;
    LIST_EACH (const Column, column, hints->columns) {
        if (expr_any(expr, is_column, column))
            TRY(list_push(hints->arena, &term->facts, fact_of(hints, column), error));
    }
    return list_push(hints->arena, &hints->terms, term, error);
}

bool hints_prepare(Hints *hints, const Plan *scan, const EvalContext *context, SystemRow *row, Arena *arena,
                   Error *error) {
    *hints = (Hints){context, scan->columns, row, .batch = {NULL, row->count, batch_all_rows, 1}, .arena = arena};
    if (scan->condition == NULL) return true;
    TRY(hints->batch.columns = arena_array(arena, row->count, sizeof(Vector), error));
    for (size_t i = 0; i < row->count; i++)
        TRY(vector_init(&hints->batch.columns[i], row->slots[i].type, 1, arena, error));
    List terms = {0};
    TRY(expr_conjuncts(&(Builder){.arena = arena, .error = error}, scan->condition, &terms));
    LIST_EACH (const Expr, term, terms) TRY(add_term(hints, term, error));
    return true;
}

static bool names_only(const Term *term, const char *const *facts) {
    LIST_EACH (const char, named, term->facts) {
        const char *const *fact = facts;
        while (*fact != NULL && !string_equal(*fact, named)) fact++;
        if (*fact == NULL) return false;
    }
    return true;
}

bool hints_allow(Hints *hints, const char *const *facts, bool *out, Error *error) {
    size_t count = 1;
    for (size_t i = 0; hints->terms.count > 0 && i < hints->row->count; i++)
        vector_set(&hints->batch.columns[i], 0, &hints->row->values[i]);
    LIST_EACH (Term, term, hints->terms) {
        RowIndex selected;
        if (count == 0 || !names_only(term, facts)) continue;
        if (term->evaluator == NULL)
            TRY(term->evaluator = evaluator_create(hints->context, term->expr, hints->columns, hints->arena, error));
        TRY(evaluator_select(term->evaluator, &hints->batch, &selected, &count, error));
    }
    *out = count > 0;
    return true;
}

static bool is_oid_or_integer(TypeId type) {
    return type_is_integer(type) || (type >= TYPE_OID && type <= TYPE_REGROLE);
}

/* Looks through a cast that leaves the value as it is. */
static bool is_fact(const Hints *hints, const Expr *expr, const char *fact) {
    if (expr->kind == EXPR_CALL && function_is_cast(expr->function)) {
        TypeId from = expr_arg(expr, 0)->type.id, to = expr->type.id;
        if ((is_oid_or_integer(from) && is_oid_or_integer(to)) || (type_is_string(from) && to == TYPE_TEXT))
            expr = expr_arg(expr, 0);
    }
    return expr->kind == EXPR_COLUMN && expr->type.id != TYPE_BPCHAR &&
           string_equal(fact_of(hints, expr->column), fact);
}

static bool add_key(Hints *hints, const Expr *expr, bool is_array, ArrayBuilder *keys, Error *error) {
    Value value;
    TRY(eval_constant(hints->context, expr, hints->arena, &value, error));
    if (value.is_null) return true;
    if (!is_array) return array_builder_add(keys, value, hints->arena, error);
    Array array = array_open(value.text);
    for (size_t i = 0; i < array.count; i++) {
        Value element = array_get(&array, i);
        TRY(element.is_null || array_builder_add(keys, element, hints->arena, error));
    }
    return true;
}

static bool read_keys(Hints *hints, const Expr *term, const char *fact, HintKeys *out, Error *error) {
    bool is_equality = expr_is_call_to(term, "="),
         is_array = term->kind == EXPR_ANY && string_equal(term->function->name, "=");
    if (!is_equality && !is_array && term->kind != EXPR_IN) return true;
    size_t subject = is_equality && !is_fact(hints, expr_arg(term, 0), fact);
    if (!is_fact(hints, expr_arg(term, subject), fact)) return true;
    ArrayBuilder keys = {0};
    LIST_EACH (const Expr, arg, term->args) {
        if (arg_at == subject) continue;
        if (!expr_is_fixed(arg)) return true;
        TRY(add_key(hints, arg, is_array, &keys, error));
    }
    if (!out->is_known || keys.count < out->count) *out = (HintKeys){true, keys.elements, keys.count};
    return true;
}

bool hints_keys(Hints *hints, const char *fact, HintKeys *out, Error *error) {
    *out = (HintKeys){0};
    LIST_EACH (const Term, term, hints->terms) TRY(read_keys(hints, term->expr, fact, out, error));
    return true;
}
