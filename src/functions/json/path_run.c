#include "functions/json/path_run.h"

#include <float.h>

#include "base/stack.h"
#include "functions/registry.h"
#include "types/float.h"

typedef enum Truth { IS_FALSE, IS_TRUE, IS_UNKNOWN } Truth;

/* An accessor that waits for the items of its base, and those that come after it. */
typedef struct Step {
    const PathNode *node;
    const struct Step *next;
} Step;

/* Each item goes through all the steps before the next is made, as in PostgreSQL. That decides what has been found by
 * the time of a fault, and which faults a test for existence never meets. */
typedef struct Run {
    const Call *call;
    Text document, variables, current;
    int64_t last; /* the last index of the array whose subscript is being evaluated */
    bool is_lax;
    bool skips_mismatches; /* in lax mode, and after .** in either mode */
    bool wants_one;        /* it stops at the first item */
    JsonMembers *found;
    Arena *arena;
    Error *error;
} Run;

static bool evaluate(const Run *run, const PathNode *node, const Step *next);
static bool apply(const Run *run, const Step *step, Text item);
static bool test(const Run *run, const PathNode *node, Truth *out);

static bool is_done(const Run *run) { return run->wants_one && run->found->count > 0; }

static bool takes_arrays_whole(const PathNode *node) {
    if (node->kind == PATH_METHOD) return text_is(node->text, "type") || text_is(node->text, "size");
    return node->kind == PATH_ANY_ELEMENT || node->kind == PATH_SUBSCRIPTS || node->kind == PATH_DESCEND;
}

/* Hands an item to the next step, or else to the result. In lax mode an array stands for its elements. */
static bool give(const Run *run, const Step *next, Text item) {
    if (is_done(run)) return true;
    if (next == NULL) return json_members_add(run->found, (Text){0}, item, run->arena, run->error);
    if (!run->is_lax || jsonb_kind(item) != JSON_ARRAY || takes_arrays_whole(next->node)) return apply(run, next, item);
    for (size_t i = 0; i < jsonb_count(item) && !is_done(run); i++) TRY(apply(run, next, jsonb_member(item, i).value));
    return true;
}

static bool give_members(const Run *run, const Step *next, Text container) {
    for (size_t i = 0; i < jsonb_count(container) && !is_done(run); i++)
        TRY(give(run, next, jsonb_member(container, i).value));
    return true;
}

static bool give_number(const Run *run, const Step *next, Numeric number) {
    Text item;
    return jsonb_make_number(&number, run->arena, &item, run->error) && give(run, next, item);
}

/* An operand's items, apart from the run's own. */
static bool collect(const Run *run, const PathNode *node, bool wants_one, JsonMembers *out) {
    Run inner = *run;
    inner.wants_one = wants_one;
    inner.found = out;
    return evaluate(&inner, node, NULL);
}

static bool collect_unwrapped(const Run *run, const PathNode *node, JsonMembers *out) {
    JsonMembers items = {0};
    TRY(collect(run, node, false, &items));
    for (size_t i = 0; i < items.count; i++) {
        Text item = items.items[i].value;
        TRY(run->is_lax && jsonb_kind(item) == JSON_ARRAY
                ? jsonb_members(item, run->arena, out, run->error)
                : json_members_add(out, (Text){0}, item, run->arena, run->error));
    }
    return true;
}

static bool is_one_number(JsonMembers items) {
    return items.count == 1 && jsonb_kind(items.items[0].value) == JSON_NUMBER;
}

/* For an item of the wrong shape. */
static bool mismatch(const Run *run, const char *sqlstate, const char *message) {
    return run->skips_mismatches || error_set(run->error, sqlstate, "%s", message);
}

static bool evaluate_index(const Run *run, const PathNode *node, int64_t last, int64_t *out) {
    Run inner = *run;
    inner.last = last;
    JsonMembers items = {0};
    TRY(collect(&inner, node, false, &items));
    Numeric number = is_one_number(items) ? jsonb_number(items.items[0].value) : numeric_special(NUMERIC_NAN);
    TRY(numeric_rescale(&number, 0, NUMERIC_ROUND_TRUNCATE, run->arena, &number, run->error));
    return (numeric_to_int64(&number, out) && *out >= INT32_MIN && *out <= INT32_MAX) ||
           error_set(run->error, SQLSTATE_INVALID_JSON_SUBSCRIPT,
                     "jsonpath array subscript is not a single integer value");
}

static bool take_elements(const Run *run, const Step *step, Text item) {
    bool is_array = jsonb_kind(item) == JSON_ARRAY;
    if (!is_array && !run->is_lax) {
        return mismatch(run, SQLSTATE_JSON_ARRAY_NOT_FOUND, "jsonpath array accessor can only be applied to an array");
    }
    if (step->node->kind == PATH_ANY_ELEMENT) return (is_array ? give_members : give)(run, step->next, item);
    int64_t last = is_array ? (int64_t)jsonb_count(item) - 1 : 0;
    LIST_EACH (const PathNode, range, step->node->ranges) {
        if (is_done(run)) break;
        int64_t from, to;
        TRY(evaluate_index(run, range->left, last, &from));
        TRY(evaluate_index(run, range->right != NULL ? range->right : range->left, last, &to));
        if (from < 0 || from > to || to > last) {
            TRY(mismatch(run, SQLSTATE_INVALID_JSON_SUBSCRIPT, "jsonpath array subscript is out of bounds"));
        }
        for (int64_t i = MAX(from, 0); i <= MIN(to, last); i++)
            TRY(give(run, step->next, is_array ? jsonb_member(item, (size_t)i).value : item));
    }
    return true;
}

static bool descend(const Run *run, const Step *step, Text item, uint32_t level) {
    TRY(stack_check(run->error) && cancel_check(run->call->environment->cancel, run->error));
    const PathNode *node = step->node;
    bool is_leaf = json_kind_is_scalar(jsonb_kind(item));
    bool wants_leaves = node->first_level == PATH_LAST_LEVEL && node->last_level == PATH_LAST_LEVEL;
    if (wants_leaves ? is_leaf && level > 0 : level >= node->first_level) TRY(give(run, step->next, item));
    for (size_t i = 0; !is_leaf && level < node->last_level && i < jsonb_count(item) && !is_done(run); i++) {
        TRY(descend(run, step, jsonb_member(item, i).value, level + 1));
    }
    return true;
}

static bool not_numeric(const Run *run, const PathNode *node) {
    return error_set(run->error, SQLSTATE_NON_NUMERIC_JSON_ITEM,
                     "jsonpath item method .%.*s() can only be applied to a numeric value", TEXT_ARGS(node->text));
}

static bool apply_double(const Run *run, const Step *step, Text item) {
    double real = NAN;
    Numeric number;
    if (jsonb_kind(item) == JSON_NUMBER) {
        number = jsonb_number(item);
        return numeric_to_float(&number, TYPE_FLOAT8, &real, run->error) ? give(run, step->next, item)
                                                                         : not_numeric(run, step->node);
    }
    if (jsonb_kind(item) != JSON_STRING || !float_parse(jsonb_string(item), TYPE_FLOAT8, &real, run->error) ||
        !isfinite(real)) {
        return not_numeric(run, step->node);
    }
    return numeric_from_double(real, DBL_DIG, run->arena, &number, run->error) && give_number(run, step->next, number);
}

static bool apply_method(const Run *run, const Step *step, Text item) {
    JsonKind kind = jsonb_kind(item);
    Text name = step->node->text;
    if (text_is(name, "type")) {
        return jsonb_make_string(text_of(json_kind_name(kind)), run->arena, &item, run->error) &&
               give(run, step->next, item);
    }
    if (text_is(name, "size")) {
        if (kind == JSON_ARRAY || run->is_lax)
            return give_number(run, step->next, numeric_from_int(kind == JSON_ARRAY ? (int64_t)jsonb_count(item) : 1));
        return mismatch(run, SQLSTATE_JSON_ARRAY_NOT_FOUND,
                        "jsonpath item method .size() can only be applied to an array");
    }
    if (text_is(name, "double")) return apply_double(run, step, item);
    if (kind != JSON_NUMBER) return not_numeric(run, step->node);
    Numeric number = jsonb_number(item);
    NumericRounding rounding = text_is(name, "floor") ? NUMERIC_ROUND_FLOOR : NUMERIC_ROUND_CEILING;
    TRY(text_is(name, "abs") ? numeric_abs(&number, run->arena, &number, run->error)
                             : numeric_rescale(&number, 0, rounding, run->arena, &number, run->error));
    return give_number(run, step->next, number);
}

static bool apply(const Run *run, const Step *step, Text item) {
    TRY(stack_check(run->error));
    const PathNode *node = step->node;
    Run inner = *run;
    Truth truth;
    switch (node->kind) {
    case PATH_KEY:
        if (jsonb_find(item, node->text, &item)) return give(run, step->next, item);
        return mismatch(run, SQLSTATE_JSON_MEMBER_NOT_FOUND,
                        "JSON item does not contain the key of a jsonpath member accessor");
    case PATH_ANY_KEY:
        if (jsonb_kind(item) == JSON_OBJECT) return give_members(run, step->next, item);
        return mismatch(run, SQLSTATE_JSON_OBJECT_NOT_FOUND,
                        "jsonpath wildcard member accessor can only be applied to an object");
    case PATH_DESCEND: inner.skips_mismatches = true; return descend(&inner, step, item, 0);
    case PATH_METHOD: return apply_method(run, step, item);
    case PATH_FILTER:
        inner.current = item;
        return test(&inner, node->right, &truth) && (truth != IS_TRUE || give(run, step->next, item));
    default: return take_elements(run, step, item);
    }
}

static bool evaluate_sign(const Run *run, const PathNode *node, const Step *next) {
    JsonMembers items = {0};
    TRY(collect_unwrapped(run, node->left, &items));
    for (size_t i = 0; i < items.count && !is_done(run); i++) {
        if (jsonb_kind(items.items[i].value) != JSON_NUMBER) {
            if (run->wants_one && next == NULL) continue; /* PostgreSQL only looks for a number then */
            return error_set(run->error, SQLSTATE_JSON_NUMBER_NOT_FOUND,
                             "operand of unary jsonpath operator %.*s is not a numeric value", TEXT_ARGS(node->text));
        }
        Numeric number = jsonb_number(items.items[i].value);
        if (text_is(node->text, "-")) TRY(numeric_negate(&number, run->arena, &number, run->error));
        TRY(give_number(run, next, number));
    }
    return true;
}

static bool calculate(const Run *run, const PathNode *node, const Step *next) {
    JsonMembers left = {0}, right = {0};
    TRY(collect_unwrapped(run, node->left, &left) && collect_unwrapped(run, node->right, &right));
    if (!is_one_number(left) || !is_one_number(right)) {
        return error_set(run->error, SQLSTATE_SINGLETON_JSON_ITEM_REQUIRED,
                         "%s operand of jsonpath operator %.*s is not a single numeric value",
                         is_one_number(left) ? "right" : "left", TEXT_ARGS(node->text));
    }
    static bool (*const operations[])(const Numeric *, const Numeric *, Arena *, Numeric *, Error *) = {
        numeric_add, numeric_subtract, numeric_multiply, numeric_divide, numeric_modulo};
    static const char symbols[] = "+-*/%";
    Numeric a = jsonb_number(left.items[0].value), b = jsonb_number(right.items[0].value);
    return operations[strchr(symbols, node->text.data[0]) - symbols](&a, &b, run->arena, &a, run->error) &&
           give_number(run, next, a);
}

static bool evaluate(const Run *run, const PathNode *node, const Step *next) {
    TRY(stack_check(run->error) && cancel_check(run->call->environment->cancel, run->error));
    Text item;
    Truth truth;
    switch (node->kind) {
    case PATH_LITERAL: return give(run, next, node->text);
    case PATH_ROOT: return give(run, next, run->document);
    case PATH_CURRENT: return give(run, next, run->current);
    case PATH_LAST: return give_number(run, next, numeric_from_int(run->last));
    case PATH_SIGN: return evaluate_sign(run, node, next);
    case PATH_ARITHMETIC: return calculate(run, node, next);
    case PATH_VARIABLE:
        if (jsonb_find(run->variables, node->text, &item)) return give(run, next, item);
        return error_set(run->error, SQLSTATE_UNDEFINED_OBJECT, "could not find jsonpath variable \"%.*s\"",
                         TEXT_ARGS(node->text));
    default: break;
    }
    if (!path_is_predicate(node)) return evaluate(run, node->left, &(Step){node, next});
    TRY(test(run, node, &truth));
    return give(run, next, jsonb_constant(truth == IS_UNKNOWN ? JSON_NULL : truth == IS_TRUE ? JSON_TRUE : JSON_FALSE));
}

static Truth compare(Text operator_name, Text a, Text b) {
    JsonKind kinds[] = {jsonb_kind(a), jsonb_kind(b)};
    if (!string_equal(json_kind_name(kinds[0]), json_kind_name(kinds[1]))) {
        return kinds[0] == JSON_NULL || kinds[1] == JSON_NULL ? (Truth)text_is(operator_name, "!=") : IS_UNKNOWN;
    }
    if (!json_kind_is_scalar(kinds[0])) return IS_UNKNOWN;
    int order = jsonb_compare(a, b);
    if (text_is(operator_name, "!=")) return (Truth)(order != 0);
    return (Truth)(memchr(operator_name.data, order < 0 ? '<' : order > 0 ? '>' : '=', operator_name.length) != NULL);
}

static bool has_flag(const PathNode *node, char flag) {
    return node->flags.length > 0 && memchr(node->flags.data, flag, node->flags.length) != NULL;
}

/* XQuery's flags, in the letters of regexp_like. */
static bool match(const Run *run, const PathNode *node, Text string, Truth *out) {
    static const TypeId types[] = {TYPE_TEXT, TYPE_TEXT, TYPE_TEXT};
    char flags[2] = {has_flag(node, 'i') ? 'i' : 'c', "psnw"[has_flag(node, 's') + 2 * has_flag(node, 'm')]};
    if (has_flag(node, 'q')) flags[1] = 'q';
    Call call = *run->call;
    call.function = registry_find(call.environment->functions, "regexp_like", types, COUNT_OF(types));
    call.arg_count = COUNT_OF(types);
    call.result_type = type_of(TYPE_BOOL);
    Value args[] = {value_text(string), value_text(node->text), value_text((Text){flags, sizeof flags})}, found;
    TRY(function_run_once(&call, types, args, &found, run->error));
    *out = (Truth)found.integer;
    return true;
}

static bool test_pair(const Run *run, const PathNode *node, Text a, Text b, Truth *out) {
    *out = node->kind == PATH_COMPARISON ? compare(node->text, a, b) : IS_UNKNOWN;
    if (node->kind == PATH_COMPARISON || jsonb_kind(a) != JSON_STRING || jsonb_kind(b) != JSON_STRING) return true;
    Text string = jsonb_string(a), prefix = jsonb_string(b);
    if (node->kind == PATH_LIKE_REGEX) return match(run, node, string, out);
    *out = (Truth)text_equal(text_slice(string, 0, MIN(string.length, prefix.length)), prefix);
    return true;
}

/* True if any pair of items is. In strict mode a pair that is unknown outweighs that. */
static bool test_items(const Run *run, const PathNode *node, Truth *out) {
    JsonMembers left = {0}, right = {0};
    bool ok = node->kind == PATH_EXISTS ? collect(run, node->left, run->is_lax, &left)
                                        : collect_unwrapped(run, node->left, &left);
    if (ok && node->kind == PATH_COMPARISON) ok = collect_unwrapped(run, node->right, &right);
    if (ok && node->kind == PATH_STARTS_WITH) ok = collect(run, node->right, false, &right);
    *out = ok ? (Truth)(node->kind == PATH_EXISTS && left.count > 0) : IS_UNKNOWN;
    if (!ok || node->kind == PATH_EXISTS) return ok || error_is(run->error, "22");
    Truth decisive = run->is_lax ? IS_TRUE : IS_UNKNOWN;
    for (size_t i = 0; i < left.count && *out != decisive; i++) {
        for (size_t j = 0; j < (node->right == NULL ? 1 : right.count) && *out != decisive; j++) {
            Truth truth;
            TRY(test_pair(run, node, left.items[i].value, (node->right == NULL ? left.items[i] : right.items[j]).value,
                          &truth));
            if (truth != IS_FALSE) *out = truth;
        }
    }
    return true;
}

static bool test(const Run *run, const PathNode *node, Truth *out) {
    TRY(stack_check(run->error));
    if (node->kind < PATH_AND || node->kind > PATH_IS_UNKNOWN) return test_items(run, node, out);
    TRY(test(run, node->left, out));
    if (node->kind == PATH_IS_UNKNOWN) *out = (Truth)(*out == IS_UNKNOWN);
    if (node->kind == PATH_NOT && *out != IS_UNKNOWN) *out = (Truth)(*out == IS_FALSE);
    Truth decisive = node->kind == PATH_OR ? IS_TRUE : IS_FALSE, right;
    if (node->right == NULL || *out == decisive) return true;
    TRY(test(run, node->right, &right));
    if (right == decisive || right == IS_UNKNOWN) *out = right;
    return true;
}

bool json_path_run(const Call *call, const JsonPath *path, Text document, Text variables, bool only_asks, Arena *arena,
                   JsonMembers *out, Error *error) {
    bool is_lax = !path->is_strict;
    Run run = {call,
               document,
               variables,
               document,
               .is_lax = is_lax,
               .skips_mismatches = is_lax,
               .wants_one = only_asks && is_lax,
               .found = out,
               .arena = arena,
               .error = error};
    return evaluate(&run, path->root, NULL);
}
