/* dialect/select/rows.c: the steps that take rows one by one: filter, projection, sort and limit. */
#include "dialect/select/parts.h"

bool write_conjuncts(Writer *writer, List scope, const Expr *condition, List *clause, List *remainder) {
    Builder *builder = writer->builder;
    List terms = {0};
    TRY(expr_conjuncts(builder, condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        bool is_exact;
        const Sql *sql = write_condition(writer, scope, term, &is_exact);
        TRY(sql != NULL ? builder_push(builder, clause, sql) : remainder != NULL && writer_recover(writer));
        if (sql != NULL && is_exact) continue;
        TRY(remainder != NULL ? builder_push(builder, remainder, term)
                              : writer_refuse(writer, "the join's condition cannot be sent exactly"));
    }
    return true;
}

const Select *select_filter(Writer *writer, const Select *input, const Expr *condition, List *remainder) {
    Select *select = select_at_stage(writer, input, STAGE_GROUPED);
    TRY(select);
    size_t before = select->where.count + select->having.count;
    List *clause = select->stage == STAGE_ROWS ? &select->where : &select->having;
    TRY(write_conjuncts(writer, select->columns, condition, clause, remainder));
    return select->where.count + select->having.count > before ? select : input;
}

static bool any_can_fail(List assignments) {
    LIST_EACH (const Assignment, assignment, assignments) {
        if (expr_can_fail(assignment->expr)) return true;
    }
    return false;
}

const Select *select_extend(Writer *writer, const Select *input, List assignments, List *remainder) {
    /* Beside a LIMIT, a source may compute the list for rows that it then drops. */
    Select *select = select_at_stage(writer, input, any_can_fail(assignments) ? STAGE_WINDOWED : STAGE_LIMITED);
    TRY(select);
    List scope = select->columns;
    LIST_EACH (const Assignment, assignment, assignments) {
        if (assignment_passes(assignment) && scope_find_binding(scope, assignment->column) != NULL) continue;
        if (select_add_column(writer, &select->columns, assignment->column,
                              write_expr(writer, scope, assignment->expr)))
            continue;
        TRY(writer_recover(writer) && builder_push(writer->builder, remainder, assignment));
    }
    return select->columns.count > scope.count ? select : input;
}

bool select_order_by(Writer *writer, Select *select, const Term *term, SortDirection direction) {
    TRY(term);
    if (!term->varies || select->is_one_group) return true;
    Builder *builder = writer->builder;
    OrderItem item = {term, direction, write_sort_key(writer, term, direction)};
    TRY(item.sql);
    return builder_push(builder, &select->order, WRITER_COPY(writer, item));
}

const Select *select_sort(Writer *writer, const Plan *sort, const Select *input) {
    Select *select = select_at_stage(writer, select_unordered(writer, input), STAGE_WINDOWED);
    TRY(select);
    LIST_EACH (const SortKey, key, sort->order) {
        TRY(select_order_by(writer, select, write_expr(writer, select->columns, key->expr), key->direction));
    }
    return select;
}

static bool is_given(const Expr *count) { return count != NULL && !expr_is_null_constant(count); }

/* Such a source drops OFFSET 0, which must keep a user's conditions away from the rows that a view hides. */
static bool check_plain_count(Writer *writer, const Expr *count) {
    enum { LARGEST_PLAIN_COUNT = 1000000000 };
    if (!dialect_has(writer->dialect, FEATURE_PLAIN_LIMITS)) return true;
    return (count->kind == EXPR_CONSTANT && count->constant.integer > 0 &&
            count->constant.integer <= LARGEST_PLAIN_COUNT) ||
           writer_refuse(writer, "the count is not a constant from 1 to %d", LARGEST_PLAIN_COUNT);
}

/* `check` is the function that raises PostgreSQL's error for a negative count, and knows what NULL means. */
static const Sql *write_count(Writer *writer, const Expr *count, const char *check) {
    TRY(check_plain_count(writer, count));
    if (count->kind == EXPR_CONSTANT && count->constant.integer >= 0) {
        Composer composer = {writer};
        compose_number(&composer, (size_t)count->constant.integer);
        return compose_finish(&composer, true);
    }
    if (!expr_is_fixed(count)) TRY(writer_refuse(writer, "the count is not known in advance"));
    return term_value(writer, term_fixed(writer, expr_named(writer->builder, check, EXPRS(count))));
}

const Select *select_limit(Writer *writer, const Plan *limit, const Select *input) {
    bool has_count = is_given(limit->limit.count), has_offset = is_given(limit->limit.offset);
    if (!has_count && !has_offset) return input;
    Select *select = select_at_stage(writer, input, STAGE_WINDOWED);
    TRY(select);
    bool has_ties = has_count && limit->order.count > 0;
    if (has_ties && (select->order.count != limit->order.count || limit->limit.count->kind != EXPR_CONSTANT)) {
        TRY(writer_refuse(writer, "WITH TIES needs a constant count and keys that vary"));
    }
    const Sql *counts[2];
    size_t given = 0;
    if (has_count) TRY(counts[given++] = write_count(writer, limit->limit.count, "$limit"));
    if (has_offset) TRY(counts[given++] = write_count(writer, limit->limit.offset, "$offset"));
    const char *clause = has_ties     ? (has_offset ? "ties_offset" : "ties")
                         : given == 2 ? "limit_offset"
                         : has_count  ? "limit"
                                      : "offset";
    TRY(select->limit = clause_write(writer, clause, counts, given));
    select->stage = STAGE_LIMITED;
    return select;
}
