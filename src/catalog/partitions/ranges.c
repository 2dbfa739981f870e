#include "catalog/partitions/ranges.h"

#include <stdlib.h>

#include "base/stack.h"
#include "catalog/partitions/keys.h"
#include "catalog/partitions/monotony.h"
#include "types/container/array.h"

static const char BEFORE_ALL[] = {SORT_KEY_VALUE, 0}, BEFORE_NULL[] = {SORT_KEY_NULL, 0};
static const char AFTER_ALL[] = {SORT_KEY_NULL, SORT_KEY_PAST, 0};

typedef struct KeySearch {
    const Table *table;
    const EvalContext *context;
    Builder *builder;
    size_t key;
    const Column *column;
    Batch batch; /* of one value of that column */
} KeySearch;

bool error_is_of_values(const Error *error) {
    return error_is(error, "0") || error_is(error, "2") || error_is(error, "42") || error_is(error, "54");
}

/* ---- Sets of ranges ---- */

static bool add_range(Builder *builder, List *ranges, const char *low, const char *high) {
    TRY(low && high);
    return strcmp(low, high) >= 0 ||
           builder_push(builder, ranges,
                        arena_copy(builder->arena, &(KeyRange){low, high}, sizeof(KeyRange), builder->error));
}

static int compare_lows(const void *a, const void *b) {
    return strcmp((*(const KeyRange *const *)a)->low, (*(const KeyRange *const *)b)->low);
}

static void merge_overlaps(List *ranges) {
    size_t count = 0;
    if (ranges->count > 1) qsort(ranges->items, ranges->count, sizeof *ranges->items, compare_lows);
    LIST_EACH (KeyRange, range, *ranges) {
        KeyRange *last = count > 0 ? ranges->items[count - 1] : NULL;
        if (last == NULL || strcmp(range->low, last->high) > 0)
            ranges->items[count++] = range;
        else if (strcmp(range->high, last->high) > 0)
            last->high = range->high;
    }
    ranges->count = count;
}

static bool intersect(Builder *builder, List *ranges, List others) {
    List both = {0};
    for (size_t i = 0, j = 0; i < ranges->count && j < others.count;) {
        const KeyRange *a = ranges->items[i], *b = others.items[j];
        bool a_ends_first = strcmp(a->high, b->high) < 0;
        TRY(add_range(builder, &both, strcmp(a->low, b->low) > 0 ? a->low : b->low, a_ends_first ? a->high : b->high));
        *(a_ends_first ? &i : &j) += 1;
    }
    *ranges = both;
    return true;
}

bool key_ranges_are_points(List ranges) {
    LIST_EACH (const KeyRange, range, ranges) {
        size_t last = strlen(range->low) - 1;
        if (range->low[last] != SORT_KEY_END || strncmp(range->low, range->high, last) != 0 ||
            range->high[last] != SORT_KEY_PAST || range->high[last + 1] != '\0')
            return false;
    }
    return true;
}

bool key_ranges_are_open(List ranges) {
    const KeyRange *first = ranges.count == 1 ? ranges.items[0] : NULL;
    return first != NULL && string_equal(first->low, BEFORE_ALL) && strcmp(first->high, BEFORE_NULL) >= 0;
}

/* The place just before a value, or just after it. */
static const char *place_of(const KeySearch *own, const Value *value, bool is_after) {
    Buffer place = {0};
    if (!sort_key_write(own->column->type.id, value, &place, own->builder->error)) {
        buffer_free(&place);
        return NULL;
    }
    if (is_after) place.data[place.length - 1] = SORT_KEY_PAST;
    return buffer_finish_string(&place, own->builder->arena, own->builder->error);
}

static const char *before(const KeySearch *own, const Value *value) { return place_of(own, value, false); }

static const char *after(const KeySearch *own, const Value *value) { return place_of(own, value, true); }

/* ---- The stored values ---- */

static IndexCursor values_in(const KeySearch *own, List ranges) {
    return (IndexCursor){own->table, own->context->environment->cancel, own->key, ranges, .skips_values = true};
}

/* The least one that is at least `from`, of a key that is stored as an integer. NULL if there is none. */
static bool next_stored(KeySearch *own, int64_t from, Value *out) {
    Value start = value_int(from);
    KeyRange rest = {before(own, &start), BEFORE_NULL};
    IndexCursor cursor = values_in(own, (List){(void *[]){&rest}, 1, 1});
    List rows = {0};
    bool done = rest.low != NULL && index_read(&cursor, 1, &rows, own->builder->error);
    const char *const *row = rows.count > 0 ? rows.items[0] : NULL;
    *out = done && row != NULL ? value_int(sort_key_read_integer(row[PARTITION_FIELD_COUNT])) : value_null();
    arena_free(&cursor.page);
    return done;
}

static Evaluator *make_test(KeySearch *own, const Expr *condition) {
    Builder *builder = own->builder;
    List columns = {0};
    TRY(condition && builder_push(builder, &columns, own->column));
    return evaluator_create(own->context, condition, columns, builder->arena, builder->error);
}

static bool run_test(KeySearch *own, Evaluator *test, const Value *value, bool *holds) {
    RowIndex row;
    size_t count = 0;
    vector_set(own->batch.columns, 0, value);
    TRY(evaluator_select(test, &own->batch, &row, &count, own->builder->error));
    *holds = count > 0;
    return true;
}

/* Where `function comparison bound` starts to hold, for a function that never falls as an integer key grows. */
static const char *bisect(KeySearch *own, const Expr *function, const char *comparison, const Expr *bound) {
    Evaluator *test = make_test(own, expr_named(own->builder, comparison, EXPRS(function, bound)));
    Value least = value_null();
    int64_t first, last;
    TRY(test && index_extent(own->table, own->key, &first, &last, own->builder->error));
    for (Int128 low = first, high = last; low <= high;) {
        Int128 middle = low + (high - low) / 2;
        Value found;
        bool holds = true;
        TRY(next_stored(own, (int64_t)middle, &found));
        if (!found.is_null && found.integer <= high) {
            TRY(run_test(own, test, &found, &holds));
            if (holds) least = found;
        }
        if (holds)
            high = middle - 1;
        else
            low = (Int128)found.integer + 1;
    }
    return least.is_null ? BEFORE_NULL : before(own, &least);
}

static bool keep_passing(KeySearch *own, Evaluator *test, IndexCursor *cursor, List *kept) {
    enum { PAGE_VALUES = 512 };
    Error *error = own->builder->error;
    for (List rows = {.count = 1}; rows.count > 0;) {
        TRY(index_read(cursor, PAGE_VALUES, &rows, error));
        LIST_EACH (const char *, row, rows) {
            const Partition *partition = partition_from_row(own->table, row, &cursor->page, error);
            TRY(partition);
            const Value *value = &partition->keys[own->key];
            bool holds = true;
            TRY(run_test(own, test, value, &holds) || error_is_of_values(error));
            if (holds) TRY(add_range(own->builder, kept, before(own, value), after(own, value)));
        }
    }
    return true;
}

/* Keeps those of the ranges' values for which the condition holds, at one look into the index for each. */
static bool try_values(KeySearch *own, const Expr *condition, List *ranges) {
    Evaluator *test = make_test(own, condition);
    IndexCursor cursor = values_in(own, *ranges);
    *ranges = (List){0};
    bool done = test != NULL && keep_passing(own, test, &cursor, ranges);
    arena_free(&cursor.page);
    return done;
}

/* ---- Conditions ---- */

/* Whether values of this type have the sort keys that the key's own have. */
static bool sorts_like_key(const KeySearch *own, TypeId type) {
    TypeId key = own->column->type.id;
    return type == key || (type_is_integer(type) && type_is_integer(key)) ||
           ((type == TYPE_TEXT || type == TYPE_VARCHAR) && (key == TYPE_TEXT || key == TYPE_VARCHAR)) ||
           (type_storage(type) == STORAGE_FLOAT && type_storage(key) == STORAGE_FLOAT);
}

static bool is_key(const KeySearch *own, const Expr *expr) {
    bool keeps_value = expr->kind == EXPR_CALL && (expr->function->flags & FUNCTION_IMPLICIT_CAST) &&
                       sorts_like_key(own, expr->type.id);
    if (keeps_value) expr = expr_arg(expr, 0);
    return expr->kind == EXPR_COLUMN && expr->column == own->column;
}

static bool evaluate(KeySearch *own, const Expr *expr, Value *out) {
    if (expr->kind != EXPR_CONSTANT)
        return eval_constant(own->context, expr, own->builder->arena, out, own->builder->error);
    *out = expr->constant;
    return true;
}

static bool add_everything(KeySearch *own, List *out) { return add_range(own->builder, out, BEFORE_ALL, AFTER_ALL); }

/* A timestamp that is compared with a timestamptz is converted, and the hour that clocks skip overlaps the next. */
static bool can_bisect(const KeySearch *own, const Expr *subject, const Expr *bound) {
    TypeId key = own->column->type.id;
    bool changes_zone = key == TYPE_TIMESTAMP && bound->type.id == TYPE_TIMESTAMPTZ;
    return type_storage(key) == STORAGE_INT && !changes_zone && expr_grows_with(subject, own->column);
}

/* Adds the range of `subject sign bound`, where `sign` is one of <, <=, =, >= and >. */
static bool add_comparison(KeySearch *own, const Expr *subject, const char *sign, const Expr *bound, List *out) {
    bool has_low = sign[0] != '<', has_high = sign[0] != '>', includes = strchr(sign, '=') != NULL;
    const char *low = BEFORE_ALL, *high = BEFORE_NULL;
    if (!expr_is_fixed(bound)) return add_everything(own, out);
    if (is_key(own, subject) && sorts_like_key(own, bound->type.id)) {
        Value value;
        TRY(evaluate(own, bound, &value));
        if (value.is_null) return true;
        if (has_low) low = (includes ? before : after)(own, &value);
        if (has_high) high = (includes ? after : before)(own, &value);
    } else if (can_bisect(own, subject, bound)) {
        if (has_low) TRY(low = bisect(own, subject, includes ? ">=" : ">", bound));
        if (has_high) high = bisect(own, subject, includes ? ">" : ">=", bound);
    } else {
        high = AFTER_ALL;
    }
    return add_range(own->builder, out, low, high);
}

/* A function of the key is searched for anew for each item, which pays only for a few. */
static bool can_list(const KeySearch *own, const Expr *subject, TypeId item_type, size_t count) {
    enum { MOST_BISECTED_ITEMS = 32 };
    return count <= MOST_BISECTED_ITEMS || (is_key(own, subject) && sorts_like_key(own, item_type));
}

static bool add_any(KeySearch *own, const Expr *any, List *out) {
    const Expr *array = expr_arg(any, 1);
    Value value;
    if (!string_equal(any->function->name, "=") || !expr_is_fixed(array)) return add_everything(own, out);
    TRY(evaluate(own, array, &value));
    if (value.is_null) return true;
    Array items = array_open(value.text);
    if (!can_list(own, expr_arg(any, 0), items.element, items.count)) return add_everything(own, out);
    for (size_t i = 0; i < items.count; i++) {
        const Expr *item = expr_constant(own->builder, type_of(items.element), array_get(&items, i));
        TRY(item && add_comparison(own, expr_arg(any, 0), "=", item, out));
    }
    return true;
}

static bool add_in(KeySearch *own, const Expr *in, List *out) {
    if (!can_list(own, expr_arg(in, 0), expr_arg(in, 1)->type.id, in->args.count - 1)) return add_everything(own, out);
    for (size_t i = 1; i < in->args.count; i++) TRY(add_comparison(own, expr_arg(in, 0), "=", expr_arg(in, i), out));
    return true;
}

/* key LIKE 'abc%' */
static bool add_pattern(KeySearch *own, const Expr *like, List *out) {
    Value start;
    if (!is_key(own, expr_arg(like, 0)) || !expr_is_fixed(expr_arg(like, 1)) || !sorts_like_key(own, TYPE_TEXT))
        return add_everything(own, out);
    TRY(evaluate(own, expr_arg(like, 1), &start));
    if (start.is_null) return true;
    size_t length = 0;
    while (length < start.text.length && strchr("%_\\", start.text.data[length]) == NULL) length++;
    start.text.length = length;
    char *high = (char *)after(own, &start);
    TRY(high);
    high[strlen(high) - 1] = (char)0xff; /* no text holds it */
    return add_range(own->builder, out, before(own, &start), high);
}

static bool add_call(KeySearch *own, const Expr *call, const char *name, List *out) {
    static const char *const signs[] = {"<", "<=", "=", ">=", ">"};
    if (string_equal(name, "~~")) return add_pattern(own, call, out);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (!string_equal(name, signs[i])) continue;
        const Expr *left = expr_arg(call, 0), *right = expr_arg(call, 1);
        return expr_is_fixed(left) ? add_comparison(own, right, signs[COUNT_OF(signs) - 1 - i], left, out)
                                   : add_comparison(own, left, signs[i], right, out);
    }
    return add_everything(own, out);
}

static bool ranges_of(KeySearch *own, const Expr *condition, List *out);

static bool add_ranges(KeySearch *own, const Expr *condition, List *out) {
    Builder *builder = own->builder;
    Value null = value_null();
    switch (condition->kind) {
    case EXPR_AND:
    case EXPR_OR:
        LIST_EACH (const Expr, term, condition->args) {
            List ranges;
            TRY(ranges_of(own, term, &ranges));
            TRY(condition->kind == EXPR_AND && term_at > 0 ? intersect(builder, out, ranges)
                                                           : list_extend(builder->arena, out, ranges, builder->error));
        }
        return true;
    case EXPR_IS_NULL:
        if (!is_key(own, expr_arg(condition, 0))) break;
        return add_range(builder, out, before(own, &null), AFTER_ALL);
    case EXPR_NOT_DISTINCT:
        return add_call(own, condition, "=", out) && add_range(builder, out, before(own, &null), AFTER_ALL);
    case EXPR_IN: return add_in(own, condition, out);
    case EXPR_ANY: return add_any(own, condition, out);
    case EXPR_CALL: return add_call(own, condition, condition->function->name, out);
    default: break;
    }
    return add_everything(own, out);
}

static bool ranges_of(KeySearch *own, const Expr *condition, List *out) {
    *out = (List){0};
    TRY(stack_check(own->builder->error));
    TRY(add_ranges(own, condition, out) || (error_is_of_values(own->builder->error) && add_everything(own, out)));
    merge_overlaps(out);
    return true;
}

static bool is_other_column(const Expr *expr, const void *column) {
    return expr->kind == EXPR_COLUMN && expr->column != column;
}

bool key_ranges_find(const Table *table, const PartitionFilter *filter, size_t key, bool tries_values, Builder *builder,
                     List *out) {
    Vector values;
    KeySearch own = {table, filter->context, builder, key, filter->keys.items[key], {&values, 1, batch_all_rows, 1}};
    TypeId type = own.column->type.id;
    TRY(vector_init(&values, type, 1, builder->arena, builder->error));
    TRY(ranges_of(&own, filter->condition, out));
    /* One value stands for all that share its sort key, and an expression can tell 1.0 from 1.00. */
    if (!tries_values || !partition_key_has_one_name(type)) return true;
    List terms = {0}, tests = {0};
    TRY(expr_conjuncts(builder, filter->condition, &terms));
    LIST_EACH (const Expr, term, terms) {
        if (!expr_is_fixed(term) && !expr_any(term, is_other_column, own.column))
            TRY(builder_push(builder, &tests, term));
    }
    return tests.count == 0 || try_values(&own, expr_junction(builder, EXPR_AND, tests), out);
}
