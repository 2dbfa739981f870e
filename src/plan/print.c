#include "plan/print.h"

#include "base/utf8.h"

enum { DEEPEST = 40, MOST_ARGS = 100, LONGEST_CONSTANT = 200, LONGEST_OUTPUT = 16000 };

typedef struct Printer {
    Environment *environment;
    Buffer *out;
    size_t start;
    int depth;
} Printer;

static void print(Printer *printer, const Expr *expr);

static void put(Printer *printer, const char *text) { buffer_append_string(printer->out, text); }

static void print_range(Printer *printer, const Expr *expr, size_t from, size_t to, const char *separator) {
    for (size_t i = from; i < to; i++) {
        if (i > from) put(printer, separator);
        if (i - from == MOST_ARGS) {
            buffer_printf(printer->out, "... %zu more", to - i);
            return;
        }
        print(printer, expr_arg(expr, i));
    }
}

static void print_args(Printer *printer, const Expr *expr, const char *open, const char *separator, const char *close) {
    put(printer, open);
    print_range(printer, expr, 0, expr->args.count, separator);
    put(printer, close);
}

/* Out of line, so that its Error is not on the stack at every level. */
__attribute__((noinline)) static void print_constant(Printer *printer, const Expr *expr) {
    TypeId type = expr->type.id;
    if (expr->constant.is_null || type == TYPE_BOOL) {
        put(printer, expr->constant.is_null ? "NULL" : expr->constant.integer ? "true" : "false");
        return;
    }
    Buffer form = {0};
    Error error;
    if (!value_format(printer->environment, type, &expr->constant, &form, &error)) buffer_append_char(&form, '?');
    Text text = text_slice(buffer_text(&form), 0, utf8_clip(buffer_text(&form), LONGEST_CONSTANT));
    bool is_bare = type_is_integer(type) || (type == TYPE_NUMERIC && expr->constant.numeric.kind <= NUMERIC_BIG);
    if (is_bare) {
        buffer_append_text(printer->out, text);
    } else {
        buffer_append_quoted(printer->out, text, '\'');
    }
    if (text.length < form.length) put(printer, "...");
    if (!is_bare && !type_is_string(type)) buffer_printf(printer->out, "::%s", type_name(type));
    buffer_free(&form);
}

static void print_direction(Buffer *out, SortDirection direction) {
    if (direction.descending) buffer_append_string(out, " DESC");
    if (direction.nulls_first == direction.descending) return;
    buffer_append_string(out, direction.nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

static const char *shown_name(const Function *function) { return function->name + (function->name[0] == '$'); }

static void print_call(Printer *printer, const Expr *expr) {
    const Function *function = expr->function;
    if (function_is_cast(function) || expr_is_call_to(expr, "$modify") || expr_is_call_to(expr, "$assign")) {
        print(printer, expr_arg(expr, 0));
        put(printer, "::");
        type_format(expr->type, printer->out);
    } else if (function_is_operator(function)) {
        put(printer, "(");
        if (expr->args.count == 2) print(printer, expr_arg(expr, 0));
        buffer_printf(printer->out, "%s%s ", expr->args.count == 2 ? " " : "", function->name);
        print(printer, list_last(expr->args));
        put(printer, ")");
    } else {
        put(printer, shown_name(function));
        print_args(printer, expr, "(", ", ", ")");
    }
}

static void print_aggregate(Printer *printer, const Expr *expr) {
    const AggregateClauses *clauses = &expr->aggregate;
    buffer_printf(printer->out, "%s(%s", shown_name(expr->function), clauses->is_distinct ? "DISTINCT " : "");
    if (clauses->argument_count == 0 && expr->function->aggregate != NULL) put(printer, "*");
    print_range(printer, expr, 0, clauses->argument_count, ", ");
    for (size_t i = 0; i < clauses->order_count; i++) {
        put(printer, i == 0 ? " ORDER BY " : ", ");
        print(printer, expr_arg(expr, clauses->argument_count + i));
        print_direction(printer->out, clauses->directions[i]);
    }
    put(printer, ")");
    if (!clauses->has_filter) return;
    put(printer, " FILTER (WHERE ");
    print(printer, list_last(expr->args));
    put(printer, ")");
}

static void print_case(Printer *printer, const Expr *expr) {
    put(printer, "CASE");
    LIST_EACH (const Expr, arg, expr->args) {
        put(printer, arg_at + 1 == expr->args.count ? " ELSE " : arg_at % 2 == 0 ? " WHEN " : " THEN ");
        print(printer, arg);
    }
    put(printer, " END");
}

static void print_membership(Printer *printer, const Expr *expr) {
    put(printer, "(");
    print(printer, expr_arg(expr, 0));
    if (expr->kind == EXPR_IN) {
        put(printer, " IN (");
    } else {
        buffer_printf(printer->out, " %s %s (", expr->function->name, expr->kind == EXPR_ANY ? "ANY" : "ALL");
    }
    print_range(printer, expr, 1, expr->args.count, ", ");
    put(printer, "))");
}

static void print_column(Printer *printer, const Column *column) {
    if (column->qualifier != NULL) buffer_printf(printer->out, "%s.", column->qualifier);
    put(printer, column->name != NULL ? column->name : "?column?");
}

static void print(Printer *printer, const Expr *expr) {
    if (printer->out->length - printer->start > LONGEST_OUTPUT || printer->depth == DEEPEST) {
        put(printer, "...");
        return;
    }
    printer->depth++;
    switch (expr->kind) {
    case EXPR_CONSTANT: print_constant(printer, expr); break;
    case EXPR_COLUMN: print_column(printer, expr->column); break;
    case EXPR_PARAMETER: buffer_printf(printer->out, "$%zu", expr->parameter + 1); break;
    case EXPR_CALL: print_call(printer, expr); break;
    case EXPR_AND: print_args(printer, expr, "(", " AND ", ")"); break;
    case EXPR_OR: print_args(printer, expr, "(", " OR ", ")"); break;
    case EXPR_NOT: print_args(printer, expr, "(NOT ", "", ")"); break;
    case EXPR_IS_NULL: print_args(printer, expr, "(", "", " IS NULL)"); break;
    case EXPR_NOT_DISTINCT: print_args(printer, expr, "(", " IS NOT DISTINCT FROM ", ")"); break;
    case EXPR_IN:
    case EXPR_ANY:
    case EXPR_ALL: print_membership(printer, expr); break;
    case EXPR_CASE: print_case(printer, expr); break;
    case EXPR_COALESCE: print_args(printer, expr, "COALESCE(", ", ", ")"); break;
    case EXPR_LET:
        put(printer, "(LET ");
        print_column(printer, expr->column);
        print_args(printer, expr, " = ", " IN ", ")");
        break;
    case EXPR_SUBQUERY: put(printer, "(subquery)"); break;
    case EXPR_AGGREGATE: print_aggregate(printer, expr); break;
    }
    printer->depth--;
}

void expr_print(Environment *environment, const Expr *expr, Buffer *out) {
    print(&(Printer){.environment = environment, .out = out, .start = out->length}, expr);
}

void sort_key_print(Environment *environment, const SortKey *key, Buffer *out) {
    expr_print(environment, key->expr, out);
    print_direction(out, key->direction);
}
