/* dialect/select/combine.c: set operations, VALUES and recursion: the queries that are made of branches. */
#include "dialect/select/parts.h"

/* A Select that only says what the columns of such a query are. */
static Select *outline(Writer *writer, List columns) {
    Builder *builder = writer->builder;
    Select *select = builder_alloc(builder, sizeof *select);
    TRY(select);
    LIST_EACH (const Column, column, columns) {
        Binding binding = {column, term_copy(writer, (Term){.type = column->type, .varies = true})};
        TRY(binding.term);
        TRY(builder_push(builder, &select->columns, WRITER_COPY(writer, binding)));
    }
    return select;
}

/* A column of an outline has a type in the source once any branch gives it one. */
static bool note_branch(Writer *writer, Select *whole, size_t position, const Term *feed, bool is_first) {
    Binding *binding = whole->columns.items[position];
    Term term = *binding->term;
    term.hands_on_null = (is_first || term.hands_on_null) && term_may_fold_to_null(feed);
    return term.hands_on_null == binding->term->hands_on_null || (binding->term = term_copy(writer, term)) != NULL;
}

/* The form sees the type of the whole column, as a source converts each branch's values to one type of its own. */
static const Sql *write_item(Writer *writer, const Term *term, const Column *column, const char *form) {
    if (term != NULL && term->is_loose) TRY(writer_refuse(writer, "the source's number may differ in its scale"));
    return term_form(writer, term_computed(writer, term_value(writer, term), column->type), form);
}

static bool check_comparable(Writer *writer, const Select *select) {
    LIST_EACH (const Binding, binding, select->columns) TRY(term_form_is_value(writer, binding->term, "equal"));
    return true;
}

/* A branch has no ORDER BY or LIMIT of its own, and no column to spare. */
static const Sql *write_branch(Writer *writer, const Plan *operation, size_t index, const Select *input,
                               Select *whole) {
    TRY(input = select_unordered(writer, input));
    const Select *branch = select_at_stage(writer, input, input->is_one_group ? STAGE_ROWS : STAGE_WINDOWED);
    TRY(branch);
    const List *feeds = operation->branches.items[index];
    List items = {0};
    LIST_EACH (const Column, column, operation->columns) {
        const Term *feed = scope_term(writer, branch->columns, feeds->items[column_at]);
        const char *form = operation->kind == PLAN_RECURSIVE ? "recursive" : "branch";
        TRY(builder_push(writer->builder, &items, write_item(writer, feed, column, form)));
        TRY(note_branch(writer, whole, column_at, feed, index == 0));
    }
    size_t most_tables = MAX(whole->table_count, branch->table_count);
    TRY(select_absorb(writer, whole, branch));
    whole->table_count = most_tables;
    return select_as_subquery(writer, branch, items);
}

static const Sql *join_branches(Writer *writer, List branches, const char *keyword) {
    TRY(writer_within(writer, LIMIT_BRANCHES, branches.count));
    Composer composer = {writer};
    LIST_EACH (const Sql, branch, branches) {
        if (branch_at > 0) compose_text(&composer, keyword);
        compose_sql(&composer, branch);
    }
    return compose_finish(&composer, false);
}

static const Sql *write_branches(Writer *writer, const Plan *operation, List inputs, const char *keyword,
                                 Select *whole) {
    List branches = {0};
    TRY(whole && writer_within(writer, LIMIT_BRANCHES, inputs.count));
    LIST_EACH (const Select, input, inputs) {
        TRY(builder_push(writer->builder, &branches, write_branch(writer, operation, input_at, input, whole)));
    }
    return join_branches(writer, branches, keyword);
}

const Select *select_combine(Writer *writer, const Plan *operation, List inputs) {
    bool is_union = operation->kind == PLAN_UNION_ALL, is_all = operation->keeps_duplicates;
    TRY(writer_require(writer, is_union ? FEATURE_UNION_ALL : is_all ? FEATURE_INTERSECT_ALL : FEATURE_INTERSECT));
    LIST_EACH (const Select, input, inputs) {
        if (input->reads_working_table) TRY(writer_refuse(writer, "a recursive step would need a subquery"));
    }
    const char *keyword = is_union                            ? " UNION ALL "
                          : operation->kind == PLAN_INTERSECT ? (is_all ? " INTERSECT ALL " : " INTERSECT ")
                                                              : (is_all ? " EXCEPT ALL " : " EXCEPT ");
    Select *whole = outline(writer, operation->columns);
    NamedQuery query = {.body = write_branches(writer, operation, inputs, keyword, whole), .select = whole};
    TRY(query.body);
    const Select *select = select_from(writer, &query);
    return select != NULL && (is_union || check_comparable(writer, select)) ? select : NULL;
}

const Select *select_values(Writer *writer, const Plan *values) {
    TRY(writer_require(writer, FEATURE_SELECT_WITHOUT_FROM) && writer_require(writer, FEATURE_UNION_ALL));
    TRY(writer_within(writer, LIMIT_BRANCHES, values->rows.count));
    if (values->rows.count == 0) TRY(writer_refuse(writer, "an input is known to be empty"));
    Select *whole = outline(writer, values->columns);
    TRY(whole);
    whole->rows = whole->rows_read = (double)values->rows.count;
    if (values->rows.count == 1 && values->columns.count == 0) return whole;
    List branches = {0};
    LIST_EACH (const List, row, values->rows) {
        List items = {0};
        LIST_EACH (const Column, column, values->columns) {
            const Term *term = write_expr(writer, (List){0}, row->items[column_at]);
            TRY(builder_push(writer->builder, &items, write_item(writer, term, column, "branch")));
            TRY(note_branch(writer, whole, column_at, term, row_at == 0));
        }
        TRY(builder_push(writer->builder, &branches, select_as_subquery(writer, &(Select){0}, items)));
    }
    NamedQuery query = {.body = join_branches(writer, branches, " UNION ALL "), .select = whole};
    return query.body != NULL ? select_from(writer, &query) : NULL;
}

const NamedQuery *select_working_table(Writer *writer, const Plan *recursive) {
    TRY(writer_require(writer, FEATURE_RECURSIVE));
    NamedQuery query = {write_query_name(writer), .select = outline(writer, recursive->columns)};
    TRY(query.name && query.select);
    return WRITER_COPY(writer, query);
}

const Select *select_recursive(Writer *writer, const Plan *recursive, const NamedQuery *working_table,
                               const Select *start, const Select *step) {
    if (start->reads_working_table || !step->reads_working_table || step->stage > STAGE_ROWS) {
        TRY(writer_refuse(writer, "the recursive step is more than joins and filters"));
    }
    Select *whole = outline(writer, recursive->columns);
    List inputs = {(void *[]){(void *)start, (void *)step}, 2, 2};
    const Sql *body =
        write_branches(writer, recursive, inputs, recursive->keeps_duplicates ? " UNION ALL " : " UNION ", whole);
    TRY(body);
    NamedQuery query = {working_table->name, body, whole, .is_recursive = true};
    const Select *select = select_from(writer, WRITER_COPY(writer, query));
    return select != NULL && (recursive->keeps_duplicates || check_comparable(writer, select)) ? select : NULL;
}
