/* dialect/aggregate.c: writes an aggregate or window function with its clauses. */
#include "dialect/expression.h"

const Sql *write_sort_key(Writer *writer, const Term *term, SortDirection direction) {
    const char *clause = direction.descending
                             ? (direction.nulls_first ? "descending_nulls_first" : "descending_nulls_last")
                             : (direction.nulls_first ? "ascending_nulls_first" : "ascending_nulls_last");
    return clause_write(writer, clause, SQLS(term_form(writer, term, "sort")));
}

/* DISTINCT compares the arguments as they are written, and must name the same keys as ORDER BY. */
static bool check_distinct(Writer *writer, const Site *site) {
    if (string_equal(site->name, "count")) return true; /* its entry can count any form */
    LIST_EACH (const Term, arg, site->args) {
        TRY(term_form_is_value(writer, arg, "equal"));
        if (site->inside != NULL) TRY(term_form_is_value(writer, arg, "sort"));
    }
    return true;
}

static bool write_own_order(Writer *writer, List scope, const Expr *expr, Site *site) {
    const AggregateClauses *clauses = &expr->aggregate;
    if (clauses->order_count == 0) return true;
    TRY(writer_require(writer, FEATURE_AGGREGATE_ORDER));
    List keys = {0};
    for (size_t i = 0; i < clauses->order_count; i++) {
        const Term *key = write_expr(writer, scope, expr_arg(expr, clauses->argument_count + i));
        TRY(builder_push(writer->builder, &keys, write_sort_key(writer, key, clauses->directions[i])));
    }
    bool is_ordered_set = (expr->function->flags & FUNCTION_ORDERED_SET) != 0;
    Composer composer = {writer};
    compose_list(&composer, is_ordered_set ? " WITHIN GROUP (ORDER BY " : " ORDER BY ", keys);
    if (is_ordered_set) compose_text(&composer, ")");
    return (*(is_ordered_set ? &site->after : &site->inside) = compose_finish(&composer, false)) != NULL;
}

static bool write_closing(Writer *writer, List scope, const Expr *expr, const Sql *over, Site *site) {
    if (!expr->aggregate.has_filter && over == NULL) return true;
    if (expr->aggregate.has_filter) TRY(writer_require(writer, FEATURE_AGGREGATE_FILTER));
    Composer composer = {writer};
    if (site->after != NULL) compose_sql(&composer, site->after);
    if (expr->aggregate.has_filter) {
        compose_text(&composer, " FILTER (WHERE ");
        compose_sql(&composer, term_value(writer, write_expr(writer, scope, list_last(expr->args))));
        compose_text(&composer, ")");
    }
    if (over != NULL) compose_sql(&composer, over);
    return (site->after = compose_finish(&composer, false)) != NULL;
}

static bool names_a_column(const Expr *expr, const void *context) { return expr->kind == EXPR_COLUMN; }

/* A source may evaluate the arguments before the FILTER, or see an error in them that no row would have raised. */
static bool check_filtered_arguments(Writer *writer, const Expr *expr) {
    for (size_t i = 0; expr->aggregate.has_filter && i < expr->aggregate.argument_count; i++) {
        const Expr *arg = expr_arg(expr, i);
        if (expr_can_fail(arg) && !expr_any(arg, names_a_column, NULL)) {
            return writer_refuse(writer, "an argument may fail for rows that FILTER discards");
        }
    }
    return true;
}

/* An aggregate that skips NULLs needs no FILTER: sum(x) FILTER (WHERE c) is sum(CASE WHEN c THEN x END). */
static const Expr *filter_as_case(Writer *writer, const Expr *expr) {
    const AggregateClauses *clauses = &expr->aggregate;
    if (!clauses->has_filter || dialect_has(writer->dialect, FEATURE_AGGREGATE_FILTER)) return expr;
    if (!function_is_strict(expr->function) || clauses->argument_count > 1 || clauses->order_count > 0) return expr;
    Builder *builder = writer->builder;
    const Expr *value = clauses->argument_count == 1 ? expr_arg(expr, 0) : expr_int(builder, TYPE_INT4, 1);
    TRY(value);
    const Expr *chosen = expr_make_of(builder, EXPR_CASE, value->type,
                                      EXPRS(list_last(expr->args), value, expr_null(builder, value->type)));
    Expr *unfiltered = expr_make_of(builder, EXPR_AGGREGATE, expr->type, EXPRS(chosen));
    TRY(unfiltered);
    unfiltered->function = expr->function;
    unfiltered->aggregate = (AggregateClauses){.argument_count = 1, .is_distinct = clauses->is_distinct};
    return unfiltered;
}

const Term *write_aggregate(Writer *writer, List scope, const Expr *expr, const Sql *over, bool is_ordered) {
    TRY(expr = filter_as_case(writer, expr));
    Site site;
    TRY(check_filtered_arguments(writer, expr) && write_site(writer, scope, expr, &site));
    site.is_aggregate = true;
    site.is_distinct = expr->aggregate.is_distinct;
    site.is_filtered = expr->aggregate.has_filter;
    site.is_windowed = over != NULL;
    site.is_ordered = is_ordered;
    TRY(write_own_order(writer, scope, expr, &site) && write_closing(writer, scope, expr, over, &site));
    if (site.is_distinct) TRY(check_distinct(writer, &site));
    const Term *call = write_call(writer, &site);
    TRY(call);
    Term term = *call;
    term.varies = term.has_aggregate = true;
    return term_copy(writer, term);
}
