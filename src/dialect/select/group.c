/* dialect/select/group.c: select_aggregate. */
#include "dialect/select/parts.h"

enum { MOST_SUMMED_BRANCHES = 4 };

/* Sends another aggregate of the same arguments, and gives its result cast to the whole's type. */
static const Expr *send_part(Writer *writer, List scope, const Expr *whole, const TemplatePart *name, Select *select) {
    Builder *builder = writer->builder;
    const Expr *plain =
        expr_named(builder, name->text, (const Expr *const *)whole->args.items, whole->aggregate.argument_count);
    TRY(plain);
    Expr part = *whole;
    part.function = plain->function;
    part.type = plain->type;
    const Column *column = column_make(builder, name->text, part.type);
    TRY(select_add_column(writer, &select->columns, column, write_aggregate(writer, scope, &part, NULL, false)));
    return expr_cast(builder, expr_column(builder, column), whole->type.id);
}

static bool is_branch_value(const Expr *choice, size_t at) { return at % 2 == 1 || at + 1 == choice->args.count; }

static bool is_sum_of_branches(const Expr *expr) {
    if (!string_equal(expr->function->name, "sum") || expr->aggregate.is_distinct) return false;
    const Expr *choice = expr_arg(expr, 0);
    return choice->kind == EXPR_CASE && choice->type.id == TYPE_NUMERIC &&
           choice->args.count < 2 * MOST_SUMMED_BRANCHES;
}

/* The sum over the rows that take one branch. */
static const Expr *send_branch(Writer *writer, List scope, const Expr *sum, size_t branch, Select *select) {
    Builder *builder = writer->builder;
    const Expr *choice = expr_arg(sum, 0);
    List cases = {0}, args = {0};
    LIST_EACH (const Expr, arg, choice->args) {
        bool is_other = arg_at != branch && is_branch_value(choice, arg_at);
        TRY(builder_push(builder, &cases, is_other ? expr_null(builder, choice->type) : arg));
    }
    TRY(list_copy(builder->arena, sum->args, &args, builder->error));
    TRY(args.items[0] = (void *)expr_with_args(builder, choice, cases));
    const Expr *part = expr_with_args(builder, sum, args);
    const Column *column = part != NULL ? column_make(builder, "sum", sum->type) : NULL;
    TRY(column &&
        select_add_column(writer, &select->columns, column, write_aggregate(writer, scope, part, NULL, false)));
    return expr_column(builder, column);
}

/* sum(CASE WHEN c THEN 1.50 ELSE 0 END) shows decimals only if some row has c, but a source may give every branch one
 * scale. So it sums each branch apart, and Weir adds those up. */
static const Expr *send_branches(Writer *writer, List scope, const Expr *sum, Select *select) {
    Builder *builder = writer->builder;
    const Expr *choice = expr_arg(sum, 0), *total = NULL;
    for (size_t i = 0; i < choice->args.count; i++) {
        if (!is_branch_value(choice, i) || expr_is_null_constant(expr_arg(choice, i))) continue;
        const Expr *part = send_branch(writer, scope, sum, i, select);
        TRY(part);
        TRY(total = total == NULL ? part
                                  : expr_make_of(builder, EXPR_COALESCE, sum->type,
                                                 EXPRS(expr_named(builder, "+", EXPRS(total, part)), total, part)));
    }
    return total != NULL || writer_refuse(writer, "every branch of the CASE is NULL") ? total : NULL;
}

static const Entry *find_split(Writer *writer, const Site *site) {
    List entries = dialect_entries_named(writer->dialect, ENTRY_SPLIT, site->name);
    LIST_EACH (const Entry, entry, entries) {
        if (entry_matches(writer, entry, site)) return entry->parts.count > 0 ? entry : NULL;
    }
    return NULL;
}

static bool send_aggregate(Writer *writer, List scope, const Assignment *aggregate, Select *select, List *finish) {
    Builder *builder = writer->builder;
    const Expr *expr = aggregate->expr;
    if (select_add_column(writer, &select->columns, aggregate->column,
                          write_aggregate(writer, scope, expr, NULL, false)))
        return true;
    const char *refusal = writer->refusal;
    Site site;
    TRY(writer_forget(writer) && write_site(writer, scope, expr, &site));
    site.is_distinct = expr->aggregate.is_distinct;
    const Entry *split = find_split(writer, &site);
    if (split == NULL && is_sum_of_branches(expr)) {
        const Expr *total = send_branches(writer, scope, expr, select);
        return builder_push(builder, finish, assignment_make(builder, aggregate->column, total));
    }
    if (split == NULL) return writer_refuse(writer, "%s", refusal);
    if (writer->used_entries != NULL)
        TRY(list_push_unique(builder->arena, writer->used_entries, split, builder->error));
    const Expr *left = send_part(writer, scope, expr, split->parts.items[0], select);
    TRY(left);
    const Expr *right = send_part(writer, scope, expr, split->parts.items[2], select);
    const Expr *whole = expr_named(builder, ((const TemplatePart *)split->parts.items[1])->text, EXPRS(left, right));
    return builder_push(builder, finish, assignment_make(builder, aggregate->column, whole));
}

static bool check_order(Writer *writer, const Plan *aggregate, const Select *input) {
    LIST_EACH (const Assignment, assignment, aggregate->assignments) {
        const Expr *expr = assignment->expr;
        if (input->order.count == 0 || expr->aggregate.order_count > 0) continue;
        if (!(expr->function->flags & FUNCTION_ORDER_MATTERS)) continue;
        return writer_refuse(writer, "%s depends on the order of its input", expr->function->name);
    }
    return true;
}

const Select *select_aggregate(Writer *writer, const Plan *aggregate, const Select *input, List *finish) {
    TRY(writer_require(writer, FEATURE_GROUP_BY) && check_order(writer, aggregate, input));
    List scope = {0};
    Select *select = select_group(writer, aggregate, input, &scope);
    TRY(select);
    LIST_EACH (const Assignment, assignment, aggregate->assignments)
        TRY(send_aggregate(writer, scope, assignment, select, finish));
    return select;
}
