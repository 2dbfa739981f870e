/* dialect/select/group_keys.c: writes GROUP BY, with its keys and grouping sets. */
#include "dialect/digits.h"
#include "dialect/select/parts.h"

/* GROUPING() gives an integer with a bit for each key. */
enum { MOST_GROUPING_KEYS = 30, MOST_GROUPING_SETS = 256 };

/* PostgreSQL moves a later cast inside COLLATE, where it hides the key. */
static bool may_end_in_collation(const Term *key) {
    static const char keyword[] = " COLLATE ";
    Text text = key->value->text;
    return type_is_string(type_element(key->type.id)) &&
           memmem(text.data, text.length, keyword, strlen(keyword)) != NULL;
}

/* Over grouping sets, PostgreSQL takes two keys of one value for each other. */
static bool check_keys_differ(Writer *writer, List keys) {
    LIST_EACH (const Term, key, keys) {
        for (size_t i = 0; i < key_at; i++) {
            if (sql_equal(key->value, ((const Term *)keys.items[i])->value))
                return writer_refuse(writer, "two keys of the grouping sets have the same value");
        }
    }
    return true;
}

/* A source takes a constant for a position, and may not recognise an expression where it is repeated. */
static bool can_group_in_place(const Writer *writer, const Term *key) {
    if (may_end_in_collation(key)) return false;
    if (key->is_column) return true;
    return key->varies && key->value->parameters == 0 && dialect_has(writer->dialect, FEATURE_GROUP_BY_EXPRESSION);
}

/* The key's value, as other text gives it. */
static const Term *restate_key(Writer *writer, const Term *key, const Sql *value) {
    Term term = {key->type, value, .varies = true, .is_loose = key->is_loose, .digits = term_digits(key)};
    term.hands_on_null = term_may_fold_to_null(key);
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
    if (aggregate->grouping_sets.count > 0) TRY(check_keys_differ(writer, *keys));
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

static bool is_reference(const Term *key, const Sql *form) {
    return key->is_column && sql_equal(form, key->stored != NULL ? key->bare : key->value);
}

static bool form_shows_key(const Term *key, const Sql *form) {
    return is_reference(key, form) || sql_equal(form, key->value);
}

/* Replaces the keys and their `group` forms by columns of a subquery. */
static Select *enclose_forms(Writer *writer, Select *select, List keys, List forms) {
    Builder *builder = writer->builder;
    size_t at = select->columns.count;
    LIST_EACH (const Term, key, keys) {
        const Sql *form = forms.items[key_at];
        const Term *grouped = is_reference(key, form) ? key : restate_key(writer, key, form);
        TRY(select_add_column(writer, &select->columns, column_make(builder, "group", key->type), grouped));
        if (form_shows_key(key, form)) continue;
        TRY(select_add_column(writer, &select->columns, column_make(builder, "key", key->type), key));
    }
    TRY(select = select_enclose(writer, select));
    for (size_t i = 0; i < keys.count; i++) {
        const Binding *grouped = select->columns.items[at++];
        const Binding *key = form_shows_key(keys.items[i], forms.items[i]) ? grouped : select->columns.items[at++];
        keys.items[i] = (void *)key->term;
        forms.items[i] = (void *)(grouped->term->stored != NULL ? grouped->term->bare : grouped->term->value);
    }
    return select;
}

/* Appends to `forms` what GROUP BY names for each key. */
static Select *prepare_forms(Writer *writer, Select *select, List keys, List *forms) {
    TRY(select);
    bool are_references = true;
    LIST_EACH (const Term, key, keys) {
        const Sql *form = term_form(writer, key, "group");
        TRY(builder_push(writer->builder, forms, form));
        are_references &= is_reference(key, form);
    }
    if (are_references || !dialect_has(writer->dialect, FEATURE_GROUP_BY_NAME)) return select;
    return enclose_forms(writer, select, keys, *forms);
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

Select *select_group(Writer *writer, const Plan *aggregate, const Select *input, List *scope) {
    bool has_sets = aggregate->grouping_sets.count > 0;
    if (has_sets) TRY(check_sets(writer, aggregate));
    List keys = {0}, forms = {0};
    Select *select = prepare_keys(writer, aggregate, input, &keys);
    TRY(select = prepare_forms(writer, select, keys, &forms));
    *scope = select->columns;
    select->columns = (List){0};
    select->stage = STAGE_GROUPED;
    select->is_one_group = keys.count == 0;
    LIST_EACH (const Term, key, keys) {
        if (has_sets) TRY(term_form_is_value(writer, key, "group"));
        const Sql *grouped = forms.items[key_at];
        TRY(builder_push(writer->builder, &select->group_by, grouped));
        const Assignment *group = aggregate->groups.items[key_at];
        TRY(select_add_column(writer, &select->columns, group->column, key_after_grouping(writer, key, grouped)));
    }
    return !has_sets || group_by_sets(writer, aggregate, select) ? select : NULL;
}
