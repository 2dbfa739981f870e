/* dialect/condition.c: writes a condition that only keeps rows, where supersets may stand in and help an index. */
#include "base/stack.h"
#include "dialect/expression.h"

/* Turns 5 < c into c > 5, so that entries need to know only one way round. */
static void put_fixed_side_last(Site *site) {
    static const char *const mirrors[][2] = {{"=", "="}, {"<>", "<>"}, {"<", ">"},
                                             {">", "<"}, {"<=", ">="}, {">=", "<="}};
    if (site->args.count != 2) return;
    const Term *left = site->args.items[0], *right = site->args.items[1];
    if (left->varies || !right->varies) return;
    for (size_t i = 0; i < COUNT_OF(mirrors); i++) {
        if (!string_equal(site->name, mirrors[i][0])) continue;
        site->name = mirrors[i][1];
        site->args.items[0] = (void *)right;
        site->args.items[1] = (void *)left;
        return;
    }
}

static const Sql *write_test(Writer *writer, List scope, const Expr *expr, bool *is_exact) {
    Site site;
    TRY(write_site(writer, scope, expr, &site));
    put_fixed_side_last(&site);
    const Sql *filter = site_write(writer, ENTRY_FILTER, &site);
    if (filter != NULL || !writer_forget(writer)) return filter;
    const Sql *superset = site_write(writer, ENTRY_SUPERSET, &site);
    TRY(superset != NULL || writer_forget(writer));
    const Sql *exact = term_value(writer, write_call(writer, &site));
    if (superset == NULL) return exact;
    if (exact != NULL) return sql_junction(writer, (List){(void *[]){(void *)superset, (void *)exact}, 2, 2}, " AND ");
    *is_exact = false;
    return writer_recover(writer) ? superset : NULL;
}

static const Sql *write_positive(Writer *writer, List scope, const Expr *expr, bool *is_exact);

/* A term may be left out of an AND, but not out of an OR. */
static const Sql *write_junction(Writer *writer, List scope, const Expr *expr, bool *is_exact) {
    List terms = {0};
    LIST_EACH (const Expr, arg, expr->args) {
        const Sql *term = write_positive(writer, scope, arg, is_exact);
        bool is_needed = expr->kind == EXPR_OR || (terms.count == 0 && arg_at + 1 == expr->args.count);
        if (term == NULL) *is_exact = false;
        TRY(term != NULL ? builder_push(writer->builder, &terms, term) : !is_needed && writer_recover(writer));
    }
    return sql_junction(writer, terms, expr->kind == EXPR_AND ? " AND " : " OR ");
}

static const Sql *write_positive(Writer *writer, List scope, const Expr *expr, bool *is_exact) {
    if (stack_is_low()) TRY(writer_refuse(writer, "the condition is too deep"));
    TRY(expr = expr_in_plain_form(writer, expr));
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR) return write_junction(writer, scope, expr, is_exact);
    bool is_test =
        expr->kind == EXPR_CALL || expr->kind == EXPR_IN || expr->kind == EXPR_NOT_DISTINCT || expr->kind == EXPR_ANY;
    if (is_test && !expr_is_fixed(expr)) return write_test(writer, scope, expr, is_exact);
    return term_value(writer, write_expr(writer, scope, expr));
}

const Sql *write_condition(Writer *writer, List scope, const Expr *expr, bool *is_exact) {
    *is_exact = true;
    return write_positive(writer, scope, expr, is_exact);
}
