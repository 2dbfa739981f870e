/* dialect/select/join.c: inner and outer joins, written without subqueries wherever that keeps their meaning. */
#include "dialect/select/parts.h"
#include "plan/join_keys.h"

/* Whether its columns come out as NULL when it is padded, which a computed one such as coalesce(c, 0) would not. */
static bool has_only_columns(const Select *select) {
    LIST_EACH (const Binding, binding, select->columns) {
        if (!binding->term->is_column) return false;
    }
    return true;
}

/* A padded input's WHERE goes into the join's ON, where a source that makes joins of subqueries cannot take one. */
static bool filters_by_subquery(const Writer *writer, const Select *select) {
    LIST_EACH (const Sql, term, select->where) {
        if (term->subqueries > 0) return dialect_has(writer->dialect, FEATURE_SUBQUERIES_AS_JOINS);
    }
    return false;
}

static Select *prepare_input(Writer *writer, const Select *input, JoinKind kind, bool is_right) {
    if (is_right) TRY(input = select_unordered(writer, input));
    bool is_padded = kind == JOIN_FULL || (kind == JOIN_LEFT && is_right);
    bool needs_subquery = input->stage > STAGE_ROWS || input->from.count == 0 || (is_right && input->has_full_join) ||
                          (kind == JOIN_FULL && (input->where.count > 0 || input->order.count > 0)) ||
                          (is_padded && (input->from.count > 1 || input->reads_working_table ||
                                         !has_only_columns(input) || filters_by_subquery(writer, input)));
    return needs_subquery ? select_enclose(writer, input) : select_copy(writer, input);
}

/* A full join can only be hashed or merged. */
static bool check_full_join(Writer *writer, const Plan *join) {
    List keys = {0}, rest = {0};
    TRY(writer_require(writer, FEATURE_FULL_JOIN) &&
        join_split_keys(writer->builder, join, join->condition, &keys, &rest));
    LIST_EACH (const JoinKey, key, keys) {
        bool is_plain = key->left->kind == EXPR_COLUMN && key->right->kind == EXPR_COLUMN;
        if (!key->nulls_match && is_plain) return true;
    }
    return writer_refuse(writer, "a full join needs two columns that are equal");
}

static const Sql *write_nested(Writer *writer, List items) {
    Composer composer = {writer};
    compose_text(&composer, "(");
    compose_from(&composer, items);
    compose_text(&composer, ")");
    return compose_finish(&composer, true);
}

static bool add_items(Writer *writer, Select *select, JoinKind kind, const Select *right, List terms) {
    Builder *builder = writer->builder;
    TRY(list_extend(builder->arena, kind == JOIN_INNER ? &select->where : &terms, right->where, builder->error));
    if (right->from.count > 1 && !dialect_has(writer->dialect, FEATURE_NESTED_JOIN)) {
        return list_extend(builder->arena, &select->from, right->from, builder->error) &&
               list_extend(builder->arena, &select->where, terms, builder->error);
    }
    FromItem *item = arena_copy(builder->arena, right->from.items[0], sizeof *item, builder->error);
    TRY(builder_push(builder, &select->from, item));
    if (right->from.count > 1) TRY(item->table = write_nested(writer, right->from));
    item->join = kind == JOIN_INNER ? " JOIN " : kind == JOIN_LEFT ? " LEFT JOIN " : " FULL JOIN ";
    return terms.count == 0 || (item->on = sql_junction(writer, terms, " AND ")) != NULL;
}

const Select *select_join(Writer *writer, const Plan *join, const Select *left, const Select *right, List *remainder) {
    JoinKind kind = join->join.kind;
    if (kind > JOIN_FULL) return select_by_match(writer, join, left, right);
    TRY(kind == JOIN_FULL ? check_full_join(writer, join)
                          : writer_require(writer, kind == JOIN_INNER ? FEATURE_JOIN : FEATURE_LEFT_JOIN));
    if (left->reads_working_table && right->reads_working_table) {
        TRY(writer_refuse(writer, "a recursive step would read its own rows twice"));
    }
    TRY((left = prepare_input(writer, left, kind, false)) && (right = prepare_input(writer, right, kind, true)));
    Select *select = select_copy(writer, left);
    TRY(select && list_extend(writer->builder->arena, &select->columns, right->columns, writer->builder->error));
    List terms = {0};
    TRY(write_conjuncts(writer, select->columns, join->condition, &terms, kind == JOIN_INNER ? remainder : NULL));
    TRY(check_join_speed(writer, join, left, right, terms));
    TRY(add_items(writer, select, kind, right, terms) && select_absorb(writer, select, right));
    select->has_full_join |= kind == JOIN_FULL;
    select->has_subquery |= right->has_subquery;
    select->reads_working_table |= right->reads_working_table;
    return select;
}
