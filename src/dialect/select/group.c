/* dialect/select/group.c: select_aggregate. */
#include "dialect/digits.h"
#include "dialect/select/parts.h"

/* GROUPING() gives an integer with a bit for each key. */
enum { MOST_GROUPING_KEYS = 30, MOST_GROUPING_SETS = 256 };

enum { MOST_SUMMED_BRANCHES = 4 };

/* A source takes a constant for a position, and may not recognise an expression where it is repeated. */
static bool can_group_in_place(const Writer *writer, const Term *key) {
    if (key->is_column) return true;
    return key->varies && key->value->parameters == 0 && dialect_has(writer->dialect, FEATURE_GROUP_BY_EXPRESSION);
}

/* The key's value, as other text gives it. */
static const Term *restate_key(Writer *writer, const Term *key, const Sql *value) {
    Term term = {key->type, value, .varies = true, .is_loose = key->is_loose, .digits = term_digits(key)};
    return value != NULL ? term_copy(writer, term) : NULL;
}

/* Appends a Term for each group to `keys`. Where they need to be columns, it first makes them those of a subquery. */
static Select *prepare_keys(Writer *writer, const Plan *aggregate, const Select *input, List *keys) {
    Builder *builder = writer->builder;
    Select *select = select_at_stage(writer, select_unordered(writer, input), STAGE_ROWS);
    TRY(select);
    bool is_in_place = aggregate->grouping_sets.count == 0;
    LIST_EACH (const Assignment, group, aggregate->groups) {
        const Term *key = write_expr(writer, select->columns, group->expr);
        TRY(term_value(writer, key) && builder_push(builder, keys, key));
        is_in_place &= can_group_in_place(writer, key);
    }
    if (is_in_place) return select;
    size_t first = select->columns.count;
    LIST_EACH (const Term, key, *keys) {
        TRY(select_add_column(writer, &select->columns, column_make(builder, "key", key->type),
                              restate_key(writer, key, key->value)));
    }
    TRY(select = select_enclose(writer, select));
    for (size_t i = 0; i < keys->count; i++)
        keys->items[i] = (void *)((const Binding *)select->columns.items[first + i])->term;
    return select;
}

/* What a group's key is outside GROUP BY: the same text if possible, or else that of any one of its rows. */
static const Term *key_after_grouping(Writer *writer, const Term *key, const Sql *grouped) {
    if (sql_equal(grouped, key->value)) {
        return sql_equal(key->bare, key->value) ? key : restate_key(writer, key, key->value);
    }
    const Sql *member = term_form(writer, key, "member");
    return sql_equal(member, key->value) ? key : restate_key(writer, key, member);
}

static size_t absent_keys(const Bitset *set, size_t key_count) {
    size_t mask = 0;
    for (size_t i = 0; i < key_count; i++) mask = mask << 1 | !bitset_has(*set, i);
    return mask;
}

static bool check_sets(Writer *writer, const Plan *aggregate) {
    TRY(writer_require(writer, FEATURE_GROUPING_SETS));
    size_t key_count = aggregate->groups.count, always_absent = SIZE_MAX;
    if (key_count == 0 || key_count > MOST_GROUPING_KEYS || aggregate->grouping_sets.count > MOST_GROUPING_SETS) {
        return writer_refuse(writer, "the grouping sets are empty, or too many");
    }
    LIST_EACH (const Bitset, set, aggregate->grouping_sets) {
        size_t mask = absent_keys(set, key_count);
        always_absent &= mask;
        for (size_t i = 0; i < set_at; i++) {
            if (absent_keys(aggregate->grouping_sets.items[i], key_count) == mask) {
                return writer_refuse(writer, "a grouping set is repeated");
            }
        }
    }
    return always_absent == 0 || writer_refuse(writer, "a key is in no grouping set");
}

static const Sql *write_sets(Writer *writer, const Plan *aggregate, List keys) {
    Composer composer = {writer};
    compose_text(&composer, "GROUPING SETS (");
    LIST_EACH (const Bitset, set, aggregate->grouping_sets) {
        compose_text(&composer, set_at > 0 ? ", (" : "(");
        BITSET_EACH (position, *set) {
            if (position > bitset_next(*set, 0)) compose_text(&composer, ", ");
            compose_sql(&composer, keys.items[position]);
        }
        compose_text(&composer, ")");
    }
    compose_text(&composer, ")");
    return compose_finish(&composer, false);
}

static const Term *write_set_index(Writer *writer, const Plan *aggregate, List keys) {
    Composer composer = {writer};
    compose_list(&composer, "CASE GROUPING(", keys);
    compose_text(&composer, ")");
    LIST_EACH (const Bitset, set, aggregate->grouping_sets) {
        compose_text(&composer, " WHEN ");
        compose_number(&composer, absent_keys(set, keys.count));
        compose_text(&composer, " THEN ");
        compose_number(&composer, set_at);
    }
    compose_text(&composer, " END");
    return term_computed(writer, compose_finish(&composer, false), type_of(TYPE_INT4));
}

static bool group_by_sets(Writer *writer, const Plan *aggregate, Select *select) {
    List keys = select->group_by;
    select->group_by = (List){0};
    TRY(builder_push(writer->builder, &select->group_by, write_sets(writer, aggregate, keys)));
    if (aggregate->mark == NULL) return true;
    return select_add_column(writer, &select->columns, aggregate->mark, write_set_index(writer, aggregate, keys));
}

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
    bool has_sets = aggregate->grouping_sets.count > 0;
    TRY(writer_require(writer, FEATURE_GROUP_BY) && check_order(writer, aggregate, input));
    if (has_sets) TRY(check_sets(writer, aggregate));
    List keys = {0};
    Select *select = prepare_keys(writer, aggregate, input, &keys);
    TRY(select);
    List scope = select->columns;
    select->columns = (List){0};
    select->stage = STAGE_GROUPED;
    select->is_one_group = keys.count == 0;
    LIST_EACH (const Term, key, keys) {
        if (has_sets) TRY(term_form_is_value(writer, key, "group"));
        const Sql *grouped = term_form(writer, key, "group");
        TRY(builder_push(writer->builder, &select->group_by, grouped));
        const Assignment *group = aggregate->groups.items[key_at];
        TRY(select_add_column(writer, &select->columns, group->column, key_after_grouping(writer, key, grouped)));
    }
    if (has_sets) TRY(group_by_sets(writer, aggregate, select));
    LIST_EACH (const Assignment, assignment, aggregate->assignments)
        TRY(send_aggregate(writer, scope, assignment, select, finish));
    return select;
}
