/* extensions/skipping/sieve.c: whether any row of a file could meet a condition, by the ranges of its columns.
 * Whatever is not understood could. */
#include <stdlib.h>

#include "skipping.h"

enum { MOST_DEPTH = 100, MOST_KNOWN = 8 };

/* One side of a comparison, by the least and the greatest value that it has in the file. */
typedef struct Operand {
    const weir_expr *expr;
    bool is_known, has_nulls;
    const weir_expr *least, *greatest; /* both NULL if it has no values */
} Operand;

typedef struct Item {
    weir_context *c; /* of the call that sorts them, as qsort has no other way to pass it */
    const weir_expr *value;
} Item;

/* The list of an IN, sorted once for all of a scan's files: a join may bring many thousands of keys. */
typedef struct SortedList {
    const weir_expr *in;
    Item *items; /* without NULLs; NULL unless all are constants */
    size_t count;
    struct SortedList *next;
} SortedList;

typedef struct Trial {
    weir_context *c;
    SortedList **lists;
    const weir_plan *scan;
    const WeirFile *file;
    Operand known[MOST_KNOWN]; /* a condition mostly names the same few again */
    int known_count;
} Trial;

static const char *call_name(weir_context *c, const weir_expr *expr) {
    return weir_expr_kind(c, expr) == WEIR_EXPR_CALL ? weir_expr_name(c, expr) : "";
}

static int place_in(const char *const *names, const char *name) {
    for (int i = 0; names[i] != NULL; i++) {
        if (same(names[i], name)) return i;
    }
    return -1;
}

/* Whether the cast never fails, and never turns the order of two values around. */
static bool keeps_order(const char *from, const char *to) {
    static const char *const numbers[] = {"smallint", "integer", "bigint", "numeric", NULL};
    static const char *const texts[] = {"text", "character varying", NULL};
    int rank = place_in(numbers, from);
    if (same(to, "double precision")) return same(from, "real") || (rank >= 0 && !same(from, "numeric"));
    if (rank >= 0) return place_in(numbers, to) > rank;
    return (place_in(texts, from) >= 0 && place_in(texts, to) >= 0) ||
           (same(from, "timestamp without time zone") && same(to, "date"));
}

static const weir_expr *make_constant(weir_context *c, const char *text, const char *type) {
    /* Without a length, "character" would mean one character. */
    if (same(type, "character")) type = "bpchar";
    return text != NULL ? weir_expr_make(c, weir_print(c, "%s::%s", weir_quote(c, text, '\''), type), 0, NULL) : NULL;
}

static Operand read_operand(Trial *trial, const weir_expr *expr) {
    weir_context *c = trial->c;
    const weir_expr *inner = weir_expr_arg(c, expr, 0);
    const char *type = weir_expr_type(c, expr);
    Range range;
    if (same(call_name(c, expr), "::") && keeps_order(weir_expr_type(c, inner), type)) {
        Operand operand = read_operand(trial, inner);
        if (operand.least == NULL) return operand;
        operand.least = weir_expr_with_arg(c, expr, 0, operand.least);
        operand.greatest = weir_expr_with_arg(c, expr, 0, operand.greatest);
        return operand;
    }
    if (weir_expr_kind(c, expr) != WEIR_EXPR_COLUMN ||
        !range_find(c, trial->scan, weir_expr_name(c, expr), trial->file, &range))
        return (Operand){0};
    return (Operand){NULL, true, range.has_nulls, make_constant(c, range.least, type),
                     make_constant(c, range.greatest, type)};
}

static Operand find_operand(Trial *trial, const weir_expr *expr) {
    for (int i = 0; i < trial->known_count; i++) {
        if (weir_expr_equal(trial->c, trial->known[i].expr, expr)) return trial->known[i];
    }
    Operand operand = read_operand(trial, expr);
    operand.expr = expr;
    if (trial->known_count < MOST_KNOWN) trial->known[trial->known_count++] = operand;
    return operand;
}

static bool is_fixed(weir_context *c, const weir_expr *expr) {
    return weir_expr_kind(c, expr) == WEIR_EXPR_CONSTANT ||
           (!weir_expr_reads(c, expr, NULL) && !weir_expr_is_volatile(c, expr));
}

/* For which outcomes of comparing a value with a bound an operator is true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static int outcomes_of(const char *name) {
    static const char *const names[] = {"", "<", "=", "<=", ">", "<>", ">=", NULL};
    int place = place_in(names, name);
    return place > 0 ? place : 0;
}

static int mirrored(int outcomes) {
    return (outcomes & EQUAL) | (outcomes & LESS ? GREATER : 0) | (outcomes & GREATER ? LESS : 0);
}

/* A bound that has no order is NULL, with which no comparison is true. */
static bool may_compare(weir_context *c, Operand operand, int outcomes, const weir_expr *bound) {
    if (!operand.is_known || !is_fixed(c, bound)) return true;
    if (operand.least == NULL) return false;
    int low = weir_expr_compare(c, operand.least, bound);
    if (low == WEIR_UNORDERED) return false;
    if (low > 0) return outcomes & GREATER;
    int high = weir_expr_compare(c, operand.greatest, bound);
    return outcomes & ((low < 0 ? LESS : 0) | (high >= 0 ? EQUAL : 0) | (high > 0 ? GREATER : 0));
}

static int compare_items(const void *a, const void *b) {
    const Item *left = a, *right = b;
    return weir_expr_compare(left->c, left->value, right->value);
}

static void sort_list(weir_context *c, SortedList *list) {
    const weir_expr *item;
    int end = 1;
    for (; (item = weir_expr_arg(c, list->in, end)) != NULL; end++) {
        if (weir_expr_kind(c, item) != WEIR_EXPR_CONSTANT) return;
    }
    if ((list->items = weir_alloc(c, (size_t)end * sizeof *list->items)) == NULL) return;
    for (int i = 1; i < end; i++) {
        item = weir_expr_arg(c, list->in, i);
        if (weir_expr_compare(c, item, item) == 0) list->items[list->count++] = (Item){c, item};
    }
    qsort(list->items, list->count, sizeof *list->items, compare_items);
}

static const SortedList *find_list(Trial *trial, const weir_expr *in) {
    SortedList *list = *trial->lists;
    while (list != NULL && list->in != in) list = list->next;
    if (list != NULL || (list = weir_alloc(trial->c, sizeof *list)) == NULL) return list;
    *list = (SortedList){in, .next = *trial->lists};
    sort_list(trial->c, list);
    return *trial->lists = list;
}

/* Only the first item that is not below the file's range can be in it. */
static bool may_be_in_sorted(weir_context *c, Operand operand, const SortedList *list) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (weir_expr_compare(c, list->items[middle].value, operand.least) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count && may_compare(c, operand, EQUAL, list->items[low].value);
}

static bool may_be_listed(Trial *trial, const weir_expr *in) {
    weir_context *c = trial->c;
    Operand operand = find_operand(trial, weir_expr_arg(c, in, 0));
    if (operand.least == NULL) return !operand.is_known;
    const SortedList *list = find_list(trial, in);
    if (list != NULL && list->items != NULL) return may_be_in_sorted(c, operand, list);
    const weir_expr *item;
    for (int i = 1; (item = weir_expr_arg(c, in, i)) != NULL; i++) {
        if (may_compare(c, operand, EQUAL, item)) return true;
    }
    return false;
}

/* Asks only whether the array's own range meets the file's. */
static bool may_be_element(Trial *trial, const weir_expr *any) {
    weir_context *c = trial->c;
    Operand operand = find_operand(trial, weir_expr_arg(c, any, 0));
    const weir_expr *args[] = {operand.least, operand.greatest, weir_expr_arg(c, any, 1)};
    if (!operand.is_known || !is_fixed(c, args[2])) return true;
    if (operand.least == NULL) return false;
    const weir_expr *meets = weir_expr_make(c, "$1 <= ANY ($3) AND $2 >= ANY ($3)", 3, args);
    return weir_expr_compare(c, meets, weir_expr_make(c, "true", 0, NULL)) == 0;
}

static bool may_match(Trial *trial, const weir_expr *condition, int depth) {
    weir_context *c = trial->c;
    const char *name = call_name(c, condition);
    const weir_expr *left = weir_expr_arg(c, condition, 0), *right = weir_expr_arg(c, condition, 1), *term;
    if (depth == MOST_DEPTH) return true;
    if (same(name, "AND") || same(name, "OR")) {
        bool decisive = same(name, "OR");
        for (int i = 0; (term = weir_expr_arg(c, condition, i)) != NULL; i++) {
            if (may_match(trial, term, depth + 1) == decisive) return decisive;
        }
        return !decisive;
    }
    if (same(name, "IN")) return may_be_listed(trial, condition);
    if (same(name, "= ANY")) return may_be_element(trial, condition);
    bool wants_value = same(name, "NOT") && same(call_name(c, left), "IS NULL");
    if (wants_value || same(name, "IS NULL")) {
        Operand operand = find_operand(trial, wants_value ? weir_expr_arg(c, left, 0) : left);
        return !operand.is_known || (wants_value ? operand.least != NULL : operand.has_nulls);
    }
    int outcomes = outcomes_of(name);
    if (outcomes == 0) return true;
    return is_fixed(c, left) ? may_compare(c, find_operand(trial, right), mirrored(outcomes), left)
                             : may_compare(c, find_operand(trial, left), outcomes, right);
}

static int keeps_file(weir_context *c, void *data, void *state, const weir_plan *scan, const WeirFile *file) {
    return may_match(&(Trial){c, state, scan, file}, weir_plan_expr(c, scan, 0), 0);
}

const weir_plan *skip_files(weir_context *c, void *data, const weir_plan *plan) {
    const weir_plan *sieved = weir_plan_kind(c, plan) == WEIR_PLAN_SCAN
                                  ? weir_plan_sieve(c, plan, keeps_file, NULL, sizeof(SortedList *))
                                  : NULL;
    if (sieved == NULL) return NULL;
    for (const WeirEntry *entry = weir_store_list(c, plan, INDEX_PREFIX); entry->key != NULL; entry++) {
        Fields columns = fields_unpack(c, entry->value);
        const weir_expr *column;
        for (int i = 0; (column = weir_plan_column(c, plan, i)) != NULL; i++) {
            if (fields_have(&columns, weir_expr_name(c, column))) return sieved;
        }
    }
    return NULL;
}
